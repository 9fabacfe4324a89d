"""The filters that take each selected array alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from vtkmodules.numpy_interface.dataset_adapter import numpyTovtkDataArray
from vtkmodules.vtkCommonDataModel import vtkDataObject
from vtkmodules.vtkCommonDataModel import vtkDataSetAttributes as Roles
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Keys

from .. import _operations
from .._arrays import Array
from ..c import Error, spelled
from . import _data
from ._data import PAIRS, Result, Samples
from ._filter import Filter, Options

MAIN = (Roles.SCALARS, Roles.VECTORS)


class ArrayFilter(Filter):
    def chosen(self, cells: bool) -> list[str] | None:
        """None for a list that still has its placeholder, which stands for all arrays."""
        given = self.settings["CellDataArrays" if cells else "PointDataArrays"]
        return None if given and not any(given) else list(filter(None, given))

    def selected(self, data: Any) -> Iterator[tuple[bool, str]]:
        for cells in (False, True):
            names, fields = self.chosen(cells), _data.fields_of(data, cells)
            for name in dict.fromkeys(sorted(fields) if names is None else names):
                if name in fields or not data.GetAttributes(cells).HasArray(name):
                    yield cells, name

    def named(self, name: str, port: str) -> tuple[Any, ...]:
        """An output's name and roles, and its components' names where they are its own."""
        if port == "result":
            return name + self.settings["ResultSuffix"], MAIN
        return f"{name}_{port}", ()

    def results(self, data: Any, made: Any) -> list[Result]:
        results = []
        for cells, name in self.selected(data):
            samples = self.samples(data, cells)
            field = _data.read(data, cells, name, samples.shape)
            array = data.GetAttributes(cells).GetArray(name)
            components = tuple(map(array.GetComponentName, range(field.shape[-1])))
            found = self.filtered(
                field, samples, **self.weight(data, cells, samples, "WeightArray")
            )
            if "change" in found:
                made.GetFieldData().AddArray(
                    numpyTovtkDataArray(found.pop("change"), f"{name}_change")
                )
            for port, values in found.items():
                title, roles, *own = self.named(name, port)
                values = values if values.ndim == field.ndim else values[..., None]
                results.append(Result(cells, title, values, roles, *own or [components]))
        if not results:
            self.warn("No array is selected that can be filtered.")
        return results


class Convolution(ArrayFilter):
    def filtered(self, field: Array, samples: Samples, **more: Any) -> dict[str, Array]:
        get = self.settings.get
        options = self.options(samples) | self.kernel(samples) | more
        options["alpha"] = get("LastComponentIsAlpha")
        options["east_north"] = bool(get("EastNorthVectors"))
        real = {"Float": "f4", "Double": "f8"}.get(self.settings["OutputType"])
        dtype = field.dtype if get("OutputType") == "Same as Input" else real
        derivative = {"scale_normalize": get("ScaleNormalize", False)}
        if get("Kernel") == "Gaussian":
            derivative["order"] = orders = self.settings["DerivativeOrder"]
            if any(order and size == 1 for order, size in zip(orders, samples.shape[::-1])):
                self.warn("The grid is flat along a derivative, which is 0 there.")
        residual = bool(get("ComputeResidual"))
        pair = _operations.convolve(field, **options, **derivative, dtype=dtype, residual=residual)
        found = dict(zip(("result", "residual"), pair if residual else [pair]))
        if get("ComputeVariance"):
            if any(derivative.get("order", ())):
                raise Error("A variance needs a smoothing kernel. Set Derivative Order to 0.")
            found["variance"] = _operations.variance(field, **options, dtype=real)
        return found


class KernelImage(ArrayFilter):
    """Takes its weights, indexed [x, y, z], from the second input."""

    weights: Array
    steps: Any

    def kernel(self, samples: Samples) -> Options:
        options = {"kernel": self.weights, "normalize": self.settings.get("NormalizeKernel", True)}
        if self.settings["ResampleKernel"]:
            if np.isnan(self.steps).any():
                raise Error("Resample Kernel needs a kernel image with even spacing.")
            options["kernel_spacing"] = self.steps
        return options

    def foreseen(self, inputs: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
        info = inputs[1].GetInformationObject(0)
        extent = info.Get(Keys.WHOLE_EXTENT())
        if not extent or "Crop" not in self.boundaries():
            return shape
        self.weights = np.ones(_data.shape_of(extent, self.settings["KernelArray"][0])[::-1])
        self.steps = info.Get(vtkDataObject.SPACING()) or (1, 1, 1)
        return super().foreseen(inputs, shape)

    def results(self, data: Any, made: Any) -> list[Result]:
        image, (cells, name) = self.GetInputDataObject(1, 0), self.settings["KernelArray"]
        if not _data.is_structured(image):
            raise Error("The kernel image must be one structured grid. Apply Resample To Image.")
        if not name:
            cells = not _data.fields_of(image, False)
            active = image.GetAttributes(cells).GetScalars()
            name = (
                next(iter(_data.fields_of(image, cells)), "")
                if active is None
                else active.GetName()
            )
        cells = _data.where(image, cells, name)
        if not image.GetAttributes(cells).HasArray(name):
            raise Error(f'The kernel image has no array "{name}".')
        weights = _data.read(image, cells, name, _data.shape_of(image.GetExtent(), cells))
        if weights.shape[-1] != 1:
            raise Error(
                f"The kernel image's array must have one component, not {weights.shape[-1]}."
            )
        self.weights = weights[..., 0].T
        self.steps = np.where(np.array(self.weights.shape) > 1, _even_steps(image), 0)
        if _data.is_structured(data):
            self.check_spacing(data)
        return super().results(data, made)

    def check_spacing(self, data: Any) -> None:
        steps = _even_steps(data)
        differs = (np.abs(self.steps - steps) > 0.01 * np.abs(steps)) & (self.steps * steps != 0)
        if self.settings["ResampleKernel"] and not _data.is_straight(data):
            raise Error("Resample Kernel needs an image or a rectilinear grid as its input.")
        if not self.settings["ResampleKernel"] and differs.any():
            self.warn(
                "The kernel image's spacing is not the input's. Each of its samples still counts "
                "as one of the input's. Switch Resample Kernel on, or give both the same spacing."
            )


def _even_steps(grid: Any) -> Array:
    """0 along a flat axis, and NaN along an uneven one."""
    steps = [np.diff(x) if len(x) > 1 else np.zeros(1) for x in _data.coordinates_of(grid)]
    even = [_data.is_straight(grid) and np.ptp(s) <= 2e-3 * np.abs(s).mean() for s in steps]
    return np.where(even, [s.mean() for s in steps], np.nan)


class ConvolutionWithKernelImage(KernelImage, Convolution):
    pass


class Deconvolution(KernelImage):
    def named(self, name: str, port: str) -> tuple[Any, ...]:
        return f"{name}_deconvolved", MAIN

    def filtered(self, field: Array, samples: Samples, **more: Any) -> dict[str, Array]:
        own, options = self.settings, self.options(samples) | self.kernel(samples)
        options |= {"accelerate": own["Accelerate"], "total_variation": own["TotalVariation"]}
        psf = options.pop("kernel")
        if field.ndim > 4:
            raise Error("Deconvolution cannot crop.")
        pair = _operations.deconvolve(field, psf, own["Iterations"], return_changes=True, **options)
        centroid = [
            np.average(i, weights=psf) - n // 2 for i, n in zip(np.indices(psf.shape), psf.shape)
        ]
        if np.abs(centroid).max() > 1:
            self.warn("The kernel is off centre, so the result moves back by as much.")
        return dict(zip(("result", "change"), pair))


class Derivatives(ArrayFilter):
    CURLS = ("divergence", "vorticity")

    def ports(self) -> list[str]:
        order = list(self.properties["Outputs"].texts.values())
        ports = [spelled(name) for name in order if name in self.settings["Outputs"]]
        return ports + ["vesselness_scale"] * bool(
            "vesselness" in ports and self.settings["Scales"]
        )

    def named(self, name: str, port: str) -> tuple[Any, ...]:
        if port in ("gradient", "vorticity"):
            return f"{name}_{port}", (Roles.VECTORS,), tuple("XYZ")
        if port in ("hessian", "structure_tensor"):
            return f"{name}_{port}", (Roles.TENSORS,), PAIRS
        scalar = port in ("gradient_magnitude", "divergence", "vesselness")
        return f"{name}_{port}", (Roles.SCALARS,) * scalar

    def results(self, data: Any, made: Any) -> list[Result]:
        if not self.ports():
            raise Error("No output is chosen. Choose at least one in Outputs.")
        if self.is_by_index(data):
            raise Error("Derivatives on a curvilinear grid go by distance. Set Units to World.")
        results = super().results(data, made)
        for port in set(self.CURLS) & set(self.ports()):
            if not any(result.name.endswith(port) for result in results):
                raise Error(
                    f"The {port} needs a vector of 2 or 3 components, and no selected array is one."
                )
        return results

    def filtered(self, field: Array, samples: Samples, **more: Any) -> dict[str, Array]:
        own, ports = self.settings, self.ports()
        options = self.options(samples) | {"sigma": own["Sigma"], "truncate": own["Truncate"]}
        options["integration_sigma"] = own["IntegrationSigma"]
        if "vesselness" in ports:
            options |= {"scales": own["Scales"], "black_ridges": own["BlackRidges"]}
            options |= {"alpha": own["Alpha"], "beta": own["Beta"], "gamma": own["Gamma"] or None}
        if "vesselness_scale" in ports and len(ports) == 2:
            options["sigma"] = min(own["Scales"])
        curls = [port for port in ports if port in self.CURLS and field.shape[-1] != 3]
        others = [port for port in ports if port not in curls]
        found = _operations.derivatives(field, others, **options) if others else {}
        if curls and field.shape[-1] == 2:
            found |= _operations.derivatives(_data.with_normal(field, samples), curls, **options)
        return {port: found[port] for port in ports if port in found}
