"""World units on meshes, against a direct sum over the sizes and centres that VTK gives."""

import os

import grids
import meshes
import numpy as np
import support
from meshes import assert_direct, gaussian
from paraview import simple
from vtkmodules import vtkCommonDataModel as model
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersSources import vtkCellTypeSource, vtkSphereSource

RANDOM = np.random.default_rng(13)


def world(sigma, **more):
    return {"Units": "World", "Sigma": list(np.broadcast_to(sigma, 3)), **more}


def with_fields(grid):
    points = {"f": RANDOM.normal(size=grid.GetNumberOfPoints())}
    return meshes.add_arrays(grid, points, {"c": RANDOM.normal(size=grid.GetNumberOfCells())})


def block_of(kind, side=5, offset=0.0):
    """Cells of one type, graded and bent, in about 0 to `side`."""
    source = vtkCellTypeSource()
    source.SetCellType(kind)
    source.SetBlocksDimensions(side, side, side)
    source.SetOutputPrecision(1)
    source.Update()
    grid = source.GetOutput()
    grid.GetPointData().Initialize()
    x = vtk_to_numpy(grid.GetPoints().GetData())
    x[:, 0] += offset
    x[:] = x + 0.04 * x**2 + 0.1 * np.sin(x[:, ::-1])
    return with_fields(grid)


def grouped(*blocks):
    tree = model.vtkMultiBlockDataSet()
    for i, block in enumerate(blocks):
        tree.SetBlock(i, block)
    return tree


def line_of_cells(sizes, values):
    x = np.concatenate([[0], np.cumsum(sizes)])
    cells = [(model.VTK_LINE, (i, i + 1)) for i in range(len(sizes))]
    return meshes.unstructured(np.outer(x, [1, 0, 0]), cells, values={"c": np.array(values, float)})


