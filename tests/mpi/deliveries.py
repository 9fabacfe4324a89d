"""Every way in which ParaView's sources and readers deliver a grid to the ranks."""

import os
import shutil
from pathlib import Path

import distributed
import grids
import numpy as np
import pieces
import probe
from distributed import assert_serial, collect, create, serial
from halos import BOTH
from paraview import servermanager, simple
from pieces import Delivery
from probe import RANK, RANKS
from vtkmodules import vtkIOLegacy, vtkIOXML
from vtkmodules.vtkCommonDataModel import vtkMultiBlockDataSet

WAVE = {"PointDataArrays": ["RTData"]}


class Sources(distributed.TestCase):
    def test_stored_ghosts_get_right_results_even_from_stale_values(self):
        for layers in (1, 5):
            with self.subTest(layers):
                self.check(Delivery(ghosts=layers, stale=True), **BOTH, BoundaryY="Periodic")
        self.check(Delivery(ghosts=2), **BOTH, BoundaryX="Crop")

    def test_a_grid_on_every_rank_needs_no_exchange(self):
        proxy = self.check(Delivery(split="replicated"), **BOTH)
        self.assertEqual({line["sent"] for line in distributed.report(proxy)}, {"0 bytes"})

    def test_all_on_the_first_rank(self):
        self.check(Delivery(split="first"), **BOTH, BoundaryZ="Crop")

    def test_the_whole_extent_may_be_absent_or_each_ranks_own(self):
        for whole_extent in ("own", "none"):
            for rule in ("Periodic", "Crop"):
                with self.subTest(whole_extent=whole_extent, rule=rule):
                    self.check(Delivery(whole_extent=whole_extent), **BOTH, BoundaryX=rule)

    def test_pieces_may_have_their_own_origins_or_coordinates(self):
        for kind in ("image", "rectilinear"):
            with self.subTest(kind):
                self.check(Delivery(kind, whole_extent="none", local=True), **BOTH)

    def test_a_wavelet_and_a_calculator_after_it(self):
        def pipeline():
            doubled = simple.Calculator(Input=simple.Wavelet(), Function="2*RTData")
            return create("Convolution", doubled, PointDataArrays=["Result"], BoundaryX="Periodic")

        assert_serial(collect(pipeline()), serial(pipeline()))

    def test_a_resampled_image_with_blanks(self):
        box = {"UseInputBounds": 0, "SamplingBounds": [-12, 12, -12, 12, -8, 8]}
        resampled = simple.ResampleToImage(
            Input=simple.Wavelet(), SamplingDimensions=[13, 13, 9], **box
        )
        shape = probe.Block(np.indices((13, 13, 9)).transpose(1, 2, 3, 0) * 2.0 - (12, 12, 8), ())
        values, flags = np.zeros((13, 13, 9), np.float32), np.zeros((13, 13, 9), np.uint8)
        for block in collect(resampled):
            values[distributed.window(block, shape)] = block.arrays[0]["RTData"]
            flags[distributed.window(block, shape)] = block.arrays[0][pieces.GHOSTS]
        self.assertTrue((flags & pieces.HIDDEN[0]).any())
        joined = grids.image({"RTData": values, pieces.GHOSTS: flags & pieces.HIDDEN[0]})
        expected = serial(create("Convolution", distributed.local(joined), **WAVE))
        for block in collect(create("Convolution", resampled, **WAVE)):
            wanted = expected.arrays[0]["RTData_filtered"][distributed.window(block, shape)]
            np.testing.assert_array_equal(block.arrays[0]["RTData_filtered"], wanted)


def _write(writer, data, path):
    writer.SetFileName(str(path))
    writer.SetInputData(data)
    if writer.IsA("vtkDataWriter"):
        writer.SetFileTypeToBinary()
    else:
        writer.SetDataModeToBinary()
    writer.Write()


