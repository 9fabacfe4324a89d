"""Finds the Smagorinsky coefficient of turbulence by Germano's identity and Lilly's fit."""

import pictures
from paraview import simple

WIDTH = 4  # samples; the test filter doubles it
options = pictures.start(__doc__, "dynamic_smagorinsky.png")
flow = simple.XMLImageDataReader(FileName=pictures.TURBULENCE)
flow.UpdatePipeline()
bounds, extent = flow.GetDataInformation().GetBounds(), flow.GetDataInformation().GetExtent()
delta = WIDTH * (bounds[1] - bounds[0]) / (extent[1] - extent[0])

box = {f"Boundary{axis}": "Periodic" for axis in "XYZ"} | {"Device": options.device}
grid_filter = box | {"GaussianSize": "Width", "Width": [WIDTH] * 3}
test_filter = grid_filter | {"Width": [3**0.5 * WIDTH] * 3}  # the squares of Gaussians' widths add
strain = {"ComputeStrain": 1, "StrainOrder": 6}


def calculate(source: pictures.Proxy, name: str, formula: str) -> pictures.Proxy:
    return simple.PythonCalculator(Input=source, ArrayName=name, Expression=formula)


def product(a: str, b: str) -> str:
    """Of two symmetric tensors, whose last three components count twice."""
    return " + ".join(f"{1 + i // 3} * {a}[:, {i}] * {b}[:, {i}]" for i in range(6))


def model(name: str) -> str:
    return f"sqrt(2 * ({product(name, name)})) * {name}"


data = simple.SubfilterStress(Input=flow, ResultName="grid", **strain, **grid_filter)
# The stress of the resolved velocity under the test filter is Leonard's.
resolved = ["POINTS", "grid_filtered"]
data = simple.SubfilterStress(
    Input=data, Velocity=resolved, ResultName="test", **strain, **test_filter
)
data = calculate(data, "model", model("grid_strain"))
data = simple.Convolution(Input=data, PointDataArrays=["model"], **test_filter)
data = calculate(data, "M", f"{2 * delta**2} * (model_filtered - 4 * {model('test_strain')})")
data = calculate(calculate(data, "LM", product("test_stress", "M")), "MM", product("M", "M"))

# A cutoff beyond the box's longest wave leaves the mean.
fit = {"Input": data, "PointDataArrays": ["LM", "MM"], **box}
means = simple.Convolution(Kernel="Spectral Cutoff", Width=[1000] * 3, **fit)
pictures.run(means)
lm, mm = (means.PointData[f"{name}_filtered"].GetRange()[0] for name in ("LM", "MM"))
print(f"Smagorinsky coefficient: {(lm / mm) ** 0.5:.3f}")

nearby = calculate(simple.Convolution(Sigma=[3] * 3, **fit), "square", "LM_filtered / MM_filtered")
views = [
    pictures.panel("Subfilter energy", data, "grid_subfilter_energy", (0, 0.6)),
    pictures.panel("Squared coefficient, fitted locally", nearby, "square", (0, 0.03)),
]
pictures.save(options.output, views)
