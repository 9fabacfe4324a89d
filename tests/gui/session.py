"""Lists clicks and checks for ParaView's test player, and plays them in a fresh GUI."""

import os
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

WINDOW = "pqClientMainWindow"
MENUS = f"{WINDOW}/menubar"
DOCK = f"{WINDOW}/propertiesDock/propertiesPanel"
VIEWPORT = f"{DOCK}/scrollArea/qt_scrollarea_viewport"
PANEL = f"{VIEWPORT}/scrollAreaWidgetContents/PropertiesFrame/ProxyPanel"
SHELL = f"{WINDOW}/pythonShellDock"

# The shell would only print a failure, so this ends the GUI with it.
PRELUDE = f"""
import os, sys, traceback
sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})
def run(code):
    try:
        exec(code, globals())
    except BaseException:
        os.write(2, (code + "\\n" + traceback.format_exc()).encode())
        os._exit(1)
"""


class Session:
    def __init__(self):
        self.events = ElementTree.Element("pqevents")
        self.menu("menu_View", "Python Shell")
        self.event(f"{SHELL}/qt_dockwidget_closebutton", "activate")
        self._type(f"exec({PRELUDE!r})")
        self.python("from scenes import *")

    def event(self, widget, command, arguments=""):
        ElementTree.SubElement(
            self.events, "pqevent", object=widget, command=command, arguments=str(arguments)
        )

    def check(self, widget, name, value):
        ElementTree.SubElement(
            self.events, "pqcheck", object=widget, property=name, arguments=str(value)
        )

    def _type(self, line):
        self.event(f"{SHELL}/pythonShell/consoleWidget", "executeCommand", line)

    def python(self, code):
        """Runs code in the GUI's Python shell. An exception fails the session."""
        self._type(f"run({code!r})")

    def menu(self, path, entry):
        self.event(MENUS, "activate", path.split("/")[0])
        self.event(f"{MENUS}/{path}", "activate", entry)

    def add(self, name):
        self.menu("menuFilters/Convolution", name)

    def apply(self):
        self.event(f"{DOCK}/Accept", "activate")

    def choose(self, name, entry):
        self.event(f"{PANEL}/{name}/ComboBox", "activated", entry)

    def enter(self, name, *numbers):
        for i, number in enumerate(numbers):
            self.event(f"{PANEL}/{name}/DoubleLineEdit{i}", "set_string", number)

    def play(self, *options):
        """Raises AssertionError unless every step passes without an error from VTK or Qt."""
        with tempfile.TemporaryDirectory() as folder:
            script, done = Path(folder, "session.xml"), Path(folder, "done")
            self.python(f"open({str(done)!r}, 'w').close()")
            ElementTree.ElementTree(self.events).write(script)
            program = os.environ.get("PARACONV_PARAVIEW", "paraview")
            gui = subprocess.run(
                [program, "--dr", *options, f"--test-script={script}", "--exit"],
                env=os.environ
                | {"PV_PLUGIN_PATH": str(Path(os.environ["PARACONV_PLUGIN"]).parent)},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=240,
            )
            if (
                gui.returncode
                or not done.exists()
                or "ERR|" in gui.stdout
                or "critical:" in gui.stdout
            ):
                raise AssertionError(gui.stdout[-6000:])
