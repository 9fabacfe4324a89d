"""Meshes and the globe, cut up by readers and by ParaView: the direct sum, and the serial bits."""

import distributed
import meshes
import numpy as np
import support
from distributed import collect, create
from paraview import simple
from pieces import Delivery
from probe import RANKS


def world(sigma, **more):
    return {"Units": "World", "Sigma": [sigma] * 3, **more}


class OnMeshes(distributed.TestCase):
    def gathered(self, proxy, cells=False, ghosts=0):
        parts = collect(proxy, ghosts, read="meshes.cell_rows" if cells else "meshes.rows")
        self.assertEqual(len(distributed.report(proxy)), RANKS)
        return meshes.joined(parts)

    def assert_same_bits(self, found, wanted, name):
        def by_place(samples):
            return zip(
                map(bytes, samples.positions),
                map(bytes, samples.arrays[name][:, None]),
                strict=True,
            )

        self.assertEqual(set(by_place(found)), set(by_place(wanted)))

    def test_the_spinning_disk_on_one_rank_and_on_all(self):
        reader = simple.MergeBlocks(simple.OpenDataFile(support.data_file("disk_out_ref.ex2")))
        spread = simple.D3(reader)
        add_ghosts = getattr(simple, "GhostCells", None) or simple.GhostCellsGenerator
        for sigma in (0.3, 2):
            settings = world(sigma, Velocity=["POINTS", "V"])
            wanted = self.gathered(create("SubfilterStress", reader, **settings))
            for upstream, ghosts in ((spread, 0), (add_ghosts(spread), 1)):
                found = self.gathered(
                    create("SubfilterStress", upstream, **settings), ghosts=ghosts
                )
                self.assertEqual(len(found) > len(wanted), RANKS > 1)
                for name in ("V_filtered", "V_stress", "V_energy_flux"):
                    self.assert_same_bits(found, wanted, name)
            meshes.assert_direct(found, "V", meshes.gaussian(sigma))

    def test_pieces_of_a_curvilinear_grid(self):
        settings = world(2.5, PointDataArrays=["f"], CellDataArrays=["c"])
        alone = create("Convolution", distributed.whole(Delivery("curvilinear")), **settings)
        alone.GetClientSideObject().UpdatePiece(0, 1, 0)
        for delivery in (Delivery("curvilinear"), Delivery("curvilinear", split="replicated")):
            proxy = create("Convolution", distributed.source(delivery), **settings)
            for cells, name in ((False, "f_filtered"), (True, "c_filtered")):
                wanted = meshes.samples(alone.GetClientSideObject().GetOutputDataObject(0), cells)
                self.assert_same_bits(self.gathered(proxy, cells), wanted, name)

    def test_points_that_a_clouds_pieces_share_count_once(self):
        cloud = simple.ConvertToPointCloud(simple.Wavelet())
        found = self.gathered(create("Convolution", cloud, **world(2, PointDataArrays=["RTData"])))
        weights = np.zeros(len(found))
        weights[np.unique(found.positions, axis=0, return_index=True)[1]] = 1
        meshes.assert_direct(found, "RTData", meshes.gaussian(2), weights)

    def test_the_blunt_fin(self):
        xyz, q = (support.data_file(f"bluntfin/bluntfin{part}.bin") for part in ("xyz", "q"))
        reader = simple.PLOT3DReader(FileName=xyz, QFileName=q)
        found = self.gathered(
            create("Convolution", reader, **world(0.3, PointDataArrays=["Density"]))
        )
        meshes.assert_direct(found, "Density", meshes.gaussian(0.3))

    def test_the_enzo_data(self):
        self.allow_warnings("FileSeriesReader")
        reader = simple.EnzoReader(FileNames=support.data_file("enzo/moving7_0010.hierarchy"))
        reader.Level, reader.CellArrayStatus = 10, ["Density"]
        proxy = create("Convolution", reader, **world(0.05, CellDataArrays=["Density"]))
        meshes.assert_direct(self.gathered(proxy, True), "Density", meshes.gaussian(0.05))

    def test_the_tripolar_ocean(self):
        reader = support.ocean("nemo_1m_20150101-20150201_grid-T.nc", Dimensions="(y, x)")
        settings = {"Units": "Kilometres", "Sigma": [300] * 3, "MissingValues": "Ignore"}
        proxy = create("Convolution", reader, CellDataArrays=["tos"], **settings)
        meshes.assert_ocean(self.gathered(proxy, True), "tos", 300)

    def test_one_ranks_bad_point_fails_all(self):
        script = """import probe
self.GetOutputDataObject(0).DeepCopy(self.GetInputDataObject(0, 0))
if probe.RANK == probe.RANKS - 1:
    self.GetOutputDataObject(0).GetPoints().SetPoint(0, float("nan"), 0, 0)"""
        spoilt = simple.ProgrammableFilter(Input=simple.Sphere(ThetaResolution=32), Script=script)
        with self.assert_one_error(f"rank {RANKS - 1}: " * (RANKS > 1) + "Point 0.*NaN"):
            collect(create("Convolution", spoilt, **world(0.1, PointDataArrays=["Normals"])))
