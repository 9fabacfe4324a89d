"""xarray's DataArrays: their dimensions and coordinates give settings, and pass to the results."""

from __future__ import annotations

from typing import Any

from . import c
from ._arrays import Array, is_labelled
from ._meshes import Globe

NAMES = {
    "longitude": ("degrees_east", {"lon", "longitude", "nav_lon"}),
    "latitude": ("degrees_north", {"lat", "latitude", "nav_lat"}),
}


def _coordinate(field: Array, kind: str) -> Array:
    unit, names = NAMES[kind]
    for name, values in field.coords.items():
        marks = values.attrs.get("standard_name"), values.attrs.get("units")
        if kind in marks or unit in marks or str(name).lower() in names:
            return values
    raise c.Error(f"Kilometres need a {kind} among the coordinates. Add one, or give `mesh`.")


def _globe(field: Array) -> tuple[Globe, tuple[Any, ...]]:
    east, north = _coordinate(field, "longitude"), _coordinate(field, "latitude")
    if set(east.dims) != set(north.dims):
        return Globe(east.values, north.values), (*north.dims, *east.dims)
    places = east.values, north.transpose(*east.dims).values
    return Globe(*places, stations=east.ndim == 1), east.dims


def axis_number(field: Array, axis: Any) -> Any:
    return field.get_axis_num(axis) if isinstance(axis, str) and is_labelled(field) else axis


def aligned(field: Array, other: Array, without: Any = None) -> Array:
    """The data of `other`, along the dimensions of `field` but for one."""
    if not is_labelled(other):
        return other
    if not is_labelled(field):
        return other.data
    like = field if without is None else field.isel({field.dims[without]: 0}, drop=True)
    for name in set(like.indexes) & set(other.indexes):
        if not like.indexes[name].equals(other.indexes[name]):
            raise c.Error(f"The arrays differ in their coordinate {name!r}.")
    return other.variable.set_dims(like.sizes).transpose(*like.dims).data


def settings_from(field: Array, options: dict[str, Any]) -> dict[str, Any]:
    options = dict(options)
    if options.get("units") == "km" and options.get("mesh") is None:
        options["mesh"], options["axes"] = _globe(field)
    channel = options["channel_axis"] = axis_number(field, options.get("channel_axis"))
    axes = options.get("axes")
    if axes is not None:
        axes = [axes] if isinstance(axes, (str, int)) else axes
        options["axes"] = [axis_number(field, axis) for axis in axes]
    if options.get("mesh") is not None or options.get("spacing") is not None:
        return options
    others = [name for name in field.dims if channel is None or name != field.dims[channel]]
    options["spacing"] = []
    for name in others if axes is None else [field.dims[a] for a in options["axes"]]:
        numeric = name in field.coords and field[name].dtype.kind in "iuf"
        if not numeric and options.get("units") == "world":
            raise c.Error(f"{name!r} has no numeric coordinate. Leave it out of `axes`.")
        options["spacing"].append(field[name].values if numeric and field.sizes[name] > 1 else 1)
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
