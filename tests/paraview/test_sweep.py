"""ScaleSweep against closed forms, NumPy, and the means of SubfilterStress's fields."""

import flows
import grids
import meshes
import numpy as np
import reference
import spectra
import support
from flows import PERIODIC
from paraview import simple

RANDOM = np.random.default_rng(23)
SHAPE, SPACING = (18, 15, 13), (0.5, 1.25, 2)
U = RANDOM.normal(size=(*SHAPE, 3)).astype(np.float32)
RHO = RANDOM.uniform(0.5, 2, SHAPE).astype(np.float32)


def sweep(upstream, widths=(), **settings):
    return spectra.table(support.apply("ScaleSweep", upstream, Widths=list(widths), **settings))


def stress_at(upstream, width, **settings):
    sizes = {
        "GaussianSize": "Width",
        "Width": [width * (1 + (settings.get("Kernel") == "Low Pass"))] * 3,
    }
    return support.apply("SubfilterStress", upstream, ResultName="u", **sizes, **settings)


def terms_of(field):
    """`field` gives an array by its name."""
    resolved = (field("u_filtered").astype(float) ** 2).sum(-1) / 2
    return resolved, field("u_subfilter_energy"), field("u_energy_flux")


def point_sizes(x, rule):
    steps = np.abs(np.diff(x))
    end = (steps[0] + steps[-1]) / 2 if rule == "Periodic" else 0
    return (np.r_[end, steps] + np.r_[steps, end]) / 2


