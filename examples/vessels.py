"""Finds thin and thick vessels in a noisy volume, and leaves out a plate."""

import numpy as np
import pictures
from paraview import simple

options = pictures.start(__doc__, "vessels.png")
z, y, x = np.mgrid[-40:40, -40:40, -40:40]
shapes = [
    np.hypot(x + 18 - 9 * np.sin(y / 11), z - 9 * np.cos(y / 11)) / 4,  # a thick helix
    np.hypot(x - 8 - y**2 / 90, z - 18 + y / 4) / 1.6,  # a thin arc
    np.hypot(y - 20 + x / 3, z + 6 - 5 * np.sin(x / 9)) / 2.5,
    np.hypot(y + 18 - 6 * np.cos(x / 12), z + 17) / 3,
    (z + 32) / 2,  # the plate
]
noise = np.random.default_rng(1).normal(0, 0.15, x.shape)
scan = pictures.image("density", np.exp(-0.5 * np.square(shapes)).max(0) + noise)

vessels = simple.Derivatives(Input=scan, Outputs=["Vesselness"], Scales=[1.5, 2.5, 4])
vessels.Device = options.device
pictures.run(vessels)

bright = simple.Contour(Input=scan, ContourBy=["POINTS", "density"], Isosurfaces=[0.55])
tubes = simple.Contour(Input=vessels, ContourBy=["POINTS", "density_vesselness"], Isosurfaces=[0.2])
views = [
    pictures.panel("Contour of the scan", bright),
    pictures.panel("Vessels, by scale", tubes, "density_vesselness_scale", (0, 5)),
]
views[0].CameraParallelScale = views[1].CameraParallelScale = 63
pictures.save(options.output, views)
