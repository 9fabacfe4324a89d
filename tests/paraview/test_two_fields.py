"""SubfilterStress's second field, strain and names."""

import grids
import meshes
import numpy as np
import reference
import spectra
import support
from paraview import simple
from scipy import ndimage

RANDOM = np.random.default_rng(22)
SHAPE, SPACING = (14, 13, 11), (0.5, -1.25, 2)
U, B = RANDOM.normal(size=(2, *SHAPE, 3))
RHO = RANDOM.uniform(0.5, 2, SHAPE)
BOTH = {"Velocity": ["POINTS", "u"], "SecondField": ["POINTS", "b"]}
ROWS, COLUMNS = np.array(reference.STRESS_PAIRS).T


def gaussian(field, sigma=1, mode="reflect"):
    return ndimage.gaussian_filter(field, (sigma, sigma, sigma, 0), mode=mode)


def assert_near(found, wanted, bound=1e-4):
    reference.assert_close(found, wanted.reshape(found.shape), bound * np.nanmax(np.abs(wanted)))


def cross_of(pairs):
    return np.stack([pairs[..., i, j] - pairs[..., j, i] for i, j in ((1, 2), (2, 0), (0, 1))], -1)


class TwoFields(support.TestCase):
    def test_scalar_flux_and_electromotive_force_on_any_offset(self):
        for dtype, offset, sigma in (
            ("f8", 1e10, 1),
            ("f4", 1e4, 1),
            ("f4", 1e4, 4),
            ("i2", 3e4, 2),
        ):
            for b, density in ((B[..., 0], None), (B, None), (B, RHO)):
                u, b = ((offset + 5 * each).astype(dtype) for each in (U, b))
                grid = grids.image({"u": u, "b": b, "rho": RHO})
                favre = {} if density is None else {"Density": ["POINTS", "rho"]}
                output = support.apply("SubfilterStress", grid, **BOTH, **favre, Sigma=[sigma] * 3)
                centred = (each.astype(float) - offset for each in (u, b))
                pairs = spectra.covariance(lambda f, s=sigma: gaussian(f, s), *centred, density)[2]
                with self.subTest(dtype=dtype, sigma=sigma, shape=b.shape, favre=favre):
                    assert_near(grids.field(output, "u_b_covariance"), pairs)
                    self.assertEqual("u_b_cross" in grids.names(output), b.ndim == 4)
                    if b.ndim == 4:
                        assert_near(grids.field(output, "u_b_cross"), cross_of(pairs))

    def test_the_velocity_as_second_field_gives_the_stress(self):
        self.allow_warnings("Width is not used")
        holes = np.where(RANDOM.random((*SHAPE, 3)) < 0.03, np.nan, U).astype("f4")
        hidden = (2 * (RANDOM.random(SHAPE) < 0.05)).astype(np.uint8)
        grid = grids.image({"u": holes, "rho": RHO, "vtkGhostType": hidden})
        kernels = ["Gaussian", "Low Pass", "Sphere"]
        for case, rule in enumerate(reference.BOUNDARIES):
            with self.subTest(rule):
                output = support.apply(
                    "SubfilterStress",
                    grid,
                    Velocity=["POINTS", "u"],
                    SecondField=["POINTS", "u"],
                    Density=["POINTS", "rho"],
                    MissingValues=("Ignore", "Fill")[case % 2],
                    Kernel=kernels[case % 3],
                    ComputeStrain=1,
                    **reference.boundaries(rule),
                )
                pairs = grids.field(output, "u_u_covariance")[..., 3 * ROWS + COLUMNS]
                assert_near(pairs, grids.field(output, "u_stress"), 1e-6)

    def test_a_hole_in_either_field_leaves_the_sample_out(self):
        valid = RANDOM.random(SHAPE) > 0.2
        grid = grids.image({"u": U, "b": np.where(valid, B[..., 0], -9999)})
        marker = {"UseMissingMarker": 1, "MissingMarker": -9999, "MissingValues": "Ignore"}
        output = support.apply("SubfilterStress", grid, **BOTH, **marker)
        mass, _, pairs = spectra.covariance(gaussian, U, B[..., 0], valid)
        wanted = np.where(valid[..., None], pairs[..., 0] / mass[..., None], np.nan)
        assert_near(grids.field(output, "u_b_covariance"), wanted, 1e-12)
        self.assertFalse(np.isnan(grids.field(output, "u_stress")).any())

    def test_two_components_lie_in_the_plane(self):
        u, b = U[:, :1] * [1, 0, 1], B[:, :1]
        for second, whole in ((b[..., ::2], b * [1, 0, 1]), (b.astype("f4"),) * 2):
            output = support.apply(
                "SubfilterStress", grids.image({"u": u[..., ::2], "b": second}), **BOTH
            )
            assert_near(
                grids.field(output, "u_b_covariance"),
                spectra.covariance(gaussian, u, whole)[2],
                1e-12,
            )

    def test_on_the_spinning_disk(self):
        reader = simple.OpenDataFile(support.data_file("disk_out_ref.ex2"))
        settings = {"Velocity": ["POINTS", "V"], "Units": "World", "Sigma": [1] * 3}
        for name in ("Temp", "V"):
            output = support.apply(
                "SubfilterStress",
                reader,
                **settings,
                SecondField=["POINTS", name],
                Density=["POINTS", "AsH3"],
            )
            found = meshes.samples(output)
            targets = meshes.probes(np.ones(len(found)), 40)
            u, b, rho = (found.arrays[each].astype(float) for each in ("V", name, "AsH3"))

            def smooth(field, found=found, targets=targets):
                means = meshes.direct(
                    found.positions, found.highest(), field[:, 0, 0], meshes.gaussian(1), targets
                )
                spread = np.ones_like(field)
                spread[targets, 0, 0] = means
                return spread

            pairs = spectra.covariance(
                smooth, u[:, None, None], b[:, None, None], rho[:, None, None]
            )[2]
            assert_near(found.arrays[f"V_{name}_covariance"][targets], pairs[targets])

    def test_a_second_field_that_cannot_serve_is_refused(self):
        grid = grids.image({"u": U, "t": np.concatenate([U, B], 3)}, {"c": B[1:, 1:, 1:]})
        for second, pattern in (
            (["POINTS", "t"], "6 components"),
            (["CELLS", "c"], "both must be point data"),
            (["POINTS", "x"], "no point array 'x'"),
        ):
            with self.subTest(pattern), self.assert_error(pattern):
                support.apply("SubfilterStress", grid, Velocity=["POINTS", "u"], SecondField=second)


