"""A function for each operation that gives fields. docs/python.md describes their options."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _labels, c
from ._arrays import Array, is_labelled
from ._ranks import collective, gathered
from ._request import KernelOptions, Options, Request, plain

if TYPE_CHECKING:
    from typing import Unpack

MOST_SCALES = len(c.new("plan_options").scales)


@collective
def convolve(
    field: Array,
    kernel: str | Array = "gaussian",
    *,
    order: int | Sequence[int] = 0,
    scale_normalize: bool = False,
    alpha: bool = False,
    east_north: bool = False,
    residual: bool = False,
    out: Array = None,
    **options: Unpack[KernelOptions],
) -> Array:
    """Filters a field with a named kernel or with weights, as in `convolve(a, sigma=2)`.

    `order` differentiates a Gaussian. With `residual` it gives a pair, whose second is the field
    less the first.
    """
    request = Request(field, options)
    name = kernel.lower() if isinstance(kernel, str) else ""
    differentiates = order if isinstance(order, int) else np.any(order)
    if differentiates and name != "gaussian":
        raise c.Error("`order` needs the Gaussian kernel.")
    parts = request.kernel(kernel, derivative_order=order, scale_normalize=scale_normalize)
    outputs = ["result", "residual"][: 1 + residual]
    parts["east_north"] = east_north
    task = request.task("convolve", outputs, parts, last_component_is_alpha=alpha)
    results = request.labelled(request.run(task, out=out))
    if (differentiates or "laplac" in name) and is_labelled(field):
        results["result"].attrs = {}  # its units and range are not the field's
    return tuple(results.values()) if residual else results["result"]


@collective
def variance(
    field: Array,
    kernel: str | Array = "gaussian",
    *,
    alpha: bool = False,
    east_north: bool = False,
    **options: Unpack[KernelOptions],
) -> Array:
    """K(f²) − K(f)², without cancellation on an offset."""
    request = Request(field, options)
    parts = request.kernel(kernel) | {"east_north": east_north}
    task = request.task("variance", ["variance"], parts, last_component_is_alpha=alpha)
    return request.labelled(request.run(task))["variance"]


def _names(outputs: str | Sequence[str]) -> list[str]:
    return [c.spelled(name) for name in ([outputs] if isinstance(outputs, str) else outputs)]


def with_three_components(request: Request, vector: Array, name: str) -> Array:
    axis = request.channel
    if axis is None or vector.shape[axis] not in (2, 3):
        raise c.Error(f"{name} needs 2 or 3 components along `channel_axis`.")
    if vector.shape[axis] == 3:
        return vector
    xp = request.kind.xp
    return xp.concatenate(
        [vector, xp.zeros_like(vector[(slice(None),) * axis + (slice(1),)])], axis
    )


@collective
def subfilter_stress(
    velocity: Array,
    kernel: str | Array = "gaussian",
    *,
    outputs: str | Sequence[str] = ("result", "stress", "energy", "flux"),
    strain_order: int = 2,
    **options: Unpack[KernelOptions],
) -> dict[str, Array]:
    """The filtered velocity `result`, and its `stress`, `energy`, `flux` and `strain`.

    Component k lies along the k-th of `axes`, and the density is `weight`.
    """
    request = Request(velocity, {"channel_axis": -1, **options})
    parts = request.kernel(kernel) | {"east_north": True}
    task = request.task("subfilter_stress", _names(outputs), parts, difference_order=strain_order)
    field = with_three_components(request, request.field, "A velocity")
    return request.labelled(request.run(task, field))


@collective
def covariance(
    velocity: Array,
    second: Array,
    kernel: str | Array = "gaussian",
    **options: Unpack[KernelOptions],
) -> dict[str, Array]:
    """The subfilter `covariance` of a velocity with a scalar or a vector, and with that the `cross`
    product."""
    request = Request(velocity, {"channel_axis": -1, **options})
    field, axis = with_three_components(request, request.field, "A velocity"), request.channel or 0
    scalar = second.ndim < field.ndim
    if is_labelled(second) and is_labelled(velocity) and not scalar:
        _labels.check_alike(velocity.drop_vars(velocity.dims[axis], errors="ignore"), second)
        second = second.transpose(*velocity.dims).data
    other = plain(_labels.aligned(velocity, second, axis), field)
    if scalar:
        other = other[(slice(None),) * axis + (None,)]
    else:
        other = with_three_components(request, other, "The second field")
    parts = request.kernel(kernel) | {"east_north": True}
    task = request.task("covariance", ["covariance", "cross"][: 2 - scalar], parts)
    dtype = np.promote_types(request.kind.dtype(field), request.kind.dtype(other))
    both = request.kind.xp.concatenate([request.kind.cast(a, dtype) for a in (field, other)], axis)
    return request.labelled(request.run(task, both))


def _greatest(request: Request, values: Array) -> float:
    if request.kind.lazy:
        raise c.Error("Give `gamma` for a Dask array: to find it, the field must be computed.")
    finite = values[request.kind.xp.isfinite(values)]
    own = float(finite.max()) if len(finite) else 0.0
    return max(gathered(request.comm, own))


@collective
def derivatives(
    field: Array,
    outputs: str | Sequence[str] = "gradient",
    *,
    sigma: Any = None,
    truncate: float = 4,
    integration_sigma: Any = None,
    scales: Sequence[float] = (),
    black_ridges: bool = False,
    alpha: float = 0.5,
    beta: float = 0.5,
    gamma: float | None = None,
    **options: Unpack[Options],
) -> Any:
    """Derivatives under a Gaussian: an array for one name, and a dict for several.

    They are `gradient`, `gradient_magnitude`, `divergence`, `vorticity`, `hessian`,
    `hessian_eigenvalues`, `structure_tensor`, `vesselness` and `vesselness_scale`. On a grid,
    `sigma` is one sample by default, and `integration_sigma` two.
    """
    names = _names(outputs)
    vector = {"channel_axis": -1} if {"divergence", "vorticity"} & set(names) else {}
    request = Request(field, {**vector, **options}, Options)
    if sigma is None and request.mesh:
        raise c.Error("Derivatives on a mesh or the globe need a `sigma`, of about one spacing.")
    sample = request.one_sample()
    sigma = sample if sigma is None else sigma
    integration_sigma = 2 * sample if integration_sigma is None else integration_sigma
    ordered = tuple(sorted(set(scales)))
    if len(ordered) > MOST_SCALES:
        raise c.Error(f"There are {len(ordered)} scales: the limit is {MOST_SCALES}.")
    if not names or 0 in (alpha, beta, gamma):
        raise c.Error("Choose an output, and an `alpha`, a `beta` and a `gamma` above 0.")
    request.options |= {"sigma": sigma, "truncate": truncate}
    parts = request.kernel("gaussian") | {"east_north": True}
    members = {"integration_sigma": integration_sigma, "dark_vessels": black_ridges}
    members |= {"scales": ordered, "scale_count": len(ordered)}
    members |= {"frangi_alpha": alpha, "frangi_beta": beta}

    def run(wanted: list[str], values: Array = None) -> Any:
        task = request.task("derivatives", wanted, parts, **members, frangi_gamma=gamma or 0)
        return request.run(task, values) if wanted else {}

    if gamma is None and any(name.startswith("vesselness") for name in names):
        gamma = _greatest(request, run(["hessian_norm"])["hessian_norm"]) / 2 or 1
    planar = request.channel is not None and request.field.shape[request.channel] == 2
    curls = [name for name in names if planar and name in ("divergence", "vorticity")]
    found = run([name for name in names if name not in curls])
    if curls:
        found |= run(curls, with_three_components(request, request.field, "A vector"))
    found = request.labelled({name: found[name] for name in names})
    return found[names[0]] if isinstance(outputs, str) else found


@collective
def deconvolve(
    field: Array,
    psf: str | Array,
    iterations: int = 10,
    *,
    accelerate: bool = False,
    total_variation: float = 0,
    return_changes: bool = False,
    out: Array = None,
    **options: Unpack[KernelOptions],
) -> Array:
    """Richardson–Lucy iterations with a point-spread function, which is normalised.

    With `return_changes` it also gives each iteration's mean change over the field's mean.
    """
    request = Request(field, options)
    if not 0 < iterations <= 10000:
        raise c.Error(f"`iterations` is {iterations}: it must be from 1 to 10,000.")
    if return_changes and len(request.axes) + (request.channel is not None) < request.field.ndim:
        raise c.Error("`return_changes` needs each axis but the channel axis among `axes`.")
    members = {"iterations": iterations, "accelerate": accelerate}
    parts = request.kernel(psf, normalize=True)
    task = request.task(
        "deconvolution", ["result"], parts, **members, total_variation=total_variation
    )
    changes = np.zeros(iterations) if return_changes else None
    result = request.labelled(request.run(task, out=out, changes=changes))["result"]
    if changes is not None:
        changes = np.max(gathered(request.comm, changes), 0)  # an idle rank has none
    return (result, changes) if return_changes else result
