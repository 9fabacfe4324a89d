"""Kilometres, against a direct sum over chords and areas."""

import grids
import meshes
import numpy as np
import support
from meshes import assert_direct, gaussian, on_globe
from paraview import simple
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import numpy_to_vtk

RANDOM = np.random.default_rng(14)
EDGES = np.arange(0, 361, 4.0), np.arange(-90, 91, 3.0)
CENTRES = [(x[1:] + x[:-1]) / 2 for x in EDGES]


def kilometres(sigma, **more):
    return {"Units": "Kilometres", "Sigma": [sigma, 0, 7], **more}


def filtered(grid, sigma, cells=False, name="Convolution", **more):
    return meshes.samples(support.apply(name, grid, **kilometres(sigma, **more)), cells)


def places(found):
    return on_globe(found.positions[:, 0], found.positions[:, 1])


def noise(*shape):
    return RANDOM.normal(size=(*shape, 1)[:3])


def degrees_of_centres(levels=(0,)):
    return np.stack(np.meshgrid(*CENTRES, levels, indexing="ij"), -1)


def zone_shares(latitudes):
    """Of the points of a regular grid: half of each zone beside them."""
    zones = np.diff(np.sin(np.radians(latitudes)))
    return np.pad(zones, (0, 1)) + np.pad(zones, (1, 0))


