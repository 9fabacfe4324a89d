"""A VTK data set's arrays, and a structured one's geometry, in the package's terms."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.numpy_interface.dataset_adapter import numpyTovtkDataArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import VTK_BIT, VTK_ID_TYPE, vtkUnsignedCharArray
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes as Flags

from .._arrays import Array
from ..c import Error

GHOSTS = "vtkGhostType"
NOT_FIELDS = {GHOSTS, "vtkValidPointMask", "vtkOriginalPointIds", "vtkOriginalCellIds"}
XYZ = (-2, -3, -4)  # among the axes [z, y, x, component]
STRAIGHT = ("vtkImageData", "vtkRectilinearGrid")
PAIRS = ("XX", "YY", "ZZ", "XY", "YZ", "XZ")


class Samples(NamedTuple):
    """The points or the cells. `normal` is the world's axis that a planar vector lacks."""

    shape: tuple[int, ...]
    options: dict[str, Any]
    normal: int = 2


class Result(NamedTuple):
    cells: bool
    name: str
    values: Array  # [samples' axes, component]
    roles: tuple[int, ...] = ()
    components: tuple[str | None, ...] = ()


def needs_compiled(what: str) -> Error:
    return Error(f"{what} needs the compiled ParaConv plugin: see its docs/installation.md.")


def is_straight(data: Any) -> bool:
    return any(map(data.IsA, STRAIGHT))


def is_structured(data: Any) -> bool:
    return is_straight(data) or bool(data.IsA("vtkStructuredGrid"))


def label(cells: bool, name: str) -> str:
    return f'{"cell" if cells else "point"} array "{name}"'


def fields_of(data: Any, cells: bool) -> dict[str, Any]:
    """The arrays that can be filtered."""
    held = data.GetAttributes(cells)
    ids = [held.GetGlobalIds(), held.GetPedigreeIds()]
    arrays = filter(None, (held.GetArrayName(i) for i in range(held.GetNumberOfArrays())))
    found = {name: held.GetArray(name) for name in arrays if name not in NOT_FIELDS}
    return {
        name: array
        for name, array in found.items()
        if array is not None
        and array.GetDataType() != VTK_ID_TYPE
        and all(array is not i for i in ids)
    }


def where(data: Any, cells: bool, name: str) -> bool:
    """A selector that was given a bare name says points, wherever the array is."""
    held, other = data.GetAttributes(cells), data.GetAttributes(not cells)
    return cells != bool(other.HasArray(name) and not held.HasArray(name))


def read(data: Any, cells: bool, name: str, shape: tuple[int, ...]) -> Array:
    array = data.GetAttributes(cells).GetArray(name)
    if array is None:
        raise Error(f"The input has no {label(cells, name)}.")
    count, found = int(np.prod(shape)), array.GetNumberOfTuples()
    if found < count:
        raise Error(
            f"The grid asks for {count} values in its {label(cells, name)}, but there are {found}."
        )
    if array.GetDataType() == VTK_BIT:
        bits, array = array, vtkUnsignedCharArray()
        array.DeepCopy(bits)
    return np.asarray(vtk_to_numpy(array))[:count].reshape(*shape, array.GetNumberOfComponents())


def flagged(data: Any, cells: bool, bits: int, shape: tuple[int, ...]) -> Array:
    if not data.GetAttributes(cells).HasArray(GHOSTS):
        return np.broadcast_to(False, shape)
    return read(data, cells, GHOSTS, shape)[..., 0] & bits > 0


def shape_of(extent: Any, cells: bool) -> tuple[int, ...]:
    return tuple(max(extent[2 * a + 1] - extent[2 * a] + (not cells), 1) for a in (2, 1, 0))


def blanks_of(data: Any, cells: bool) -> Array:
    """Of a structured grid, or None. A cell with a hidden corner is hidden."""
    if not any(data.GetAttributes(kind).HasArray(GHOSTS) for kind in (False, cells)):
        return None
    hidden = flagged(data, False, Flags.HIDDENPOINT, shape_of(data.GetExtent(), False))
    if cells:
        shape, points = shape_of(data.GetExtent(), True), hidden
        hidden = flagged(data, True, Flags.HIDDENCELL | Flags.REFINEDCELL, shape)
        ends = [(slice(n), slice(-n, None)) for n in shape]
        for corner in itertools.product(*ends):
            hidden = hidden | points[corner]
    return hidden if hidden.any() else None


def direction_of(data: Any) -> Array:
    if not data.IsA("vtkImageData"):
        return np.eye(3)
    return np.reshape(data.GetDirectionMatrix().GetData(), (3, 3))


def coordinates_of(data: Any) -> list[Array]:
    """Of the points, along each of the grid's own axes."""
    if data.IsA("vtkRectilinearGrid"):
        axes = data.GetXCoordinates(), data.GetYCoordinates(), data.GetZCoordinates()
        return [np.array(vtk_to_numpy(axis), float) for axis in axes]
    extent = data.GetExtent()
    indices = [np.arange(extent[2 * a], extent[2 * a + 1] + 1.0) for a in range(3)]
    if not data.IsA("vtkImageData"):
        return indices
    origin = np.linalg.solve(direction_of(data), data.GetOrigin())
    return [origin[a] + data.GetSpacing()[a] * indices[a] for a in range(3)]


def spacing_of(data: Any) -> Any:
    if data.IsA("vtkImageData"):
        return data.GetSpacing()
    return [x if len(x) > 1 else 1 for x in coordinates_of(data)]


def on_grid(data: Any, cells: bool) -> Samples:
    extent, direction = data.GetExtent(), direction_of(data)
    options = {"axes": XYZ, "spacing": spacing_of(data), "direction": direction}
    options |= {"centering": "cells" if cells else "points", "blank": blanks_of(data, cells)}
    shape = shape_of(extent, cells)
    flat = [a for a in range(3) if shape[2 - a] == 1]
    normal = 2 - np.argmax(np.abs(direction[::-1, flat[0]])) if len(flat) == 1 else 2
    return Samples(shape, options, int(normal))


def with_normal(vector: Array, samples: Samples) -> Array:
    return np.insert(vector, samples.normal, 0, -1) if vector.shape[-1] == 2 else vector


def add_results(output: Any, results: list[Result]) -> None:
    """The first that suits a role becomes the active array."""
    taken = set()
    for cells, name, values, roles, components in results:
        count, held = values.shape[-1], output.GetAttributes(cells)
        array = numpyTovtkDataArray(np.ascontiguousarray(values).reshape(-1, count), name)
        for k, component in enumerate(components if len(components) == count else ()):
            array.SetComponentName(k, component)
        held.AddArray(array)
        for role in roles:
            suits = count in {Flags.VECTORS: (3,), Flags.TENSORS: (6, 9)}.get(role, (count,))
            if suits and (cells, role) not in taken:
                held.SetActiveAttribute(name, role)
                taken.add((cells, role))
