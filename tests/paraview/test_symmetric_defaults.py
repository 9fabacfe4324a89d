"""Under pvbatch --sym every rank selects the same default arrays, whatever its piece holds."""

import distributed
import support
from distributed import collect
from distributed import source as deliver  # a Programmable Source puts NumPy's names in __main__
from paraview import simple
from pieces import Delivery
from probe import RANK

POINTS, CELLS = ["counts", "f", "holes", "rho", "v"], ["c", "crho", "cv"]


class SymmetricDefaults(support.TestCase):
    def sources(self):
        for delivery in (Delivery(), Delivery(split="first"), Delivery(lacks_f=1)):
            for updated in (False, True):
                proxy = deliver(delivery)
                if updated:
                    proxy.UpdatePipeline()
                yield proxy

    def test_convolution(self):
        for upstream in self.sources():
            proxy = simple.Convolution(Input=upstream)
            self.assertEqual([*proxy.PointDataArrays, *proxy.CellDataArrays], POINTS + CELLS)

    def test_velocity(self):
        for upstream in self.sources():
            self.assertEqual(list(simple.SubfilterStress(Input=upstream).Velocity), ["POINTS", "v"])

    def test_a_kernel_image_on_one_rank(self):
        kernel = deliver(Delivery(shape=(3, 3, 3), split="first"))
        kernel.UpdatePipeline()
        proxy = simple.ConvolutionWithKernelImage(Input=deliver(Delivery()), KernelImage=kernel)
        self.assertEqual(list(proxy.KernelArray), ["POINTS", "counts"])

    def test_a_chain_with_empty_ranks(self):
        first = simple.Convolution(Input=deliver(Delivery(split="first")), MissingValues="Fill")
        second = simple.Convolution(Input=first)
        self.assertCountEqual(second.PointDataArrays, [f"{name}_filtered" for name in POINTS])
        self.assertEqual(["f_filtered_filtered" in b.arrays[0] for b in collect(second)], [True])

    def test_a_choice_on_one_rank_leaves_no_rank_waiting(self):
        choice = {"PointDataArrays": ["f"], "CellDataArrays": []} if RANK == 0 else {}
        upstream = deliver(Delivery())
        upstream.UpdatePipeline()
        proxy = simple.Convolution(Input=upstream, **choice)
        self.assertEqual(list(proxy.PointDataArrays), ["f"] if RANK == 0 else POINTS)


distributed.main()
