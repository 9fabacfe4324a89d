"""Checks a result against direct sums in double, at the corners and at random samples."""

import itertools
from functools import reduce
from typing import Any

import cupy as cp
import library
import numpy as np

SAMPLES = 40
PAD_MODES: dict[str, Any] = {
    "Reflect": "symmetric",
    "Mirror": "reflect",
    "Nearest": "edge",
    "Periodic": "wrap",
}


def gaussian(sigma: float, order: int = 0) -> Any:
    radius = int(4 * sigma + 0.5)
    k = np.arange(-radius, radius + 1)
    g = np.exp(-0.5 * (k / sigma) ** 2) if sigma else np.ones(1)
    g /= g.sum()
    m2, m4 = (k**2 * g).sum(), (k**4 * g).sum()
    return 2 * (k**2 - m2) * g / (m4 - m2**2) if order else g


def sizes_of(spec: library.Filter, shape: tuple[int, ...]) -> list[float]:
    """Along z, y and x; 0 on a flat axis."""
    return [s if n > 1 else 0 for s, n in zip(spec.size[::-1], shape, strict=True)]


def weights_of(spec: library.Filter, shape: tuple[int, ...]) -> Any:
    """The whole kernel, indexed [z, y, x]."""
    if spec.weights is not None:
        return spec.weights
    size = sizes_of(spec, shape)
    if spec.shape == library.BOX:
        return np.full([int(s) for s in size], 1 / np.prod(size))
    terms = range(3) if spec.shape == library.LOG else [-1]
    return sum(
        reduce(np.multiply.outer, [gaussian(s, 2 * (axis == term)) for axis, s in enumerate(size)])
        for term in terms
    )


def padding(size: int, radius: int, boundary: str) -> tuple[Any, Any]:
    """The sample behind each padded index, and its factor when the boundary value is 0."""
    index = np.arange(-radius, size + radius)
    outside = (index < 0) | (index >= size)
    if boundary == "Periodic Shared End":
        return np.where(outside, index % (size - 1), index), np.ones(index.size)
    factor = {"Constant": 0, "Renormalize": np.nan, "Antisymmetric": -1}.get(boundary, 1)
    images = np.pad(np.arange(size), radius, PAD_MODES.get(boundary, "reflect"))
    return images, np.where(outside, factor, 1)


def check(spec: library.Filter, source: Any, result: Any) -> None:
    """`result` was filled with NaN before the run."""
    shape = source.shape[:3]
    weights = np.flip(weights_of(spec, shape))
    pads = [
        padding(n, taps // 2, spec.boundary) for n, taps in zip(shape, weights.shape, strict=True)
    ]
    margins = [taps // 2 * (spec.boundary == "Crop") for taps in weights.shape]
    written = tuple(slice(m, n - m) for m, n in zip(margins, shape, strict=True))
    holes = cp.isnan(source[written]) if source.dtype.kind == "f" else False
    if bool((cp.isnan(result[written]) != holes).any()):
        raise AssertionError("some results are missing")
    largest = np.iinfo(source.dtype).max if source.dtype.kind != "f" else 1
    bound = (1e-5 if result.dtype == "float32" else 1e-13) * np.abs(weights).sum() * largest
    random = np.random.default_rng(2)
    corners = itertools.product(*[(w.start, w.stop - 1) for w in written])
    inner = zip(*[random.integers(w.start, w.stop, SAMPLES) for w in written], strict=True)
    for at in itertools.chain(corners, inner):
        spans = [slice(i, i + taps) for i, taps in zip(at, weights.shape, strict=True)]
        box = source[
            cp.ix_(*[cp.asarray(pad[0][span]) for pad, span in zip(pads, spans, strict=True)])
        ].get()
        factor = reduce(
            np.multiply.outer, [pad[1][span] for pad, span in zip(pads, spans, strict=True)]
        )
        values = box.reshape(weights.size, -1) * factor.reshape(-1, 1)
        expected = weights.ravel() @ np.nan_to_num(values)
        if np.isnan(values).any():
            expected /= weights.ravel() @ ~np.isnan(values)
        found = result[tuple(map(int, at))].get().ravel()
        if (np.abs(found - expected) > bound).any():
            raise AssertionError(f"{found} at {at} should be {expected}")


def check_peer(name: str, theirs: Any, ours: Any, margin: int) -> None:
    """Peers differ at the edges, but must compute the same thing inside."""
    theirs = theirs.reshape(ours.shape)
    inside = tuple(slice(margin, margin + 32) if n > 1 else slice(None) for n in ours.shape[:3])
    if float(cp.abs(theirs[inside] - ours[inside]).max()) > 1e-2 * float(
        cp.abs(ours[inside]).max()
    ):
        raise AssertionError(f"{name} computes something else")
