"""The time of a call on a 16 × 16 array, beside SciPy's. It needs the package, and no GPU."""

import timeit
from functools import partial
from typing import Any

import numpy as np
import paraconv
import scipy.ndimage

FIELD = np.random.default_rng(0).random((16, 16))
ARGUMENTS: dict[str, tuple[Any, ...]] = {
    "convolve": (FIELD[:3, :3],),
    "correlate1d": ([1, 2, 1],),
    "gaussian_filter": (1,),
    "gaussian_gradient_magnitude": (1,),
    "gaussian_laplace": (1,),
    "laplace": (),
    "sobel": (),
    "uniform_filter": (),
}
OWN: dict[str, dict[str, Any]] = {
    "convolve": {"kernel": FIELD[:3, :3]},
    "gaussian_filter": {"sigma": 1},
    "uniform_filter": {"kernel": "box", "width": 3},
}


def microseconds(function: Any, *arguments: Any) -> float:
    return min(timeit.repeat(partial(function, FIELD, *arguments), number=1000, repeat=9)) * 1e3


if __name__ == "__main__":
    for name, given in ARGUMENTS.items():
        ours, peer = (
            microseconds(getattr(m, name), *given) for m in (paraconv.ndimage, scipy.ndimage)
        )
        print(f"ndimage.{name}: {ours:.0f} µs; SciPy {peer:.0f}")
    for name, options in OWN.items():
        ours = microseconds(partial(paraconv.convolve, **options))
        peer = microseconds(getattr(scipy.ndimage, name), *ARGUMENTS[name])
        print(f"convolve as {name}: {ours:.0f} µs; SciPy {peer:.0f}")
