"""Subfilter stress and the variance on the device: widths, planes, double, a density and masks."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import cupy as cp
import library
import measure
import numpy as np

CUBE, PLANE = (384, 384, 384), (1, 8192, 8192)
PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2))


@dataclass(frozen=True)
class Case:
    components: int  # 3 for the stress, 1 for the variance
    taps: int
    shape: tuple[int, int, int] = CUBE
    dtype: str = "float32"
    weighted: bool = False
    masked: bool = False

    @property
    def name(self) -> str:
        return (
            f"{'Stress' if self.components == 3 else 'Variance'}, Gaussian {self.taps}"
            + ", 8192²" * (self.shape == PLANE)
            + ", float64" * (self.dtype == "float64")
            + ", weighted" * self.weighted
            + ", masked" * self.masked
        )


def cases() -> Iterator[Case]:
    for components in (3, 1):
        for taps in (3, 5, 9, 13, 17, 25, 33, 65):
            yield Case(components, taps)
        for taps in (9, 17):
            yield Case(components, taps, PLANE)
            yield Case(components, taps, dtype="float64")
            yield Case(components, taps, weighted=True)
            yield Case(components, taps, masked=True)


def direct_moments(case: Case, source: Any, weight: Any, at: tuple[int, ...]) -> Any:
    """The stress or the variance at one sample, in double."""
    radius = case.taps // 2
    line = np.exp(-8 * (np.arange(-radius, radius + 1) / radius) ** 2)
    box = np.ix_(
        *(
            np.arange(i - radius, i + radius + 1).clip(0, n - 1)
            for i, n in zip(at, case.shape, strict=True)
        )
    )
    values = source[box].get().astype("float64").reshape(-1, case.components)
    kernel = np.einsum("i,j,k", line, line, line).ravel() * ~np.isnan(values).any(axis=1)
    shares = kernel * (weight[box].get().ravel() if case.weighted else 1)
    values = np.nan_to_num(values)
    values -= shares @ values / shares.sum()
    second = (shares * values.T) @ values
    return (
        np.array([second[pair] for pair in PAIRS]) / kernel.sum()
        if case.components == 3
        else second[0] / shares.sum()
    )


def run(case: Case) -> dict[str, Any]:
    source = measure.random_field((*case.shape, case.components), case.dtype)
    if case.masked:
        source[source[..., 0] < 0.25] = cp.nan
    weight = source[::-1, ::-1, ::-1, 0] + 0.5 if case.weighted else None
    is_stress = case.components == 3
    widths = {"stress": 6, "result": 3, "energy": 1, "flux": 1} if is_stress else {"variance": 1}
    arrays = {name: cp.full((*case.shape, n), cp.nan, case.dtype) for name, n in widths.items()}
    operation = b"subfilter_stress" if is_stress else b"variance"
    options = {"missing": library.FILL * case.masked, "operation_name": operation}
    spec = library.Filter(size=(case.taps // 2 / 4,) * 3, boundary="Nearest", options=options)
    with ExitStack() as stack:
        ms = measure.device_ms(library.Run(stack, spec, source, arrays, weight=weight), 5)
    moments = next(iter(arrays.values()))
    inner = np.random.default_rng(2).integers(case.shape, size=(4, 3))
    for at in ((0, 0, 0), tuple(n - 1 for n in case.shape), *map(tuple, inner)):
        expected = direct_moments(case, source, weight, at)
        if not np.abs(moments[at].get() - expected).max() <= 1e-4 * np.abs(expected).max():
            raise AssertionError(f"{case.name} is wrong at {at}")
    moved = source.nbytes + sum(array.nbytes for array in arrays.values())
    return {"name": case.name, "ms": ms, "copy_ms": measure.copy_ms(moved), "peers": {}}


def rows() -> Iterator[dict[str, Any]]:
    return map(run, cases())
