"""The head CT and the photo, from ParaView's readers on all ranks and as NumPy arrays."""

import distributed
import grids
import numpy as np
import support
from paraview import simple
from vtkmodules.vtkIOImage import vtkPNGReader


def each():
    """A reader, its array's name, its values by component, and its spacing."""
    path = support.data_file("headsq/quarter.nhdr")
    slices = [np.fromfile(path.replace("nhdr", str(k)), "<i2") for k in range(1, 94)]
    values = np.reshape(slices, (93, 64, 64)).T[:, ::-1]  # as the reader turns it
    yield simple.NrrdReader(FileName=path), "ImageFile", values[..., None], (3.2, 3.2, 1.5)
    path, whole = support.data_file("coffee.png"), vtkPNGReader()
    whole.SetFileName(path)
    whole.Update()
    values = grids.field(whole.GetOutput(), "PNGImage")
    yield simple.PNGSeriesReader(FileNames=[path]), "PNGImage", values, (1, 1, 1)


def assert_close(proxy, name, components, spacing):
    wanted = np.stack(components, -1)
    whole = distributed.serial(distributed.local(grids.image({"f": wanted}, spacing=spacing)))
    for block in distributed.collect(proxy):
        part = wanted[distributed.window(block, whole)]
        found = block.arrays[0][name].reshape(part.shape)
        np.testing.assert_allclose(found, part, 0, 1e-4 * wanted.max())
