"""The linear filters of `scipy.ndimage`, with its signatures, origins and taps.

They take the arrays of NumPy, CuPy, PyTorch, Dask and xarray. docs/python.md lists what differs.
"""

from __future__ import annotations

import numbers
import operator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.polynomial import hermite_e

from ._arrays import Array, kind_of, on_host
from ._labels import keeps_labels
from ._passes import Chain, Filter, Line, apply, check_origin, dense, separable
from ._request import axes_within, axis_within, per_axis
from .c import Error

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "prewitt",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]
MOST_TAPS = 8193
_kept = lru_cache(64, typed=True)
_SCALARS = (int, float, str, type(None))


def _field(values: Array) -> Array:
    return kind_of(values).take(values)


def _key(value: Any) -> Any:
    """A setting as one that can be looked up."""
    if isinstance(value, _SCALARS):
        return value
    if isinstance(value, (list, tuple, range)):
        return tuple(map(_key, value))
    plain = on_host(value).tolist()
    return _key(plain) if isinstance(plain, list) else plain


def _axes(axes: Any, ndim: int) -> tuple[int, ...]:
    return tuple(range(ndim)) if axes is None else axes_within(axes, ndim)


def _each(count: int, **settings: Any) -> list[tuple[Any, ...]]:
    return [per_axis(name, value, count) for name, value in settings.items()]


def _check_taps(count: int) -> None:
    if count > MOST_TAPS:
        raise Error(f"The kernel has {count} taps along an axis: the limit is {MOST_TAPS}.")


@lru_cache(8, typed=True)
def _weighted(
    ndim: int, given: tuple[bytes, Any, Any], axes: Any, mode: Any, origin: Any, reverse: bool
) -> Filter:
    axes, weights = _axes(axes, ndim), np.frombuffer(given[0], given[1]).reshape(given[2])
    if weights.ndim != len(axes) or not weights.size:
        raise Error(f"The weights must have {len(axes)} axes, none of them empty.")
    origins = [operator.index(each) for each in per_axis("origin", origin, len(axes))]
    # As in SciPy, the weights lie in the array's order, and the origins follow a part of its axes.
    if len(axes) < ndim:
        origins = [origins[k] for k in np.argsort(axes)]
    axes = sorted(axes)
    for each, size in zip(origins, weights.shape):
        check_origin(each, size)
    if reverse:
        origins = [-each - 1 + size % 2 for each, size in zip(origins, weights.shape)]
        weights = np.flip(weights).conj()
    modes = [mode] * len(axes)
    imaginary = dense(weights.imag, axes, modes, origins) if weights.dtype.kind == "c" else ()
    return Filter((dense(weights.real, axes, modes, origins),), imaginary=imaginary)


def _by_weights(field: Array, weights: Array, *settings: Any, reverse: bool) -> Filter:
    weights = on_host(weights)
    weights = weights if weights.dtype.kind in "fc" else weights.astype(float)
    given = weights.tobytes(), weights.dtype, weights.shape
    return _weighted(field.ndim, given, *map(_key, settings), reverse)


