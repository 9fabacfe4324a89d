"""paraconv.ndimage against SciPy, on random shapes, strides, modes and origins."""

import inspect

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal
from paraconv import Error, ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-wrap", "grid-constant"]


def random_call(name, random):
    ndim = random.integers(1, 6)
    shape = random.choice([1, 2, 3, 7, 12], ndim)
    field = random.normal(size=2 * shape)[(slice(None, None, random.choice([2, -2])),) * ndim]
    field = field.transpose(random.permutation(ndim))
    if random.random() < 0.2 and "magnitude" not in name:
        field = field + 1j * np.flip(field)
    axes = random.permutation(ndim)[: random.integers(1, min(ndim, 3) + 1)].tolist()
    count = len(axes)
    sizes = random.integers(1, 9, count)
    origins = [int(random.integers(n)) - n // 2 for n in sizes]
    weights = random.normal(size=sizes) * (1 + 2j if random.random() < 0.2 else 1)
    one, each = {"mode": str(random.choice(MODES))}, {"mode": random.choice(MODES, count).tolist()}
    sigma, orders = random.uniform(0.2, 3, count), random.integers(0, 4, count) * random.integers(2)
    if count < ndim:
        weights = weights.transpose(np.argsort(axes))
    line = {"weights": weights.ravel()[: sizes[0]], "origin": origins[0], "axis": axes[0], **one}
    edges = {"axis": axes[0], "mode": random.choice(MODES, ndim).tolist()}
    settings = {
        "convolve": {"weights": weights, "origin": origins, "axes": axes, **one},
        "correlate": {"weights": weights, "origin": origins, "axes": axes, **one},
        "convolve1d": line,
        "correlate1d": line,
        "gaussian_filter": {"sigma": sigma, "order": orders, "axes": axes, "truncate": 3, **each},
        "gaussian_filter1d": {"sigma": sigma[0], "order": orders[0], "radius": sizes[0], **one},
        "gaussian_laplace": {"sigma": sigma, "axes": axes, **each},
        "gaussian_gradient_magnitude": {"sigma": sigma[0], "axes": axes, **each},
        "uniform_filter": {"size": sizes, "origin": origins, "axes": axes, **each},
        "uniform_filter1d": {"size": sizes[0], "origin": origins[0], "axis": axes[0], **one},
        "sobel": edges,
        "prewitt": edges,
        "laplace": {"axes": axes, **each},
    }[name]
    return field, settings | {"cval": random.choice([0, 1.5])}


@pytest.mark.parametrize("name", ndimage.__all__)
def test_random_calls(name):
    for seed in range(150):
        field, settings = random_call(name, np.random.default_rng(seed))
        wanted = getattr(scipy.ndimage, name)(field, **settings)
        found = getattr(ndimage, name)(field, **settings)
        assert found.dtype == wanted.dtype
        assert_allclose(found, wanted, 0, 1e-11 * (1 + abs(wanted).max()), err_msg=f"seed {seed}")


@pytest.mark.parametrize("name", ndimage.__all__)
def test_signatures(name):
    ours, theirs = (
        inspect.signature(getattr(m, name)).parameters for m in (ndimage, scipy.ndimage)
    )
    theirs = [(p.name, p.kind, p.default) for p in theirs.values() if p.name != "kwargs"]
    assert [(p.name, p.kind, p.default) for p in ours.values()][: len(theirs)] == theirs


def test_integers_round_and_saturate():
    field = np.array([[0, 255, 0, 3, 4, 200]] * 2, np.uint8)
    for name, arguments in (("sobel", ()), ("laplace", ()), ("gaussian_filter", (1,))):
        exact = getattr(scipy.ndimage, name)(field.astype(float), *arguments)
        for dtype in (np.uint8, np.int8, np.int64):
            wanted = np.clip(np.round(exact), np.iinfo(dtype).min, np.iinfo(dtype).max)
            assert_array_equal(getattr(ndimage, name)(field, *arguments, output=dtype), wanted)


def test_in_place_empty_and_scalar():
    field = np.random.default_rng(0).random((9, 8))
    wanted = scipy.ndimage.gaussian_filter(field, 2)
    assert ndimage.gaussian_filter(field, 2, output=field) is field
    assert_allclose(field, wanted)
    assert ndimage.uniform_filter(np.zeros((3, 0, 2), "f4")).shape == (3, 0, 2)
    assert ndimage.convolve(np.array(3.0), np.array(2.0)) == 6
    assert not np.shares_memory(ndimage.gaussian_filter(field, 0), field)


def test_refusals():
    field = np.zeros((3,) * 4)
    with pytest.raises(Error, match="At most three"):
        ndimage.convolve(field, np.ones((2,) * 4))
    with pytest.raises(Error, match="limit is 8193"):
        ndimage.gaussian_filter(field, 1e9)
    with pytest.raises(Error, match="Choose from reflect"):
        ndimage.sobel(field, mode="edge")
