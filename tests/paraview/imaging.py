"""Derivatives and Richardson-Lucy from SciPy, NumPy and scikit-image."""

import unittest
from unittest import mock

import grids
import numpy as np
from scipy import ndimage

PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2))  # ParaView's order
FIRST = ["Gradient", "Gradient Magnitude", "Divergence", "Vorticity"]
SECOND = ["Hessian", "Hessian Eigenvalues", "Vesselness", "Structure Tensor"]
TRUNCATE = 8  # at which SciPy's taps are exact on polynomials too


def skimage():
    try:
        import skimage.feature
        import skimage.filters.ridges
        import skimage.restoration
    except ImportError as error:
        raise unittest.SkipTest(str(error)) from error
    return skimage


def assert_close(found, wanted, share=1e-5):
    assert found.shape == wanted.shape, (found.shape, wanted.shape)
    np.testing.assert_allclose(found, wanted, 0, share * np.nanmax(np.abs(wanted)))


def derivative(field, sigma, axes, spacing=(1, 1, 1), mode="reflect"):
    """Along each of `axes`. Sigma is in samples."""
    order = np.bincount(axes, minlength=field.ndim)
    found = ndimage.gaussian_filter(field.astype(float), sigma, order, mode=mode, truncate=TRUNCATE)
    flat = any(field.shape[axis] == 1 for axis in axes)
    return found * (not flat) / np.prod([spacing[axis] for axis in axes])


def gradient(field, sigma, **more):
    return np.stack([derivative(field, sigma, [axis], **more) for axis in range(3)], -1)


def hessian(field, sigma, **more):
    return np.stack([derivative(field, sigma, pair, **more) for pair in PAIRS], -1)


def matrices(packed):
    return packed[..., [[0, 3, 5], [3, 1, 4], [5, 4, 2]]]


def packed(matrix):
    return np.stack([matrix[..., i, j] for i, j in PAIRS], -1)


def curl(g):
    """Of gradients that are indexed [..., component, axis]."""
    return np.stack([g[..., k - 1, k - 2] - g[..., k - 2, k - 1] for k in range(3)], -1)


def frangi(field, sigmas, gamma=None, black_ridges=False, alpha=0.5, beta=0.5):
    """scikit-image's, on Hessians from SciPy in place of its own, which are differences before
    0.20, and from then on are not normalised."""
    library, image = skimage(), np.squeeze(field).astype(float)
    pairs = [(i, j) for i in range(image.ndim) for j in range(i, image.ndim)]
    normalises = hasattr(library.filters.ridges, "compute_hessian_eigenvalues")

    def exact(values, sigma, **_):
        return [derivative(values, sigma, pair) * (1 if normalises else sigma**2) for pair in pairs]

    if gamma is None:
        least = min(sigmas)
        whole = matrices(hessian(field, least)) * least**2
        gamma = np.linalg.norm(whole, axis=(-2, -1)).max() / 2
    image, gamma = 1e12 * image, 1e12 * gamma  # far above the floor that it gives eigenvalues
    constants = {"alpha": alpha, "beta": beta, "gamma": gamma, "black_ridges": False}
    with mock.patch.object(library.filters.ridges, "hessian_matrix", exact):
        found = library.filters.frangi(-image if black_ridges else image, sigmas, **constants)
    return found.reshape(field.shape)


def fitted_slopes(positions, weights, values, targets):
    """Of the plane through the valid samples. `weights` gives theirs for one target."""
    valid, found = ~np.isnan(values), []
    for target in targets:
        share = weights(target)[valid]
        offsets = positions[valid] - np.average(positions[valid], 0, share)
        root = np.sqrt(share)
        rises = values[valid] - np.average(values[valid], 0, share)
        found.append(np.linalg.lstsq(offsets * root[:, None], rises * root, 1e-9)[0])
    return np.array(found)


def bell(shape, sigma):
    """A Gaussian point-spread function."""
    offsets = np.indices(shape) - np.reshape(shape, (3, 1, 1, 1)) // 2
    return np.exp(-0.5 * ((offsets / np.reshape(sigma, (-1, 1, 1, 1))) ** 2).sum(0))


def curvature(field, weight, mode):
    """Of the level sets, from forward differences that are rounded off below 8 weights."""
    wide = np.pad(field, 2, {"reflect": "symmetric", "wrap": "wrap"}[mode])
    steps = np.array([np.roll(wide, -1, axis) - wide for axis in range(3)])
    normals = steps / np.sqrt((steps**2).sum(0) + (8 * weight * wide) ** 2)
    return sum(n - np.roll(n, 1, axis) for axis, n in enumerate(normals))[2:-2, 2:-2, 2:-2]


def richardson_lucy(observed, psf, iterations, mode="reflect", accelerate=False, variation=0):
    """The estimate, and its change in each iteration."""
    psf, observed = psf / psf.sum(), observed.astype(float)
    estimate, trial, changes = observed, observed, []
    for k in range(iterations):
        blurred = ndimage.convolve(trial, psf, mode=mode)
        ratio = np.divide(observed, blurred, np.zeros_like(blurred), where=blurred > 0)
        new = trial * ndimage.correlate(ratio, psf, mode=mode)
        if variation:
            new /= 1 - variation * curvature(trial, variation, mode)
        changes.append(np.abs(new - estimate).mean() / observed.mean())
        trial = np.maximum(new + accelerate * k / (k + 3) * (new - estimate), new / 2)
        estimate = new
    return estimate, np.array(changes)


def skimage_richardson_lucy(observed, psf, iterations):
    """scikit-image's, which pads with zeros, started from the input and not from 0.5."""
    restoration, observed = skimage().restoration, observed.astype(float)
    with mock.patch.object(np, "full", lambda *_, **__: observed.copy()):
        return restoration.richardson_lucy(observed, psf / psf.sum(), iterations, clip=False)


def changes(data, name):
    array = data.GetFieldData().GetArray(f"{name}_change")
    return grids.to_numpy(array, (array.GetNumberOfTuples(), 1, 1)).ravel()
