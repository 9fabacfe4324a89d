"""Derivatives and deconvolution, against the same sums in CuPy."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

import cupy as cp
import cupyx
import library
import measure
import numpy as np
from cupyx.scipy import ndimage
from library import Filter, Run
from on_device import CUBE, Row

SCALES, GAMMA, ITERATIONS, TAPS = (1, 1.5, 2, 3), 0.02, 20, 31
PAIRS = ((2, 2), (1, 1), (0, 0), (2, 1), (1, 0), (2, 0))  # xx, yy, zz, xy, yz, xz

# Frangi's measure with the eigenvalues in closed form, which is far faster than CuPy's eigvalsh.
frangi = cp.ElementwiseKernel(
    "T xx, T yy, T zz, T xy, T yz, T xz, T scale, T gamma",
    "T best",
    """T q = (xx + yy + zz) / 3, a = xx - q, b = yy - q, c = zz - q;
    T p = sqrt((a * a + b * b + c * c + 2 * (xy * xy + yz * yz + xz * xz)) / 6);
    T det = a * (b * c - yz * yz) - xy * (xy * c - yz * xz) + xz * (xy * yz - b * xz);
    T angle = acos(min(T(1), max(T(-1), det / (2 * p * p * p)))) / 3;
    T along = q + 2 * p * cos(angle), most = q + 2 * p * cos(angle + T(2.0943951));
    T across = 3 * q - along - most, size = scale * scale * scale * scale / (gamma * gamma);
    size *= along * along + across * across + most * most;
    if (across < 0 && -across >= along)
      best = max(best, expm1(-2 * across * across / (most * most)) * expm1(-size / 2) *
                           exp(-2 * along * along / (across * most)));""",
)


def derivative(field: Any, sigma: float, axes: tuple[int, ...]) -> Any:
    order = [axes.count(axis) for axis in range(3)]
    return ndimage.gaussian_filter(field, sigma, order, mode=measure.MODE)


def cupy_vesselness(on_host: Any) -> Any:
    field = cp.asarray(on_host)
    best = cp.zeros_like(field)
    for sigma in SCALES:
        frangi(*(derivative(field, sigma, pair) for pair in PAIRS), sigma, GAMMA, best)
    return best.get()


def cupy_deconvolution(on_host: Any, psf: Any) -> Any:
    """Periodic, which spares its FFT any padding."""
    observed = cp.asarray(on_host)
    kernel = cp.zeros_like(observed)
    kernel[:TAPS, :TAPS, :TAPS] = cp.asarray(psf)
    spectrum = cp.fft.rfftn(cp.roll(kernel, [-(TAPS // 2)] * 3, (0, 1, 2)))
    adjoint, estimate = spectrum.conj(), observed.copy()
    for _ in range(ITERATIONS):
        ratio = observed / cp.fft.irfftn(cp.fft.rfftn(estimate) * spectrum, observed.shape)
        estimate *= cp.fft.irfftn(cp.fft.rfftn(ratio) * adjoint, observed.shape)
    return estimate.get()


def check(found: Any, wanted: Any, share: float, outliers: float = 0) -> None:
    wrong = ~(cp.abs(cp.asarray(found) - cp.asarray(wanted)) <= share * float(wanted.max()))
    if float(wrong.mean()) > outliers:
        raise AssertionError(f"{float(wrong.mean()):.2g} of the values are wrong")


def derivatives(sigma: float, **options: Any) -> Filter:
    options["operation_name"] = b"derivatives"
    return Filter(size=(sigma,) * 3, boundary="Nearest", options=options)


def gradient_rows(source: Any) -> Iterator[Row]:
    """SciPy's taps are not exact on polynomials, so they differ by 0.1%."""
    for sigma in (1, 1.5, 2, 3, 4):
        peer = partial(ndimage.gaussian_gradient_magnitude, source, sigma, mode=measure.MODE)
        found = cp.empty_like(source)
        with ExitStack() as stack:
            ms = measure.device_ms(
                Run(stack, derivatives(sigma), source, {"gradient_magnitude": found})
            )
        check(found, peer(), 2e-3)
        peers = {"CuPy": measure.device_ms(peer, 3)}
        yield {"name": f"Gradient magnitude, σ {sigma}", "ms": ms, "peers": peers}
    for name, width in (("gradient", 3), ("hessian_eigenvalues", 3)):
        with ExitStack() as stack:
            outputs = {name: cp.empty((*CUBE, width), "float32")}
            ms = measure.device_ms(Run(stack, derivatives(2), source, outputs))
        yield {"name": f"{name}, σ 2", "ms": ms}


def vesselness_row(field: Any) -> Row:
    field, found = field - field.mean(), np.empty_like(field)
    spec = derivatives(1, scales=SCALES, scale_count=len(SCALES), frangi_gamma=GAMMA)
    with ExitStack() as stack:
        ms = measure.wall_ms(Run(stack, spec, field, {"vesselness": found}))
    check(found, cupy_vesselness(field), 2e-2, 2e-3)
    peers = {"CuPy": measure.wall_ms(partial(cupy_vesselness, field), 3)}
    return {"name": "Vesselness at 4 scales, host to host", "ms": ms, "peers": peers}


def bus_ms() -> float:
    """Each iteration takes the estimate and the input up, and meanwhile the estimate down."""
    host, device = cupyx.zeros_pinned(CUBE, "float32"), cp.empty(CUBE, "float32")
    return 2 * ITERATIONS * measure.wall_ms(lambda: device.set(host))


def deconvolution_rows(field: Any) -> Iterator[Row]:
    bell = np.exp(-0.5 * ((np.indices((TAPS,) * 3) - TAPS // 2) ** 2).sum(0) / 4**2)
    lumpy = bell * np.random.default_rng(1).uniform(0.5, 1, bell.shape)
    options = {"operation_name": b"deconvolution", "iterations": ITERATIONS}
    spec, found = Filter(library.CUSTOM, boundary="Periodic", options=options), np.empty_like(field)
    for name, psf in (("dense", lumpy / lumpy.sum()), ("separable", bell / bell.sum())):
        peer = partial(cupy_deconvolution, field, psf)
        wanted = peer()
        for limit, peers in (
            (0, {"CuPy": measure.wall_ms(peer, 3)}),
            (field.nbytes // 4, {"the bus": bus_ms()}),
        ):
            cp.fft.config.get_plan_cache().clear()
            cp.get_default_memory_pool().free_all_blocks()
            with ExitStack() as stack:
                run = Run(
                    stack, replace(spec, weights=psf), field, {"result": found}, library.GPU, limit
                )
                if limit:
                    report = run.reported()
                    ms, least = 1e3 * report.seconds, 2 * ITERATIONS * field.nbytes
                    peers["with its halos"] = peers["the bus"] * report.bytes_uploaded / least
                else:
                    ms = measure.wall_ms(run, 3)
            check(found, wanted, 1e-4)
            budget = "a quarter of the field" if limit else "host to host"
            yield {"name": f"20 iterations, {name} 31³, {budget}", "ms": ms, "peers": peers}


def rows() -> Iterator[Row]:
    source = measure.random_field(CUBE)
    yield from gradient_rows(source)
    yield vesselness_row(source.get())
    yield from deconvolution_rows(source.get())
