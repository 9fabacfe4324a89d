"""What is needed of the arrays of NumPy, CuPy, PyTorch and Dask. None of the others is imported."""

from __future__ import annotations

import sys
from functools import cache
from typing import Any

import numpy as np

from .c import ENUMS, Error

Array = Any
TYPES = {np.dtype(name): number for name, number in ENUMS["type"].items()}


class Kind:
    """NumPy's arrays, and the base of the others."""

    lazy = False

    def __init__(self, module: str = "numpy") -> None:
        self.xp = sys.modules[module]

    def take(self, values: Any, like: Array = None) -> Array:
        array = np.asarray(values)
        return array if array.flags.aligned else array.copy()

    def dtype(self, array: Array) -> np.dtype[Any]:
        return array.dtype

    def cast(self, array: Array, dtype: np.dtype[Any]) -> Array:
        return array.astype(dtype, copy=False)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], like: Array) -> Array:
        return np.empty(shape, dtype)

    def address(self, array: Array) -> int:
        return array.ctypes.data

    def strides(self, array: Array) -> tuple[int, ...]:
        """In bytes."""
        return array.strides

    def gpu(self, array: Array) -> int | None:
        return None

    def stream(self, array: Array) -> int:
        return 0

    def readable(self, array: Array) -> Array:
        """The array itself, if the library has its type."""
        dtype = self.dtype(array)
        if dtype in TYPES:
            return array
        if dtype.kind not in "biuf" or dtype.itemsize > 8:
            raise Error(f"Arrays of {dtype} cannot be filtered.")
        wider = {"?": "u1", "e": "f4"}.get(dtype.char, dtype.char)
        return self.cast(array, np.dtype(wider))


class CuPy(Kind):
    def take(self, values: Any, like: Array = None) -> Array:
        with (values if like is None else like).device:
            return self.xp.asarray(values)

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], like: Array) -> Array:
        with like.device:
            return self.xp.empty(shape, dtype)

    def address(self, array: Array) -> int:
        return array.data.ptr

    def gpu(self, array: Array) -> int | None:
        return array.device.id

    def stream(self, array: Array) -> int:
        with array.device:
            return self.xp.cuda.get_current_stream().ptr


class Torch(Kind):
    def take(self, values: Any, like: Array = None) -> Array:
        tensor = self.xp.as_tensor(values, device=(values if like is None else like).device)
        if tensor.requires_grad and self.xp.is_grad_enabled():
            raise Error("Gradients do not flow through ParaConv. Pass tensor.detach().")
        if tensor.device.type not in ("cpu", "cuda") or tensor.layout != self.xp.strided:
            raise Error("A tensor must be dense, and on the CPU or a CUDA device.")
        tensor = tensor.resolve_conj().resolve_neg()
        return tensor.float() if tensor.dtype == self.xp.bfloat16 else tensor

    def dtype(self, array: Array) -> np.dtype[Any]:
        return np.dtype(str(array.dtype).removeprefix("torch."))

    def cast(self, array: Array, dtype: np.dtype[Any]) -> Array:
        return array.to(getattr(self.xp, dtype.name))

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any], like: Array) -> Array:
        return like.new_empty(shape, dtype=getattr(self.xp, dtype.name))

    def address(self, array: Array) -> int:
        return array.data_ptr()

    def strides(self, array: Array) -> tuple[int, ...]:
        return tuple(step * array.element_size() for step in array.stride())

    def gpu(self, array: Array) -> int | None:
        return array.device.index if array.is_cuda else None

    def stream(self, array: Array) -> int:
        return self.xp.cuda.current_stream(array.device).cuda_stream


class Dask(Kind):
    lazy = True

    def take(self, values: Any, like: Array = None) -> Array:
        return self.xp.asarray(values)


@cache
def _kind_of_class(cls: type) -> Kind:
    for module, name, kind in (
        ("cupy", "ndarray", CuPy),
        ("torch", "Tensor", Torch),
        ("dask.array", "Array", Dask),
    ):
        if issubclass(cls, getattr(sys.modules.get(module), name, ())):
            return kind(module)
    return Kind()


def kind_of(array: Array) -> Kind:
    cls: type = type(array)
    return _kind_of_class(cls)


def is_labelled(array: Array) -> bool:
    return isinstance(array, getattr(sys.modules.get("xarray"), "DataArray", ()))


def on_host(values: Any, dtype: Any = None) -> Array:
    """Of a small array, such as a kernel's weights."""
    kind = kind_of(values)
    if kind.gpu(values) is not None:
        values = values.get() if isinstance(kind, CuPy) else values.cpu()
    return np.asarray(values, dtype)


def may_overlap(kind: Kind, *arrays: Array) -> bool:
    spans = []
    for array in arrays:
        steps = [(n - 1) * step for n, step in zip(array.shape, kind.strides(array))]
        low = kind.address(array) + sum(step for step in steps if step < 0)
        spans.append((low, low + sum(map(abs, steps)) + kind.dtype(array).itemsize))
    return max(low for low, _ in spans) < min(high for _, high in spans)
