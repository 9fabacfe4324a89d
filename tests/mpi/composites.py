"""Blocks that tile one lattice are one grid, within a rank and across ranks; others are not."""

import dataclasses

import distributed
import grids
import numpy as np
import pieces
from distributed import assert_serial, collect, create, serial, source, whole
from halos import BOTH
from paraview import simple
from pieces import Delivery

MULTIBLOCK = "vtkMultiBlockDataSet"
CONTAINERS = (MULTIBLOCK, "vtkPartitionedDataSet", "vtkPartitionedDataSetCollection")


class Composites(distributed.TestCase):
    def test_blocks_with_their_own_origins_are_one_grid(self):
        self.allow_warnings("effective width")
        for container in CONTAINERS:
            for kind in ("image", "rectilinear"):
                with self.subTest(container=container, kind=kind):
                    delivery = Delivery(kind, container=container, local=True)
                    self.check(delivery, **BOTH, Units="World", BoundaryX="Periodic")

    def test_blocks_are_cropped_and_gain_ghost_layers(self):
        delivery = Delivery(container=MULTIBLOCK, local=True)
        self.check(delivery, ghosts=1, **BOTH, Kernel="Box", BoundaryY="Crop")

    def test_stale_ghosts_in_blocks_do_not_count(self):
        self.check(Delivery(container=MULTIBLOCK, ghosts=2, stale=True, local=True), **BOTH)

    def test_the_structure_and_the_names_are_kept(self):
        proxy = create("Convolution", source(Delivery(container=MULTIBLOCK)), **BOTH)
        self.assertCountEqual([b.name for b in collect(proxy)], [f"block {i}" for i in range(9)])
        self.assertEqual(proxy.GetClientSideObject().GetOutputDataObject(0).GetNumberOfBlocks(), 9)

    def test_there_is_no_seam_between_two_blocks_of_cells(self):
        script = """import grids, probe
output = self.GetOutputDataObject(0)
output.SetNumberOfBlocks(2)
for i, (rank, value) in enumerate(((0, 0.0), (probe.RANKS - 1, 9.0))):
    if rank == probe.RANK:
        cells = {"c": grids.row([value] * 2)}
        output.SetBlock(i, grids.image(cells=cells, origin=(2 * i, 0, 0)))"""
        blocks = simple.ProgrammableSource(OutputDataSetType="vtkMultiblockDataSet", Script=script)
        proxy = create(
            "Convolution", blocks, CellDataArrays=["c"], Kernel="Box", BoundaryX="Nearest"
        )
        result = np.concatenate([block.arrays[1]["c_filtered"].ravel() for block in collect(proxy)])
        np.testing.assert_allclose(result, [0, 3, 6, 9], atol=1e-13)

    def test_a_missing_block_counts_as_blanked(self):
        delivery = Delivery(container=MULTIBLOCK, gap=4)
        cells = pieces.fields(delivery.shape, True)["c"]
        hidden = np.zeros(cells.shape, np.uint8)
        hidden[tuple(slice(b, e - 1) for b, e in zip(*pieces.box(delivery, 4, 9), strict=True))] = (
            pieces.HIDDEN[1]
        )
        grid = pieces.grid(Delivery())
        grid.GetCellData().AddArray(grids.to_vtk(pieces.GHOSTS, hidden))
        expected = serial(create("Convolution", distributed.local(grid), CellDataArrays=["c"]))
        blocks = collect(create("Convolution", source(delivery), CellDataArrays=["c"]))
        assert_serial(blocks, expected, owners=hidden == 0)

    def test_curvilinear_blocks_are_filtered_alone_with_one_warning(self):
        delivery = Delivery("curvilinear", container=MULTIBLOCK, blocks=3)
        with self.assert_one_warning("each is filtered alone"):
            blocks = collect(create("Convolution", source(delivery), **BOTH))
        self.assertEqual(len(blocks), 3)
        for block in blocks:
            alone = pieces.grid(delivery, pieces.box(delivery, int(block.name[-1]), 3))
            assert_serial([block], serial(create("Convolution", distributed.local(alone), **BOTH)))

    def test_grouped_grids_that_overlap_stay_apart_but_each_is_whole_across_ranks(self):
        small = Delivery(shape=(11, 12, 9))
        deliveries = [Delivery(), small, dataclasses.replace(small, kind="curvilinear")]
        group = simple.GroupDatasets(Input=[source(each) for each in deliveries])
        with self.assert_one_warning("3 grids"):
            blocks = collect(create("Convolution", group, **BOTH))
        names = list(dict.fromkeys(block.name for block in blocks))
        for name, delivery in zip(names, deliveries, strict=True):
            expected = serial(create("Convolution", whole(delivery), **BOTH))
            assert_serial([block for block in blocks if block.name == name], expected)
