"""The filters that take a velocity."""

from __future__ import annotations

from typing import Any

import numpy as np
from vtkmodules.numpy_interface.dataset_adapter import numpyTovtkDataArray
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes as Roles

from .._arrays import Array
from .._operations import covariance, subfilter_stress
from .._sweep import scale_sweep
from ..c import Error
from . import _data
from ._data import PAIRS, Result, Samples
from ._filter import Filter, Options

NAMED = {
    "result": ("filtered", (Roles.VECTORS,), ()),
    "stress": ("stress", (Roles.TENSORS,), PAIRS),
    "energy": ("subfilter_energy", (Roles.SCALARS,), ()),
    "flux": ("energy_flux", (), ()),
    "strain": ("strain", (), PAIRS),
}


def _vectors(data: Any) -> list[tuple[bool, str]]:
    """The active one first."""
    found = [
        (array is not data.GetAttributes(cells).GetVectors(), cells, name)
        for cells in (False, True)
        for name, array in _data.fields_of(data, cells).items()
        if array.GetNumberOfComponents() in (2, 3)
    ]
    return [each[1:] for each in sorted(found)]


class FlowFilter(Filter):
    def flow(self, data: Any) -> tuple[bool, str, Samples, Array, Options]:
        """Where the velocity lies, its name, its samples, its values, and the density's option."""
        by_parts = self.settings["VelocityMode"] == "Components"
        selectors = ["VelocityX", "VelocityY", "VelocityZ"] if by_parts else ["Velocity"]
        chosen = [self.settings[selector] for selector in selectors]
        if not by_parts and not chosen[0][1]:
            chosen = _vectors(data)[:1]
        if not any(name for _, name in chosen):
            raise Error("Select a vector as Velocity, or its parts with Velocity Mode Components.")
        cells = _data.where(data, *next(each for each in chosen if each[1]))
        samples = self.samples(data, cells)
        parts = [
            _data.read(data, cells, name, samples.shape) if name else None for _, name in chosen
        ]
        for (_, name), part in zip(chosen, parts):
            if name and part.shape[-1] not in ((1,) if by_parts else (2, 3)):  # type: ignore[union-attr]
                wanted = "a velocity component is a scalar" if by_parts else "a velocity has 2 or 3"
                raise Error(
                    f"The {_data.label(cells, name)} has the wrong number of components: {wanted}."
                )
        given = [part for part in parts if part is not None]
        dtype = given[0].dtype if len({part.dtype for part in given}) == 1 else float
        whole = [np.zeros_like(given[0]) if part is None else part for part in parts]
        field = (
            np.concatenate(whole, -1, dtype=dtype)
            if by_parts
            else _data.with_normal(given[0], samples)
        )
        name = "velocity" if by_parts else chosen[0][1]
        return cells, name, samples, field, self.weight(data, cells, samples, "Density")

    def has_strain(self, data: Any) -> bool:
        if self.is_by_index(data):
            self.warn(
                "The energy flux and the strain are left out on a curvilinear grid, where the "
                "strain does not follow the grid's axes. Set Units to World to get them."
            )
            return False
        return True


class SubfilterStress(FlowFilter):
    def filtered(self, field: Array, samples: Samples, **more: Any) -> dict[str, Array]:
        options = self.options(samples) | self.kernel(samples) | more
        return subfilter_stress(field, strain_order=int(self.settings["StrainOrder"]), **options)

    def results(self, data: Any, made: Any) -> list[Result]:
        cells, name, samples, field, density = self.flow(data)
        name, second = self.settings["ResultName"] or name, self.settings["SecondField"][1]
        count = 4 + bool(self.settings["ComputeStrain"]) if self.has_strain(data) else 3
        results = []
        for port, values in self.filtered(
            field, samples, outputs=[*NAMED][:count], **density
        ).items():
            suffix, roles, components = NAMED[port]
            values = values if values.ndim == field.ndim else values[..., None]
            results.append(Result(cells, f"{name}_{suffix}", values, roles, components))
        if second:
            other = _data.with_normal(_data.read(data, cells, second, samples.shape), samples)
            options = self.options(samples) | self.kernel(samples) | density
            found = covariance(field, other[..., 0] if other.shape[-1] == 1 else other, **options)
            for port, values in found.items():
                axes = [a + b for a in "XYZ" for b in "XYZ"] if values.shape[-1] == 9 else "XYZ"
                results.append(Result(cells, f"{name}_{second}_{port}", values, (), tuple(axes)))
        return results


class ScaleSweep(FlowFilter):
    gives_table = True

    def results(self, data: Any, made: Any) -> list[Result]:
        cells, _, samples, field, density = self.flow(data)
        own, across = self.settings, "XYZ".find(self.settings["ProfileAxis"])
        if self.is_by_index(data):
            raise Error("A sweep on a curvilinear grid goes by distance. Set Units to World.")
        if across >= 0 and self.takes_mesh(data):
            raise Error(
                "A profile needs an image or a rectilinear grid, in Samples or World units."
            )
        options = self.options(samples) | density | {"truncate": own["Truncate"]}
        options["strain_order"] = int(own["StrainOrder"])
        options["profile_axis"] = None if across < 0 else _data.XYZ[across]
        table = scale_sweep(field, own["Widths"], own["Kernel"], **options)
        shape = table["spectrum"].shape
        if across >= 0:
            x = _data.coordinates_of(data)[across]
            x = x * np.sign(max(_data.direction_of(data)[:, across], key=abs))
            x = (x[1:] + x[:-1]) / 2 if cells and len(x) > 1 else x
            table["position"] = x[(len(x) - shape[0]) // 2 :][: shape[0], None]
        for name, column in table.items():
            made.AddColumn(numpyTovtkDataArray(np.broadcast_to(column, shape).flatten(), name))
        return []
