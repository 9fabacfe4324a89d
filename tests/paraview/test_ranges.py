"""The ranges that output arrays hand to VTK, against VTK's own scan of a deep copy."""

import grids
import numpy as np
import support
from paraview import simple
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import vtk_to_numpy

SHAPE = (23, 19, 17)
GHOSTS = "vtkGhostType"
CROP = {f"Boundary{axis}": "Crop" for axis in "XYZ"}
INTEGERS = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")


def noise(*components, shape=SHAPE):
    return np.random.default_rng(len(components)).normal(size=(*shape, *components))


def odd_fields():
    fields = {"f": noise().astype(np.float32), "v": noise(3), "t": noise(7).astype(np.float32)}
    fields["f"][3, 4, 5], fields["f"][20, 15, 12] = np.nan, np.inf
    fields["v"][11, 2, 3, 1], fields["v"][5, 16, 13, 2], fields["v"][18, 9, 8, 0] = (
        -np.inf,
        np.nan,
        1e200,
    )
    fields["none"] = np.full((*SHAPE, 2), np.nan, np.float32)
    fields["huge"] = np.full(SHAPE, 3e38, np.float32)
    fields["wide"] = noise(257).astype(np.float32)
    return fields


def ranges(attributes, index):
    """Every range that VTK offers of an array: its own, and its grid's, which leave out ghosts."""
    array, found = attributes.GetArray(index), []
    for component in range(-1, array.GetNumberOfComponents()):
        found += [array.GetRange(component), array.GetFiniteRange(component)]
        for ask in (attributes.GetRange, attributes.GetFiniteRange):
            found.append([0.0, 0.0])
            ask(index, found[-1], component)
    return found


class Ranges(support.TestCase):
    def setUp(self):
        super().setUp()
        self.allow_warnings("missing values", "saturated", "fill value")

    def check(self, grid):
        copy = grid.NewInstance()
        copy.DeepCopy(grid)
        for cells in (False, True):
            ours, theirs = grids.attributes(grid, cells), grids.attributes(copy, cells)
            for i, name in enumerate(grids.names(grid, cells)):
                theirs.GetArray(i).Modified()  # forgets the ranges that were copied
                self.assertEqual(ours.GetArray(i).GetClassName(), theirs.GetArray(i).GetClassName())
                np.testing.assert_array_equal(ranges(ours, i), ranges(theirs, i), name)

    def test_results_with_nan_and_infinities(self):
        fields = odd_fields()
        for properties in ({}, CROP, {"MissingValues": "Ignore"}, {"DeviceMemoryLimit": 2}):
            with self.subTest(properties):
                names = [name for name in fields if name != "wide" or not properties]
                more = {"ComputeResidual": 1, "Sigma": [0.5] * 3, **properties}
                self.check(
                    support.apply("Convolution", grids.image(fields), PointDataArrays=names, **more)
                )

    def test_integers_as_results_and_as_passed_arrays(self):
        random = np.random.default_rng(2)
        fields = {
            f"{kind} {width}": random.integers(
                np.iinfo(kind).min, np.iinfo(kind).max, (*SHAPE, width), kind, True
            )
            for kind in INTEGERS
            for width in (1, 3)
        }
        for soa in (False, True):
            grid = grids.image(fields, soa=soa)
            more = {"PointDataArrays": list(fields), "OutputType": "Same as Input", **CROP}
            self.check(support.apply("Convolution", grid, **more))

    def test_the_other_filters(self):
        grid = grids.image({"f": noise(), "v": noise(3).astype(np.float32)})
        self.check(support.apply("SubfilterStress", grid, Velocity=["POINTS", "v"]))
        self.check(support.apply("SQKernelConvolution", grid, Arrays=["v"], ComputeResidual=1))
        self.check(support.apply("Convolution", grid, PointDataArrays=["v"], ComputeVariance=1))

    def test_hidden_samples_and_new_ghost_layers(self):
        cell_shape = tuple(n - 1 for n in SHAPE)
        points, cells = {"f": noise(), "v": noise(3)}, {"c": noise(2, shape=cell_shape)}
        for hidden in (False, True):
            if hidden:
                points[GHOSTS] = 2 * (np.abs(points["f"]) > 2).astype(np.uint8)
                cells[GHOSTS] = 32 * (np.abs(cells["c"][..., 0]) > 1).astype(np.uint8)
            names = {"PointDataArrays": ["f", "v"], "CellDataArrays": ["c"]}
            proxy = support.create("Convolution", grids.image(points, cells), **names)
            self.check(support.output(proxy))
            proxy.GetClientSideObject().UpdatePiece(1, 3, 2)
            piece = proxy.GetClientSideObject().GetOutputDataObject(0)
            self.assertTrue(grids.field(piece, GHOSTS, cells=True).any())
            self.check(piece)

    def test_each_block_has_its_own(self):
        field, blocks = odd_fields()["v"], model.vtkMultiBlockDataSet()
        for i, x in enumerate(range(0, 20, 5)):
            blocks.SetBlock(i, grids.image({"v": field[x : x + 6]}, start=(x, 0, 0)))
        output = support.apply("Convolution", blocks, PointDataArrays=["v"], Sigma=[0.5] * 3)
        for i in range(4):
            self.check(output.GetBlock(i))

    def test_no_range_is_stale_after_a_change(self):
        def write(array):
            vtk_to_numpy(array)[7] = 1e6
            array.Modified()

        for change in (
            write,
            lambda array: array.InsertNextTuple3(1e6, 0, 0),
            lambda array: array.SetNumberOfTuples(5),
            lambda array: array.SetNumberOfComponents(1),
            lambda array: array.DeepCopy(grids.to_vtk("v_filtered", 5 + noise(3))),
        ):
            grid = support.apply("Convolution", grids.image({"v": noise(3)}), PointDataArrays=["v"])
            change(grid.GetPointData().GetArray("v_filtered"))
            self.check(grid)

    def test_filters_downstream_have_their_own(self):
        grid = grids.image({"v": noise(3)})
        proxy = support.create("Convolution", grid, PointDataArrays=["v"], ResultSuffix="")
        self.check(support.output(proxy))
        for follower, shape in ((simple.Slice, "SliceType"), (simple.Clip, "ClipType")):
            after = follower(Input=proxy)
            getattr(after, shape).Origin = [2.5, 3, 3]
            self.check(support.output(after))

    def test_they_are_known_without_a_scan(self):
        grid = grids.image({"f": noise(shape=(9, 9, 9)), "g": noise(shape=(9, 9, 9))})
        for properties, name in (({}, "f_filtered"), (CROP | {"Sigma": [0.5] * 3}, "g")):
            output = support.apply("Convolution", grid, PointDataArrays=["f"], **properties)
            array = output.GetPointData().GetArray(name)
            values = vtk_to_numpy(array)
            expected = (values.min(), values.max())
            values[0] = 1e6  # unannounced, so only a scan would see it
            self.assertEqual(array.GetRange(), expected)


support.main()
