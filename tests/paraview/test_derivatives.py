"""Derivatives on a lattice, against SciPy and scikit-image."""

import grids
import imaging
import numpy as np
import reference
import support
from imaging import FIRST, SECOND, TRUNCATE, assert_close, gradient, hessian, matrices, packed
from paraview import simple
from scipy import ndimage
from scipy.spatial.transform import Rotation

RANDOM = np.random.default_rng(15)
SCALAR, VECTOR = RANDOM.normal(size=(21, 18, 16)), RANDOM.normal(size=(21, 18, 16, 3))
SIGMA = [1.5, 2, 1.3]


def results(grid, outputs, name="f", cells=False, **settings):
    """The arrays that were added, by the ends of their names."""
    output = support.apply(
        "Derivatives", grid, Outputs=outputs, **{"Truncate": TRUNCATE} | settings
    )
    return {
        found.removeprefix(f"{name}_"): grids.field(output, found, cells)
        for found in grids.names(output, cells)
        if found.startswith(f"{name}_")
    }


def tubes(radii=(1.5, 4)):
    """Bright ones along z, at x = 16 and x = 48."""
    x, y, _ = np.indices((64, 33, 6))
    shapes = (((x - 16 - 32 * k) ** 2 + (y - 16) ** 2) / r**2 for k, r in enumerate(radii))
    return sum(np.exp(-0.5 * shape) for shape in shapes)


