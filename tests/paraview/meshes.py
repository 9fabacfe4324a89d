"""Meshes as rows of samples, measured by VTK's own filters, and the direct sum over them."""

import dataclasses

import grids
import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import reference, vtkIdList, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkUnstructuredGrid
from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter

BOUND = 1e-5  # of the largest input
RADIUS = 6371
NO_SIZE = 1 | 8 | 32  # ghost, refined and hidden cells


@dataclasses.dataclass
class Samples:
    positions: np.ndarray
    sizes: np.ndarray  # a column for each dimension
    arrays: dict

    def __len__(self):
        return len(self.positions)

    def highest(self):
        """The sizes in the highest dimension that has any."""
        return self.sizes[:, np.flatnonzero(self.sizes.any(0))[-1]]


def leaves(data):
    if not data.IsA("vtkCompositeDataSet"):
        yield data
        return
    iterator = data.NewIterator()
    iterator.InitTraversal()
    while not iterator.IsDoneWithTraversal():
        yield iterator.GetCurrentDataObject()
        iterator.GoToNextItem()


def _centre(leaf, index):
    cell, parametric, centre = leaf.GetCell(index), [0.0] * 3, [0.0] * 3
    if cell.GetNumberOfPoints():
        part = reference(cell.GetParametricCenter(parametric))
        cell.EvaluateLocation(part, parametric, centre, [0.0] * cell.GetNumberOfPoints())
    return centre


def _measure(leaf, cells):
    bare = leaf.NewInstance()
    bare.CopyStructure(leaf)
    for data in (bare.GetPointData(), bare.GetCellData()):
        data.Initialize()
    measurer = vtkCellSizeFilter()
    measurer.SetInputData(bare)
    measurer.Update()
    found = measurer.GetOutput().GetCellData()
    names = ("VertexCount", "Length", "Area", "Volume")
    sizes = np.abs(np.stack([vtk_to_numpy(found.GetArray(name)) for name in names], 1))
    if ghosts := leaf.GetCellData().GetArray("vtkGhostType"):
        sizes[vtk_to_numpy(ghosts) & NO_SIZE != 0] = 0
    if cells:
        return np.array([_centre(bare, i) for i in range(len(sizes))]), sizes
    shares, ids = np.zeros((leaf.GetNumberOfPoints(), 4)), vtkIdList()
    for index, size in enumerate(sizes):
        bare.GetCellPoints(index, ids)
        corners = [ids.GetId(k) for k in range(ids.GetNumberOfIds())]
        np.add.at(shares, corners, size / max(1, len(corners)))
    shares[:, 0] = 1
    return np.array([leaf.GetPoint(i) for i in range(len(shares))]), shares


def rows(data, cells=False):
    """The samples of each leaf that has any."""
    found = []
    for leaf in leaves(data):
        if leaf.GetNumberOfCells() if cells else leaf.GetNumberOfPoints():
            stored = grids.attributes(leaf, cells)
            names = (name for name in grids.names(leaf, cells) if stored.GetArray(name))
            arrays = {name: vtk_to_numpy(stored.GetArray(name)).copy() for name in names}
            found.append(Samples(*_measure(leaf, cells), arrays))
    return found


def cell_rows(data):
    return rows(data, True)


def joined(parts):
    names = set.intersection(*(set(part.arrays) for part in parts))
    return Samples(
        np.concatenate([part.positions for part in parts]),
        np.concatenate([part.sizes for part in parts]),
        {name: np.concatenate([part.arrays[name] for part in parts]) for name in names},
    )


def samples(data, cells=False):
    return joined(rows(data, cells))


def probes(valid, count=200):
    """The indices of some valid samples."""
    indices = np.flatnonzero(valid)
    return indices[:: 1 + len(indices) // count]


def gaussian(sigma):
    return lambda offsets: np.exp(-0.5 * ((offsets / sigma) ** 2).sum(-1))


def direct(positions, weights, values, kernel, targets):
    """The mean of the values that are not NaN, under the kernel and the weights, at each target."""
    values = values.reshape(len(values), -1).astype(float)
    valid = ~np.isnan(values).any(1) & (weights > 0)
    sources, weights, values = positions[valid], weights[valid], values[valid]
    shares = (kernel(sources - positions[i]) * weights for i in targets)
    return np.array([share @ values / share.sum() for share in shares])


def assert_direct(found, name, kernel, weights=None, positions=None, result=None):
    """The result has the direct sum at valid samples, and NaN in the holes."""
    values, got = found.arrays[name], found.arrays[result or f"{name}_filtered"]
    holes = np.isnan(values.reshape(len(values), -1)).any(1)
    targets = np.union1d(probes(~holes), np.nanargmax(values.reshape(len(values), -1)[:, 0]))
    wanted = direct(
        found.positions if positions is None else positions,
        found.highest() if weights is None else weights,
        values,
        kernel,
        targets,
    )
    np.testing.assert_allclose(
        got[targets].reshape(wanted.shape), wanted, 0, BOUND * np.nanmax(np.abs(values))
    )
    np.testing.assert_array_equal(np.isnan(got.reshape(len(got), -1)).any(1), holes)


def on_globe(longitude, latitude, radius=RADIUS):
    lon, lat = np.radians(longitude), np.radians(latitude)
    return radius * np.stack(
        [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], -1
    )


def assert_ocean(found, name, sigma):
    """For cells on the unit sphere, where those that repeat count once."""
    positions = RADIUS * found.positions / np.linalg.norm(found.positions, axis=1)[:, None]
    first = np.unique(positions.round(4), axis=0, return_index=True)[1]
    weights = np.zeros(len(found))
    weights[first] = found.highest()[first]
    assert_direct(found, name, gaussian(sigma), weights, positions)


def add_arrays(grid, points=None, cells=None):
    for arrays, data in ((points, grid.GetPointData()), (cells, grid.GetCellData())):
        for name, values in (arrays or {}).items():
            array = numpy_to_vtk(np.ascontiguousarray(values), True)
            array.SetName(name)
            data.AddArray(array)
    return grid


def unstructured(positions, cells=(), **arrays):
    """`cells` are pairs of a type and its point ids, or for a polyhedron its stream of faces."""
    grid, nodes = vtkUnstructuredGrid(), vtkPoints()
    nodes.SetData(numpy_to_vtk(np.array(positions, float), True))
    grid.SetPoints(nodes)
    grid.Allocate(1)
    for kind, ids in cells:
        listed = vtkIdList()
        for each in ids:
            listed.InsertNextId(int(each))
        grid.InsertNextCell(kind, listed)
    return add_arrays(grid, arrays.get("points"), arrays.get("values"))
