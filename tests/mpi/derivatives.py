"""Derivatives across ranks."""

import distributed
import meshes
import numpy as np
import real_images
import rotation
import support
from distributed import collect, create
from imaging import FIRST, SECOND, TRUNCATE
from paraview import simple
from pieces import Delivery
from scipy import ndimage

NO_CELLS = {"CellDataArrays": []}


class Derivatives(distributed.TestCase):
    def test_all_outputs_have_the_serial_bits(self):
        settings = {"Outputs": FIRST + SECOND, "Scales": [1, 2.5], "CellDataArrays": ["c"]}
        for delivery in (
            Delivery("rectilinear", split="uneven"),
            Delivery(container="vtkMultiBlockDataSet", local=True),
        ):
            with self.subTest(delivery):
                self.check(delivery, "Derivatives", 1, PointDataArrays=["f", "v"], **settings)

    def test_slopes_beside_holes_have_the_serial_bits(self):
        settings = {"MissingValues": "Ignore", "BoundaryX": "Periodic", **NO_CELLS}
        self.check(Delivery(blanked=True), "Derivatives", PointDataArrays=["holes"], **settings)

    def test_head_ct_and_photo(self):
        for reader, name, values, spacing in real_images.each():
            settings = {"Sigma": [2] * 3, "Truncate": TRUNCATE, "PointDataArrays": [name]}
            proxy = create("Derivatives", reader, Outputs=["Gradient Magnitude"], **settings)
            wanted = []
            for part in np.moveaxis(values.astype(float), -1, 0):
                slopes = [
                    ndimage.gaussian_filter(part, 2, order, truncate=TRUNCATE) / step
                    for order, step in zip(np.eye(3, dtype=int), spacing, strict=True)
                ]
                wanted.append(np.linalg.norm(slopes, axis=0))
            real_images.assert_close(proxy, f"{name}_gradient_magnitude", wanted, spacing)

    def test_solid_rotation_on_the_spinning_disk(self):
        reader = simple.MergeBlocks(simple.OpenDataFile(support.data_file("disk_out_ref.ex2")))
        disk = rotation.on_mesh(simple.D3(reader))
        settings = {"Units": "World", "Sigma": [0.5] * 3, "PointDataArrays": ["u"], **NO_CELLS}
        proxy = create("Derivatives", disk, Outputs=FIRST, **settings)
        rotation.assert_on_mesh(meshes.joined(collect(proxy, read="meshes.rows")))

    def test_solid_rotation_on_the_globe(self):
        script = """import grids, numpy as np, probe, rotation
cuts = 2 * np.linspace(0, 180, probe.RANKS + 1).astype(int)[probe.RANK :][:2]
centres = np.meshgrid(np.arange(*cuts, 2) + 1.0, np.arange(-89, 90, 2.0), [0], indexing="ij")
cells = {"u": rotation.east_and_north(*centres[:2])}
piece = grids.image(None, cells, (2, 2, 1), (0, -90, 0), (int(cuts[0]) // 2, 0, 0))
self.GetOutputDataObject(0).ShallowCopy(piece)"""
        globe = simple.ProgrammableSource(OutputDataSetType="vtkImageData", Script=script)
        settings = {"Units": "Kilometres", "Sigma": [200] * 3, "CellDataArrays": ["u"]}
        proxy = create("Derivatives", globe, Outputs=FIRST, PointDataArrays=[], **settings)
        rotation.assert_on_globe(meshes.joined(collect(proxy, read="meshes.cell_rows")))