class Derivatives(support.TestCase):
    def check_scalar(self, found, field, sigma, integration, share, **more):
        slopes, curves = gradient(field, sigma, **more), hessian(field, sigma, **more)
        assert_close(found["gradient"], slopes, share)
        assert_close(found["gradient_magnitude"], np.linalg.norm(slopes, axis=-1), share)
        assert_close(found["hessian"], curves, share)
        axes = np.flatnonzero(np.array(field.shape) > 1)
        values = np.linalg.eigvalsh(matrices(curves)[..., axes[:, None], axes])[..., ::-1]
        values = values if len(axes) > 1 else values[..., 0]
        assert_close(found["hessian_eigenvalues"], values, max(share, 1e-7))
        products = packed(slopes[..., :, None] * slopes[..., None, :])
        smooth = ndimage.gaussian_filter(
            products, [*integration, 0], mode=more.get("mode", "reflect"), truncate=TRUNCATE
        )
        assert_close(found["structure_tensor"], smooth, share)

    def test_every_output_of_a_scalar(self):
        outputs, spacing = [*FIRST[:2], *SECOND], (0.5, -2, 3)
        for dtype, share in ((np.float32, 1e-5), (float, 1e-10)):
            for rule, mode in (
                ("Reflect", "reflect"),
                ("Periodic", "wrap"),
                ("Nearest", "nearest"),
            ):
                with self.subTest(dtype=dtype, rule=rule):
                    field = SCALAR.astype(dtype)
                    settings = {"IntegrationSigma": [1, 0, 2], **reference.boundaries(rule)}
                    grid = grids.image({"f": field}, spacing=spacing)
                    found = results(grid, outputs, Sigma=SIGMA, **settings)
                    self.assertEqual({array.dtype for array in found.values()}, {field.dtype})
                    self.check_scalar(
                        found, field, SIGMA, [1, 0, 2], share, spacing=spacing, mode=mode
                    )

    def test_planes_and_lines_along_any_axes_and_cells(self):
        for shape in ((30, 20, 1), (1, 20, 30), (20, 1, 30), (1, 40, 1)):
            with self.subTest(shape):
                field = RANDOM.normal(size=shape)
                grid = grids.image(cells={"f": field}, spacing=(2, 3, 4))
                settings = {"Units": "World", "Sigma": [6, 6, 6], "IntegrationSigma": [12] * 3}
                found = results(grid, [*FIRST[:2], *SECOND], cells=True, **settings)
                self.check_scalar(found, field, [3, 2, 1.5], [6, 4, 3], 1e-10, spacing=(2, 3, 4))

    def test_a_vector_and_a_planar_one(self):
        for count in (3, 2):
            field = VECTOR[..., :count]
            found = results(grids.image({"f": field}), [*FIRST, "Hessian"], Sigma=SIGMA)
            g = np.stack([gradient(VECTOR[..., c] * (c < count), SIGMA) for c in range(3)], 3)
            assert_close(found["gradient"], g[..., :count, :].reshape(*SCALAR.shape, -1), 1e-10)
            assert_close(found["divergence"], np.trace(g, axis1=3, axis2=4), 1e-10)
            assert_close(found["vorticity"], imaging.curl(g), 1e-10)
            assert_close(found["hessian"][..., 6:12], hessian(field[..., 1], SIGMA), 1e-10)

    def test_the_gradient_is_in_the_order_of_paraviews(self):
        grid = support.source(grids.image({"f": VECTOR}, spacing=(1, 2, 3)))
        theirs = support.output(simple.Gradient(grid, ScalarArray="f", ComputeVorticity=1))
        found = results(grid, ["Gradient", "Vorticity"], Sigma=[0, 0, 0])
        inner = (slice(1, -1),) * 3
        for name in ("Gradient", "Vorticity"):
            assert_close(found[name.lower()][inner], grids.field(theirs, name)[inner], 1e-12)

    def test_a_quadratic_in_the_worlds_axes_on_turned_and_stretched_grids(self):
        curves, slope = matrices(np.array([1.0, -2, 3, 0.5, -0.7, 0.9])), np.array([3.0, -1, 2])
        turn, steps = Rotation.from_rotvec([0.3, -0.8, 0.5]).as_matrix(), np.array([0.5, -1, 0.8])
        index = np.moveaxis(np.indices((15, 14, 13)), 0, -1)
        axes = [np.cumsum(RANDOM.uniform(0.5, 1, 15 - a)) * (-1) ** a for a in range(3)]
        for places in ((index * steps) @ turn.T, np.stack(np.meshgrid(*axes, indexing="ij"), -1)):
            turned = places[0, 0, 0, 0] == 0
            field = {"f": places @ slope + 0.5 * (places @ curves * places).sum(-1)}
            grid = grids.image(field, spacing=steps) if turned else grids.rectilinear(axes, field)
            if turned:
                grid.SetDirectionMatrix(turn.ravel())
            for units in ("Samples", "World"):
                found = results(grid, ["Hessian"], Truncate=3, Sigma=[0.6] * 3, Units=units)
                inner = found["hessian"][5:-5, 5:-5, 5:-5]
                assert_close(inner, np.broadcast_to(packed(curves), inner.shape), 1e-10)
            grid.GetPointData().AddArray(grids.to_vtk("f", places @ slope))
            inner = results(grid, ["Gradient"], Truncate=3)["gradient"][3:-3, 3:-3, 3:-3]
            assert_close(inner, np.broadcast_to(slope, inner.shape), 1e-12)

    def test_a_sheared_slice_has_its_gradient_within_itself(self):
        grid = grids.image({"f": np.indices((12, 11, 1), float)[0]})
        grid.SetDirectionMatrix([1, 0, 0.5, 0, 1, 0, 0, 0, 0.75**0.5])
        found = results(grid, ["Gradient"], **reference.boundaries("Extrapolate"))["gradient"]
        np.testing.assert_allclose(found - [1, 0, 0], 0, 0, 1e-12)

    def test_rounding_makes_no_vessels(self):
        ramp = np.indices((25,) * 3).sum(0) - 36
        for field in (np.full(ramp.shape, 1000, "u2"), 0 * ramp + 1e9 / 3, ramp.astype("f4") / 3):
            grid = grids.image({"f": field})
            found = results(grid, ["Vesselness"], **reference.boundaries("Extrapolate"))
            self.assertLess(found["vesselness"].max(), 0.01)

    def test_a_vesselness_needs_a_sigma_along_each_axis(self):
        with self.assert_error("normalised by sigma"):
            support.apply(
                "Derivatives", grids.image({"f": SCALAR}), Outputs=["Vesselness"], Sigma=[2, 2, 0]
            )

    def test_only_the_chosen_outputs_are_stored(self):
        grid = grids.image({"f": SCALAR, "v": VECTOR})
        output = support.apply("Derivatives", grid, Outputs=["Vorticity", "Vesselness"])
        wanted = ["f", "v", "f_vesselness", "v_vorticity", "v_vesselness"]
        self.assertCountEqual(grids.names(output), wanted)
        self.assertCountEqual(
            grids.names(support.apply("Derivatives", grid))[2:], ["f_gradient", "v_gradient"]
        )

    def test_tiles_keep_the_bits(self):
        grid = grids.image({"f": RANDOM.normal(size=(70, 60, 50)).astype(np.float32)})
        settings = {"Truncate": 4, "Scales": [1, 2.5], "BoundaryY": "Periodic"}
        np.testing.assert_equal(
            results(grid, [*FIRST[:2], *SECOND], DeviceMemoryLimit=4, **settings),
            results(grid, [*FIRST[:2], *SECOND], **settings),
        )

    def test_the_scale_that_wins_is_a_tubes_radius(self):
        scales = [1, 1.5, 2.5, 4, 6]
        for sign in (1, -1):
            grid = grids.image({"f": 7 + sign * tubes()}, spacing=[0.5] * 3)
            settings = {"Units": "World", "Scales": [s / 2 for s in scales]}
            found = results(grid, ["Vesselness"], BlackRidges=sign < 0, **settings)
            self.assertEqual(list(found["vesselness_scale"][[16, 48], 16, 3]), [0.75, 2])
            self.assertGreater(found["vesselness"][[16, 48], 16, 3].min(), 0.75)
            others = results(grid, ["Vesselness"], BlackRidges=sign > 0, **settings)
            self.assertEqual(others["vesselness"][[16, 48], 16, 3].max(), 0)

    def test_vesselness_with_other_constants_and_the_most_scales(self):
        constants, scales = {"Alpha": 0.3, "Beta": 0.9, "Gamma": 0.05}, np.linspace(1.3, 4, 12)
        wanted = imaging.frangi(SCALAR, scales, **{k.lower(): v for k, v in constants.items()})
        found = results(grids.image({"f": SCALAR}), ["Vesselness"], Scales=[*scales], **constants)
        assert_close(found["vesselness"], wanted, 1e-6)

    def check_file(self, reader, name, channel):
        """With even spacing, which scikit-image assumes."""
        field = grids.field(support.output(reader), name)
        grid, field = grids.image({"f": field}), field[channel]
        found = results(grid, [*FIRST[:2], *SECOND], Sigma=[2] * 3)
        count = found["gradient"].shape[-1] // 3
        if count > 1:
            found = {key: np.split(array, count, -1)[0] for key, array in found.items()}
            found["gradient_magnitude"] = found["gradient_magnitude"][..., 0]
        self.check_scalar(found, field, 2, [2] * 3, 1e-4)
        magnitude = ndimage.gaussian_gradient_magnitude(field.astype(float), 2, truncate=TRUNCATE)
        assert_close(found["gradient_magnitude"], magnitude)
        found = results(grids.image({"f": field}), ["Vesselness"], Scales=[1.5, 3])["vesselness"]
        # The vesselness jumps where two eigenvalues of opposite signs change places by size.
        differs = np.abs(found - imaging.frangi(field, [1.5, 3])) > 1e-4
        self.assertLess(differs.mean(), 1e-4)
        self.assertGreater(found.max(), 0.3)

    def test_head_ct(self):
        reader = simple.NrrdReader(FileName=support.data_file("headsq/quarter.nhdr"))
        self.check_file(reader, "ImageFile", ...)

    def test_photo(self):
        reader = simple.PNGSeriesReader(FileNames=[support.data_file("coffee.png")])
        self.check_file(reader, "PNGImage", (..., 0))

    def test_what_is_refused(self):
        grid = grids.image({"f": SCALAR})
        for pattern, upstream, settings in (
            ("No output", grid, {"Outputs": []}),
            ("vector|components", grid, {"Outputs": ["Vorticity"]}),
            ("Renormalize", grid, {"Outputs": ["Hessian"], "BoundaryX": "Renormalize"}),
            ("Kilometres", grid, {"Outputs": ["Hessian"], "Units": "Kilometres"}),
            ("structured", simple.Tetrahedralize(simple.Wavelet()), {"Outputs": ["Vesselness"]}),
            ("13 Scales", grid, {"Outputs": ["Vesselness"], "Scales": [*range(1, 14)]}),
            ("Scales is -1", grid, {"Outputs": ["Vesselness"], "Scales": [-1]}),
            ("Gamma is -1", grid, {"Outputs": ["Vesselness"], "Gamma": -1}),
            ("Integration", grid, {"Outputs": SECOND, "IntegrationSigma": [1, -1, 1]}),
            ("one sample", grids.image({"f": np.ones((1, 1, 1))}), {}),
        ):
            with self.subTest(pattern), self.assert_error(pattern):
                support.apply("Derivatives", upstream, **settings)


support.main()
