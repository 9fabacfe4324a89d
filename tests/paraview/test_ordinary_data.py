"""Ordinary data on which a plain convolution gives wrong numbers, each with its right value."""

import grids
import numpy as np
import reference
import support
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes as Flags

BOX = {"Kernel": "Box", "Width": [3, 3, 3]}
GHOSTS = Flags.GhostArrayName()


def filtered(values, cells=False, others=None, **settings):
    grid = grids.image(**{"cells" if cells else "points": {"f": values, **(others or {})}})
    chosen = {"CellDataArrays" if cells else "PointDataArrays": ["f"]}
    output = support.apply("Convolution", grid, **chosen, **settings)
    return grids.field(output, "f_filtered", cells)


class Ratios(support.TestCase):
    def test_second_moments_do_not_cancel(self):
        for dtype, offset in ((np.float32, 1e7), (float, 1e9), (float, 1e15)):
            u = grids.row(offset + np.array([1, 2, 3]), dtype=dtype)
            flow = {"VelocityMode": "Components", "VelocityX": ["POINTS", "u"]}
            output = support.apply("SubfilterStress", grids.image({"u": u}), **flow, **BOX)
            self.assertAlmostEqual(grids.field(output, "velocity_stress")[1, 0, 0, 0], 2 / 3, 5)

    def test_a_low_pass_fills_a_hole_near_the_datas_range_or_not_at_all(self):
        values = np.random.default_rng(0).random((128, 128, 1), np.float32)
        hole = np.hypot(*(np.indices((128, 128, 1))[:2] - 64)) < 30
        settings = {"Kernel": "Low Pass", "Width": [8, 8, 8], "MissingValues": "Fill"}
        result = filtered(np.where(hole, np.nan, values), **settings)
        self.assertLess(np.nanmax(np.abs(result - 0.5)), 1)
        self.assertFalse(np.isnan(result[~hole]).any())
        self.assertTrue(np.isfinite(result[hole]).any())

    def test_a_faint_weight_does_not_underflow(self):
        values = np.full((25, 25, 25), np.nan, np.float32)
        values[0, 0, 0] = 0.001
        settings = {"Truncate": 8, "MissingValues": "Fill", **reference.boundaries("Renormalize")}
        np.testing.assert_allclose(filtered(values, **settings)[:9, :9, :9], 0.001, 1e-5)

    def test_a_weight_of_zero_removes_a_sample(self):
        weight = {"others": {"w": grids.row([1, 1, 0, 1, 1.0])}, "WeightArray": ["POINTS", "w"]}
        for mode in ("Propagate", "Fill"):
            result = filtered(grids.row([1, 1, np.inf, 1, 1]), MissingValues=mode, **weight, **BOX)
            np.testing.assert_allclose(result, 1)

    def test_clear_pixels_do_not_bleed(self):
        red, clear = [255, 0, 0, 255], [0, 255, 0, 0]
        pixels = np.array([red, red, clear, clear, clear], np.uint8).reshape(5, 1, 1, 4)
        result = filtered(pixels, LastComponentIsAlpha=1, OutputType="Same as Input", **BOX)
        expected = [red, [255, 0, 0, 170], [255, 0, 0, 85], [0] * 4, [0] * 4]
        np.testing.assert_array_equal(result[:, 0, 0], expected)


class Gains(support.TestCase):
    def test_no_low_pass_amplifies_a_checkerboard(self):
        board = 1.0 - 2 * (np.indices((16, 16, 1)).sum(0) % 2)
        for width in np.arange(0.1, 4, 0.2):
            result = filtered(
                board, Kernel="Low Pass", Width=[width] * 3, **reference.boundaries("Periodic")
            )
            self.assertLessEqual(np.abs(result).max(), 1 + 1e-12, width)

    def test_nor_on_a_stretched_axis(self):
        x = np.cumsum(np.linspace(0.3, 3, 60))
        grid = grids.rectilinear([x, [0], [0]], {"f": grids.row((-1.0) ** np.arange(60))})
        for width in (0.5, 1.5, 2.5, 4):
            output = support.apply(
                "Convolution",
                grid,
                Kernel="Low Pass",
                Width=[width] * 3,
                Units="World",
                BoundaryX="Mirror",
            )
            self.assertLessEqual(np.abs(grids.field(output, "f_filtered")).max(), 1.01, width)

    def test_a_mean_through_an_fft_stays_in_range(self):
        for dtype in (np.float32, np.uint8):
            values = np.zeros((200, 200, 1), dtype)
            values[:60, :60] = 1
            result = filtered(values, Kernel="Sphere", Width=[51, 51, 51])
            self.assertEqual((result.min(), result.max()), (0, 1))

    def test_a_mean_of_the_largest_float_does_not_overflow(self):
        most = np.finfo(np.float32).max
        np.testing.assert_allclose(filtered(grids.row([most] * 5), Sigma=[2, 2, 2]), most, 1e-6)


