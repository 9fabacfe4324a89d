"""Convolution of fields on grids, meshes and the globe, on the GPU or the CPU."""

from . import c, ndimage
from ._jobs import release
from ._meshes import Globe, Mesh
from ._operations import (
    convolve,
    covariance,
    deconvolve,
    derivatives,
    subfilter_stress,
    variance,
)
from ._sweep import scale_sweep
from .c import Error

__version__: str = c.function("version")().decode()
__all__ = [
    "Error",
    "Globe",
    "Mesh",
    "c",
    "convolve",
    "covariance",
    "deconvolve",
    "derivatives",
    "ndimage",
    "release",
    "scale_sweep",
    "subfilter_stress",
    "variance",
]
