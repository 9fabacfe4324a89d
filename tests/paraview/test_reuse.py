"""Kept inputs never give a stale result, recycled outputs overwrite none, and memory stays flat."""

import ctypes
import gc
import os
import re
import resource
import unittest

import grids
import numpy as np
import reference
import support
from vtkmodules.util.numpy_support import vtk_to_numpy

SHAPE = (80, 64, 52)  # over a megabyte, so that it is worth keeping and recycling
BOX = {"Kernel": "Box", "Width": [3, 1, 1]}


def noise(seed, shape=SHAPE):
    return np.random.default_rng(seed).uniform(1, 2, shape).astype(np.float32)


class Reuse(support.TestCase):
    def setUp(self):
        super().setUp()
        self.grid = grids.image({"f": noise(0), "w": noise(1)})
        self.proxy = support.create("Convolution", self.grid, PointDataArrays=["f"], **BOX)
        self.addCleanup(delattr, self, "proxy")  # unittest holds on to some tests
        self.check()

    def result(self):
        """The filter's own array: no reference is left to the data set around it."""
        self.proxy.UpdatePipeline()
        output = self.proxy.GetClientSideObject().GetOutputDataObject(0)
        return output.GetPointData().GetArray("f_filtered")

    def check(self, weight=None, blank=None, **changes):
        for name, value in changes.items():
            setattr(self.proxy, name, value)
        field = grids.field(self.grid, "f")
        expected = reference.Filter(field.shape, BOX | changes)
        expected.assert_gives(grids.to_numpy(self.result(), field.shape), field, weight, blank)

    def input_changed(self):
        self.grid.Modified()
        self.proxy.Input.SMProxy.MarkModified(None)

    def overwrite(self, name, field):
        array = self.grid.GetPointData().GetArray(name)
        vtk_to_numpy(array)[:] = field.ravel("F")
        array.Modified()
        self.input_changed()

    def test_new_settings_on_the_same_input_take_effect(self):
        self.check(Width=[1, 5, 1])
        self.check(Width=[9, 1, 2], BoundaryX="Periodic")
        self.check(Width=[9, 1, 2], BoundaryX="Constant", BoundaryValue=4, OutputType="Double")
        self.check(Width=[3, 3, 1], BoundaryX="Mirror", DeviceMemoryLimit=1)
        self.check(Width=[3, 1, 3], BoundaryX="Mirror", DeviceMemoryLimit=0)

    def test_an_unchanged_input_is_not_uploaded_again(self):
        if support.DEVICE != "GPU":
            self.skipTest("the CPU uploads nothing")
        first = support.report(support.output(self.proxy))[0]
        self.assertIn(f"uploaded {4 * np.prod(SHAPE)} bytes", first)
        self.check(Width=[5, 5, 5])
        self.assertIn("uploaded 0 bytes", support.report(support.output(self.proxy))[0])

    def test_a_result_that_nobody_holds_gives_its_memory_to_the_next(self):
        addresses, obstacles = set(), []
        for width in range(2, 8):
            self.proxy.Width = [width, 1, 1]
            addresses.add(self.result().GetVoidPointer(0))
            obstacles.append(np.empty(SHAPE, np.float32))  # would take the memory, were it freed
        self.assertLessEqual(len(addresses), 2)

    def test_an_array_changed_in_place_is_read_again(self):
        self.overwrite("f", noise(2))
        self.check()

    def test_a_new_array_in_an_old_ones_memory_is_read(self):
        for seed in range(2, 6):
            self.grid.GetPointData().RemoveArray("f")
            self.grid.GetPointData().AddArray(grids.to_vtk("f", noise(seed)))
            self.input_changed()
            self.check()

    def test_the_same_array_on_another_extent_is_read_again(self):
        self.grid.SetDimensions(SHAPE[::-1])
        self.input_changed()
        self.check()

    def test_changed_weights_and_blanking_are_read_again(self):
        self.check(noise(1), WeightArray=["POINTS", "w"])
        self.overwrite("w", noise(2))
        self.check(noise(2))
        self.grid.GetPointData().AddArray(grids.to_vtk("vtkGhostType", np.zeros(SHAPE, np.uint8)))
        for seed in (3, 4):
            blank = noise(seed) > 1.9
            self.overwrite("vtkGhostType", 2 * blank)
            self.check(noise(2), blank)

    def test_a_result_that_someone_holds_is_not_overwritten(self):
        def shallow_copy(array):
            copy = array.NewInstance()
            copy.ShallowCopy(array)
            return copy

        for hold in (lambda array: array, shallow_copy, vtk_to_numpy):
            held = hold(self.result())
            before = np.array(memoryview(held))
            for width in (5, 7, 9):
                self.check(Width=[width, 1, 1])
            np.testing.assert_array_equal(memoryview(held), before)
            self.check(Width=[3, 1, 1])

    def test_a_result_outlives_its_filter(self):
        output = support.apply("Convolution", self.grid, **BOX)
        gc.collect()
        support.apply("Convolution", self.grid)
        reference.Filter(SHAPE, BOX).assert_gives(grids.field(output, "f_filtered"), noise(0))

    def test_a_recycled_result_is_new_to_what_comes_after(self):
        second = support.create("Convolution", self.proxy, PointDataArrays=["f_filtered"], **BOX)
        for width in (3, 5, 7, 9):
            self.proxy.Width = [1, width, 1]
            output = support.output(second)
            first = grids.field(output, "f_filtered")
            self.assertEqual(self.result().GetRange(), (first.min(), first.max()))
            reference.Filter(SHAPE, BOX).assert_gives(
                grids.field(output, "f_filtered_filtered"), first
            )
            del output

    def test_an_output_that_is_let_go_is_used_again_without_page_faults(self):
        disable_huge_pages = 41  # for prctl: then each fresh page is a fault
        ctypes.CDLL(None).prctl(disable_huge_pages, 1, 0, 0, 0)
        self.addCleanup(ctypes.CDLL(None).prctl, disable_huge_pages, 0, 0, 0, 0)
        field = np.ones((256, 256, 160), np.float32)
        proxy = support.create("Convolution", grids.image({"f": field}), **BOX)
        algorithm = proxy.GetClientSideObject()
        for update in (algorithm.Update, proxy.UpdatePipeline):
            for width in (3, 3.2, 3.4, 3.6):
                proxy.Width = [width, 1, 1]
                before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
                update()
            faults = resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before
            self.assertLess(faults, field.nbytes / resource.getpagesize() / 4)


