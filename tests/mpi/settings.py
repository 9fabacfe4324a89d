"""Ranks whose scripts set different values, as under `pvbatch --sym`."""

import unittest

import distributed
from distributed import assert_serial, collect, create, serial, source, whole
from paraview import servermanager
from pieces import Delivery
from probe import RANK, RANKS

LAST = RANK == RANKS - 1


class Settings(distributed.TestCase):
    def setUp(self):
        super().setUp()
        if RANKS == 1 or not servermanager.vtkProcessModule.GetSymmetricMPIMode():
            raise unittest.SkipTest("one script sets every rank")

    def test_the_order_of_arrays_does_not_matter(self):
        arrays = ["f", "rho", "v"]
        expected = serial(create("Convolution", whole(Delivery()), PointDataArrays=arrays))
        proxy = create("Convolution", source(Delivery()), PointDataArrays=arrays[:: (-1) ** RANK])
        assert_serial(collect(proxy), expected)
        points = proxy.GetClientSideObject().GetOutputDataObject(0).GetPointData()
        self.assertEqual(points.GetScalars().GetName(), "f_filtered")

    def test_a_difference_is_one_error_that_names_the_property_and_the_ranks(self):
        convolution, stress = {"PointDataArrays": ["f"]}, {"Velocity": ["POINTS", "v"]}
        for name, common, key, value in (
            ("Convolution", convolution, "Sigma", [3, 0, 0]),
            ("Convolution", convolution, "PointDataArrays", []),
            ("Convolution", convolution, "Kernel", "Box"),
            ("Convolution", convolution, "BoundaryY", "Periodic"),
            ("Convolution", convolution, "WeightArray", ["POINTS", "rho"]),
            ("Convolution", convolution | {"Kernel": "Custom"}, "KernelWeights", "1 2 3"),
            ("Convolution", convolution, "DirectOnly", 1),
            ("Convolution", convolution, "SpreadOverRanks", 1),
            ("SubfilterStress", stress, "Density", ["POINTS", "rho"]),
            ("SQKernelConvolution", {"Arrays": ["f"]}, "Width", 7),
        ):
            proxy = create(name, source(Delivery()), **common | ({key: value} if LAST else {}))
            pattern = f"{key} differs.* on rank 0 and .* on rank {RANKS - 1}"
            with self.subTest(key), self.assert_one_error(pattern):
                proxy.UpdatePipeline()

    def test_devices_and_unused_properties_may_differ(self):
        own = {"DeviceMemoryLimit": 64 + RANK, "BoundaryValue": RANK, "MissingMarker": 1e9 + RANK}
        self.check(Delivery(), PointDataArrays=["f"], **own)
