"""Plans and jobs through `paraconv.c`, where the caller holds the outputs and the tuning."""

from contextlib import ExitStack
from ctypes import addressof, byref
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from paraconv import c

GAUSSIAN, BOX, LOG, CUSTOM, CUTOFF = (
    c.choice("shape", name)
    for name in ("gaussian", "box", "laplacian_of_gaussian", "custom", "spectral_cutoff")
)
IGNORE, FILL = c.choice("missing", "ignore"), c.choice("missing", "fill")
SAME_AS_INPUT = c.choice("output_type", "same_as_input")
STRESS = c.choice("operation", "subfilter_stress")
STORAGES = {name: c.choice("storage", name) for name in ("global", "constant", "texture")}
GPU, CPU = c.choice("device", "gpu"), c.choice("device", "cpu")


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


def view_of(array: Any) -> Any:
    """A view of a NumPy or CuPy array that is indexed [z, y, x] or [z, y, x, component]."""
    on_host = isinstance(array, np.ndarray)
    view = c.new("view", data=array.ctypes.data if on_host else array.data.ptr, memory=not on_host)
    view.type, view.box.end = c.choice("type", array.dtype.name), array.shape[2::-1]
    view.stride = tuple(step // array.itemsize for step in array.strides[2::-1])
    view.components, view.component_stride = (*array.shape, 1)[3], 1
    return view


def create(stack: ExitStack, kind: str, *arguments: Any) -> c.Handle:
    handle = c.Handle(kind, *arguments)
    stack.callback(handle.close)
    return handle


def make_kernel(spec: Filter) -> c.Handle:
    options = c.new("kernel_options", shape=spec.shape, units=spec.world, truncate=spec.truncate)
    options.sigma = options.width = spec.size
    if spec.weights is not None:
        values = np.ascontiguousarray(spec.weights, dtype=np.float64)
        options.weights = c.new("weights", values=values.ctypes.data, size=values.shape[::-1])
    return c.Handle("kernel", byref(options))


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
        weight: Any = None,
    ) -> None:
        self.source = view_of(source)
        options = c.new("plan_options", domain=self.source.box, spacing=(1, 1, 1), **spec.options)
        options.boundary = (c.choice("boundary", spec.boundary),) * 3
        options.input_type, options.components = self.source.type, self.source.components
        self.job = c.new("job", input=(addressof(self.source), 1))
        if weight is not None:
            self.weight = view_of(weight)
            options.weighted, options.weight_type = True, self.weight.type
            self.job.weight = (addressof(self.weight), 1)
        self.plan = create(stack, "plan", make_kernel(spec), byref(options))
        settings = c.new(
            "context_options", device=device, threads=threads, memory_limit=memory_limit
        )
        self.context = create(stack, "context", byref(settings))
        info = c.new("plan_info")
        c.call("plan_describe", self.plan, byref(info))
        listed = [(name.encode(), view_of(array)) for name, array in outputs.items()]
        self.outputs = (c.struct("output") * len(listed))(*listed)
        self.job.box = info.output_domain
        self.job.outputs, self.job.output_count = addressof(self.outputs), len(outputs)

    def __call__(self) -> None:
        """With device arrays, only queues the work on the default stream, as the peers do."""
        c.call("execute", self.context, self.plan, byref(self.job), None)

    def reported(self) -> Any:
        report = c.new("report")
        c.call("execute", self.context, self.plan, byref(self.job), byref(report))
        return report
