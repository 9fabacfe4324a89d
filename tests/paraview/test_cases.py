"""Small inputs with known results, each of a kind that other tools have got wrong."""

import json

import grids
import numpy as np
import reference
import support
from numpy import nan

AXES = range(3)


def box(width):
    return {"Kernel": "Box", "Width": [width] * 3}


def custom(text):
    return {"Kernel": "Custom", "KernelWeights": text}


class Cases(support.TestCase):
    def results(self, values, dtype=float, cells=False, spacing=1, **properties):
        """The filtered values along each axis in turn."""
        for axis in AXES:
            arrays = {"cells" if cells else "points": {"f": grids.row(values, axis, dtype)}}
            grid = grids.image(**arrays, spacing=[spacing] * 3)
            output = support.apply("Convolution", grid, **properties)
            yield grids.field(output, "f_filtered", cells).ravel()

    def check(self, values, expected, **settings):
        for result in self.results(values, **settings):
            np.testing.assert_allclose(result, expected, rtol=0, atol=1e-12)

    def stresses(self, velocity, density=None):
        """The centre's filtered velocity and stress along each axis in turn."""
        for axis in AXES:
            fields = {"u": np.stack([grids.row(u, axis, float) for u in velocity], axis=3)}
            settings = box(3) | {"Velocity": ["POINTS", "u"]}
            if density:
                fields["rho"] = grids.row(density, axis, float)
                settings["Density"] = ["POINTS", "rho"]
            output = support.apply("SubfilterStress", grids.image(fields), **settings)
            yield [
                grids.field(output, name).reshape(3, -1)[1] for name in ("u_filtered", "u_stress")
            ]

    def test_an_integer_mean_does_not_truncate(self):
        for result in self.results([255] * 9, np.uint8, OutputType="Same as Input", **box(7)):
            self.assertEqual(result.dtype, np.uint8)
            np.testing.assert_array_equal(result, [255] * 9)

    def test_an_unsigned_derivative_does_not_wrap(self):
        for result in self.results([30, 20, 10], np.uint8, **custom("0.5 0 -0.5")):
            self.assertEqual(result[1], -10)

    def test_an_even_kernel_has_scipys_centre(self):
        self.check([0, 0, 1, 0, 0], [0, 1, 2, 0, 0], **custom("1 2"))

    def test_three_levels_of_weights_lie_along_x_y_and_z(self):
        for axis in AXES:
            text = json.dumps(grids.row([1, 2], axis).T.tolist())
            impulse = np.pad(np.ones((1, 1, 1)), 1)
            output = support.apply("Convolution", grids.image({"f": impulse}), **custom(text))
            expected = np.roll(impulse, -1, axis) + 2 * impulse
            np.testing.assert_array_equal(grids.field(output, "f_filtered"), expected)

    def test_log_of_a_constant_is_zero(self):
        self.check([100] * 9, 0, Kernel="Laplacian of Gaussian", Sigma=[0.5] * 3)

    def test_a_wide_kernel_is_not_cut_short(self):
        impulse = np.arange(401) == 200
        for result in self.results(impulse, spacing=0.5, Units="World", Sigma=[20] * 3):
            self.assertAlmostEqual(result[200], 0.009974, places=6)

    def test_cell_data_is_filtered(self):
        self.check([0, 0, 9, 0, 0], [0, 3, 3, 3, 0], cells=True, **box(3))

    def test_the_chosen_array_is_filtered_and_not_the_active_one(self):
        for axis in AXES:
            grid = grids.image({"A": grids.row([1.0] * 5, axis), "B": grids.row([2.0] * 5, axis)})
            grid.GetPointData().SetActiveScalars("A")
            output = support.apply("Convolution", grid, PointDataArrays=["B"])
            self.assertCountEqual(grids.names(output), ["A", "B", "B_filtered"])
            np.testing.assert_allclose(grids.field(output, "B_filtered"), 2, rtol=1e-13)
            np.testing.assert_array_equal(grids.field(output, "A"), 1)

    def test_a_field_larger_than_the_memory_limit_has_the_untiled_bits(self):
        for axis in AXES:
            ramp = np.broadcast_to(grids.row(np.arange(128), axis, np.float32), (128,) * 3)
            source = support.source(grids.image({"f": ramp}))
            whole, tiled = (
                grids.field(support.apply("Convolution", source, DeviceMemoryLimit=n), "f_filtered")
                for n in (0, 4)
            )
            np.testing.assert_array_equal(tiled, whole)
            line = ramp[tuple(slice(None if a == axis else 1) for a in AXES)]
            expected = reference.Filter(line.shape, {}).convolve(line).astype(float)
            self.assertLess(np.abs(tiled - expected).max(), 127e-5)

    def test_periodic_edges_wrap_the_whole_field(self):
        settings = box(3) | reference.boundaries("Periodic")
        self.check(range(1, 10), [4, 2, 3, 4, 5, 6, 7, 8, 6], **settings)

    def test_land_does_not_bias_the_mean(self):
        sea = [10, 10, nan, 20, 20]
        self.check(sea, sea, MissingValues="Ignore", **box(3))
        self.check(sea, [10, 10, 15, 20, 20], MissingValues="Fill", **box(3))

    def test_a_hole_wider_than_the_kernel_stays_open_in_its_middle(self):
        self.check([1, nan, nan, nan, 5], [1, 1, nan, 5, 5], MissingValues="Fill", **box(3))

    def test_the_favre_filter_weighs_by_density(self):
        for mean, stress in self.stresses([[0, 3, 6], [0] * 3, [0] * 3], density=[1, 1, 2]):
            np.testing.assert_allclose([mean[0], stress[0]], [3.75, 8.25], rtol=1e-13)

    def test_subfilter_stress_is_the_local_covariance(self):
        for _, stress in self.stresses([[1, 2, 3], [3, 2, 1], [0] * 3]):
            np.testing.assert_allclose(stress, np.array([2, 2, 0, -2, 0, 0]) / 3, atol=1e-12)

    def test_a_stretched_axis_weighs_samples_by_their_width(self):
        self.allow_warnings("effective width")
        settings = {"Units": "World"} | reference.boundaries("Renormalize")
        for axis in AXES:
            coordinates = [[0, 1, 3] if a == axis else [0] for a in AXES]
            grid = grids.rectilinear(coordinates, {"f": grids.row([0.0, 1, 3], axis)})
            result = grids.field(support.apply("Convolution", grid, **settings), "f_filtered")
            self.assertAlmostEqual(result.ravel()[1], 0.97258, places=5)


support.main()
