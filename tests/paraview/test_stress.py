"""SubfilterStress against its formulas."""

import grids
import numpy as np
import reference
import support
from paraview import simple
from stress_check import assert_subfilter

SHAPE = (18, 15, 13)
SPACING = (0.5, 1.25, 2)
RANDOM = np.random.default_rng(1)
VELOCITY = RANDOM.normal(size=(*SHAPE, 3)).astype(np.float32)
DENSITY = RANDOM.uniform(0.5, 2, SHAPE).astype(np.float32)
VECTOR = {"Velocity": ["POINTS", "u"]}


class Stress(support.TestCase):
    def check(self, velocity, density=None, cells=False, soa=False, flux=True, **settings):
        where = "CELLS" if cells else "POINTS"
        fields, arrays = {"u": velocity}, {"Velocity": [where, "u"]}
        if density is not None:
            fields["rho"], arrays["Density"] = density, [where, "rho"]
        grid = grids.image(**{where.lower(): fields}, spacing=SPACING, soa=soa)
        with self.subTest(settings):
            output = support.apply("SubfilterStress", grid, **arrays, **settings)
            expected = reference.Filter(velocity.shape, settings, cells, SPACING)
            assert_subfilter(output, "u", expected, velocity, density, flux=flux)

    def test_each_smoothing_kernel(self):
        self.allow_warnings("Width is not used")
        for kernel in ("Gaussian", "Box", "Sphere", "Low Pass"):
            self.check(VELOCITY, Kernel=kernel, Width=[4, 5, 3])
        self.check(VELOCITY, Kernel="Custom", KernelWeights="[[1, 2], [3, 5]]", NormalizeKernel=1)
        self.check(VELOCITY, Units="World", GaussianSize="Width", Width=[4, 4, 4])

    def test_turbulence_passes_energy_to_small_scales(self):
        reader = simple.XMLImageDataReader(FileName=str(support.ROOT / "data" / "turbulence.vti"))
        output = support.apply(
            "SubfilterStress", reader, Sigma=[2, 2, 2], **reference.boundaries("Periodic")
        )
        flux, energy = (
            grids.field(output, f"velocity_{n}") for n in ("energy_flux", "subfilter_energy")
        )
        self.assertGreater(flux.mean(), 0.1 * flux.std())
        whole, large = (
            grids.field(output, n).astype(float) for n in ("velocity", "velocity_filtered")
        )
        lost = ((whole**2).sum(axis=3) - (large**2).sum(axis=3)).mean() / 2
        self.assertAlmostEqual(energy.mean(dtype=float) / lost, 1, places=5)

    def test_each_boundary(self):
        ends_repeat = np.ix_(*(np.arange(n) % (n - 1) for n in SHAPE))
        fields = VELOCITY[ends_repeat], DENSITY[ends_repeat]
        for boundary in reference.BOUNDARIES:
            for cells in (False, True):
                self.check(*fields, cells, **reference.boundaries(boundary))

    def test_wide_kernels_across_a_shear_layer(self):
        self.allow_warnings("Width is not used")
        layer = (
            RANDOM.normal(size=(140, 21, 19, 3))
            + np.where(np.arange(21) < 9, -1000, 1000)[:, None, None]
        )
        layer = layer.astype(np.float32)
        for velocity, settings in (
            (layer, {"Sigma": [3.3, 2.5, 5], "BoundaryX": "Periodic", "BoundaryZ": "Periodic"}),
            (layer, {"Sigma": [0, 9, 3], "BoundaryY": "Antisymmetric", "BoundaryZ": "Mirror"}),
            (layer[:, :, :1], {"Sigma": [31, 4, 0], "BoundaryY": "Extrapolate"}),
            (layer[:50], {"Kernel": "Box", "Width": [30, 9, 12], "BoundaryX": "Crop"}),
            (layer[:40], {"Kernel": "Low Pass", "Width": [20, 14, 0]}),
        ):
            self.check(velocity, **settings)
        layer[70, 10, 9] = np.nan
        with self.assert_warning("NaN"):
            self.check(layer, Sigma=[4, 1.9, 1.9])

    def test_doubles_integers_and_separate_components(self):
        self.check(VELOCITY.astype(float), DENSITY)
        self.check((100 * VELOCITY).astype(np.int16))
        self.check(VELOCITY, soa=True)

    def test_planes_have_no_strain_along_their_normal(self):
        for axis in range(3):
            self.check(np.take(VELOCITY, [0], axis))

    def test_a_large_mean_flow_does_not_cancel_the_stress(self):
        self.check(VELOCITY + np.float32(1e4))
        self.check(VELOCITY + np.float32(1e4), DENSITY)

    def test_a_shear_layer_keeps_the_stress_in_both_streams(self):
        velocity = RANDOM.normal(size=(12, 40, 10, 3)).astype(np.float32)
        velocity[:, :20, :, 0] -= 1000
        velocity[:, 20:, :, 0] += 1000
        self.check(velocity)
        output = support.apply("SubfilterStress", grids.image({"u": velocity}), **VECTOR)
        _, stress = reference.Filter(velocity.shape, {}).subfilter(velocity)
        streams = np.r_[:15, 25:40]  # out of the interface's reach, where the stress is about 1
        reference.assert_close(
            grids.field(output, "u_stress")[:, streams], stress[:, streams], 1e-4
        )

    def test_a_sample_with_any_nan_component_is_missing(self):
        velocity = VELOCITY.copy()
        velocity[RANDOM.random(velocity.shape) < 0.02] = np.nan
        self.check(velocity, DENSITY, MissingValues="Fill")
        self.check(velocity, MissingValues="Ignore", flux=False)

    def test_blanked_samples_are_left_out(self):
        blank = RANDOM.random(SHAPE) < 0.1
        grid = grids.image({"u": VELOCITY, "vtkGhostType": blank * np.uint8(2)})
        output = support.apply("SubfilterStress", grid, **VECTOR)
        assert_subfilter(
            output, "u", reference.Filter(SHAPE, {}), VELOCITY, blank=blank, flux=False
        )

    def test_tiles_do_not_change_the_bits(self):
        grid = grids.image({"u": RANDOM.normal(size=(64, 48, 40, 3)).astype(np.float32)})
        whole, tiled = (
            support.apply("SubfilterStress", grid, DeviceMemoryLimit=n, **VECTOR) for n in (0, 4)
        )
        for name in grids.names(whole):
            np.testing.assert_array_equal(grids.field(tiled, name), grids.field(whole, name))

    def test_strain_follows_stretched_coordinates(self):
        self.allow_warnings("effective width")
        coordinates = [
            sign * np.cumsum(RANDOM.uniform(0.5, 2, n))
            for n, sign in zip(SHAPE, (1, -1, 1), strict=True)
        ]
        grid = grids.rectilinear(coordinates, {"u": VELOCITY})
        for units in ("Samples", "World"):
            output = support.apply("SubfilterStress", grid, Units=units, **VECTOR)
            expected = reference.Filter(SHAPE, {"Units": units}, geometry=coordinates)
            assert_subfilter(output, "u", expected, VELOCITY)

    def test_the_flux_does_not_change_when_grid_and_flow_turn_together(self):
        turn = np.linalg.qr(RANDOM.normal(size=(3, 3)))[0]
        turned = grids.image({"u": VELOCITY @ turn.T}, spacing=SPACING)
        turned.SetDirectionMatrix(*turn.ravel())
        result = grids.field(support.apply("SubfilterStress", turned, **VECTOR), "u_energy_flux")
        expected = reference.Filter(SHAPE, {}, geometry=SPACING)
        flux = expected.energy_flux(*expected.subfilter(VELOCITY))
        reference.assert_close(result, flux, 1e-10)

    def test_curvilinear_grids_get_all_but_the_flux(self):
        grid = grids.curvilinear(RANDOM.normal(size=(*SHAPE, 3)), {"u": VELOCITY})
        with self.assert_warning("flux"):
            output = support.apply("SubfilterStress", grid, **VECTOR)
        self.assertNotIn("u_energy_flux", grids.names(output))
        assert_subfilter(output, "u", reference.Filter(SHAPE, {}), VELOCITY, flux=False)

    def test_three_scalars_of_different_types_make_a_velocity(self):
        fields = {"a": VELOCITY[..., 0], "b": VELOCITY[..., 1].astype(float), "c": VELOCITY[..., 2]}
        arrays = {
            f"Velocity{letter}": ["POINTS", name] for letter, name in zip("XYZ", "abc", strict=True)
        }
        output = support.apply(
            "SubfilterStress", grids.image(fields), VelocityMode="Components", **arrays
        )
        assert_subfilter(output, "velocity", reference.Filter(SHAPE, {}), VELOCITY)

    def test_an_absent_third_component_is_zero(self):
        plane = VELOCITY[:, :, :1] * np.float32([1, 1, 0])
        grid = grids.image({"velocity": plane[..., :2], "a": plane[..., 0], "b": plane[..., 1]})
        scalars = {"VelocityX": ["POINTS", "a"], "VelocityY": ["POINTS", "b"]}
        for arrays in ({}, {"VelocityMode": "Components", **scalars}):
            output = support.apply("SubfilterStress", grid, **arrays)
            _, stress = reference.Filter(plane.shape, {}).subfilter(plane)
            reference.assert_close(grids.field(output, "velocity_stress"), stress, 1e-4)

    def test_an_input_with_no_vector_is_refused(self):
        with self.assert_error("velocity"):
            support.apply("SubfilterStress", grids.image({"rho": DENSITY}))

    def test_unusable_arrays_and_kernels_are_refused(self):
        grid = grids.image({"u": VELOCITY, "rho": DENSITY}, {"c": DENSITY[1:, 1:, 1:]})
        for pattern, settings in (
            ("component", {"Velocity": ["POINTS", "rho"]}),
            ("absent", {"Velocity": ["POINTS", "absent"]}),
            ("component|scalar", {"Density": ["POINTS", "u"]}),
            ("cell", {"Density": ["CELLS", "c"]}),
            ("sum|negative|smooth", {"Kernel": "Custom", "KernelWeights": "1 -1"}),
        ):
            with self.subTest(settings), self.assert_error(pattern):
                support.apply("SubfilterStress", grid, **(VECTOR | settings))


support.main()
