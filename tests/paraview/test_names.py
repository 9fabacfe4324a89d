"""Pins what scripts and state files hold: names, defaults and enumeration numbers."""

import imaging
import reference
import support
from paraview import simple

ENUMERATIONS = {  # each value's number is its place in the list
    "Kernel": [
        "Gaussian",
        "Box",
        "Laplacian of Gaussian",
        "Sphere",
        "Low Pass",
        "Custom",
        "Spectral Cutoff",
    ],
    "GaussianSize": ["Sigma", "Width", "FWHM"],
    "Outputs": imaging.FIRST + imaging.SECOND,
    "ProfileAxis": ["None", "X", "Y", "Z"],
    "Units": ["Samples", "World", "Kilometres"],
    **reference.boundaries(reference.BOUNDARIES),
    "MissingValues": ["Propagate", "Ignore", "Fill"],
    "OutputType": ["Automatic", "Same as Input", "Float", "Double"],
    "Device": ["Automatic", "GPU", "CPU"],
}
DEVICE = {"Device": "Automatic", "DeviceMemoryLimit": 0, "GPUsPerHost": -1, "GPURanksPerHost": -1}
DEVICE |= {"DirectOnly": 0, "SpreadOverRanks": 0}
GLOBE = {"PlanetRadius": 6371, "Longitude": ["POINTS", "None"], "Latitude": ["POINTS", "None"]}
ARRAYS = {"PointDataArrays": ["RTData"], "CellDataArrays": []}
CONVOLUTION = {
    **reference.DEFAULTS,
    **DEVICE,
    **GLOBE,
    "EastNorthVectors": 0,
    **ARRAYS,
    "WeightArray": ["POINTS", "None"],
    "ComputeResidual": 0,
    "ComputeVariance": 0,
    "LastComponentIsAlpha": 0,
    "ResultSuffix": "_filtered",
    "OutputType": "Automatic",
}
BUILT_IN_KERNEL = {"Kernel", "Sigma", "Width", "GaussianSize", "Truncate", "Units"}
BUILT_IN_KERNEL |= {*GLOBE, "EastNorthVectors"}
FLOW = {"VelocityMode": "Vector", "Density": ["POINTS", "None"], "StrainOrder": "2"}
VELOCITY = ["Velocity", "VelocityX", "VelocityY", "VelocityZ"]
SMOOTHING = {"Gaussian": 0, "Box": 1, "Sphere": 3, "Low Pass": 4, "Spectral Cutoff": 6}
MANUAL = {
    "Convolution": "filters",
    "ConvolutionWithKernelImage": "filters",
    "SubfilterStress": "flows",
    "ScaleSweep": "flows",
    "Derivatives": "derivatives",
    "Deconvolution": "deconvolution",
    "SQKernelConvolution": "sciberquest",
}
DERIVATIVE = {"DerivativeOrder", "ScaleNormalize"}


def wavelet():
    source = simple.Wavelet()
    source.UpdatePipeline()
    return source


def blank_proxy(name):
    inputs = {"KernelImage": wavelet()} if name.endswith(("KernelImage", "Deconvolution")) else {}
    return getattr(simple, name)(Input=wavelet(), **inputs)


def entries(proxy, name):
    domain = proxy.GetProperty(name).SMProperty.FindDomain("vtkSMEnumerationDomain")
    count = domain.GetNumberOfEntries()
    return {domain.GetEntryText(i): domain.GetEntryValue(i) for i in range(count)}


def without(defaults, names):
    return {name: value for name, value in defaults.items() if name not in names}