class Strain(support.TestCase):
    def test_each_order_on_even_and_stretched_axes(self):
        stretched = [
            np.cumsum(RANDOM.uniform(0.5, 1, n)) * s for n, s in zip(SHAPE, (1, -1, 1), strict=True)
        ]
        self.allow_warnings("effective width")
        for grid, spacing, units in (
            (grids.image({"u": U}, spacing=SPACING), SPACING, "Samples"),
            (grids.rectilinear(stretched, {"u": U}), stretched, "World"),
            (grids.image({"u": U[:5, :2, :3]}), (1, 1, 1), "Samples"),
        ):
            for order, rule in ((o, r) for o in (2, 4, 6) for r in ("Reflect", "Periodic")):
                with self.subTest(order=order, rule=rule, units=units):
                    output = support.apply(
                        "SubfilterStress",
                        grid,
                        ComputeStrain=1,
                        StrainOrder=order,
                        Units=units,
                        **reference.boundaries(rule),
                    )
                    mean, stress, strain, flux = (
                        grids.field(output, f"u_{name}")
                        for name in ("filtered", "stress", "strain", "energy_flux")
                    )
                    wanted = spectra.strain(mean, spacing, order, [rule == "Periodic"] * 3)[
                        ..., ROWS, COLUMNS
                    ]
                    assert_near(strain, wanted, 1e-9)
                    assert_near(flux, -(stress * wanted) @ [1, 1, 1, 2, 2, 2], 1e-9)

    def test_tiles_keep_the_bits(self):
        grid = grids.image({"u": RANDOM.normal(size=(50, 40, 30, 3)).astype("f4")})
        settings = {
            "StrainOrder": 6,
            "ComputeStrain": 1,
            "BoundaryY": "Periodic",
            "BoundaryZ": "Crop",
        }
        whole, tiled = (
            support.apply("SubfilterStress", grid, **settings, DeviceMemoryLimit=limit)
            for limit in (0, 1)
        )
        self.assertNotIn("tiles 1;", support.report(tiled)[0])
        np.testing.assert_array_equal(
            grids.field(tiled, "u_strain"), grids.field(whole, "u_strain")
        )

    def test_solid_rotation_of_a_turned_grid_has_none(self):
        turn = np.linalg.qr(RANDOM.normal(size=(3, 3)))[0]
        positions = np.indices(SHAPE).transpose(1, 2, 3, 0) * np.array(SPACING) @ turn.T
        grid = grids.image(
            {"u": np.cross([1, 2, 3], positions) + positions * [1, 0, 0]}, spacing=SPACING
        )
        grid.SetDirectionMatrix(turn.ravel())
        output = support.apply(
            "SubfilterStress", grid, ComputeStrain=1, **reference.boundaries("Extrapolate")
        )
        np.testing.assert_allclose(
            grids.field(output, "u_strain") - [1, 0, 0, 0, 0, 0], 0, 0, 1e-12
        )

    def test_results_take_the_given_name(self):
        output = support.apply(
            "SubfilterStress",
            grids.image({"u": U, "b": B}),
            **BOTH,
            ResultName="test",
            ComputeStrain=1,
        )
        endings = "filtered stress subfilter_energy energy_flux strain b_covariance b_cross"
        self.assertEqual(grids.names(output), ["u", "b", *(f"test_{e}" for e in endings.split())])

    def test_fwhm_halves_the_peak(self):
        spike = grids.row(np.arange(41) == 20, dtype=float)
        output = support.apply(
            "Convolution", grids.image({"f": spike}), GaussianSize="FWHM", Width=[8] * 3
        )
        peak = grids.field(output, "f_filtered").ravel()
        self.assertAlmostEqual(peak[24] / peak[20], 0.5, 12)


support.main()
