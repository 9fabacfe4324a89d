"""Measured and simulated fields, read by ParaView's readers, against the reference."""

import os

import grids
import numpy as np
import reference
import support
from meshes import leaves
from paraview import simple
from stress_check import assert_subfilter

PERIODIC = reference.boundaries("Periodic")


def geometry(grid):
    """Each axis's spacing, or its coordinates where they are uneven."""
    if grid.IsA("vtkImageData"):
        return grid.GetSpacing()
    if not grid.IsA("vtkRectilinearGrid"):
        return (1, 1, 1)
    axes = []
    for x in grids.coordinates(grid):
        step = (x[-1] - x[0]) / max(1, len(x) - 1)
        even = np.abs(x - x[0] - step * np.arange(len(x))).max() <= 1e-6 * np.abs(x).max()
        axes.append(step if even else x)
    return axes


def netcdf(name, **settings):
    return simple.NetCDFReader(FileName=support.data_file(name), SphericalCoordinates=0, **settings)


class RealData(support.TestCase):
    def setUp(self):
        super().setUp()
        support.data_file(".")  # all skip together, so that ctest shows the skip

    def compare(self, before, after, name, settings, cells=False, blank=None):
        field = grids.field(before, name, cells)
        expected = reference.Filter(field.shape, settings, cells, geometry(before))
        expected.assert_gives(grids.field(after, f"{name}_filtered", cells), field, blank=blank)

    def check(self, reader, **settings):
        """Filters and compares all point arrays."""
        before, after = support.output(reader), support.apply("Convolution", reader, **settings)
        self.assertTrue(grids.names(before))
        self.assertIn(support.DEVICE, support.report(after)[0])
        for name in grids.names(before):
            self.compare(before, after, name, settings)

    def test_head_ct(self):
        reader = simple.NrrdReader(FileName=support.data_file("headsq/quarter.nhdr"))
        self.check(reader, Units="World", Sigma=[3, 3, 3])
        self.check(reader, Kernel="Box", Width=[3, 4, 5], OutputType="Same as Input")

    def test_photo(self):
        reader = simple.PNGSeriesReader(FileNames=[support.data_file("coffee.png")])
        self.check(reader, Sigma=[2, 2, 2], OutputType="Same as Input")
        self.check(reader, Kernel="Custom", KernelWeights="[[0, -1, 0], [-1, 5, -1], [0, -1, 0]]")

    def test_dns_plane(self):
        reader = netcdf("example_data_HIT.nc")
        self.check(reader, Sigma=[3, 3, 3], **PERIODIC)
        self.check(reader, Kernel="Laplacian of Gaussian", Sigma=[2, 2, 2])

    def test_dns_plane_stress_from_three_scalars(self):
        reader = netcdf("example_data_HIT.nc")
        before = support.output(reader)
        arrays = {f"Velocity{a.upper()}": ["POINTS", f"velocity_{a}"] for a in "xyz"}
        settings = {"Kernel": "Box", "Width": [8, 8, 8], **PERIODIC}
        output = support.apply(
            "SubfilterStress", reader, VelocityMode="Components", **arrays, **settings
        )
        velocity = np.stack([grids.field(before, name) for _, name in arrays.values()], axis=3)
        expected = reference.Filter(velocity.shape, settings, geometry=geometry(before))
        assert_subfilter(output, "velocity", expected, velocity)

    def test_demo_field(self):
        reader = simple.XMLImageDataReader(FileName=str(support.ROOT / "data" / "turbulence.vti"))
        self.check(reader, Sigma=[2.5, 2.5, 2.5], **PERIODIC)

    def test_sea_temperature_at_every_time_step(self):
        for mode, land_is_nan in (("Ignore", 1), ("Fill", 0)):
            file, plane = "ostia_monthly.nc", {"Dimensions": "(latitude, longitude)"}
            raw = netcdf(file, **plane)
            reader = support.ocean(file, SphericalCoordinates=0, **plane) if land_is_nan else raw
            settings = {"Sigma": [3, 1, 0], "BoundaryX": "Periodic", "BoundaryY": "Renormalize"}
            settings |= {"MissingValues": mode, "UseMissingMarker": 1 - land_is_nan}
            name = "surface_temperature"
            proxy = support.create("Convolution", reader, PointDataArrays=[name], **settings)
            times = list(raw.TimestepValues)
            self.assertEqual(len(times), 54)
            information = proxy.GetClientSideObject().GetOutputInformation(0)
            means = set()
            for time in times:
                after = support.output(proxy, time)
                self.compare(support.output(reader, time), after, name, settings)
                means.add(np.nanmean(grids.field(after, f"{name}_filtered")))
            self.assertEqual(len(means), 54)
            steps = proxy.GetClientSideObject().GetExecutive().TIME_STEPS()
            self.assertEqual(list(information.Get(steps)), times)

    def test_rectilinear_flow(self):
        reader = simple.LegacyVTKReader(FileNames=[support.data_file("RectGrid2.vtk")])
        self.check(reader)
        sigma = [1.3 * np.abs(np.diff(x)).mean() for x in grids.coordinates(support.output(reader))]
        self.check(reader, Units="World", Sigma=sigma, BoundaryZ="Renormalize")
        self.check(reader, Units="World", Sigma=sigma, DerivativeOrder=[0, 0, 1])

    def test_blunt_fin(self):
        files = [support.data_file(f"bluntfin/bluntfin{part}.bin") for part in ("xyz", "q")]
        reader = simple.PLOT3DReader(FileName=files[0], QFileName=files[1])
        (before,), (after,) = (
            leaves(support.output(reader)),
            leaves(support.apply("Convolution", reader)),
        )
        self.assertEqual(after.GetBounds(), before.GetBounds())
        for name in ("Density", "Momentum"):
            self.compare(before, after, name, {})

    def test_each_amr_level_is_filtered_alone_with_one_warning(self):
        reader = simple.EnzoReader(
            FileNames=[support.data_file("enzo/moving7_0010.hierarchy")], Level=10
        )
        reader.CellArrayStatus = ["Density"]
        with support.capture() as messages:  # this reader warns that it has no time
            before = support.output(reader)
            after = support.apply("Convolution", reader, CellDataArrays=["Density"])
        self.assertEqual(messages.errors, [])
        (warning,) = (text for text in messages.warnings if "FileSeriesReader" not in text)
        self.assertRegex(warning, "alone")
        self.assertEqual(after.GetClassName(), before.GetClassName())
        self.assertEqual(after.GetNumberOfLevels(), 8)
        for level in range(8):
            if before.GetNumberOfDataSets(level) == 1:
                blocks = before.GetDataSet(level, 0), after.GetDataSet(level, 0)
                refined = grids.field(blocks[0], "vtkGhostType", True) & 8 > 0
                self.compare(*blocks, "Density", {}, cells=True, blank=refined)


support.main()  # returns only if the tests passed
if simple.GetParaViewVersion().major >= 6:
    os._exit(0)  # after these readers, ParaView 6.0 crashes in HDF5's exit handler
