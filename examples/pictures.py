"""What the examples and the demo share: their command line, sources and side-by-side pictures."""

import argparse
import sys
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from paraview import simple
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonDataModel import vtkImageData

ROOT = Path(__file__).resolve().parents[1]
TURBULENCE = str(ROOT / "data" / "turbulence.vti")
PANEL_SIZE = (480, 500)
INK = [0.1, 0.1, 0.1]

Proxy = Any  # ParaView makes its proxies' classes at run time


def start(description: str | None, output: str) -> argparse.Namespace:
    """Reads --plugin, --device and --output, and loads the plugin."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--plugin", help="ParaConv.so (default: the one that ParaView finds)")
    parser.add_argument("--device", choices=["Automatic", "GPU", "CPU"], default="Automatic")
    parser.add_argument("--output", type=Path, default=Path(output), help=f"(default: {output})")
    options = parser.parse_args()
    if options.plugin:
        simple.LoadPlugin(str(Path(options.plugin).resolve()), ns=vars(simple))
    elif not hasattr(simple, "Convolution"):
        simple.LoadDistributedPlugin("ParaConv", ns=vars(simple))
    options.output.parent.mkdir(parents=True, exist_ok=True)
    return options


def image(
    name: str, values: NDArray[Any], spacing: float = 1, origin: tuple[float, ...] = (0, 0, 0)
) -> Proxy:
    """A source of image data whose points hold values[z, y, x]."""
    array = numpy_to_vtk(values.ravel(), deep=True)
    array.SetName(name)
    data = vtkImageData()
    data.SetDimensions(values.shape[::-1])
    data.SetSpacing([spacing] * 3)
    data.SetOrigin(origin)
    data.GetPointData().SetScalars(array)
    source = simple.TrivialProducer()
    source.GetClientSideObject().SetOutput(data)
    return source


def run(convolution: Proxy) -> None:
    """Updates a filter and prints its report. Ends the script if it failed."""
    convolution.UpdatePipeline()
    if "ConvolutionReport" not in convolution.FieldData.keys():  # noqa: SIM118 (not a dict)
        sys.exit(1)
    data = convolution.GetClientSideObject().GetOutputDataObject(0)
    print(data.GetFieldData().GetAbstractArray("ConvolutionReport").GetValue(0))


def panel(
    title: str,
    source: Proxy,
    array: str | None = None,
    limits: tuple[float, float] = (0, 1),
    eye: tuple[float, float, float] = (1.0, 0.7, 1.3),
) -> Proxy:
    """A view of a source from the direction `eye`, coloured by an array's magnitude."""
    view = simple.CreateView("RenderView", OrientationAxesVisibility=0, UseFXAA=1)
    view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    display = simple.Show(source, view, Representation="Surface")
    display.ColorArrayName = ["POINTS", array or ""]
    if array:
        display.LookupTable = simple.GetColorTransferFunction(array, display, separate=True)
        display.LookupTable.ApplyPreset("Inferno (matplotlib)")
        display.LookupTable.RescaleTransferFunction(*limits)
        display.LookupTable.NanColor = [0.6, 0.6, 0.6]
        display.Ambient, display.Diffuse = 0.5, 0.6
    caption = simple.Text(Text=title)
    simple.Show(caption, view, WindowLocation="Upper Center", Color=INK, FontSize=20)
    view.CameraPosition = list(eye)
    view.CameraParallelProjection = 1
    simple.Render(view)
    view.ResetCamera()
    return view


def save(path: Path, views: list[Proxy]) -> None:
    """Writes the views, side by side, as one PNG."""
    layout = simple.CreateLayout()
    cell = 0
    for done, view in enumerate(views[:-1]):
        left = layout.SplitHorizontal(cell, 1 / (len(views) - done))
        layout.AssignView(left, view)
        cell = left + 1
    layout.AssignView(cell, views[-1])
    size = [PANEL_SIZE[0] * len(views), PANEL_SIZE[1]]
    layout.SetSize(*size)
    simple.SaveScreenshot(str(path), layout, ImageResolution=size)
    print(f"Wrote {path}")
