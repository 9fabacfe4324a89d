"""A pytest plugin that runs SciPy's installed tests of its filters on paraconv.ndimage."""

import re

import paraconv.ndimage
import pytest
import scipy.ndimage
from scipy._lib._array_api import xp_capabilities_table

# The tests that must fail, by the reason. docs/python.md lists these.
DIFFERENCES = {
    "integers round, once": r"test_(g\w+_laplace|gaussian_gradient\w+)0.*int"
    r"|test_uniform_filter1d_roundoff",
    "integers saturate": r"test_(sobel|prewitt)0[123].*uint",
    "float32 is summed in float32": r"test_gauss03",
    "the last bit": r"test_multiple_modes_sequentially|test_gaussian_radius\[",
    "float16 is taken": r"test_gaussian_filter_float16",
    "a message's words": r"test_filter_(invalid_footprint_ndim|tuple_length_mismatch)",
}


def pytest_configure():
    for name in paraconv.ndimage.__all__:
        ours = getattr(paraconv.ndimage, name)
        # SciPy's decorators look a function up by its identity.
        xp_capabilities_table[ours] = xp_capabilities_table[getattr(scipy.ndimage, name)]
        setattr(scipy.ndimage, name, ours)


def pytest_collection_modifyitems(items):
    others = r"rank|median|percentile|minimum|maximum|minmax|generic_filter|[Vv]ectorized"
    items[:] = [item for item in items if not re.search(others, item.nodeid)]
    for item in items:
        for reason, pattern in DIFFERENCES.items():
            if re.search(pattern, item.name):
                item.add_marker(pytest.mark.xfail(reason=reason, strict=True))
