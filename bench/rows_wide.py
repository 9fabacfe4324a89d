"""Wide Gaussians and boxes on the device, and sweeps over all sizes in search of cliffs."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import cupy as cp
import library
import measure
import numpy as np
from cupyx.scipy import ndimage
from library import Filter
from on_device import CUBE, VECTORS, Row

KINDS = {
    "plain": (CUBE, "float32"),
    "masked": (CUBE, "float32"),
    "double": (CUBE, "float64"),
    "vector": (VECTORS, "float32"),
}


def folded_line(spec: Filter, size: int, at: int) -> Any:
    """The weight of each sample of an axis for one output, under Reflect."""
    sigma = spec.size[0]
    box = spec.shape == library.BOX
    radius = int(sigma // 2) if box else int((spec.truncate or 4) * sigma + 0.5)
    line = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2 * (not box))
    images = np.pad(np.arange(size), radius, "symmetric")[at : at + line.size]
    return cp.asarray(np.bincount(images, line / line.sum(), size))


class Field:
    """A random field of one kind, on which filters are checked and timed."""

    def __init__(self, kind: str) -> None:
        self.masked = kind == "masked"
        self.source = measure.random_field(*KINDS[kind])
        if self.masked:
            self.source[self.source < 0.25] = cp.nan
        self.result = cp.empty_like(self.source)
        self.layers = [cp.nan_to_num(self.source).astype("float64")]
        self.layers += [cp.isfinite(self.source).astype("float64")] * self.masked

    def check(self, spec: Filter) -> None:
        size = len(self.source)
        for at in ((0, size - 1, 1), (size // 3, size // 2, size - 7)):
            sums = self.layers
            for index in at:
                line = folded_line(spec, size, index)
                sums = [cp.tensordot(line, layer, 1) for layer in sums]
            expected = sums[0] / (sums[1] if self.masked else 1) + 0 * self.source[at]
            bound = 1e-5 if self.source.dtype == "float32" else 1e-13
            np.testing.assert_allclose(self.result[at].get(), expected.get(), 0, bound)

    def time(self, spec: Filter, repeats: int) -> float:
        spec.options["missing"] = library.IGNORE * self.masked
        with ExitStack() as stack:
            self.result.fill(-1)
            work = library.Run(stack, spec, self.source, {"result": self.result})
            ms = measure.device_ms(work, repeats)
        self.check(spec)
        return ms


def by_fft(source: Any, sigma: float) -> Any:
    """Periodic, so that it needs no padding."""
    spectrum = ndimage.fourier_gaussian(cp.fft.rfftn(source), sigma, source.shape[-1])
    return cp.fft.irfftn(spectrum, source.shape)


def rows() -> Iterator[Row]:
    field = Field("plain")
    copy_ms = measure.copy_ms(2 * field.source.nbytes)
    peers = {"CuPy FFT": measure.device_ms(lambda: by_fft(field.source, 32), 3)}
    specs = {f"Gaussian, σ {s}": Filter(size=(s,) * 3) for s in (17, 32, 64, 128)}
    for sigma in (8, 16, 32, 64, 128):
        specs[f"Gaussian, σ {sigma}, Truncate 5"] = Filter(size=(sigma,) * 3, truncate=5)
    specs |= {f"Box {w}": Filter(library.BOX, (w,) * 3) for w in (65, 129, 201, 513)}
    for name, spec in specs.items():
        others = {} if spec.shape == library.BOX else peers
        yield {"name": name, "ms": field.time(spec, 9), "copy_ms": copy_ms, "peers": others}


def sweeps() -> Iterator[Row]:
    """Steps of about 10%, or to the next odd width."""
    sizes = {
        "Gaussian": np.geomspace(0.5, 128, 59).tolist(),
        "Box": sorted({int(w) | 1 for w in np.geomspace(3, 513, 55).round()}),
    }
    for kind in KINDS:
        field = Field(kind)
        for name, shape in (("Gaussian", library.GAUSSIAN), ("Box", library.BOX)):
            times = [field.time(Filter(shape, (size,) * 3), 3) for size in sizes[name]]
            yield {"name": name, "kind": kind, "sizes": sizes[name], "ms": times}
