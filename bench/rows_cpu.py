"""The CPU back end on all cores, against a threaded copy and release builds of its peers.

The peers are PyPI's vtk, halide, opencv-python-headless and scipy. Arguments pick cases by name.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import library
import numpy as np
from library import Filter
from numpy.lib.stride_tricks import sliding_window_view

CUBE, PICTURE = (512, 512, 512), (1, 4096, 4096, 3)
THREADS = len(os.sched_getaffinity(0))
BLOCK = 6  # samples along each axis of a checked block
Row = dict[str, Any]
Work = Callable[[], Any]


@dataclass(frozen=True)
class Case:
    """Each of `peers` gives ways to filter a source, of which the fastest counts."""

    name: str
    spec: Filter
    shape: tuple[int, ...] = CUBE
    dtype: str = "float32"
    residual: bool = False
    peers: tuple[str, ...] = ()


def timed(work: Work) -> tuple[float, Any]:
    """The median wall time in ms after a warm-up, and the result. Slow work runs fewer times."""
    times: list[float] = []
    while len(times) < 12 and (len(times) < 2 or sum(times) < 500):
        start = time.perf_counter()
        result = work()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:]), result


def in_parts(work: Callable[..., object], pool: ThreadPoolExecutor, *arrays: Any) -> None:
    list(pool.map(work, *(np.array_split(array.reshape(-1), THREADS) for array in arrays)))


def random_field(case: Case, pool: ThreadPoolExecutor) -> Any:
    """A mask hides a quarter of the samples."""

    def fill(part: Any) -> None:
        values = np.random.default_rng((part.ctypes.data - field.ctypes.data) // 8).random(
            part.size, "float32"
        )
        part[...] = values if part.dtype.kind == "f" else values * np.iinfo(part.dtype).max
        if case.spec.options.get("missing"):
            np.putmask(part, values < 0.25, np.nan)

    field = np.empty(case.shape, case.dtype)
    in_parts(fill, pool, field)
    return field


def line_of(spec: Filter) -> Any:
    if spec.shape == library.BOX:
        return np.full(int(spec.size[0]), 1 / spec.size[0])
    radius = int((spec.truncate or 4) * spec.size[0] + 0.5)
    line = np.exp(-0.5 * (np.arange(-radius, radius + 1) / spec.size[0]) ** 2)
    return line / line.sum()


def direct_sums(spec: Filter, padded: Any) -> Any:
    if spec.weights is not None:
        windows = sliding_window_view(padded, spec.weights.shape)
        return np.tensordot(windows, np.flip(spec.weights), 3)
    line = line_of(spec)
    for axis in range(3):
        if padded.shape[axis] > 1:
            padded = np.einsum("...k,k", sliding_window_view(padded, line.size, axis), line)
    return padded


def check(spec: Filter, source: Any, outputs: dict[str, Any]) -> None:
    """Against direct sums in double, in blocks at two corners and in the middle."""
    radius = len(line_of(spec) if spec.weights is None else spec.weights) // 2
    whole = source.dtype.kind != "f"
    bound = 1e-13 if source.dtype == "float64" else 1e-5
    bound = 0.5 + bound * np.iinfo(source.dtype).max if whole else bound
    for place in (0, 0.5, 1):
        block, reach = [], []
        for size in source.shape[:3]:
            first, halo = int(place * max(size - BLOCK, 0)), radius * (size > 1)
            block.append(slice(first, first + BLOCK))
            reach.append(np.pad(np.arange(size), halo, "symmetric")[first:][: BLOCK + 2 * halo])
        padded, own = source[np.ix_(*reach)].astype("float64"), source[tuple(block)]
        expected = direct_sums(spec, np.nan_to_num(padded))
        if spec.options.get("missing"):
            expected /= direct_sums(spec, 1.0 * ~np.isnan(padded))
            expected[np.isnan(own)] = np.nan
        for name, found in outputs.items():
            wanted = own - expected if name == "residual" else expected
            np.testing.assert_allclose(found[tuple(block)], wanted, 0, bound, err_msg=name)


def vtk_smooth(spec: Filter, source: Any) -> Iterator[Work]:
    from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkSMPTools
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkImagingGeneral import vtkImageGaussianSmooth

    def update() -> Any:
        smooth.Modified()
        smooth.Update()
        return vtk_to_numpy(smooth.GetOutput().GetPointData().GetScalars())

    vtkSMPTools.SetBackend("STDThread")
    image = vtkImageData()
    image.SetDimensions(source.shape[::-1])
    image.GetPointData().SetScalars(numpy_to_vtk(source.ravel()))
    smooth = vtkImageGaussianSmooth()
    smooth.SetInputData(image)
    smooth.SetStandardDeviations(spec.size)
    smooth.SetRadiusFactors(4, 4, 4)
    for pooled in (False, True):
        smooth.SetEnableSMP(pooled)
        yield update


def halide_blur(spec: Filter, source: Any) -> Iterator[Work]:
    """Strips that slide along y and z, with the taps compiled in and the cheapest boundary."""
    import halide as hl

    def blur(pipeline: Any) -> Any:
        pipeline.realize(hl.Buffer(result))
        return result

    line, result = line_of(spec), np.empty_like(source)
    x, y, z, strip, slab, task = (hl.Var(name) for name in ("x", "y", "z", "strip", "slab", "task"))
    lanes = hl.get_host_target().natural_vector_size(hl.Float(32))
    for rows, planes in ((16, 128), (32, 128), (64, 64)):
        stages = [hl.BoundaryConditions.repeat_edge(hl.Buffer(source))]
        for axis in range(3):
            terms = [
                stages[-1][
                    [v + (k - line.size // 2) * (a == axis) for a, v in enumerate((x, y, z))]
                ]
                * hl.f32(float(np.float32(weight)))
                for k, weight in enumerate(line)
            ]
            stages.append(hl.Func(f"along{axis}"))
            stages[-1][x, y, z] = sum(terms[1:], terms[0])
        padded, along_x, along_y, out = stages
        for axis, size in zip((x, y, z), source.shape[::-1], strict=True):
            out.bound(axis, 0, size)
        out.split(y, strip, y, rows).split(z, slab, z, planes).reorder(x, y, z, strip, slab)
        out.fuse(strip, slab, task).parallel(task).vectorize(x, 4 * lanes)
        along_y.store_at(out, task).compute_at(out, z).fold_storage(z, line.size + 1)
        along_x.store_at(out, z).compute_at(along_y, y)
        padded.compute_at(along_x, y).vectorize(padded.args()[0], lanes)
        for stage in (along_x, along_y):
            stage.vectorize(x, 4 * lanes)
        yield partial(blur, out)


def opencv_blur(spec: Filter, source: Any) -> Iterator[Work]:
    import cv2

    taps, result = (line_of(spec).size,) * 2, np.empty_like(source[0])
    yield partial(cv2.GaussianBlur, source[0], taps, spec.size[0], result)


def scipy_fft(spec: Filter, source: Any) -> Iterator[Work]:
    from scipy import fft, signal

    def convolve(values: Any) -> Any:
        with fft.set_workers(THREADS):
            return signal.fftconvolve(values, spec.weights.astype(source.dtype), "same")

    def masked() -> Any:
        valid = ~np.isnan(source)
        means = convolve(np.where(valid, source, 0)) / convolve(valid.astype(source.dtype))
        return np.where(valid, means, np.nan)

    yield masked if spec.options.get("missing") else partial(convolve, source)


PEERS = {"VTK": vtk_smooth, "Halide": halide_blur, "OpenCV": opencv_blur, "SciPy": scipy_fft}


def time_peer(name: str, spec: Filter, source: Any, ours: Any) -> float:
    """Peers differ at the edges, but must compute the same thing inside."""
    inside = tuple(slice(size // 2, size // 2 + BLOCK) for size in source.shape[:3])
    times = []
    for work in PEERS[name](spec, source):
        ms, theirs = timed(work)
        bound = 1e-4 if source.dtype.kind == "f" else 2  # OpenCV's taps have 8 bits
        found = theirs.reshape(source.shape)[inside].astype("float64")
        np.testing.assert_allclose(found, ours[inside], 0, bound, err_msg=name)
        times.append(ms)
    return min(times)


def cases() -> Iterator[Case]:
    gaussian, ignore = Filter(), {"missing": library.IGNORE}
    same = {"output_type": library.SAME_AS_INPUT}
    yield Case("Gaussian 9", gaussian, peers=("VTK", "Halide"))
    yield Case("Gaussian 9, masked", replace(gaussian, options=ignore))
    yield Case("Gaussian 9 with a residual", gaussian, residual=True)
    yield Case("Gaussian 9, uint16 to uint16", replace(gaussian, options=same), dtype="uint16")
    wider = Filter(size=(2, 2, 2), options=same)
    yield Case("RGB uint8, 4096², Gaussian 17", wider, PICTURE, "uint8", peers=("OpenCV",))
    yield Case("Box 151", Filter(library.BOX, (151, 151, 151)))
    yield Case("Sigma 24, Truncate 5", Filter(size=(24, 24, 24), truncate=5))
    weights = np.random.default_rng(3).random((15, 15, 15))
    dense = Case("Dense 15³", Filter(library.CUSTOM, weights=weights / weights.sum()))
    dense = replace(dense, peers=("SciPy",))
    yield dense
    yield replace(dense, name="Dense 15³, float64", dtype="float64")
    yield replace(dense, name="Dense 15³, masked", spec=replace(dense.spec, options=ignore))


def run(case: Case) -> Row:
    """`ms` is without a report, and `copy_ms` is of the source to the result."""
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(THREADS))
        source = random_field(case, pool)
        names = ("result", "residual")[: 1 + case.residual]
        outputs = {name: np.empty_like(source) for name in names}
        copy_ms = timed(partial(in_parts, np.copyto, pool, outputs["result"], source))[0]
        work = library.Run(stack, case.spec, source, outputs, library.CPU, threads=THREADS)
        ms = timed(work)[0]
        check(case.spec, source, outputs)
        reported_ms, report = timed(work.reported)
    return {
        "name": case.name,
        "method": report.method.decode(),
        "ms": ms,
        "reported_ms": reported_ms,
        "copy_ms": copy_ms,
        "peers": {
            peer: time_peer(peer, case.spec, source, outputs["result"]) for peer in case.peers
        },
    }


def rows(only: tuple[str, ...] = ()) -> Iterator[Row]:
    return (run(case) for case in cases() if not only or case.name.startswith(only))


if __name__ == "__main__":
    for row in rows(tuple(sys.argv[1:])):
        print(row, flush=True)
