"""Smooths a CuPy array on the GPU, in the order of CuPy's stream, with no copy to the host."""

import cupy
import paraconv
from cupyx.scipy.ndimage import gaussian_filter

with cupy.cuda.Stream(non_blocking=True):
    field = cupy.sin(cupy.arange(128**3, dtype=cupy.float32)).reshape(128, 128, 128)
    smooth = paraconv.convolve(field, sigma=1.5)
    cupy.testing.assert_allclose(smooth, gaussian_filter(field, 1.5), rtol=0, atol=1e-5)
print("The result agrees with CuPy's.")
