"""Times updates of many blocks and of many arrays. Runs under pvbatch, and prints one line of JSON.

Under `mpiexec pvbatch --sym` the ranks take the blocks in turns, and the slowest rank counts.
"""

import argparse
import itertools
import json
import statistics
import sys
import time
from typing import Any

import numpy as np
from paraview import simple
from scipy import ndimage
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet
from vtkmodules.vtkParallelCore import vtkMultiProcessController

CONTROLLER = vtkMultiProcessController.GetGlobalController()
RANK, RANKS = CONTROLLER.GetLocalProcessId(), CONTROLLER.GetNumberOfProcesses()
CELLS = 16  # along a block's edge
RADIUS = 4


def blocks_of(field: Any, cuts: tuple[int, ...], names: list[str]) -> vtkMultiBlockDataSet:
    """The field, indexed [z, y, x], under each name in blocks that share planes of points."""
    composite = vtkMultiBlockDataSet()
    composite.SetNumberOfBlocks(int(np.prod(cuts)))
    sizes = (np.array(field.shape) - 1) // cuts
    for number, place in enumerate(itertools.product(*map(range, cuts))):
        if number % RANKS != RANK:
            continue
        first, last = sizes * place, sizes * place + sizes
        block = vtkImageData()
        block.SetExtent(np.stack([first, last], -1)[::-1].ravel().tolist())
        values = field[tuple(map(slice, first, last + 1))].ravel()
        for name in names:
            array = numpy_to_vtk(values, deep=True)
            array.SetName(name)
            block.GetPointData().AddArray(array)
        composite.SetBlock(number, block)
    return composite


def small_source() -> Any:
    """ParaView scans what a proxy gives, so the blocks go to the algorithms directly."""
    source = simple.TrivialProducer()
    source.GetClientSideObject().SetOutput(blocks_of(np.zeros((2, 2, 2)), (1, 1, 1), ["f0"]))
    source.UpdatePipeline()
    return source


def update_ms(algorithm: Any, ghosts: int, repeats: int = 5) -> float:
    times = []
    for _ in range(2 + repeats):
        algorithm.Modified()
        CONTROLLER.Barrier()
        start = time.perf_counter()
        algorithm.UpdatePiece(RANK, RANKS, ghosts)
        CONTROLLER.Barrier()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[2:])


def check(output: Any, field: Any, name: str) -> None:
    """Compares the corner of this rank's first block with SciPy."""
    block = output.GetBlock(RANK)
    result = vtk_to_numpy(block.GetPointData().GetArray(f"{name}_filtered"))
    corner = result.reshape(block.GetDimensions()[::-1])[: CELLS + 1, : CELLS + 1, : CELLS + 1]
    x = block.GetExtent()[0]
    given = field[: CELLS + 1 + RADIUS, : CELLS + 1 + RADIUS, : x + CELLS + 1 + RADIUS]
    expected = ndimage.gaussian_filter(given.astype(float), 1)[: CELLS + 1, : CELLS + 1, x:]
    np.testing.assert_allclose(corner, expected[..., : CELLS + 1], rtol=0, atol=1e-5)


def convolution_ms(field: Any, cuts: tuple[int, ...], arrays: int, device: str) -> float:
    names = [f"f{i}" for i in range(arrays)]
    proxy = simple.Convolution(Input=small_source(), Device=device)
    proxy.PointDataArrays = names
    algorithm = proxy.GetClientSideObject()
    algorithm.SetInputDataObject(blocks_of(field, cuts, names))
    ms = update_ms(algorithm, ghosts=int(RANKS > 1))
    check(algorithm.GetOutputDataObject(0), field, names[-1])
    simple.Delete(proxy)
    return ms


def measure(device: str) -> dict[str, float]:
    field = np.random.default_rng(1).random((16 * CELLS + 1,) * 3, dtype=np.float32)
    found = {}
    if RANKS == 1:
        proxy = simple.PassArrays(Input=small_source(), PointDataArrays=["f0"])
        passing = proxy.GetClientSideObject()
        passing.SetInputDataObject(blocks_of(field, (16, 16, 16), ["f0"]))
        found["Pass Arrays, 256³ in 4096 blocks"] = update_ms(passing, 0)
        found["256³ in 1 block"] = convolution_ms(field, (1, 1, 1), 1, device)
        found["256³ in 4096 blocks"] = convolution_ms(field, (16, 16, 16), 1, device)
    for cuts in ((4, 10, 10), (16, 25, 10)):
        part = np.resize(field, np.multiply(cuts, CELLS) + 1)
        found[f"{np.prod(cuts)} blocks"] = convolution_ms(part, cuts, 1, device)
    pair = field[: CELLS + 1, : CELLS + 1, : 2 * CELLS + 1]
    for arrays in (100, 1000):
        found[f"{arrays} arrays"] = convolution_ms(pair, (1, 1, 2), arrays, device)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("--device", default="GPU")
    arguments = parser.parse_args()
    simple.LoadPlugin(arguments.plugin, ns=vars(simple))
    found = measure(arguments.device)
    suffix = f", {RANKS} ranks with ghosts" if RANKS > 1 else ""
    if RANK == 0:
        print(json.dumps({case + suffix: ms for case, ms in found.items()}), file=sys.__stdout__)


if __name__ == "__main__":
    main()
