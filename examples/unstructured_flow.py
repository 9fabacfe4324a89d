"""Filters a flow on graded tetrahedra at one physical width, and gives its energy flux."""

import pictures
from paraview import simple

options = pictures.start(__doc__, "unstructured_flow.png")

# The demo's turbulence, on tetrahedra that crowd toward the floor.
flow = simple.ExtractSubset(
    Input=simple.OpenDataFile(pictures.TURBULENCE), VOI=[0, 63, 0, 47, 0, 23]
)
mesh = simple.Calculator(Input=simple.Tetrahedralize(Input=flow), CoordinateResults=1)
mesh.Function = "coordsX * iHat + coordsY * (0.4 + 0.13 * coordsY) * jHat + coordsZ * kHat"

large = simple.SubfilterStress(Input=mesh, Velocity=["POINTS", "velocity"], Device=options.device)
large.Units = "World"
large.Sigma = [0.22] * 3
pictures.run(large)

eye = (0.4, 0.5, 1.3)
views = [
    pictures.panel("Velocity", large, "velocity", (0, 3.5), eye),
    pictures.panel("Filtered", large, "velocity_filtered", (0, 3.5), eye),
    pictures.panel("Energy flux", large, "velocity_energy_flux", (-0.5, 1), eye),
]
pictures.save(options.output, views)
