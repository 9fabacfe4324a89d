"""Separates an ocean's eddies from its large scales at 300 km, with one width at every latitude."""

import numpy as np
import pictures
from paraview import simple

options = pictures.start(__doc__, "ocean_eddies.png")

# A made-up sea temperature on a quarter-degree grid: warm tropics, eddies, and a continent of NaN.
latitude, longitude = np.radians(np.mgrid[-89.875:90:0.25, 0.125:360:0.25]).astype(np.float32)
east, north = np.cos(latitude) * np.sin(longitude), np.sin(latitude)
place = np.stack([np.cos(latitude) * np.cos(longitude), east, north], -1)
random = np.random.default_rng(2)
waves = random.normal(0, 35, (40, 3)).astype(np.float32)  # of about 700 km
eddies = sum(np.sin(place @ wave + random.uniform(0, 7)) for wave in waves)
land = np.hypot(east + 0.35, north - 0.2) < 0.3 + 0.06 * np.sin(9 * latitude + 5 * longitude)
temperature = np.where(land, np.nan, 28 * np.cos(latitude) ** 2 + 0.3 * eddies)
sea = pictures.image("temperature", temperature[np.newaxis], 0.25, (0.125, -89.875, 0))

# x and y are degrees. A NetCDF file serves as it is, in degrees or on the sphere.
split = simple.Convolution(Input=sea, Units="Kilometres", Sigma=[300] * 3, Device=options.device)
split.MissingValues = "Ignore"
split.ComputeResidual = 1
pictures.run(split)

globe = simple.Calculator(Input=simple.ImageDatatoPointSet(split), CoordinateResults=1)
lon, lat = "((coordsX - 0.125) * 0.0174655)", "(coordsY * 0.0174776)"  # to close the picture's gaps
globe.Function = f"cos{lat} * (cos{lon} * iHat - sin{lon} * kHat) + sin{lat} * jHat"
eye = (1, 0.8, 0)
views = [
    pictures.panel("Temperature", globe, "temperature", (0, 30), eye),
    pictures.panel("Above 300 km", globe, "temperature_filtered", (0, 30), eye),
    pictures.panel("Eddies", globe, "temperature_residual", (-3, 3), eye),
]
pictures.save(options.output, views)
