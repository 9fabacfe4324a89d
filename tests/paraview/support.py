"""What every pvbatch test shares: the plugin, the device, VTK's messages and the test runner.

A test file ends with `support.main()` and runs as `pvbatch FILE [--device CPU|GPU] [unittest
arguments]`, with the plugin's path in PARACONV_PLUGIN.
"""

import argparse
import contextlib
import inspect
import os
import sys
import unittest
from pathlib import Path

import grids
from paraview import simple
from vtkmodules.util.misc import calldata_type
from vtkmodules.vtkCommonCore import VTK_STRING, vtkLogger, vtkOutputWindow

SKIPPED = 77  # ctest's SKIP_RETURN_CODE
ROOT = Path(__file__).resolve().parents[2]

_parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
_parser.add_argument("--device", choices=["CPU", "GPU"], default="CPU")
_options, _unittest_arguments = _parser.parse_known_args()
DEVICE = _options.device


class Messages:
    """The errors and warnings that VTK gave during some stretch of a test."""

    def __init__(self):
        self.errors = []
        self.warnings = []


_listeners = [Messages()]


@calldata_type(VTK_STRING)
def _record(_window, event, text):
    messages = _listeners[-1]
    (messages.errors if event == "ErrorEvent" else messages.warnings).append(text)


def _listen():
    # pvbatch routes Python's streams through the output window, where they would count as errors.
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    window = vtkOutputWindow.GetInstance()
    window.AddObserver("ErrorEvent", _record)
    window.AddObserver("WarningEvent", _record)
    vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)


@contextlib.contextmanager
def capture():
    """Collects the messages of a block, which then do not fail the test."""
    _listeners.append(Messages())
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


def load_plugin():
    """Loads the plugin, whose filters then stand in `paraview.simple`."""
    inspect.getargspec = inspect.getfullargspec  # which 5.11 needs for a plugin in Python
    simple.LoadPlugin(os.environ["PARACONV_PLUGIN"], remote=True, ns=vars(simple))


def data_file(name):
    """The path of a file of real data. Skips the test where it is absent."""
    path = Path(os.environ.get("PARACONV_DATA_DIR", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        raise unittest.SkipTest(f"{path} is absent; set PARACONV_DATA_DIR")
    return str(path)


def ocean(name, **settings):
    """A NetCDF file with NaN for its fill value, which Debian 13's reader would leave.

    Its update is collective."""
    reader = simple.NetCDFReader(FileName=data_file(name), **settings)
    reader.UpdatePipeline()
    array = "tos" if name.startswith("nemo") else "surface_temperature"
    return simple.PythonCalculator(
        reader,
        ArrayAssociation="Point Data" if reader.PointData[array] else "Cell Data",
        Expression=f"np.where({array} > 1e19, np.nan, {array})",
        ArrayName=array,
    )


def source(data):
    """A pipeline source that gives the data object."""
    producer = simple.TrivialProducer()
    producer.GetClientSideObject().SetOutput(data)
    producer.UpdatePipeline()
    return producer


def create(name, upstream, **properties):
    """The filter `name` after a proxy or a data object, on the device under test."""
    if not hasattr(upstream, "SMProxy"):
        upstream = source(upstream)
    upstream.UpdatePipeline()  # ParaView takes default arrays from the input's last update
    inputs = {key: value for key, value in properties.items() if hasattr(value, "SMProxy")}
    proxy = getattr(simple, name)(Input=upstream, **inputs)
    if "Device" in proxy.ListProperties():
        proxy.Device = DEVICE
    for key, value in properties.items():
        setattr(proxy, key, value)
    return proxy


def output(proxy, time=None):
    """Updates a proxy, and gives this rank's output as a shallow copy that outlives updates."""
    proxy.UpdatePipeline(time)
    data = proxy.GetClientSideObject().GetOutputDataObject(0)
    copy = data.NewInstance()
    copy.ShallowCopy(data)
    return copy


@contextlib.contextmanager
def scratch_pipeline():
    """Deletes the sources and filters that a block creates."""
    before = set(simple.GetSources())
    try:
        yield
    finally:
        made = {key: proxy for key, proxy in simple.GetSources().items() if key not in before}
        for key in sorted(made, key=lambda name_and_id: -int(name_and_id[1])):
            simple.Delete(made[key])


def apply(name, upstream, **properties):
    """The output of the filter `name`, run once."""
    with scratch_pipeline():
        return output(create(name, upstream, **properties))


def report(data):
    """The lines of an output's ConvolutionReport."""
    lines = data.GetFieldData().GetAbstractArray("ConvolutionReport")
    return [lines.GetValue(i) for i in range(lines.GetNumberOfValues())]


def why_no_gpu():
    """The filter's error under Device=GPU, or None if it runs."""
    with capture() as messages:
        apply("Convolution", grids.image({"f": grids.row([1.0, 2.0, 3.0])}), Device="GPU")
    return messages.errors[0] if messages.errors else None


class TestCase(unittest.TestCase):
    """Fails on any VTK error or warning that is not captured, and deletes its pipeline."""

    def setUp(self):
        self.allowed = []
        self.addCleanup(self._assert_silent, self.enterContext(capture()))
        self.enterContext(scratch_pipeline())

    def _assert_silent(self, messages):
        others = [text for text in messages.warnings if not any(w in text for w in self.allowed)]
        self.assertEqual(messages.errors + others, [])

    def allow_warnings(self, *phrases):
        """For a test that goes on purpose where a warning, which has its own test, is due."""
        self.allowed += phrases

    @contextlib.contextmanager
    def assert_error(self, pattern):
        """The block's first error matches the pattern, in any case."""
        with capture() as messages:
            yield messages
        self.assertTrue(messages.errors, f"no error, where one should match {pattern!r}")
        self.assertRegex(_sentence(messages.errors[0]), f"(?is){pattern}")

    @contextlib.contextmanager
    def assert_warning(self, pattern):
        """The block gives no error, and one warning, which matches the pattern in any case."""
        with capture() as messages:
            yield messages
        self.assertEqual(messages.errors, [])
        self.assertEqual(len(messages.warnings), 1, messages.warnings)
        self.assertRegex(_sentence(messages.warnings[0]), f"(?is){pattern}")


def _sentence(message):
    """A message without the file and the class that VTK puts before it."""
    return message.split("): ", 1)[-1]


def main():
    """Runs the calling script's tests. Exits with SKIPPED if none of them could run."""
    _listen()
    load_plugin()
    start = _listeners[0]
    if start.errors or start.warnings:
        sys.exit("".join(start.errors + start.warnings))
    reason = why_no_gpu() if DEVICE == "GPU" else None
    if reason:
        print(reason)
        sys.exit(1 if os.environ.get("PARACONV_REQUIRE_GPU") == "1" else SKIPPED)
    result = unittest.main(argv=[sys.argv[0], *_unittest_arguments], exit=False, verbosity=2).result
    if not result.wasSuccessful() or result.testsRun == 0:
        sys.exit(1)
    if len(result.skipped) == result.testsRun:
        sys.exit(SKIPPED)
