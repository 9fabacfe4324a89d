"""A sine's gain through each kernel matches the kernel's transfer function."""

import grids
import numpy as np
import reference
import support
from scipy import integrate, special

SAMPLES = 240
PERIODIC = reference.boundaries("Periodic")
WAVES = [2 * np.pi * periods / SAMPLES for periods in (1, 5, 12, 20, 40)]  # radians per sample


class Transfer(support.TestCase):
    def check(self, gain, tolerance, shape=(SAMPLES, 1, 1), **settings):
        """Each wave is one component; a complex gain shifts its phase."""
        phases = np.exp(1j * np.outer(np.arange(SAMPLES), WAVES))
        expected = (phases * [gain(k) for k in WAVES]).imag
        for axis in range(3):
            field = np.broadcast_to(phases.imag[:, None, None], (*shape, len(WAVES))).swapaxes(
                0, axis
            )
            turned = {
                k: np.roll(v, axis).tolist() if isinstance(v, list) else v
                for k, v in settings.items()
            }
            output = support.apply("Convolution", grids.image({"f": field}), **turned, **PERIODIC)
            result = grids.field(output, "f_filtered").swapaxes(0, axis)[:, 0, 0]
            reference.assert_close(result, expected, tolerance)

    def test_gaussian(self):
        self.check(lambda k: np.exp(-((3 * k) ** 2) / 2), 1e-12, Sigma=[3] * 3, Truncate=8)

    def test_gaussian_sized_by_width(self):
        settings = {"GaussianSize": "Width", "Width": [10] * 3, "Truncate": 8}
        self.check(lambda k: np.exp(-((10 * k) ** 2) / 24), 1e-12, **settings)

    def test_derivatives_and_their_scale_normalisation(self):
        for order in (1, 2):
            for normalize in (0, 1):
                factor = 1j * 3**normalize
                self.check(
                    lambda k, n=order, c=factor: (c * k) ** n * np.exp(-((3 * k) ** 2) / 2),
                    1e-11,
                    Sigma=[3] * 3,
                    Truncate=8,
                    DerivativeOrder=[order, 0, 0],
                    ScaleNormalize=normalize,
                )

    def test_laplacian_of_gaussian(self):
        settings = {"Kernel": "Laplacian of Gaussian", "Sigma": [2] * 3, "Truncate": 8}
        self.check(lambda k: -k * k * np.exp(-2 * k * k), 1e-11, (SAMPLES, 3, 3), **settings)

    def test_odd_and_even_boxes(self):
        self.check(lambda k: special.diric(k, 7), 1e-13, Kernel="Box", Width=[7] * 3)
        self.check(
            lambda k: np.sin(4 * k) / (8 * np.tan(k / 2)), 1e-13, Kernel="Box", Width=[8] * 3
        )

    def test_ball_and_disc(self):
        # These are the continuous shapes' gains, which a lattice of this radius meets to 1%.
        radius = 20.5
        settings = {"Kernel": "Sphere", "Width": [2 * radius] * 3}
        self.check(
            lambda k: 3 * special.spherical_jn(1, k * radius) / (k * radius),
            0.01,
            (SAMPLES, 2, 2),
            **settings,
        )
        self.check(
            lambda k: 2 * special.j1(k * radius) / (k * radius), 0.01, (SAMPLES, 2, 1), **settings
        )

    def test_low_pass(self):
        width = 20

        def spectrum(k):
            def lanczos(x):
                return np.sinc(2 * x / width) * np.sinc(2 * x / (3 * width)) * np.cos(k * x)

            return integrate.quad(lanczos, 0, 1.5 * width)[0]

        self.assertAlmostEqual(spectrum(2 * np.pi / width) / spectrum(0), 0.5, delta=0.005)
        self.check(lambda k: spectrum(k) / spectrum(0), 1e-5, Kernel="Low Pass", Width=[width] * 3)


support.main()
