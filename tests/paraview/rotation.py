"""Solid rotation, on the globe and on a mesh."""

import numpy as np
from meshes import RADIUS, on_globe
from paraview import simple

SPIN = np.array([0.3, -0.4, 1.2])


def on_mesh(upstream):
    """Adds the velocity u."""
    axis = "+".join(f"({rate})*{hat}Hat" for rate, hat in zip(SPIN, "ijk", strict=True))
    return simple.Calculator(upstream, ResultArrayName="u", Function=f"cross({axis}, coords)")


def east_and_north(longitude, latitude):
    up = on_globe(longitude, latitude, 1)
    east = on_globe(longitude + 90, 0 * latitude, 1)
    velocity = np.cross(SPIN, RADIUS * up)
    return np.stack([(velocity * way).sum(-1) for way in (east, np.cross(up, east))], -1)


def assert_on_globe(found):
    """At samples whose x and y are degrees, it turns about the vertical at twice the spin's part
    along it, and spreads nowhere."""
    wanted = 2 * on_globe(*found.positions.T[:2], 1) @ SPIN
    valid = ~np.isnan(found.arrays["u"][:, 0])
    np.testing.assert_allclose(found.arrays["u_vorticity"][valid, 2], wanted[valid], 0, 2e-3)
    np.testing.assert_allclose(found.arrays["u_divergence"][valid], 0, 0, 2e-3)
    np.testing.assert_array_equal(np.isnan(found.arrays["u_divergence"]), ~valid)


def assert_on_mesh(found):
    np.testing.assert_allclose(found.arrays["u_vorticity"] - 2 * SPIN, 0, 0, 1e-4)
    np.testing.assert_allclose(found.arrays["u_divergence"], 0, 0, 1e-4)
