"""Times the filter's Update, and Apply up to the data information, for which ParaView waits.

Runs under pvbatch, and prints one line of JSON.
With --cuda-start it times only the start of the CUDA driver and of a context.
"""

import argparse
import ctypes
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from paraview import simple
from scipy import ndimage
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData

# ParaView holds the last output during an update, so the third is the first to recycle one.
WARM_UPS = 3
SIGMAS = (1.0, 1.05)  # both have 9 taps
CORNER = 24


def elapsed_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def image_of(values: Any) -> vtkImageData:
    image = vtkImageData()
    image.SetDimensions(values.shape[::-1])
    array = numpy_to_vtk(values.ravel())
    array.SetName("f")
    image.GetPointData().SetScalars(array)
    return image


class Pipeline:
    """A Convolution after a source that steps between two random fields."""

    def __init__(self, size: int) -> None:
        self.fields = np.random.default_rng(1).random((2, size, size, size), dtype=np.float32)
        self.step = 0
        self.source = simple.TrivialProducer()
        # ParaView scans what a proxy gives for its ranges, so it is shown only a corner.
        self.source.GetClientSideObject().SetOutput(image_of(self.fields[0, :2, :2, :2]))
        self.source.UpdatePipeline()
        self.filter = simple.Convolution(Input=self.source, PointDataArrays=["f"], Device="GPU")
        self.next_input()

    def next_input(self) -> None:
        self.step += 1
        self.source.GetClientSideObject().SetOutput(image_of(self.fields[self.step % 2]))

    def next_sigma(self) -> None:
        self.filter.Sigma = [SIGMAS[self.filter.Sigma[0] == SIGMAS[0]]] * 3

    def check(self) -> None:
        """Compares two opposite corners with SciPy."""
        field = self.fields[self.step % 2]
        output = self.filter.GetClientSideObject().GetOutputDataObject(0)
        result = vtk_to_numpy(output.GetPointData().GetArray("f_filtered")).reshape(field.shape)
        for flip in ((), (0, 1, 2)):
            given = np.flip(field, flip)[:CORNER, :CORNER, :CORNER].astype(float)
            inner = (slice(CORNER - 4),) * 3
            expected = ndimage.gaussian_filter(given, self.filter.Sigma[0])[inner]
            np.testing.assert_allclose(np.flip(result, flip)[inner], expected, rtol=0, atol=1e-5)

    def update_ms(self) -> float:
        ms = elapsed_ms(self.filter.GetClientSideObject().Update)
        self.check()
        return ms

    def median_ms(self, change: Callable[[], None], repeats: int = 11) -> float:
        times = []
        for _ in range(WARM_UPS + repeats):
            change()
            times.append(self.update_ms())
        return statistics.median(times[WARM_UPS:])


def peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure() -> dict[str, float]:
    large = Pipeline(512)
    before = peak_mib()
    found = {"first": large.update_ms(), "new input": large.median_ms(large.next_input)}
    found["new sigma"] = large.median_ms(large.next_sigma)
    found["extra host MiB"] = peak_mib() - before
    large.filter.DeviceMemoryLimit = large.fields[0].nbytes // 8 // 2**20
    found["one eighth"] = large.median_ms(large.next_input)
    large.filter.DeviceMemoryLimit = 0
    large.filter.Device = "CPU"
    found["CPU"] = large.median_ms(large.next_input)

    # In turns, as these two differ by less than the machine drifts.
    small = {"Automatic": Pipeline(64), "CPU": Pipeline(64)}
    rounds: dict[str, list[float]] = {device: [] for device in small}
    for _ in range(15):
        for device, pipeline in small.items():
            pipeline.filter.Device = device
            rounds[device].append(pipeline.median_ms(pipeline.next_input, 7))
    return found | {f"64³ {device}": statistics.median(ms) for device, ms in rounds.items()}


def known_source(arrays: dict[str, Any]) -> Any:
    """A source of these fields whose ranges are known, as a reader's are before a filter is made.

    A filter that changes nothing gives them: VTK's own scan would take longer than all the rest.
    """
    image = vtkImageData()
    for name, values in arrays.items():
        image.SetDimensions(values.shape[2::-1])
        array = numpy_to_vtk(values.reshape(image.GetNumberOfPoints(), -1))
        array.SetName(name)
        image.GetPointData().AddArray(array)
    source = simple.TrivialProducer()
    source.GetClientSideObject().SetOutput(image_of(np.zeros((2, 2, 2), np.float32)))
    source.UpdatePipeline()
    same = simple.Convolution(Input=source, Device="CPU", Sigma=[0] * 3, ResultSuffix="")
    same.MissingValues = "Ignore"  # keeps holes, without a warning
    same.OutputType = "Same as Input"
    same.PointDataArrays = list(arrays)
    source.GetClientSideObject().SetOutput(image)
    same.GetClientSideObject().Update()
    known = simple.TrivialProducer()
    known.GetClientSideObject().SetOutput(same.GetClientSideObject().GetOutputDataObject(0))
    known.UpdatePipeline()
    return known


