"""What the GUI shows after a filter's first Apply."""

import os
import socket
import subprocess
from pathlib import Path

import support
from session import DOCK, PANEL, Session

FLOW = "simple.OpenDataFile(TURBULENCE)"


def first_apply(gui, scene, expected, name="Convolution"):
    gui.python(f"clear(); start({scene})")
    gui.add(name)
    gui.apply()
    gui.python(f"expect{expected!r}; expect_picture()")


def keeps_the_look(gui):
    first_apply(gui, FLOW, ("Slice", "velocity_filtered"))
    for name in ("Convolution", "SubfilterStress"):
        gui.python(f"clear(); start({FLOW}, 'Surface', ('POINTS', 'velocity', 'Y'))")
        gui.python("colours = recolour()")
        gui.add(name)
        gui.apply()
        gui.python("expect('Surface', 'velocity_filtered'); expect_colours(colours, 1)")
        gui.python("assert shown().IsScalarBarVisible(simple.GetActiveView()); expect_picture()")


class FirstApply(support.TestCase):
    def test_a_mesh_starts_in_world_units_at_its_spacing(self):
        gui = Session()
        mesh = f"simple.Tetrahedralize({FLOW}), 'Surface', ('POINTS', 'velocity')"
        for name in ("Convolution", "SubfilterStress"):
            first_apply(gui, mesh, ("Surface", "velocity_filtered"), name)
            gui.python("made = simple.GetActiveSource()")
            gui.python("assert made.Units == 'World' and list(made.Sigma) == [0.097] * 3")
        gui.play()

    def test_a_sweep_opens_in_a_logarithmic_chart(self):
        gui = Session()
        for scene in (
            f"simple.Tetrahedralize(simple.ExtractSubset({FLOW}, VOI=[0, 15] * 3))",
            FLOW,
        ):
            gui.python(f"clear(); start({scene})")
            gui.add("ScaleSweep")
            gui.apply()
            gui.python("expect_log_chart('wavenumber', 'spectrum')")
        gui.play()

    def test_the_result_takes_the_look_of_the_input_once(self):
        gui = Session()
        keeps_the_look(gui)
        gui.python("start(simple.GetActiveSource(), 'Points', ('POINTS', 'velocity'))")
        gui.enter("Sigma", 2)
        gui.apply()
        gui.python("expect('Points', 'velocity'); assert simple.GetActiveSource().Sigma[0] == 2")

        gui.python("clear(); start(simple.Wavelet(), 'Volume')")
        gui.add("Convolution")
        gui.apply()  # with no Python after it, which would empty the undo stack
        for entry, pending in (("actionEditUndo", "true"), ("actionEditRedo", "false")):
            gui.menu("menu_Edit", entry)
            gui.check(f"{DOCK}/Accept", "enabled", pending)
        gui.python("expect('Volume', 'RTData_filtered'); expect_picture()")
        first_apply(gui, "simple.Wavelet()", ("Slice", "RTData"), "vtkSQImageGhosts")
        gui.play()

    def test_an_apply_without_a_result_does_not_count(self):
        gui = Session()
        gui.python("start(simple.Wavelet(), 'Surface', ('POINTS', 'RTData'))")
        gui.add("vtkSQKernelConvolution")
        gui.apply()
        gui.python("simple.GetActiveSource().Arrays = ['RTData']")
        gui.event(f"{PANEL}/ComputeResidual/CheckBox", "set_boolean", "true")
        gui.apply()
        gui.python("expect('Surface', 'RTData-gauss-3'); expect_picture()")
        gui.python("assert shown().IsScalarBarVisible(simple.GetActiveView())")
        gui.play()


class RealData(support.TestCase):
    def test_every_kind_of_file_gives_a_picture(self):
        def path(name):
            return repr(support.data_file(name))

        head = f"simple.NrrdReader(FileName={path('headsq/quarter.nhdr')})"
        plane = (
            f"simple.NetCDFReader(FileName=[{path('example_data_HIT.nc')}], SphericalCoordinates=0)"
        )
        photo = f"simple.PNGSeriesReader(FileNames=[{path('coffee.png')}])"
        raster = f"simple.GDALRasterReader(FileName={path('coffee.png')})"
        xyz, q = path("bluntfin/bluntfinxyz.bin"), path("bluntfin/bluntfinq.bin")
        fin = f"simple.PLOT3DReader(FileName={xyz}, QFileName={q})"
        gui = Session()
        for scene, expected in {
            head: ("Slice", "ImageFile_filtered"),
            f"{head}, 'Volume'": ("Volume", "ImageFile_filtered"),
            f"{plane}, colour=('POINTS', 'velocity_y')": ("Slice", "velocity_y_filtered"),
            f"{photo}, MapScalars=0": ("Slice", "PNGImage_filtered"),
            raster: ("Slice", "Elevation_filtered", "CELLS"),
            f"simple.OpenDataFile({path('RectGrid2.vtk')})": ("Surface", "scalars_filtered"),
            f"{fin}, 'Surface', ('POINTS', 'Momentum')": ("Surface", "Momentum_filtered"),
        }.items():
            first_apply(gui, scene, expected)
        gui.play()


class Server(support.TestCase):
    def test_a_client_shows_the_result_and_the_size(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = self.enterContext(
            subprocess.Popen(
                [os.environ["PARACONV_PVSERVER"], "--dr", f"--server-port={port}"],
                env=os.environ
                | {"PV_PLUGIN_PATH": str(Path(os.environ["PARACONV_PLUGIN"]).parent)},
                stdout=subprocess.PIPE,
                text=True,
            )
        )
        self.addCleanup(server.kill)
        self.assertTrue(any("Accepting connection" in line for line in server.stdout))
        gui = Session()
        gui.python("assert simple.servermanager.ActiveConnection.IsRemote()")
        keeps_the_look(gui)
        gui.check(f"{PANEL}/Units/Sizes", "text", "Samples: 1\nWorld: 0.0982")
        gui.play(f"--url=cs://127.0.0.1:{port}")


support.main()
