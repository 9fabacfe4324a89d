"""The Python plugin's algorithms give what the compiled filters give."""

import grids
import meshes
import numpy as np
import reference
import support
from paraconv import plugin
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy

RANDOM = np.random.default_rng(16)
SHAPE = (14, 12, 11)
WORLD = {"Units": "World", "Sigma": [1.5] * 3}
GLOBE = {"Units": "Kilometres", "Sigma": [400] * 3, "MissingValues": "Ignore"}


def arrays(shape=SHAPE, components=3):
    return {
        "u": RANDOM.normal(size=(*shape, components)),
        "rho": (1 + RANDOM.random(shape)).astype(np.float32),
        "count": RANDOM.integers(0, 200, shape).astype(np.uint8),
    }


def leaf(data):
    if not data.IsA("vtkCompositeDataSet"):
        return data
    cursor = data.NewIterator()
    cursor.InitTraversal()
    return cursor.GetCurrentDataObject()


def contents(data):
    """Each array's values, components' names and role."""
    found = {}
    for kind in filter(data.GetAttributesAsFieldData, (0, 1, 2, 6)):
        held = data.GetAttributesAsFieldData(kind)
        for i in filter(held.GetArray, range(held.GetNumberOfArrays())):
            array = held.GetArray(i)
            names = [array.GetComponentName(k) for k in range(array.GetNumberOfComponents())]
            role = held.IsArrayAnAttribute(i) if kind < 2 else None
            found[kind, array.GetName()] = vtk_to_numpy(array), names, role
    return found


