"""Likely slips give one warning that says what to set, and their ordinary neighbours give none."""

import re

import grids
import numpy as np
import support
from paraview import simple

MOST = float(np.finfo(np.float32).max)


def run(values=(1.0, 2.0, 4.0, 8.0, 9.0), dtype=np.float32, **settings):
    return support.apply(
        "Convolution", grids.image({"f": grids.row(values, dtype=dtype)}), **settings
    )


def stretched(x, **settings):
    grid = grids.rectilinear([x, [0], [0]], {"f": grids.row(np.ones(len(x)))})
    return support.apply("Convolution", grid, Units="World", **settings)


class FillValues(support.TestCase):
    def test_each_is_named_so_that_it_can_be_typed_as_the_marker(self):
        for fill in (1e20, -1e20, 9.96921e36, MOST, -MOST, -1e34, -9999):
            for mode in ("Propagate", "Ignore"):
                with self.assert_warning("'f' holds .*Missing Marker") as messages:
                    run([280, fill, 281], MissingValues=mode)
            named = float(re.search(r"holds (\S+)\. ", messages.warnings[0])[1])
            output = run(
                [280, fill, 281], MissingValues="Fill", UseMissingMarker=1, MissingMarker=named
            )
            self.assertAlmostEqual(grids.field(output, "f_filtered")[1, 0, 0], 280.5, 3)

    def test_large_data_and_hidden_fill_values_are_no_slip(self):
        run([3e19, 1e20, 7e19])
        run([0, 2.7e36, 1])
        hidden = grids.row([0, 2, 0], dtype=np.uint8)
        grid = grids.image({"f": grids.row([1, 1e20, 2]), "vtkGhostType": hidden})
        support.apply("Convolution", grid, PointDataArrays=["f"])
        grid = grids.image({"f": grids.row([1e20, 1e20, 2]), "vtkGhostType": hidden})
        with self.assert_warning(r"1e\+20"):
            support.apply("Convolution", grid, PointDataArrays=["f"])

    def test_a_marker_that_is_typed_but_not_switched_on(self):
        with self.assert_warning("Use Missing Marker"):
            run([280, -54.52, 281], MissingMarker=-54.52)

    def test_a_marker_that_matches_no_sample(self):
        for dtype, marker in (
            (np.float32, -999),
            (np.uint8, -999),
            (np.int16, 2.5),
            (float, 1e300),
        ):
            with self.assert_warning("matches no sample"):
                run(dtype=dtype, UseMissingMarker=1, MissingMarker=marker, MissingValues="Ignore")

    def test_the_ocean_with_the_readers_defaults(self):
        path = support.data_file("ostia_monthly.nc")
        with self.assert_warning("one sample"):
            support.apply("Convolution", simple.NetCDFReader(FileName=path))
        reader = simple.NetCDFReader(FileName=path, Dimensions="(latitude, longitude)")
        with self.assert_warning(r"surface_temperature' holds 1e\+20"):
            support.apply("Convolution", reader)

    def test_nan_under_negative_weights(self):
        for kernel in (
            {"DerivativeOrder": [1, 0, 0]},
            {"Kernel": "Custom", "KernelWeights": "-1 3 -1"},
        ):
            for mode in ("Ignore", "Fill"):
                with self.assert_warning("NaN.*spread.*Fill the holes first"):
                    run([1, 2, np.nan, 4], MissingValues=mode, **kernel)
                run(MissingValues=mode, **kernel)


class Arrays(support.TestCase):
    def test_a_weight_among_the_filtered_arrays_keeps_its_value(self):
        settings = {"Kernel": "Box", "Width": [2, 2, 2], "BoundaryX": "Periodic"}
        with self.assert_warning("weighted by itself"):
            output = run([1, 3] * 4, WeightArray=["POINTS", "f"], **settings)
        np.testing.assert_allclose(grids.field(output, "f_filtered"), 2.5)

    def test_a_result_that_replaces_another_array(self):
        first = run()
        with self.assert_warning("replaces the input's 'f_filtered'.*Result Suffix"):
            support.apply("Convolution", first, PointDataArrays=["f"])
        support.apply("Convolution", first, PointDataArrays=["f"], ResultSuffix="")


class Sizes(support.TestCase):
    def test_a_size_that_is_not_used(self):
        for settings, pattern in (
            ({"Width": [16] * 3}, "Width is not used.*takes Sigma"),
            ({"Kernel": "Box", "Sigma": [2] * 3}, "Sigma is not used.*takes Width"),
            ({"KernelWeights": "1 2 1"}, "Kernel Weights are not used"),
            ({"Kernel": "Box", "DerivativeOrder": [1, 0, 0]}, "Derivative Order is not used"),
        ):
            with self.assert_warning(pattern):
                run(**settings)
        run(Kernel="Box", Sigma=[2] * 3, Width=[5] * 3)

    def test_a_size_that_served_the_kernel_before_is_no_slip(self):
        proxy = support.create("Convolution", simple.Wavelet(), Sigma=[2, 2, 2])
        proxy.UpdatePipeline()
        proxy.Kernel = "Box"
        self.assertIn("taps 3x3x3", support.report(support.output(proxy))[0])

    def test_the_effective_width(self):
        with self.assert_warning("effective width is 24% along x"):
            output = run(GaussianSize="Width", Width=[1, 1, 1])
        width = float(re.search(r"effective width ([^x]+)x0x0", support.report(output)[0])[1])
        self.assertAlmostEqual(width**2 / 12, 0.005, 3)
        with self.assert_warning("effective width.*Truncate"):
            run(Sigma=[3, 3, 3], Truncate=1)
        with self.assert_warning("effective width"):
            stretched([0, 0.1, 0.2, 0.3, 1.3, 2.3], Sigma=[0.2] * 3)
        self.assertIn("effective width 6.92", support.report(run(Sigma=[2, 2, 2]))[0])

    def test_a_jump_in_longitude_is_blamed(self):
        with self.assert_error("point 2 is at 180 and point 3 at -179.*longitudes"):
            stretched([178, 179, 180, -179, -178])

    def test_the_true_number_of_taps_on_a_stretched_axis(self):
        for rule, step in (("Mirror", 1.5), ("Nearest", 1.5), ("Reflect", 1.5), ("Periodic", 1.5)):
            for sigma in (1e6, 1e300):
                with self.assert_error("taps along x") as messages:
                    stretched([0, 1.5, 2.5, 4.5, 6], Sigma=[sigma] * 3, BoundaryX=rule)
                taps = float(re.search(r"needs (\S+) taps", messages.errors[0])[1])
                self.assertAlmostEqual(taps / (8 * sigma / step), 1, 5)


support.main()
