"""What xarray's coordinates and Dask's masks must not lose on their way in."""

import dask.array as da
import numpy as np
import paraconv
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

RANDOM = np.random.default_rng(18)
PLACES = {"lat": np.linspace(-50, 60, 12), "lon": np.arange(12) * 10.0}
MAP = xr.DataArray(RANDOM.random((12, 12)), PLACES)


def test_masked_chunks_keep_their_holes():
    values = np.array([1, 1, 1, -999, 1, 1, 1, 1], "i2")
    for field in (
        da.from_array(np.ma.masked_equal(values, -999), 4),
        da.ma.masked_equal(da.from_array(values, 4), -999),
    ):
        found = paraconv.convolve(field, sigma=1, missing="ignore").compute()
        assert_allclose(found, np.where(values < 0, np.nan, 1), 1e-6)


def test_a_second_vector_must_lie_on_the_same_coordinates():
    u = xr.DataArray(RANDOM.random((12, 12, 3)), PLACES, (*PLACES, "component"))
    with pytest.raises(paraconv.Error, match="coordinate 'lat'"):
        paraconv.covariance(u, u[::-1], sigma=1)


def test_a_derivative_does_not_claim_the_fields_units():
    heat = MAP.assign_attrs(units="K")
    assert not paraconv.convolve(heat, sigma=1, order=(0, 1)).attrs
    assert not paraconv.convolve(heat, "laplacian_of_gaussian", sigma=1).attrs
    assert paraconv.convolve(heat, sigma=1).attrs == heat.attrs == {"units": "K"}


def test_scipys_filters_keep_labels_and_stay_lazy():
    found = paraconv.ndimage.gaussian_filter(MAP.rename("heat").chunk(5), 1)
    assert (found.name, found.dims, bool(found.chunks)) == ("heat", MAP.dims, True)
    assert_array_equal(found.lat, MAP.lat)
    assert_allclose(found, ndimage.gaussian_filter(MAP.values, 1))


def test_times_count_in_seconds():
    days = np.array([0, 1, 2, 3, 4, 10, 20, 30, 40, 50])
    series = xr.DataArray(86400.0 * days, {"time": np.datetime64("2020-01-01", "s") + 86400 * days})
    assert_allclose(paraconv.derivatives(series, sigma=0)[1:-1, 0], 1)


def test_a_globe_follows_its_dimensions_and_units():
    globe = paraconv.Globe(PLACES["lon"], PLACES["lat"])
    wanted = paraconv.convolve(MAP.values, sigma=800, mesh=globe)
    named = paraconv.Globe(MAP.lon, MAP.lat)
    assert_array_equal(paraconv.convolve(MAP.T, sigma=800, mesh=named).T, wanted)
    radians = {name: (name, np.radians(x), {"units": "radians"}) for name, x in PLACES.items()}
    found = paraconv.convolve(MAP.assign_coords(radians), sigma=800, units="Kilometres")
    assert_allclose(found, wanted, 1e-6)
    with pytest.raises(paraconv.Error, match="not along other"):
        paraconv.convolve(MAP.expand_dims(time=3), sigma=800, units="km", axes="time")
    with pytest.raises(paraconv.Error, match="need a `sigma`"):
        paraconv.derivatives(MAP, units="km")
