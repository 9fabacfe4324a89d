"""Deconvolution across ranks."""

import distributed
import grids
import imaging
import numpy as np
import pieces
import support
from distributed import assert_serial, collect, create, serial, source, whole
from imaging import bell
from paraview import simple
from pieces import Delivery


def kernel(weights, spacing=tuple(pieces.SPACING)):
    """Rank 0 has the kernel image that an expression gives."""
    script = f"""import grids, imaging, numpy as np, probe
if probe.RANK == 0:
    self.GetOutputDataObject(0).ShallowCopy(grids.image({{"psf": {weights}}}, spacing={spacing}))"""
    return simple.ProgrammableSource(OutputDataSetType="vtkImageData", Script=script)


class Restoring(distributed.TestCase):
    def test_any_delivery_has_no_seams(self):
        arrays = {"PointDataArrays": ["rho"], "CellDataArrays": ["crho"], "Iterations": 20}
        smooth, lumpy = (
            "imaging.bell((5, 4, 7), 1)",
            "imaging.bell((11,) * 3, 2) * (1 + np.eye(11))",
        )
        for delivery, weights, settings in (
            (Delivery(ghosts=1), smooth, {"Accelerate": 1, "TotalVariation": 0.01}),
            (Delivery(split="uneven"), lumpy, {"BoundaryZ": "Periodic"}),
            (Delivery(container="vtkMultiBlockDataSet"), smooth, {"BoundaryX": "Renormalize"}),
            (Delivery(shape=(9, 2, 2), split="first"), smooth, {}),
        ):
            with self.subTest(delivery):
                psf = grids.image({"psf": eval(weights)}, spacing=pieces.SPACING)
                settings |= arrays
                alone = create(
                    "Deconvolution", whole(delivery), KernelImage=distributed.local(psf), **settings
                )
                proxy = create(
                    "Deconvolution", source(delivery), KernelImage=kernel(weights), **settings
                )
                assert_serial(collect(proxy), serial(alone), tolerance=1e-3 * (weights == lumpy))
                found, wanted = (
                    imaging.changes(p.GetClientSideObject().GetOutputDataObject(0), "rho")
                    for p in (proxy, alone)
                )
                np.testing.assert_allclose(found, wanted, 1e-4 * (weights == lumpy))

    def test_a_nan_on_one_rank_ends_it_on_all(self):
        arrays = {"PointDataArrays": ["holes"], "CellDataArrays": []}
        psf = kernel("np.ones((3, 3, 3))")
        with self.assert_one_error("NaN"):
            collect(create("Deconvolution", source(Delivery()), KernelImage=psf, **arrays))

    def test_head_ct(self):
        path = support.data_file("headsq/quarter.nhdr")
        slices = [np.fromfile(path.replace("nhdr", str(k)), "<i2") for k in range(1, 94)]
        values = np.reshape(slices, (93, 64, 64)).T[:, ::-1]  # as the reader turns it
        psf = kernel("imaging.bell((5, 5, 5), 1)", (3.2, 3.2, 1.5))
        arrays = {"PointDataArrays": ["ImageFile"], "CellDataArrays": []}
        blocks = collect(
            create("Deconvolution", simple.NrrdReader(FileName=path), KernelImage=psf, **arrays)
        )
        head = serial(distributed.local(grids.image({"f": values}, spacing=(3.2, 3.2, 1.5))))
        wanted = imaging.richardson_lucy(values, bell((5, 5, 5), 1), 10)[0]
        for block in blocks:
            part = wanted[distributed.window(block, head)]
            found = block.arrays[0]["ImageFile_deconvolved"]
            np.testing.assert_allclose(found, part, 0, 1e-4 * wanted.max())
