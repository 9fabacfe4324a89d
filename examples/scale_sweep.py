"""Draws the filtering spectrum of turbulence, and its energy flux against the wavenumber."""

import pictures
from paraview import simple

options = pictures.start(__doc__, "scale_sweep.png")
flow = simple.XMLImageDataReader(FileName=pictures.TURBULENCE)
sweep = simple.ScaleSweep(
    Input=flow,
    Units="World",
    StrainOrder=6,
    BoundaryX="Periodic",
    BoundaryY="Periodic",
    BoundaryZ="Periodic",
    Device=options.device,
)
pictures.run(sweep)

views = []
for title, column in (("Filtering spectrum", "spectrum"), ("Energy flux", "energy_flux")):
    view = simple.CreateView("XYChartView", ChartTitle=title, ShowLegend=0)
    display = simple.Show(sweep, view)  # on logarithmic axes, against the wavenumber
    display.SeriesVisibility = [column]
    display.SeriesMarkerStyle = [column, "4"]
    display.SeriesColor = [column, "0.1", "0.3", "0.7"]
    views.append(view)
views[1].LeftAxisLogScale = 0
pictures.save(options.output, views)
