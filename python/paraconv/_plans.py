"""A task, which is an operation with its settings, and its plan for arrays of one shape."""

from __future__ import annotations

import ctypes
import re
from ctypes import addressof, byref
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from . import c
from ._arrays import TYPES
from ._contexts import AUTOMATIC, Device

if TYPE_CHECKING:
    from ._meshes import Mesh

Members = tuple[tuple[str, Any], ...]
Shape = tuple[int, ...]

# These members have an entry for each of a task's axes.
PER_AXIS = {"sigma", "width", "derivative_order", "weights_origin", "weights_spacing"}
PER_AXIS |= {"boundary", "integration_sigma"}
# These operations leave an axis alone where their kernel has no size along it.
TAKE_BATCHES = ("convolve", "variance")
MOST_INTERLEAVED, MOST_COMPONENTS = 9, 65535


class Weights(NamedTuple):
    """Doubles in C's order over a task's axes, or a line for each of them, end to end."""

    values: bytes
    shape: Shape
    are_lines: bool = False


class Task(NamedTuple):
    operation: str
    outputs: tuple[str, ...]
    axes: Shape  # the array's axes that are filtered, in the order of the world's
    channel: int | None
    kernel: Members
    options: Members
    weights: Weights | None = None
    spacing: tuple[float | bytes, ...] = ()  # for each axis: a step, or coordinates
    direction: tuple[float, ...] = ()
    device: Device = AUTOMATIC
    mesh: Mesh | None = None
    east_north: bool = False


class Layout(NamedTuple):
    """Which of an array's axes are the library's x, y and z, and its components."""

    grid: tuple[int | None, ...]
    component: int | None
    loops: Shape  # the others


def lay_out(task: Task, shape: Shape, fastest: Shape, plain: bool) -> Layout:
    """Axes that are not filtered take the spare places, so that few jobs are needed."""
    spare = [a for a in fastest if a not in task.axes and a != task.channel]
    grid, component = set(task.axes), task.channel
    if task.operation in TAKE_BATCHES:
        free = plain and component is None and not dict(task.options).get("last_component_is_alpha")
        if free and spare and spare[0] == fastest[0] and shape[spare[0]] <= MOST_INTERLEAVED:
            component, free = spare.pop(0), False
        while spare and len(grid) < 3 and not task.mesh:
            grid.add(spare.pop(0))
        if free and spare and shape[spare[0]] <= MOST_COMPONENTS and not task.mesh:
            component = spare.pop(0)
    ordered: list[int | None] = [a for a in fastest if a in grid]
    return Layout((*ordered, None, None, None)[:3], component, tuple(spare))


def _triples(members: Members, places: list[int | None]) -> dict[str, Any]:
    def triple(values: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(0 if w is None or w >= len(values) else values[w] for w in places)

    return {name: triple(value) if name in PER_AXIS else value for name, value in members}


def _kernel(task: Task, places: list[int | None]) -> c.Handle:
    options = c.new("kernel_options", **_triples(task.kernel, places))
    if task.weights:
        shape, values = task.weights.shape, np.frombuffer(task.weights.values)
        if task.weights.are_lines:
            lines = np.split(values, np.cumsum(shape)[:-1])
            values = np.concatenate([[1] if w is None else lines[w] for w in places])
        else:
            values = values.reshape(shape).transpose([w for w in places if w is not None]).T.copy()
        size = tuple(1 if w is None else shape[w] for w in places)
        options.weights = c.new("weights", values=values.ctypes.data, size=size)
        options.weights_are_lines = task.weights.are_lines
    return c.Handle("kernel", byref(options))


def _set_geometry(options: Any, task: Task, places: list[int | None]) -> None:
    unused = [w for w in range(3) if w not in places]
    columns = [unused.pop(0) if w is None else w for w in places]
    turn = np.reshape(task.direction, (3, 3)) if task.direction else np.eye(3)
    options.direction = tuple(turn[:, columns].ravel())
    for axis, w in enumerate(places):
        step = task.spacing[w] if task.spacing and w is not None else 1
        if isinstance(step, bytes):
            options.coordinates[axis] = ctypes.cast(ctypes.c_char_p(step), ctypes.c_void_p)
        else:
            options.spacing[axis] = step
    if options.profile_axis:
        options.profile_axis = 1 + places.index(options.profile_axis - 1)


class Plan:
    """`types` names the inputs. `begin` and `end` are those of the outputs, along each axis."""

    def __init__(self, task: Task, shape: Shape, fastest: Shape, types: Members) -> None:
        self.layout = layout = lay_out(task, shape, fastest, len(types) == 1)
        self.components = 1 if layout.component is None else shape[layout.component]
        places = [task.axes.index(a) if a in task.axes else None for a in layout.grid]
        places = [0, 1, 2] if task.mesh else places
        dtypes = dict(types)
        names = (ctypes.c_char_p * len(task.outputs))(*(name.encode() for name in task.outputs))
        options = c.new("plan_options", **_triples(task.options, places))
        options.operation_name = task.operation.encode()
        options.outputs, options.output_count = addressof(names), len(names)
        options.domain.end = tuple(1 if a is None else max(shape[a], 1) for a in layout.grid)
        options.input_type, options.components = TYPES[dtypes["input"]], self.components
        options.weighted, options.blank_bits = "weight" in dtypes, 0xFF * ("blank" in dtypes)
        options.weight_type = TYPES.get(dtypes.get("weight", dtypes["input"]))
        try:
            kernel = _kernel(task, places)
            if task.mesh:
                mesh = task.mesh.handle(task.device)
                self.handle = c.Handle("mesh_plan", mesh, kernel, byref(options), task.east_north)
            else:
                _set_geometry(options, task, places)
                self.handle = c.Handle("plan", kernel, byref(options))
        except c.Error as error:
            raise c.Error(str(error) if task.mesh else self._in_arrays_terms(error)) from None
        self._describe(shape)

    def _in_arrays_terms(self, error: c.Error) -> str:
        def name(match: re.Match[str]) -> str:
            return f"axis {self.layout.grid['xyz'.index(match[1])]}"

        return re.sub(r"(?:axis |(?<=along ))([xyz])\b", name, str(error))

    def _describe(self, shape: Shape) -> None:
        info = c.new("plan_info")
        c.call("plan_describe", self.handle, byref(info))
        ports = (c.struct("port") * info.output_count).from_address(info.outputs)
        dtypes = {number: dtype for dtype, number in TYPES.items()}
        self.ports = {p.name.decode(): (dtypes[p.type], p.components) for p in ports}
        self.is_global = bool(info.is_global)
        self.begin, self.end, self.halo = [0] * len(shape), list(shape), [0] * len(shape)
        for axis, a in enumerate(self.layout.grid):
            if a is not None and shape[a]:
                self.begin[a] = info.output_domain.begin[axis]
                self.end[a] = info.output_domain.end[axis]
                self.halo[a] = max(info.halo_below[axis], info.halo_above[axis])

    def output_shape(self, name: str, sizes: Shape) -> tuple[Shape, int | None]:
        """From the sizes along the input's axes. Also gives the axis of its components."""
        axis, count = self.layout.component, self.ports[name][1]
        if axis is None:
            return (sizes, None) if count == 1 else ((*sizes, count), len(sizes))
        if count == 1 and self.components > 1:
            return (*sizes[:axis], *sizes[axis + 1 :]), None
        return (*sizes[:axis], count * bool(self.components), *sizes[axis + 1 :]), axis


plan_for = lru_cache(16)(Plan)
