"""What downstream may ask for: ghost layers, sub-extents and streamed pieces."""

import distributed
import numpy as np
import pieces
import probe
from distributed import assert_serial, collect, create, serial, source, whole
from halos import BOTH
from paraview import simple
from pieces import Delivery
from probe import RANKS


def part(block, window):
    """The block over three slices of its points."""
    cells = tuple(slice(s.start, max(s.start + 1, s.stop - 1)) for s in window)
    arrays = tuple(
        {n: a[w] for n, a in block.arrays[c].items()} for c, w in enumerate((window, cells))
    )
    return probe.Block(block.positions[window], arrays)


class GhostLayers(distributed.TestCase):
    def test_layers_that_the_input_lacks_come_with_all_arrays_and_coordinates(self):
        for kind in pieces.CLASSES:
            with self.subTest(kind):
                self.check(Delivery(kind, blanked=True), ghosts=2, **BOTH)

    def test_layers_may_be_deeper_than_stored_ones_and_than_a_neighbour(self):
        self.check(Delivery(split="uneven", ghosts=1), ghosts=3, **BOTH, BoundaryX="Periodic")

    def test_layers_end_at_the_cropped_extent(self):
        self.check(Delivery(), ghosts=1, **BOTH, Kernel="Box", BoundaryX="Crop", BoundaryZ="Crop")

    def test_two_chained_filters(self):
        def chain(upstream):
            first = create("Convolution", upstream, **BOTH, Sigma=[0.5] * 3, BoundaryX="Crop")
            arrays = {"PointDataArrays": ["f_filtered"], "CellDataArrays": ["c_filtered"]}
            return create("Convolution", first, **arrays, BoundaryX="Crop", BoundaryY="Periodic")

        assert_serial(collect(chain(source(Delivery()))), serial(chain(whole(Delivery()))))

    def test_a_gradient_has_no_seam(self):
        def gradient(upstream):
            smooth = create("Convolution", upstream, PointDataArrays=["f"])
            return simple.Gradient(Input=smooth, ScalarArray=["POINTS", "f_filtered"])

        expected = serial(gradient(whole(Delivery())))
        blocks = collect(gradient(source(Delivery())))
        assert_serial(blocks, expected, unchecked=["Gradient"])
        for block in blocks:
            inner = distributed.owned(block, cells=False)
            wanted = expected.arrays[0]["Gradient"][distributed.window(block, expected)]
            np.testing.assert_array_equal(block.arrays[0]["Gradient"][inner], wanted[inner])

    def test_a_contour_has_no_seam(self):
        def contour(upstream):
            smooth = create("Convolution", upstream, PointDataArrays=["f"])
            return simple.Contour(
                Input=smooth, ContourBy=["POINTS", "f_filtered"], Isosurfaces=[0.01]
            )

        def normals(surfaces):
            found = {}
            for surface in surfaces:
                for point, normal in zip(
                    surface.positions, surface.arrays[0]["Normals"], strict=True
                ):
                    found.setdefault(tuple(point), set()).add(tuple(normal))
            return found

        expected = normals([serial(contour(whole(Delivery())))])
        found = normals(collect(contour(source(Delivery()))))
        self.assertEqual(set(found), set(expected))
        # The rim of a ghost layer has one-sided normals; the point's owner has the serial one.
        self.assertTrue(all(found[point] >= normal for point, normal in expected.items()))


class CroppedExtents(distributed.TestCase):
    """Crop makes the whole extent depend on the settings, and downstream must keep up."""

    def test_the_update_after_a_failure_may_crop(self):
        settings = {"PointDataArrays": ["f"], "BoundaryX": "Crop"}
        expected = serial(create("Convolution", whole(Delivery()), **settings))
        expected.arrays[0]["Result"] = expected.arrays[0]["f_filtered"].astype(float)
        smooth = create("Convolution", source(Delivery()), **settings, Sigma=[99, 1, 1])
        calculator = simple.Calculator(Input=smooth, Function="f_filtered")
        with self.assert_one_error("Crop leaves nothing"):
            calculator.UpdatePipeline()
        smooth.Sigma = [1, 1, 1]
        calculator.UpdatePipeline()
        assert_serial(collect(calculator), expected)

    def test_a_resampled_grid_tells_downstream_the_extent_that_its_spacing_leaves(self):
        resampled = simple.ResampleToImage(Input=simple.Wavelet(), SamplingDimensions=[21] * 3)
        arrays = {"PointDataArrays": ["RTData"]}
        smooth = create("Convolution", resampled, **arrays, Units="World", BoundaryX="Crop")
        calculator = simple.Calculator(Input=smooth, Function="RTData_filtered")
        resampled.SamplingDimensions = [41] * 3  # spacing 0.5, so the radius is 8
        calculator.UpdatePipeline()
        algorithm = calculator.GetClientSideObject()
        told = algorithm.GetOutputInformation(0).Get(algorithm.GetExecutive().WHOLE_EXTENT())
        self.assertEqual(told, (8, 32, 0, 40, 0, 40))


