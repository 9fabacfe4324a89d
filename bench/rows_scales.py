"""The Spectral Cutoff on the device, and a sweep of 16 widths from the host to its means."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import cupy as cp
import library
import measure
import numpy as np
import paraconv
from cupy.cuda import cufft
from library import Filter
from on_device import CUBE, Row

WIDTHS = np.geomspace(2, 64, 16)
TERMS = ("resolved_energy", "subfilter_energy", "energy_flux", "backscatter_fraction")


def fft_pair_ms(source: Any) -> float:
    """cuFFT alone, with its plans and its buffers made."""
    spectrum, result = cp.fft.rfftn(source), cp.empty_like(source)
    kinds = (
        (cufft.CUFFT_R2C, cufft.CUFFT_C2R)
        if source.itemsize == 4
        else (cufft.CUFFT_D2Z, cufft.CUFFT_Z2D)
    )
    there, back = (
        cufft.PlanNd(source.shape, None, 1, 0, None, 1, 0, kind, 1, "C", 2, None) for kind in kinds
    )

    def pair() -> None:
        there.fft(source, spectrum, cufft.CUFFT_FORWARD)
        back.fft(spectrum, result, cufft.CUFFT_INVERSE)

    return measure.device_ms(pair)


def check_cutoff(source: Any, result: Any, width: float, reflects: bool) -> None:
    shape = source.shape
    whole = cp.pad(source, [(0, n * reflects) for n in shape], "symmetric")
    axes = [*map(cp.fft.fftfreq, whole.shape[:2]), cp.fft.rfftfreq(whole.shape[2])]
    kept = sum(k**2 for k in cp.ix_(*axes)) * (2 * width) ** 2 <= 1 + 1e-9
    wanted = cp.fft.irfftn(cp.fft.rfftn(whole) * kept, whole.shape)[tuple(map(slice, shape))]
    if not float(cp.abs(result - wanted).max()) <= (1e-5 if source.itemsize == 4 else 1e-13):
        raise AssertionError(f"the cutoff of width {width} is wrong")
    cp.fft.config.get_plan_cache().clear()


def cutoff_rows() -> Iterator[Row]:
    for shape, dtype, boundary, widths in (
        (CUBE, "float32", "Periodic", (1, 1.5, 2, 3, 4, 16)),
        (CUBE, "float64", "Periodic", (2,)),
        ((384, 300, 500), "float32", "Periodic", (2,)),
        (CUBE, "float32", "Reflect", (4,)),
    ):
        source = measure.random_field(shape, dtype)
        result, peers = cp.empty_like(source), {"cuFFT there and back": fft_pair_ms(source)}
        for width in widths:
            with ExitStack() as stack:
                spec = Filter(library.CUTOFF, (width,) * 3, boundary=boundary)
                ms = measure.device_ms(library.Run(stack, spec, source, {"result": result}))
            check_cutoff(source, result, width, boundary == "Reflect")
            name = f"Cutoff {width}, {'×'.join(map(str, shape))} {dtype}, {boundary}"
            yield {
                "name": name,
                "ms": ms,
                "copy_ms": measure.copy_ms(2 * source.nbytes),
                "peers": peers,
            }


def sweep(velocity: Any) -> Any:
    """Rows of the two energies, the flux and the share of backscatter."""
    table = paraconv.scale_sweep(
        velocity, WIDTHS, axes=(2, 1, 0), boundary="periodic", device="gpu"
    )
    return np.stack([table[name] for name in TERMS], -1)


def sweep_rows() -> Iterator[Row]:
    import peers

    velocity = measure.random_field((*CUBE, 3)).get()
    wanted = peers.sweep(velocity[:64, :96, :128], WIDTHS)
    np.testing.assert_allclose(sweep(velocity[:64, :96, :128]), wanted, 1e-3, 1e-9)
    ms = measure.wall_ms(lambda: sweep(velocity), 3)
    paraconv.release()
    peer = measure.wall_ms(lambda: peers.sweep(velocity, WIDTHS), 1)
    yield {
        "name": "Sweep of 16 widths, 512³ × 3, host to host",
        "ms": ms,
        "copy_ms": measure.copy_ms(2 * velocity.nbytes),
        "peers": {"CuPy": peer},
    }


def rows() -> Iterator[Row]:
    yield from cutoff_rows()
    yield from sweep_rows()
