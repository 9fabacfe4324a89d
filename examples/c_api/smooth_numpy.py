"""Smooths a strided NumPy array where it lies, and compares the result with SciPy's."""

from contextlib import ExitStack

import numpy as np
from paraconv_ctypes import HOST, create, gaussian, view_of
from scipy.ndimage import gaussian_filter

field = np.random.default_rng(0).random((40, 50, 120))[::-1, :, ::2]
smooth = np.empty(field.shape)

with ExitStack() as stack:
    context = create(stack, "context", None)
    source = view_of(field, field.ctypes.data, HOST)
    gaussian(context, source, view_of(smooth, smooth.ctypes.data, HOST), sigma=1.5)

np.testing.assert_allclose(smooth, gaussian_filter(field, 1.5), rtol=0, atol=1e-13)
print("The result agrees with SciPy's.")
