"""Timing, random fields, and the limits of the machine."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import cupy as cp
import cupyx
from cupyx.scipy import ndimage

Work = Callable[[], object]

# CuPy takes up to twice as long with its default, which reflects.
MODE = "nearest"

FMA_SOURCE = r"""
extern "C" __global__ void fma_peak(float *out, float a, float b, int rounds) {
  float x[16];
  for (int i = 0; i < 16; i++) x[i] = threadIdx.x + i;
  for (int r = 0; r < rounds; r++)
#pragma unroll
    for (int k = 0; k < 256; k++) x[k % 16] = fmaf(x[k % 16], a, b);
  float sum = 0;
  for (int i = 0; i < 16; i++) sum += x[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
"""


def device_ms(work: Work, repeats: int = 15) -> float:
    """The median time between events around `work`, queued back to back, after two warm-ups."""
    work()
    events = [cp.cuda.Event() for _ in range(repeats + 1)]
    for event in events:
        work()
        event.record()
    events[-1].synchronize()
    return float(statistics.median(map(cp.cuda.get_elapsed_time, events, events[1:])))


def wall_ms(work: Work, repeats: int = 5) -> float:
    """The median wall time of `work`, after one warm-up."""
    times = []
    for _ in range(repeats + 1):
        cp.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        work()
        cp.cuda.runtime.deviceSynchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def random_field(shape: tuple[int, ...], dtype: str = "float32") -> Any:
    field = cp.empty(shape, dtype)
    random = cp.random.default_rng(1)
    for slab in cp.array_split(field.reshape(-1), 1 + field.size // 2**28):
        values = random.random(slab.shape, dtype="float64" if dtype == "float64" else "float32")
        slab[...] = values if field.dtype.kind == "f" else values * cp.iinfo(dtype).max
    return field


def copy_ms(moved_bytes: int) -> float:
    """A device copy that reads and writes `moved_bytes` in all."""
    source = random_field((moved_bytes // 8,))
    target = cp.empty_like(source)
    return device_ms(lambda: target.data.copy_from_device_async(source.data, source.nbytes))


def fma_per_ms() -> float:
    kernel = cp.RawKernel(FMA_SOURCE, "fma_peak")
    blocks, threads, rounds = 8 * cp.cuda.Device().attributes["MultiProcessorCount"], 256, 1000
    arguments = (
        cp.empty(blocks * threads, "float32"),
        cp.float32(0.999),
        cp.float32(0.37),
        cp.int32(rounds),
    )
    return (
        blocks
        * threads
        * rounds
        * 256
        / device_ms(lambda: kernel((blocks,), (threads,), arguments))
    )


def pinned_both_ways_ms(shape: tuple[int, ...]) -> float:
    """An upload and a download of a float32 field at once, from and to pinned memory."""
    hosts = [cupyx.zeros_pinned(shape, "float32") for _ in range(2)]
    devices = [random_field(shape) for _ in range(2)]
    streams = [cp.cuda.Stream(non_blocking=True) for _ in range(2)]

    def both() -> None:
        devices[0].set(hosts[0], streams[0])
        devices[1].get(streams[1], out=hosts[1], blocking=False)

    return wall_ms(both)


def cupy_host_to_host_ms(shape: tuple[int, ...]) -> float:
    """A 9-tap Gaussian as a user of CuPy writes it."""
    field = random_field(shape).get()
    return wall_ms(lambda: ndimage.gaussian_filter(cp.asarray(field), 1, mode=MODE).get())
