"""The package's own functions on NumPy arrays, against SciPy and closed forms."""

import subprocess
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from ctypes import sizeof
from pathlib import Path

import numpy as np
import paraconv
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from paraconv import Error, c
from scipy import ndimage

RANDOM = np.random.default_rng(16)
FIELD = RANDOM.random((10, 12, 14))
VELOCITY = RANDOM.normal(size=(10, 12, 14, 3))
PAIRS = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2))


def smooth(field, sigma=1, **more):
    return ndimage.gaussian_filter(field, sigma, axes=(0, 1, 2), **more)


def test_structs_lie_as_the_compiler_lays_them(tmp_path):
    checks = []
    for name, members in c._INTERFACE["structs"].items():
        checks.append(f"sizeof(paraconv_{name}) == {sizeof(c.struct(name))}")
        for member, _ in members:
            offset = getattr(c.struct(name), member).offset
            checks.append(f"offsetof(paraconv_{name}, {member}) == {offset}")
    assert len(checks) > 150
    source = tmp_path / "layout.c"
    lines = [f'_Static_assert({check}, "{check}");' for check in checks]
    source.write_text("\n".join(["#include <paraconv_mesh.h>", *lines]))
    include = Path(__file__).parents[2] / "core" / "include"
    subprocess.run(["cc", "-fsyntax-only", f"-I{include}", source], check=True)


@pytest.mark.parametrize("shape", [(40,), (9, 30), (5, 1, 11), (6, 7, 8)])
def test_any_number_of_axes_and_any_strides(shape):
    field = RANDOM.random(shape)
    sigma = np.arange(1, field.ndim + 1) / 2
    for view in (
        field,
        field.T,
        field[::-1],
        np.broadcast_to(field[:1], shape),
        field.astype(">f8"),
    ):
        assert_allclose(paraconv.convolve(view, sigma=sigma), ndimage.gaussian_filter(view, sigma))


def test_colours_do_not_mix():
    photo = RANDOM.integers(0, 256, (20, 30, 3), np.uint8)
    wanted = ndimage.gaussian_filter(photo.astype(float), (2, 2, 0))
    assert_allclose(paraconv.convolve(photo, sigma=2, channel_axis=-1), wanted, 1e-5)
    planes = np.moveaxis(photo, -1, 0)
    assert_allclose(
        paraconv.convolve(planes, sigma=2, channel_axis=0), np.moveaxis(wanted, -1, 0), 1e-5
    )
    assert_allclose(paraconv.convolve(photo, sigma=2, channel_axis=2, dtype="u1"), wanted, 0, 0.501)
    with pytest.warns(UserWarning, match="channel_axis"):
        paraconv.convolve(photo, sigma=2)


def test_other_axes_are_batches():
    field = RANDOM.random((3, 4, 9, 2, 10, 5))
    for axes in ((2, 4), (5,), (4, 0, 2)):
        sigma = [0.5, 1, 2][: len(axes)]
        wanted = ndimage.gaussian_filter(field, sigma, axes=axes)
        assert_allclose(paraconv.convolve(field, sigma=sigma, axes=axes), wanted)


def test_spacing_weights_crop_and_out():
    assert_allclose(
        paraconv.convolve(FIELD, sigma=1, spacing=(1, 0.5, -2)), smooth(FIELD, (1, 2, 0.5))
    )
    weights = RANDOM.normal(size=(2, 3, 4))
    wanted = ndimage.convolve(FIELD, weights, mode="wrap")
    assert_allclose(paraconv.convolve(FIELD, weights, boundary="periodic"), wanted)
    assert_allclose(paraconv.convolve(FIELD, weights, boundary="crop"), wanted[:-1, 1:-1, 1:-2])
    field = FIELD.copy()
    result, residual = paraconv.convolve(field, "box", width=3, residual=True, out=field)
    assert result is field
    assert_allclose(field, ndimage.uniform_filter(FIELD))
    assert_allclose(residual, FIELD - field, 0, 1e-14)


def test_holes_weights_and_variance():
    holes, density = FIELD < 0.2, 1 + FIELD[::-1]
    weight = density * ~holes
    mean = smooth(weight * FIELD) / smooth(weight)
    options = {"sigma": 1, "missing": "fill", "weight": density}
    for field in (np.where(holes, np.nan, FIELD), np.ma.array(FIELD, mask=holes)):
        assert_allclose(paraconv.convolve(field, **options), mean)
    found = paraconv.variance(np.where(holes, -9, FIELD), marker=-9, **options)
    assert_allclose(found, smooth(weight * FIELD**2) / smooth(weight) - mean**2)


