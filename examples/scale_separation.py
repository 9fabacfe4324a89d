"""Splits turbulence into large and small scales, and shows the energy that passes between them."""

import pictures
from paraview import simple

options = pictures.start(__doc__, "scale_separation.png")
flow = simple.XMLImageDataReader(FileName=pictures.TURBULENCE)
les_filter = {
    "GaussianSize": "Width",
    "Width": [8, 8, 8],
    "BoundaryX": "Periodic",
    "BoundaryY": "Periodic",
    "BoundaryZ": "Periodic",
    "Device": options.device,
}

scales = simple.Convolution(Input=flow, ComputeResidual=1, **les_filter)
pictures.run(scales)
stress = simple.SubfilterStress(Input=flow, Velocity=["POINTS", "velocity"], **les_filter)
pictures.run(stress)

views = [
    pictures.panel("Speed", flow, "velocity", (0, 2.2)),
    pictures.panel("Large scales", scales, "velocity_filtered", (0, 2.2)),
    pictures.panel("Small scales", scales, "velocity_residual", (0, 1.5)),
    pictures.panel("Energy flux to small scales", stress, "velocity_energy_flux", (-0.2, 1)),
]
pictures.save(options.output, views)
