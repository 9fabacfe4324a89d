"""Smooths a strided NumPy array where it lies, and compares the result with SciPy's."""

import numpy as np
import paraconv
from scipy.ndimage import gaussian_filter

field = np.random.default_rng(0).random((40, 50, 120))[::-1, :, ::2]
smooth = paraconv.convolve(field, sigma=1.5)

np.testing.assert_allclose(smooth, gaussian_filter(field, 1.5), rtol=0, atol=1e-13)
print("The result agrees with SciPy's.")
