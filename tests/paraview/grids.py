"""Turns NumPy arrays into VTK grids and back.

A field is indexed [x, y, z] or [x, y, z, component], so NumPy's axes match the filter's triples.
"""

import numpy as np
from vtkmodules import vtkCommonCore
from vtkmodules.util import numpy_support
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkRectilinearGrid, vtkStructuredGrid


def row(values, axis=0, dtype=None):
    """A field that runs along one axis and is flat on the others."""
    shape = [1, 1, 1]
    shape[axis] = -1
    return np.asarray(values, dtype).reshape(shape)


def to_vtk(name, field, soa=False):
    """A VTK array with a copy of the field, interleaved or with one buffer per component."""
    field = np.asarray(field)
    tuples = field.reshape(*field.shape[:3], -1).transpose(2, 1, 0, 3)
    tuples = np.ascontiguousarray(tuples).reshape(-1, tuples.shape[3])
    array = numpy_support.numpy_to_vtk(tuples, deep=True)
    if soa:
        interleaved = array
        array = vtkCommonCore.vtkSOADataArrayTemplate[field.dtype.name]()
        array.DeepCopy(interleaved)
    array.SetName(name)
    return array


def _point_counts(points, cells):
    """The grid's dimensions. An axis of one cell is flat, unless point arrays say otherwise."""
    if points:
        return np.shape(next(iter(points.values())))[:3]
    return tuple(n + (n > 1) for n in np.shape(next(iter(cells.values())))[:3])


def _fill(grid, counts, start, points, cells, soa):
    grid.SetExtent(
        [i for first, n in zip(start, counts, strict=True) for i in (first, first + n - 1)]
    )
    for attributes, fields in ((grid.GetPointData(), points), (grid.GetCellData(), cells)):
        for name, field in (fields or {}).items():
            # VTK takes a ghost array only if it is interleaved.
            attributes.AddArray(to_vtk(name, field, soa and name != "vtkGhostType"))
    return grid


def image(points=None, cells=None, spacing=(1, 1, 1), origin=(0, 0, 0), start=(0, 0, 0), soa=False):
    """Image data with the point and cell arrays of two dictionaries; its extent begins at start."""
    grid = _fill(vtkImageData(), _point_counts(points, cells), start, points, cells, soa)
    grid.SetSpacing(spacing)
    grid.SetOrigin(origin)
    return grid


def rectilinear(coordinates, points=None, cells=None, start=(0, 0, 0), soa=False):
    """A rectilinear grid on three lists of point coordinates."""
    grid = _fill(vtkRectilinearGrid(), [len(c) for c in coordinates], start, points, cells, soa)
    for letter, values in zip("XYZ", coordinates, strict=True):
        getattr(grid, f"Set{letter}Coordinates")(to_vtk(letter, row(values, dtype=float)))
    return grid


def curvilinear(positions, points=None, cells=None, start=(0, 0, 0), soa=False):
    """A structured grid whose points lie at positions[x, y, z, :]."""
    grid = _fill(vtkStructuredGrid(), positions.shape[:3], start, points, cells, soa)
    nodes = vtkCommonCore.vtkPoints()
    nodes.SetData(to_vtk("Points", positions))
    grid.SetPoints(nodes)
    return grid


def shape(grid, cells=False):
    """The number of points, or of cells, along x, y and z."""
    extent = grid.GetExtent()
    return tuple(max(1, extent[2 * a + 1] - extent[2 * a] + (not cells)) for a in range(3))


def to_numpy(array, counts):
    """A copy of a VTK array as a field; one component has no axis of its own."""
    field = numpy_support.vtk_to_numpy(array).reshape(*counts[::-1], -1).transpose(2, 1, 0, 3)
    return np.array(field if field.shape[3] > 1 else field[..., 0])


def attributes(grid, cells=False):
    """The grid's point data or cell data."""
    return grid.GetCellData() if cells else grid.GetPointData()


def names(grid, cells=False):
    """The names of the point or cell arrays, in order."""
    data = attributes(grid, cells)
    return [data.GetArrayName(i) for i in range(data.GetNumberOfArrays())]


def field(grid, name, cells=False):
    """A copy of a point or cell array as a field."""
    array = attributes(grid, cells).GetArray(name)
    if array is None:
        raise AssertionError(f"no array {name!r} among {names(grid, cells)}")
    return to_numpy(array, shape(grid, cells))


def coordinates(grid):
    """The point coordinates of a rectilinear grid along x, y and z."""
    arrays = (grid.GetXCoordinates(), grid.GetYCoordinates(), grid.GetZCoordinates())
    return [np.array(numpy_support.vtk_to_numpy(array), float) for array in arrays]
