"""Flows whose sweeps are known, with the checks that one rank and many share."""

import numpy as np
import reference
import spectra
from scipy import ndimage

PERIODIC = reference.boundaries("Periodic")


def taylor_green(size=24):
    x, y, z = np.indices((size,) * 3) * 2 * np.pi / size
    return np.stack(
        [np.sin(x) * np.cos(y) * np.cos(z), -np.cos(x) * np.sin(y) * np.cos(z), 0 * x], -1
    )


def assert_taylor_green(found):
    """For a box of 2 pi in world units, under an untruncated Gaussian. One shell has no flux."""
    resolved = np.exp(-(found["width"] ** 2) / 4) / 8
    np.testing.assert_allclose(found["resolved_energy"], resolved, 1e-7)
    np.testing.assert_allclose(found["subfilter_energy"], 1 / 8 - resolved, 1e-6)
    np.testing.assert_allclose(found["energy_flux"], 0, 0, 1e-15)
    np.testing.assert_allclose(found["wavenumber"], np.pi / found["width"], 1e-15)
    slope = resolved * found["width"] ** 3 / (2 * np.pi)
    np.testing.assert_allclose(found["spectrum"], slope, 0.02)


def kolmogorov(size=256):
    """A plane with random phases and E(k) = k^(-5/3)."""
    k = np.hypot(*np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 2))[..., None, None]
    noise = np.fft.fft2(np.random.default_rng(5).normal(size=(size, size, 1, 3)), axes=(0, 1))
    spectrum = noise / np.abs(noise) * np.where(k > 0, k, np.inf) ** (-4 / 3)
    return (np.fft.ifft2(spectrum, axes=(0, 1)).real * size**2).astype(np.float32)


# For the Gaussian, they keep clear of both ends of the field's spectrum.
KOLMOGOROV_WIDTHS = {"Spectral Cutoff": np.geomspace(2, 16, 13), "Gaussian": np.geomspace(4, 16, 9)}


def assert_kolmogorov(found):
    slope = np.polyfit(np.log(found["wavenumber"]), np.log(found["spectrum"]), 1)[0]
    np.testing.assert_allclose(slope, -5 / 3, 0, 0.05)


def smoother(kernel, width, axes=(1, 1, 1), mode="wrap"):
    sizes = width * np.array([*axes, 0])
    if kernel == "Spectral Cutoff":
        return lambda field: spectra.cutoff(field, sizes)
    return lambda field: ndimage.gaussian_filter(field, sizes / np.sqrt(12), mode=mode)


def assert_periodic(found, kernel, u, density=None, **differences):
    """Widths are in samples."""
    for row, width in enumerate(found["width"]):
        spectra.assert_row(
            found, row, spectra.terms(smoother(kernel, width), u, density, **differences)
        )
    energy = found["resolved_energy"] - found["resolved_energy"][0]
    slope = np.gradient(energy, found["wavenumber"], edge_order=2)
    slope[0] = (
        -np.gradient(energy, found["width"], edge_order=2)[0] * found["width"][0] ** 2 / np.pi
    )
    slope[[0, -1]] = np.maximum(slope[[0, -1]], 0)
    np.testing.assert_allclose(found["spectrum"], slope, 1e-9)
