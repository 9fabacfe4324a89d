"""Smooths a noisy sea temperature whose land is NaN, without eating into the coast."""

import numpy as np
import pictures
from paraview import simple

options = pictures.start(__doc__, "masked_field.png")
y, x = np.mgrid[0:1:200j, 0:1:200j]
random = np.random.default_rng(1)
temperature = 12 + 12 * y + 3 * np.sin(9 * x) + random.normal(0, 2, x.shape)
land = np.hypot(x - 0.55, y - 0.45) < 0.18 + 0.05 * np.sin(5 * np.arctan2(y - 0.45, x - 0.55))
dropouts = random.random(x.shape) < 0.001
sea = pictures.image("temperature", np.where(land | dropouts, np.nan, temperature)[np.newaxis])

from_above = (0, 0, 1)
views = [pictures.panel("Measured", sea, "temperature", (8, 28), from_above)]
for mode in ("Propagate", "Ignore", "Fill"):  # the first one warns that it met NaN
    smooth = simple.Convolution(Input=sea, Sigma=[2, 2, 0], MissingValues=mode)
    smooth.Device = options.device
    pictures.run(smooth)
    views.append(pictures.panel(mode, smooth, "temperature_filtered", (8, 28), from_above))
pictures.save(options.output, views)