class Sweep(support.TestCase):
    def test_taylor_green(self):
        grid = grids.image({"u": flows.taylor_green()}, spacing=[np.pi / 12] * 3)
        found = sweep(grid, np.geomspace(1, 2, 12), Units="World", Truncate=7, **PERIODIC)
        self.assertEqual(list(found), spectra.COLUMNS)
        flows.assert_taylor_green(found)

    def test_the_narrowest_width_has_a_spectrum_near_the_closed_form(self):
        k, widths = np.pi / 24, np.array([2, 4, 8, 16])
        u = np.sin(k * np.indices((4, 48, 1))[1])[..., None] * [1, 0, 0]
        wanted = np.exp(-((k * widths) ** 2) / 12) * k**2 * widths**3 / (24 * np.pi)
        found = sweep(grids.image({"u": u}), widths, Truncate=8, **PERIODIC)["spectrum"]
        np.testing.assert_allclose(found[0], wanted[0], 0.1)

    def test_a_width_below_the_spacing_is_pointed_out(self):
        with self.assert_warning("effective width.*Set Widths to 1.7"):
            sweep(grids.image({"u": U}), [1, 4])

    def test_positions_on_a_flipped_axis_are_the_worlds(self):
        grid = grids.image({"u": U}, origin=(0, 10, 0))
        grid.SetDirectionMatrix(np.diag([1, -1, 1]).ravel())
        found = sweep(grid, [4], ProfileAxis="Y")["position"]
        np.testing.assert_array_equal(found, 10 - np.arange(SHAPE[1]))

    def test_a_kolmogorov_field_gives_its_slope(self):
        grid = grids.image({"u": flows.kolmogorov()})
        for kernel, widths in flows.KOLMOGOROV_WIDTHS.items():
            with self.subTest(kernel):
                flows.assert_kolmogorov(sweep(grid, widths, Kernel=kernel, **PERIODIC))

    def test_the_dns_plane(self):
        reader = simple.NetCDFReader(
            FileName=[support.data_file("example_data_HIT.nc")], SphericalCoordinates=0
        )
        plane = support.output(reader)
        u = np.stack([grids.field(plane, f"velocity_{a}") for a in "xyz"], 3)
        arrays = {f"Velocity{a.upper()}": ["POINTS", f"velocity_{a}"] for a in "xyz"}
        for kernel in ("Gaussian", "Spectral Cutoff"):
            found = sweep(reader, Kernel=kernel, VelocityMode="Components", **arrays, **PERIODIC)
            np.testing.assert_allclose(found["width"], np.geomspace(2, 64, 11))
            flows.assert_periodic(found, kernel, u, spacing=plane.GetSpacing())

    def test_a_density_a_mean_flow_and_higher_orders(self):
        grid = grids.image({"u": U + 1000, "rho": RHO}, spacing=SPACING)
        for kernel, order, widest in (("Gaussian", 4, 12), ("Spectral Cutoff", 6, 5)):
            found = sweep(
                grid,
                [widest, 2, 4, 2],
                Kernel=kernel,
                StrainOrder=order,
                Density=["POINTS", "rho"],
                **PERIODIC,
            )
            self.assertEqual(found["width"].tolist(), [2, 4, widest])
            flows.assert_periodic(found, kernel, U + 1000, RHO, spacing=SPACING, order=order)

    def test_each_kernel_and_boundary_gives_the_means_of_the_stress(self):
        self.allow_warnings("Width is not used")
        axes = [np.cumsum(RANDOM.uniform(0.5, 1, n)) for n in SHAPE]
        repeated = U[np.ix_(*(np.arange(n) % (n - 1) for n in SHAPE))]
        grid = grids.rectilinear(axes, {"u": repeated})
        for case, rule in enumerate(reference.BOUNDARIES):
            settings = reference.boundaries(rule) | {
                "Kernel": ("Gaussian", "Box", "Sphere", "Low Pass")[case % 4]
            }
            found = sweep(grid, [2, 3], **settings)
            for row, width in enumerate((2, 3)):
                output = stress_at(grid, width, **settings)
                kept = [
                    np.isin(x, left)
                    for x, left in zip(axes, grids.coordinates(output), strict=True)
                ]
                sizes = np.einsum(
                    "i,j,k", *(point_sizes(x, rule)[k] for x, k in zip(axes, kept, strict=True))
                )
                with self.subTest(rule):
                    spectra.assert_row(
                        found, row, terms_of(lambda n, o=output: grids.field(o, n)), sizes
                    )

    def test_holes_and_blanks_do_not_count(self):
        holes, hidden = RANDOM.random((2, *SHAPE)) < 0.1
        fields = {
            "u": np.where(holes[..., None], np.nan, U),
            "vtkGhostType": (32 * hidden).astype(np.uint8),
        }
        grid = grids.image(cells=fields)
        for mode in ("Ignore", "Fill"):
            settings = {"Velocity": ["CELLS", "u"], "MissingValues": mode}
            output = stress_at(grid, 4, **settings)
            fields = terms_of(lambda name, o=output: grids.field(o, name, True))
            found = sweep(grid, [4], **settings)
            spectra.assert_row(found, 0, fields, ~(holes | hidden))
            self.assertTrue(np.isnan(found["spectrum"][0]))

    def test_profiles(self):
        grid = grids.image({"u": U}, spacing=SPACING, origin=(1, 2, 3), start=(-2, 4, 1))
        for axis, kernel in enumerate(("Gaussian", "Spectral Cutoff", "Gaussian")):
            rules = PERIODIC | {f"Boundary{'XYZ'[axis]}": "Nearest"}
            found = sweep(grid, [2, 5], Kernel=kernel, ProfileAxis="XYZ"[axis], **rules)
            others = np.arange(3) != axis
            places = np.linspace(*grid.GetBounds()[2 * axis :][:2], SHAPE[axis])
            np.testing.assert_allclose(found["position"], np.repeat(places, 2), 0, 1e-14)
            for row, width in enumerate((2, 5)):
                fields = spectra.terms(
                    flows.smoother(kernel, width, others), U, spacing=SPACING, periodic=others
                )
                for plane in range(SHAPE[axis]):
                    spectra.assert_row(
                        found, 2 * plane + row, [f.take(plane, axis) for f in fields]
                    )
            slopes = np.diff(found["resolved_energy"])[::2] / np.diff(found["wavenumber"])[::2]
            np.testing.assert_allclose(found["spectrum"], np.repeat(slopes, 2))

    def test_tiles_change_no_bit_and_the_input_goes_up_once(self):
        u = RANDOM.normal(size=(60, 50, 40, 3)) * 10.0 ** RANDOM.integers(-9, 9, (60, 1, 1, 1))
        grid = grids.image({"u": u.astype("f4")})
        for profile in ("None", "X"):
            whole, tiled = (
                support.apply(
                    "ScaleSweep",
                    grid,
                    Widths=[2, 3, 12],
                    ProfileAxis=profile,
                    DeviceMemoryLimit=limit,
                )
                for limit in (0, 12)
            )
            self.assertNotIn("tiles 3;", support.report(tiled)[0])
            np.testing.assert_equal(spectra.table(tiled), spectra.table(whole))
        fresh = support.apply("ScaleSweep", grids.image({"u": u}), Widths=[2, 3, 12])
        self.assertIn(
            f"uploaded {u.nbytes * (support.DEVICE == 'GPU')} bytes", support.report(fresh)[0]
        )

    def test_on_a_mesh_and_on_the_globe(self):
        disk = simple.OpenDataFile(support.data_file("disk_out_ref.ex2"))
        winds = np.where(
            RANDOM.random((60, 30, 1, 1)) < 0.1, np.nan, RANDOM.normal(size=(60, 30, 1, 2))
        )
        globe = grids.rectilinear(
            [np.arange(0, 361, 6), np.arange(-90, 91, 6), [0]], cells={"u": winds}
        )
        for upstream, cells, settings in (
            (disk, False, {"Units": "World", "Velocity": ["POINTS", "V"]}),
            (globe, True, {"Units": "Kilometres", "MissingValues": "Ignore"}),
        ):
            self.allow_warnings("reaches no neighbour")
            found = sweep(upstream, **settings)
            self.assertGreater(len(found["width"]), 2)
            for row in (0, -1):
                stress = meshes.samples(stress_at(upstream, found["width"][row], **settings), cells)
                sizes = np.cos(np.radians(stress.positions[:, 1])) if cells else stress.highest()
                spectra.assert_row(found, row, terms_of(stress.arrays.get), sizes)

    def test_progress_rises_through_all_widths_and_cancels(self):
        for kernel in ("Gaussian", "Spectral Cutoff"):
            proxy = support.create(
                "ScaleSweep", grids.image({"u": U}), Widths=[2, 3, 4], Kernel=kernel
            )
            algorithm, seen = proxy.GetClientSideObject(), []
            algorithm.AddObserver(
                "ProgressEvent", lambda a, _, seen=seen: seen.append(a.GetProgress())
            )
            algorithm.Update()
            self.assertEqual(seen, sorted(seen))
            self.assertGreater(len({round(3 * each) for each in seen}), 3)
            algorithm.AddObserver(
                "ProgressEvent", lambda a, _: a.SetAbortExecute(a.GetProgress() > 0.3)
            )
            algorithm.Modified()
            algorithm.Update()
            self.assertEqual(algorithm.GetOutputDataObject(0).GetNumberOfRows(), 0)

    def test_bad_settings_name_their_cause(self):
        plain = grids.image({"u": U})
        bent = grids.curvilinear(np.indices(SHAPE, float).transpose(1, 2, 3, 0) ** 1.1, {"u": U})
        for grid, settings, pattern in (
            (plain, {"Widths": [2, -1]}, "Widths has -1"),
            (plain, {"Widths": [np.nan]}, "Widths has nan"),
            (plain, {"Widths": list(range(1, 300))}, "limit is 256"),
            (plain, {"Widths": [1e6]}, "taps"),
            (plain, {"Widths": [9], "BoundaryZ": "Crop"}, "Crop leaves nothing"),
            (plain, {"StrainOrder": 3}, "2, 4 or 6"),
            (bent, {}, "curvilinear.*World"),
            (bent, {"Units": "World", "ProfileAxis": "Y"}, "profile needs"),
            (bent, {"Units": "World", "Kernel": "Spectral Cutoff"}, "Spectral Cutoff cannot"),
        ):
            with self.subTest(pattern), self.assert_error(pattern):
                support.apply("ScaleSweep", grid, **settings)


support.main()
