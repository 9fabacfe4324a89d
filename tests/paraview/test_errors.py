"""Bad input gets an error that names the cause, at once, and the next update works."""

import time

import grids
import numpy as np
import reference
import support
from numpy import inf, nan
from paraview import simple

FIELD = np.random.default_rng(1).normal(size=(9, 8, 7))
UNEVEN = [np.arange(n) ** 1.5 for n in FIELD.shape]
LOG = {"Kernel": "Laplacian of Gaussian"}
WEIGHTED = {"WeightArray": ["POINTS", "f"]}


def custom(text, **settings):
    return {"Kernel": "Custom", "KernelWeights": text, **settings}


class Errors(support.TestCase):
    def refused(self, pattern, settings, grid=None):
        grid = grid or grids.image(
            {"f": FIELD, "v": np.stack([FIELD] * 3, 3)}, {"c": FIELD[1:, 1:, 1:]}
        )
        with self.subTest(str(settings)[:200]), support.scratch_pipeline():
            proxy = support.create("Convolution", grid, PointDataArrays=["f"], CellDataArrays=[])
            good = {name: proxy.GetProperty(name).GetData() for name in settings}
            with self.assert_error(pattern):
                for name, value in settings.items():
                    setattr(proxy, name, value)
                began = time.process_time()
                self.assertNotIn("f_filtered", grids.names(support.output(proxy)))
            self.assertLess(time.process_time() - began, 1)
            np.testing.assert_array_equal(grids.field(grid, "f"), FIELD)
            for name, value in good.items():
                setattr(proxy, name, value)
            self.check_works(proxy)

    def check_works(self, proxy):
        result = grids.field(support.output(proxy), "f_filtered")
        reference.Filter(FIELD.shape, {}).assert_gives(result, FIELD)

    def test_a_missing_array_is_named(self):
        self.refused("absent", {"PointDataArrays": ["f", "absent"]})
        self.refused("absent", {"CellDataArrays": ["absent"]})
        self.refused("absent", {"WeightArray": ["POINTS", "absent"]})

    def test_a_weight_must_be_a_scalar_on_the_same_samples(self):
        self.refused("component|scalar", {"WeightArray": ["POINTS", "v"]})
        self.refused("cell", {"CellDataArrays": ["c"], **WEIGHTED})
        self.refused("cell", {"WeightArray": ["CELLS", "c"]})

    def test_sizes_must_be_finite_and_not_negative(self):
        for bad in (-1, nan, inf):
            self.refused("sigma", {"Sigma": [1, bad, 1]})
            self.refused("truncate", {"Truncate": bad})
            for kernel in ("Box", "Sphere", "Low Pass"):
                self.refused("width", {"Kernel": kernel, "Width": [3, 3, bad]})
        self.refused("truncate", {"Truncate": 0})
        self.refused("sigma", {"Sigma": [0, 0, 0], **LOG})

    def test_other_numbers_must_be_in_range(self):
        for order in (-1, 3):
            self.refused("order", {"DerivativeOrder": [order, 0, 0]})
        for bad in (nan, inf):
            self.refused("boundary ?value", {"BoundaryX": "Constant", "BoundaryValue": bad})
        self.refused("memory", {"DeviceMemoryLimit": -1})

    def test_kernels_past_the_limits_are_refused(self):
        self.refused("8,?193", {"Sigma": [1025, 1, 1]})
        self.refused("8,?193", {"Sigma": [1e300, 1, 1]})
        self.refused("8,?193", {"Kernel": "Box", "Width": [1, 8195, 1]})
        self.refused("8,?193", custom("1 " * 8194))
        self.refused("weights", {"Kernel": "Sphere", "Width": [400, 400, 400]})
        self.refused("MiB", custom("1 " * (2**23 + 1)))

    def test_the_longest_kernel_is_accepted(self):
        line, settings = FIELD[:, :1, :1], {"Sigma": [1024, 0, 0]}
        output = support.apply("Convolution", grids.image({"f": line}), **settings)
        reference.Filter(line.shape, settings).assert_gives(grids.field(output, "f_filtered"), line)

    def test_unknown_enumeration_numbers_are_refused(self):
        names = [
            "Kernel",
            "GaussianSize",
            "Units",
            "BoundaryY",
            "MissingValues",
            "OutputType",
            "Device",
        ]
        for name in names:
            proxy = support.create("Convolution", grids.image({"f": FIELD}))
            number = proxy.GetProperty(name).SMProperty
            good = number.GetElement(0)
            for bad in (-1, 99):
                with self.subTest(name), self.assert_error(str(bad)):
                    number.SetElement(0, bad)
                    proxy.UpdateVTKObjects()
                    proxy.UpdatePipeline()
            number.SetElement(0, good)
            proxy.UpdateVTKObjects()
            self.check_works(proxy)

    def test_bad_weights_text_names_the_row(self):
        self.refused("row 2", custom("1 2 3; 4 5"))
        self.refused("row 2", custom("1 2\n3 x"))
        self.refused("weights", custom(""))
        self.refused("sum", custom("1 -1", NormalizeKernel=1))

    def test_pasted_weights_reach_the_parser_unchanged(self):
        line = grids.image({"f": np.pad(np.ones((1, 1, 1)), ((1, 1), (1, 1), (0, 0)))})
        for text in (
            "[1 -2 0.5; 4 5 6]",
            "array([[ 1. , -2. ,  0.5],\n       [ 4. ,  5. ,  6. ]])",
            "\ufeffa,b,c\r\n1,-2,0.5\r\n4,5,6\r\n",
            "1\t\u22122\t0,5\n4\t5\t6",
            "1 -2 1/2\n4 5 6",
        ):
            result = grids.field(support.apply("Convolution", line, **custom(text)), "f_filtered")
            self.assertEqual(result[:, :2, 0].T.tolist(), [[1, -2, 0.5], [4, 5, 6]], text)

    def test_negative_weights_cannot_be_renormalised(self):
        for kernel in (LOG, {"DerivativeOrder": [1, 0, 0]}, custom("-1 3 -1")):
            self.refused("negative", {"BoundaryX": "Renormalize", **kernel})
            self.refused("negative", WEIGHTED | kernel)

    def test_crop_must_leave_something(self):
        self.refused("crop", {"BoundaryZ": "Crop"})

    def test_world_units_need_a_spacing(self):
        self.refused("spacing", {"Units": "World"}, grids.image({"f": FIELD}, spacing=(1, 0, 1)))
        folded = grids.rectilinear([UNEVEN[0], [0, 1, 2, 3, 2, 5, 6, 7], UNEVEN[2]], {"f": FIELD})
        self.refused("coordinates", {"Units": "World"}, folded)

    def test_stretched_axes_refuse_crop_and_sphere_in_world_units(self):
        grid = grids.rectilinear(UNEVEN, {"f": FIELD})
        self.refused("crop", {"Units": "World", "BoundaryX": "Crop"}, grid)
        self.refused("sphere", {"Units": "World", "Kernel": "Sphere"}, grid)

    def test_curvilinear_grids_refuse_other_kernels_in_world_units_with_a_way_out(self):
        grid = grids.curvilinear(np.stack(np.meshgrid(*UNEVEN, indexing="ij"), 3), {"f": FIELD})
        settings = {"Units": "World", "Kernel": "Low Pass"}
        self.refused("Low Pass.*curvilinear.*Spherical ?Coordinates", settings, grid)

    def test_unstructured_input_is_pointed_to_resample_to_image(self):
        for upstream in (simple.Sphere(), simple.Tetrahedralize(Input=simple.Wavelet())):
            with self.assert_error("Resample To Image"):
                support.apply("Convolution", upstream)

    def test_an_array_shorter_than_its_grid_is_refused(self):
        grid = grids.image({"f": FIELD})
        proxy = support.create("Convolution", grid)
        grid.GetPointData().GetArray("f").SetNumberOfTuples(5)
        with self.assert_error("."):
            self.assertNotIn("f_filtered", grids.names(support.output(proxy)))

    def test_a_memory_limit_too_small_for_a_tile_names_the_least(self):
        grid = grids.image({"f": np.zeros((100, 100, 100))})
        with self.assert_error(r"least.*\d"):
            support.apply("Convolution", grid, Kernel="Sphere", Width=[61] * 3, DeviceMemoryLimit=1)

    def test_gpu_without_one_says_why(self):
        if not support.why_no_gpu():
            self.skipTest("this machine has a GPU")
        self.refused("CUDA|driver", {"Device": "GPU"})

    def test_the_abort_flag_stops_between_tiles_and_leaves_no_result(self):
        ones = np.ones((160, 160, 160), np.float32)
        # Only the calling thread reports, so the job must outlast any wait of that one for a core.
        slow = {"Kernel": "Sphere", "Width": [21] * 3, "DirectOnly": 1}
        proxy = support.create("Convolution", grids.image({"f": ones}), DeviceMemoryLimit=2, **slow)
        algorithm, seen = proxy.GetClientSideObject(), []

        def abort(*_):
            if 0 < algorithm.GetProgress() < 1:
                seen.append(algorithm.GetProgress())
                algorithm.SetAbortExecute(1)

        observer = algorithm.AddObserver("ProgressEvent", abort)
        self.assertNotIn("f_filtered", grids.names(support.output(proxy)))
        self.assertLess(max(seen), 0.5)
        algorithm.RemoveObserver(observer)
        proxy.Kernel = "Gaussian"
        reference.assert_close(grids.field(support.output(proxy), "f_filtered"), ones, 1e-5)


support.main()
