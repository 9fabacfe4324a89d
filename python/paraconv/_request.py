"""From a function's arguments to a task, and from its outputs to the caller's kind of array."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

import numpy as np

from . import _labels, c
from ._arrays import Array, is_labelled, kind_of, may_overlap, on_host
from ._contexts import Device
from ._jobs import Hooks, run
from ._meshes import Mesh
from ._pieces import piece_of_rank, run_lazily
from ._plans import PER_AXIS, Task, Weights
from ._ranks import comm_of, gathered


class Options(TypedDict, total=False):
    """What every operation takes; docs/python.md describes them."""

    axes: int | str | Sequence[int | str] | None
    channel_axis: int | str | None
    spacing: Any
    units: str
    direction: Array
    centering: str
    mesh: Mesh | None
    boundary: str | Sequence[str]
    boundary_value: float
    missing: str
    marker: float | None
    valid_range: Sequence[float] | None
    weight: Array
    blank: Array
    dtype: Any
    device: str
    memory_limit: int
    threads: int
    direct_only: bool
    comm: Any
    start: Sequence[int] | None
    report: Callable[[Any], object] | None
    progress: Callable[[float], object] | None


class KernelOptions(Options, total=False):
    """And those that take a kernel."""

    sigma: Any
    width: Any
    fwhm: Any
    truncate: float
    normalize: bool
    kernel_spacing: Any


# Of a report: what changes a result and leaves no trace in it.
SILENT_FINDINGS = {
    "met_negative": "The negative values are taken as 0. If they are more than noise, add an "
    "offset first.",
    "lost_moments": "The second moments are too small beside the array's range to be exact on a "
    "mesh. Where regions lie on very different offsets, extract each and filter it alone; else "
    "widen the kernel.",
}


def warn_of(report: Any) -> None:
    for finding, text in SILENT_FINDINGS.items():
        if getattr(report, finding):
            warnings.warn(text, stacklevel=8)


def per_axis(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if isinstance(value, (int, float, str)) or not np.iterable(value):
        return (value,) * count
    if isinstance(value, Mapping):
        raise c.Error(f"`{name}` takes one value, or a list in the order of `axes`.")
    values = tuple(value)
    if len(values) != count:
        raise c.Error(f"`{name}` has {len(values)} entries, for {count} axes.")
    return values


def axis_within(axis: Any, ndim: int) -> int:
    number = operator.index(axis)
    if not -ndim <= number < ndim:
        raise c.Error(f"Axis {axis} is out of range for an array of {ndim} axes.")
    return number % ndim


def axes_within(axes: Any, ndim: int) -> tuple[int, ...]:
    numbers = tuple(axis_within(axis, ndim) for axis in (axes if np.iterable(axes) else [axes]))
    if len(set(numbers)) < len(numbers):
        raise c.Error("The axes must be unique.")
    return numbers


def plain(values: Array, like: Array = None) -> Array:
    """A masked array's holes become NaN."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.where(values.mask, np.full(1, np.nan, "f4"), values.data)
    elif isinstance(getattr(values, "_meta", None), np.ma.MaskedArray):  # Dask's masked chunks
        values = values.map_blocks(plain, meta=plain(values._meta))
    kind = kind_of(values if like is None else like)
    return kind.readable(kind.take(values, like))