@keeps_labels
def convolve(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """Convolves with weights that span at most three axes."""
    field = _field(input)
    spec = _by_weights(field, weights, axes, mode, origin, reverse=False)
    return apply(spec, field, output, cval)


@keeps_labels
def correlate(
    input: Array,
    weights: Array,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """Convolves with the weights reversed and conjugated."""
    field = _field(input)
    spec = _by_weights(field, weights, axes, mode, origin, reverse=True)
    return apply(spec, field, output, cval)


@keeps_labels
def convolve1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """`convolve` along one axis."""
    return convolve(input, weights, output, mode, cval, origin, axes=axis)


@keeps_labels
def correlate1d(
    input: Array,
    weights: Array,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """`correlate` along one axis."""
    return correlate(input, weights, output, mode, cval, origin, axes=axis)


def _bell(axis: int, mode: str, sigma: float, order: int, truncate: float, radius: Any) -> Line:
    """Samples of the Gaussian that sum to 1, times the polynomial that differentiates it."""
    if not 0 < sigma < np.inf or operator.index(order) < 0:
        raise Error("The order must be non-negative, and sigma positive and finite.")
    named = ("gaussian", truncate, sigma) if radius is None and not order and truncate > 0 else None
    radius = int(truncate * sigma + 0.5) if radius is None else radius
    if not isinstance(radius, numbers.Integral) or radius < 0:
        raise Error("Radius must be a nonnegative integer.")
    _check_taps(2 * int(radius) + 1)
    x = np.arange(-int(radius), int(radius) + 1) / sigma
    bell = np.exp(-x * x / 2)
    factor = hermite_e.hermeval(x, [0] * order + [1]) / (-sigma) ** order
    return Line(axis, mode, bell / bell.sum() * factor, 0, named)


@_kept
def _gaussian(
    ndim: int, axes: Any, sigma: Any, order: Any, mode: Any, truncate: Any, radius: Any, pads: bool
) -> Filter:
    axes = _axes(axes, ndim)
    settings = _each(len(axes), mode=mode, sigma=sigma, order=order, radius=radius)
    lines = [
        _bell(a, m, s, o, truncate, r) for a, m, s, o, r in zip(axes, *settings) if not s <= 1e-15
    ]
    return Filter((separable(lines, pads),))


@keeps_labels
def gaussian_filter(
    input: Array,
    sigma: Any,
    order: Any = 0,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
    axes: Any = None,
) -> Array:
    """Smooths, or differentiates to any `order`, with a Gaussian."""
    field = _field(input)
    settings = map(_key, (axes, sigma, order, mode, truncate, radius))
    return apply(_gaussian(field.ndim, *settings, bool(cval)), field, output, cval)


@keeps_labels
def gaussian_filter1d(
    input: Array,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
) -> Array:
    """`gaussian_filter` along one axis."""
    if not sigma > 0:
        raise Error("Sigma must be positive.")
    return gaussian_filter(
        input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axis
    )


@_kept
def _derivatives(
    ndim: int, order: int, axes: Any, sigma: Any, mode: Any, truncate: Any, radius: Any, pads: bool
) -> Filter:
    """A term for each of `axes`, whose mode then holds along all. As in SciPy, a gradient smooths
    along the other axes too."""
    axes = _axes(axes, ndim)
    if order == 2:
        sigmas = dict(zip(axes, per_axis("sigma", sigma, len(axes))))
        sigma = sigma if len(axes) == ndim else tuple(sigmas.get(a, 0) for a in range(ndim))
    terms: list[Chain] = []
    for axis, own in zip(axes, per_axis("mode", mode, len(axes))):
        orders = tuple(order * (a == axis) for a in range(ndim))
        terms += _gaussian(ndim, None, sigma, orders, own, truncate, radius, pads).terms
    return Filter(tuple(terms) or ((),), order == 1 and bool(terms))


@keeps_labels
def gaussian_laplace(
    input: Array,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    *,
    axes: Any = None,
    truncate: float = 4.0,
    radius: Any = None,
) -> Array:
    """The sum of the Gaussian's second derivatives."""
    field, settings = _field(input), map(_key, (axes, sigma, mode, truncate, radius))
    return apply(_derivatives(field.ndim, 2, *settings, bool(cval)), field, output, cval)


@keeps_labels
def gaussian_gradient_magnitude(
    input: Array,
    sigma: Any,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    *,
    axes: Any = None,
    truncate: float = 4.0,
    radius: Any = None,
) -> Array:
    """The root sum of squares of the Gaussian's first derivatives."""
    field, settings = _field(input), map(_key, (axes, sigma, mode, truncate, radius))
    return apply(_derivatives(field.ndim, 1, *settings, bool(cval)), field, output, cval)


@_kept
def _uniform(ndim: int, axes: Any, size: Any, mode: Any, origin: Any) -> Filter:
    axes, lines = _axes(axes, ndim), []
    for a, given, own, shift in zip(axes, *_each(len(axes), size=size, mode=mode, origin=origin)):
        if given > 1:
            count = int(given)
            check_origin(shift, count)
            _check_taps(count)
            named = ("box", 0, count) if count % 2 and not shift else None
            lines.append(Line(a, own, np.full(count, 1 / count), -shift - 1 + count % 2, named))
    return Filter((separable(lines, False),))


@keeps_labels
def uniform_filter(
    input: Array,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The mean over a box."""
    field, settings = _field(input), map(_key, (axes, size, mode, origin))
    return apply(_uniform(field.ndim, *settings), field, output, cval)


@keeps_labels
def uniform_filter1d(
    input: Array,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """`uniform_filter` along one axis."""
    if size < 1:
        raise Error("The size must be 1 or more.")
    check_origin(origin, size)
    return uniform_filter(input, size, output, mode, cval, origin, axes=axis)


@_kept
def _edges(ndim: int, axis: int, mode: Any, middle: int, pads: bool) -> Filter:
    axis, modes = axis_within(axis, ndim), per_axis("mode", mode, ndim)
    lines = [Line(a, modes[a], np.array([1, middle, 1])) for a in range(ndim) if a != axis]
    return Filter((separable([Line(axis, modes[axis], np.array([1, 0, -1])), *lines], pads),))


@keeps_labels
def sobel(
    input: Array, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0
) -> Array:
    """The central difference along `axis`, times 2, with 1 2 1 along the others."""
    field = _field(input)
    return apply(_edges(field.ndim, axis, _key(mode), 2, bool(cval)), field, output, cval)


@keeps_labels
def prewitt(
    input: Array, axis: int = -1, output: Any = None, mode: Any = "reflect", cval: Any = 0.0
) -> Array:
    """The central difference along `axis`, times 2, with 1 1 1 along the others."""
    field = _field(input)
    return apply(_edges(field.ndim, axis, _key(mode), 1, bool(cval)), field, output, cval)


@_kept
def _laplace(ndim: int, axes: Any, mode: Any) -> Filter:
    """A cross for each three axes."""
    axes, terms = _axes(axes, ndim), []
    modes = per_axis("mode", mode, len(axes))
    for first in range(0, len(axes), 3):
        own, count = slice(first, first + 3), min(len(axes) - first, 3)
        steps = np.abs(np.indices((3,) * count) - 1).sum(0)
        cross = np.where(steps == 0, -2 * count, steps == 1)
        terms.append(dense(cross, axes[own], modes[own], [0] * count))
    return Filter(tuple(terms) or ((),))


@keeps_labels
def laplace(
    input: Array, output: Any = None, mode: Any = "reflect", cval: Any = 0.0, *, axes: Any = None
) -> Array:
    """The sum of the second differences."""
    field = _field(input)
    return apply(_laplace(field.ndim, _key(axes), _key(mode)), field, output, cval)
