"""Dask arrays on a local cluster, and xarray."""

import dask.array as da
import distributed
import numpy as np
import paraconv
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

RANDOM = np.random.default_rng(5)
FIELD, VELOCITY = RANDOM.random((24, 20, 18)), RANDOM.normal(size=(24, 20, 18, 3))
CHUNKS = ((2, 12, 10), (20,), (9, 9))


@pytest.fixture(scope="module", autouse=True)
def cluster():
    settings = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.Client(host="127.0.0.1", **settings):
        yield


def never(block):
    raise AssertionError("computed")


def test_it_stays_lazy():
    lazy = da.zeros(FIELD.shape, chunks=CHUNKS).map_blocks(never, meta=FIELD)
    assert paraconv.derivatives(lazy).shape == (*FIELD.shape, 3)
    assert paraconv.ndimage.gaussian_laplace(lazy, 1, output="i2").dtype == "i2"


@pytest.mark.parametrize("mode", ["reflect", "wrap", "mirror", "constant"])
@pytest.mark.parametrize("sigma", [1, 7])
def test_chunks_leave_no_seams(mode, sigma):
    found = paraconv.ndimage.gaussian_filter(da.from_array(FIELD, CHUNKS), sigma, mode=mode, cval=2)
    assert_allclose(found.compute(), ndimage.gaussian_filter(FIELD, sigma, mode=mode, cval=2))


@pytest.mark.parametrize("boundary", ["periodic", "periodic_shared_end", "crop", "renormalize"])
def test_each_operation_is_as_in_memory(boundary):
    u, options = da.from_array(VELOCITY, (*CHUNKS, 1)), {"boundary": boundary, "weight": FIELD + 1}
    found = paraconv.subfilter_stress(u, sigma=0.7, **options)
    for name, wanted in paraconv.subfilter_stress(VELOCITY, sigma=0.7, **options).items():
        assert found[name].shape == wanted.shape
        assert_allclose(found[name].compute(), wanted, 0, 1e-12)
    table = paraconv.scale_sweep(u, [2, 3], **options)
    for name, wanted in paraconv.scale_sweep(VELOCITY, [2, 3], **options).items():
        assert_allclose(table[name], wanted)


def test_operations_that_read_everything():
    lazy = da.from_array(FIELD, CHUNKS)
    for work in (
        lambda f: paraconv.convolve(f, "spectral cutoff", width=3, axes=(0, 1)),
        lambda f: paraconv.deconvolve(f, np.ones((3, 3, 3)), 5),
    ):
        assert_allclose(work(lazy).compute(), work(FIELD))


@pytest.mark.parametrize("chunks", [None, {"time": 5, "x": 9}])
def test_xarray_keeps_its_labels_and_gives_the_spacing(chunks):
    coords = {"time": np.arange(24).astype("M8[D]"), "y": np.arange(20) / 2, "x": np.arange(18.0)}
    field = xarray.DataArray(FIELD, coords, name="heat", attrs={"units": "K"})
    field = field.chunk(chunks) if chunks else field
    found = paraconv.convolve(field, sigma=1, axes=("y", "x"), units="world")
    wanted = field.copy(data=ndimage.gaussian_filter(FIELD, (0, 2, 1)))
    xarray.testing.assert_allclose(found, wanted)
    assert (found.name, found.attrs, bool(found.chunks)) == ("heat", field.attrs, bool(chunks))
    ramp = (0 * field + 3 * field.y - field.x).rename("ramp")
    slope = paraconv.derivatives(ramp, axes=("x", "y"), boundary="crop", sigma=0.5, units="world")
    assert (slope.name, slope.dims[-1]) == ("ramp_gradient", "gradient_component")
    assert_array_equal(slope.y, field.y[4:-4])
    assert_allclose(slope - [-1, 3, 0], 0, 0, 1e-12)


def test_xarray_gives_the_globe():
    coords = {"depth": [1, 2], "lon": np.arange(0, 360, 2), "lat": np.arange(-90, 91, 2)}
    field = xarray.DataArray(np.ones((2, 180, 91)), coords)
    field = (field * field.depth * np.sin(np.radians(field.lat))).chunk({"depth": 1, "lon": 30})
    kappa = (6371 / 2000) ** 2
    found = paraconv.convolve(field, sigma=2000, units="km")
    xarray.testing.assert_allclose(found, field * (1 / np.tanh(kappa) - 1 / kappa), atol=2e-3)
