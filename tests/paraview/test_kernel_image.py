"""ConvolutionWithKernelImage takes its weights from a second input."""

import grids
import imaging
import numpy as np
import reference
import support
from paraview import simple

RANDOM = np.random.default_rng(1)
FIELD = RANDOM.normal(size=(20, 17, 14)).astype(np.float32)


def convolve(field, kernel, **settings):
    grid = grids.image({"f": field})
    output = support.apply(
        "ConvolutionWithKernelImage", grid, KernelImage=support.source(kernel), **settings
    )
    return grids.field(output, "f_filtered")


class KernelImage(support.TestCase):
    def check(self, field, weights, **settings):
        result = convolve(field, grids.image({"psf": weights}, start=(3, -2, 1)), **settings)
        scale = weights.sum() if settings.get("NormalizeKernel") else 1
        expected = reference.Filter(field.shape, settings, weights=np.flip(weights) / scale)
        expected.assert_gives(result, field)

    def test_an_impulse_gives_the_kernel_back(self):
        weights = RANDOM.normal(size=(3, 5, 7))
        impulse = np.pad(np.ones((1, 1, 1)), ((1, 1), (2, 2), (3, 3)))
        result = convolve(
            impulse, grids.image({"psf": weights}), **reference.boundaries("Constant")
        )
        reference.assert_close(result, weights, 1e-13)

    def test_weights_may_be_cell_data(self):
        weights = RANDOM.normal(size=(4, 3, 2))
        result = convolve(FIELD, grids.image(cells={"psf": weights}), BoundaryX="Crop")
        expected = reference.Filter(FIELD.shape, {"BoundaryX": "Crop"}, weights=np.flip(weights))
        expected.assert_gives(result, FIELD)

    def test_even_odd_and_flat_kernels_match_the_reference(self):
        for shape in ((3, 3, 3), (4, 5, 2), (1, 6, 3), (25, 1, 1)):
            with self.subTest(shape):
                self.check(FIELD, RANDOM.normal(size=shape), BoundaryY="Periodic")

    def test_a_camera_image_is_normalised(self):
        self.check(FIELD, RANDOM.integers(0, 60000, (5, 5, 3), np.uint16), NormalizeKernel=1)

    def test_crop_follows_the_kernels_size(self):
        self.check(FIELD, RANDOM.normal(size=(4, 5, 3)), **reference.boundaries("Crop"))

    def test_a_large_kernel_meets_the_bound_and_keeps_nan_in_its_box(self):
        weights = RANDOM.normal(size=(13, 12, 11))
        for dtype in (np.float32, np.float64):
            field = RANDOM.normal(size=(30, 24, 20)).astype(dtype)
            self.check(field, weights)
            field[3, 20, 9] = np.nan
            with self.assert_warning("NaN"):
                self.check(field, weights)

    def test_a_changed_kernel_image_changes_the_result(self):
        kernel = simple.Wavelet(WholeExtent=[-1, 1, -1, 1, -1, 1])
        proxy = support.create(
            "ConvolutionWithKernelImage", grids.image({"f": FIELD}), KernelImage=kernel
        )
        for radius in (1, 2):
            kernel.WholeExtent = [-radius, radius] * 3
            weights = np.flip(grids.field(support.output(kernel), "RTData"))
            result = grids.field(support.output(proxy), "f_filtered")
            reference.Filter(FIELD.shape, {}, weights=weights).assert_gives(result, FIELD)

    def spread(self, kernel, spacing, name="ConvolutionWithKernelImage", **settings):
        """What becomes of an impulse."""
        impulse = np.pad(np.ones((1, 1, 1)), 20)
        grid = grids.image({"f": impulse}, spacing=spacing)
        output = support.apply(name, grid, KernelImage=support.source(kernel), **settings)
        return grids.field(output, grids.names(output)[-1])

    def test_a_resampled_kernel_keeps_its_sum_and_its_size_in_the_world(self):
        spacing, sigma = np.array([0.1, 0.1, 0.3]), np.array([0.2, 0.3, 0.6])
        for step in (0.05, 0.07, 0.15):
            size = 2 * np.ceil(5 * sigma / step).astype(int) + 1
            psf = imaging.bell(size, sigma / step)
            found = self.spread(
                grids.image({"psf": psf}, spacing=[step] * 3), spacing, ResampleKernel=1
            )
            self.assertAlmostEqual(found.sum() / psf.sum(), 1, 12)
            offsets = (np.indices(found.shape) - 20) * spacing.reshape(3, 1, 1, 1)
            moments = [(offsets**n * found).sum((1, 2, 3)) / found.sum() for n in (1, 2)]
            np.testing.assert_allclose(moments[0], 0, 0, 1e-12)
            # A sample stands for its whole voxel, in the kernel image and in the grid.
            np.testing.assert_allclose(moments[1], sigma**2 + (spacing**2 + step**2) / 12, 0.02)

    def test_resampling_adds_up_whole_samples_and_follows_a_falling_axis(self):
        kernel = grids.image({"psf": grids.row(np.arange(1.0, 10))}, spacing=(1, 7, 7))
        for step, wanted in ((3, [6, 15, 24]), (-3, [24, 15, 6])):
            found = self.spread(kernel, (step, 1, 1), ResampleKernel=1)
            np.testing.assert_allclose(found[18:23, 20, 20], [0, *wanted, 0], 0, 1e-12)

    def test_other_spacings_warn_unless_the_kernel_is_resampled(self):
        kernel = grids.image({"psf": imaging.bell((5, 5, 5), 1)}, spacing=[0.05] * 3)
        for name in ("ConvolutionWithKernelImage", "Deconvolution"):
            with self.assert_warning("0.05 against 0.1 along x.*0.3 along z.*Resample Kernel"):
                self.spread(kernel, (0.1, 0.05, 0.3), name)
            self.spread(kernel, (0.1, 0.05, 0.3), name, ResampleKernel=1)

    def test_a_kernel_that_misses_the_grid_warns(self):
        with self.assert_warning("along y, where the input is flat, and not along z"):
            convolve(FIELD[:, :1], grids.image({"psf": np.ones((3, 3, 1))}))
        with self.assert_warning("within one of the input's samples"):
            convolve(
                FIELD,
                grids.image({"psf": np.ones((3, 3, 3))}, spacing=[0.01] * 3),
                ResampleKernel=1,
            )

    def test_what_cannot_be_resampled_is_refused(self):
        uneven = grids.rectilinear([[0, 1, 3], [0], [0]], {"f": grids.row([1.0, 2, 1])})
        even, huge = (grids.image({"f": np.ones((3, 1, 1))}, spacing=[s] * 3) for s in (1, 1e9))
        for pattern, grid, kernel in (
            ("stretched axis x", uneven, even),
            ("even spacing", even, uneven),
            ("same units", even, huge),
        ):
            with self.subTest(pattern), self.assert_error(pattern):
                settings = {"KernelImage": support.source(kernel), "ResampleKernel": 1}
                support.apply("ConvolutionWithKernelImage", grid, **settings)

    def test_unusable_kernel_images_are_refused(self):
        for pattern, fields in (
            ("finite|NaN", {"psf": grids.row([1, np.nan, 1])}),
            ("component", {"psf": np.ones((3, 3, 1, 2))}),
            ("8,?193", {"psf": np.ones((8194, 1, 1))}),
        ):
            with self.subTest(pattern), self.assert_error(pattern):
                kernel = support.source(grids.image(fields))
                support.apply(
                    "ConvolutionWithKernelImage", grids.image({"f": FIELD}), KernelImage=kernel
                )


support.main()