class Parts(distributed.TestCase):
    @staticmethod
    def smooth(**settings):
        return create("Convolution", simple.Wavelet(), PointDataArrays=["RTData"], **settings)

    def test_a_sub_extent_has_the_values_of_the_whole(self):
        for rule in ("Reflect", "Periodic"):
            expected = serial(self.smooth(BoundaryX=rule))
            for extent in ([-10, -4, -3, 4, 2, 9], [-10, 10, -10, 10, 0, 0]):
                with self.subTest(rule=rule, extent=extent):
                    window = tuple(
                        slice(a + 10, b + 11)
                        for a, b in zip(extent[::2], extent[1::2], strict=True)
                    )
                    proxy = self.smooth(BoundaryX=rule)
                    blocks = collect(simple.ExtractSubset(Input=proxy, VOI=extent))
                    assert_serial(blocks, part(expected, window))

    def test_upstream_makes_only_a_sub_extent_and_its_halo(self):
        proxy = self.smooth()
        proxy.GetClientSideObject().UpdatePiece(0, 1, 0, [0, 2, -10, -8, 5, 9])
        made = proxy.Input.GetClientSideObject().GetOutput().GetExtent()
        self.assertEqual(made, (-4, 6, -10, -4, 1, 10))

    def test_a_sub_extent_of_a_resampled_grid_has_its_halo_in_world_units(self):
        def smooth():
            resampled = simple.ResampleToImage(Input=simple.Wavelet(), SamplingDimensions=[41] * 3)
            return create("Convolution", resampled, PointDataArrays=["RTData"], Units="World")

        expected = collect(simple.ExtractSubset(Input=smooth(), VOI=[0, 40] * 3))
        centre = collect(simple.ExtractSubset(Input=smooth(), VOI=[18, 22] * 3))

        def values(blocks):
            return {
                tuple(point): value
                for block in blocks
                for point, value in zip(
                    block.positions.reshape(-1, 3),
                    block.arrays[0]["RTData_filtered"].ravel(),
                    strict=True,
                )
            }

        found, wanted = values(centre), values(expected)
        self.assertEqual(len(found), 5**3)
        np.testing.assert_allclose([*found.values()], [wanted[point] for point in found], rtol=1e-5)

    def test_a_sub_extent_of_a_source_that_ignores_it(self):
        self.allow_warnings("effective width")
        delivery = Delivery("rectilinear")
        expected = serial(create("Convolution", whole(delivery), **BOTH, Units="World"))
        proxy = create("Convolution", source(delivery), **BOTH, Units="World")
        blocks = collect(proxy, extent=[0, 9, 4, 12, 2, 7])
        assert_serial(blocks, part(expected, (slice(3, 13), slice(2, 11), slice(2, 8))))

    def stream(self, proxy, ghosts):
        algorithm, blocks = proxy.GetClientSideObject(), []
        for piece in range(RANKS + 4):
            algorithm.UpdatePiece(piece, RANKS + 4, ghosts)
            blocks += probe.blocks(algorithm.GetOutputDataObject(0))
        self.assertEqual(len(blocks), RANKS + 4)
        return blocks

    def test_streamed_pieces(self):
        for rule, ghosts in (("Reflect", 0), ("Periodic", 1), ("Crop", 2)):
            with self.subTest(rule):
                blocks = self.stream(self.smooth(BoundaryX=rule), ghosts)
                assert_serial(blocks, serial(self.smooth(BoundaryX=rule)), ghosts)

    def test_streamed_pieces_of_a_stretched_grid_and_of_blocks(self):
        self.allow_warnings("effective width")
        container = {"container": "vtkMultiBlockDataSet", "blocks": RANKS + 4}
        for delivery in (Delivery("rectilinear"), Delivery("rectilinear", **container)):
            with self.subTest(delivery.container):
                expected = serial(create("Convolution", whole(delivery), **BOTH, Units="World"))
                proxy = create("Convolution", source(delivery), **BOTH, Units="World")
                assert_serial(self.stream(proxy, 1), expected, 1)
