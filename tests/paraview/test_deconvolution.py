"""Richardson-Lucy, against the same iterations in SciPy and scikit-image."""

import grids
import imaging
import numpy as np
import reference
import support
from imaging import assert_close, bell, richardson_lucy
from paraview import simple
from scipy import ndimage

RANDOM = np.random.default_rng(17)
FIELD = RANDOM.gamma(1, 10, (26, 21, 17)).astype(np.float32)
BELL = bell((7, 5, 5), [1.5, 1, 1])
LUMPY = bell((11, 10, 11), 2) * RANDOM.uniform(0.5, 1, (11, 10, 11))  # which takes the FFT


def deconvolved(field, psf, **settings):
    kernel = support.source(grids.image({"psf": psf}))
    return support.apply("Deconvolution", grids.image({"f": field}), KernelImage=kernel, **settings)


def restored(field, psf, **settings):
    return grids.field(deconvolved(field, psf, **settings), "f_deconvolved")


def scene():
    """Blocks on a grey ground, and a noisy picture of them."""
    truth = np.full((32, 32, 16), 20.0)
    truth[6:14, 6:26, 4:12], truth[20:24, 10:14, 6:10] = 100, 200
    return truth, RANDOM.poisson(ndimage.convolve(truth, BELL / BELL.sum())).astype(np.float32)