def _write_parallel_image(folder):
    entries = []
    for piece in range(5):
        part = pieces.grid(Delivery(), pieces.box(Delivery(), piece, 5))
        _write(vtkIOXML.vtkXMLImageDataWriter(), part, folder / f"{piece}.vti")
        entries.append(f'<Piece Extent="{_words(part.GetExtent())}" Source="{piece}.vti"/>')
    grid = pieces.grid(Delivery())
    for tag, cells in (("PPointData", False), ("PCellData", True)):
        arrays = "".join(
            f'<PDataArray type="{field.dtype.name.title()}" Name="{name}"'
            f' NumberOfComponents="{field[0, 0, 0].size}"/>'
            for name, field in pieces.fields(Delivery().shape, cells).items()
        )
        entries.append(f"<{tag}>{arrays}</{tag}>")
    (folder / "grid.pvti").write_text(
        f'<VTKFile type="PImageData"><PImageData WholeExtent="{_words(grid.GetExtent())}"'
        f' Origin="{_words(pieces.ORIGIN)}" Spacing="{_words(pieces.SPACING)}" GhostLevel="0">'
        f"{''.join(entries)}</PImageData></VTKFile>"
    )


def _words(numbers):
    return " ".join(map(str, numbers))


def _write_files(folder):
    folder.mkdir(exist_ok=True)
    _write(vtkIOXML.vtkXMLImageDataWriter(), pieces.grid(Delivery()), folder / "grid.vti")
    rectilinear = pieces.grid(Delivery("rectilinear"))
    _write(vtkIOLegacy.vtkRectilinearGridWriter(), rectilinear, folder / "grid.vtk")
    pieces.fields(Delivery().shape, False)["f"].T.tofile(folder / "grid.raw")
    _write_parallel_image(folder)
    stored, blocks = Delivery(ghosts=1), vtkMultiBlockDataSet()
    for i in range(5):
        blocks.SetBlock(i, pieces.grid(stored, pieces.box(stored, i, 5)))
    _write(vtkIOXML.vtkXMLMultiBlockDataWriter(), blocks, folder / "grid.vtm")


def _meet():
    if servermanager.vtkProcessModule.GetSymmetricMPIMode():
        probe.CONTROLLER.Barrier()


class Readers(distributed.TestCase):
    folder = Path(f"files-{os.getppid()}").resolve()  # the launcher is every rank's parent

    @classmethod
    def setUpClass(cls):
        if RANK == 0:
            _write_files(cls.folder)
            cls.addClassCleanup(shutil.rmtree, cls.folder)
        _meet()
        cls.addClassCleanup(_meet)

    def check_reader(self, reader, file, kind="image"):
        expected = serial(create("Convolution", distributed.whole(Delivery(kind)), **BOTH))
        proxy = create("Convolution", reader(**file), **BOTH)
        assert_serial(collect(proxy), expected)
        assert_serial(collect(proxy, ghosts=2), expected, ghosts=2 if RANKS > 1 else 0)

    def test_xml_image(self):
        self.check_reader(simple.XMLImageDataReader, {"FileName": str(self.folder / "grid.vti")})

    def test_xml_image_in_pieces(self):
        file = {"FileName": str(self.folder / "grid.pvti")}
        self.check_reader(simple.XMLPartitionedImageDataReader, file)

    def test_xml_multiblock_with_stored_ghosts(self):
        file = {"FileName": str(self.folder / "grid.vtm")}
        self.check_reader(simple.XMLMultiBlockDataReader, file)

    def test_legacy_file(self):
        file = {"FileNames": str(self.folder / "grid.vtk")}
        self.check_reader(simple.LegacyVTKReader, file, "rectilinear")

    def test_raw_file_which_is_not_read_again_for_a_new_sigma(self):
        field = pieces.fields(Delivery().shape, False)["f"]
        reader = simple.ImageReader(
            FileNames=[str(self.folder / "grid.raw")],
            DataScalarType="float",
            DataByteOrder="LittleEndian",
            DataExtent=[i for n in field.shape for i in (0, n - 1)],
            ScalarArrayName="f",
        )
        reads = []
        reader.GetClientSideObject().AddObserver("StartEvent", lambda *_: reads.append(1))
        proxy = create("Convolution", reader, PointDataArrays=["f"])
        twin = create(
            "Convolution", distributed.local(grids.image({"f": field})), PointDataArrays=["f"]
        )
        for sigma in (1, 3, 0.5):
            proxy.Sigma = twin.Sigma = [sigma] * 3
            assert_serial(collect(proxy), serial(twin))
        self.assertEqual(len(reads), 1)
