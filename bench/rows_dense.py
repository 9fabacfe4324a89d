"""Dense kernels: spheres, masks through the FFT, the crossover, and the CPU against SciPy."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import check
import cupy as cp
import library
import measure
import numpy as np
from library import Filter
from on_device import CUBE, PLANE, Case, Row, dense

MASKED = {"missing": library.IGNORE}


def sphere(width: int, **options: int) -> Filter:
    """The weights of the Sphere kernel, written out so that they can be checked."""
    squares = (np.indices((width,) * 3) - width // 2) ** 2
    inside = squares.sum(axis=0) <= (width / 2) ** 2
    return Filter(library.CUSTOM, weights=inside / inside.sum(), options=options)


def field_of(case: Case) -> Any:
    """A mask hides a quarter of the samples at random, or a ball with a few islands in it."""
    source = measure.random_field(case.shape, case.dtype)
    if "islands" in case.name:
        z, y, x = cp.ogrid[tuple(slice(-1, 1, n * 1j) for n in case.shape)]
        source[(x * x + y * y + z * z < 0.8) & (source > 1e-3)] = cp.nan
    elif case.spec.options.get("missing"):
        source[source < 0.25] = cp.nan
    return source


def device_cases() -> Iterator[Case]:
    yield Case("Sphere 9", sphere(9))
    yield Case("Sphere 21", sphere(21))
    yield Case("Sphere 21, masked", sphere(21, **MASKED))
    yield Case("Sphere 21, masked, with islands", sphere(21, **MASKED))
    yield Case("Sphere 21, masked, float64", sphere(21, **MASKED), dtype="float64")
    yield from crossover(CUBE, PLANE)


def crossover(cube: tuple[int, ...], plane: tuple[int, ...]) -> Iterator[Case]:
    """The last kernels that are summed directly, and the first that are not."""
    for dtype in ("float32", "float64"):
        for taps in ((9,) * 3, (11,) * 3, (31, 31), (33, 33)):
            name = "Dense " + "×".join(map(str, taps)) + f", {dtype}"
            yield Case(name, dense(*taps), cube if len(taps) == 3 else plane, dtype)


def on_device(case: Case) -> Row:
    source = field_of(case)
    result = cp.full_like(source, cp.nan)
    with ExitStack() as stack:
        work = library.Run(stack, case.spec, source, {"result": result})
        method = work.reported().method.decode()
        with np.errstate(invalid="ignore"):  # deep in a hole, the expected value is 0 / 0
            check.check(case.spec, source, result)
        ms = measure.device_ms(work, 7)
    copy_ms = measure.copy_ms(2 * source.nbytes)
    return {"name": case.name, "ms": ms, "copy_ms": copy_ms, "method": method, "peers": {}}


def scipy_ms(case: Case, source: Any, result: Any) -> float:
    from scipy import fft, signal

    weights = case.spec.weights.astype(source.dtype)

    def work() -> Any:
        if not case.spec.options.get("missing"):
            return signal.fftconvolve(source, weights, "same")
        valid = ~np.isnan(source)
        sums = signal.fftconvolve(np.where(valid, source, 0), weights, "same")
        return sums / signal.fftconvolve(valid.astype(source.dtype), weights, "same")

    inside = (slice(len(weights), 2 * len(weights)),) * 3
    with fft.set_workers(len(os.sched_getaffinity(0))):
        if np.nanmax(np.abs(work()[inside] - result[inside])) > 1e-4:
            raise AssertionError("SciPy computes something else")
        return measure.wall_ms(work, 1)


def on_host(case: Case, with_peer: bool) -> Row:
    field = field_of(case)
    source = field.get()
    result = np.full_like(source, np.nan)
    with ExitStack() as stack:
        work = library.Run(stack, case.spec, source, {"result": result}, library.CPU)
        method = work.reported().method.decode()
        check.check(case.spec, field, cp.asarray(result))
        ms = measure.wall_ms(work, 3)
    peers = {"SciPy": scipy_ms(case, source, result)} if with_peer else {}
    return {"name": f"CPU, {case.name}", "ms": ms, "method": method, "peers": peers}


def host_rows(cube: tuple[int, ...] = (256,) * 3) -> Iterator[Row]:
    for dtype in ("float32", "float64"):
        case = Case(f"Dense 15³, {dtype}", dense(15, 15, 15), cube, dtype)
        masked = replace(case, name=f"{case.name}, masked", spec=dense(15, 15, 15, **MASKED))
        yield from (on_host(each, True) for each in (case, masked))
    yield from (on_host(case, False) for case in crossover(cube, (1, 4096, 4096)))


def rows() -> Iterator[Row]:
    yield from map(on_device, device_cases())
    yield from host_rows()
