"""Masks, weights, stretched grids and the other filters, across ranks."""

import distributed
import numpy as np
import pieces
import probe
import reference_kernels
from distributed import assert_serial, collect, create, serial, source, whole
from halos import BOTH
from paraview import simple
from pieces import Delivery
from probe import RANKS
from scipy import signal


class Science(distributed.TestCase):
    def test_missing_values(self):
        for mode in ("Ignore", "Fill"):
            with self.subTest(mode):
                self.check(Delivery(), PointDataArrays=["holes"], MissingValues=mode)

    def test_propagated_nan_gives_one_warning_for_all_ranks(self):
        with self.assert_one_warning("missing values"):
            collect(create("Convolution", source(Delivery()), PointDataArrays=["holes"]))

    def test_blanks_on_one_rank_count_on_all(self):
        self.check(Delivery(blanked=True), **BOTH, BoundaryX="Periodic")
        self.check(Delivery(blanked=True, ghosts=1), **BOTH, Kernel="Sphere", Width=[5, 5, 5])

    def test_weights(self):
        self.check(Delivery(), PointDataArrays=["f", "v"], WeightArray=["POINTS", "rho"])
        self.check(
            Delivery(), CellDataArrays=["c"], WeightArray=["CELLS", "crho"], Kernel="Low Pass"
        )

    def test_variance(self):
        self.check(Delivery(), **BOTH, ComputeVariance=1, BoundaryX="Periodic")
        masked = {"WeightArray": ["POINTS", "rho"], "MissingValues": "Fill", "ComputeVariance": 1}
        self.check(Delivery(blanked=True), PointDataArrays=["holes", "v"], **masked)

    def test_world_units_on_a_stretched_grid(self):
        self.allow_warnings("effective width")
        for rule, order in (("Periodic", 0), ("Reflect", 1)):
            with self.subTest(rule):
                settings = {"Units": "World", "BoundaryX": rule, "DerivativeOrder": [order, 0, 0]}
                self.check(Delivery("rectilinear"), **BOTH, **settings)

    def test_a_crop_that_only_the_coordinates_tell(self):
        self.allow_warnings("effective width")
        settings = {"Units": "World", "Sigma": [1, 1, 0.25], "BoundaryZ": "Crop"}
        self.check(Delivery("rectilinear"), ghosts=1, **BOTH, **settings)

    def test_that_crop_is_announced_to_writers_once_the_input_is_there(self):
        upstream = source(Delivery("rectilinear", split="slabs"))
        upstream.UpdatePipeline()
        settings = {"Units": "World", "Sigma": [1, 1, 0.25], "BoundaryZ": "Crop"}
        algorithm = create("Convolution", upstream, **BOTH, **settings).GetClientSideObject()
        algorithm.UpdateInformation()
        extent = algorithm.GetOutputInformation(0).Get(pieces.Keys.WHOLE_EXTENT())
        self.assertEqual(extent, (-3, 14, 2, 16, 2, 10))

    def test_a_kernel_image_reaches_every_rank(self):
        name = "ConvolutionWithKernelImage"
        for split, array in (("blocks", ["POINTS", "f"]), ("first", ["CELLS", "c"])):
            with self.subTest(split):
                kernel = Delivery(shape=(5, 4, 3), split=split)
                settings = {**BOTH, "KernelArray": array, "BoundaryX": "Crop"}
                twin = create(name, whole(Delivery()), KernelImage=whole(kernel), **settings)
                proxy = create(name, source(Delivery()), KernelImage=source(kernel), **settings)
                assert_serial(collect(proxy), serial(twin))

    def test_subfilter_stress(self):
        favre = {"Velocity": ["POINTS", "v"], "Density": ["POINTS", "rho"], "BoundaryX": "Periodic"}
        self.check(Delivery(), "SubfilterStress", **favre)
        self.check(Delivery("rectilinear", split="uneven"), "SubfilterStress", ghosts=1, **favre)
        self.check(
            Delivery(blanked=True), "SubfilterStress", Velocity=["CELLS", "cv"], BoundaryY="Crop"
        )
        scalars = {"VelocityX": ["POINTS", "f"], "VelocityZ": ["POINTS", "counts"]}
        self.check(Delivery(), "SubfilterStress", VelocityMode="Components", **scalars)

    def test_the_favre_filter_is_right_beside_a_halo(self):
        for cuts in ((1, 2), (1, 3), (2, 3), (0, 1)):
            script = f"""import grids, probe
cuts = [0, *{cuts}][:probe.RANKS] + [3] * probe.RANKS
begin, end = cuts[probe.RANK : probe.RANK + 2]
arrays = {{"rho": [1.0, 1.0, 2.0], "u": [0.0, 3.0, 6.0]}}
if begin < end:
    fields = {{name: grids.row(values[begin:end]) for name, values in arrays.items()}}
    self.GetOutputDataObject(0).ShallowCopy(grids.image(fields, start=(begin, 0, 0)))"""
            row = simple.ProgrammableSource(OutputDataSetType="vtkImageData", Script=script)
            flow = {"VelocityX": ["POINTS", "u"], "Density": ["POINTS", "rho"]}
            blocks = collect(
                create("SubfilterStress", row, VelocityMode="Components", Kernel="Box", **flow)
            )
            for name, centre in (("velocity_filtered", 3.75), ("velocity_stress", 8.25)):
                values = np.concatenate([block.arrays[0][name][:, 0, 0, 0] for block in blocks])
                self.assertAlmostEqual(values[1], centre, 12, cuts)


class SciberQuest(distributed.TestCase):
    def test_results_names_and_copied_arrays_are_the_serial_ones(self):
        arrays = {"Arrays": ["f", "v"], "Arraystocopy": ["counts"], "ComputeResidual": 1}
        for kind in ("image", "rectilinear"):
            with self.subTest(kind):
                self.check(Delivery(kind, split="slabs"), "SQKernelConvolution", Width=7, **arrays)

    def test_each_kernel_in_3d_and_each_plane_meets_its_formula(self):
        kinds = ("Gaussian", "L.O.G.", "Constant")
        for shape in ((42, 41, 40), (45, 42, 1), (45, 1, 42), (1, 45, 42)):
            ghosts = simple.SQImageGhosts(Input=source(Delivery(shape=shape)))
            proxy = create("SQKernelConvolution", ghosts, Arrays=["f"])
            widths = range(3, 41, 2) if RANKS == 3 else (3, 39)
            for kind, width in ((kind, width) for kind in kinds for width in widths):
                with self.subTest(shape=shape, kind=kind, width=width):
                    proxy.KernelType, proxy.Width = kind, width
                    self.assert_formula(collect(proxy), shape, kind, width)

    @staticmethod
    def assert_formula(blocks, shape, kind, width):
        field = pieces.fields(shape, False)["f"]
        weights = reference_kernels.sciberquest(kind, width, shape)
        values = signal.fftconvolve(field.astype(float), weights, "valid").astype(np.float32)
        first = pieces.START + np.array(weights.shape) // 2
        indices = np.indices(values.shape).transpose(1, 2, 3, 0) + first
        expected = probe.Block(indices * pieces.SPACING + pieces.ORIGIN, ({"f": values}, {}))
        assert_serial(blocks, expected, tolerance=1e-5 * abs(weights).sum() * abs(field).max())
