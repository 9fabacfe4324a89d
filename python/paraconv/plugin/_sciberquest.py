"""The two filters of the SciberQuest toolkit; see docs/sciberquest.md."""

from __future__ import annotations

from typing import Any

import numpy as np

from .. import c
from .._arrays import Array
from .._operations import convolve
from . import _data
from ._arrays import MAIN, ArrayFilter
from ._data import Result, Samples
from ._pipeline import Algorithm

TAGS = {"Gaussian": "gauss", "L.O.G.": "log", "Constant": "avg"}
SIGMA = 0.55  # on the toolkit's kernels, which all span -1 to 1


def _keep_only(names: list[str], grid: Any) -> None:
    for held, kept in ((grid.GetPointData(), names), (grid.GetCellData(), [])):
        for name in [held.GetArrayName(i) for i in range(held.GetNumberOfArrays())]:
            if name not in (*kept, _data.GHOSTS):
                held.RemoveArray(name)


class vtkSQImageGhosts(Algorithm):
    def results(self, data: Any, made: Any) -> list[Result]:
        if not self.settings["CopyAllArrays"]:
            _keep_only(self.settings["ArraysToCopy"], made)
        return []


class vtkSQKernelConvolution(ArrayFilter):
    def GetNumberOfCUDADevices(self) -> int:
        count = np.zeros(1, np.int32)
        c.function("gpu_count")(count.ctypes.data, None)
        return int(count[0])

    def boundaries(self) -> list[str]:
        return ["Crop"] * 3

    def chosen(self, cells: bool) -> list[str]:
        return [] if cells else self.settings["ArraysToFilter"]

    def named(self, name: str, port: str) -> tuple[Any, ...]:
        own = self.settings
        if own["ComputeResidual"] or own["ArraysToCopy"]:
            name += f"-{TAGS[own['KernelType']]}-{own['KernelWidth']}"
        return (name, MAIN) if port == "result" else (f"{name}-resid", ())

    def filtered(self, field: Array, samples: Samples, **more: Any) -> dict[str, Array]:
        kind, width = self.settings["KernelType"], self.settings["KernelWidth"]
        if kind not in TAGS or not isinstance(width, str):
            raise c.Error("The Kernel Type is unknown, or Width is not odd and from 3 to 39.")
        axes = [
            np.linspace(-1, 1, int(width)) if n > 1 else np.zeros(1) for n in samples.shape[::-1]
        ]
        scaled = sum(np.square(x) for x in np.ix_(*axes)) / SIGMA**2
        bell = np.exp(-scaled / 2)
        weights = {"Gaussian": bell, "L.O.G.": (scaled - 1) * bell, "Constant": bell**0}[kind]
        residual = bool(self.settings["ComputeResidual"])
        pair = convolve(field, weights, normalize=True, residual=residual, **self.options(samples))
        return dict(zip(("result", "residual"), pair if residual else [pair]))

    def results(self, data: Any, made: Any) -> list[Result]:
        _keep_only(self.settings["ArraysToCopy"], made)
        return super().results(data, made)
