"""How ranks share devices and cores, and how a failure on one of them ends an update on all."""

import os
import resource
import unittest
from pathlib import Path

import distributed
import support
from distributed import assert_serial, collect, create, serial, source, whole
from paraview import simple
from pieces import Delivery
from probe import RANK, RANKS

F = {"PointDataArrays": ["f"]}
LAST = RANKS - 1
ON_LAST = f"On rank {LAST}: .*" if RANKS > 1 else ""


def hosts():
    """Each rank's host name."""
    return collect(source(Delivery()), read="probe.host")


class Devices(distributed.TestCase):
    def test_the_report_shows_every_rank_and_no_core_is_used_twice(self):
        lines = distributed.report(self.check(Delivery(), **F))
        self.assertEqual([line["host"] for line in lines], hosts())
        self.assertEqual([line["device"][:3] for line in lines], [support.DEVICE] * RANKS)
        cores = len(os.sched_getaffinity(0))
        for host in {line["host"] for line in lines}:
            threads = [int(line["threads"]) for line in lines if line["host"] == host]
            self.assertLessEqual(sum(threads), max(cores, len(threads)))

    @unittest.skipIf(RANKS == 1, "needs a second rank")
    def test_ranks_past_the_gpu_ranks_use_the_cpu_without_an_error(self):
        settings = {"Device": "GPU", "GPURanksPerHost": 1}
        proxy = create("Convolution", source(Delivery(split="uneven")), **F, **settings)
        if len(set(hosts())) > 1:  # the count starts again on the second host
            with self.assert_one_error("On rank 1: No usable GPU"):
                collect(proxy)
            return
        twin = create("Convolution", whole(Delivery()), **F, Device="CPU")
        assert_serial(collect(proxy), serial(twin))
        devices = [line["device"].split()[0] for line in distributed.report(proxy)]
        self.assertEqual(devices, ["none"] + ["CPU"] * LAST)

    def test_tiles_under_a_memory_limit_have_the_serial_bits(self):
        delivery = Delivery(shape=(96, 80, 64))
        expected = serial(create("Convolution", whole(delivery), PointDataArrays=["v"]))
        limit = {"DeviceMemoryLimit": 2 if RANKS <= 4 else 1}
        proxy = create("Convolution", source(delivery), PointDataArrays=["v"], **limit)
        assert_serial(collect(proxy), expected)
        self.assertTrue(all(int(line["tiles"]) > 1 for line in distributed.report(proxy)))

    def test_halos_are_fetched_afresh_when_only_a_neighbour_changes(self):
        def changed(upstream, rank):
            script = f"""import probe
from vtkmodules.util.numpy_support import vtk_to_numpy
self.GetOutputDataObject(0).ShallowCopy(self.GetInputDataObject(0, 0))
if probe.RANK == {rank}:
    values = self.GetInputDataObject(0, 0).GetCellData().GetArray("c")
    vtk_to_numpy(values)[:] += 1
    values.Modified()"""
            return simple.ProgrammableFilter(Input=upstream, Script=script)

        upstream = source(Delivery(split="slabs"))
        proxy = create("Convolution", upstream, CellDataArrays=["c"])
        before = collect(proxy)
        collect(changed(upstream, LAST))
        proxy.Sigma = [1.1, 1, 1]
        after = collect(proxy)
        fresh = collect(create("Convolution", upstream, CellDataArrays=["c"], Sigma=[1.1, 1, 1]))
        self.assertTrue((after[-1].arrays[1]["c"] > before[-1].arrays[1]["c"]).all())
        for kept, new in zip(after, fresh, strict=True):
            assert_serial([kept], new)

    @unittest.skipUnless(support.DEVICE == "GPU", "needs a GPU")
    def test_gpu_and_cpu_ranks_mix_within_the_bound(self):
        expected = serial(create("Convolution", whole(Delivery()), **F))
        proxy = create("Convolution", source(Delivery()), **F, GPURanksPerHost=2, GPUsPerHost=1)
        assert_serial(collect(proxy), expected, tolerance=1e-5 * abs(expected.arrays[0]["f"]).max())
        devices = [line["device"][:5] for line in distributed.report(proxy)]
        self.assertEqual(devices, ["GPU 0" if rank < 2 else "CPU (" for rank in range(RANKS)])


