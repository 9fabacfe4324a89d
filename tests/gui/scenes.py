"""Sets up what a user has on screen, and checks what is there later: in the GUI or a script."""

import ctypes
import os
import tempfile
from pathlib import Path

import numpy as np
from paraview import simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOImage import vtkPNGReader

TURBULENCE = str(Path(__file__).resolve().parents[2] / "data" / "turbulence.vti")


def start(source, kind=None, colour=None, **look):
    """Shows the source alone, and gives its display."""
    view = simple.GetActiveViewOrCreate("RenderView")
    simple.HideAll(view)
    display = simple.Show(source, view)
    if colour:
        simple.ColorBy(display, colour)
    if kind:
        display.SetRepresentationType(kind)
    simple.SetProperties(display, **look)
    simple.SetActiveSource(source)
    return display


def shown():
    """The active source's display."""
    return simple.GetDisplayProperties()


def expect(kind, array, association="POINTS"):
    """The active source is drawn in this way."""
    found = (shown().Representation, *shown().ColorArrayName, shown().Visibility)
    assert found == (kind, association, array, 1), found


def expect_picture():
    """A good part of the view is coloured, and not in one colour."""
    simple.ResetCamera()
    with tempfile.TemporaryDirectory() as folder:
        simple.SaveScreenshot(f"{folder}/view.png", simple.GetActiveView())
        reader = vtkPNGReader()
        reader.SetFileName(f"{folder}/view.png")
        reader.Update()
    pixels = vtk_to_numpy(reader.GetOutput().GetPointData().GetScalars()).astype(int)
    drawn = pixels[np.abs(pixels - pixels[0]).max(axis=1) > 8]
    assert len(drawn) > 0.05 * len(pixels), f"{len(drawn)} of {len(pixels)} pixels are drawn"
    spread = np.ptp(np.percentile(drawn, [10, 90], axis=0), axis=0).max()
    assert spread > 10, f"the colours spread over {spread}"


def expect_log_chart(x, series):
    view, display = simple.GetActiveView(), shown()
    assert view.GetXMLName() == "XYChartView", view.GetXMLName()
    assert view.LeftAxisLogScale and view.BottomAxisLogScale and display.Visibility
    assert (display.UseIndexForXAxis, display.XArrayName) == (0, x), display.XArrayName
    assert series in display.SeriesVisibility and x not in display.SeriesVisibility


def recolour(preset="Viridis (matplotlib)"):
    """Gives the active source another colour map, and returns its points."""
    shown().LookupTable.ApplyPreset(preset, True)
    return list(shown().LookupTable.RGBPoints)


def expect_colours(points, component=None):
    """The active source has this colour map, on this component or on the magnitude."""
    colours = shown().LookupTable
    np.testing.assert_allclose(list(colours.RGBPoints), points, atol=1e-9)
    found = colours.VectorComponent if colours.VectorMode == "Component" else None
    assert found == component, found


def clear():
    """Deletes all sources, the latest first."""
    for _, source in sorted(simple.GetSources().items(), key=lambda item: -int(item[0][1])):
        simple.Delete(source)


def expect_panel_fits():
    """No part of the filter's panel is past the dock's edge, or too narrow to read."""
    cut_off = ctypes.CDLL(os.environ["PARACONV_CUT_OFF"]).cut_off
    cut_off.restype = ctypes.c_char_p
    assert cut_off() == b"", cut_off()