class Geometry(support.TestCase):
    def test_two_components_lie_along_the_axes_that_are_not_flat(self):
        a, b = np.indices((21, 21)) - 10.0
        for flat in range(3):
            grid = grids.image({"v": np.expand_dims(np.stack([a, -b], -1), flat)})
            output = support.apply("SubfilterStress", grid, Velocity=["POINTS", "v"])
            inner = (slice(6, -6),) * 2
            flux, mean = (
                grids.field(output, name).squeeze(flat)[inner]
                for name in ("v_energy_flux", "v_filtered")
            )
            np.testing.assert_allclose(flux, 0, atol=1e-9)
            expected = np.insert(np.stack([a, -b], -1), flat, 0, -1)
            np.testing.assert_allclose(mean, expected[inner], atol=1e-9)

    def test_so_they_do_on_a_turned_image(self):
        a, b = np.indices((21, 21, 1))[:2] - 10.0
        grid = grids.image({"v": np.stack([a, -b], -1)})
        grid.SetDirectionMatrix(1, 0, 0, 0, 0, -1, 0, 1, 0)
        output = support.apply("SubfilterStress", grid, Velocity=["POINTS", "v"])
        self.assertAlmostEqual(grids.field(output, "v_energy_flux")[10, 10, 0], 0)

    def test_a_derivative_along_a_flat_axis_is_zero(self):
        for order in ([0, 1, 0], [0, 2, 0], [1, 1, 0]):
            with self.assert_warning("flat along y"):
                result = filtered(7 + np.indices((21, 1, 21))[0] * 1.0, DerivativeOrder=order)
            np.testing.assert_array_equal(result, 0)

    def test_extrapolate_keeps_a_linear_field_under_any_kernel(self):
        values = np.einsum("aijk,a", np.indices((9, 5, 3)), [0.125, -2, 3])
        rules = reference.boundaries("Extrapolate")
        for cells in (False, True):
            for kernel in ({"Sigma": [2, 2, 4]}, {"Kernel": "Sphere", "Width": [7, 7, 7]}):
                result = filtered(values, cells, **kernel, **rules)
                np.testing.assert_allclose(result, values, atol=1e-11)
            slope = filtered(values, cells, DerivativeOrder=[0, 1, 0], **rules)
            np.testing.assert_allclose(slope, -2)


class Missing(support.TestCase):
    def test_cells_that_vtk_hides_do_not_contribute(self):
        values = np.ones((7, 7, 7))
        values[3, 3, 3] = 1e6
        refined = np.where(values > 1, Flags.REFINEDCELL, 0).astype(np.uint8)
        np.testing.assert_allclose(filtered(values, True, {GHOSTS: refined}), values)
        for shape, corner in (((7, 7, 7), (4, 3, 4)), ((7, 1, 7), (3, 0, 4))):
            values = np.ones(shape)
            values[3, shape[1] // 2, 3] = 1e6
            hidden = np.zeros([n + (n > 1) for n in shape], np.uint8)
            hidden[corner] = Flags.HIDDENPOINT
            output = support.apply("Convolution", grids.image({GHOSTS: hidden}, {"f": values}))
            np.testing.assert_allclose(grids.field(output, "f_filtered", True), values)

    def test_a_marker_matches_an_unpacked_value(self):
        settings = {"UseMissingMarker": 1, "MissingValues": "Ignore", **BOX}
        for real in (np.float32, np.float64):
            land = real(-32767) * real(0.01) + real(273.15)
            result = filtered(
                grids.row([280, land, 280], dtype=real), MissingMarker=-54.52, **settings
            )
            np.testing.assert_allclose(result.ravel(), [280, np.nan, 280], 1e-6)
        counts = grids.row([2_000_000_001, 2_000_000_000, 2_000_000_001], dtype=np.int32)
        result = filtered(counts, MissingMarker=2e9, **settings)
        np.testing.assert_allclose(result.ravel(), [2e9 + 1, np.nan, 2e9 + 1], 1e-14)

    def test_a_valid_range(self):
        settings = {"UseValidRange": 1, "ValidRange": [0, 100], "MissingValues": "Ignore", **BOX}
        for dtype, flag in ((np.uint8, 254), (np.float32, np.inf)):
            result = filtered(grids.row([10, 10, 251, flag, 20, 20], dtype=dtype), **settings)
            np.testing.assert_allclose(result.ravel(), [10, 10, np.nan, np.nan, 20, 20], 1e-6)

    def test_its_ends_are_valid_as_the_arrays_type_has_them(self):
        values = grids.row([0.1, 0.7], dtype=np.float32)
        result = filtered(values, UseValidRange=1, ValidRange=[0.1, 0.7], Sigma=[0, 0, 0])
        np.testing.assert_array_equal(result, values)


class Order(support.TestCase):
    def test_permuting_the_arrays_permutes_the_results(self):
        random = np.random.default_rng(2)
        types = {"a": np.float32, "b": float, "c": np.uint8, "d": np.float32}
        arrays = {name: random.uniform(1, 99, (9, 8, 7)).astype(t) for name, t in types.items()}
        for settings in (
            {},
            {"MissingValues": "Fill", "ComputeVariance": 1, "BoundaryY": "Crop", **BOX},
        ):
            first = support.apply(
                "Convolution", grids.image(arrays), PointDataArrays=list(arrays), **settings
            )
            for _ in range(4):
                stored, chosen = (random.permutation(list(arrays)).tolist() for _ in range(2))
                grid = grids.image({name: arrays[name] for name in stored})
                output = support.apply("Convolution", grid, PointDataArrays=chosen, **settings)
                for name in grids.names(first):
                    np.testing.assert_array_equal(
                        grids.field(output, name), grids.field(first, name)
                    )


support.main()