class Meshes(support.TestCase):
    def check(self, data, sigma=0.9, kernel=None, **settings):
        output = support.apply("Convolution", data, **world(sigma, **settings))
        for cells, name in ((False, "f"), (True, "c")):
            assert_direct(meshes.samples(output, cells), name, kernel or gaussian(np.array(sigma)))
        return output

    def test_every_type_of_cell(self):
        for name in (
            *("LINE", "TRIANGLE", "QUAD", "TETRA", "HEXAHEDRON", "WEDGE", "PYRAMID"),
            *("PENTAGONAL_PRISM", "QUADRATIC_EDGE", "QUADRATIC_TRIANGLE", "QUADRATIC_TETRA"),
            *("QUADRATIC_HEXAHEDRON", "LAGRANGE_QUADRILATERAL"),
        ):
            with self.subTest(name):
                self.check(block_of(getattr(model, f"VTK_{name}"), 4), [0.9, 1.4, 0.6])

    def test_curvilinear_grids_and_surfaces(self):
        index = np.indices((14, 12, 9)).transpose(1, 2, 3, 0)
        self.check(with_fields(grids.curvilinear(index + 0.3 * np.sin(index[..., ::-1]))), 2)
        sphere = vtkSphereSource()
        sphere.SetThetaResolution(30)
        sphere.Update()
        sphere.GetOutput().GetPointData().Initialize()
        self.check(with_fields(sphere.GetOutput()), 0.2)

    def test_boxes_and_spheres(self):
        width = np.array([2.3, 3.1, 1.9])
        kernels = {
            "Box": lambda offsets: (np.abs(offsets) <= width / 2).all(-1),
            "Sphere": lambda offsets: ((2 * offsets / width) ** 2).sum(-1) <= 1,
        }
        for name, kernel in kernels.items():
            self.check(block_of(model.VTK_WEDGE), 1, kernel, Kernel=name, Width=list(width))

    def test_a_cloud_weighs_each_point_alike(self):
        cloud = meshes.unstructured(RANDOM.random((900, 3)), points={"f": RANDOM.random(900)})
        found = meshes.samples(support.apply("Convolution", cloud, **world(0.1)))
        assert_direct(found, "f", gaussian(0.1), np.ones(900))

    def test_inverted_and_empty_cells(self):
        corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, -3]])
        cells = [(model.VTK_TETRA, (0, 1, 2, 3)), (model.VTK_EMPTY_CELL, ())]
        cells.append((model.VTK_TETRA, (0, 1, 2, 4)))
        grid = meshes.unstructured(corners, cells, values={"c": np.array([8.0, 77, 4])})
        result = meshes.samples(support.apply("Convolution", grid, **world(1e5)), True)
        np.testing.assert_allclose(result.arrays["c_filtered"], [5, 77, 5], 1e-7)

    def test_concave_polygons_and_polyhedra_have_their_true_sizes(self):
        hook = np.array([[3, 0], [3, 1], [1, 1], [1, 3], [0, 3], [0, 0]])  # of area 5
        square = np.array([[4, 0], [5, 0], [5, 1], [4, 1]])
        floor = np.pad(np.concatenate([hook, square]), ((0, 0), (0, 1)))
        flat = [(model.VTK_POLYGON, range(6)), (model.VTK_QUAD, range(6, 10))]
        sides = [(4, i, (i + 1) % 6, (i + 1) % 6 + 10, i + 10) for i in range(6)]
        faces = [8, 6, *range(5, -1, -1), 6, *range(10, 16), *np.ravel(sides)]
        solid = [
            (model.VTK_POLYHEDRON, faces),
            (model.VTK_HEXAHEDRON, (6, 7, 8, 9, 16, 17, 18, 19)),
        ]
        for points, cells in ((floor, flat), (np.vstack([floor, floor + np.eye(3)[2]]), solid)):
            grid = meshes.unstructured(points, cells, values={"c": np.array([6.0, 0])})
            output = support.apply("Convolution", grid, **world(1e6))
            got = vtk_to_numpy(output.GetCellData().GetArray("c_filtered"))
            np.testing.assert_allclose(got, 5, 1e-6)

    def test_broken_meshes_are_refused(self):
        grid = line_of_cells([1, 1], [1, 2])
        grid.GetPoints().SetPoint(1, np.nan, 0, 0)
        with self.assert_error("Point 1 has a coordinate that is NaN"):
            support.apply("Convolution", grid, **world(1))
        with self.assert_error("No cell has a size"):
            support.apply("Convolution", line_of_cells([0, 0], [1, 2]), **world(1))

    def test_hidden_cells_give_nothing_and_keep_their_values(self):
        grid = line_of_cells([1, 1, 3, 1], [8, 1e9, 4, 50])
        meshes.add_arrays(grid, cells={"vtkGhostType": np.array([0, 32, 0, 1], np.uint8)})
        output = support.apply("Convolution", grid, **world(1e5, ComputeResidual=1))
        found = meshes.samples(output, True).arrays
        np.testing.assert_allclose(found["c_filtered"], [5, 1e9, 5, 5], 1e-6)
        np.testing.assert_allclose(found["c_residual"], [3, 0, -1, 45], 1e-6)

    def test_periodic_wraps_at_the_bounds_and_other_rules_are_noted(self):
        sizes = RANDOM.random(300) + 0.5
        period = sizes.sum()
        grid = line_of_cells(sizes, RANDOM.random(300))
        output = support.apply("Convolution", grid, **world(9, BoundaryX="Periodic"))
        images = [np.array([k * period, 0, 0]) for k in (-1, 0, 1)]
        assert_direct(
            meshes.samples(output, True), "c", lambda d: sum(gaussian(9)(d + i) for i in images)
        )
        output = support.apply("Convolution", grid, **world(9, BoundaryX="Crop"))
        assert_direct(meshes.samples(output, True), "c", gaussian(9))
        self.assertIn("no boundary rule but Periodic", support.report(output)[0])

    def test_masks_weights_and_variance(self):
        grid = block_of(model.VTK_TETRA)
        count = grid.GetNumberOfCells()
        marked = np.where(RANDOM.random(count) < 0.2, -999, 30000 + RANDOM.integers(0, 9, count))
        meshes.add_arrays(grid, cells={"c": marked.astype(np.int16), "w": RANDOM.random(count)})
        masks = {"MissingValues": "Ignore", "UseMissingMarker": 1, "MissingMarker": -999}
        arrays = {"PointDataArrays": [], "CellDataArrays": ["c"], "WeightArray": ["CELLS", "w"]}
        output = support.apply(
            "Convolution", grid, **world(1, ComputeVariance=1), **masks, **arrays
        )
        found = meshes.samples(output, True)
        values = np.where(marked == -999, np.nan, marked - 30000.0)
        targets = meshes.probes(marked != -999)
        weights, both = found.highest() * found.arrays["w"], np.stack([values, values**2], 1)
        mean, square = meshes.direct(found.positions, weights, both, gaussian(1), targets).T
        np.testing.assert_allclose(found.arrays["c_filtered"][targets], 30000 + mean, 0, 2e-3)
        np.testing.assert_allclose(found.arrays["c_variance"][targets], square - mean**2, 1e-4)
        for name in ("c_filtered", "c_variance"):
            np.testing.assert_array_equal(np.isnan(found.arrays[name]), marked == -999)

    def test_the_flux_of_a_linear_flow_is_exact_up_to_the_walls(self):
        grid, slope = block_of(model.VTK_HEXAHEDRON, 8), RANDOM.normal(size=(3, 3))
        x = vtk_to_numpy(grid.GetPoints().GetData())
        meshes.add_arrays(grid, {"u": 500 + x @ slope.T})
        found = meshes.samples(support.apply("SubfilterStress", grid, **world(1.5)))
        stress = found.arrays["u_stress"][:, [[0, 3, 5], [3, 1, 4], [5, 4, 2]]]
        flux = -(stress * slope).sum((1, 2))
        np.testing.assert_allclose(found.arrays["u_energy_flux"], flux, 0, 1e-4 * abs(flux).max())
        assert_direct(found, "u", gaussian(1.5))
        with self.assert_warning("reaches no neighbour.*u_energy_flux"):
            support.apply("SubfilterStress", grid, **world(0.01))

    def test_a_vector_of_two_lies_in_the_plane_of_the_mesh(self):
        index = np.indices((9, 1, 9)).transpose(1, 2, 3, 0) * 1.0
        grid = grids.curvilinear(index, {"u": index[..., [0, 2]] * [0, 2]})
        found = meshes.samples(support.apply("SubfilterStress", grid, **world(1))).arrays
        np.testing.assert_allclose(found["u_energy_flux"], -2 * found["u_stress"][:, 2], 1e-4)
        self.assertGreater(found["u_stress"][:, 2].min(), 1)

    def test_blocks_of_any_kind_are_one_mesh_and_patches_give_nothing(self):
        image = grids.image({"f": np.zeros((5, 6, 6))}, origin=(-4.5, 0, 0))
        patch = block_of(model.VTK_QUAD)
        vtk_to_numpy(patch.GetCellData().GetArray("c"))[:] = 3
        halves = [block_of(model.VTK_HEXAHEDRON), block_of(model.VTK_TETRA, offset=5.0)]
        self.check(grouped(with_fields(image), *halves, patch))

    def test_an_array_of_a_patch_alone_is_filtered_over_the_patch(self):
        patch = block_of(model.VTK_QUAD)
        meshes.add_arrays(patch, cells={"shear": RANDOM.random(patch.GetNumberOfCells())})
        output = support.apply("Convolution", grouped(block_of(model.VTK_TETRA), patch), **world(1))
        assert_direct(meshes.samples(output.GetBlock(1), True), "shear", gaussian(1))
        self.assertNotIn("shear_filtered", grids.names(output.GetBlock(0), True))

    def test_copies_that_overlap_stay_apart(self):
        blocks = [block_of(model.VTK_HEXAHEDRON, offset=x) for x in (0.0, 5.0, 0.0, 5.0)]
        with self.assert_warning("overlap.*2 grids or meshes"):
            output = support.apply("Convolution", grouped(*blocks), **world(1))
        for first in (0, 2):
            copy = grouped(output.GetBlock(first), output.GetBlock(first + 1))
            assert_direct(meshes.samples(copy, True), "c", gaussian(1))

    def test_images_that_overlap_keep_their_boundary_rules(self):
        images = [grids.image({"f": RANDOM.random((9, 8, 7))}, origin=(x, 0, 0)) for x in (0, 0.3)]
        with self.assert_warning("overlap"):
            output = support.apply("Convolution", grouped(*images), **world(1))
        alone = support.apply("Convolution", images[1], **world(1))
        np.testing.assert_array_equal(
            grids.field(output.GetBlock(1), "f_filtered"), grids.field(alone, "f_filtered")
        )

    def test_the_leaves_of_a_hyper_tree_grid(self):
        trees = simple.HyperTreeGridRandom(Dimensions=[4, 4, 3], Seed=3, MaxDepth=3)
        smooth = support.create("Convolution", trees, CellDataArrays=["Depth"], **world(2.5))
        found = meshes.samples(support.output(simple.HyperTreeGridToUnstructuredGrid(smooth)), True)
        self.assertGreater(np.ptp(found.arrays["Depth"]), 1)
        assert_direct(found, "Depth", gaussian(2.5))

    def test_geometry_is_kept_for_a_new_sigma_and_for_equal_arrays(self):
        grid = block_of(model.VTK_HEXAHEDRON)
        source = support.source(grid)
        proxy = support.create("Convolution", source, **world(1))

        def measured(data=None):
            if data:
                source.GetClientSideObject().SetOutput(data)
                source.SMProxy.MarkModified(source.SMProxy)
            output = support.output(proxy)
            assert_direct(meshes.samples(output), "f", gaussian(proxy.Sigma[0]))
            return "were measured" in support.report(output)[0]

        self.assertTrue(measured())
        proxy.Sigma = [2, 2, 2]
        self.assertFalse(measured())
        step = model.vtkUnstructuredGrid()
        step.DeepCopy(grid)
        self.assertFalse(measured(with_fields(step)))
        moved = model.vtkUnstructuredGrid()
        moved.DeepCopy(grid)
        moved.GetPoints().SetPoint(40, 3, 3, 3)
        self.assertTrue(measured(moved))

    def test_samples_get_a_sigma_suggested_and_other_kernels_are_named(self):
        grid = line_of_cells([0.25] * 40, range(40))
        with self.assert_error(r"Set Units to World.*Sigma to 0\.25 "):
            support.apply("Convolution", grid)
        for settings, name in (
            ({"Kernel": "Low Pass"}, "Low Pass"),
            ({"Kernel": "Custom"}, "A custom kernel"),
            ({"DerivativeOrder": [1, 0, 0]}, "A derivative"),
        ):
            with self.assert_error(f"^{name}.* needs an image"):
                support.apply("Convolution", grid, Units="World", **settings)


