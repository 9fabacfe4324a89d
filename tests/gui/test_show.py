"""What Show gives a new filter, and what it leaves to state files and traces."""

import tempfile
from pathlib import Path

import grids
import numpy as np
import support
from paraview import simple, smstate, smtrace
from scenes import TURBULENCE, clear, expect, expect_colours, recolour, shown, start

RTDATA = ("POINTS", "RTData")


def show(name="Convolution", **properties):
    return simple.Show(getattr(simple, name)(**properties))


def noise(*shape):
    return np.random.default_rng(0).random(shape)


def reset():
    clear()
    manager = simple.servermanager.ProxyManager()
    for group in ("views", "lookup_tables"):
        for proxy in manager.GetProxiesInGroup(group).values():
            simple.Delete(proxy)


class Show(support.TestCase):
    def setUp(self):
        super().setUp()
        reset()

    def test_a_filter_alone_gets_a_slice_of_its_result(self):
        show(Input=simple.Wavelet())
        expect("Slice", "RTData_filtered")

    def test_every_filter_keeps_type_and_colours(self):
        kernel = support.source(grids.image({"w": grids.row([0.25, 0.5, 0.25])}))
        old = {"Arrays": ["RTData"]}
        for name, settings, result in (
            ("Convolution", {"ResultSuffix": " {s}"}, "RTData {s}"),
            ("Convolution", {"ResultSuffix": ""}, "RTData"),
            ("ConvolutionWithKernelImage", {"KernelImage": kernel}, "RTData_filtered"),
            ("SQKernelConvolution", old, "RTData"),
            ("SQKernelConvolution", old | {"ComputeResidual": 1, "Width": 5}, "RTData-gauss-5"),
            ("SQImageGhosts", {}, "RTData"),
        ):
            start(simple.Wavelet(), "Surface With Edges", RTDATA, Opacity=0.5)
            colours = recolour()
            self.assertEqual(show(name, **settings).Opacity, 0.5)
            expect("Surface With Edges", result)
            expect_colours(colours)

    def test_the_slice_stays_where_it_was_under_crop_too(self):
        for boundary, index, expected in (("Reflect", 3, 3), ("Crop", 7, 3), ("Crop", 20, 12)):
            start(simple.Wavelet(), "Slice", SliceMode="YZ Plane", Slice=index)
            display = show(BoundaryX=boundary)
            self.assertEqual((display.SliceMode, display.Slice), ("YZ Plane", expected))

    def test_a_volume_keeps_its_opacities(self):
        points = [37, 0, 0.5, 0, 150, 0.1, 0.5, 0, 277, 0.9, 0.5, 0]
        start(simple.Wavelet(), "Volume").ScalarOpacityFunction.Points = points
        self.assertEqual(list(show().ScalarOpacityFunction.Points), points)
        expect("Volume", "RTData_filtered")

    def test_the_shown_array_counts_or_else_the_first_result(self):
        points = {"a": noise(6, 6, 6), "b": noise(6, 6, 6)}
        source = support.source(grids.image(points, {"b": noise(5, 5, 5)}))
        start(source, "Surface", ("CELLS", "b"))
        show()
        expect("Surface", "b_filtered", "CELLS")
        show(Input=source, PointDataArrays=["a"], CellDataArrays=[])
        expect("Surface", "a_filtered")

    def test_a_chain_shows_its_last_result(self):
        start(simple.Wavelet(), "Surface", RTDATA)
        colours = recolour()
        show()
        show()
        expect("Surface", "RTData_filtered_filtered")
        expect_colours(colours)

    def test_a_scalar_becomes_a_component_of_the_velocity(self):
        source = support.source(grids.image({name: noise(9, 9, 9) for name in "uv"}))
        start(source, "Surface", ("POINTS", "v"))
        colours = recolour()
        show("SubfilterStress", VelocityMode="Components", VelocityX="u", VelocityY="v")
        expect("Surface", "velocity_filtered")
        expect_colours(colours, 1)

    def test_a_derivative_gets_the_colours_on_its_own_range(self):
        start(simple.Wavelet(), "Surface", RTDATA)
        colours = recolour()
        shown().LookupTable.UseLogScale = 1
        table = show(DerivativeOrder=[1, 0, 0]).LookupTable
        result = simple.GetActiveSource().PointData["RTData_filtered"]
        np.testing.assert_allclose([table.RGBPoints[0], table.RGBPoints[-4]], result.GetRange())
        self.assertEqual((table.RGBPoints[1::4], table.UseLogScale), (colours[1::4], 0))

    def test_a_slope_within_its_input_s_range_gets_its_own_too(self):
        step = (np.indices((20, 20, 20))[0] >= 10).astype(float)
        start(support.source(grids.image({"a": step})), "Surface", ("POINTS", "a"))
        table = show("Derivatives").LookupTable
        self.assertAlmostEqual(table.RGBPoints[-4], np.exp(-1 / 8) / np.sqrt(2 * np.pi), delta=0.04)

    def test_a_colour_map_that_is_ready_or_in_use_stays(self):
        source = simple.Wavelet()
        start(source, "Surface", RTDATA)
        recolour()
        smooth = simple.Convolution()
        table = simple.GetColorTransferFunction("RTData_filtered")
        table.ApplyPreset("X Ray", True)
        before = table.RGBPoints[1::4]
        simple.Show(smooth)
        self.assertEqual(show(Input=source).LookupTable.RGBPoints[1::4], before)

    def test_a_photo_keeps_direct_colours_only_as_bytes(self):
        source = support.source(grids.image({"rgb": (255 * noise(9, 9, 1, 3)).astype(np.uint8)}))
        start(source, colour=("POINTS", "rgb"), MapScalars=0)
        self.assertEqual(show(Input=source, OutputType="Same as Input").MapScalars, 0)
        self.assertEqual(show(Input=source).MapScalars, 1)

    def test_showing_again_keeps_the_choices(self):
        start(simple.Wavelet(), "Surface", RTDATA)
        simple.ColorBy(show(), RTDATA)
        shown().Representation = "Outline"
        smooth = simple.GetActiveSource()
        simple.Hide(smooth)
        simple.Show(simple.Sphere())
        simple.SetActiveSource(smooth)
        simple.Show()
        expect("Outline", "RTData")


