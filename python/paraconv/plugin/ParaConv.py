"""The file that ParaView loads. Its Python need not be the one that installed the package."""

import importlib.util
import sys
from pathlib import Path

# The package alone, as the NumPy beside it may be for another Python.
if "paraconv" not in sys.modules:
    _spec = importlib.util.spec_from_file_location(
        "paraconv", Path(__file__).parents[1] / "__init__.py"
    )
    assert _spec and _spec.loader
    _package = sys.modules["paraconv"] = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(_package)

import paraconv.plugin

paraview_plugin_version = paraconv.__version__
globals().update({name: getattr(paraconv.plugin, name) for name in paraconv.plugin.__all__})
