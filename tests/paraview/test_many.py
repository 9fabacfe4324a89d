"""Many blocks and many arrays, against the same field in one block."""

import itertools

import grids
import numpy as np
import support
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet

SHAPE = (25, 21, 17)
EDGE = 4


def fields(shape, seed):
    random = np.random.default_rng(seed)
    holes = np.where(random.random(shape) < 0.2, np.nan, random.random(shape))
    return {
        "f": random.random(shape, np.float32),
        "v": random.random((*shape, 3)),
        "holes": holes,
        "rho": 1 + random.random(shape),
    }


def cut(arrays, start, size):
    return {name: field[tuple(slice(i, i + size) for i in start)] for name, field in arrays.items()}


class Many(support.TestCase):
    def check(self, name, rectilinear=False, **properties):
        points = fields(SHAPE, 1)
        cells = {"c": fields(tuple(n - 1 for n in SHAPE), 2)["f"]}
        axes = [np.arange(n) * (1 + 0.02 * np.arange(n)) for n in SHAPE]

        def grid(start, size):
            arrays = cut(points, start, size), cut(cells, start, size - 1)
            if not rectilinear:
                return grids.image(*arrays, start=start)
            own = [axis[i : i + size] for axis, i in zip(axes, start, strict=True)]
            return grids.rectilinear(own, *arrays, start=start)

        starts = list(itertools.product(*(range(0, n - 1, EDGE) for n in SHAPE)))
        blocks = vtkMultiBlockDataSet()
        for i, at in enumerate(np.random.default_rng(3).permutation(len(starts))):
            blocks.SetBlock(i, grid(starts[at], EDGE + 1))
        whole = support.apply(name, grid((0, 0, 0), max(SHAPE)), **properties)
        output = support.apply(name, blocks, **properties)
        self.assertRegex(support.report(output)[0], r"tiles \d{1,2};", "blocks share their jobs")
        filled = [b for b in map(output.GetBlock, range(len(starts))) if b.GetNumberOfPoints()]
        self.assertEqual(sum(b.GetNumberOfCells() for b in filled), whole.GetNumberOfCells())
        for of_cells in (False, True):
            for array in grids.names(whole, of_cells):
                expected = grids.field(whole, array, of_cells)
                for block in filled:
                    start = np.subtract(block.GetExtent(), whole.GetExtent())[::2]
                    part = tuple(map(slice, start, start + grids.shape(block, of_cells)))
                    found = grids.field(block, array, of_cells)
                    np.testing.assert_array_equal(found, expected[part], array)

    def test_shuffled_blocks_give_the_bits_of_one(self):
        names = {"PointDataArrays": ["f", "v"], "CellDataArrays": ["c"], "ComputeResidual": 1}
        for rule in ("Reflect", "Periodic", "Crop", "Extrapolate"):
            with self.subTest(rule):
                self.check("Convolution", BoundaryX=rule, BoundaryZ=rule, **names)
        self.check("Convolution", rectilinear=True, Units="World", **names)

    def test_masks_weights_and_stress(self):
        weight = ["POINTS", "rho"]
        masked = {"PointDataArrays": ["holes"], "CellDataArrays": [], "MissingValues": "Fill"}
        self.check("Convolution", WeightArray=weight, **masked)
        self.check("SubfilterStress", Velocity=["POINTS", "v"], Density=weight)

    def test_each_array_gets_its_own_result(self):
        names = [f"a{i}" for i in np.random.default_rng(4).permutation(200)]
        grid = grids.image({name: np.full((5, 4, 3), float(name[1:])) for name in names})
        for suffix in ("_filtered", ""):
            output = support.apply("Convolution", grid, PointDataArrays=names, ResultSuffix=suffix)
            self.assertEqual(len(grids.names(output)), len(names) * (2 if suffix else 1))
            self.assertEqual(output.GetPointData().GetScalars().GetName(), names[0] + suffix)
            for name in names:
                np.testing.assert_allclose(grids.field(output, name + suffix), float(name[1:]))

    def test_direct_only_keeps_the_bits_of_a_large_dense_kernel(self):
        sphere = {"Kernel": "Sphere", "Width": [15] * 3, "DirectOnly": 1}
        self.check("Convolution", PointDataArrays=["f"], CellDataArrays=[], **sphere)
        grid = grids.image({"f": np.random.default_rng(5).random((40, 40, 40), np.float32)})
        dense = {"KernelType": "L.O.G.", "Width": 21, "Arrays": ["f"]}
        for direct in (0, 1):
            output = support.apply("SQKernelConvolution", grid, DirectOnly=direct, **dense)
            self.assertEqual("FFT" in support.report(output)[0], not direct)


support.main()