def limit_memory(rank, spare_bytes):
    """Lets one rank's address space grow by only so much, or with None as it likes."""
    if rank == RANK:
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        most = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (used + spare_bytes if spare_bytes else most, most))


def on_all_ranks(statement):
    """Runs a line of Python, in which this module is `devices`, on every rank."""
    script = f"import devices\n{statement}"
    simple.ProgrammableSource(Script=script).UpdatePipeline()


class Failures(distributed.TestCase):
    def assert_fails_then_works(self, proxy, pattern, **mended):
        with self.assert_one_error(pattern):
            self.assertEqual(collect(proxy), [])
        for name, value in mended.items():
            setattr(proxy, name, value)
        twin = create(
            "Convolution",
            whole(Delivery()),
            PointDataArrays=["rho"],
            Device=str(proxy.Device).strip("'"),
        )
        proxy.PointDataArrays = ["rho"]
        expected = serial(twin)
        for block in collect(proxy):
            wanted = expected.arrays[0]["rho_filtered"][distributed.window(block, expected)]
            self.assertTrue((block.arrays[0]["rho_filtered"] == wanted).all())
        self.assertEqual(len(distributed.report(proxy)), RANKS)

    def test_an_array_that_one_rank_lacks(self):
        proxy = create("Convolution", source(Delivery(lacks_f=LAST)), **F)
        self.assert_fails_then_works(proxy, ON_LAST + "array 'f'")

    def test_a_bad_setting_is_told_once(self):
        proxy = create("Convolution", source(Delivery()), **F, Sigma=[1, -1, 1])
        self.assert_fails_then_works(proxy, "sigma", Sigma=[1, 1, 1])

    @unittest.skipUnless(os.environ.get("CUDA_VISIBLE_DEVICES") == "-1", "needs hidden GPUs")
    def test_no_device_for_the_one_rank_that_needs_it(self):
        proxy = create("Convolution", source(Delivery()), **F, Device="GPU", GPURanksPerHost=1)
        self.assert_fails_then_works(proxy, ("On rank 0: .*" if LAST else "") + "GPU", Device="CPU")

    def test_out_of_memory_on_one_rank(self):
        script = f"""import grids, numpy, probe
if probe.RANK == {LAST}:
    field = numpy.zeros((400, 400, 100), numpy.uint8)
    self.GetOutputDataObject(0).ShallowCopy(grids.image({{"f": field}}))"""
        large = simple.ProgrammableSource(OutputDataSetType="vtkImageData", Script=script)
        large.UpdatePipeline()
        proxy = create("Convolution", large, **F, OutputType="Double", Kernel="Box")
        on_all_ranks(f"devices.limit_memory({LAST}, 64 << 20)")
        try:
            with self.assert_one_error(ON_LAST + "out of host memory"):
                proxy.UpdatePipeline()
        finally:
            on_all_ranks(f"devices.limit_memory({LAST}, None)")
        proxy.OutputType = "Same as Input"
        proxy.UpdatePipeline()
        self.assertEqual(len(distributed.report(proxy)), RANKS)

    def test_an_abort_on_one_rank_ends_the_update_on_all(self):
        proxy = create("Convolution", source(Delivery()), **F)
        algorithm = proxy.GetClientSideObject()
        if RANK == 0:
            observer = algorithm.AddObserver(
                "ProgressEvent",
                lambda *_: algorithm.SetAbortExecute(1) if algorithm.GetProgress() < 1 else None,
            )
        proxy.UpdatePipeline()
        self.assertEqual(proxy.GetDataInformation().GetNumberOfPoints(), 0)
        if RANK == 0:
            algorithm.RemoveObserver(observer)
        proxy.Sigma = [2, 1, 1]
        expected = serial(create("Convolution", whole(Delivery()), **F, Sigma=[2, 1, 1]))
        assert_serial(collect(proxy), expected)
