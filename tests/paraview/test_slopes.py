"""First derivatives beside missing data, on meshes and on the globe."""

import grids
import imaging
import meshes
import numpy as np
import reference
import rotation
import support
from imaging import FIRST, assert_close
from paraview import simple

RANDOM = np.random.default_rng(16)
SLOPE, STEPS = np.array([1.0, -2, 0.5]), np.array([0.5, -1, 2])
PLACES = np.moveaxis(np.indices((20, 17, 12)), 0, -1) * STEPS
LAND = np.linalg.norm(PLACES - PLACES[8, 8, 5], axis=-1) < 3
LAND |= RANDOM.random(LAND.shape) < 0.1
WALLS = reference.boundaries("Renormalize")


def slopes(field, **settings):
    grid = field if hasattr(field, "IsA") else grids.image({"f": field}, spacing=STEPS)
    return grids.field(support.apply("Derivatives", grid, **settings), "f_gradient")


class Slopes(support.TestCase):
    def test_a_linear_field_is_exact_up_to_a_coast_and_a_wall(self):
        field = 1000 + PLACES @ SLOPE
        for sigma in (0.6, 1, 3):
            for mode in ("Ignore", "Fill"):
                settings = {"Sigma": [sigma] * 3, "MissingValues": mode, **WALLS}
                found = slopes(np.where(LAND, np.nan, field), **settings)
                np.testing.assert_allclose(found[~LAND] - SLOPE, 0, 0, 1e-8)
                self.assertEqual(np.isnan(found[LAND]).all(), mode == "Ignore")
        np.testing.assert_allclose(found - SLOPE, 0, 0, 1e-8)
        np.testing.assert_allclose(slopes(field, Sigma=[0] * 3, **WALLS) - SLOPE, 0, 0, 1e-8)

    def test_markers_blanks_and_stretched_axes(self):
        axes = [np.cumsum(RANDOM.uniform(0.3, 1, LAND.shape[a])) * (-1) ** a for a in range(3)]
        field = np.stack(np.meshgrid(*axes, indexing="ij"), -1) @ SLOPE
        marked = {"f": np.where(LAND, -999, field)}
        marker = {"UseMissingMarker": 1, "MissingMarker": -999, "MissingValues": "Ignore"}
        for arrays, settings in (
            (marked, {**marker, "Units": "World"}),
            (marked | {"vtkGhostType": 2 * LAND.astype(np.uint8)}, {}),
        ):
            found = slopes(grids.rectilinear(axes, arrays), **settings, **WALLS)
            np.testing.assert_allclose(found[~LAND] - SLOPE, 0, 0, 1e-8)

    def test_any_field_has_the_slope_of_the_fitted_plane(self):
        field = np.where(LAND, np.nan, RANDOM.normal(size=LAND.shape)).astype(np.float32)
        settings = {"Units": "World", "Sigma": [1.5] * 3, "Truncate": 7, "MissingValues": "Ignore"}
        places, targets = PLACES.reshape(-1, 3), meshes.probes(~LAND.ravel())
        bell = meshes.gaussian(1.5)
        wanted = imaging.fitted_slopes(
            places, lambda i: bell(places - places[i]), field.ravel(), targets
        )
        assert_close(slopes(field, **settings, **WALLS).reshape(-1, 3)[targets], wanted)

    def test_a_channel_has_no_slope_across_it_and_a_lone_sample_none_at_all(self):
        field = np.full((24, 24, 1), np.nan)
        field[range(10), range(10), 0], field[20, 3] = np.arange(10), 5
        with self.assert_warning("no neighbour"):
            found = slopes(grids.image({"f": field}), MissingValues="Ignore", **WALLS)
        np.testing.assert_allclose(found[range(10), range(10), 0] - [0.5, 0.5, 0], 0, 0, 1e-9)
        self.assertTrue(np.isnan(found[20, 3]).all())

    def test_nan_spreads_with_a_warning_where_it_cannot_be_left_out(self):
        grid = grids.image({"f": np.pad(np.full((1, 1, 1), np.nan), 6)})
        for name, mode in (("Gradient", "Propagate"), ("Hessian", "Ignore")):
            with self.assert_warning("NaN"):
                output = support.apply("Derivatives", grid, Outputs=[name], MissingValues=mode)
            found = np.isnan(grids.field(output, f"f_{name.lower()}"))
            self.assertEqual(found.any(-1).sum(), 9**3)

    def test_every_sample_of_a_real_ocean_has_a_gradient(self):
        reader = support.ocean(
            "ostia_monthly.nc", SphericalCoordinates=0, Dimensions="(latitude, longitude)"
        )
        name = "surface_temperature"
        for settings in ({}, {"Units": "Kilometres", "Sigma": [100] * 3}):
            settings |= {"PointDataArrays": [name], "MissingValues": "Ignore"}
            output = support.apply("Derivatives", reader, **settings)
            land = np.isnan(grids.field(output, name))
            found = grids.field(output, f"{name}_gradient")
            np.testing.assert_array_equal(np.isnan(found).any(-1), land)

    def test_cells_of_a_curvilinear_grid(self):
        places = PLACES + 0.2 * np.sin(PLACES[..., ::-1])
        grid = grids.curvilinear(places, cells={"f": RANDOM.normal(size=(19, 16, 11))})
        output = support.apply("Derivatives", grid, Units="World", Sigma=[1.5] * 3)
        found, bell = meshes.samples(output, True), meshes.gaussian(1.5)
        targets, at = meshes.probes(found.highest()), found.positions
        wanted = imaging.fitted_slopes(
            at, lambda i: bell(at - at[i]) * found.highest(), found.arrays["f"], targets
        )
        assert_close(found.arrays["f_gradient"][targets], wanted, 1e-3)
        with self.assert_error("Set Units to World"):
            support.apply("Derivatives", grid)

    def test_solid_rotation_on_the_spinning_disk(self):
        disk = rotation.on_mesh(simple.OpenDataFile(support.data_file("disk_out_ref.ex2")))
        for sigma in (0.5, 3):
            settings = {"Units": "World", "Sigma": [sigma] * 3, "PointDataArrays": ["u"]}
            output = support.apply("Derivatives", disk, Outputs=FIRST, **settings)
            rotation.assert_on_mesh(meshes.samples(output))

    def test_solid_rotation_on_the_globe_with_land(self):
        edges = np.arange(0, 361, 2.0), np.arange(-90, 91, 2.0)
        centres = np.meshgrid(*((x[1:] + x[:-1]) / 2 for x in edges), [0], indexing="ij")
        velocity = rotation.east_and_north(*centres[:2])
        velocity[40:70, 30:60] = np.nan
        grid = grids.rectilinear([*edges, [0]], cells={"u": velocity})
        settings = {"Units": "Kilometres", "Sigma": [200] * 3, "MissingValues": "Ignore"}
        output = support.apply("Derivatives", grid, Outputs=FIRST, **settings)
        rotation.assert_on_globe(meshes.samples(output, True))

    def test_a_gradient_on_the_globe_is_east_and_north_per_kilometre(self):
        longitude, latitude, _ = np.meshgrid(*map(np.arange, (360, 121, 1)), indexing="ij")
        latitude = latitude - 60
        field = meshes.on_globe(longitude, latitude)[..., 0]
        grid = grids.image({"f": field}, origin=(0, -60, 0))
        found = slopes(grid, Units="Kilometres", Sigma=[100] * 3)
        lon, lat = np.radians(longitude), np.radians(latitude)
        wanted = np.stack([-np.sin(lon), -np.sin(lat) * np.cos(lon), 0 * lon], -1)
        assert_close(found[:, 5:-5], wanted[:, 5:-5], 1e-3)

    def test_neighbours_along_one_parallel_give_no_slope_across_it(self):
        north = meshes.RADIUS * np.radians(np.indices((20, 9, 1))[1])
        grid = grids.image({"f": north}, origin=(0, 66, 0))
        for sigma in (15, 20):
            with self.assert_warning("no neighbour"):
                found = slopes(grid, Units="Kilometres", Sigma=[sigma] * 3)
            self.assertTrue(np.isnan(found).all())
        found = slopes(grid, Units="Kilometres", Sigma=[45] * 3)
        np.testing.assert_allclose(found[5:-5, :, 0, 1], 1, 5e-3)


support.main()
