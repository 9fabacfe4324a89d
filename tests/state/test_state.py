"""Traces and state files bring a pipeline back, also the state files that version 0.1 saved.

The saved files stand for those on users' disks: add new ones, and never change the old.
"""

import runpy
import tempfile
from pathlib import Path

import grids
import numpy as np
import reference
import reference_kernels
import support
from paraview import simple, smstate, smtrace
from stress_check import assert_subfilter

HERE = Path(__file__).resolve().parent
SHAPE = (21, 21, 21)
PIPELINE = {  # name in the pipeline: the filter, and settings that are not its defaults
    "derivative": (
        "Convolution",
        {
            "PointDataArrays": ["RTData"],
            "Sigma": [1.5, 0, 2],
            "Truncate": 3,
            "DerivativeOrder": [1, 0, 2],
            "ScaleNormalize": 1,
            "Units": "World",
            "BoundaryX": "Periodic Shared End",
            "BoundaryY": "Crop",
            "BoundaryZ": "Antisymmetric",
            "BoundaryValue": 100,
            "ComputeResidual": 1,
            "ResultSuffix": " (d³)",
            "OutputType": "Double",
            "Device": "CPU",
            "DeviceMemoryLimit": 64,
            "GPUsPerHost": 1,
            "GPURanksPerHost": 2,
        },
    ),
    "custom": (
        "Convolution",
        {
            "Kernel": "Custom",
            "KernelWeights": "[[1, 2, 1],\n [3, 5, 0]]",
            "NormalizeKernel": 1,
            "MissingValues": "Fill",
            "UseMissingMarker": 1,
            "MissingMarker": 260,
            "WeightArray": ["POINTS", "RTData"],
        },
    ),
    "measured": ("ConvolutionWithKernelImage", {"NormalizeKernel": 1, "BoundaryX": "Mirror"}),
    "stress": (
        "SubfilterStress",
        {
            "Velocity": ["POINTS", "Gradient"],
            "Density": ["POINTS", "RTData"],
            "GaussianSize": "Width",
            "Width": [4, 5, 6],
        },
    ),
    "old": ("SQKernelConvolution", {"Arrays": ["RTData"], "KernelType": "Constant", "Width": "5"}),
}


def build():
    flow = simple.Gradient(Input=simple.Wavelet(), ScalarArray=["POINTS", "RTData"])
    flow.UpdatePipeline()
    psf = simple.Wavelet(registrationName="psf", WholeExtent=[-1, 1, -1, 2, 0, 0])
    psf.UpdatePipeline()
    for name, (kind, settings) in PIPELINE.items():
        inputs = {"Input": flow} | ({"KernelImage": psf} if name == "measured" else {})
        getattr(simple, kind)(registrationName=name, **inputs, **settings)


def run_script(text):
    exec(compile(text, "script", "exec"), vars(simple).copy())


class State(support.TestCase):
    def setUp(self):
        super().setUp()
        self.allow_warnings("weighted by itself")

    def check_properties(self):
        for name, (_, settings) in PIPELINE.items():
            for key, expected in settings.items():
                value = getattr(simple.FindSource(name), key)
                self.assertEqual(
                    list(value) if isinstance(expected, list) else value, expected, key
                )

    def check(self):
        self.check_properties()
        outputs = {name: support.output(simple.FindSource(name)) for name in [*PIPELINE, "psf"]}
        field, velocity = (grids.field(outputs["stress"], name) for name in ("RTData", "Gradient"))
        psf = np.flip(grids.field(outputs["psf"], "RTData")).astype(float)

        def expected(name, **weights):
            return reference.Filter(SHAPE, PIPELINE[name][1], **weights)

        def result(name, array="RTData_filtered"):
            return grids.field(outputs[name], array)

        expected("derivative").assert_gives(result("derivative", "RTData (d³)"), field)
        expected("custom").assert_gives(result("custom"), field, weight=field)
        expected("measured", weights=psf / psf.sum()).assert_gives(result("measured"), field)
        assert_subfilter(outputs["stress"], "Gradient", expected("stress"), velocity, field)
        self.check_sciberquest(result("old", "RTData"), field, "Constant", 5)

    def check_sciberquest(self, result, field, kernel, width):
        weights = reference_kernels.sciberquest(kernel, width, SHAPE)
        reference.Filter(SHAPE, reference.boundaries("Crop"), weights=weights).assert_gives(
            result, field
        )

    def test_the_xml_state_of_version_0_1_loads(self):
        simple.LoadState(str(HERE / "version_0_1.pvsm"))
        self.check()

    def test_the_python_state_of_version_0_1_runs(self):
        with support.capture() as messages:
            runpy.run_path(str(HERE / "version_0_1.py"))
        # Later ParaViews warn of any script that an earlier one wrote.
        ours = [text for text in messages.warnings if "Compatibility version" not in text]
        self.assertEqual(messages.errors + ours, [])
        self.check()

    def test_xml_state_makes_the_round_trip(self):
        path = self.enterContext(tempfile.TemporaryDirectory()) + "/state.pvsm"
        with support.scratch_pipeline():
            build()
            simple.SaveState(path)
        simple.LoadState(path)
        self.check()

    def test_python_state_makes_the_round_trip(self):
        with support.scratch_pipeline():
            build()
            text = smstate.get_state()
        run_script(text)
        self.check()

    def test_a_trace_replays(self):
        with support.scratch_pipeline():
            smtrace.start_trace()
            build()
            text = smtrace.stop_trace()
        run_script(text)
        self.check()

    def test_a_state_with_sciberquests_names_loads(self):
        simple.LoadState(str(HERE / "sciberquest.pvsm"))
        output = support.output(simple.FindSource("SQKernelConvolution1"))
        self.assertCountEqual(grids.names(output), ["RTData", "RTData-log-7", "RTData-log-7-resid"])
        field = grids.field(support.output(simple.FindSource("Wavelet1")), "RTData")
        self.check_sciberquest(grids.field(output, "RTData-log-7"), field, "L.O.G.", 7)


support.main()
