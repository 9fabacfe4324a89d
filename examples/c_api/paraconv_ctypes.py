"""As much of paraconv.h as a Gaussian filter needs, through ctypes.

The environment variable PARACONV_LIBRARY names the library if the loader cannot find it.
"""

import os
from contextlib import ExitStack
from ctypes import (
    CDLL,
    Structure,
    addressof,
    byref,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    create_string_buffer,
    sizeof,
)
from typing import Any

HOST, DEVICE = 0, 1
SAME_AS_INPUT = 1
TYPES = ["<f4", "<f8", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8"]
library = CDLL(os.environ.get("PARACONV_LIBRARY", "libparaconv.so.0"))


def members(c_type: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, c_type) for name in names.split()]


class Box(Structure):
    _fields_ = members(c_int64 * 3, "begin end")


class View(Structure):
    _fields_ = (
        ("data", c_void_p),
        *members(c_int32, "type memory"),
        ("box", Box),
        ("stride", c_int64 * 3),
        *members(c_int64, "component_stride first_component components"),
        ("version", c_uint64),
    )


class Field(Structure):
    _fields_ = (("views", c_void_p), ("count", c_int64))


class Weights(Structure):
    _fields_ = (("values", c_void_p), ("size", c_int64 * 3), ("levels", c_int32))


class KernelOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *members(c_int32, "shape units"),
        *members(c_double * 3, "sigma width"),
        ("truncate", c_double),
        ("sigma_from_width", c_int32),
        ("derivative_order", c_int32 * 3),
        *members(c_int32, "scale_normalize normalize"),
        ("weights", Weights),
    )


class PlanOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *members(c_int32, "operation centering"),
        ("domain", Box),
        ("spacing", c_double * 3),
        ("coordinates", c_void_p * 3),
        ("direction", c_double * 9),
        ("boundary", c_int32 * 3),
        ("missing", c_int32),
        *members(c_double, "boundary_value missing_marker"),
        *members(c_int32, "use_missing_marker input_type"),
        ("components", c_int64),
        *members(c_int32, "output_type weighted weight_type"),
        ("blank_bits", c_uint32),
        *members(c_int32, "warps_per_block weights_storage input_storage direct_only"),
    )


class Job(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("box", Box),
        *members(Field, "input weight blank"),
        *members(View, "result residual stress energy flux"),
        *members(c_void_p, "stream progress progress_user"),
    )


def call(name: str, *arguments: Any) -> None:
    """Calls paraconv_<name>, and raises its message if it fails."""
    error = create_string_buffer(512)
    if getattr(library, f"paraconv_{name}")(*arguments, error):
        raise RuntimeError(error.value.decode())


def create(stack: ExitStack, kind: str, *arguments: Any) -> c_void_p:
    """Makes a kernel, plan or context that lives as long as `stack`."""
    handle = c_void_p()
    call(f"{kind}_create", *arguments, byref(handle))
    stack.callback(getattr(library, f"paraconv_{kind}_destroy"), handle)
    return handle


def view_of(array: Any, address: int, memory: int) -> View:
    """A view of a NumPy or CuPy array that is indexed [z, y, x], with any strides."""
    strides = tuple(stride // array.itemsize for stride in reversed(array.strides))
    box = Box(end=array.shape[::-1])
    return View(address, TYPES.index(array.dtype.str), memory, box, strides, components=1)


def gaussian(context: c_void_p, source: View, result: View, sigma: float, stream: int = 0) -> None:
    """Smooths `source` into `result`, which has the same type."""
    kernel_options = KernelOptions(sizeof(KernelOptions), sigma=(sigma, sigma, sigma))
    plan_options = PlanOptions(
        sizeof(PlanOptions), domain=source.box, input_type=source.type, output_type=SAME_AS_INPUT
    )
    job = Job(sizeof(Job), source.box, Field(addressof(source), 1), result=result, stream=stream)
    with ExitStack() as stack:
        kernel = create(stack, "kernel", byref(kernel_options))
        plan = create(stack, "plan", kernel, byref(plan_options))
        call("execute", context, plan, byref(job), None)
