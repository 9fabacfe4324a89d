"""Removes the noise from a volume, so that its contour shows the surface under it."""

import numpy as np
import pictures
from paraview import simple

options = pictures.start(__doc__, "denoise_contour.png")
z, y, x = np.mgrid[-1:1:64j, -1:1:64j, -1:1:64j]
torus = 1 / (1 + np.exp(20 * (np.hypot(np.hypot(x, z) - 0.62, y) - 0.26)))
noise = np.random.default_rng(1).normal(0, 0.2, x.shape)
scan = pictures.image("density", torus + noise)

smooth = simple.Convolution(Input=scan, Sigma=[2, 2, 2], Device=options.device)
pictures.run(smooth)

noisy = simple.Contour(Input=scan, ContourBy=["POINTS", "density"], Isosurfaces=[0.5])
clean = simple.Contour(Input=smooth, Isosurfaces=[0.5])  # the result is the active array
views = [pictures.panel("Contour of the scan", noisy), pictures.panel("After Convolution", clean)]
views[0].CameraParallelScale = views[1].CameraParallelScale
pictures.save(options.output, views)