@pytest.mark.parametrize("order", ["C", "F"])
def test_components_follow_the_axes(order):
    u, steps = np.array(VELOCITY, order=order), (1, 2, 0.5)
    options = {"sigma": 1, "spacing": steps, "units": "samples", "boundary": "periodic"}
    found, mean = paraconv.subfilter_stress(u, **options), smooth(u, mode="wrap")
    tau = smooth(u[..., None] * u[..., None, :], mode="wrap") - mean[..., None] * mean[..., None, :]
    slopes = [(np.roll(mean, -1, a) - np.roll(mean, 1, a)) / (2 * steps[a]) for a in range(3)]
    flux = -(tau * np.stack(slopes, -1)).sum((-2, -1))
    assert_allclose(found["stress"], np.stack([tau[..., i, j] for i, j in PAIRS], -1), 0, 1e-12)
    assert_allclose(found["flux"], flux, 0, 1e-12)
    assert_allclose(
        paraconv.covariance(u, u[..., 1], **options)["covariance"], tau[..., 1], 0, 1e-12
    )
    del options["sigma"]
    table = paraconv.scale_sweep(u, [12**0.5, 2], **options)
    assert_allclose(table["energy_flux"][1], flux.mean())
    assert_allclose(table["resolved_energy"][1], (mean**2).sum(-1).mean() / 2)
    profile = paraconv.scale_sweep(u, [12**0.5], profile_axis=1, **options)["resolved_energy"]
    assert_allclose(
        profile[:, 0], (smooth(u, (1, 0, 1), mode="wrap") ** 2).sum(-1).mean((0, 2)) / 2
    )


def test_derivatives():
    options = {"sigma": 1.5, "truncate": 8}
    found = paraconv.derivatives(FIELD, ["gradient", "hessian"], **options)
    for a, order in enumerate(np.eye(3, dtype=int)):
        assert_allclose(found["gradient"][..., a], smooth(FIELD, order=order, **options), 0, 1e-9)
        assert_allclose(
            found["hessian"][..., a], smooth(FIELD, order=2 * order, **options), 0, 1e-9
        )
    x, y = np.indices((12, 13)) * 0.5
    turning = np.stack([-y, x])
    curl = paraconv.derivatives(
        turning, "vorticity", channel_axis=0, spacing=0.5, boundary="extrapolate"
    )
    assert_allclose(curl - np.reshape([0, 0, 2], (3, 1, 1)), 0, 0, 1e-12)
    tube = np.exp(-((np.indices((21, 21, 5))[:2] - 10) ** 2).sum(0) / 8)
    vessels = paraconv.derivatives(tube, "vesselness", scales=[1, 2])
    assert vessels[10, 10, 2] == vessels.max() > 0.5


def test_the_default_sigma_is_one_sample_and_names_may_be_paraviews():
    x = np.arange(64) * np.pi / 32
    for spacing in (x[1], x):
        found = paraconv.derivatives(
            np.sin(x), "Gradient Magnitude", spacing=spacing, boundary="periodic"
        )
        assert_allclose(found, np.exp(-(x[1] ** 2) / 2) * abs(np.cos(x)), 0, 1e-4)
    turning = np.moveaxis(np.indices((9, 9))[::-1], 0, -1) * [-1.0, 1]
    curl = paraconv.derivatives(turning, "Vorticity", direction=np.eye(2), boundary="extrapolate")
    assert_allclose(curl[..., 2], 2)
    assert list(paraconv.subfilter_stress(VELOCITY, sigma=1, outputs="flux")) == ["flux"]


def test_the_spectrum_at_the_narrowest_width():
    k, widths = np.pi / 24, np.array([2, 4, 8, 16])
    u = np.sin(k * np.arange(48))[:, None] * [0, 1]
    wanted = np.exp(-((k * widths) ** 2) / 12) * k**2 * widths**3 / (24 * np.pi)
    found = paraconv.scale_sweep(u, widths, truncate=8, boundary="periodic")["spectrum"]
    assert_allclose(found[0], wanted[0], 0.1)


