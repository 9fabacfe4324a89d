"""Real files, cut up by their own readers."""

import distributed
import numpy as np
import probe
import support
from distributed import assert_serial, collect, create, serial
from paraview import simple
from vtkmodules.vtkIOAMR import vtkAMREnzoReader
from vtkmodules.vtkIOParallel import vtkMultiBlockPLOT3DReader
from vtkmodules.vtkParallelCore import vtkDummyController


class RealData(distributed.TestCase):
    def check_file(self, read, name, **settings):
        assert_serial(
            collect(create(name, read(), **settings)), serial(create(name, read(), **settings))
        )

    def test_sea_temperature_with_land_and_periodic_longitude(self):
        def read():
            return simple.NetCDFReader(
                FileName=support.data_file("ostia_monthly.nc"),
                SphericalCoordinates=0,
                Dimensions="(latitude, longitude)",
            )

        settings = {"MissingValues": "Fill", "BoundaryX": "Periodic", "BoundaryY": "Renormalize"}
        settings |= {"UseValidRange": 1, "ValidRange": [0, 400]}  # land is NaN or 1e20, by reader
        self.check_file(read, "Convolution", PointDataArrays=["surface_temperature"], **settings)

    def test_stress_of_a_flow_on_a_stretched_grid(self):
        def read():
            return simple.LegacyVTKReader(FileNames=support.data_file("RectGrid2.vtk"))

        self.check_file(
            read, "SubfilterStress", Velocity=["POINTS", "vectors"], Units="World", Sigma=[0.1] * 3
        )

    def test_stress_of_a_plane_of_turbulence(self):
        def read():
            path = support.data_file("example_data_HIT.nc")
            return simple.NetCDFReader(FileName=path, SphericalCoordinates=0)

        scalars = {f"Velocity{axis}": ["POINTS", f"velocity_{axis.lower()}"] for axis in "XYZ"}
        self.check_file(read, "SubfilterStress", VelocityMode="Components", **scalars)

    def test_a_curvilinear_block_that_its_reader_splits(self):
        xyz, q = (support.data_file(f"bluntfin/bluntfin{part}.bin") for part in ("xyz", "q"))
        alone = vtkMultiBlockPLOT3DReader()
        alone.SetController(vtkDummyController())
        alone.SetXYZFileName(xyz)
        alone.SetQFileName(q)
        alone.AutoDetectFormatOn()
        alone.Update()
        arrays = {"PointDataArrays": ["Density", "Momentum"]}
        expected = serial(create("Convolution", distributed.local(alone.GetOutput()), **arrays))
        stored = [*arrays["PointDataArrays"], "StagnationEnergy"]  # the reader may derive more
        reader = simple.PassArrays(
            Input=simple.PLOT3DReader(FileName=xyz, QFileName=q), PointDataArrays=stored
        )
        blocks = collect(create("Convolution", reader, **arrays))
        assert_serial(blocks, expected)

    def test_amr_blocks_on_any_rank(self):
        path = support.data_file("enzo/moving7_0010.hierarchy")
        alone = vtkAMREnzoReader()
        alone.SetController(vtkDummyController())
        alone.SetFileName(path)
        alone.SetMaxLevel(10)
        alone.ConvertToCGSOff()
        alone.UpdateInformation()
        alone.SetCellArrayStatus("Density", 1)
        alone.Update()
        twin = create(
            "Convolution", distributed.local(alone.GetOutput()), CellDataArrays=["Density"]
        )
        with support.capture():
            twin.GetClientSideObject().UpdatePiece(0, 1, 0)
        expected = probe.blocks(twin.GetClientSideObject().GetOutputDataObject(0))

        reader = simple.EnzoReader(FileNames=path)
        reader.Level, reader.CellArrayStatus = 10, ["Density"]
        reader.GetProperty("ConvertToCGS").SetData(0)
        with support.capture() as messages:  # this reader also warns that it has no time
            blocks = collect(create("Convolution", reader, CellDataArrays=["Density"]))
        self.assertEqual(messages.errors, [])
        self.assertEqual(sum("alone" in text for text in messages.warnings), probe.RANK == 0)
        found = {block.positions.tobytes(): block.arrays[1]["Density_filtered"] for block in blocks}
        self.assertEqual(len(found), len(expected))
        for block in expected:
            np.testing.assert_array_equal(
                found[block.positions.tobytes()], block.arrays[1]["Density_filtered"]
            )
