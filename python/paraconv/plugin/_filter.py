"""From the properties that the filters share to the package's options."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from .. import c
from .._arrays import Array
from .._request import SILENT_FINDINGS
from . import _data, _meshes
from ._data import Samples
from ._pipeline import Algorithm

Options = dict[str, Any]
FINDINGS = {
    "met_missing": "The input has missing values (NaN), which spread over the kernel's box. To "
    "filter around them, set Missing Values to Ignore or Fill, with a smoothing kernel.",
    "without_slope": "The kernel reaches no neighbour of some samples along some direction, so "
    "their gradient is NaN. Widen it.",
    **SILENT_FINDINGS,
    "saturated": "Values saturated at the limits of their integer type. Output Type Automatic "
    "keeps them.",
    "gpu_failed": "The GPU failed, so the CPU was used.",
}


def parsed_weights(text: str, shape: tuple[int, ...]) -> Array:
    """Indexed [x, y, z]. Those of one or two levels lie along the grid's first non-flat axes."""
    weights, raw = c.new("weights"), text.encode()
    c.call("weights_parse", raw, len(raw), ctypes.byref(weights))
    size, levels = tuple(weights.size), weights.levels
    values = np.frombuffer(ctypes.string_at(weights.values, 8 * int(np.prod(size))))
    c.function("weights_free")(ctypes.byref(weights))
    order = sorted(range(3), key=lambda a: shape[-1 - a] == 1 and levels in (1, 2))
    return values.reshape(size[::-1]).T.transpose(np.argsort(order))


class Filter(Algorithm):
    """An algorithm that convolves. `filtered` calls the package."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.kept: dict[bool, tuple[Any, Samples]] = {}
        self.met_marker = False

    def execute(self, given: Any, output: Any) -> None:
        self.met_marker = False
        super().execute(given, output)
        if self.settings.get("UseMissingMarker") and not self.met_marker:
            self.warn(
                "Missing Marker matches no sample. Give it as the Information panel shows it."
            )

    def filtered(self, field: Array, samples: Samples, **more: Any) -> dict[str, Array]:
        raise NotImplementedError

    def units(self) -> str:
        custom = self.settings.get("Kernel") == "Custom"
        return "Samples" if custom else self.settings.get("Units", "Samples")

    def boundaries(self) -> list[str]:
        return [self.settings[f"Boundary{axis}"] for axis in "XYZ"]

    def takes_mesh(self, data: Any) -> bool:
        return self.units() != "Samples" and (
            self.units() != "World" or not _data.is_straight(data)
        )

    def is_by_index(self, data: Any) -> bool:
        """Whether a curvilinear grid is filtered along its own lines."""
        return bool(data.IsA("vtkStructuredGrid")) and not self.takes_mesh(data)

    def samples(self, data: Any, cells: bool) -> Samples:
        """A mesh is kept until its data set changes."""
        if not self.takes_mesh(data):
            if not _data.is_structured(data):
                raise c.Error(
                    "Unstructured input needs a Gaussian, a Box or a Sphere, with Units set to "
                    "World. Or apply Resample To Image first."
                )
            return _data.on_grid(data, cells)
        own = self.settings
        globe = own["PlanetRadius"], own["Longitude"][1], own["Latitude"][1]
        key = (data.GetMTime(), self.units(), globe)
        if cells not in self.kept or self.kept[cells][0] != key:
            on_globe = self.units() == "Kilometres"
            made = (
                _meshes.on_globe(data, cells, *globe) if on_globe else _meshes.in_space(data, cells)
            )
            self.kept[cells] = key, made
        return self.kept[cells][1]

    def note(self, report: Any) -> None:
        if report.met_missing and self.settings.get("Kernel") == "Spectral Cutoff":
            raise c.Error(
                "The input has missing (NaN) or infinite values, which Spectral Cutoff would "
                "spread over the whole grid. Fill them first, or choose Low Pass."
            )
        for finding, text in FINDINGS.items():
            if getattr(report, finding):
                self.warn(text)
        self.met_marker |= bool(report.met_marker)
        device = "CPU" if report.gpu < 0 else "GPU"
        self.lines.append(f"{device} ({report.device.decode()}): {report.method.decode()}")
        self.lines += [report.notes.decode()] * bool(report.notes)

    def advance(self, fraction: float) -> bool:
        self.UpdateProgress(fraction)
        return bool(self.GetAbortExecute())

    def options(self, samples: Samples) -> Options:
        get = self.settings.get
        gpus = ("GPUsPerHost", "GPURanksPerHost", "RanksToUseCUDA", "ActiveCUDADevices")
        return samples.options | {
            "channel_axis": -1,
            "units": "samples" if self.units() == "Samples" else "world",
            "boundary": self.boundaries(),
            "boundary_value": get("BoundaryValue", 0),
            "missing": get("MissingValues", "Propagate"),
            "marker": get("MissingMarker") if get("UseMissingMarker") else None,
            "valid_range": get("ValidRange") if get("UseValidRange") else None,
            "device": "CPU" if 0 in map(get, gpus) else get("Device"),
            "memory_limit": self.settings["DeviceMemoryLimit"] << 20,
            "direct_only": get("DirectOnly"),
            "report": self.note,
            "progress": self.advance,
        }

    def kernel(self, samples: Samples) -> Options:
        own, name = self.settings, str(self.settings["Kernel"])
        if name == "Custom":
            weights = parsed_weights(own["KernelWeights"], samples.shape)
            return {"kernel": weights, "normalize": own["NormalizeKernel"]}
        if "Gaussian" not in name:
            return {"kernel": name, "width": own["Width"]}
        size = own["Sigma"] if own["GaussianSize"] == "Sigma" else own["Width"]
        return {"kernel": name, str(own["GaussianSize"]).lower(): size, "truncate": own["Truncate"]}

    def weight(self, data: Any, cells: bool, samples: Samples, selector: str) -> Options:
        stated, name = self.settings.get(selector, (False, ""))
        if not name:
            return {}
        found = _data.where(data, stated, name)
        if found != cells and data.GetAttributes(found).HasArray(name):
            raise c.Error(
                f"The {_data.label(found, name)} cannot be the weight: both must be point data, "
                "or both cell data."
            )
        weight = _data.read(data, cells, name, samples.shape)
        if weight.shape[-1] != 1:
            raise c.Error(
                f"The {_data.label(cells, name)} cannot be a weight: that has one component."
            )
        return {"weight": weight[..., 0]}

    def foreseen(self, inputs: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
        """From a batch of no fields."""
        info = inputs[0].GetInformationObject(0)
        data, spacing = vtkDataObject.GetData(info), info.Get(vtkDataObject.SPACING())
        if "Crop" not in self.boundaries() or self.takes_mesh(data):
            return shape
        if self.units() == "World" and data.IsA("vtkRectilinearGrid"):
            self.GetInputAlgorithm().UpdateWholeExtent()  # only its coordinates tell
            spacing = _data.spacing_of(data)
        samples = Samples(shape, {"axes": _data.XYZ, "spacing": spacing or 1})
        found = self.filtered(np.empty((0, *shape, 3)), samples)
        return next(iter(found.values())).shape[1:4]
