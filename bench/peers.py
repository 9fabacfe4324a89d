"""The peers on the device: CuPy's ndimage and FFT, cuDNN through PyTorch, and NPP."""

import ctypes
from functools import partial
from typing import Any

import check
import cupy as cp
import library
import torch
from cupyx.scipy import ndimage, signal
from measure import MODE, Work

# Past these many weights a direct peer is several times as slow as CuPy's FFT.
MOST_DIRECT_WEIGHTS = 7**3
NPP_BORDER_REPLICATE = 2
torch.backends.cudnn.allow_tf32 = False
torch.backends.cudnn.benchmark = True


class NppPair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class NppStream(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device_and_limits", ctypes.c_int * 4),
        ("shared_bytes", ctypes.c_size_t),
        ("capability_and_flags", ctypes.c_int * 4),
    )


def npp(source: Any, weights: Any) -> Work:
    """NPP has no reflecting border, so it replicates, which costs it no more."""
    function = ctypes.CDLL("libnppif.so.13").nppiFilterBorder_32f_C1R_Ctx
    has = cp.cuda.Device().attributes
    limits = (
        has["MultiProcessorCount"],
        has["MaxThreadsPerMultiProcessor"],
        has["MaxThreadsPerBlock"],
    )
    capability = divmod(int(cp.cuda.Device().compute_capability), 10)
    stream = NppStream(None, (0, *limits), has["MaxSharedMemoryPerBlock"], capability)
    target = cp.empty_like(source)
    size, taps = NppPair(*source.shape[::-1]), NppPair(*weights.shape[::-1])
    pitch = source.strides[0]

    def work() -> Any:
        image = (ctypes.c_void_p(source.data.ptr), pitch, size, NppPair(0, 0))
        result = (ctypes.c_void_p(target.data.ptr), pitch, size)
        kernel = (ctypes.c_void_p(weights.data.ptr), taps, NppPair(taps.x // 2, taps.y // 2))
        if function(*image, *result, *kernel, NPP_BORDER_REPLICATE, stream) != 0:
            raise RuntimeError("NPP failed")
        return target

    return work


def cudnn(source: Any, weights: Any) -> Work:
    convolve = torch.nn.functional.conv3d if source.ndim == 3 else torch.nn.functional.conv2d
    image = torch.from_dlpack(source)[None, None]
    kernel = torch.from_dlpack(cp.flip(weights).copy())[None, None]
    return lambda: cp.from_dlpack(convolve(image, kernel, padding="same")[0, 0])


def dense(source: Any, weights: Any) -> dict[str, Work]:
    source, weights = source.squeeze(), cp.asarray(weights, "float32").squeeze()
    target = cp.empty_like(source)
    found: dict[str, Work] = {"CuPy FFT": lambda: signal.fftconvolve(source, weights, "same")}
    if weights.size <= MOST_DIRECT_WEIGHTS:
        found["CuPy"] = lambda: ndimage.convolve(source, weights, target, MODE)
        found["cuDNN"] = cudnn(source, weights)
    if source.ndim == 2:
        found["NPP"] = npp(source, weights)
    return found


def of(spec: library.Filter, source: Any, result_type: Any) -> dict[str, Work]:
    """The peers for a case, by name. Each returns its result."""
    if spec.weights is not None:
        return dense(source, spec.weights)
    size = check.sizes_of(spec, source.shape[:3]) + [0] * (source.ndim - 3)
    if spec.shape == library.BOX:
        smooth, size = ndimage.uniform_filter, [int(s) for s in size]
    else:
        smooth = ndimage.gaussian_laplace if spec.shape == library.LOG else ndimage.gaussian_filter
    return {"CuPy": lambda: smooth(source, size, output=result_type, mode=MODE)}


def subfilter_stress(velocity: Any, sigma: float) -> dict[str, Any]:
    """The same sums as ParaConv's, in double, with float32 results."""
    smooth = partial(ndimage.gaussian_filter, sigma=sigma, mode=MODE)
    u = [velocity[..., i].astype("float64") for i in range(3)]
    mean = [smooth(component) for component in u]
    pairs = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)]
    stress = [smooth(u[i] * u[j]) - mean[i] * mean[j] for i, j in pairs]
    gradient = [cp.gradient(component, edge_order=2)[::-1] for component in mean]
    strain = [gradient[i][j] + gradient[j][i] if i != j else gradient[i][i] for i, j in pairs]
    flux = -sum(t * s for t, s in zip(stress, strain, strict=True))
    return {
        "result": cp.stack([component.astype("float32") for component in mean], axis=-1),
        "stress": cp.stack([component.astype("float32") for component in stress], axis=-1),
        "energy": ((stress[0] + stress[1] + stress[2]) / 2).astype("float32"),
        "flux": cp.asarray(flux).astype("float32"),
    }


def sweep(on_host: Any, widths: Any) -> Any:
    """The means of ParaConv's sweep on a periodic box, in double like its sums."""
    velocity, rows = cp.asarray(on_host), []
    u = [velocity[..., i].astype("float64") for i in range(3)]
    pairs = [(i, j) for i in range(3) for j in range(i, 3)]
    products = [u[i] * u[j] for i, j in pairs]

    def slope(field: Any, axis: int) -> Any:
        return (cp.roll(field, -1, 2 - axis) - cp.roll(field, 1, 2 - axis)) / 2

    for width in widths:
        smooth = partial(ndimage.gaussian_filter, sigma=width / 12**0.5, mode="wrap")
        mean, flux, energy = [smooth(component) for component in u], cp.zeros_like(u[0]), 0
        for (i, j), product in zip(pairs, products, strict=True):
            stress = smooth(product) - mean[i] * mean[j]
            flux -= stress * (
                slope(mean[i], i) if i == j else slope(mean[i], j) + slope(mean[j], i)
            )
            energy += stress.mean() / 2 if i == j else 0
        resolved = sum((component**2).mean() for component in mean) / 2
        rows.append([float(x) for x in (resolved, energy, flux.mean(), (flux < 0).mean())])
    return rows
