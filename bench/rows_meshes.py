"""Gaussians on a graded mesh and on the globe.

The peers are gcm-filters on CuPy, and vtkPointInterpolator from PyPI's vtk.
"""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import meshes
import numpy as np
import paraconv

Row = dict[str, Any]


def elapsed_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


class Mesh:
    """With a random float32 field, in the memory of the module `xp`."""

    def __init__(self, xp: Any, positions: Any, sizes: Any, land: Any = None) -> None:
        self.xp, self.masked = xp, land is not None
        start = time.perf_counter()
        self.mesh = paraconv.Mesh(positions.reshape(-1, 3), sizes.ravel(), on_globe=self.masked)
        self.mesh.handle()
        self.made_ms = 1e3 * (time.perf_counter() - start)
        self.positions, self.sizes = xp.asarray(positions.reshape(-1, 3)), xp.asarray(sizes.ravel())
        self.values = xp.random.default_rng(1).random(sizes.size, dtype="float32")
        if land is not None:
            self.values[xp.asarray(land.ravel())] = np.nan
        self.result = xp.empty_like(self.values)

    def time(self, sigma: float, repeats: int = 3) -> dict[str, float]:
        """The first call with a sigma sorts the samples for it. Later ones find that done."""
        missing, device = (
            "ignore" if self.masked else "propagate",
            "cpu" if self.xp is np else "gpu",
        )

        def work() -> None:
            self.result = paraconv.convolve(
                self.values, sigma=sigma, mesh=self.mesh, missing=missing, device=device
            )

        first = elapsed_ms(work)
        ms = statistics.median(elapsed_ms(work) for _ in range(repeats))
        meshes.check(self.positions, self.sizes, self.values, self.result, sigma, self.xp)
        return {"ms": ms, "first_ms": first}


def gcm_filters_ms(mesh: Mesh, sigma: float) -> float:
    """Its Gaussian, by steps of diffusion, in double. It runs once, after a short warm-up."""
    import gcm_filters
    import xarray

    xp, shape = mesh.xp, (2400, 3600)
    dx = (meshes.RADIUS * np.radians(0.1) * mesh.sizes).reshape(shape)
    dy = xp.full(shape, meshes.RADIUS * np.radians(156 / 2399))
    wet, ones = ~xp.isnan(mesh.values).reshape(shape) * 1.0, xp.ones(shape)
    grid = {"wet_mask": wet, "area": dx * dy, "kappa_w": ones, "kappa_s": ones}
    grid |= {"dxw": dx, "dyw": dy, "dxs": dx, "dys": dy}
    field = xarray.DataArray(mesh.values.reshape(shape), dims=("y", "x"))

    def run(width: float) -> float:
        smooth = gcm_filters.Filter(
            filter_scale=width,
            dx_min=float(dx.min()),
            grid_type=gcm_filters.GridType.IRREGULAR_WITH_LAND,
            grid_vars={name: xarray.DataArray(a, dims=("y", "x")) for name, a in grid.items()},
        )
        return elapsed_ms(lambda: float(xp.nansum(smooth.apply(field, ["y", "x"]).data)))

    run(6)
    return run(sigma * 12**0.5)


def point_interpolator_ms(mesh: Mesh, sigma: float) -> float:
    """A Gaussian to 4 sigma of the sizes and of their products with the field, on all cores."""
    from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
    from vtkmodules.vtkCommonCore import vtkPoints, vtkSMPTools
    from vtkmodules.vtkCommonDataModel import vtkPolyData
    from vtkmodules.vtkFiltersPoints import vtkGaussianKernel, vtkPointInterpolator

    vtkSMPTools.SetBackend("STDThread")
    points, cloud, kernel = vtkPoints(), vtkPolyData(), vtkGaussianKernel()
    points.SetData(numpy_to_vtk(mesh.positions))
    cloud.SetPoints(points)
    terms = numpy_to_vtk(np.stack([mesh.sizes * mesh.values, mesh.sizes], 1))
    terms.SetName("terms")
    cloud.GetPointData().AddArray(terms)
    kernel.SetRadius(4 * sigma)
    kernel.SetSharpness(8**0.5)
    # It returns a source's own value at that source, so the targets lie a little aside.
    aside, targets = vtkPoints(), vtkPolyData()
    aside.SetData(numpy_to_vtk(mesh.positions + 1e-4))
    targets.SetPoints(aside)
    interpolator = vtkPointInterpolator()
    interpolator.SetInputData(targets)
    interpolator.SetSourceData(cloud)
    interpolator.SetKernel(kernel)
    ms = elapsed_ms(interpolator.Update)
    sums = vtk_to_numpy(interpolator.GetOutput().GetPointData().GetArray("terms"))
    np.testing.assert_allclose(sums[:, 0] / sums[:, 1], mesh.result, 0, 1e-3)
    return ms


def graded_rows(xp: Any, side: int = 216) -> Iterator[Row]:
    mesh = Mesh(xp, *meshes.graded_cells(side))
    for sigma in (0.5, 1, 2, 5, 20, 200):
        yield {"name": f"{side}³ graded cells, σ {sigma}", **mesh.time(sigma)}


def ocean_rows(xp: Any, with_peer: tuple[float, ...] = (50, 150)) -> Iterator[Row]:
    mesh = Mesh(xp, *meshes.ocean())
    for sigma in (15, 50, 150, 400, 1000):
        row: Row = {"name": f"Ocean, σ {sigma} km", **mesh.time(sigma)}
        if sigma in with_peer:
            row["peers"] = {"gcm-filters": gcm_filters_ms(mesh, sigma)}
        yield row


def cpu_row(side: int = 100) -> Row:
    """`first_ms` has all that the peer does too: making the mesh, sorting and summing."""
    positions = np.indices((side,) * 3).reshape(3, -1).T[:, ::-1] + 0.0
    positions += np.random.default_rng(2).uniform(-0.3, 0.3, positions.shape)
    mesh = Mesh(np, np.ascontiguousarray(positions), np.ones(side**3))
    times = mesh.time(2)
    return {
        "name": f"{side}³ cells, σ 2, on {len(os.sched_getaffinity(0))} cores",
        "ms": times["ms"],
        "first_ms": mesh.made_ms + times["first_ms"],
        "peers": {"vtkPointInterpolator": point_interpolator_ms(mesh, 2)},
    }


def rows() -> Iterator[Row]:
    import cupy as cp

    yield from graded_rows(cp)
    yield from ocean_rows(cp)
    yield cpu_row()
