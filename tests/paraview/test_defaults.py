"""Which arrays a new filter selects."""

import grids
import numpy as np
import support
from paraview import simple
from scipy import ndimage

SHAPE = (9, 8, 7)


def noise(*components):
    return np.random.default_rng(len(components)).normal(size=(*SHAPE, *components))


def scalars(*names):
    return grids.image({name: noise() + i for i, name in enumerate(names)})


def active(proxy):
    return support.output(proxy).GetPointData().GetScalars().GetName()


class Chains(support.TestCase):
    def test_a_second_convolution_goes_on_from_the_first_result(self):
        impulse = grids.row(np.arange(41) == 20, dtype=float)
        once = ndimage.gaussian_filter1d(impulse, 2, axis=0)
        first = support.create("Convolution", grids.image({"f": impulse}), Sigma=[2, 2, 2])
        second = simple.Convolution(Input=first)
        output = support.output(second)
        np.testing.assert_allclose(grids.field(output, "f_filtered"), once, atol=1e-13)
        twice = ndimage.gaussian_filter1d(once, 1, axis=0)
        np.testing.assert_allclose(grids.field(output, active(second)), twice, atol=1e-13)
        self.assertEqual(active(simple.Convolution(Input=second)), "f" + "_filtered" * 3)

    def test_no_result_of_either_filter_is_replaced(self):
        kernel = {"KernelImage": support.source(grids.image({"w": grids.row([1.0, 2.0, 1.0])}))}
        extras = {"ComputeResidual": 1, "ComputeVariance": 1}
        cells = {"c": noise()[1:, 1:, 1:]}
        for name, inputs in (("Convolution", {}), ("ConvolutionWithKernelImage", kernel)):
            for suffix in ("_filtered", "_smooth"):
                grid = grids.image({"a": noise(), "b": noise(3)}, cells)
                first = support.create("Convolution", grid, ResultSuffix=suffix, **extras)
                second = getattr(simple, name)(Input=first, **inputs, **extras)
                before, after = support.output(first), support.output(second)
                for on_cells in (False, True):
                    for array in grids.names(before, on_cells):
                        np.testing.assert_array_equal(
                            grids.field(after, array, on_cells),
                            grids.field(before, array, on_cells),
                        )
                self.assertEqual(active(second), f"a{suffix}_filtered")
                self.assertIn(f"c{suffix}_filtered", grids.names(after, cells=True))

    def test_the_chain_of_the_active_result_stays_active(self):
        first = support.create("Convolution", scalars("a", "b", "c"), PointDataArrays=["c", "b"])
        second = simple.Convolution(Input=first)
        self.assertEqual(list(second.PointDataArrays), ["c_filtered", "b_filtered", "a"])
        self.assertEqual(active(second), "c_filtered_filtered")

    def test_results_are_known_by_name_in_a_saved_file(self):
        proxy = support.create("Convolution", scalars("a", "f", "f_filtered"))
        self.assertEqual(list(proxy.PointDataArrays), ["f_filtered", "a"])

    def test_an_array_stays_selected_where_its_result_replaces_no_other(self):
        first = support.create("Convolution", scalars("f"))
        for suffix in ("_wide", ""):
            second = simple.Convolution(Input=first, ResultSuffix=suffix)
            self.assertCountEqual(second.PointDataArrays, ["f", "f_filtered"])

    def test_stress_and_convolution_go_on_from_each_other(self):
        for components in (2, 3):
            grid = grids.image({"u": noise(components)[:, :, :1]})
            stress = simple.SubfilterStress(Input=support.create("Convolution", grid))
            self.assertEqual(stress.Velocity[1], "u_filtered")
        smooth = simple.Convolution(Input=support.create("SubfilterStress", grid))
        self.assertEqual(active(smooth), "u_filtered_filtered")


class Velocity(support.TestCase):
    def test_a_reader_that_was_never_updated(self):
        reader = simple.OpenDataFile(str(support.ROOT / "data" / "turbulence.vti"))
        output = support.output(simple.SubfilterStress(Input=reader))
        self.assertIn("velocity_stress", grids.names(output))

    def test_the_active_vectors_then_a_usual_name_then_the_first(self):
        for names, vectors, expected in (
            (["B", "u", "w"], "w", "w"),
            (["B", "u", "w"], None, "u"),
            (["B", "V", "Velocity"], None, "Velocity"),
            (["w", "B"], None, "B"),
        ):
            for cells in (False, True):
                arrays = {"A": noise(), **{name: noise(3) for name in names}}
                grid = grids.image(cells=arrays) if cells else grids.image(arrays)
                grids.attributes(grid, cells).SetActiveVectors(vectors)
                stress = support.create("SubfilterStress", grid)
                self.assertEqual(list(stress.Velocity), ["CELLS" if cells else "POINTS", expected])
                self.assertIn(f"{expected}_stress", grids.names(support.output(stress), cells))

    def test_an_input_that_is_set_later(self):
        source = support.source(grids.image({"u": noise(3)}))
        stress = simple.SubfilterStress(Input=support.source(scalars("f")))
        stress.Input = source
        self.assertEqual(list(stress.Velocity), ["POINTS", "u"])

    def test_a_choice_stays(self):
        source = support.source(grids.image({"B": noise(3), "u": noise(3)}))
        self.assertEqual(simple.SubfilterStress(Input=source, Velocity="B").Velocity[1], "B")


support.main()
