"""Filters the turbulent velocity field, and writes the result and a before-and-after picture."""

import pictures
from paraview import simple

options = pictures.start(__doc__, "demo")
options.output.mkdir(exist_ok=True)
flow = simple.XMLImageDataReader(FileName=pictures.TURBULENCE)
smooth = simple.Convolution(
    Input=flow,
    Sigma=[2.5, 2.5, 2.5],
    BoundaryX="Periodic",
    BoundaryY="Periodic",
    BoundaryZ="Periodic",
    Device=options.device,
)
pictures.run(smooth)

result = options.output / "turbulence_filtered.vti"
simple.SaveData(str(result), smooth, DataMode="Binary")  # see docs/limitations.md
print(f"Wrote {result}")

before = pictures.panel("Speed in turbulence", flow, "velocity", (0, 2.2))
after = pictures.panel("After a Gaussian of 2.5 samples", smooth, "velocity_filtered", (0, 2.2))
pictures.save(options.output / "before_after.png", [before, after])
