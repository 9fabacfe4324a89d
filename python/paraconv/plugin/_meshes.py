"""A VTK data set as a mesh, in space or on the globe."""

from __future__ import annotations

from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes as Flags
from vtkmodules.vtkFiltersCore import vtkAppendFilter, vtkCellCenters
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

from .._arrays import Array
from .._meshes import Globe, Mesh, curvilinear_shares, directions, zone_sides
from ..c import Error
from . import _data
from ._data import Samples, flagged, needs_compiled

MEASURES = ("Length", "Area", "Volume")


def _through(algorithm: Any, data: Any) -> Any:
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()


def _bare(data: Any) -> Any:
    """Its points and cells alone, as an unstructured grid."""
    structure = data.NewInstance()
    structure.CopyStructure(data)
    for held in (structure.GetPointData(), structure.GetCellData()):
        held.Initialize()
    append = vtkAppendFilter()
    append.SetOutputPointsPrecision(append.DOUBLE_PRECISION)
    return _through(append, structure)


def _points_of(grid: Any) -> Array:
    return np.array(vtk_to_numpy(grid.GetPoints().GetData()), float)


def _measure(data: Any, grid: Any, cells: bool) -> tuple[Array, Array, Array, int]:
    """The samples' positions, their sizes or None, which are hidden, and the dimension."""
    points, count = _points_of(grid), grid.GetNumberOfCells()
    hidden = flagged(data, False, Flags.HIDDENPOINT, (len(points),))
    if not count:
        return points, None, hidden, 0
    corners = np.asarray(vtk_to_numpy(grid.GetCells().GetConnectivityArray()))
    counts = np.diff(vtk_to_numpy(grid.GetCells().GetOffsetsArray()))
    owners = np.repeat(np.arange(count), counts)
    absent = flagged(data, True, Flags.HIDDENCELL, (count,)) | (counts == 0)
    absent |= np.bincount(owners, hidden[corners], count) > 0
    idle = absent | flagged(data, True, Flags.DUPLICATECELL | Flags.REFINEDCELL, (count,))
    measured = _through(vtkCellSizeFilter(), grid)
    found = [counts, *(_data.read(measured, True, name, (count,))[:, 0] for name in MEASURES)]
    found = [np.where(idle, 0, np.abs(each)) for each in found]
    dimension = max((d for d, each in enumerate(found) if each.any()), default=0)
    sizes = found[dimension]
    if not cells:
        shares = np.bincount(corners, (sizes / np.maximum(counts, 1))[owners], len(points))
        return points, shares if dimension else None, hidden, dimension
    centres = np.zeros((count, 3))
    centres[counts > 0] = _points_of(_through(vtkCellCenters(), grid))
    return centres, sizes, absent, dimension


def _samples(
    positions: Array, sizes: Array, hidden: Array, normal: int = 2, **more: Any
) -> Samples:
    if hidden.any():
        positions[hidden] = positions[np.argmin(hidden)]
    options = {"mesh": Mesh(positions, sizes, **more), "axes": -2}
    return Samples((len(positions),), options | {"blank": hidden if hidden.any() else None}, normal)


def in_space(data: Any, cells: bool) -> Samples:
    positions, sizes, hidden, dimension = _measure(data, _bare(data), cells)
    bounds = data.GetBounds()
    flat = [a for a in range(3) if bounds[2 * a] == bounds[2 * a + 1]]
    normal = flat[0] if len(flat) == 1 else 2
    return _samples(positions, sizes, hidden, normal, dimensions=dimension, bounds=bounds)


def _regular(data: Any, cells: bool, radius: float) -> Samples:
    """Of a grid whose x and y are degrees. Each level is a field of its own."""
    east, north, _ = _data.coordinates_of(data)
    if min(len(east), len(north)) < 2:
        raise needs_compiled("A line on the globe")
    areas = None
    if cells:
        widths, heights, _ = zone_sides(east, north)
        areas = radius**2 * np.outer(heights, widths)
        steps = (np.diff(east) + 180) % 360 - 180 if len(east) > 2 else np.diff(east)
        east, north = east[:-1] + steps / 2, (north[1:] + north[:-1]) / 2
    shape, blank = _data.shape_of(data.GetExtent(), cells), _data.blanks_of(data, cells)
    if shape[0] == 1:
        shape, blank = shape[1:], None if blank is None else blank[0]
    globe = Globe(east, north, areas, radius=radius)
    return Samples(shape, {"mesh": globe, "axes": (-3, -2), "blank": blank})


def on_globe(data: Any, cells: bool, radius: float, longitude: str, latitude: str) -> Samples:
    if bool(longitude) != bool(latitude):
        raise Error("Choose both Longitude and Latitude, or neither.")
    if not longitude and _data.is_straight(data) and (_data.direction_of(data) == np.eye(3)).all():
        return _regular(data, cells, radius)
    grid = _bare(data)
    points = _points_of(grid)
    heights = np.linalg.norm(points, axis=1)
    level, shell = np.ptp(points[:, 2]) == 0, np.ptp(heights) <= 1e-5 * heights.max()
    if not (level or shell) or (longitude and _data.where(data, False, longitude)):
        raise needs_compiled("On the globe, a mesh of several heights or with degrees in its cells")
    if longitude:
        degrees = (_data.read(data, False, name, (len(points),)) for name in (longitude, latitude))
        points = directions(*(each[:, 0].astype(float) for each in degrees))
    else:
        points = directions(*points.T[:2]) if level else points / heights[:, None]
    grid.SetPoints(vtkPoints())
    grid.GetPoints().SetData(numpy_to_vtk(radius * points, deep=True))
    positions, sizes, hidden, dimension = _measure(data, grid, cells)
    if dimension == 3:
        raise needs_compiled("A volume on the globe")
    if not cells and dimension == 2 and _data.is_structured(data) and not hidden.any():
        plane = [n for n in _data.shape_of(data.GetExtent(), False) if n > 1]
        sizes = curvilinear_shares(positions.reshape(*plane, 3)).ravel()
    positions[~hidden] *= radius / np.linalg.norm(positions[~hidden], axis=1, keepdims=True)
    return _samples(positions, sizes, hidden, dimensions=dimension, on_globe=True)
