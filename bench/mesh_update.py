"""Times the filter's Update on an unstructured grid of graded hexahedra.

Runs under pvbatch, and prints one line of JSON.
"""

import argparse
import json
import statistics
import sys
import time
from typing import Any

import meshes
import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import VTK_HEXAHEDRON, vtkCellArray, vtkUnstructuredGrid


def hexahedra(side: int) -> vtkUnstructuredGrid:
    edges, row = meshes.graded_edges(side), side + 1
    z, y, x = np.meshgrid(edges, edges, edges, indexing="ij", copy=False)
    points, cells, grid = vtkPoints(), vtkCellArray(), vtkUnstructuredGrid()
    points.SetData(numpy_to_vtk(np.stack([x, y, z], -1).reshape(-1, 3)))
    floor = np.array([0, 1, row + 1, row])
    first = np.arange(row**3).reshape((row,) * 3)[:-1, :-1, :-1].reshape(-1, 1)
    cells.SetData(
        numpy_to_vtkIdTypeArray(np.arange(side**3 + 1) * 8, deep=True),
        numpy_to_vtkIdTypeArray(
            (first + np.concatenate([floor, floor + row * row])).ravel(), deep=True
        ),
    )
    grid.SetPoints(points)
    grid.SetCells(numpy_to_vtk(np.full(side**3, VTK_HEXAHEDRON, np.uint8)), cells)
    return grid


def time_step(grid: vtkUnstructuredGrid, seed: int) -> tuple[vtkUnstructuredGrid, Any]:
    values = np.random.default_rng(seed).random(grid.GetNumberOfCells(), dtype=np.float32)
    step, array = vtkUnstructuredGrid(), numpy_to_vtk(values)
    array.SetName("f")
    step.ShallowCopy(grid)
    step.GetCellData().AddArray(array)
    return step, values


def measure(side: int, device: str) -> dict[str, float]:
    source = simple.TrivialProducer()
    # ParaView scans what a proxy gives, so it is shown only a small mesh.
    source.GetClientSideObject().SetOutput(time_step(hexahedra(2), 0)[0])
    source.UpdatePipeline()
    smooth = simple.Convolution(Input=source, Units="World", Sigma=[2] * 3, Device=device)
    grid, algorithm = hexahedra(side), smooth.GetClientSideObject()

    def update_ms() -> float:
        start = time.perf_counter()
        algorithm.Update()
        return 1e3 * (time.perf_counter() - start)

    found, steps = {}, []
    for seed in range(4):
        step, values = time_step(grid, seed)
        source.GetClientSideObject().SetOutput(step)
        steps.append(update_ms())
    found["first, σ 2"], found["new time step, σ 2"] = steps[0], statistics.median(steps[1:])
    for sigma in (200, 20, 2):
        times = []
        for factor in (1.02, 1.01, 1):
            smooth.Sigma = [sigma * factor] * 3
            times.append(update_ms())
        found[f"new σ of {sigma}"] = statistics.median(times)
    result = vtk_to_numpy(algorithm.GetOutputDataObject(0).GetCellData().GetArray("f_filtered"))
    meshes.check(*meshes.graded_cells(side), values, result, 2)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("--device", default="GPU")
    parser.add_argument("--side", type=int, default=216)
    arguments = parser.parse_args()
    simple.LoadPlugin(arguments.plugin, ns=vars(simple))
    print(json.dumps(measure(arguments.side, arguments.device)), file=sys.__stdout__)


if __name__ == "__main__":
    main()
