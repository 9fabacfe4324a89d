"""xarray's DataArrays: their dimensions and coordinates give settings, and pass to the results."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from . import c
from ._arrays import Array, is_labelled
from ._meshes import Globe

Function = TypeVar("Function", bound=Callable[..., Array])
NAMES = {
    "longitude": ("degrees_east", {"lon", "longitude", "nav_lon"}),
    "latitude": ("degrees_north", {"lat", "latitude", "nav_lat"}),
}


def _coordinate(field: Array, kind: str) -> Array:
    unit, names = NAMES[kind]
    for name, values in field.coords.items():
        marks = values.attrs.get("standard_name"), values.attrs.get("units")
        if kind in marks or unit in marks or str(name).lower() in names:
            radians = str(values.attrs.get("units")).lower().startswith("rad")
            return values * (180 / np.pi) if radians else values
    raise c.Error(f"Kilometres need a {kind} among the coordinates. Add one, or give `mesh`.")


def _globe(field: Array) -> Globe:
    east, north = _coordinate(field, "longitude"), _coordinate(field, "latitude")
    if set(east.dims) != set(north.dims):
        return Globe(east, north)
    return Globe(east, north.transpose(*east.dims), stations=east.ndim == 1)


def _positions(field: Array, name: Any) -> Array:
    """Along a dimension, with times in seconds; None if it has no such coordinate."""
    values = field[name].values
    if name not in field.coords or values.dtype.kind not in "iufmM":
        return None
    return (values - values[:1]) / np.timedelta64(1, "s") if values.dtype.kind in "mM" else values


def check_alike(field: Array, other: Array) -> None:
    for name in set(field.indexes) & set(other.indexes):
        if not field.indexes[name].equals(other.indexes[name]):
            raise c.Error(f"The arrays differ in their coordinate {name!r}.")


def axis_number(field: Array, axis: Any) -> Any:
    return field.get_axis_num(axis) if isinstance(axis, str) and is_labelled(field) else axis


def aligned(field: Array, other: Array, without: Any = None) -> Array:
    """The data of `other`, along the dimensions of `field` but for one."""
    if not is_labelled(other):
        return other
    if not is_labelled(field):
        return other.data
    like = field if without is None else field.isel({field.dims[without]: 0}, drop=True)
    check_alike(like, other)
    return other.variable.set_dims(like.sizes).transpose(*like.dims).data


def settings_from(field: Array, options: dict[str, Any]) -> dict[str, Any]:
    options = dict(options)
    if options.get("units") == "km" and options.get("mesh") is None:
        options["mesh"] = _globe(field)
    channel = options["channel_axis"] = axis_number(field, options.get("channel_axis"))
    axes = options.get("axes")
    if axes is not None:
        axes = [axes] if isinstance(axes, (str, int)) else axes
        options["axes"] = [axis_number(field, axis) for axis in axes]
    named = getattr(options.get("mesh"), "dims", ())
    if named and set(named) <= set(field.dims):
        if axes is not None and {field.dims[a] for a in options["axes"]} != set(named):
            raise c.Error(f"The globe is filtered along {named}, and not along other `axes`.")
        options["axes"] = field.get_axis_num(named)
    if options.get("mesh") is not None or options.get("spacing") is not None:
        return options
    others = [name for name in field.dims if channel is None or name != field.dims[channel]]
    options["spacing"] = []
    for name in others if axes is None else [field.dims[a] for a in options["axes"]]:
        positions = _positions(field, name)
        if positions is None and options.get("units") == "world":
            raise c.Error(f"{name!r} has no numeric coordinate. Leave it out of `axes`.")
        options["spacing"].append(1 if positions is None or len(positions) < 2 else positions)
    options.setdefault("units", "samples")
    return options


def labelled(field: Array, name: str, values: Array, channel: int | None) -> Array:
    """Only a filtered field keeps the name and the attributes."""
    dims = list(field.dims)
    if channel is not None and (
        values.ndim < field.ndim or values.shape[channel] != field.shape[channel]
    ):
        field = field.isel({dims[channel]: 0}, drop=True)
        dims[channel : channel + 1] = [f"{name}_component"] * (values.ndim == len(dims))
    dims += [f"{name}_component"] * (values.ndim - len(dims))
    for dim, size in zip(dims, values.shape):
        cropped = field.sizes.get(dim, size) - size
        if cropped:
            field = field.isel({dim: slice(cropped // 2, cropped // 2 + size)})
    main = name == "result"
    title = field.name if main else name if field.name is None else f"{field.name}_{name}"
    return type(field)(values, field.coords, dims, title, field.attrs if main else None)


def keeps_labels(function: Function) -> Function:
    """For a filter whose result has the shape of its `input`."""

    @wraps(function)
    def wrapper(input: Array, *arguments: Any, **named: Any) -> Array:
        if not is_labelled(input):
            return function(input, *arguments, **named)
        result = function(input.data, *arguments, **named)
        return type(input)(result, input.coords, input.dims, input.name)

    return cast("Function", wrapper)