def check_ranges(proxy: Any) -> None:
    """Compares the last array's range in the data information with NumPy's."""
    arrays = proxy.GetClientSideObject().GetOutputDataObject(0).GetPointData()
    last = arrays.GetArray(arrays.GetNumberOfArrays() - 1)
    values = vtk_to_numpy(last).reshape(last.GetNumberOfTuples(), -1)[:, 0]
    stated = proxy.PointData[last.GetName()].GetRange(0)
    np.testing.assert_array_equal(stated, (np.nanmin(values), np.nanmax(values)))


def time_apply(case: str, proxy: Any, device: str, repeats: int = 5) -> dict[str, float]:
    """The medians of an update after a changed property, alone and with its data information."""
    proxy.Device = device
    updates, totals = [], []
    for step in range(WARM_UPS + repeats):
        proxy.DeviceMemoryLimit = 1 << 20 | step  # changes nothing but the filter's time
        updates.append(elapsed_ms(proxy.UpdatePipeline))
        totals.append(updates[-1] + elapsed_ms(proxy.SMProxy.GetDataInformation))
    check_ranges(proxy)
    simple.Delete(proxy)
    return {
        f"Update: {case}": statistics.median(updates[WARM_UPS:]),
        f"Apply: {case}": statistics.median(totals[WARM_UPS:]),
    }


def time_sweep(size: int, device: str) -> dict[str, float]:
    """From a new input on the host to the table."""
    source = known_source(
        {"u": np.random.default_rng(2).random((size,) * 3 + (3,), dtype=np.float32)}
    )
    box = {f"Boundary{axis}": "Periodic" for axis in "XYZ"}
    sweep = simple.ScaleSweep(
        Input=source, Widths=np.geomspace(2, 64, 16).tolist(), Device=device, **box
    )
    times = []
    for _ in range(4):
        source.GetClientSideObject().GetOutputDataObject(0).Modified()
        sweep.GetClientSideObject().Modified()
        times.append(elapsed_ms(sweep.GetClientSideObject().Update))
    simple.Delete(sweep)
    return {f"Sweep: {size}³, 16 widths": statistics.median(times[1:])}


def measure_apply(device: str, size: int) -> dict[str, float]:
    random = np.random.default_rng(1)
    field = random.random((size,) * 3, dtype=np.float32)
    source = known_source(
        {
            "f": field,
            "holes": np.where(field < 0.25, np.nan, field),
            "counts": (field * 65535).astype(np.uint16),
            "u": random.random((size, size, size, 3), dtype=np.float32),
        }
    )
    crop = {f"Boundary{axis}": "Crop" for axis in "XYZ"}
    convolutions: dict[str, tuple[str, dict[str, Any]]] = {
        "scalar": ("f", {}),
        "vector": ("u", {}),
        "residual and variance": ("f", {"ComputeResidual": 1, "ComputeVariance": 1}),
        "masked": ("holes", {"MissingValues": "Ignore"}),
        "uint16": ("counts", {"OutputType": "Same as Input"}),
        "cropped, with four passed arrays": ("f", crop),
    }
    proxies = {
        case: simple.Convolution(Input=source, PointDataArrays=[name], **properties)
        for case, (name, properties) in convolutions.items()
    }
    proxies["subfilter stress"] = simple.SubfilterStress(Input=source, Velocity=["POINTS", "u"])
    proxies["SQ Kernel Convolution"] = simple.SQKernelConvolution(Input=source, Arrays=["f"])
    large = known_source({"f": random.random((2 * size,) * 3, dtype=np.float32)})
    found = time_apply(f"{2 * size}³ scalar", simple.Convolution(Input=large), device)
    found |= time_sweep(2 * size, device)
    for case, proxy in proxies.items():
        found |= time_apply(f"{size}³ {case}", proxy, device)
    return found


def start_cuda() -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0):
        raise RuntimeError("CUDA did not start")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plugin")
    parser.add_argument("--cuda-start", action="store_true")
    parser.add_argument("--apply", action="store_true", help="time Apply, and not the Update")
    parser.add_argument("--device", default="GPU", help="for --apply")
    parser.add_argument("--size", type=int, default=256, help="for --apply")
    arguments = parser.parse_args()
    simple.LoadPlugin(arguments.plugin, ns=vars(simple))
    if arguments.apply:
        found = measure_apply(arguments.device, arguments.size)
    else:
        found = {"CUDA start": elapsed_ms(start_cuda)} if arguments.cuda_start else measure()
    print(json.dumps(found), file=sys.__stdout__)


if __name__ == "__main__":
    main()
