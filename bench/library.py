"""ParaConv's C interface on CuPy and NumPy arrays, for the benchmark."""

import sys
from contextlib import ExitStack
from ctypes import (
    Structure,
    addressof,
    byref,
    c_char,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_void_p,
    sizeof,
)
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples" / "c_api"))
import paraconv_ctypes as pc

GAUSSIAN, BOX, LOG, CUSTOM, CUTOFF = 0, 1, 2, 5, 6
BOUNDARIES = {
    "Reflect": 0,
    "Mirror": 1,
    "Nearest": 2,
    "Periodic": 3,
    "Shared End": 4,
    "Constant": 5,
    "Crop": 6,
    "Renormalize": 7,
    "Antisymmetric": 8,
}
IGNORE = 1
SAME_AS_INPUT = pc.SAME_AS_INPUT
STRESS = 1
STORAGES = {"global": 1, "constant": 2, "texture": 3}
GPU, CPU = 1, 2


class ContextOptions(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *pc.members(c_int32, "device threads"),
        ("memory_limit", c_int64),
        ("placement", c_int32 * 4),
    )


class PlanOptions(pc.PlanOptions):
    _fields_ = (
        ("operation_name", c_char_p),
        ("outputs", c_void_p),
        ("output_count", c_int64),
        ("valid_range", c_double * 2),
        *pc.members(c_int32, "use_valid_range alpha difference_order profile_axis"),
        ("integration_sigma", c_double * 3),
        ("scales", c_double * 12),
        *pc.members(c_int32, "scale_count dark_vessels"),
        *pc.members(c_double, "frangi_alpha frangi_beta frangi_gamma"),
        ("iterations", c_int32),
    )


class Output(Structure):
    _fields_ = (("name", c_char_p), ("view", pc.View))


class Job(pc.Job):
    _fields_ = (
        ("inputs", c_void_p),
        ("input_count", c_int64),
        ("outputs", c_void_p),
        ("output_count", c_int64),
        *pc.members(c_void_p, "ranges tallies"),
    )


class KernelOptions(pc.KernelOptions):
    _fields_ = (("width_is_fwhm", c_int32),)


class PlanInfo(Structure):
    _fields_ = (("struct_size", c_size_t), ("output_domain", pc.Box))


class Report(Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        *pc.members(c_int32, "gpu threads met_missing saturated gpu_failed used_fft"),
        *pc.members(c_int64, "tiles bytes_uploaded memory_used"),
        ("seconds", c_double),
        *pc.members(c_char * 128, "device method"),
    )


@dataclass(frozen=True)
class Filter:
    """A kernel and plan options. Sizes are x, y, z; `weights` are indexed [z, y, x]."""

    shape: int = GAUSSIAN
    size: tuple[float, ...] = (1, 1, 1)
    weights: Any = None
    boundary: str = "Reflect"
    options: dict[str, Any] = field(default_factory=dict)
    truncate: float = 0  # the library's default
    world: bool = False  # sizes are in world units


def view_of(array: Any) -> pc.View:
    """A view of an array that is indexed [z, y, x] or [z, y, x, component]."""
    on_host = isinstance(array, np.ndarray)
    scalar = array if array.ndim == 3 else array[..., 0]
    address = array.ctypes.data if on_host else array.data.ptr
    view = pc.view_of(scalar, address, pc.HOST if on_host else pc.DEVICE)
    view.components = 1 if array.ndim == 3 else array.shape[3]
    view.component_stride = 1
    return view


def make_kernel(stack: ExitStack, spec: Filter) -> c_void_p:
    options = KernelOptions(
        sizeof(KernelOptions),
        spec.shape,
        spec.world,
        sigma=spec.size,
        width=spec.size,
        truncate=spec.truncate,
    )
    if spec.weights is not None:
        values = np.ascontiguousarray(spec.weights, dtype=np.float64)
        options.weights = pc.Weights(values.ctypes.data, values.shape[::-1], 3)
    return pc.create(stack, "kernel", byref(options))


class Run:
    """A plan and a job in a context of their own, ready to be executed many times."""

    def __init__(
        self,
        stack: ExitStack,
        spec: Filter,
        source: Any,
        outputs: dict[str, Any],
        device: int = GPU,
        memory_limit: int = 0,
        threads: int = 0,
    ) -> None:
        self.source = view_of(source)
        options = PlanOptions(
            sizeof(PlanOptions),
            domain=self.source.box,
            spacing=(1, 1, 1),
            boundary=(BOUNDARIES[spec.boundary],) * 3,
            input_type=self.source.type,
            components=self.source.components,
            **spec.options,
        )
        self.plan = pc.create(stack, "plan", make_kernel(stack, spec), byref(options))
        settings = ContextOptions(sizeof(ContextOptions), device, threads, memory_limit)
        self.context = pc.create(stack, "context", byref(settings))
        info = PlanInfo(sizeof(PlanInfo))
        pc.call("plan_describe", self.plan, byref(info))
        self.outputs = (Output * len(outputs))(
            *(Output(name.encode(), view_of(array)) for name, array in outputs.items())
        )
        sources = pc.Field(addressof(self.source), 1)
        self.job = Job(sizeof(Job), info.output_domain, sources)
        self.job.outputs, self.job.output_count = addressof(self.outputs), len(outputs)

    def __call__(self) -> None:
        """With device arrays, only queues the work on the default stream, as the peers do."""
        pc.call("execute", self.context, self.plan, byref(self.job), None)

    def reported(self) -> Report:
        report = Report(sizeof(Report))
        pc.call("execute", self.context, self.plan, byref(self.job), byref(report))
        return report
