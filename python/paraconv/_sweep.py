"""The scale sweep: means of a velocity's energies and flux against the filter's width."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _labels, c
from ._arrays import Array
from ._contexts import own
from ._operations import with_three_components
from ._plans import Task
from ._ranks import collective, gathered
from ._request import Options, Request, axis_within

if TYPE_CHECKING:
    from typing import Unpack

TERMS = ("resolved_energy", "subfilter_energy", "energy_flux")
MOST_WIDTHS = 256
_versions = itertools.count(1)


def _spacing_and_length(request: Request, task: Task, across: int | None) -> tuple[float, float]:
    if request.mesh:
        return request.mesh.spacing_and_length()
    steps, lengths = [0.0], []
    cells = dict(task.options)["centering"]
    for w, a in enumerate(task.axes):
        step = task.spacing[w] if task.spacing and request.world else 1
        count = request.field.shape[a] + cells - 1
        gaps = np.abs(np.diff(np.frombuffer(step)) if isinstance(step, bytes) else [step] * count)
        if w != across and request.field.shape[a] > 1:
            steps.append(gaps.max())
            lengths.append(gaps.sum() + gaps.max())
    crops = c.choice("boundary", "crop") in dict(task.options)["boundary"]
    return max(steps), (min if crops else max)(lengths, default=0)


def _default_widths(spacing: float, length: float) -> Array:
    widths = np.empty(MOST_WIDTHS)
    count = c.function("sweep_widths")(spacing, length, widths.ctypes.data)
    if not count:
        raise c.Error("The field has no extent to choose widths from. Give `widths`.")
    return widths[:count]


def _means(request: Request, results: dict[str, Any]) -> Array:
    """Joins the pieces' tallies. Gives the three means and the flux's negative share, by plane."""
    pieces = results.get("chunks") or gathered(request.comm, results)
    rows = []
    for term in TERMS:
        planes: dict[int, Array] = {}
        for first, tallies in (piece[term] for piece in pieces):
            for plane, tally in enumerate(tallies, first):
                total: Array = planes.setdefault(plane, np.zeros_like(tally))
                c.function("tally_add")(total.ctypes.data, tally.ctypes.data)
        ordered = [planes[plane].ctypes.data for plane in sorted(planes)]
        rows.append([c.function("tally_mean")(total) for total in ordered])
    return np.array([*rows, [c.function("tally_negative_share")(total) for total in ordered]])


def _spectrum(energy: Array, widths: Array) -> Array:
    rows = np.ascontiguousarray(energy).reshape(-1, len(widths))
    slopes = np.empty_like(rows)
    for row, out in zip(rows, slopes):
        c.function("sweep_spectrum")(widths.ctypes.data, row.ctypes.data, len(row), out.ctypes.data)
    return slopes.reshape(energy.shape)


@collective
def scale_sweep(
    velocity: Array,
    widths: Array = None,
    kernel: str = "gaussian",
    *,
    truncate: float = 4,
    profile_axis: int | str | None = None,
    strain_order: int = 2,
    **options: Unpack[Options],
) -> dict[str, Array]:
    """A table with a row for each LES width, as NumPy columns, also for a Dask array.

    With `profile_axis` that axis is not filtered, and the columns of means are [plane, width].
    """
    request = Request(velocity, {"channel_axis": -1, **options}, Options)
    field = with_three_components(request, request.field, "A velocity")
    if len(request.axes) + 1 != field.ndim or (0 in field.shape and request.comm is None):
        raise c.Error("A sweep needs samples, and each axis but the channel axis among `axes`.")
    across = None
    if profile_axis is not None:
        axis = axis_within(_labels.axis_number(velocity, profile_axis), field.ndim)
        if request.mesh or axis not in request.axes:
            raise c.Error("`profile_axis` must be one of a grid's `axes`.")
        across = request.axes.index(axis)

    def task_at(width: float) -> Task:
        size = width * (2 if c.choice("shape", kernel) == c.choice("shape", "low_pass") else 1)
        sizes = [size * (w != across) for w in range(request.count)]
        request.options |= {"width": sizes, "truncate": truncate}
        parts = request.kernel(kernel) | {"east_north": True}
        profile = 0 if across is None else across + 1
        return request.task(
            "sweep", TERMS, parts, difference_order=strain_order, profile_axis=profile
        )

    if widths is None or not np.size(widths):
        if request.comm is not None:
            raise c.Error("With `comm`, give `widths`.")
        widths = _default_widths(*_spacing_and_length(request, task_at(1), across))
    ordered = np.unique(np.asarray(widths, float))
    if len(ordered) > MOST_WIDTHS or not (np.isfinite(ordered) & (ordered > 0)).all():
        raise c.Error(f"A sweep takes up to {MOST_WIDTHS} widths, each positive and finite.")
    version = next(_versions)  # under which the field stays on the GPU
    progress = request.options.get("progress")
    found: list[Array] = []
    try:  # the widest first, whose job then sends all of it
        for done, width in enumerate(ordered[::-1]):
            if progress:
                request.options["progress"] = lambda f, done=done: progress(
                    (done + f) / len(ordered)
                )
            found.insert(0, _means(request, request.run(task_at(width), field, version=version)))
    finally:
        for _, context in own.contexts.values():
            c.call("context_keep_only", context, None, 0)
    means = np.stack(found, -1)[:, 0 if across is None else slice(None)]
    columns = dict(zip((*TERMS, "backscatter_fraction"), means))
    columns["spectrum"] = _spectrum(means[0], ordered)
    return {"width": ordered, "wavenumber": np.pi / ordered, **columns}
