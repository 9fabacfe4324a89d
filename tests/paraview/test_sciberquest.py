"""SQ Kernel Convolution and SQ Image Ghosts give what SciberQuest's formulas say."""

import itertools

import grids
import numpy as np
import reference
import reference_kernels
import support
from paraview import simple

KERNELS = {"Gaussian": "gauss", "L.O.G.": "log", "Constant": "avg"}
FLAT_AXES = [None, 0, 1, 2]
RANDOM = np.random.default_rng(1)


def expected(kernel, width, shape):
    weights = reference_kernels.sciberquest(kernel, width, shape)
    crop = {f"Boundary{letter}": "Crop" for letter, n in zip("XYZ", shape, strict=True) if n > 1}
    return reference.Filter(shape, crop, weights=weights)


def noise(width, flat, dtype=np.float32, extra=(4, 3, 2), components=()):
    shape = [1 if a == flat else width + extra[a] for a in range(3)]
    return RANDOM.normal(size=(*shape, *components)).astype(dtype)


class SciberQuest(support.TestCase):
    def check(self, field, kernel, width, **settings):
        settings |= {"Arrays": ["f"], "KernelType": kernel, "Width": width}
        with self.subTest(settings, shape=field.shape, dtype=field.dtype):
            output = support.apply("SQKernelConvolution", grids.image({"f": field}), **settings)
            self.assertEqual(grids.names(output), ["f"])
            expected(kernel, width, field.shape[:3]).assert_gives(grids.field(output, "f"), field)
            return support.report(output)[0]
        return ""

    def test_each_kernel_at_each_width_in_space_and_in_the_three_planes(self):
        for kernel, width, flat in itertools.product(KERNELS, range(3, 40, 2), FLAT_AXES):
            self.check(noise(width, flat, [np.float32, np.float64][width // 2 % 2]), kernel, width)

    def test_each_memory_combination(self):
        for weights, values, dtype, flat in itertools.product(
            ["automatic", "global", "constant", "texture"],
            ["automatic", "global", "texture"],
            [np.float32, np.float64],
            FLAT_AXES,
        ):
            field = noise(5, flat, dtype, extra=(33, 10, 4), components=(3,))
            line = self.check(
                field, "L.O.G.", 5, KernelCUDAMemoryType=weights, InputCUDAMemoryType=values
            )
            if support.DEVICE == "GPU":
                for storage in {weights, values} - {"automatic"}:
                    self.assertIn(storage, line)

    def test_choices_that_cannot_hold_fall_back(self):
        line = self.check(noise(39, None), "L.O.G.", 39, KernelCUDAMemoryType="constant")
        if support.DEVICE == "GPU":
            self.assertIn("global", line)
        for warps in (1, 3, 8, 32, 64):
            self.check(noise(3, None, extra=(40, 9, 3)), "L.O.G.", 3, CUDAWarpsPerBlock=warps)

    def test_the_manuals_equivalents_in_convolution_agree(self):
        self.allow_warnings("effective width")
        for width in (3, 9, 39):
            field = noise(width, None, np.float64)
            gaussian = {"Sigma": [0.275 * (width - 1)] * 3, "Truncate": 1 / 0.55}
            box = {"Kernel": "Box", "Width": [width] * 3}
            for kernel, settings in (("Gaussian", gaussian), ("Constant", box)):
                settings |= reference.boundaries("Crop")
                output = support.apply("Convolution", grids.image({"f": field}), **settings)
                result = grids.field(output, "f_filtered")
                expected(kernel, width, field.shape).assert_gives(result, field)

    def test_both_cpu_optimisations_give_the_result(self):
        for choice in ("Minimize memory usage", "Minimize cache misses"):
            self.check(noise(5, None), "Gaussian", 5, CPUOptimization=choice)

    def test_zero_ranks_or_devices_take_the_cpu(self):
        for name in ("CUDARanksPerHost", "ActiveCUDADevicesPerHost"):
            self.assertIn(
                "CPU", self.check(noise(3, None), "Gaussian", 3, Device="Automatic", **{name: 0})
            )

    def test_the_widest_box_over_ones_gives_one(self):
        grid = grids.image({"f": np.ones((40, 40, 40), np.float32)})
        output = support.apply(
            "SQKernelConvolution", grid, Arrays=["f"], KernelType="Constant", Width=39
        )
        reference.assert_close(grids.field(output, "f"), np.ones((2, 2, 2)), 1e-5)

    def test_residual_and_copies_rename_the_result_and_the_rest_is_dropped(self):
        fields = {name: noise(5, 1) for name in ("f", "kept", "dropped")}
        grid = grids.image(
            fields, {"cell": fields["f"][1:, :, 1:]}, (2, 3, 4), (5, 6, 7), (1, 2, 3)
        )
        for kernel, tag in KERNELS.items():
            name, settings = f"f-{tag}-5", {"Arrays": ["f"], "KernelType": kernel, "Width": 5}
            formulas = expected(kernel, 5, fields["f"].shape)
            output = support.apply("SQKernelConvolution", grid, ComputeResidual=1, **settings)
            self.assertCountEqual(grids.names(output), [name, f"{name}-resid"])
            formulas.assert_residual(grids.field(output, f"{name}-resid"), fields["f"])
            output = support.apply("SQKernelConvolution", grid, Arraystocopy=["kept"], **settings)
            self.assertCountEqual(grids.names(output) + grids.names(output, True), [name, "kept"])
            formulas.assert_gives(grids.field(output, name), fields["f"])
            np.testing.assert_array_equal(
                grids.field(output, "kept"), fields["kept"][2:-2, :, 2:-2]
            )
            self.assertEqual(output.GetExtent(), (3, 7, 2, 2, 5, 7))
            self.assertEqual((output.GetSpacing(), output.GetOrigin()), ((2, 3, 4), (5, 6, 7)))

    def test_rectilinear_grids_keep_their_coordinates(self):
        field = noise(3, None)
        coordinates = [np.arange(n) ** 2 for n in field.shape]
        output = support.apply(
            "SQKernelConvolution", grids.rectilinear(coordinates, {"f": field}), Arrays=["f"]
        )
        expected("Gaussian", 3, field.shape).assert_gives(grids.field(output, "f"), field)
        for before, after in zip(coordinates, grids.coordinates(output), strict=True):
            np.testing.assert_array_equal(after, before[1:-1])

    def test_a_slab_thinner_than_the_kernel_is_refused(self):
        with self.assert_error("crop|thin|width"):
            support.apply(
                "SQKernelConvolution", grids.image({"f": np.ones((9, 9, 3))}), Arrays=["f"], Width=5
            )

    def test_image_ghosts_selects_arrays(self):
        grid = grids.image({"a": noise(3, None), "b": noise(3, None)})
        self.assertEqual(grids.names(support.apply("SQImageGhosts", grid)), ["a", "b"])
        output = support.apply("SQImageGhosts", grid, Copyallarrays=0, Copyselectedarrays=["b"])
        self.assertEqual(grids.names(output), ["b"])

    def test_a_script_with_the_old_names_runs(self):
        wavelet = simple.Wavelet()
        ghosts = simple.SQImageGhosts(Input=wavelet)
        ghosts.Copyallarrays = 0
        ghosts.Copyselectedarrays = ["RTData"]
        smooth = simple.SQKernelConvolution(Input=ghosts)
        smooth.Arrays = ["RTData"]
        smooth.KernelType = "L.O.G."
        smooth.Width = 7
        smooth.ComputeResidual = 1
        smooth.Arraystocopy = ["RTData"]
        smooth.CPUOptimization = "Minimize cache misses"
        smooth.CUDARanksPerHost = -1
        smooth.ActiveCUDADevicesPerHost = -1
        smooth.CUDAWarpsPerBlock = 8
        smooth.KernelCUDAMemoryType = "constant"
        smooth.InputCUDAMemoryType = "global"
        field = grids.field(support.output(wavelet), "RTData")
        result = grids.field(support.output(smooth), "RTData-log-7")
        expected("L.O.G.", 7, field.shape).assert_gives(result, field)


support.main()