def test_deconvolution():
    psf, estimate = RANDOM.random((3, 3, 5)), FIELD
    for _ in range(4):
        ratio = FIELD / ndimage.convolve(estimate, psf, mode="wrap")
        before, estimate = estimate, estimate * ndimage.correlate(ratio, psf, mode="wrap")
    found, changes = paraconv.deconvolve(FIELD, psf, 4, boundary="periodic", return_changes=True)
    assert_allclose(found, estimate)
    assert_allclose(changes[-1], abs(estimate - before).mean() / FIELD.mean())


def test_a_mesh():
    points, sizes, field = RANDOM.random((2, 300)).T, RANDOM.random(300), RANDOM.random((4, 300))
    weights = np.exp(-((points[:, None] - points) ** 2).sum(-1) / 0.02) * sizes
    found = paraconv.convolve(field, sigma=0.1, mesh=paraconv.Mesh(points, sizes))
    assert_allclose(found, field @ weights.T / weights.sum(1), 0, 1e-5)


def test_the_globe_damps_a_harmonic_by_its_closed_form():
    longitude, latitude = np.arange(360), np.arange(-90, 91)
    field = np.outer(np.cos(np.radians(latitude)), np.sin(np.radians(longitude)))
    kappa = (6371 / 1500) ** 2
    found = paraconv.convolve(field, sigma=1500, mesh=paraconv.Globe(longitude, latitude))
    assert_allclose(found, field * (1 / np.tanh(kappa) - 1 / kappa), 0, 1e-3)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((FIELD,), {}, "sized by one of"),
        ((FIELD, "box"), {"sigma": 1}, "`width` alone"),
        ((FIELD, "bell"), {"width": 1}, "Choose from gaussian"),
        ((FIELD,), {"sigma": (1, 2)}, "2 entries, for 3 axes"),
        ((FIELD,), {"sigma": (-1, 1, 1)}, "axis 0"),
        ((VELOCITY,), {"sigma": 1}, "not 4"),
        ((FIELD + 0j,), {"sigma": 1}, "complex128"),
        ((FIELD,), {"sigma": 1, "out": FIELD[1:].copy()}, "must have the shape"),
        ((FIELD,), {"sigma": 1, "units": "km"}, "Globe"),
        ((FIELD,), {"sigma": {0: 1, 1: 1, 2: 1}}, "a list in the order"),
        ((FIELD,), {"sigma": 1, "order": 1.5}, "order cannot be"),
        ((FIELD,), {"sigma": 1, "direction": np.eye(2)}, "a column for each axis"),
        ((FIELD,), {"sigma": 1, "out": np.ma.array(FIELD.copy())}, "plain array"),
    ],
)
def test_refusals(arguments, options, message):
    with pytest.raises(Error, match=message):
        paraconv.convolve(*arguments, **options)


def test_a_callback_can_cancel_and_its_exception_comes_through():
    field = np.zeros((64, 64, 64))
    with pytest.raises(Error, match=r"(?i)cancel"):
        paraconv.convolve(field, sigma=1, memory_limit=1 << 20, progress=lambda _: True)
    with pytest.raises(ZeroDivisionError):
        paraconv.convolve(field, sigma=1, memory_limit=1 << 20, progress=lambda _: 1 / 0)


def test_threads_run_side_by_side():
    """Each waits inside its call for the other."""
    barrier, fields = threading.Barrier(2, timeout=60), RANDOM.random((2, 40, 40, 40))

    def work(field):
        def meet(_):
            barrier.wait()

        return paraconv.convolve(field, sigma=1, memory_limit=1 << 18, threads=1, progress=meet)

    with ThreadPoolExecutor(2) as pool:
        for found, field in zip(pool.map(work, fields), fields, strict=True):
            assert_array_equal(found, paraconv.convolve(field, sigma=1))


def test_a_variance_that_a_mesh_cannot_resolve_is_pointed_out():
    random = np.random.default_rng(3)
    points, noise = random.random((4000, 2)), random.normal(size=4000)
    points[2000:, 0] += 5
    mesh, apart = paraconv.Mesh(points), np.repeat([0, 1], 2000)
    wanted = paraconv.variance(noise, sigma=0.2, mesh=mesh)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_allclose(paraconv.variance(noise + 1e3 * apart, sigma=0.2, mesh=mesh), wanted, 1e-4)
    with pytest.warns(UserWarning, match="very different offsets"):
        paraconv.variance(noise + 1e5 * apart, sigma=0.2, mesh=mesh)