class Names(support.TestCase):
    def check(self, proxy, defaults, others):
        self.assertCountEqual(proxy.ListProperties(), [*defaults, *others, "Input"])
        for name, default in defaults.items():
            value = getattr(proxy, name)
            self.assertEqual(list(value) if isinstance(default, list) else value, default, name)

    def check_enumerations(self, proxy, names):
        for name in ENUMERATIONS.keys() & names:
            numbers = {text: number for number, text in enumerate(ENUMERATIONS[name])}
            self.assertEqual(entries(proxy, name), numbers, name)

    def test_convolution(self):
        proxy = simple.Convolution(Input=wavelet())
        self.check(proxy, CONVOLUTION | {"KernelWeights": "0.25 0.5 0.25"}, [])
        self.check_enumerations(proxy, CONVOLUTION)

    def test_convolution_with_kernel_image(self):
        proxy = simple.ConvolutionWithKernelImage(Input=wavelet(), KernelImage=wavelet())
        defaults = without(CONVOLUTION, BUILT_IN_KERNEL | DERIVATIVE)
        self.check(proxy, defaults | {"ResampleKernel": 0}, ["KernelImage", "KernelArray"])
        self.check_enumerations(proxy, defaults)

    def test_derivatives(self):
        proxy = simple.Derivatives(Input=wavelet())
        unused = {"Kernel", "Width", "GaussianSize", "NormalizeKernel", *DERIVATIVE}
        defaults = without(reference.DEFAULTS, unused) | ARRAYS | DEVICE | GLOBE
        defaults |= {"Outputs": ["Gradient"], "IntegrationSigma": [2, 2, 2], "Scales": []}
        self.check(proxy, defaults | {"BlackRidges": 0, "Alpha": 0.5, "Beta": 0.5, "Gamma": 0}, [])
        self.check_enumerations(proxy, [*defaults])

    def test_deconvolution(self):
        proxy = blank_proxy("Deconvolution")
        defaults = reference.boundaries("Reflect") | {"BoundaryValue": 0} | ARRAYS | DEVICE
        defaults |= {"Iterations": 10, "Accelerate": 0, "TotalVariation": 0, "ResampleKernel": 0}
        self.check(proxy, defaults, ["KernelImage", "KernelArray"])
        self.check_enumerations(proxy, defaults)

    def test_subfilter_stress(self):
        proxy = simple.SubfilterStress(Input=simple.Gradient(Input=wavelet()))
        defaults = without(reference.DEFAULTS, DERIVATIVE) | DEVICE | GLOBE
        defaults |= FLOW | {"SecondField": ["POINTS", "None"], "ComputeStrain": 0, "ResultName": ""}
        self.check(proxy, defaults, [*VELOCITY, "KernelWeights"])
        self.check_enumerations(proxy, without(defaults, ["Kernel"]))
        self.assertEqual(entries(proxy, "VelocityMode"), {"Vector": 0, "Components": 1})
        self.assertEqual(entries(proxy, "Kernel"), SMOOTHING | {"Custom": 5})

    def test_scale_sweep(self):
        proxy = simple.ScaleSweep(Input=simple.Gradient(Input=wavelet()))
        sizes = {"Sigma", "Width", "GaussianSize", "NormalizeKernel"}
        defaults = without(reference.DEFAULTS, DERIVATIVE | sizes) | DEVICE | GLOBE | FLOW
        self.check(proxy, defaults | {"Widths": [], "ProfileAxis": "None"}, VELOCITY)
        self.check_enumerations(proxy, [*without(defaults, ["Kernel"]), "ProfileAxis"])
        self.assertEqual(entries(proxy, "Kernel"), SMOOTHING)

    def test_sq_kernel_convolution(self):
        proxy = simple.SQKernelConvolution(Input=wavelet())
        self.assertEqual(proxy.GetXMLName(), "vtkSQKernelConvolution")
        for python_name, xml_name in {
            "Arrays": "ArraysToFilter",
            "KernelType": "KernelType",
            "Width": "KernelWidth",
            "ComputeResidual": "ComputeResidual",
            "Arraystocopy": "ArraysToCopy",
            "CPUOptimization": "CPUDriverOptimization",
            "CUDARanksPerHost": "RanksToUseCUDA",
            "ActiveCUDADevicesPerHost": "ActiveCUDADevices",
            "CUDAWarpsPerBlock": "WarpsPerCUDABlock",
            "KernelCUDAMemoryType": "KernelCUDAMemoryType",
            "InputCUDAMemoryType": "InputCUDAMemoryType",
        }.items():
            self.assertEqual(proxy.GetProperty(python_name).SMProperty.GetXMLName(), xml_name)
        self.assertIsNotNone(proxy.SMProxy.GetProperty("GetNumberOfCUDADevices"))
        self.assertEqual((list(proxy.Arrays), list(proxy.Arraystocopy)), ([], []))
        for name, numbers in {
            "KernelType": {"Gaussian": 0, "L.O.G.": 1, "Constant": 2},
            "CPUOptimization": {"Minimize memory usage": 0, "Minimize cache misses": 1},
            "KernelCUDAMemoryType": {"automatic": -1, "global": 0, "constant": 1, "texture": 2},
            "InputCUDAMemoryType": {"automatic": -1, "global": 0, "texture": 2},
        }.items():
            self.assertEqual(entries(proxy, name), numbers)
        for name in ("KernelCUDAMemoryType", "InputCUDAMemoryType", "CUDAWarpsPerBlock"):
            self.assertEqual(getattr(proxy, name), "automatic")

    def test_sq_image_ghosts(self):
        proxy = simple.SQImageGhosts(Input=wavelet())
        self.assertEqual(proxy.GetXMLName(), "vtkSQImageGhosts")
        self.check(proxy, {"Copyallarrays": 1, "Copyselectedarrays": []}, [])
        for name in ("CopyAllArrays", "ArraysToCopy"):
            self.assertIsNotNone(proxy.SMProxy.GetProperty(name))

    def test_every_property_has_help(self):
        for name in MANUAL:
            proxy = blank_proxy(name)
            for key in proxy.ListProperties():
                documentation = proxy.GetProperty(key).SMProperty.GetDocumentation()
                self.assertTrue(documentation and documentation.GetDescription(), f"{name}.{key}")

    def test_the_manual_names_every_property(self):
        for name, page in MANUAL.items():
            pages = {
                page,
                page if name.startswith("SQ") else "filters",
            }  # which has what they share
            text = "".join((support.ROOT / "docs" / f"{p}.md").read_text("utf-8") for p in pages)
            for key in blank_proxy(name).ListProperties():
                self.assertTrue(f"`{key}`" in text, f"{page}.md lacks {name}.{key}")


support.main()