class Deconvolution(support.TestCase):
    def test_separable_dense_even_and_large_kernels(self):
        small = RANDOM.uniform(0.5, 1, (4, 3, 2))
        for psf, rule, mode, iterations in (
            (BELL, "Reflect", "reflect", 20),
            (BELL[1:, :, 1:], "Mirror", "mirror", 20),
            (small, "Periodic", "wrap", 20),
            (small, "Nearest", "nearest", 3),
            (small, "Constant", "constant", 3),
            (LUMPY, "Reflect", "reflect", 20),
        ):
            wanted, changes = richardson_lucy(FIELD, psf, iterations, mode)
            for dtype, share in ((np.float32, 1e-4), (float, 1e-11)):
                with self.subTest(rule, shape=psf.shape, dtype=dtype):
                    settings = {"Iterations": iterations, **reference.boundaries(rule)}
                    output = deconvolved(FIELD.astype(dtype), 5 * psf, **settings)
                    assert_close(grids.field(output, "f_deconvolved"), wanted, share)
                    assert_close(imaging.changes(output, "f"), changes, share)

    def test_a_volume_larger_than_the_memory_has_no_seams(self):
        field = RANDOM.gamma(1, 10, (96, 80, 72)).astype(np.float32)
        for psf, more in ((BELL, {"Accelerate": 1, "TotalVariation": 0.01}), (LUMPY, {})):
            settings = {"Iterations": 20, "BoundaryZ": "Periodic", **more}
            tiled = deconvolved(field, psf, DeviceMemoryLimit=2, **settings)
            self.assertRegex(support.report(tiled)[0], r"tiles (?!1;)\d")
            whole = restored(field, psf, **settings)
            assert_close(grids.field(tiled, "f_deconvolved"), whole, 1e-4 * (psf is LUMPY))

    def test_acceleration_gets_as_far_in_half_the_iterations(self):
        truth, _ = scene()
        blurred = ndimage.convolve(truth, BELL / BELL.sum())
        fast = restored(blurred, BELL, Iterations=20, Accelerate=1)
        assert_close(fast, richardson_lucy(blurred, BELL, 20, accelerate=True)[0], 1e-11)
        slow = restored(blurred, BELL, Iterations=40)
        self.assertLess(np.std(fast - truth), np.std(slow - truth))
        self.assertLess(np.std(slow - truth), 0.7 * np.std(blurred - truth))

    def test_total_variation_damps_the_noise(self):
        truth, noisy = scene()
        for rule, mode in (("Periodic", "wrap"), ("Reflect", "reflect")):
            settings = {"Iterations": 30, **reference.boundaries(rule)}
            damped = restored(noisy, BELL, TotalVariation=0.02, **settings)
            assert_close(damped, richardson_lucy(noisy, BELL, 30, mode, variation=0.02)[0], 1e-4)
        plain = restored(noisy, BELL, **settings)
        self.assertLess(np.std(damped - truth), 0.7 * np.std(plain - truth))

    def test_zeros_stay_zeros(self):
        sparse = FIELD * (RANDOM.random(FIELD.shape) < 0.02)
        sparse[:14] = 0
        for psf in (BELL, LUMPY):
            found = restored(sparse, psf)
            assert_close(found, richardson_lucy(sparse, psf, 10)[0], 1e-4)
            np.testing.assert_array_equal(found > 0, sparse > 0)
            nothing = deconvolved(0 * FIELD, psf)
            self.assertFalse(grids.field(nothing, "f_deconvolved").any())
            self.assertFalse(imaging.changes(nothing, "f").any())

    def test_a_flat_field_stays_flat_up_to_the_edges(self):
        for settings in (
            reference.boundaries("Renormalize"),
            reference.boundaries("Constant") | {"BoundaryValue": 7},
        ):
            assert_close(restored(0 * FIELD + 7, LUMPY, **settings), 0 * FIELD + 7, 1e-4)

    def test_negative_values_count_as_zero_with_a_warning(self):
        with self.assert_warning("negative values of .f. are taken as 0"):
            found = restored(FIELD - 2, BELL)
        assert_close(found, richardson_lucy(np.maximum(FIELD - 2, 0), BELL, 10)[0], 1e-4)

    def test_a_faint_background_survives_a_bright_star(self):
        sky = np.ones((96, 96, 1), "f4")
        sky[10, 10] = 2e6
        psf = np.exp(-np.hypot(*np.indices((33, 33)) - 16) / 1.5)[..., None]
        np.testing.assert_allclose(restored(sky, psf)[60:, 60:], 1, 0.05)

    def test_a_fill_value_is_pointed_out(self):
        field = FIELD.copy()
        field[:2, :2] = 1e20
        with self.assert_warning("looks like a fill value.*Replace it first"):
            restored(field, BELL)

    def test_a_kernel_off_centre_moves_the_result_back_with_a_warning(self):
        psf = np.pad(BELL, ((6, 0), (0, 0), (0, 0)))
        with self.assert_warning("off centre: along x.* 3 "):
            found = restored(FIELD, psf, **reference.boundaries("Periodic"))
        assert_close(found, richardson_lucy(FIELD, psf, 10, "wrap")[0], 1e-4)

    def test_progress_rises_through_the_iterations(self):
        kernel, seen = support.source(grids.image({"psf": BELL})), []
        proxy = support.create("Deconvolution", grids.image({"f": FIELD}), KernelImage=kernel)
        algorithm = proxy.GetClientSideObject()
        algorithm.AddObserver("ProgressEvent", lambda *_: seen.append(algorithm.GetProgress()))
        proxy.UpdatePipeline()
        self.assertEqual(seen, sorted(seen))
        self.assertGreaterEqual(len(set(seen)), 10)

    def check_file(self, reader, name, psf):
        before = support.output(reader)
        kernel = support.source(grids.image({"psf": psf}, spacing=before.GetSpacing()))
        settings = {"KernelImage": kernel, **reference.boundaries("Constant")}
        found = grids.field(
            support.apply("Deconvolution", reader, **settings), f"{name}_deconvolved"
        )
        field = grids.field(before, name)
        for index in np.ndindex(field.shape[3:]):
            at = (..., *index)
            assert_close(found[at], imaging.skimage_richardson_lucy(field[at], psf, 10), 1e-4)

    def test_head_ct(self):
        reader = simple.NrrdReader(FileName=support.data_file("headsq/quarter.nhdr"))
        self.check_file(reader, "ImageFile", BELL)

    def test_photo(self):
        reader = simple.PNGSeriesReader(FileNames=[support.data_file("coffee.png")])
        self.check_file(reader, "PNGImage", bell((9, 9, 1), 1.5) * (1 + np.eye(9)[..., None]))

    def test_what_is_refused(self):
        for pattern, field, psf, settings in (
            ("NaN", np.where(FIELD.max() == FIELD, np.nan, FIELD), BELL, {}),
            ("infinite", np.where(FIELD.max() == FIELD, np.inf, FIELD), BELL, {}),
            ("negative weights", FIELD, BELL - 0.01, {}),
            ("sum", FIELD, 0 * BELL, {}),
            ("Crop", FIELD, BELL, {"BoundaryY": "Crop"}),
            ("negative values", FIELD, BELL, {"BoundaryY": "Extrapolate"}),
            ("Iterations is 0", FIELD, BELL, {"Iterations": 0}),
            ("10,?000", FIELD, BELL, {"Iterations": 10001}),
            ("Total Variation is 1", FIELD, BELL, {"TotalVariation": 1}),
        ):
            with self.subTest(pattern), self.assert_error(pattern):
                deconvolved(field, psf, **settings)
        with self.assert_error("structured"):
            kernel = support.source(grids.image({"psf": BELL}))
            mesh = simple.Tetrahedralize(simple.Wavelet())
            support.apply("Deconvolution", mesh, KernelImage=kernel)


support.main()