class SameResults(support.TestCase):
    def check(self, name, data, share=1e-6, kernel=None, **settings):
        with self.subTest(name=name, **settings):
            algorithm = getattr(plugin, name)(Device=support.DEVICE, **settings)
            algorithm.SetInputDataObject(0, data)
            if kernel is not None:
                algorithm.SetInputDataObject(1, kernel)
                settings["KernelImage"] = support.source(kernel)
            with support.capture() as ours:
                algorithm.Update()
            with support.capture() as theirs:
                wanted = leaf(support.apply(name, data, **settings))
            self.assertEqual(ours.errors + theirs.errors, [])
            self.assertEqual(bool(ours.warnings), bool(theirs.warnings), theirs.warnings)
            found = leaf(algorithm.GetOutputDataObject(0))
            if hasattr(wanted, "GetExtent"):
                self.assertEqual(found.GetExtent(), wanted.GetExtent())
            found, wanted = contents(found), contents(wanted)
            self.assertEqual(found.keys(), wanted.keys())
            for key, (values, *more) in wanted.items():
                self.assertEqual((found[key][0].dtype, *found[key][1:]), (values.dtype, *more), key)
                bound = share * np.nanmax(np.abs(values), initial=0)
                np.testing.assert_allclose(found[key][0], values, 0, bound, err_msg=str(key))

    def lattices(self):
        cells = arrays([n - 1 for n in SHAPE])
        image = grids.image(arrays(), cells=cells, spacing=(0.5, -1, 2), origin=(1, 2, 3))
        image.SetDirectionMatrix(0, 1, 0, -1, 0, 0, 0, 0, 1)
        axes = [np.cumsum(RANDOM.uniform(0.5, 1, n)) for n in SHAPE]
        hidden = {"vtkGhostType": 2 * (RANDOM.random(SHAPE) < 0.02).astype(np.uint8)}
        plane = grids.image(arrays((14, 1, 11), 2))
        return image, grids.rectilinear(axes, arrays() | hidden, cells=cells), plane

    def test_convolution(self):
        crop = reference.boundaries("Crop") | {"BoundaryY": "Periodic"}
        for data in self.lattices():
            for settings in (
                {"ComputeResidual": 1, "ComputeVariance": 1, "Sigma": [1, 2, 0]},
                {"Kernel": "Box", "Width": [2, 3, 4.5], "OutputType": "Same as Input", **crop},
                {
                    "Kernel": "Custom",
                    "KernelWeights": "1 2; 3 4; 5 6",
                    "NormalizeKernel": 1,
                    **crop,
                },
                {
                    "GaussianSize": "FWHM",
                    "ResultSuffix": "",
                    "UseMissingMarker": 1,
                    "MissingMarker": 7,
                },
                {"PointDataArrays": ["u"], "CellDataArrays": [], "WeightArray": "rho", **WORLD},
            ):
                self.check("Convolution", data, **settings)
        for settings in (
            {"Kernel": "Spectral Cutoff", "OutputType": "Double"},
            {"Kernel": "Laplacian of Gaussian", "ScaleNormalize": 1, **WORLD},
            {"DerivativeOrder": [1, 0, 2], "BoundaryX": "Constant", "BoundaryValue": 3, **WORLD},
            {
                "Kernel": "Sphere",
                "LastComponentIsAlpha": 0,
                "UseValidRange": 1,
                "MissingValues": "Fill",
            },
        ):
            self.check("Convolution", self.lattices()[0], 1e-5, **settings)

    def test_flows_and_derivatives(self):
        everything = list(plugin.Derivatives.properties["Outputs"].texts.values())
        parts = {"VelocityMode": "Components", "VelocityX": "count", "VelocityZ": "count"}
        for data in self.lattices():
            self.check("SubfilterStress", data, Velocity="u", SecondField="u", ComputeStrain=1)
            self.check("SubfilterStress", data, SecondField="count", Density="rho", **parts)
            self.check("ScaleSweep", data, Velocity="u", Units="World")
            self.check("ScaleSweep", data, Velocity="u", ProfileAxis="X", Widths=[3, 2])
            self.check("Derivatives", data, 1e-5, Outputs=everything[:4], **WORLD)
        for data in self.lattices()[::2]:
            self.check("Derivatives", data, 1e-5, Outputs=everything, Scales=[1, 2])

    def test_kernel_images(self):
        data = grids.image({"f": 1 + RANDOM.random(SHAPE)}, spacing=(1, 1, 2))
        kernel = grids.image({"w": RANDOM.random((5, 4, 3))}, spacing=(0.5, 1, 1))
        for resample in (0, 1):
            self.check("Deconvolution", data, kernel=kernel, ResampleKernel=resample, Accelerate=1)
            self.check("ConvolutionWithKernelImage", data, kernel=kernel, ResampleKernel=resample)

    def test_real_meshes(self):
        disk = support.output(simple.OpenDataFile(support.data_file("disk_out_ref.ex2")))
        fields = {"PointDataArrays": ["V", "Temp"], "CellDataArrays": []}
        self.check("Convolution", disk, 1e-4, ComputeVariance=1, **fields, **WORLD)
        self.check("SubfilterStress", disk, 1e-4, Velocity="V", **WORLD)

    def test_made_meshes(self):
        places = np.moveaxis(np.indices(SHAPE), 0, -1) + RANDOM.uniform(-0.2, 0.2, (*SHAPE, 3))
        bent = grids.curvilinear(places, arrays(), cells=arrays([n - 1 for n in SHAPE]))
        self.check("SubfilterStress", bent, Velocity="u")
        for data in (bent, support.output(simple.ExtractSurface(support.source(bent)))):
            self.check("Convolution", data, 1e-4, **WORLD)
            self.check("ScaleSweep", data, 1e-4, Velocity="u", Units="World", Widths=[3, 4])

    def test_a_real_ocean(self):
        for spherical in (0, 1):
            reader = support.ocean(
                "ostia_monthly.nc",
                SphericalCoordinates=spherical,
                Dimensions="(latitude, longitude)",
            )
            self.check("Convolution", support.output(reader), 1e-5, **GLOBE)

    def test_vectors_and_levels_on_the_globe(self):
        axes = [np.arange(0, 360, 10.0), np.arange(-80, 81, 10.0), [0, 5, 50]]
        data = grids.rectilinear(axes, arrays((36, 17, 3), 2), cells=arrays((35, 16, 2), 2))
        wide = GLOBE | {"Sigma": [1500] * 3}
        self.check("Convolution", data, 1e-4, EastNorthVectors=1, **wide)
        self.check("Derivatives", data, 1e-4, Outputs=["Gradient", "Vorticity"], **wide)
        self.check("SubfilterStress", data, 1e-4, Velocity="u", **wide)
        ball = grids.curvilinear(
            meshes.on_globe(*np.meshgrid(*axes[:2], [0], indexing="ij")[:2]), arrays((36, 17, 1))
        )
        self.check("Convolution", ball, 1e-4, **wide)


support.main()
