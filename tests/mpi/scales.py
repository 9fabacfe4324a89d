"""The Spectral Cutoff, sweeps and two-field terms, across ranks."""

import distributed
import flows
import grids
import numpy as np
import spectra
import support
from distributed import assert_serial, collect, create, serial, source, whole
from flows import PERIODIC
from halos import BOTH
from paraview import simple
from pieces import Delivery
from probe import RANKS

MULTIBLOCK = "vtkMultiBlockDataSet"
CUTOFF = {"Kernel": "Spectral Cutoff"}
FAVRE = {"Velocity": ["POINTS", "v"], "Density": ["POINTS", "rho"]}


def in_slabs(field, spacing=1):
    """A source of the field that an expression gives, cut along x."""
    script = f"""import flows, grids, numpy as np, probe
field = {field}
begin, end = np.linspace(0, len(field) - 1, probe.RANKS + 1).astype(int)[probe.RANK :][:2]
arrays = {{"u": field[begin : end + 1]}}
piece = grids.image(arrays, spacing=[{spacing}] * 3, start=(int(begin), 0, 0))
self.GetOutputDataObject(0).ShallowCopy(piece)"""
    return simple.ProgrammableSource(OutputDataSetType="vtkImageData", Script=script)


class Scales(distributed.TestCase):
    def sweep(self, upstream, **settings):
        """Rank 0's table, on every rank."""
        proxy = create("ScaleSweep", upstream, **settings)
        tables = collect(proxy, read="spectra.tables")
        self.assertEqual(
            [len(table["width"]) > 0 for table in tables], [r == 0 for r in range(RANKS)]
        )
        return tables[0]

    def serial_sweep(self, upstream, **settings):
        algorithm = create("ScaleSweep", upstream, **settings).GetClientSideObject()
        algorithm.UpdatePiece(0, 1, 0)
        return spectra.table(algorithm.GetOutputDataObject(0))

    def test_two_sines_cut_between_them_leave_the_longer(self):
        line = "np.arange(32) * np.pi / 16"
        upstream = in_slabs(
            f"np.tile(grids.row(np.sin(2 * {line}) + np.sin(6 * {line})), (1, 9, 5))", np.pi / 16
        )
        settings = {"Width": [np.pi / 4] * 3, "Units": "World", **CUTOFF, **PERIODIC}
        blocks = collect(create("Convolution", upstream, PointDataArrays=["u"], **settings))
        self.assertEqual(len(blocks), RANKS)
        for block in blocks:
            np.testing.assert_allclose(
                block.arrays[0]["u_filtered"], np.sin(2 * block.positions[..., 0]), 0, 1e-13
            )

    def test_the_cutoff_on_any_delivery(self):
        stress = {
            "SecondField": ["POINTS", "f"],
            "StrainOrder": 6,
            "BoundaryZ": "Periodic",
            **FAVRE,
        }
        for delivery, name, ghosts, settings in (
            (Delivery(ghosts=2, stale=True), "Convolution", 1, {**BOTH, **PERIODIC}),
            (Delivery(split="uneven", soa=True), "SubfilterStress", 0, stress),
            (
                Delivery(container=MULTIBLOCK, local=True),
                "Convolution",
                0,
                {**BOTH, "Width": [2, 0, 9]},
            ),
            (
                Delivery(shape=(9, 2, 2), split="first"),
                "Convolution",
                0,
                {**BOTH, "ComputeResidual": 1},
            ),
            (Delivery(shape=(30, 1, 1), split="slabs"), "SubfilterStress", 0, FAVRE),
        ):
            with self.subTest(delivery):
                wanted = serial(create(name, whole(delivery), **CUTOFF, **settings))
                blocks = collect(create(name, source(delivery), **CUTOFF, **settings), ghosts)
                assert_serial(
                    blocks, wanted, ghosts * (RANKS > 1), unchecked=("f", "c"), tolerance=1e-5
                )

    def test_a_nan_on_one_rank_ends_the_cutoff_on_all(self):
        upstream = in_slabs("np.where(np.arange(720) == 719, np.nan, 1).reshape(10, 9, 8)")
        with self.assert_one_error("NaN.*Spectral Cutoff"):
            collect(create("Convolution", upstream, PointDataArrays=["u"], **CUTOFF))

    def test_the_second_field_and_higher_strains_keep_their_bits(self):
        settings = {"SecondField": ["POINTS", "f"], "StrainOrder": 6, "ComputeStrain": 1, **FAVRE}
        self.check(Delivery("rectilinear"), "SubfilterStress", BoundaryY="Periodic", **settings)

    def test_a_sweep_has_the_serial_bits_on_any_delivery(self):
        cells = {"Velocity": ["CELLS", "cv"], "ProfileAxis": "X"}
        for delivery, settings in (
            (Delivery(ghosts=1, blanked=True), {**FAVRE, "BoundaryZ": "Periodic Shared End"}),
            (Delivery("rectilinear", split="uneven"), {**cells, "BoundaryY": "Crop"}),
            (Delivery(split="replicated"), {**FAVRE, "ProfileAxis": "Z", "StrainOrder": 4}),
            (Delivery(container=MULTIBLOCK, local=True), {**FAVRE, "ProfileAxis": "Y"}),
            (Delivery("curvilinear"), {"Velocity": ["POINTS", "v"], "Units": "World"}),
        ):
            with self.subTest(delivery):
                self.allow_warnings("reaches no neighbour")
                np.testing.assert_equal(
                    self.sweep(source(delivery), **settings),
                    self.serial_sweep(whole(delivery), **settings),
                )

    def test_taylor_green(self):
        settings = {"Widths": np.geomspace(1, 2, 12).tolist(), "Units": "World", "Truncate": 7}
        upstream = in_slabs("flows.taylor_green()", np.pi / 12)
        flows.assert_taylor_green(
            self.sweep(upstream, Velocity=["POINTS", "u"], **settings, **PERIODIC)
        )

    def test_a_kolmogorov_field_gives_its_slope(self):
        settings = {
            "Widths": flows.KOLMOGOROV_WIDTHS["Spectral Cutoff"].tolist(),
            **CUTOFF,
            **PERIODIC,
        }
        flows.assert_kolmogorov(
            self.sweep(in_slabs("flows.kolmogorov()"), Velocity=["POINTS", "u"], **settings)
        )

    def test_the_dns_plane(self):
        reader = simple.NetCDFReader(
            FileName=[support.data_file("example_data_HIT.nc")], SphericalCoordinates=0
        )
        arrays = {f"Velocity{a.upper()}": ["POINTS", f"velocity_{a}"] for a in "xyz"}
        settings = {"VelocityMode": "Components", "Widths": [2, 5, 20], **arrays, **PERIODIC}
        tables = {
            kernel: self.sweep(reader, Kernel=kernel, **settings)
            for kernel in ("Gaussian", "Spectral Cutoff")
        }
        reader.GetClientSideObject().UpdatePiece(0, 1, 0)
        plane = reader.GetClientSideObject().GetOutputDataObject(0)
        u = np.stack([grids.field(plane, name) for _, name in arrays.values()], 3)
        for kernel, found in tables.items():
            flows.assert_periodic(found, kernel, u, spacing=plane.GetSpacing())
