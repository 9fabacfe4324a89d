"""Holds the NumPy reference to SciPy and to exact values, so that other tests can rely on it."""

import json
import unittest

import numpy as np
import reference
import reference_kernels
import support
from scipy import ndimage

SCIPY_MODES = {"Reflect": "reflect", "Mirror": "mirror", "Nearest": "nearest", "Periodic": "wrap"}


class Reference(unittest.TestCase):
    def setUp(self):
        self.random = np.random.default_rng(1)
        self.field = self.random.normal(size=(9, 8, 7))

    def test_gaussian_is_scipys(self):
        for boundary, mode in SCIPY_MODES.items():
            settings = {"Sigma": [1.3, 0, 2.5], "Truncate": 3} | reference.boundaries(boundary)
            result = reference.Filter(self.field.shape, settings).convolve(self.field)
            expected = ndimage.gaussian_filter(self.field, [1.3, 0, 2.5], mode=mode, truncate=3)
            reference.assert_close(result, expected, 1e-14)

    def test_custom_weights_convolve_as_in_scipy(self):
        weights = self.random.normal(size=(4, 3, 2))
        settings = {"Kernel": "Custom", "KernelWeights": json.dumps(weights.T.tolist())}
        for boundary, mode in (SCIPY_MODES | {"Constant": "constant"}).items():
            settings |= reference.boundaries(boundary) | {"BoundaryValue": 2.5}
            result = reference.Filter(self.field.shape, settings).convolve(self.field)
            expected = ndimage.convolve(self.field, weights, mode=mode, cval=2.5)
            reference.assert_close(result, expected, 1e-13)

    def test_even_coordinates_give_the_uniform_result(self):
        coordinates = [0.5 * np.arange(n) for n in self.field.shape]
        for boundary in [*SCIPY_MODES, "Periodic Shared End", "Antisymmetric", "Renormalize"]:
            for kernel in ("Gaussian", "Box", "Low Pass"):
                settings = {"Kernel": kernel, "Units": "World", "Width": [1.3, 2, 0.9]}
                settings |= reference.boundaries(boundary)
                results = [
                    reference.Filter(self.field.shape, settings, geometry=g).convolve(self.field)
                    for g in (coordinates, [0.5] * 3)
                ]
                reference.assert_close(*results, 1e-14)

    def test_antisymmetric_continues_a_sine(self):
        for cells, x in ((False, np.arange(5) / 4), (True, (np.arange(4) + 0.5) / 4)):
            field = (7 + np.sin(np.pi * x)).reshape(-1, 1, 1)
            settings = {"Kernel": "Box", "Width": [21, 1, 1], "BoundaryValue": 7}
            settings["BoundaryX"] = "Antisymmetric"
            gain = np.cos(np.pi / 4 * np.arange(-10, 11)).mean()
            result = reference.Filter(field.shape, settings, cells).convolve(field)
            reference.assert_close(result, 7 + gain * (field - 7), 1e-14)

    def test_sciberquest_weights_have_their_known_values(self):
        for kernel, shape, centre, face in (
            ("Gaussian", (9, 9, 1), 0.522831, 0.100120),
            ("Gaussian", (9, 9, 9), 0.378044, 0.072394),
            ("L.O.G.", (9, 9, 1), -0.629207, 0.277824),
            ("L.O.G.", (9, 9, 9), -0.216470, 0.095582),
        ):
            weights = reference_kernels.sciberquest(kernel, 3, shape)
            line = weights[:2, 1, weights.shape[2] // 2]
            np.testing.assert_allclose(line, [face, centre], atol=5e-7, rtol=0)


support.main()
