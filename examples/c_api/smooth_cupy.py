"""Smooths a CuPy array on the GPU, in the order of CuPy's stream, with no copy to the host."""

import os
import sys
from contextlib import ExitStack
from ctypes import byref, c_int32

from paraconv_ctypes import DEVICE, call, create, gaussian, view_of

try:
    call("gpu_count", byref(c_int32()))
    import cupy
    from cupyx.scipy.ndimage import gaussian_filter
except (RuntimeError, ImportError) as reason:
    print(f"This example needs a GPU and CuPy: {reason}")
    sys.exit(1 if os.environ.get("PARACONV_REQUIRE_GPU") == "1" else 77)

with ExitStack() as stack, cupy.cuda.Stream(non_blocking=True) as stream:
    context = create(stack, "context", None)
    field = cupy.sin(cupy.arange(128**3, dtype=cupy.float32)).reshape(128, 128, 128)
    smooth = cupy.empty_like(field)
    source = view_of(field, field.data.ptr, DEVICE)
    gaussian(context, source, view_of(smooth, smooth.data.ptr, DEVICE), 1.5, stream.ptr)
    cupy.testing.assert_allclose(smooth, gaussian_filter(field, 1.5), rtol=0, atol=1e-5)
print("The result agrees with CuPy's.")