class Globe(support.TestCase):
    def test_cells_of_a_regular_grid_with_land(self):
        field = noise(90, 60)
        field[20:40, 25:50] = np.nan
        for sigma in (100, 700, 30000):
            grid = grids.rectilinear([*EDGES, [0]], cells={"c": field})
            found = filtered(grid, sigma, True, MissingValues="Ignore", BoundaryY="Crop")
            areas = np.cos(np.radians(found.positions[:, 1]))
            assert_direct(found, "c", gaussian(sigma), areas, places(found))

    def test_longitudes_close_and_a_repeated_column_counts_once(self):
        field, shares = noise(90, 61), np.repeat(zone_shares(EDGES[1]), 90)
        open_ = grids.image({"f": field}, spacing=(4, 3, 1), origin=(-180, -90, 0))
        found = filtered(open_, 600)
        assert_direct(found, "f", gaussian(600), shares, places(found))
        wanted = found.arrays["f_filtered"].reshape(61, 90)
        for extra in (1, 3):
            repeated = np.concatenate([field, field[:extra]])
            grid = grids.image({"f": repeated}, spacing=(4, 3, 1), origin=(-180, -90, 0))
            got = filtered(grid, 600).arrays["f_filtered"].reshape(61, -1)
            np.testing.assert_allclose(got, np.hstack([wanted, wanted[:, :extra]]), 0, 1e-6)

    def test_uneven_longitudes_close_too(self):
        x = np.cumsum(RANDOM.random(100) + 1)
        x *= 360 / x[-1]
        found = filtered(grids.rectilinear([x, EDGES[1], [0]], {"f": noise(100, 61)}), 500)
        gaps = np.diff(x, prepend=0)
        shares = np.outer(zone_shares(EDGES[1]), gaps + np.roll(gaps, -1)).ravel()
        assert_direct(found, "f", gaussian(500), shares, places(found))

    def test_a_rotated_grid_across_the_date_line_by_arrays_or_points(self):
        x, y = np.meshgrid(np.linspace(-20, 20, 50), np.linspace(-15, 15, 40), indexing="ij")
        turn = np.radians(55)
        matrix = [[-np.cos(turn), 0, np.sin(turn)], [0, -1, 0], [np.sin(turn), 0, np.cos(turn)]]
        unit = (on_globe(x, y, 1) @ np.transpose(matrix))[:, :, None]
        lon = np.degrees(np.arctan2(unit[..., 1], unit[..., 0]))
        lat = np.degrees(np.arcsin(unit[..., 2]))
        arrays = {"f": noise(50, 40), "lon": lon, "lat": lat}
        shell = filtered(grids.curvilinear(2.5 * unit, arrays), 200)
        assert_direct(shell, "f", gaussian(200), positions=shell.positions * meshes.RADIUS / 2.5)
        named = {"Longitude": ["POINTS", "lon"], "Latitude": ["POINTS", "lat"]}
        for grid, more in (
            (grids.image(arrays), named),
            (grids.curvilinear(np.stack([lon, lat, 0 * lon], -1), arrays), {}),
        ):
            got = filtered(grid, 200, **more).arrays["f_filtered"]
            np.testing.assert_allclose(got, shell.arrays["f_filtered"], 0, 1e-5)

    def test_levels_stay_apart_on_planes_shells_terrain_and_prisms(self):
        depths, field = np.array([1.0, 2, 5]), noise(90, 60, 3)
        degrees = degrees_of_centres(depths)
        shells = on_globe(degrees[..., 0], degrees[..., 1], 1) * (10 - degrees[..., 2:])
        terrain = degrees.copy()
        terrain[..., 2] *= 2 + np.sin(degrees[..., 0])
        wanted = [
            filtered(grids.curvilinear(degrees[:, :, :1], {"f": field[:, :, [k]]}), 800)
            for k in range(3)
        ]
        wanted = np.concatenate([level.arrays["f_filtered"] for level in wanted])
        for positions in (degrees, shells, terrain):
            got = filtered(grids.curvilinear(positions, {"f": field}), 800).arrays["f_filtered"]
            np.testing.assert_allclose(got, wanted, 0, 1e-5)
        patch = grids.curvilinear(shells[:30], {"f": field[:30]})
        prisms = simple.AppendDatasets(Input=support.source(patch))
        np.testing.assert_allclose(
            *(filtered(data, 800).arrays["f_filtered"] for data in (patch, prisms)), 0, 1e-5
        )
        with self.assert_error("level by level"):
            support.apply(
                "Convolution", simple.Tetrahedralize(simple.Wavelet()), Units="Kilometres"
            )

    def test_stations_weigh_alike_whatever_their_heights(self):
        positions = RANDOM.random((500, 3)) * [360, 80, 300]
        positions[:, 2] = positions[:, 2].round(-1)
        found = filtered(meshes.unstructured(positions, points={"f": RANDOM.random(500)}), 900)
        assert_direct(found, "f", gaussian(900), np.ones(500), places(found))

    def test_a_globe_need_not_be_a_perfect_shell(self):
        sphere = support.output(simple.Sphere(Radius=1, ThetaResolution=60, PhiResolution=40))
        exact = meshes.samples(sphere).positions
        meshes.add_arrays(sphere, {"f": np.sin(9 * exact[:, 0])})
        wanted = filtered(sphere, 500).arrays["f_filtered"]
        relief = 1 + 0.01 * np.sin(7 * exact[:, [1]])
        for positions, bound in ((exact.round(5), 1e-3), (6.4e6 * exact * relief, 1e-5)):
            sphere.GetPoints().SetData(numpy_to_vtk(positions, True))
            np.testing.assert_allclose(filtered(sphere, 500).arrays["f_filtered"], wanted, 0, bound)
        sphere.GetPoints().SetData(numpy_to_vtk(exact, True))
        cut = simple.Clip(support.source(sphere))
        cut.ClipType.Origin, cut.ClipType.Normal = [0.3, 0.1, 0], [1, 1, 0.2]
        found = filtered(cut, 500)
        positions = found.positions / np.linalg.norm(found.positions, axis=1)[:, None]
        kernel, targets = gaussian(500 / meshes.RADIUS), np.arange(len(found))
        wanted = meshes.direct(positions, found.highest(), found.arrays["f"], kernel, targets)
        # Cut cells lie a little under the shell, where their areas are smaller.
        np.testing.assert_allclose(found.arrays["f_filtered"], wanted[:, 0], 0, 1e-3)

    def test_heights_make_levels_only_where_they_part_the_samples(self):
        degrees, field = degrees_of_centres()[:30, 15:45], noise(30, 30)
        wanted = filtered(grids.curvilinear(degrees, {"f": field}), 900).arrays["f_filtered"]
        hilly = degrees.copy()
        hilly[:8, :8, 0, 2] = 900 * RANDOM.random((8, 8))
        got = filtered(grids.curvilinear(hilly, {"f": field}), 900).arrays["f_filtered"]
        np.testing.assert_allclose(got, wanted, 0, 1e-6)

        pressures, gains = [1e5, 1e3, 0.03, 0.01, 0.001], np.arange(1.0, 6)
        stack = grids.rectilinear(
            [CENTRES[0][:30], CENTRES[1][15:45], pressures], {"f": field * gains}
        )
        for data in (stack, simple.AppendDatasets(support.source(stack))):
            got = filtered(data, 900).arrays["f_filtered"]
            np.testing.assert_allclose(got, np.outer(gains, wanted).ravel(), 0, 1e-3)

        sheets = degrees_of_centres([5, 50])[:30, 15:45].reshape(-1, 3)
        cloud = meshes.unstructured(sheets, points={"f": sheets[:, 2]})
        np.testing.assert_allclose(filtered(cloud, 900).arrays["f_filtered"], sheets[:, 2])

    def test_an_axis_or_tiles_may_cross_the_date_line(self):
        x, y, field = np.arange(160, 201, 2.0), np.arange(0, 30, 2.0), noise(21, 15)
        wanted = filtered(grids.rectilinear([x, y, [0]], {"f": field}), 400).arrays["f_filtered"]
        wrapped = grids.rectilinear([(x + 180) % 360 - 180, y, [0]], {"f": field})
        np.testing.assert_allclose(filtered(wrapped, 400).arrays["f_filtered"], wanted, 0, 1e-6)
        lon, lat, _ = np.meshgrid(x, y, [0], indexing="ij")
        tiles = model.vtkMultiBlockDataSet()
        for i, rows in enumerate((slice(8), slice(7, None))):
            tiles.SetBlock(
                i, grids.image({"f": field[:, rows], "x": lon[:, rows], "y": lat[:, rows]})
            )
        got = filtered(tiles, 400, Longitude=["POINTS", "x"], Latitude=["POINTS", "y"]).arrays
        np.testing.assert_allclose(np.delete(got["f_filtered"], range(147, 168)), wanted, 0, 1e-4)

    def test_a_curvilinear_grid_in_floats_repeats_columns(self):
        field = noise(90, 60)
        results = []
        for columns in (90, 92):
            x = 0.1 + 4 * np.arange(columns)
            degrees = np.stack(np.meshgrid(x, CENTRES[1], [0], indexing="ij"), -1).astype("f4")
            grid = grids.curvilinear(degrees, {"f": field[np.arange(columns) % 90]})
            results.append(filtered(grid, 600).arrays["f_filtered"].reshape(60, -1)[:, :90])
        np.testing.assert_allclose(*results, 0, 1e-4)

    def test_east_north_vectors_pass_over_the_pole(self):
        degrees = degrees_of_centres()
        lon, lat = np.radians(degrees[..., 0]), np.radians(degrees[..., 1])
        wind = np.stack([-np.sin(lat) * np.cos(lon), np.sin(lon), 0 * lon + 2], -1)  # round x
        grid = grids.rectilinear([*EDGES, [0]], cells={"u": wind})
        sharpness = (meshes.RADIUS / 900) ** 2
        gain = 1 / np.tanh(sharpness) - 1 / sharpness  # of the kernel, for degree 1
        found = filtered(grid, 900, True, EastNorthVectors=1).arrays
        np.testing.assert_allclose(found["u_filtered"], found["u"] * [gain, gain, 1], 0, 1e-3)
        stress = filtered(grid, 900, True, "SubfilterStress").arrays
        np.testing.assert_allclose(stress["u_filtered"], found["u_filtered"], 0, 1e-9)
        # A solid rotation has no strain.
        energy = stress["u_subfilter_energy"].max()
        self.assertLess(abs(stress["u_energy_flux"]).max(), 2e-3 * energy / meshes.RADIUS)
        scalars = filtered(grid, 900, True).arrays
        self.assertGreater(abs(scalars["u_filtered"] - found["u_filtered"]).max(), 0.5)

    def test_another_planet(self):
        grid = grids.rectilinear([*EDGES, [0]], cells={"c": noise(90, 60)})
        half = filtered(grid, 400, True, PlanetRadius=meshes.RADIUS / 2).arrays["c_filtered"]
        np.testing.assert_allclose(half, filtered(grid, 800, True).arrays["c_filtered"], 0, 1e-6)

    def test_refusals_name_their_cause(self):
        grid = grids.image({"f": noise(20, 20)}, {"x": noise(19, 19) + 99, "y": noise(19, 19)})
        for pattern, settings in (
            ("Low Pass cannot take Kilometres", {"Kernel": "Low Pass"}),
            ("Planet Radius", {"PlanetRadius": 0}),
            ("both Longitude and Latitude", {"Longitude": ["POINTS", "f"]}),
            ("point arrays", {"Longitude": ["CELLS", "x"], "Latitude": ["CELLS", "y"]}),
        ):
            with self.assert_error(pattern):
                support.apply("Convolution", grid, Units="Kilometres", **settings)
        with self.assert_error("latitude 1000.*Units to World"):
            metres = grids.image({"f": noise(9, 9)}, spacing=(1, 1000, 1))
            support.apply("Convolution", metres, Units="Kilometres")
        corners = [[0, 0, 0], [9, 0, 0], [9, 0, 0], [0, 0, 0]]
        flat = meshes.unstructured(corners, [(model.VTK_QUAD, range(4))], points={"f": np.ones(4)})
        with self.assert_error("No cell covers an area"):
            support.apply("Convolution", flat, Units="Kilometres")

    def test_the_tripolar_ocean_on_the_sphere_and_in_degrees(self):
        def read(spherical):
            return support.ocean(
                "nemo_1m_20150101-20150201_grid-T.nc",
                Dimensions="(y, x)",
                SphericalCoordinates=spherical,
            )

        settings = {"CellDataArrays": ["tos"], "MissingValues": "Ignore"}
        for sigma in (60, 300):
            found = filtered(read(1), sigma, True, **settings)
            meshes.assert_ocean(found, "tos", sigma)
        degrees = filtered(read(0), 300, True, **settings)
        np.testing.assert_allclose(
            degrees.arrays["tos_filtered"], found.arrays["tos_filtered"], 0, 1e-4
        )

    def test_a_regular_ocean_keeps_its_geometry_through_time(self):
        reader = support.ocean(
            "ostia_monthly.nc", Dimensions="(latitude, longitude)", SphericalCoordinates=0
        )
        proxy = support.create("Convolution", reader, **kilometres(150, MissingValues="Ignore"))
        for time, note in zip((318096, 318828), ("measured", "kept"), strict=True):
            output = support.output(proxy, time)
            found = meshes.samples(output)
            shares = np.repeat(zone_shares(np.unique(found.positions[:, 1])), 432)
            assert_direct(found, "surface_temperature", gaussian(150), shares, places(found))
            self.assertIn(note, support.report(output)[0])


support.main()