class RealMeshes(support.TestCase):
    def test_the_spinning_disk(self):
        reader = simple.OpenDataFile(support.data_file("disk_out_ref.ex2"))
        for sigma in (0.05, 0.6, 4):
            found = meshes.samples(support.apply("Convolution", reader, **world(sigma)))
            self.assertEqual(len(found), 8499)
            for name in ("Temp", "V"):
                assert_direct(found, name, gaussian(sigma))

    def test_the_blunt_fin(self):
        files = [support.data_file(f"bluntfin/bluntfin{part}.bin") for part in ("xyz", "q")]
        reader = simple.PLOT3DReader(FileName=files[0], QFileName=files[1])
        for sigma in (0.02, 0.5):
            found = meshes.samples(support.apply("Convolution", reader, **world(sigma)))
            for name in ("Density", "Momentum"):
                assert_direct(found, name, gaussian(sigma))

    def test_the_flux_of_a_linear_flow_in_the_blunt_fins_flat_cells(self):
        files = [support.data_file(f"bluntfin/bluntfin{part}.bin") for part in ("xyz", "q")]
        (grid,) = meshes.leaves(
            support.output(simple.PLOT3DReader(FileName=files[0], QFileName=files[1]))
        )
        slope = np.array([[1, 2, -1], [0.5, -3, 1], [2, 1, 2]])
        meshes.add_arrays(grid, {"u": vtk_to_numpy(grid.GetPoints().GetData()) @ slope.T})
        self.allow_warnings("reaches no neighbour")
        points = vtk_to_numpy(grid.GetPoints().GetData()).reshape(32, 32, 40, 3)
        longest = np.max([np.linalg.norm(np.gradient(points, axis=a), axis=3) for a in range(3)], 0)
        for sigma in (0.5, 1):
            settings = world(sigma, Velocity=["POINTS", "u"])
            output = support.apply("SubfilterStress", grid, **settings)
            stress, got = (
                vtk_to_numpy(output.GetPointData().GetArray(name))
                for name in ("u_stress", "u_energy_flux")
            )
            flux = -(stress[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2]]] * slope).sum((1, 2))
            # Only where a neighbour is out of the kernel's reach may there be no slope.
            wanted = ~np.isnan(got) | (longest.ravel() < 5 * sigma)
            np.testing.assert_allclose(got[wanted], flux[wanted], 0, 1e-4 * abs(flux).max())

    def test_all_levels_of_the_enzo_data_together(self):
        self.allow_warnings("FileSeriesReader")
        path = support.data_file("enzo/moving7_0010.hierarchy")
        reader = simple.EnzoReader(FileNames=[path], Level=10)
        reader.CellArrayStatus = ["Density"]
        for sigma in (0.01, 0.05):
            output = support.apply(
                "Convolution", reader, CellDataArrays=["Density"], **world(sigma)
            )
            found = meshes.samples(output, True)
            assert_direct(found, "Density", gaussian(sigma))
        mass = found.highest() @ found.arrays["Density"]
        self.assertLess(
            found.arrays["Density_filtered"].max(), mass / (2 * np.pi * sigma**2) ** 1.5
        )


support.main()  # returns only if the tests passed
if simple.GetParaViewVersion().major >= 6:
    os._exit(0)  # after these readers, ParaView 6.0 crashes in HDF5's exit handler