OUTSIDE_JOBS = 3  # progress events: the pipeline's two, and one before the job
ON_GPU = unittest.skipUnless(support.DEVICE == "GPU", "the CPU keeps no input")


class SeveralFilters(support.TestCase):
    def setUp(self):
        super().setUp()
        gc.collect()  # the filters of earlier tests would have a say in the budget

    def new(self, upstream, **settings):
        """A filter after a proxy, or on the noise of a seed."""
        if isinstance(upstream, int):
            upstream = grids.image({"f": noise(upstream)})
        return support.create("Convolution", upstream, PointDataArrays=["f"], **BOX | settings)

    def uploads(self, proxy):
        """Whether it does so for a new kernel."""
        proxy.Width = [proxy.Width[0] + 0.1, 1, 1]
        line = support.report(support.output(proxy))[0]
        return re.search(r"uploaded (\d+)", line)[1] != "0"

    def check(self, algorithm, seed):
        result = grids.field(algorithm.GetOutputDataObject(0), "f_filtered")
        reference.Filter(SHAPE, BOX).assert_gives(result, noise(seed))

    @ON_GPU
    def test_each_finds_its_input_whatever_the_others_settings(self):
        settings = [{}, {"DeviceMemoryLimit": 4}, {"DeviceMemoryLimit": 5}, {"GPUsPerHost": 1}]
        filters = [self.new(seed, **each) for seed, each in enumerate(settings)]
        filters.append(self.new(filters[0], ResultSuffix="_again"))
        others = [self.new(9, Device=device) for device in ("CPU", "Automatic")]
        others.append(self.new(9, DeviceMemoryLimit=1))
        for proxy in filters + others:
            proxy.UpdatePipeline()
        self.assertEqual([self.uploads(proxy) for proxy in reversed(filters)], [False] * 5)

    @ON_GPU
    def test_one_evicts_the_input_that_has_lain_longest(self):
        a, b, c = (self.new(seed, DeviceMemoryLimit=4) for seed in range(3))  # two inputs fit
        found = [not self.uploads(proxy) for proxy in (a, b, a, c, a, b)]
        self.assertEqual(found, [False, False, True, False, True, False])

    @ON_GPU
    def test_an_input_is_freed_with_the_last_filter_that_wants_it(self):
        keeper, source = self.new(0), support.source(grids.image({"f": noise(1)}))
        self.uploads(keeper)
        for _ in range(2):
            with support.scratch_pipeline():
                self.assertEqual([self.uploads(self.new(source)) for _ in range(2)], [True, False])
            gc.collect()
        self.assertFalse(self.uploads(keeper))

    @unittest.skipIf(support.DEVICE == "GPU", "CUDA has threads of its own")
    def test_they_share_one_pool_of_threads_which_ends_with_the_last(self):
        def threads():
            gc.collect()
            return set(os.listdir("/proc/self/task"))

        source = support.source(grids.image({"f": noise(0, (128, 128, 128))}))
        support.apply("Convolution", source)
        before = threads()
        with support.scratch_pipeline():
            for _ in range(4):
                line = support.report(support.output(self.new(source)))[0]
            size = int(re.search(r"threads (\d+)", line)[1])
            self.assertIn(len(threads() - before), range(min(size - 1, 1), size))
        self.assertEqual(threads() - before, set())

    def test_an_observer_of_progress_may_update_and_delete_other_filters(self):
        outer, inner = (self.new(seed).GetClientSideObject() for seed in range(2))
        events = []

        def interrupt(*_):
            events.append(outer.GetProgress())
            support.apply("Convolution", grids.image({"f": noise(2)}))
            gc.collect()
            inner.Modified()
            inner.Update()

        observer = outer.AddObserver("ProgressEvent", interrupt)
        outer.Update()
        outer.RemoveObserver(observer)
        self.assertGreater(len(events), OUTSIDE_JOBS)
        self.check(outer, 0)
        self.check(inner, 1)


def resident_bytes():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    with open("/proc/self/statm", encoding="ascii") as pages:
        return int(pages.read().split()[1]) * 4096


class Load(support.TestCase):
    def test_a_thousand_updates_leave_memory_flat(self):
        self.allow_warnings("not used")
        grid = grids.image({"f": noise(0, (32, 32, 32)), "v": noise(1, (32, 32, 32, 3))})
        proxy = support.create("Convolution", grid, KernelWeights="1 2 1; 3 4 0")

        def updates(count):
            for i in range(count):
                proxy.Kernel = ["Gaussian", "Box", "Sphere", "Low Pass", "Custom"][i % 5]
                proxy.Sigma = [0.5 + i % 4 / 2] * 3
                proxy.BoundaryX = ["Reflect", "Periodic", "Renormalize", "Crop"][i // 5 % 4]
                proxy.OutputType = ["Float", "Double"][i // 20 % 2]
                proxy.ComputeResidual = i // 2 % 2
                proxy.UpdatePipeline()
                grid.GetPointData().GetArray(i % 2).Modified()
            return resident_bytes()

        warm = updates(80)
        # One lost result in each hundred updates would be more than this.
        self.assertLess(updates(1000) - warm, 2**20)


support.main()
