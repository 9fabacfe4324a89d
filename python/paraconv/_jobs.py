"""Running a task on arrays in memory. A thread keeps its last jobs, and only rebinds their data."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable
from ctypes import addressof, byref
from typing import Any, NamedTuple

import numpy as np

from . import c
from ._arrays import TYPES, Array, Kind, kind_of
from ._contexts import context, mpi_context, own, transport_and_context
from ._plans import Plan, Shape, Task, plan_for
from ._ranks import gathered

MOST_JOBS = 16
PROGRESS = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_double)


class Piece(NamedTuple):
    """Where arrays lie in a larger one. They may reach across its edges, as if it repeated."""

    whole: Shape
    start: Shape
    begin: Shape  # of what is to be computed
    end: Shape


class Hooks(NamedTuple):
    comm: Any = None
    report: Callable[[Any], object] | None = None
    progress: Callable[[float], object] | None = None
    changes: Array = None
    version: int = 0


NO_HOOKS = Hooks()


def _stretches(start: int, count: int, period: int) -> list[tuple[int, int, int]]:
    """The offset of each in the array, and its begin and end in the domain."""
    ends = [(max(start, s), min(start + count, s + period), s) for s in (0, -period, period)]
    return [(low - start, low - shift, high - shift) for low, high, shift in ends if low < high]


class Port:
    """The views of one array, and their offsets from its address."""

    def __init__(self, job: Job, shape: Shape, strides: Shape, dtype: Any, start: Shape) -> None:
        """The array has the input's axes, and then one for its components."""
        layout = job.plan.layout
        self.loops = [strides[a] for a in layout.loops]
        steps = [0 if a is None else strides[a] for a in layout.grid]
        stretches = [
            [(0, 0, 1)] if a is None else _stretches(start[a], shape[a], job.whole[a])
            for a in layout.grid
        ]
        parts = list(itertools.product(*stretches))
        self.views = (c.struct("view") * len(parts))()
        self.bound = []
        for view, part in zip(self.views, parts):
            offsets, view.box.begin, view.box.end = zip(*part)
            view.type, view.memory = TYPES[dtype], job.gpu is not None
            view.stride = tuple(step // dtype.itemsize for step in steps)
            view.components, view.component_stride = shape[-1], strides[-1] // dtype.itemsize
            self.bound.append((view, sum(i * step for i, step in zip(offsets, steps))))


class Job:
    def __init__(
        self, task: Task, inputs: dict[str, Array], piece: Piece | None, out: Array, kind: Kind
    ) -> None:
        field = inputs["input"]
        shape, strides = tuple(field.shape), kind.strides(field)
        origin = (0,) * len(shape)
        fastest = list(range(len(shape)))[::-1]
        if piece is None:  # else all pieces share one order
            piece = Piece(shape, origin, origin, shape)
            fastest.sort(key=lambda a: (shape[a] == 1, abs(strides[a])))
        types = tuple((name, kind.dtype(array)) for name, array in inputs.items())
        self.whole, self.gpu, self.fastest = piece.whole, kind.gpu(field), fastest
        self.plan: Plan = plan_for(task, piece.whole, tuple(fastest), types)
        self.begin = tuple(map(max, piece.begin, self.plan.begin))
        ends = map(min, piece.end, self.plan.end)
        self.sizes = tuple(max(end - begin, 0) for begin, end in zip(self.begin, ends))
        self.loops = list(np.ndindex(*(shape[a] for a in self.plan.layout.loops)))
        self.job = c.new("job")
        for axis, a in enumerate(self.plan.layout.grid):
            self.job.box.begin[axis] = 0 if a is None else self.begin[a]
            self.job.box.end[axis] = 1 if a is None else self.begin[a] + self.sizes[a]
        self.reference = byref(self.job)
        self.ports = [self._add_input(name, a, piece.start, kind) for name, a in inputs.items()]
        self.outputs = (c.struct("output") * len(task.outputs))()
        self.job.outputs, self.job.output_count = addressof(self.outputs), len(self.outputs)
        self.blanks: list[tuple[Shape, Any, Shape | None]] = []
        for name, output in zip(task.outputs, self.outputs):
            output.name = name.encode()
            if task.operation != "sweep":
                self._add_output(name, output, out, kind)

    def _port(self, shape: Shape, strides: Shape, axis: int | None, *more: Any) -> Port:
        count, step = (1, 0) if axis is None else (shape[axis], strides[axis])
        if len(shape) < len(self.whole):
            gap = self.plan.layout.component
            shape, strides = (*shape[:gap], 1, *shape[gap:]), (*strides[:gap], 0, *strides[gap:])
        return Port(self, (*shape, count), (*strides, step), *more)

    def _add_input(self, name: str, array: Array, start: Shape, kind: Kind) -> Port:
        axis = self.plan.layout.component if name == "input" else None
        port = self._port(tuple(array.shape), kind.strides(array), axis, kind.dtype(array), start)
        setattr(self.job, name, (addressof(port.views), len(port.views)))
        return port

    def _add_output(self, name: str, output: Any, out: Array, kind: Kind) -> None:
        """A new array lies in memory as the input does."""
        shape, axis = self.plan.output_shape(name, self.sizes)
        dtype, gap = self.plan.ports[name][0], self.plan.layout.component
        order = [*range(len(self.sizes), len(shape)), *self.fastest]
        if gap is not None and axis is None:
            order = [a - (a > gap) for a in order if a != gap]
        steps = dtype.itemsize * np.cumprod([1, *(shape[a] for a in order)])
        strides = tuple(int(steps[order.index(a)]) for a in range(len(shape)))
        if out is not None and not self.blanks:
            if tuple(out.shape) != shape or kind.dtype(out) != dtype:
                raise c.Error(f"`out` must have the shape {shape} and the type {dtype}.")
            strides = kind.strides(out)
        moves = None if order == sorted(order, reverse=True) else tuple(order[::-1])
        self.blanks.append((tuple(shape[a] for a in order[::-1]), dtype, moves))
        port = self._port(shape, strides, axis, dtype, self.begin)
        if port.bound:
            output.view = port.views[0]
            port.bound = [(output.view, 0)]
        self.ports.append(port)

    def execute(self, task: Task, hooks: Hooks) -> None:
        report = c.new("report") if hooks.report else None
        last = (self.plan.handle, self.reference, report and byref(report))
        comm = task.mesh.comm if task.mesh else hooks.comm
        if comm is not None:
            gathered(comm)
        if task.mesh:
            with task.mesh.lock:
                first = transport_and_context(task.device, self.gpu, task.mesh.comm)
                c.call("mesh_execute", *first, task.mesh.handle(task.device), *last)
        elif hooks.comm is not None:
            c.call("mpi_execute", mpi_context(task.device, hooks.comm), *last)
        else:
            c.call("execute", context(task.device, self.gpu), *last)
        if hooks.report:
            hooks.report(report)


def _job_for(task: Task, inputs: dict[str, Array], piece: Any, out: Array, kind: Kind) -> Job:
    arrays = inputs.items() if out is None else (*inputs.items(), ("out", out))
    forms = [(name, a.shape, kind.strides(a), a.dtype, kind.gpu(a)) for name, a in arrays]
    key = (task, piece, *forms)
    job = own.jobs.pop(key, None)
    if job is None:
        if len({form[-1] for form in forms}) > 1:
            raise c.Error("The arrays must lie on one device.")
        job = Job(task, inputs, piece, out, kind)
    own.jobs[key] = job
    if len(own.jobs) > MOST_JOBS:
        del own.jobs[next(iter(own.jobs))]
    return job


def _tallies(job: Job, task: Task) -> dict[str, Any]:
    """For each output, the first plane and the bytes of a tally for each."""
    profile = dict(task.options).get("profile_axis")
    axis = task.axes[profile - 1] if profile else None
    first, count = (0, 1) if axis is None else (job.begin[axis], job.sizes[axis])
    shape = (count, ctypes.sizeof(c.struct("tally")) // 8)
    return {name: (first, np.zeros(shape, np.int64)) for name in task.outputs}


def _callback(progress: Callable[[float], object], raised: list[BaseException]) -> Any:
    """An exception cannot pass through C, so it cancels the job and is kept."""

    def called(_: Any, done: float) -> bool:
        try:
            return progress(done) is True
        except BaseException as error:
            raised.append(error)
            return True

    return PROGRESS(called)


def run(
    task: Task,
    inputs: dict[str, Array],
    piece: Piece | None = None,
    out: Array = None,
    hooks: Hooks = NO_HOOKS,
) -> dict[str, Array]:
    """`out` takes the first output."""
    field = inputs["input"]
    kind = kind_of(field)
    job = _job_for(task, inputs, piece, out, kind)
    made = [] if out is None else [out]
    for shape, dtype, moves in job.blanks[len(made) :]:
        array = kind.empty(shape, dtype, field)
        made.append(kind.xp.moveaxis(array, tuple(range(len(shape))), moves) if moves else array)
    results = dict(zip(task.outputs, made))
    if task.operation == "sweep":
        results = _tallies(job, task)
        places = np.array([tallies.ctypes.data for _, tallies in results.values()], np.uintp)
        job.job.tallies = places.ctypes.data
    if 0 in job.sizes and hooks.comm is None and not task.mesh:
        return results
    if job.gpu is not None:
        job.job.stream = kind.stream(field)
    raised: list[BaseException] = []
    callback = _callback(hooks.progress, raised) if hooks.progress else None
    job.job.progress = callback and ctypes.cast(callback, ctypes.c_void_p)
    job.job.changes = None if hooks.changes is None else hooks.changes.ctypes.data
    addresses = [kind.address(array) for array in (*inputs.values(), *made)]
    for index in job.loops:
        for port, address in zip(job.ports, addresses):
            if index:
                address += sum(i * step for i, step in zip(index, port.loops))
            for view, offset in port.bound:
                view.data, view.version = address + offset, hooks.version
        try:
            job.execute(task, hooks)
        finally:
            if raised:
                raise raised[0]
    return results


def release() -> None:
    """Frees the calling thread's buffers, on the host and the GPU, and all kept plans."""
    own.contexts.clear()
    own.jobs.clear()
    plan_for.cache_clear()
