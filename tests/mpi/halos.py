"""Halos between ranks, for every kernel, boundary and way of cutting a grid."""

import distributed
import numpy as np
import pieces
import reference
from paraview import simple
from pieces import Delivery
from probe import RANKS

BOTH = {"PointDataArrays": ["f", "v"], "CellDataArrays": ["c"]}


class Halos(distributed.TestCase):
    def test_every_boundary_on_points_and_cells(self):
        for rule in reference.BOUNDARIES:
            with self.subTest(rule):
                settings = {"BoundaryValue": 2, "ComputeResidual": 1, **reference.boundaries(rule)}
                self.check(Delivery(), **BOTH, **settings)

    def test_a_dense_even_kernel_reaches_the_corners(self):
        weights = np.random.default_rng(0).normal(size=(3, 4, 5)).tolist()
        rules = {"BoundaryX": "Periodic", "BoundaryY": "Crop", "BoundaryZ": "Periodic"}
        self.check(Delivery(), **BOTH, Kernel="Custom", KernelWeights=str(weights), **rules)

    def test_a_halo_may_be_deeper_than_a_neighbour_and_than_the_grid(self):
        for sigma, rule in ((2, "Reflect"), (2, "Periodic"), (9, "Periodic"), (9, "Mirror")):
            with self.subTest(sigma=sigma, rule=rule):
                self.check(Delivery(split="slabs"), **BOTH, Sigma=[sigma, 1, 0], BoundaryX=rule)

    def test_pieces_may_be_thin_or_empty_and_crop_may_empty_more(self):
        for rule in ("Periodic", "Crop"):
            for kind in pieces.CLASSES:
                with self.subTest(rule=rule, kind=kind):
                    self.check(Delivery(kind, split="uneven"), **BOTH, BoundaryX=rule)

    def test_planes_and_lines(self):
        for shape in ((16, 14, 1), (16, 1, 14), (1, 16, 14), (1, 1, 30), (3, 1, 1)):
            with self.subTest(shape):
                self.check(Delivery(shape=shape), **BOTH, Kernel="Laplacian of Gaussian")

    def test_integers_and_separate_components(self):
        arrays = ["counts", "v"]
        self.check(Delivery(soa=True), PointDataArrays=arrays, OutputType="Same as Input")

    def test_only_the_halo_of_the_chosen_array_travels(self):
        delivery = Delivery()
        proxy = self.check(delivery, PointDataArrays=["f"], Kernel="Box", Width=[5, 5, 5])
        lines = distributed.report(proxy)
        for rank, line in enumerate(lines):
            begin, end = pieces.box(delivery, rank, RANKS)
            reach = np.minimum(end + 2, delivery.shape) - np.maximum(begin - 2, 0)
            self.assertEqual(line["received"], f"{4 * (reach.prod() - (end - begin).prod())} bytes")
        self.assertEqual([line["rank"] for line in lines], [str(r) for r in range(RANKS)])

    def test_each_piece_does_not_wrap_on_itself(self):
        blocks = self.row("[1, 2, 3, 4, 5], [6, 7, 8, 9]", BoundaryX="Periodic")
        result = np.concatenate([block.arrays[0]["f_filtered"].ravel() for block in blocks])
        np.testing.assert_allclose(result, [4, 2, 3, 4, 5, 6, 7, 8, 6], 1e-13)

    @staticmethod
    def row(parts, **settings):
        """A box of 3 over two runs of points that share none, on the first and the last rank."""
        if RANKS == 1:
            parts = parts.replace("], [", ", ") + ", []"
        script = f"""import grids, probe
first, last = {parts}
values, start = (first, 0) if probe.RANK == 0 else (last, len(first))
if probe.RANK in (0, probe.RANKS - 1):
    row = grids.image({{"f": grids.row(values, dtype=float)}}, start=(start, 0, 0))
    self.GetOutputDataObject(0).ShallowCopy(row)"""
        source = simple.ProgrammableSource(OutputDataSetType="vtkImageData", Script=script)
        box = {"PointDataArrays": ["f"], "Kernel": "Box", **settings}
        return distributed.collect(distributed.create("Convolution", source, **box))
