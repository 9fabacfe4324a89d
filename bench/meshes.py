"""The benchmark's meshes, and the direct sum that checks results on them."""

from typing import Any

import numpy as np

GRADING = 8  # of the spacing along each axis, so the volumes differ 512-fold
RADIUS = 6371


def graded_edges(side: int) -> Any:
    """Of cells whose median spacing is 1."""
    return np.concatenate([[0], np.cumsum(GRADING ** np.linspace(-0.5, 0.5, side))])


def graded_cells(side: int) -> tuple[Any, Any]:
    """The centres and volumes of side³ cells, with x fastest."""
    edges = graded_edges(side)
    centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    z, y, x = np.meshgrid(centres, centres, centres, indexing="ij", copy=False)
    return np.stack([x, y, z], -1).reshape(-1, 3), np.einsum("i,j,k", *[widths] * 3).ravel()


def ocean() -> tuple[Any, Any, Any]:
    """Positions in km, areas and land, by [latitude, longitude]: 3600 × 2400 between ±78°."""
    lat, lon = np.radians(np.linspace(-78, 78, 2400))[:, None], np.radians(np.arange(3600) / 10)
    x, y, z = np.broadcast_arrays(np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat))
    relief = np.sin(3 * lon + 1) * np.cos(4 * lat) + 0.3 * np.sin(17 * lon) * np.cos(23 * lat + 2)
    land = (relief > 0.3) | (np.abs(lat) > np.radians(77.9))
    return RADIUS * np.stack([x, y, z], -1), np.cos(lat) + 0 * lon, land


def check(positions: Any, sizes: Any, values: Any, result: Any, sigma: float, xp: Any = np) -> None:
    """At some valid samples. The arrays are of the module `xp`."""
    valid = ~xp.isnan(values)
    weights, known = sizes * valid, xp.nan_to_num(values)
    indices = xp.flatnonzero(valid)
    for i in indices[:: len(indices) // (7 if xp is not np else 2)].tolist():
        offsets = positions - positions[i]
        shares = weights * xp.exp((offsets * offsets) @ xp.full(3, -0.5 / sigma**2))
        wanted = float((shares * known).sum() / shares.sum())
        np.testing.assert_allclose(float(result[i]), wanted, 0, 1e-5)
