"""Stores, masks, weights, lines and stretched axes, on the device."""

from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import c_void_p
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from typing import Any

import check
import cupy as cp
import library
import measure
import numpy as np
from on_device import CUBE, VECTORS, Row, gaussian

LINE = (1, 1, 2**27)
SAMPLES = 12


@dataclass(frozen=True)
class Case:
    name: str
    taps: int  # on a stretched axis, where its spacing is the mean
    shape: tuple[int, ...] = CUBE
    dtype: str = "float32"
    residual: bool = False
    masked: bool = False
    weighted: bool = False
    stretched: str = ""  # of x, y and z
    ratio: float = 1  # of the widest spacing to the narrowest
    neighbour: str = ""


def cases() -> Iterator[Case]:
    for taps in (3, 5, 7, 9, 13, 15, 17):
        name = f"Gaussian {taps}"
        plain = Case(name, taps, neighbour=name)
        yield replace(plain, name=f"{name}, residual", residual=True)
        for dtype in ("uint8", "uint16"):
            yield replace(plain, name=f"{name}, {dtype} to {dtype}", dtype=dtype)
        yield replace(plain, name=f"{name}, masked", masked=True)
        yield replace(plain, name=f"{name}, weighted", weighted=True)
    yield Case("Gaussian 9, masked, residual", 9, masked=True, residual=True)
    yield Case("Gaussian 9, float64, residual", 9, dtype="float64", residual=True)
    yield Case("Gaussian 9, float64, masked", 9, dtype="float64", masked=True)
    yield Case("Gaussian 9, 384³ × 3, residual", 9, VECTORS, residual=True)
    for taps in (9, 33, 65, 129):
        yield Case(f"2²⁷ in a line, Gaussian {taps}", taps, LINE)
    for (taps, ratio), axes in product(((5, 2), (9, 2), (9, 10), (33, 2)), ("x", "y", "z", "xyz")):
        name = f"Gaussian {taps}, {axes} stretched {ratio}-fold"
        yield Case(name, taps, stretched=axes, ratio=ratio, neighbour=f"Gaussian {taps}")


def coordinates(size: int, ratio: float) -> Any:
    """A channel's: finest at both walls, with a mean spacing of 1."""
    points = np.tanh(np.arccosh(ratio**0.5) * np.linspace(-1, 1, size))
    return points * (size - 1) / (points[-1] - points[0])


def taps_at(index: int, size: int, sigma: float, points: Any) -> tuple[Any, Any]:
    """The samples and weights of one output, under Periodic."""
    if points is None:
        weights = check.gaussian(sigma * (size > 1))
        return (index + np.arange(weights.size) - weights.size // 2) % size, weights
    steps = np.diff(points)
    period = points[-1] - points[0] + (steps[0] + steps[-1]) / 2
    away = np.concatenate([points - period, points, points + period]) - points[index]
    faces = (away[1:] + away[:-1]) / 2
    (near,) = np.nonzero((faces[:-1] <= 4 * sigma) & (faces[1:] >= -4 * sigma))
    weights = np.diff(faces)[near] * np.exp(-0.5 * (away[near + 1] / sigma) ** 2)
    return (near + 1) % size, weights / weights.sum()


def check_case(case: Case, points: list[Any], source: Any, weight: Any, found: Any) -> None:
    """Against direct sums in double, at two corners and at random samples."""
    shape, sigma = case.shape[:3], gaussian(case.taps).size[0]
    whole = source.dtype.kind != "f"
    bound = 0.5 + 1e-5 * np.iinfo(source.dtype).max if whole else 1e-5
    inner = np.random.default_rng(2).integers(0, shape, (SAMPLES, 3)).tolist()
    for at in [(0, 0, 0), tuple(n - 1 for n in shape), *map(tuple, inner)]:
        lines = [taps_at(i, n, sigma, p) for i, n, p in zip(at, shape, points[::-1], strict=True)]
        box = cp.ix_(*[cp.asarray(line[0]) for line in lines])
        weights = reduce(np.multiply.outer, [line[1] for line in lines]).ravel()
        weights = weights * (weight[box].get().ravel() if case.weighted else 1)
        values = source[box].get().astype(float).reshape(weights.size, -1)
        own = source[at].get().astype(float)
        mean = weights @ np.nan_to_num(values) / (weights @ ~np.isnan(values)) + 0 * own
        for name, expected in (("result", mean), ("residual", own - mean)):
            if name in found and not np.allclose(found[name][at].get(), expected, 0, bound, True):
                raise AssertionError(f"{case.name}: the {name} at {at} should be {expected}")


def run(case: Case) -> Row:
    source = measure.random_field(case.shape, case.dtype)
    if case.masked:
        source[source < 0.25] = cp.nan
    weight = measure.random_field(case.shape)[::-1].copy() if case.weighted else None
    points = [
        coordinates(size, case.ratio) if axis in case.stretched else None
        for axis, size in zip("xyz", case.shape[2::-1], strict=True)
    ]
    options: dict[str, Any] = {
        "output_type": library.SAME_AS_INPUT,
        "missing": library.IGNORE * case.masked,
        "coordinates": (c_void_p * 3)(*[None if p is None else p.ctypes.data for p in points]),
    }
    spec = replace(
        gaussian(case.taps), boundary="Periodic", options=options, world=bool(case.stretched)
    )
    found = {name: cp.zeros_like(source) for name in ("result", "residual")[: 1 + case.residual]}
    with ExitStack() as stack:
        work = library.Run(stack, spec, source, found, weight=weight)
        method = work.reported().method.decode()
        check_case(case, points, source, weight, found)
        ms = measure.device_ms(work)
    return {
        "name": case.name,
        "method": method,
        "ms": ms,
        "copy_ms": measure.copy_ms(2 * source.nbytes),
        "neighbour": case.neighbour,
        "peers": {},
    }


def rows() -> Iterator[Row]:
    return map(run, cases())
