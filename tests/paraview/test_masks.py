"""Missing values, blanking and weights, as users meet them."""

import grids
import numpy as np
import reference
import support
from numpy import nan
from paraview import simple

BOX = {"Kernel": "Box", "Width": [3, 3, 3]}
BLANKING = "vtkGhostType"


class Masks(support.TestCase):
    def check(self, fields, expected, **settings):
        for axis in range(3):
            types = {BLANKING: np.uint8}
            rows = {k: grids.row(v, axis, types.get(k, float)) for k, v in fields.items()}
            output = support.apply(
                "Convolution", grids.image(rows), PointDataArrays=["f"], **settings
            )
            np.testing.assert_allclose(
                grids.field(output, "f_filtered").ravel(), expected, atol=1e-13
            )

    def test_propagate_warns_once_for_all_arrays(self):
        holed = grids.row([1, 1, nan, 1, 1])
        with self.assert_warning("Missing ?Values"):
            output = support.apply("Convolution", grids.image({"a": holed, "b": holed}), **BOX)
        np.testing.assert_allclose(grids.field(output, "b_filtered").ravel(), [1, nan, nan, nan, 1])

    def test_the_marker_counts_only_when_it_is_switched_on(self):
        self.allow_warnings("looks like a fill value")
        fields, settings = (
            {"f": [3, 3, -9, 6, 6]},
            BOX | {"MissingMarker": -9, "MissingValues": "Ignore"},
        )
        self.check(fields, [3, -1, 0, 1, 6], **settings)
        self.check(fields, [3, 3, nan, 6, 6], UseMissingMarker=1, **settings)

    def test_a_nan_weight_marks_a_missing_sample(self):
        fields = {"f": [2, 100, 4, 8], "w": [1, nan, 3, 1]}
        self.check(
            fields, [2, 3.5, 5, 5.6], WeightArray=["POINTS", "w"], MissingValues="Fill", **BOX
        )

    def test_weights_that_sum_to_zero_give_nan(self):
        fields = {"f": [1, 2, 3, 4], "w": [0, 0, 0, 1]}
        self.check(fields, [nan, nan, 4, 4], WeightArray=["POINTS", "w"], **BOX)

    def test_renormalize_keeps_the_kernels_own_sum(self):
        settings = {"Kernel": "Custom", "KernelWeights": "2 2 2"} | reference.boundaries(
            "Renormalize"
        )
        self.check({"f": [1, 2, 6]}, [9, 18, 24], **settings)

    def test_a_derivative_is_nan_beside_a_missing_sample(self):
        self.allow_warnings("in spite of Missing Values")
        settings = {"Kernel": "Custom", "KernelWeights": "0.5 0 -0.5", "MissingValues": "Fill"}
        self.check({"f": [0, 2, 4, nan, 8, 10, 12]}, [1, 2, nan, nan, nan, 2, 1], **settings)

    def test_low_pass_is_renormalised_despite_its_negative_lobes(self):
        values = [5] * 9 + [nan] + [5] * 9
        self.check({"f": values}, 5, Kernel="Low Pass", Width=[6] * 3, MissingValues="Fill")

    def test_blanked_points_never_contribute_in_any_mode(self):
        for mode in ("Propagate", "Ignore", "Fill"):
            for junk in (1e30, nan):
                fields = {"f": [2, 4, junk, 6, 9], BLANKING: [0, 0, 2, 0, 0]}
                self.check(fields, [8 / 3, 3, junk, 7.5, 8], MissingValues=mode, **BOX)

    def test_resample_to_image_bleeds_no_zeros_in_at_walls(self):
        cone = simple.Delaunay3D(Input=simple.Cone(Resolution=12))
        constant = simple.Calculator(Input=cone, Function="7", ResultArrayName="f")
        image = simple.ResampleToImage(Input=constant, SamplingDimensions=[24, 24, 24])
        before, after = support.output(image), support.apply("Convolution", image, Sigma=[2] * 3)
        inside = grids.field(before, "vtkValidPointMask") == 1
        self.assertTrue(0.1 < inside.mean() < 0.5)
        np.testing.assert_allclose(grids.field(after, "f_filtered")[inside], 7, rtol=1e-13)
        for cells in (False, True):
            np.testing.assert_array_equal(
                *(grids.field(g, BLANKING, cells) for g in (before, after))
            )


support.main()
