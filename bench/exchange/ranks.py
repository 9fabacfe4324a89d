"""Prints a table row: the time and bytes of a Gaussian's halo exchange on these ranks."""

import math
import os
import re
import statistics

from paraview import servermanager, simple
from vtkmodules.vtkCommonExecutionModel import vtkExtentTranslator

SIDE = 256
RADIUS = 4
UPDATES = 15
FLOAT_BYTES = 4


def halo_bytes(rank: int, ranks: int) -> int:
    """The bytes within RADIUS of a rank's piece, less the piece."""
    translator = vtkExtentTranslator()
    translator.SetWholeExtent([0, SIDE - 1] * 3)
    translator.SetNumberOfPieces(ranks)
    translator.SetPiece(rank)
    sizes = []
    for layers in (RADIUS, 0):
        translator.SetGhostLevel(layers)
        translator.PieceToExtent()
        extent = translator.GetExtent()
        sizes.append(math.prod(extent[i + 1] - extent[i] + 1 for i in (0, 2, 4)))
    return int(FLOAT_BYTES * (sizes[0] - sizes[1]))


def column(lines: list[str], key: str) -> list[float]:
    """One figure of each rank's report."""
    return [float(re.findall(rf"; {key} ([\d.]+)", line)[0]) for line in lines]


def main() -> None:
    """Changes sigma a little for each update, which keeps the radius."""
    simple.LoadPlugin(os.environ["PARACONV_PLUGIN"], remote=True, ns=vars(simple))
    ranks = servermanager.ActiveConnection.GetNumberOfDataPartitions()
    wavelet = simple.Wavelet(WholeExtent=[0, SIDE - 1] * 3)
    smooth = simple.Convolution(Input=wavelet, PointDataArrays=["RTData"])
    times = []
    for update in range(UPDATES + 1):
        smooth.Sigma = [1 + update / 1000] * 3
        smooth.UpdatePipeline()
        output = smooth.GetClientSideObject().GetOutputDataObject(0)
        report = output.GetFieldData().GetAbstractArray("ConvolutionReport")
        lines = [report.GetValue(rank) for rank in range(ranks)]
        times.append(max(column(lines, "exchange")))
    received = column(lines, "received")
    ratio = max(got / halo_bytes(rank, ranks) for rank, got in enumerate(received))
    time = statistics.median(times[1:])
    print(f"| {ranks} | {time:.2f} | {min(received):,.0f} | {max(received):,.0f} | {ratio:.3f} |")


main()
