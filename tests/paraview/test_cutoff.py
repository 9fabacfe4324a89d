"""The Spectral Cutoff against NumPy's FFT."""

import functools

import grids
import meshes
import numpy as np
import reference
import spectra
import support
from paraview import simple

RANDOM = np.random.default_rng(21)
RULES = ["Periodic", "Periodic Shared End", "Reflect", "Mirror"]
SPACING = np.array([0.5, 1.25, 2])


def cut(widths, rules=("Periodic",) * 3, **more):
    boundaries = {f"Boundary{letter}": rule for letter, rule in zip("XYZ", rules, strict=True)}
    return {"Kernel": "Spectral Cutoff", "Width": list(widths), **boundaries, **more}


class Cutoff(support.TestCase):
    def test_two_sines_cut_between_them_leave_the_longer(self):
        x = np.arange(32) * np.pi / 16
        for axis in range(3):
            grid = grids.image(
                {"f": grids.row(np.sin(2 * x) + np.sin(6 * x), axis)}, None, [x[1]] * 3
            )
            for wavenumber, wanted in (
                (4, np.sin(2 * x)),
                (6, np.sin(2 * x) + np.sin(6 * x)),
                (1.9, 0 * x),
            ):
                settings = cut([np.pi / wavenumber] * 3, Units="World")
                found = grids.field(support.apply("Convolution", grid, **settings), "f_filtered")
                np.testing.assert_allclose(found.ravel(), wanted, 0, 1e-13)

    def test_a_mode_on_the_cutoff_stays_on_float_coordinates(self):
        for size in (32, 48, 60, 64, 100):
            x = np.arange(size) * 2 * np.pi / size
            field = grids.row(np.cos(8 * x))
            grid = grids.rectilinear([x.astype("f4"), [0], [0]], {"f": field})
            output = support.apply("Convolution", grid, **cut([np.pi / 8] * 3, Units="World"))
            np.testing.assert_allclose(grids.field(output, "f_filtered"), field, 0, 1e-12)

    def test_any_shape_type_width_and_boundary(self):
        for case in range(60):
            shape = tuple(RANDOM.choice([1, 2, 3, 8, 11, 16, 21], 3))
            rules = RANDOM.choice(RULES, 3).tolist()
            widths = RANDOM.choice([0, 0.5, 1, 1.5, 2, 3.3, 40], 3)
            dtype = ("f4", "f8", "i2")[case % 3]
            field = (100 * RANDOM.normal(size=(*shape, 1 + case // 3 % 3))).astype(dtype)
            cells = case % 5 == 0 and min(shape) > 1
            grid = grids.image(
                **{"cells" if cells else "points": {"f": field}}, spacing=SPACING, soa=case % 7 == 0
            )
            if np.prod(shape) == 1:
                continue
            with self.subTest(shape=shape, rules=rules, widths=widths, dtype=dtype):
                settings = cut(widths * SPACING, rules, Units="World", ComputeResidual=1)
                output = support.apply("Convolution", grid, **settings)
                rules = [rule.split()[0] if cells else rule for rule in rules]
                wanted = spectra.cutoff(field, widths, rules)
                bound = (1e-13 if dtype == "f8" else 1e-5) * np.abs(field).max()
                for name, values in (
                    ("f_filtered", wanted),
                    ("f_residual", field - wanted),
                    ("f", field),
                ):
                    found = grids.field(output, name, cells).reshape(field.shape)
                    np.testing.assert_allclose(
                        found, values, 0, bound * (name != "f"), err_msg=name
                    )

    def test_weights_and_the_variance(self):
        field, rho = RANDOM.normal(size=(12, 10, 9, 2)), RANDOM.uniform(1, 2, (12, 10, 9))
        rules = ["Periodic", "Reflect", "Mirror"]
        smooth = functools.partial(spectra.cutoff, widths=[3, 2, 2], rules=rules)
        mass, mean, pairs = spectra.covariance(smooth, field, field, rho)
        output = support.apply(
            "Convolution",
            grids.image({"f": field, "rho": rho}),
            PointDataArrays=["f"],
            **cut([3, 2, 2], rules, WeightArray=["POINTS", "rho"], ComputeVariance=1),
        )
        np.testing.assert_allclose(grids.field(output, "f_filtered"), mean, 0, 1e-13)
        variance = pairs.diagonal(0, 3, 4) / mass[..., None]
        np.testing.assert_allclose(grids.field(output, "f_variance"), variance, 0, 1e-13)

    def test_the_stress_does_not_cancel_on_an_offset(self):
        for dtype, offset, rules, order in (
            ("f4", 1e4, ["Periodic"] * 3, 6),
            ("f4", 1e7, ["Periodic", "Reflect", "Reflect"], 2),
            ("f8", 1e9, ["Periodic"] * 3, 2),
            ("f8", 1e9, ["Reflect", "Periodic", "Nearest"], 4),
            ("u2", 30000, ["Mirror", "Reflect", "Periodic"], 2),
        ):
            widths = [3, 2.5, 0 if "Nearest" in rules else 2]
            u, b = (offset + 3 * RANDOM.normal(size=(2, 16, 15, 9, 3))).astype(dtype)
            rho = RANDOM.uniform(1, 2, u.shape[:3])
            arrays = {"Velocity": "u", "SecondField": "b", "Density": "rho"}
            output = support.apply(
                "SubfilterStress",
                grids.image({"u": u, "b": b, "rho": rho}, spacing=SPACING),
                **cut(widths, rules, StrainOrder=order),
                **{key: ["POINTS", name] for key, name in arrays.items()},
            )
            smooth = functools.partial(spectra.cutoff, widths=widths, rules=rules)
            u, b = u.astype(float) - offset, b.astype(float) - offset
            periodic = [rule == "Periodic" for rule in rules]
            _, energy, flux = spectra.terms(
                smooth, u, rho, spacing=SPACING, order=order, periodic=periodic
            )
            pairs = spectra.covariance(smooth, u, b, rho)[2].reshape(*rho.shape, 9)
            for name, wanted in (
                ("subfilter_energy", energy),
                ("energy_flux", flux),
                ("b_covariance", pairs),
            ):
                with self.subTest(dtype=dtype, name=name):
                    reference.assert_close(
                        grids.field(output, f"u_{name}"), wanted, 1e-4 * np.abs(wanted).max()
                    )

    def test_the_dns_plane(self):
        reader = simple.NetCDFReader(
            FileName=[support.data_file("example_data_HIT.nc")], SphericalCoordinates=0
        )
        output = support.apply("Convolution", reader, **cut([8] * 3))
        field = grids.field(output, "velocity_x")
        reference.assert_close(
            grids.field(output, "velocity_x_filtered"),
            spectra.cutoff(field, [8] * 3),
            1e-5 * np.abs(field).max(),
        )

    def test_a_piece_past_the_memory_limit_goes_to_the_cpu(self):
        field = RANDOM.normal(size=(64, 64, 64))
        output = support.apply(
            "Convolution", grids.image({"f": field}), **cut([4] * 3), DeviceMemoryLimit=1
        )
        np.testing.assert_allclose(
            grids.field(output, "f_filtered"), spectra.cutoff(field, [4] * 3), 0, 1e-13
        )
        why = "GPU cannot take this piece" if support.DEVICE == "GPU" else "CPU was chosen"
        self.assertRegex(support.report(output)[0], f"device CPU.*method FFT.*{why}")

    def test_what_it_cannot_take_is_refused_by_name(self):
        field = RANDOM.normal(size=(6, 5, 4))
        plain, hidden = grids.image({"f": field}), (2 * (field > 1)).astype(np.uint8)
        stretched = grids.rectilinear([np.arange(6) ** 2, range(5), range(4)], {"f": field})
        cloud = meshes.unstructured(RANDOM.random((9, 3)), points={"f": RANDOM.random(9)})
        for grid, settings, pattern in (
            (plain, {"MissingValues": "Ignore"}, "no mask.*Ignore"),
            (plain, {"UseMissingMarker": 1}, "no mask.*Marker"),
            (plain, {"UseValidRange": 1}, "no mask.*Valid Range"),
            (grids.image({"f": field, "vtkGhostType": hidden}), {}, "no mask.*blanked"),
            (grids.image({"f": np.where(hidden, np.nan, field)}), {}, "NaN.*no mask"),
            (grids.image({"f": np.where(hidden, np.inf, field)}), {}, "infinite"),
            (plain, {"BoundaryY": "Crop"}, "along y, not Crop"),
            (plain, {"BoundaryZ": "Extrapolate"}, "along z, not Extrapolate"),
            (plain, {"DirectOnly": 1}, "Direct Only"),
            (plain, {"Units": "Kilometres"}, "Kilometres"),
            (stretched, {"Units": "World"}, "x is stretched"),
            (cloud, {"Units": "World"}, "unstructured"),
        ):
            with self.subTest(pattern), self.assert_error(f"(?=.*Spectral Cutoff).*{pattern}"):
                support.apply("Convolution", grid, **(cut([2] * 3) | settings))


support.main()
