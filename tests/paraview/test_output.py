"""What Convolution's output holds: which arrays, of which type, on which grid."""

import socket

import grids
import numpy as np
import reference
import support
from paraview import simple
from vtkmodules import vtkCommonCore
from vtkmodules.vtkCommonCore import vtkBitArray, vtkStringArray

SHAPE = (9, 8, 7)
GAUSSIAN = reference.Filter(SHAPE, {})


def noise(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


class Arrays(support.TestCase):
    def test_point_and_cell_arrays_are_all_filtered_at_once(self):
        points = {"a": noise(*SHAPE), "b": noise(*SHAPE, 3).astype(float)}
        cells = {"a": noise(8, 7, 6, 2)}
        output = support.apply("Convolution", grids.image(points, cells))
        for name, field in points.items():
            GAUSSIAN.assert_gives(grids.field(output, f"{name}_filtered"), field)
        on_cells = reference.Filter((8, 7, 6), {}, cells=True)
        on_cells.assert_gives(grids.field(output, "a_filtered", cells=True), cells["a"])

    def test_other_arrays_pass_through_without_a_copy(self):
        grid = grids.image({"a": noise(*SHAPE), "b": noise(*SHAPE)}, {"c": noise(8, 7, 6)})
        grid.GetFieldData().AddArray(grids.to_vtk("note", grids.row([4.0])))
        output = support.apply("Convolution", grid, PointDataArrays=["a"], CellDataArrays=[])
        for kind, name in (("Point", "a"), ("Point", "b"), ("Cell", "c"), ("Field", "note")):
            before, after = (getattr(g, f"Get{kind}Data")().GetArray(name) for g in (grid, output))
            self.assertIs(after, before)
        self.assertEqual(grids.names(grid), ["a", "b"])
        self.assertIsNone(grid.GetFieldData().GetAbstractArray("ConvolutionReport"))

    def test_masks_ids_and_text_are_never_filtered(self):
        ones = np.ones(SHAPE, np.int8)
        grid = grids.image({"f": noise(*SHAPE), "vtkValidPointMask": ones})
        grid.GetPointData().AddArray(grids.to_vtk("vtkGhostType", np.zeros(SHAPE, np.uint8)))
        grid.GetPointData().SetGlobalIds(grids.to_vtk("ids", ones.astype(np.int64)))
        text = vtkStringArray()
        text.SetName("text")
        text.SetNumberOfTuples(grid.GetNumberOfPoints())
        grid.GetPointData().AddArray(text)
        output = support.apply("Convolution", grid)
        self.assertCountEqual(grids.names(output), [*grids.names(grid), "f_filtered"])

    def test_every_numeric_type_of_vtk_keeps_its_type(self):
        values = np.abs(20 * noise(*SHAPE)).astype(np.uint8)
        integers = ["Char", "Short", "Int", "Long", "LongLong"]
        for name in [
            "SignedChar",
            "Float",
            "Double",
            *integers,
            *(f"Unsigned{n}" for n in integers),
        ]:
            grid, array = grids.image({"f": values}), getattr(vtkCommonCore, f"vtk{name}Array")()
            array.DeepCopy(grid.GetPointData().GetArray("f"))
            grid.GetPointData().AddArray(array)
            output = support.apply("Convolution", grid, OutputType="Same as Input")
            self.assertEqual(output.GetPointData().GetScalars().GetDataType(), array.GetDataType())
            GAUSSIAN.assert_gives(grids.field(output, "f_filtered"), values)

    def test_bits_are_filtered_as_zeros_and_ones(self):
        mask = (noise(*SHAPE) > 0).astype(np.uint8)
        grid, bits = grids.image({"f": mask}), vtkBitArray()
        bits.DeepCopy(grid.GetPointData().GetArray("f"))
        grid.GetPointData().AddArray(bits)
        GAUSSIAN.assert_gives(grids.field(support.apply("Convolution", grid), "f_filtered"), mask)

    def test_a_source_that_was_never_updated_has_its_arrays_selected(self):
        proxy = simple.Convolution(Input=simple.Wavelet())
        self.assertIn("RTData_filtered", grids.names(support.output(proxy)))

    def test_selecting_nothing_warns(self):
        with self.assert_warning("select"):
            output = support.apply("Convolution", simple.Wavelet(), PointDataArrays=[])
        self.assertEqual(grids.names(output), ["RTData"])

    def test_the_first_result_becomes_the_active_array(self):
        grid = grids.image({"a": noise(*SHAPE), "b": noise(*SHAPE), "v": noise(*SHAPE, 3)})
        grid.GetPointData().SetActiveScalars("b")
        proxy = support.create("Convolution", grid)
        self.assertEqual(support.output(proxy).GetPointData().GetScalars().GetName(), "a_filtered")
        self.assertEqual(simple.Contour(Input=proxy).ContourBy[1], "a_filtered")
        proxy.PointDataArrays = ["v"]
        self.assertEqual(support.output(proxy).GetPointData().GetVectors().GetName(), "v_filtered")
        self.assertEqual(grid.GetPointData().GetScalars().GetName(), "b")

    def test_an_empty_suffix_replaces_the_array_but_not_the_inputs(self):
        field = noise(*SHAPE)
        grid = grids.image({"f": field})
        output = support.apply("Convolution", grid, ResultSuffix="", ComputeResidual=1)
        self.assertCountEqual(grids.names(output), ["f", "f_residual"])
        GAUSSIAN.assert_gives(grids.field(output, "f"), field)
        GAUSSIAN.assert_residual(grids.field(output, "f_residual"), field)
        np.testing.assert_array_equal(grids.field(grid, "f"), field)

    def test_an_array_that_is_its_own_weight_is_read_before_it_is_replaced(self):
        self.allow_warnings("weighted by itself")
        fields = {"a": 1 + noise(*SHAPE) ** 2, "b": noise(*SHAPE, 2)}
        settings = {"ResultSuffix": "", "WeightArray": ["POINTS", "a"]}
        output = support.apply("Convolution", grids.image(fields), **settings)
        for name, field in fields.items():
            GAUSSIAN.assert_gives(grids.field(output, name), field, weight=fields["a"])

    def test_a_second_convolution_filters_the_firsts_result(self):
        first = support.create("Convolution", grids.image({"f": noise(*SHAPE)}))
        once = grids.field(support.output(first), "f_filtered")
        output = support.apply("Convolution", first)
        GAUSSIAN.assert_gives(grids.field(output, "f_filtered_filtered"), once)
        self.assertEqual(len(support.report(output)), 1)

    def test_odd_array_names_work(self):
        field = noise(*SHAPE)
        for name in (
            "sea level",
            'the "best"',
            "it's",
            "温度",
            "скорость",
            "a;b",
            "<a&b>",
            "%s%n",
            "1",
        ):
            with self.subTest(name):
                grid = grids.image({name: field, "other": field})
                output = support.apply(
                    "Convolution", grid, PointDataArrays=[name], ResultSuffix=" ñ"
                )
                self.assertCountEqual(grids.names(output), [name, "other", f"{name} ñ"])
                GAUSSIAN.assert_gives(grids.field(output, f"{name} ñ"), field)

    def test_component_names_are_kept(self):
        grid = grids.image({"f": noise(*SHAPE, 2)})
        grid.GetPointData().GetArray("f").SetComponentName(1, "north")
        result = support.apply("Convolution", grid).GetPointData().GetArray("f_filtered")
        self.assertEqual(result.GetComponentName(1), "north")

    def test_a_grid_of_one_point_is_left_as_it_is(self):
        self.allow_warnings("one sample")
        output = support.apply("Convolution", grids.image({"f": grids.row([3.0])}))
        self.assertEqual(grids.field(output, "f_filtered").item(), 3)


class Integers(support.TestCase):
    def filtered(self, values, dtype, weights, **settings):
        grid = grids.image({"f": grids.row(values, dtype=dtype)})
        settings |= {"Kernel": "Custom", "KernelWeights": weights, "OutputType": "Same as Input"}
        return support.apply("Convolution", grid, **settings)

    def test_ties_round_to_even_and_the_residual_is_of_the_unrounded_result(self):
        output = self.filtered([1, 3, 5, -1, -3], np.int16, "0.5", ComputeResidual=1)
        self.assertEqual(grids.field(output, "f_filtered").ravel().tolist(), [0, 2, 2, 0, -2])
        residual = grids.field(output, "f_residual").ravel()
        self.assertEqual(residual.tolist(), [0.5, 1.5, 2.5, -0.5, -1.5])
        self.assertEqual(residual.dtype, np.float32)

    def test_results_saturate_with_a_warning(self):
        for dtype in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"):
            limits = np.iinfo(dtype)
            values = [limits.min, 3, limits.max]
            with self.subTest(dtype), self.assert_warning("saturat|clamp"):
                result = grids.field(self.filtered(values, dtype, "2"), "f_filtered")
                self.assertEqual(result.ravel().tolist(), [limits.min, 6, limits.max])

    def test_nan_in_an_integer_is_an_error(self):
        with self.assert_error("NaN"):
            self.filtered([1, 9, 1], np.int16, "1 1", UseMissingMarker=1, MissingMarker=9)


class Geometry(support.TestCase):
    def test_origin_spacing_direction_and_extent_stay(self):
        self.allow_warnings("effective width")
        grid = grids.image({"f": noise(*SHAPE)}, None, (0.5, 2, 3), (1, -2, 3), start=(4, -5, 0))
        grid.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
        output = support.apply("Convolution", grid, Units="World")
        for getter in ("GetOrigin", "GetSpacing", "GetExtent", "GetBounds"):
            self.assertEqual(getattr(output, getter)(), getattr(grid, getter)())
        self.assertEqual(output.GetPoint(10), grid.GetPoint(10))

    def test_crop_shrinks_the_grid_and_every_array_on_it(self):
        positions = noise(*SHAPE, 3).astype(float)
        points = {"f": noise(*SHAPE), "other": noise(*SHAPE, 2)}
        cells = {"c": noise(8, 7, 6)}
        settings = {"Kernel": "Box", "Width": [5, 3, 3], "BoundaryX": "Crop", "BoundaryZ": "Crop"}
        for grid in (
            grids.image(points, cells, start=(1, 2, 3)),
            grids.rectilinear([np.arange(n) ** 2 for n in SHAPE], points, cells, start=(1, 2, 3)),
            grids.curvilinear(positions, points, cells, start=(1, 2, 3)),
        ):
            output = support.apply("Convolution", grid, PointDataArrays=["f"], **settings)
            self.assertEqual(output.GetExtent(), (3, 7, 2, 9, 4, 8))
            self.assertEqual(output.GetPoint(0), grid.GetPoint(2 + 9 * 8))
            np.testing.assert_array_equal(
                grids.field(output, "other"), points["other"][2:-2, :, 1:-1]
            )
            np.testing.assert_array_equal(grids.field(output, "c", True), cells["c"][2:-2, :, 1:-1])
            on_cells = reference.Filter((8, 7, 6), settings, cells=True)
            on_cells.assert_gives(grids.field(output, "c_filtered", True), cells["c"])

    def test_a_slab_one_cell_thick_is_flat_for_cells_but_not_for_points(self):
        points, cells = noise(9, 2, 7), noise(8, 1, 6)
        settings = {"Kernel": "Laplacian of Gaussian", **reference.boundaries("Constant")}
        output = support.apply("Convolution", grids.image({"f": points}, {"f": cells}), **settings)
        for field, on_cells in ((points, False), (cells, True)):
            expected = reference.Filter(field.shape, settings, on_cells)
            expected.assert_gives(grids.field(output, "f_filtered", on_cells), field)

    def test_filters_downstream_see_the_cropped_extent(self):
        proxy = support.create("Convolution", simple.Wavelet(), BoundaryY="Crop")
        self.assertEqual(support.apply("Gradient", proxy).GetExtent(), (-10, 10, -6, 6, -10, 10))
        proxy.Sigma = [1, 0.5, 1]
        self.assertEqual(support.apply("Gradient", proxy).GetExtent(), (-10, 10, -8, 8, -10, 10))

    def test_derivatives_are_per_world_unit_and_exact_on_polynomials(self):
        even, uneven = 0.25 * np.arange(41), np.cumsum(np.linspace(0.1, 0.4, 41))
        for x in (even, -even, uneven, -uneven):
            grid = grids.rectilinear(
                [[0], x, [0]], {"f": grids.row(3 * x * x, 1), "g": grids.row(5 * x, 1)}
            )
            for sigma in (0, 0.3):
                for name, order, expected in (("g", 1, 5), ("f", 2, 6)):
                    settings = {"Sigma": [0, sigma, 0], "DerivativeOrder": [0, order, 0]}
                    output = support.apply("Convolution", grid, Units="World", **settings)
                    inside = grids.field(output, f"{name}_filtered").ravel()[12:-12]
                    np.testing.assert_allclose(inside, expected, rtol=1e-10)

    def test_a_derivative_along_a_flat_axis_warns(self):
        with self.assert_warning("flat"):
            support.apply(
                "Convolution", grids.image({"f": noise(5, 5, 1)}), DerivativeOrder=[0, 0, 1]
            )


class Report(support.TestCase):
    def test_it_names_host_device_and_work(self):
        output = support.apply("Convolution", simple.Wavelet(), Sigma=[1, 2, 0])
        (line,) = support.report(output)
        for pattern in (
            socket.gethostname(),
            support.DEVICE,
            r"9\D+17\D+1\b",
            "tile",
            "halo",
            r"\d m?s",
        ):
            self.assertRegex(line, pattern)

    def test_automatic_says_why_it_took_the_cpu(self):
        (line,) = support.report(support.apply("Convolution", simple.Wavelet(), Device="Automatic"))
        self.assertRegex(line, "CPU.*(small|CUDA|driver|GPU)")

    def test_progress_rises_through_the_tiles(self):
        grid = grids.image({"f": noise(128, 128, 128)})
        proxy = support.create("Convolution", grid, DeviceMemoryLimit=1)
        seen = []
        algorithm = proxy.GetClientSideObject()
        algorithm.AddObserver("ProgressEvent", lambda *_: seen.append(algorithm.GetProgress()))
        proxy.UpdatePipeline()
        self.assertEqual(seen, sorted(seen))
        self.assertTrue([fraction for fraction in seen if 0 < fraction < 1])


support.main()
