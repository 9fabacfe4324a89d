"""The plugin's algorithms on PyPI's VTK and pyvista."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import pyvista
from numpy.testing import assert_allclose
from paraconv import plugin
from scipy import ndimage
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D
from vtkmodules.vtkImagingCore import vtkRTAnalyticSource

FIELD = np.random.default_rng(3).random((8, 9, 10))


def image(field=FIELD, **more):
    grid = pyvista.ImageData(dimensions=field.shape[2::-1], **more)
    grid["f"] = field.reshape(-1, *field.shape[3:])
    return grid


def applied(algorithm, *inputs):
    for port, data in enumerate(inputs):
        algorithm.SetInputDataObject(port, data)
    algorithm.Update()
    return pyvista.wrap(algorithm.GetOutputDataObject(0))


def test_the_command_prints_the_plugins_path():
    words = subprocess.check_output([sys.executable, "-m", "paraconv"], text=True).split()
    assert any(word.endswith("ParaConv.py") and Path(word).is_file() for word in words)


def test_an_image():
    grid, algorithm = image(spacing=(0.5, 1, 2)), plugin.Convolution(Units="World")
    for sigma in (1, 2):
        algorithm.SetSigma(sigma, sigma, sigma)
        output = applied(algorithm, grid)
        wanted = ndimage.gaussian_filter(FIELD, sigma / np.array([2, 1, 0.5]))
        assert_allclose(output.active_scalars, wanted.ravel())
    assert grid.array_names == ["f"]


def test_a_kernel_image():
    weights = np.random.default_rng(4).random((2, 3, 4))
    output = applied(plugin.ConvolutionWithKernelImage(), image(), image(weights))
    assert_allclose(output["f_filtered"], ndimage.convolve(FIELD, weights).ravel())


def test_crop_tells_the_filters_downstream():
    source, crop, contour = (
        vtkRTAnalyticSource(),
        plugin.Convolution(BoundaryX="Crop"),
        vtkFlyingEdges3D(),
    )
    crop.SetInputConnection(source.GetOutputPort())
    contour.SetInputConnection(crop.GetOutputPort())
    contour.SetValue(0, 150)
    contour.Update()
    assert crop.GetOutputDataObject(0).GetExtent() == (-6, 6, -10, 10, -10, 10)
    assert contour.GetOutput().GetBounds()[:2] == (-6, 6)


@pytest.mark.parametrize("cells", [False, True])
def test_a_mesh(cells):
    mesh = image().triangulate()
    places = mesh.cell_centers().points if cells else mesh.points
    mesh.clear_data()
    mesh["u"] = np.cross([0, 0, 1.0], places)
    output = applied(plugin.Derivatives(Units="World", Outputs=["Vorticity"]), mesh)
    assert_allclose(output["u_vorticity"] - [0, 0, 2], 0, 0, 1e-4)


def test_several_blocks_are_refused(capfd):
    one = applied(plugin.Convolution(), pyvista.MultiBlock([None, image()]))
    assert_allclose(one[1]["f_filtered"], ndimage.gaussian_filter(FIELD, 1).ravel())
    with pyvista.VtkErrorCatcher(send_to_logging=False) as caught:
        applied(plugin.Convolution(), pyvista.MultiBlock([image(), image()]))
    assert "compiled" in str(caught.events) + capfd.readouterr().err
