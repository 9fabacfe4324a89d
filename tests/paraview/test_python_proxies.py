"""The Python plugin as ParaView loads it."""

import unittest

import grids
import numpy as np
import support
from paraview import servermanager, simple
from scipy import ndimage

RANKS = servermanager.vtkProcessModule.GetProcessModule().GetNumberOfLocalPartitions()
FIELD = np.random.default_rng(2).random((9, 8, 7))


@unittest.skipIf(RANKS > 1, "for one rank")
class OneRank(support.TestCase):
    def test_an_input_that_has_not_run_gives_its_arrays(self):
        smooth = simple.Convolution(simple.Wavelet(), ResultSuffix="")
        wanted = ndimage.gaussian_filter(grids.field(support.output(smooth.Input), "RTData"), 1)
        np.testing.assert_allclose(grids.field(support.output(smooth), "RTData"), wanted, 1e-5)
        flow = simple.Calculator(simple.Wavelet(), Function="coords", ResultArrayName="u")
        self.assertEqual(
            support.output(simple.ScaleSweep(flow, Widths=[2, 3])).GetNumberOfRows(), 2
        )

    def test_crop_on_a_rectilinear_grid(self):
        axes = [np.arange(n) * 1.2 for n in FIELD.shape]
        grid = grids.rectilinear(axes, {"f": np.broadcast_to(3.0, FIELD.shape).copy()})
        output = support.apply(
            "Convolution", grid, Units="World", Sigma=[0.6] * 3, BoundaryX="Crop"
        )
        self.assertEqual(output.GetExtent()[:2], (2, 6))
        np.testing.assert_allclose(grids.field(output, "f_filtered"), 3)

    def test_several_blocks_are_sent_to_the_compiled_plugin(self):
        blocks = simple.GroupDatasets(Input=[simple.Wavelet(), simple.Wavelet()])
        with self.assert_error("several blocks needs the compiled"):
            support.apply("Convolution", blocks)


@unittest.skipIf(RANKS == 1, "for several ranks")
class Ranks(support.TestCase):
    def test_they_are_sent_to_the_compiled_plugin(self):
        with self.assert_error("several ranks needs the compiled"):
            simple.Convolution(simple.Wavelet()).UpdatePipeline()


support.main()
