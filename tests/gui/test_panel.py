"""The panel fits the dock, and says how large the kernel is."""

import support
from session import DOCK, PANEL, Session

KERNELS = ["Gaussian", "Box", "Sphere", "Low Pass", "Custom"]
LONG_NAME = "sea_water_potential_temperature_at_the_floor_of_the_mixed_layer"


def expect_fit(gui):
    gui.event(DOCK, "pause", 50)  # for the layout
    gui.python("expect_panel_fits()")


def expect_note(gui, sizes, warning=""):
    gui.check(f"{PANEL}/Units/Sizes", "text", sizes)
    gui.check(f"{PANEL}/Units/Warning", "visible", "true" if warning else "false")
    if warning:
        gui.check(f"{PANEL}/Units/Warning", "text", warning)


class Panel(support.TestCase):
    def test_every_filter_and_kernel_fits_with_and_without_advanced(self):
        gui = Session()
        gui.python("flow = simple.Wavelet()")
        for i, value in enumerate(("RTData", "coords")):
            settings = f"ResultArrayName='{LONG_NAME}_{i}', Function='{value}'"
            gui.python(f"flow = simple.Calculator(flow, {settings})")
        for name, kernels in {
            "Convolution": [*KERNELS, "Laplacian of Gaussian"],
            "SubfilterStress": KERNELS,
            "Derivatives": [],
            "ConvolutionWithKernelImage": [],
            "Deconvolution": [],
            "vtkSQKernelConvolution": [],
            "vtkSQImageGhosts": [],
        }.items():
            gui.python("start(flow)")
            if name in ("ConvolutionWithKernelImage", "Deconvolution"):  # the menu opens a dialog
                gui.python(f"simple.{name}(Input=flow, KernelImage=flow)")
            else:
                gui.add(name)
                gui.apply()
            if kernels:
                gui.choose("Units", "World")
                gui.choose("BoundaryX", "Periodic Shared End")
                gui.choose("BoundaryY", "Constant")
            if name == "SubfilterStress":
                gui.choose("VelocityMode", "Components")
            for advanced in ("true", "false"):
                gui.event(f"{DOCK}/SearchBox/AdvancedButton", "set_boolean", advanced)
                expect_fit(gui)
                for kernel in kernels:
                    gui.choose("Kernel", kernel)
                    expect_fit(gui)
            gui.event(f"{DOCK}/Delete", "activate")
        gui.play()

    def test_the_size_follows_what_is_typed(self):
        gui = Session()
        gui.python("start(simple.OpenDataFile(TURBULENCE))")  # 63 steps of 2 pi / 64
        for name in ("SubfilterStress", "Convolution"):
            gui.add(name)
            expect_note(gui, "Samples: 1\nWorld: 0.0982")
            gui.apply()
            gui.choose("Units", "World")
            expect_note(gui, "Samples: 10.2\nWorld: 1", "The width is 56% of the domain.")
            gui.enter("Sigma", 0.2, 0.2, 0)
            expect_note(gui, "Samples: 2.04, 2.04, 0\nWorld: 0.2, 0.2, 0")
            gui.choose("Kernel", "Box")
            expect_note(gui, "Samples: 30.6\nWorld: 3", "The width is 49% of the domain.")
            gui.enter("Width", 0.05, 0.05, 0.05)
            expect_note(gui, "Samples: 0.509\nWorld: 0.05", "The width is below one sample.")
            gui.event(f"{DOCK}/Reset", "activate")
            expect_note(gui, "Samples: 1\nWorld: 0.0982")
        gui.python("start(simple.Wavelet(WholeExtent=[0, 40, 0, 0, 0, 20]))")
        gui.add("Convolution")
        gui.enter("Sigma", 2, 7, 3)
        expect_note(gui, "Samples: 2, 3\nWorld: 2, 3")
        gui.apply()
        gui.python("start(simple.ImageDatatoPointSet(simple.Wavelet()))")
        gui.add("Convolution")
        expect_note(gui, "Mean samples: 1\nWorld: 1")
        gui.choose("Units", "Samples")
        expect_note(gui, "Samples: 1\nWorld: unknown")
        gui.choose("Units", "Kilometres")
        gui.enter("Sigma", 111.2)
        expect_note(gui, "Kilometres: 111\nDegrees: 1")
        gui.play()


support.main()
