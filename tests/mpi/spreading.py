"""Spread Over Ranks, for a grid that arrives whole on one rank."""

import distributed
import grids
import numpy as np
from distributed import assert_serial, collect, create, report, serial, source, whole
from paraview import simple
from pieces import Delivery
from probe import RANKS

ARRAYS = {"PointDataArrays": ["f", "v"], "CellDataArrays": ["c"]}
DECORATE = """
from vtkmodules.vtkCommonCore import vtkStringArray
grid = self.GetOutputDataObject(0)
grid.ShallowCopy(self.GetInputDataObject(0, 0))
if grid.GetNumberOfPoints():
    points = grid.GetPointData()
    points.GetArray("v").SetComponentName(1, "north")
    points.SetActiveNormals("v")
    text = vtkStringArray()
    text.SetName("text")
    text.SetNumberOfValues(grid.GetNumberOfPoints())
    points.AddArray(text)
"""


def working(proxy):
    return sum(line["tiles"] != "0" for line in report(proxy))


def sent(proxy):
    return sum(int(line["sent"].split()[0]) for line in report(proxy))


class Spreading(distributed.TestCase):
    def test_it_is_off_by_default(self):
        self.assertEqual(working(self.check(Delivery(split="first"), **ARRAYS)), 1)

    def test_every_rank_filters_a_piece_of_any_kind_of_grid(self):
        for kind, more, ghosts in (
            ("image", {}, 0),
            ("image", {"blanked": True, "soa": True}, 2),
            ("image", {"shape": (30, 1, 20)}, 1),
            ("rectilinear", {}, 1),
            ("curvilinear", {"blanked": True}, 1),
        ):
            with self.subTest(kind=kind, **more):
                delivery = Delivery(kind, split="first", **more)
                proxy = self.check(delivery, ghosts=ghosts, SpreadOverRanks=1, **ARRAYS)
                self.assertEqual(working(proxy), RANKS)

    def test_the_other_filters_and_crop(self):
        delivery = Delivery(split="first")
        self.check(delivery, "SubfilterStress", Velocity=["POINTS", "v"], SpreadOverRanks=1)
        self.check(delivery, "SQKernelConvolution", Arrays=["f"], SpreadOverRanks=1)
        self.check(delivery, BoundaryX="Crop", BoundaryY="Periodic", SpreadOverRanks=1, **ARRAYS)

    def test_more_ranks_than_cells(self):
        self.check(Delivery(shape=(3, 2, 2), split="first"), SpreadOverRanks=1, **ARRAYS)

    def test_other_inputs_stay_as_they_are(self):
        for delivery in (
            Delivery(split="uneven"),
            Delivery(split="replicated"),
            Delivery(container="vtkMultiBlockDataSet"),
        ):
            self.check(delivery, SpreadOverRanks=1, **ARRAYS)

    def test_only_a_new_input_is_sent_again(self):
        upstream = source(Delivery(split="first"))
        proxy = create("Convolution", upstream, SpreadOverRanks=1, Sigma=[0] * 3, **ARRAYS)
        proxy.UpdatePipeline()
        self.assertEqual(sent(proxy) > 0, RANKS > 1)
        proxy.ResultSuffix = "_again"
        proxy.UpdatePipeline()
        self.assertEqual(sent(proxy), 0)
        changed = Delivery(split="first", blanked=True)
        upstream.Script = source(changed).Script
        same = {"Sigma": [0] * 3, "ResultSuffix": "_again", **ARRAYS}
        assert_serial(collect(proxy), serial(create("Convolution", whole(changed), **same)))

    def test_names_and_roles_travel_and_text_does_not(self):
        if RANKS == 1:
            self.skipTest("nothing is spread")
        upstream = simple.ProgrammableFilter(Input=source(Delivery(split="first")), Script=DECORATE)
        proxy = create("Convolution", upstream, SpreadOverRanks=1, **ARRAYS)
        with self.assert_one_warning("'text' is left out"):
            proxy.UpdatePipeline()
        piece = proxy.GetClientSideObject().GetOutputDataObject(0)
        self.assertLess(piece.GetNumberOfPoints(), np.prod(Delivery().shape))
        self.assertNotIn("text", grids.names(piece))
        self.assertEqual(piece.GetPointData().GetNormals().GetName(), "v")
        self.assertEqual(piece.GetPointData().GetArray("v_filtered").GetComponentName(1), "north")
