"""ComputeVariance against SciPy, on values from which the offset is taken first."""

import grids
import numpy as np
import support
from scipy import ndimage


def variance(values, sigma, weight=1.0):
    weight = np.where(np.isnan(values), 0, weight)
    values = np.nan_to_num(values).astype(float)
    total, first, second = (ndimage.gaussian_filter(weight * values**n, sigma) for n in range(3))
    return second / total - (first / total) ** 2


class Variance(support.TestCase):
    def check(self, got, expected):
        self.assertGreaterEqual(np.nanmin(got), 0)
        np.testing.assert_allclose(got, expected, 0, 1e-4 * np.nanmax(expected))

    def test_it_does_not_cancel_on_an_offset(self):
        noise = np.random.default_rng(0).integers(-5, 6, (30, 20, 10))
        for dtype, offset, result in ((np.uint16, 30000, np.float32), (float, 1e11, float)):
            grid = grids.image({"f": (noise + offset).astype(dtype)})
            settings = {"ComputeVariance": 1, "OutputType": "Same as Input", "Sigma": [2, 1, 1]}
            output = support.apply("Convolution", grid, **settings)
            self.check(grids.field(output, "f_variance"), variance(noise, [2, 1, 1]))
            self.assertEqual(grids.field(output, "f_variance").dtype, result)
            self.assertEqual(output.GetPointData().GetScalars().GetName(), "f_filtered")

    def test_each_component_of_a_cell_array_has_its_own_holes_and_the_weight(self):
        random = np.random.default_rng(1)
        values, weight = random.normal(size=(20, 15, 8, 2)), random.uniform(1, 9, (20, 15, 8))
        values[random.random(values.shape) < 0.1] = np.nan
        grid = grids.image(cells={"v": values + 1e9, "w": weight})
        settings = {"CellDataArrays": ["v"], "WeightArray": ["CELLS", "w"], "ComputeVariance": 1}
        expected = np.stack([variance(values[..., c], 1, weight) for c in range(2)], -1)
        for mode in ("Fill", "Ignore"):
            output = support.apply("Convolution", grid, MissingValues=mode, **settings)
            holes = np.isnan(values) & (mode == "Ignore")
            self.check(grids.field(output, "v_variance", True), np.where(holes, np.nan, expected))

    def test_a_derivative_has_no_variance(self):
        grid = grids.image({"f": grids.row([1.0, 2.0, 4.0])})
        with self.assert_error("variance needs a smoothing kernel"):
            support.apply("Convolution", grid, ComputeVariance=1, DerivativeOrder=[1, 0, 0])


support.main()