class Request:
    """A field with the options that all operations share."""

    def __init__(self, field: Array, options: Any, known: Any = KernelOptions) -> None:
        for name in options.keys() - known.__annotations__.keys():
            raise TypeError(f"There is no option {name!r} here.")
        self.given, self.options = field, dict(options)
        if "units" in options:
            units = c.spelled(options["units"])
            self.options["units"] = "km" if units in ("kilometres", "kilometers") else units
        if is_labelled(field):
            field, self.options = field.data, _labels.settings_from(field, self.options)
        self.field, self.kind, get = plain(field), kind_of(field), self.options.get
        self.mesh: Mesh | None = get("mesh")
        self.comm = comm_of(self.options)
        channel = get("channel_axis")
        self.channel = None if channel is None else axis_within(channel, self.field.ndim)
        self.axes = self._choose_axes(get("axes"))
        self.count = len(self.axes) if not self.mesh else self.mesh.coordinates
        self.units = get(
            "units", "samples" if get("spacing") is None and not self.mesh else "world"
        )
        if self.units == "km" and not (self.mesh and self.mesh.on_globe):
            raise c.Error("Kilometres need `mesh=Globe(...)`, or an xarray with longitudes.")
        self.world = c.choice("units", "world" if self.units == "km" else self.units)

    def _choose_axes(self, given: Any) -> tuple[int, ...]:
        shape = tuple(self.field.shape)
        axes = tuple(a for a in range(len(shape)) if a != self.channel)
        if given is not None:
            axes = axes_within(given, len(shape))
        elif self.mesh:
            axes = axes[-len(self.mesh.shape) :]
        elif self.channel is None and shape[2:] in ((3,), (4,)) and min(shape[:2]) > 16:
            message = "The last axis is filtered too. If it holds colours, give channel_axis=-1."
            warnings.warn(message, stacklevel=5)
        if self.channel in axes:
            raise c.Error("The channel axis cannot be among `axes`.")
        if self.mesh and tuple(shape[a] for a in axes) != self.mesh.shape:
            raise c.Error(
                f"The mesh has the shape {self.mesh.shape}, and the field {shape}. Give `axes` or "
                "`channel_axis` to say which are the mesh's."
            )
        if not 1 <= len(axes) <= 3 and not self.mesh:
            raise c.Error(
                f"One to three axes can be filtered together, not {len(axes)}. Give `axes` or "
                "`channel_axis`."
            )
        return axes

    def members(self, members: dict[str, Any]) -> tuple[tuple[str, Any], ...]:
        return tuple(
            (name, per_axis(name, value, self.count) if name in PER_AXIS else value)
            for name, value in members.items()
        )

    def kernel(self, kernel: Any, **members: Any) -> dict[str, Any]:
        """The members of a task that give its kernel, from a name or from weights."""
        get = self.options.get
        sizes = {name: get(name) for name in ("sigma", "width", "fwhm") if get(name) is not None}
        if get("truncate") == 0:
            raise c.Error("`truncate` must be greater than 0.")
        if not isinstance(kernel, str):
            if sizes:
                raise c.Error(f"`{next(iter(sizes))}` does not size a kernel of weights.")
            return self._weights(on_host(kernel), members)
        shape = c.choice("shape", kernel)
        gaussian = "gaussian" in kernel.lower()
        if len(sizes) != 1 or not (gaussian or "width" in sizes):
            wanted = "one of `sigma`, `width` and `fwhm`" if gaussian else "`width` alone"
            raise c.Error(f"The kernel {kernel!r} is sized by {wanted}.")
        ((name, size),) = sizes.items()
        members["sigma" if name == "sigma" else "width"] = size
        members |= {"sigma_from_width": name != "sigma", "width_is_fwhm": name == "fwhm"}
        members |= {"shape": shape, "units": self.world, "truncate": get("truncate", 4)}
        return {"kernel": self.members(members)}

    def _weights(self, weights: Array, members: dict[str, Any]) -> dict[str, Any]:
        if weights.ndim != len(self.axes) or weights.dtype.kind not in "biuf":
            raise c.Error(f"The weights must be real, and have the {len(self.axes)} filtered axes.")
        members.setdefault("normalize", self.options.get("normalize", False))
        if self.options.get("kernel_spacing") is not None:
            members["weights_spacing"] = self.options["kernel_spacing"]
        members["shape"] = c.choice("shape", "custom")
        values = Weights(weights.astype(float).tobytes(), weights.shape)
        return {"kernel": self.members(members), "weights": values}

    def _output_type(self) -> int:
        if self.options.get("dtype") is None:
            return c.choice("output_type", "automatic")
        names = {self.kind.dtype(self.field): "same_as_input"}
        names |= {np.dtype("f4"): "float", np.dtype("f8"): "double"}
        if np.dtype(self.options["dtype"]) not in names:
            raise c.Error("`dtype` must be float32, float64 or the input's own.")
        return c.choice("output_type", names[np.dtype(self.options["dtype"])])

    def _spacing(self) -> tuple[Any, ...]:
        if self.options.get("spacing") is None:
            return ()
        steps, spacing = [], self.options["spacing"]
        if len(self.axes) == 1 and np.ndim(spacing) == 1 and len(spacing) > 1:
            spacing = [spacing]
        for a, step in zip(self.axes, per_axis("spacing", spacing, self.count)):
            values, size = on_host(step, float), self.field.shape[a]
            points = size + c.choice("centering", self.options.get("centering", "points"))
            if values.ndim and (values.shape != (points,) or self.comm is not None):
                raise c.Error(f"Axis {a} needs a step, or without `comm` {points} coordinates.")
            steps.append(values.tobytes() if values.ndim else float(values))
        return tuple(steps)

    def one_sample(self) -> Array:
        """In the units of sizes, along each of a grid's axes."""
        steps = self._spacing() if self.world else ()
        means = [np.diff(np.frombuffer(s)).mean() if isinstance(s, bytes) else s for s in steps]
        return np.abs(means or [1] * self.count)

    def _direction(self) -> tuple[float, ...]:
        if self.options.get("direction") is None:
            return ()
        given, whole = on_host(self.options["direction"], float), np.eye(3)
        if given.size not in (9, self.count**2):
            raise c.Error("`direction` must be a square matrix with a column for each axis.")
        side = int(given.size**0.5)
        whole[:side, :side] = given.reshape(side, side)
        return tuple(whole.ravel())

    def task(self, operation: str, outputs: Any, parts: dict[str, Any], **members: Any) -> Task:
        get = self.options.get
        rules = per_axis("boundary", get("boundary", "reflect"), self.count)
        members |= {
            "boundary": [c.choice("boundary", rule) for rule in rules],
            "boundary_value": get("boundary_value", 0),
            "centering": c.choice("centering", get("centering", "points")),
            "missing": c.choice("missing", get("missing", "propagate")),
            "output_type": self._output_type(),
            "direct_only": get("direct_only", False),
        }
        if get("marker") is not None:
            members |= {"use_missing_marker": True, "missing_marker": get("marker")}
        if get("valid_range") is not None:
            members |= {"use_valid_range": True, "valid_range": tuple(get("valid_range", ()))}
        choice = c.choice("device", get("device", "automatic"))
        components = 1 if self.channel is None else self.field.shape[self.channel]
        on_globe = bool(self.mesh and self.mesh.on_globe)
        vector = components in (2, 3) or operation not in ("convolve", "variance", "derivatives")
        parts = parts | {"east_north": bool(parts.get("east_north") and on_globe and vector)}
        return Task(
            *(operation, tuple(outputs), self.axes, self.channel),
            options=self.members(members),
            spacing=self._spacing(),
            direction=self._direction(),
            device=Device(choice, get("memory_limit", 0), get("threads", 0)),
            mesh=self.mesh,
            **parts,
        )

    def _inputs(self, field: Array) -> dict[str, Array]:
        """All have the field's axes."""
        inputs, xp = {"input": field}, self.kind.xp
        shape = tuple(n for a, n in enumerate(field.shape) if a != self.channel)
        for name in ("weight", "blank"):
            if self.options.get(name) is not None:
                array = plain(_labels.aligned(self.given, self.options[name], self.channel), field)
                if name == "blank":
                    array = self.kind.cast(array != 0, np.dtype("u1"))
                array = xp.broadcast_to(array, shape)
                channel = self.channel
                inputs[name] = (
                    array if channel is None else array[(slice(None),) * channel + (None,)]
                )
        return inputs

    def _run(self, task: Task, inputs: dict[str, Array], out: Array, hooks: Hooks) -> Any:
        if self.kind.lazy:
            if out is not None or self.comm is not None or hooks.changes is not None:
                raise c.Error("A Dask array takes no `out`, no `comm` and no `return_changes`.")
            return run_lazily(task, inputs)
        if self.comm is not None and self.mesh:
            gathered(self.comm)
            self.mesh.handle(task.device)
        elif self.comm is not None:
            piece = piece_of_rank(self.comm, task, inputs["input"], self.options.get("start"))
            return run(task, inputs, piece, out, hooks._replace(comm=self.comm))
        if out is not None and any(may_overlap(self.kind, out, a) for a in inputs.values()):
            inputs = {name: 1 * array for name, array in inputs.items()}
        return run(task, inputs, None, out, hooks)

    def _run_on_mesh(self, task: Task, inputs: dict[str, Array], hooks: Hooks) -> Any:
        """The mesh's axes become one, in front."""
        xp, count = self.kind.xp, len(self.axes)
        front = tuple(range(count))
        others = [a for a in range(self.field.ndim) if a not in self.axes]
        channel = None if self.channel is None else 1 + others.index(self.channel)
        shape = tuple(self.field.shape[a] for a in self.axes)
        flat = {}
        for name, array in inputs.items():
            moved = xp.moveaxis(array, self.axes, front)
            flat[name] = moved.reshape(int(np.prod(shape)), *moved.shape[count:])
        results = self._run(task._replace(axes=(0,), channel=channel), flat, None, hooks)
        if task.operation == "sweep":
            return results
        for name, array in results.items():
            whole = array.reshape(*shape, *array.shape[1:])
            gap = self.channel if whole.ndim < self.field.ndim else None
            axes = tuple(a - (gap is not None and a > gap) for a in self.axes)
            results[name] = xp.moveaxis(whole, front, axes)
        return results

    def run(self, task: Task, field: Array = None, out: Array = None, **more: Any) -> Any:
        """On the request's field, or on one made from it."""
        inputs = self._inputs(self.field if field is None else field)
        watched = self.mesh or task.operation == "deconvolution"
        report = self.options.get("report", warn_of if watched else None)
        hooks = Hooks(None, report, self.options.get("progress"), **more)
        wrapped = is_labelled(out) or isinstance(out, np.ma.MaskedArray)
        if out is not None and (self.mesh or kind_of(out) is not self.kind or wrapped):
            raise c.Error("`out` must be a plain array of the field's kind, and takes no mesh.")
        if out is not None and not getattr(getattr(out, "flags", None), "writeable", True):
            raise c.Error("`out` is read-only.")
        if self.mesh:
            return self._run_on_mesh(task, inputs, hooks)
        return self._run(task, inputs, out, hooks)

    def labelled(self, results: dict[str, Array]) -> dict[str, Array]:
        if not is_labelled(self.given):
            return results
        return {n: _labels.labelled(self.given, n, a, self.channel) for n, a in results.items()}
