"""Restores beads that a microscope has blurred, with a point-spread function of finer spacing."""

import numpy as np
import pictures
from paraview import simple

options = pictures.start(__doc__, "restored_volume.png")
z, y, x = np.mgrid[-1.2:1.2:49j, -1.2:1.2:49j, -1.2:1.2:49j]
psf = pictures.image("psf", np.exp(-0.5 * ((x**2 + z**2) / 0.2**2 + y**2 / 0.3**2)), spacing=0.05)
z, y, x = np.mgrid[-32:32, -32:32, -32:32]
turns = np.linspace(-2 * np.pi, 2 * np.pi, 26)
beads = [(x - 15 * np.cos(t)) ** 2 + (y - 3.5 * t) ** 2 + (z - 15 * np.sin(t)) ** 2 for t in turns]
sample = pictures.image("light", 2 + 200.0 * (np.min(beads, 0) < 7), spacing=0.1)

kernel = {"KernelImage": psf, "ResampleKernel": 1, "Device": options.device}
blurred = simple.ConvolutionWithKernelImage(Input=sample, NormalizeKernel=1, **kernel)
blurred.ResultSuffix = ""
restored = simple.Deconvolution(Input=blurred, Iterations=40, Accelerate=1, **kernel)
pictures.run(restored)

views = [
    pictures.panel(title, simple.Contour(source, ContourBy=["POINTS", name], Isosurfaces=[level]))
    for title, source, name, level in (
        ("Blurred", blurred, "light", 25),
        ("Restored", restored, "light_deconvolved", 100),
    )
]
views[1].CameraParallelScale = views[0].CameraParallelScale
pictures.save(options.output, views)
