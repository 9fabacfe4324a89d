"""Brings every rank's output to the test, as NumPy arrays.

A Programmable Filter calls `ask` and `gather` on every rank, as a real consumer would.
"""

import dataclasses
import gc
import io
import pickle
import socket

import grids
import numpy as np
from vtkmodules.util import numpy_support
from vtkmodules.vtkCommonCore import vtkUnsignedCharArray
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Keys
from vtkmodules.vtkParallelCore import vtkMultiProcessController

CONTROLLER = vtkMultiProcessController.GetGlobalController()
RANK = CONTROLLER.GetLocalProcessId()
RANKS = CONTROLLER.GetNumberOfProcesses()


@dataclasses.dataclass
class Block:
    """A copy of a leaf. A surface has rows in place of fields, and no cell arrays."""

    positions: np.ndarray
    arrays: tuple  # of points and of cells, by name
    name: str = ""


def _positions(leaf):
    if leaf.IsA("vtkImageData"):
        indices = np.indices(grids.shape(leaf)).transpose(1, 2, 3, 0) + leaf.GetExtent()[::2]
        return indices * leaf.GetSpacing() + leaf.GetOrigin()
    if leaf.IsA("vtkRectilinearGrid"):
        return np.stack(np.meshgrid(*grids.coordinates(leaf), indexing="ij"), -1)
    return grids.to_numpy(leaf.GetPoints().GetData(), grids.shape(leaf))


def _block(leaf, name):
    if leaf.IsA("vtkPolyData"):
        rows = {
            n: numpy_support.vtk_to_numpy(leaf.GetPointData().GetArray(n))
            for n in grids.names(leaf)
        }
        return Block(numpy_support.vtk_to_numpy(leaf.GetPoints().GetData()), (rows, {}))
    arrays = tuple(
        {n: grids.field(leaf, n, c) for n in grids.names(leaf, c)} for c in (False, True)
    )
    return Block(_positions(leaf), arrays, name)


def blocks(data):
    """The leaves of a data object that have points."""
    leaves = [(data, "")]
    if data.IsA("vtkCompositeDataSet"):
        leaves, leaf = [], data.NewIterator()
        leaf.InitTraversal()
        while not leaf.IsDoneWithTraversal():
            name = leaf.GetCurrentMetaData().Get(data.NAME()) if leaf.HasCurrentMetaData() else ""
            leaves.append((leaf.GetCurrentDataObject(), name))
            leaf.GoToNextItem()
    return [_block(leaf, name) for leaf, name in leaves if leaf.GetNumberOfPoints()]


def host(_data):
    return [socket.gethostname()]


def ask(consumer, ghosts, extent):
    """Asks for ghost layers, and for a sub-extent if one is given."""
    request = consumer.GetInputInformation(0, 0)
    request.Set(Keys.UPDATE_NUMBER_OF_GHOST_LEVELS(), ghosts)
    if extent:
        request.Set(Keys.UPDATE_EXTENT(), extent, 6)


def gather(consumer, read=blocks):
    """Puts the blocks of all ranks into the consumer's table, on every rank."""
    gc.freeze()  # ParaView collects garbage after each script, which would take most of the time
    mine = pickle.dumps(read(consumer.GetInputDataObject(0, 0)))
    everyones = vtkUnsignedCharArray()
    CONTROLLER.AllGatherV(
        numpy_support.numpy_to_vtk(np.frombuffer(mine, np.uint8), True), everyones
    )
    everyones.SetName("blocks")
    consumer.GetOutputDataObject(0).AddColumn(everyones)


def unpack(table, ranks):
    """The blocks in a table from `gather`; none where the update failed."""
    column = table.GetColumnByName("blocks")
    stream = io.BytesIO(numpy_support.vtk_to_numpy(column).tobytes() if column else b"")
    return [block for _ in range(ranks if column else 0) for block in pickle.load(stream)]
