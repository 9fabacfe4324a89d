"""The filters of `ndimage`: sums of chains of convolutions, under SciPy's rules for types."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from . import c
from ._arrays import TYPES, Array, Kind, kind_of, may_overlap
from ._jobs import run
from ._pieces import run_lazily
from ._plans import Task, Weights

MODES = {name: c.choice("boundary", name) for name in ("reflect", "mirror", "nearest", "constant")}
MODES["wrap"] = MODES["grid-wrap"] = c.choice("boundary", "periodic")
MODES["grid-mirror"], MODES["grid-constant"] = MODES["reflect"], MODES["constant"]
REALS = {np.dtype("f4"): "float", np.dtype("f8"): "double"}
CUSTOM = c.choice("shape", "custom")

Chain = tuple[Task, ...]


class Line(NamedTuple):
    """A convolution along one axis. `named` is a built-in kernel with the same taps, which is
    faster when wide: its shape, its `truncate` and its size."""

    axis: int
    mode: str
    taps: Array
    origin: int = 0
    named: tuple[str, float, float] | None = None


class Filter(NamedTuple):
    """The sum of its terms, or their root sum of squares, plus i times `imaginary`."""

    terms: tuple[Chain, ...]
    magnitude: bool = False
    imaginary: Chain = ()


def _task(axes: Any, modes: Any, weights: Weights | None, **kernel: Any) -> Task:
    for mode in modes:
        if not isinstance(mode, str) or mode not in MODES:
            raise c.Error(f"The mode {mode!r} is not supported. Choose from {', '.join(MODES)}.")
    options = (("boundary", tuple(MODES[mode] for mode in modes)),)
    return Task("convolve", ("result",), tuple(axes), None, tuple(kernel.items()), options, weights)


def check_origin(origin: int, size: int) -> None:
    if not 0 <= size // 2 + origin < size:
        raise c.Error(f"Invalid origin: it must lie within the {size} weights.")


def _joined(lines: list[Line]) -> Task:
    axes, modes, taps, origins, named = zip(*lines)
    if all(named) and len({each[:2] for each in named}) == 1:
        (shape, truncate, _), sizes = named[0], tuple(each[2] for each in named)
        shape = c.choice("shape", shape)
        return _task(axes, modes, None, shape=shape, truncate=truncate, sigma=sizes, width=sizes)
    weights = Weights(np.concatenate(taps).astype(float).tobytes(), tuple(map(len, taps)), True)
    return _task(axes, modes, weights, shape=CUSTOM, weights_origin=origins)


def separable(given: Iterable[Line], pads: bool) -> Chain:
    """SciPy pads anew before each axis. Where it `pads` with a value other than 0, that shows
    unless the taps sum to 1."""
    lines = list(given)
    apart = (
        pads
        and any(MODES.get(line.mode) == MODES["constant"] for line in lines)
        and any(abs(line.taps.sum() - 1) > 1e-14 for line in lines)
    )
    step = 1 if apart else 3
    return tuple(_joined(lines[i : i + step]) for i in range(0, len(lines), step))


def dense(weights: Array, axes: Any, modes: Any, origins: Any) -> Chain:
    """Axes along which there is one weight are not filtered."""
    wide = [k for k, size in enumerate(weights.shape) if size > 1]
    if len(wide) > 3:
        raise c.Error(f"The weights span {len(wide)} axes. At most three are filtered together.")
    values = Weights(weights.astype(float).tobytes(), tuple(weights.shape[k] for k in wide) or (1,))
    origins, axes = tuple(origins[k] for k in wide), [axes[k] for k in wide] or [0]
    modes = [modes[k] for k in wide] or modes[:1] or ["reflect"]
    return (_task(axes, modes, values, shape=CUSTOM, weights_origin=origins),)


@lru_cache(64)
def _typed(task: Task, cval: float, given: np.dtype[Any], wanted: np.dtype[Any]) -> Task:
    name = REALS.get(wanted, "same_as_input")
    assert wanted in REALS or wanted == given
    more = ("output_type", c.choice("output_type", name)), ("boundary_value", cval)
    return task._replace(options=(*task.options, *more))


def _convolve(task: Task, kind: Kind, field: Array, cval: float, dtype: Any, out: Array) -> Array:
    # To the library an axis of one sample is flat, but here the mode acts along it too.
    for a, rule in zip(task.axes, task.options[0][1]) if 1 in field.shape else ():
        if field.shape[a] == 1:
            first = kind.cast(field, np.dtype("f8")) if rule == MODES["constant"] else field
            second = kind.xp.full_like(first, cval) if rule == MODES["constant"] else first
            both = _convolve(
                task, kind, kind.xp.concatenate([first, second], a), cval, np.dtype("f8"), None
            )
            return converted(kind, both[(slice(None),) * a + (slice(1),)], dtype)
    task = _typed(task, cval, kind.dtype(field), dtype)
    if kind.lazy:
        return run_lazily(task, {"input": field})["result"]
    return run(task, {"input": field}, None, out)["result"]


def converted(kind: Kind, values: Array, dtype: np.dtype[Any]) -> Array:
    """Integers round and saturate."""
    if dtype.kind not in "biu" or kind.dtype(values).kind != "f":
        return kind.cast(values, dtype)
    if not kind.lazy and kind.xp.isnan(values).any():
        raise c.Error(f"A result is NaN, which {dtype} cannot hold.")
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    top = float(high) if float(high) <= high else np.nextafter(float(high), 0)
    wide = kind.cast(values, np.dtype("f8"))
    return kind.cast(kind.xp.clip(kind.xp.round(wide), float(low), top), dtype)


def _through(chain: Chain, kind: Kind, field: Array, cval: float, dtype: Any) -> Array:
    for task in chain:
        field = _convolve(task, kind, field, cval, dtype, None)
    return kind.cast(field, dtype)


def _general(spec: Filter, kind: Kind, field: Array, cval: Any, dtype: np.dtype[Any]) -> Array:
    """Nothing is rounded before the end."""
    given = kind.dtype(field)
    work = np.finfo(np.result_type(given, dtype, np.float32)).dtype
    parts = (
        [(field.real, cval.real), (field.imag, cval.imag)] if given.kind == "c" else [(field, cval)]
    )

    def filtered(chain: Chain) -> Array:
        real, *imaginary = (_through(chain, kind, kind.readable(a), b, work) for a, b in parts)
        return _complex(kind, real, *imaginary) if imaginary else real

    terms = map(filtered, spec.terms)
    total = kind.xp.sqrt(sum(a * a for a in terms)) if spec.magnitude else sum(terms, next(terms))
    if spec.imaginary:
        total = total + 1j * filtered(spec.imaginary)
    return converted(kind, total * 1 if total is field else total, dtype)


def _complex(kind: Kind, real: Array, imaginary: Array) -> Array:
    """Without products, which would carry a NaN from one part to the other."""
    dtype = np.promote_types(kind.dtype(real), np.complex64)
    if kind.lazy:
        return real + 1j * imaginary
    both = kind.cast(real, dtype)
    both.imag[...] = imaginary
    return both


def _output(output: Any, kind: Kind, field: Array, is_complex: bool) -> tuple[Any, Array]:
    """Its type, and the array if one is given."""
    if hasattr(output, "shape") and not isinstance(output, (type, np.dtype)):
        if kind_of(output) is not kind or kind.lazy:
            raise c.Error("`output` must be a type, or an array in memory of the input's kind.")
        if tuple(output.shape) != tuple(field.shape):
            raise c.Error("The output's shape is not the input's.")
        if not getattr(getattr(output, "flags", None), "writeable", True):
            raise c.Error("`output` is read-only.")
        dtype, out = kind.dtype(output), output
    else:
        dtype, out = kind.dtype(field) if output is None else np.dtype(output), None
        dtype = dtype if dtype.isnative else dtype.newbyteorder("=")
    if is_complex and dtype.kind != "c":
        if out is not None or isinstance(output, str):
            raise c.Error("The output must have a complex dtype.")
        if output is not None:
            warnings.warn("promoting specified output dtype to complex", stacklevel=4)
        dtype = np.promote_types(dtype, np.complex64)
    if dtype.kind not in "biufc":
        raise c.Error("The output must have a numeric dtype.")
    return dtype, out


def apply(spec: Filter, field: Array, output: Any, cval: Any) -> Array:
    kind = kind_of(field)
    given = kind.dtype(field)
    dtype, out = _output(output, kind, field, given.kind == "c" or bool(spec.imaginary))
    if isinstance(cval, (complex, np.complexfloating)) and given.kind != "c":
        raise c.Error("Cannot provide a complex-valued cval when the input is real.")
    cval = complex(cval) if given.kind == "c" else float(cval)
    shape, (chain, *others) = field.shape, spec.terms
    field = field if shape else field.reshape(1)
    single = len(chain) == 1 and not (others or spec.magnitude or spec.imaginary)
    if single and given in TYPES and (dtype == given or dtype in REALS):
        direct = out is not None and shape and kind.take(out) is out
        target = out if direct and not may_overlap(kind, field, out) else None
        result = _convolve(chain[0], kind, field, cval, dtype, target)
    else:
        result = _general(spec, kind, field, cval, dtype)
    result = result if shape else result.reshape(())
    if out is None or result is out:
        return result
    out[...] = result
    return out