class Saved(support.TestCase):
    def look(self):
        display = simple.GetDisplayProperties(simple.FindSource("smooth"))
        table = display.LookupTable
        return (
            display.Representation,
            list(display.ColorArrayName),
            display.Opacity,
            table.VectorMode,
        )

    def scene(self):
        reset()
        start(simple.OpenDataFile(TURBULENCE), "Surface", ("POINTS", "velocity", "Y"), Opacity=0.5)
        return show(registrationName="smooth")

    def test_state_files_come_back_as_they_were(self):
        for kind, array in (("Outline", "velocity_filtered"), ("Surface", "velocity")):
            display = self.scene()
            simple.ColorBy(display, ("POINTS", array))
            simple.SetProperties(display, Representation=kind, Opacity=1)
            simple.GetColorTransferFunction("velocity_filtered").VectorMode = "Magnitude"
            with support.capture():  # ParaView warns of an empty trace
                saved, script = self.look(), smstate.get_state()
            path = str(Path(self.enterContext(tempfile.TemporaryDirectory()), "state.pvsm"))
            simple.SaveState(path)
            reset()
            simple.LoadState(path)
            self.assertEqual(self.look(), saved)
            reset()
            exec(script, dict(vars(simple)))
            self.assertEqual(self.look(), saved)

    def test_a_trace_repeats_the_first_display(self):
        reset()
        smtrace.start_trace()
        start(simple.OpenDataFile(TURBULENCE), "Surface", ("POINTS", "velocity", "Y"))
        show(registrationName="smooth")
        traced, script = self.look(), smtrace.stop_trace()
        reset()
        exec(script, dict(vars(simple)))
        self.assertEqual(self.look(), traced)
        self.assertEqual(traced, ("Surface", ["POINTS", "velocity_filtered"], 1, "Component"))


support.main()
