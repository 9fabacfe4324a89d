"""Deconvolution across ranks."""

import distributed
import grids
import imaging
import numpy as np
import pieces
import real_images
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

    def test_head_ct_and_photo(self):
        for reader, name, values, spacing in real_images.each():
            shape = (5, 5, min(5, values.shape[2]))
            arrays = {"PointDataArrays": [name], "CellDataArrays": []}
            psf = kernel(f"imaging.bell({shape}, 1)", spacing)
            proxy = create("Deconvolution", reader, KernelImage=psf, **arrays)
            wanted = [
                imaging.richardson_lucy(part, bell(shape, 1), 10)[0]
                for part in np.moveaxis(values, -1, 0)
            ]
            real_images.assert_close(proxy, f"{name}_deconvolved", wanted, spacing)
