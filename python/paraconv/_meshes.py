"""Samples that lie anywhere, or on the globe."""

from __future__ import annotations

import threading
from ctypes import byref
from typing import Any

import numpy as np

from . import c
from ._arrays import Array, on_host
from ._contexts import AUTOMATIC, Device, transport_and_context


class Mesh:
    """The positions of samples, which are then filtered by distance. Keep it between calls.

    `points` has the samples' axes, and then one to three coordinates. `sizes` are their volumes,
    areas or lengths, 1 by default. `dimensions` is 3 for a volume, 2 for a surface, 1 for a line
    and 0 for a cloud. Periodic boundaries wrap at `bounds`, a pair for each coordinate. With
    `on_globe` the points lie on a sphere round the origin. With `comm`, each rank gives its own.
    """

    def __init__(
        self,
        points: Array,
        sizes: Array = None,
        *,
        dimensions: int = 0,
        bounds: Array = None,
        on_globe: bool = False,
        comm: Any = None,
    ) -> None:
        given = on_host(points, float)
        if given.ndim < 2 or not 1 <= given.shape[-1] <= 3:
            raise c.Error("The last axis of `points` must hold one to three coordinates.")
        self.shape, self.coordinates = given.shape[:-1], given.shape[-1]
        self.points = np.zeros((given.size // self.coordinates, 3))
        self.points[:, : self.coordinates] = given.reshape(-1, self.coordinates)
        self.sizes = np.broadcast_to(on_host(1 if sizes is None else sizes, float), self.shape)
        self.sizes = self.sizes.flatten()
        self.has_sizes, self.dimensions, self.comm = sizes is not None, dimensions, comm
        self.on_globe = on_globe
        self.bounds = () if bounds is None else tuple(np.ravel(bounds))
        self.__setstate__({})

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "lock": None, "_handle": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.lock = threading.RLock()
        self._handle: c.Handle | None = None

    def handle(self, device: Device = AUTOMATIC) -> c.Handle:
        with self.lock:
            if self._handle is None:
                options = c.new("mesh_options", count=len(self.sizes), bounds=self.bounds)
                options.positions, options.sizes = self.points.ctypes.data, self.sizes.ctypes.data
                options.dimensions, options.on_globe = self.dimensions, self.on_globe
                options.repeats_are_copies = not self.has_sizes
                first = transport_and_context(device, None, self.comm)
                self._handle = c.Handle("mesh", *first, byref(options))
            return self._handle

    def spacing_and_length(self) -> tuple[float, float]:
        """The mean distance between neighbours, and the longest extent."""
        extents = np.sort(np.ptp(self.points, axis=0))[int(self.on_globe) :]
        extents = extents[extents > 0]
        sized = self.has_sizes and self.dimensions
        volume = self.sizes.sum() if sized else extents.prod()
        power = self.dimensions if sized else max(len(extents), 1)
        return (volume / np.count_nonzero(self.sizes)) ** (1 / power), extents.max(initial=0)


def directions(longitude: Array, latitude: Array) -> Array:
    if not (np.all(np.abs(latitude) <= 90.001) and np.all(np.abs(longitude) <= 1080)):
        raise c.Error("Longitudes and latitudes must be finite, in degrees, and in that order.")
    east, north = np.radians(longitude % 360), np.radians(np.clip(latitude, -90, 90))
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], -1)


def zone_sides(longitude: Array, latitude: Array) -> tuple[Array, Array, float]:
    """For the cells between meridians and parallels: their widths in degrees, which are 0 where
    they repeat others; their heights, whose product with those is an area; and the gap's width."""
    steps = np.diff(longitude)
    widths = np.abs((steps + 180) % 360 - 180 if len(steps) > 1 else steps)
    gap = 360 - widths.sum()
    closes = 0.01 * widths[-1] < gap < 1.5 * widths[-1]
    heights = np.abs(np.diff(np.sin(np.radians(np.clip(latitude, -90, 90))))) * np.pi / 180
    return widths * (np.cumsum(widths) - widths / 2 <= 360), heights, gap * closes


def _shared(sizes: Array, axis: int, closing: Array = 0) -> Array:
    """Each cell gives half of its size to the points at its two sides."""
    edge = np.broadcast_to(closing, np.take(sizes, [0], axis).shape)
    return (np.concatenate([edge, sizes], axis) + np.concatenate([sizes, edge], axis)) / 2


def curvilinear_shares(points: Array) -> Array:
    diagonals = points[1:, 1:] - points[:-1, :-1], points[1:, :-1] - points[:-1, 1:]
    sizes = np.linalg.norm(np.cross(*diagonals), axis=-1) / 2
    for axis in range(2):
        first, before, last = (np.take(points, [i], axis) for i in (0, -2, -1))
        gap, step = (np.linalg.norm(last - other, axis=-1).mean() for other in (first, before))
        closes = points.shape[axis] > 3 and 0.5 * step < gap < 1.5 * step
        sizes = _shared(sizes, axis, closes * np.take(sizes, [-1], axis))
    return sizes


class Globe(Mesh):
    """Samples at longitudes and latitudes in degrees. Sizes are then in the unit of `radius`.

    Two vectors are the axes of a regular grid, [latitude, longitude], and two matrices are a
    curvilinear one. Each sample then gets its share of the cells round it, unless `areas` are
    given. With `stations`, the two vectors are the places of single samples.
    """

    def __init__(
        self,
        longitude: Array,
        latitude: Array,
        areas: Array = None,
        *,
        radius: float = 6371,
        stations: bool = False,
        comm: Any = None,
    ) -> None:
        east, north = on_host(longitude, float), on_host(latitude, float)
        regular = east.ndim == north.ndim == 1 and not stations
        if not (regular or east.shape == north.shape) or not 0 < radius < np.inf:
            raise c.Error("A globe needs a latitude for each longitude, and a positive radius.")
        along_east, along_north = (getattr(each, "dims", ()) for each in (longitude, latitude))
        self.dims = (
            tuple(dict.fromkeys((*along_north, *along_east))) if along_east and along_north else ()
        )
        points = radius * directions(*(np.meshgrid(east, north) if regular else (east, north)))
        if areas is None and not stations:
            if points.ndim != 3 or min(points.shape) < 2 or comm is not None:
                raise c.Error("Give `areas`: they follow only from a whole grid of 2 by 2 or more.")
            if regular:
                widths, heights, gap = zone_sides(east, north)
                areas = radius**2 * np.outer(_shared(heights, 0), _shared(widths, 0, gap))
            else:
                areas = curvilinear_shares(points)
        super().__init__(
            points, areas, dimensions=2 * (areas is not None), on_globe=True, comm=comm
        )
