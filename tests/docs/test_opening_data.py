"""Runs the code blocks of docs/opening-data.md on files with known contents."""

import contextlib
import itertools
import re
import tempfile
from pathlib import Path

import formats
import grids
import numpy as np
import support
from numpy.testing import assert_allclose, assert_array_equal
from paraview import simple
from scipy import ndimage
from scipy.io import netcdf_file

PAGE = (support.ROOT / "docs" / "opening-data.md").read_text(encoding="utf-8")
CODE = {
    section.split("\n")[0]: "".join(re.findall(r"(?s)```python\n(.*?)```", section))
    for section in PAGE.split("\n## ")
}
# support has loaded the plugin, and ParaView takes a second load for an error.
PREAMBLE = re.sub(r"LoadPlugin.*", "", CODE.pop("# Opening your data"))

# Random, and of another size and spacing along each axis, so that any flip or swap shows.
VOLUME = np.random.default_rng(11).integers(0, 1000, (5, 7, 12))
SPACING = (0.25, 0.5, 2)
ORIGIN = (10, 20, 30)


def run(*sections):
    """Runs the sections' code, and gives its variables."""
    names = {}
    exec(PREAMBLE + "".join(CODE[section] for section in sections), names)
    return names


def smoothed(volume, spacing=SPACING):
    """By a Gaussian of one world unit."""
    return ndimage.gaussian_filter(volume.astype(float), 1 / np.array(spacing[::-1]))


def smoothed_around(plane, holes):
    """By a Gaussian of one sample, which ignores the holes and keeps them."""
    sums = [ndimage.gaussian_filter(np.where(holes, 0.0, f), 1) for f in (plane, 1)]
    return np.where(holes, np.nan, sums[0] / sums[1])


def volume_of(grid, name=None):
    return grids.field(grid, name or grid.GetPointData().GetScalars().GetName()).T


def assert_close(got, expected):
    assert_allclose(got, expected, rtol=0, atol=1e-5 * np.nanmax(np.abs(expected)))


class Recipes(support.TestCase):
    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def assert_image(self, source, expected, spacing=SPACING, origin=(0, 0, 0), name=None):
        image = support.output(source)
        assert_close(volume_of(image, name), expected)
        assert_allclose([image.GetSpacing(), image.GetOrigin()], [spacing, origin], rtol=1e-6)

    def test_every_section_has_a_test(self):
        tested = re.findall(r'run\((".*")\)', Path(__file__).read_text(encoding="utf-8"))
        self.assertEqual(set(CODE), set(re.findall(r'"(\w.*?)"', " ".join(tested))))

    def test_netcdf_keeps_coordinates_time_and_both_kinds_of_hole(self):
        axes = {"time": np.arange(5), "lat": [60, 50, 45, 40, 30, 20, 0], "lon": 5 * np.arange(12)}
        units = ["days since 2000-01-01", "degrees_north", "degrees_east"]
        land = VOLUME < 200
        with netcdf_file("ocean.nc", "w") as file:
            for (name, coordinates), unit in zip(axes.items(), units, strict=True):
                file.createDimension(name, len(coordinates))
                file.createVariable(name, "d", (name,))[:] = coordinates
                file.variables[name].units = unit
            for name, fill in ("sst", np.int16(-32767)), ("salinity", np.float32(1e20)):
                variable = file.createVariable(name, fill.dtype, tuple(axes))
                variable[:], variable._FillValue = np.where(land, fill, VOLUME), fill
            sst = file.variables["sst"]
            sst.scale_factor, sst.add_offset = np.float32(0.01), np.float32(273.15)
        expected = smoothed_around(VOLUME[-1], land[-1])

        grid = support.output(run("NetCDF")["smooth"], time=4)
        assert_close(volume_of(grid, "salinity_filtered")[0], expected)
        assert_close(volume_of(grid, "sst_filtered")[0], expected * 0.01 + 273.15)
        saved = simple.NetCDFReader(FileName=["smooth.nc"], SphericalCoordinates=0)
        saved.Dimensions = "(lat, lon)"
        back = support.output(saved)
        assert_close(volume_of(back, "sst")[0], expected * 0.01 + 273.15)
        for x, y, _ in map(grids.coordinates, (grid, back)):
            assert_array_equal(x, axes["lon"])
            assert_array_equal(y, axes["lat"])

    def check_tiff(self):
        names = run("TIFF stacks")
        self.assert_image(names["reader"], VOLUME)
        saved = simple.TIFFSeriesReader(FileNames=["smooth.tiff"])
        self.assert_image(saved, smoothed(VOLUME), spacing=(0.25, 0.5, 0.25))

    def test_tiff_of_many_pages(self):
        formats.write_tiff("stack.tif", VOLUME.astype("<u2"))
        self.check_tiff()

    def test_tiff_of_many_files(self):
        for z, page in enumerate(VOLUME.astype("<f4")):
            formats.write_tiff(f"stack{z:03}.tif", [page])
        self.check_tiff()

    def check_nifti(self, affine, scaled, **fields):
        """`affine` takes (i, j, k, 1) of the file to the world."""
        formats.write_nifti("brain.nii.gz", VOLUME, **fields)
        image = support.output(run("NIfTI")["smooth"])
        points = np.array([image.GetPoint(i) for i in range(VOLUME.size)])
        index = np.linalg.solve(affine[:, :3], (points - affine[:, 3]).T)
        assert_allclose(index, index.round(), atol=1e-4)
        self.assertGreaterEqual(index.round().min(), 0)
        at = tuple(index.round().astype(int)[::-1])
        assert_close(volume_of(image, "signal").ravel(), scaled[at])
        assert_close(volume_of(image, "signal_filtered").ravel(), smoothed(scaled)[at])

        volume, saved = formats.read_nifti("smooth.nii.gz")
        assert_close(volume, smoothed(scaled))
        assert_array_equal(np.sign(saved["qform_sform_codes"]), fields["qform_sform_codes"])
        for name in fields.keys() - {"slope_intercept", "qform_sform_codes"}:
            assert_allclose(saved[name][: len(fields[name])], fields[name], atol=1e-5, err_msg=name)

    def test_nifti_scaled_and_left_handed(self):
        affine = np.array([[-0.25, 0, 0, 10], [0, 0.5, 0, 20], [0, 0, 2, 30]])
        fields = {"qform_sform_codes": (1, 1), "quaternion_offset": (0, 1, 0, *ORIGIN)}
        fields |= {"srows": affine.ravel(), "pixdim": (-1, *SPACING, 1, 1, 1, 1)}
        self.check_nifti(affine, 2 * VOLUME - 1024, slope_intercept=(2, -1024), **fields)

    def test_nifti_unscaled_and_turned_by_a_quaternion(self):
        affine = np.array([[0, 0, 2, 10], [0.25, 0, 0, 20], [0, 0.5, 0, 30]])
        fields = {"qform_sform_codes": (1, 0), "quaternion_offset": (0.5, 0.5, 0.5, *ORIGIN)}
        self.check_nifti(affine, VOLUME, pixdim=(1, *SPACING, 1, 1, 1, 1), **fields)

    def check_nrrd(self, volume, spacing, origin, placement, y_step=1):
        names = run("NRRD")
        self.assert_image(names["reader"], volume[:, ::y_step], spacing, origin)
        expected = smoothed(volume, spacing)
        saved = simple.NrrdReader(FileName="smooth.nrrd")
        left_handed = any(re.search("LAS|left-handed", line) for line in placement)
        self.assert_image(saved, expected[:, :: -1 if left_handed else 1], spacing, origin)
        header, data = Path("smooth.nrrd").read_bytes().split(b"\n\n", 1)
        self.assertLessEqual(set(placement), set(header.decode().split("\n")))
        assert_close(np.frombuffer(data, "<f4").reshape(volume.shape), expected)

    def test_nrrd_with_directions_in_either_hand_and_encoding(self):
        for space, encoding in itertools.product(["LPS", "LAS"], ["raw", "gzip"]):
            placement = [f"space: {space}", "space origin: (10,20,30)"]
            placement += ["space directions: (-0.25,0,0) (0,0,0.5) (0,2,0)"]
            formats.write_nrrd("scan.nrrd", VOLUME, encoding, placement)
            y_step = -1 if (space, encoding) == ("LAS", "raw") else 1
            with self.subTest(space=space, encoding=encoding), support.scratch_pipeline():
                self.check_nrrd(VOLUME, SPACING, ORIGIN, placement, y_step)

    def test_nrrd_of_a_real_scan_with_a_detached_header(self):
        self.allow_warnings("effective width")  # the recipe's sigma is a third of this spacing
        header = Path(support.data_file("headsq/quarter.nhdr"))
        slices = [header.with_suffix(f".{z}") for z in range(1, 94)]
        for path in slices:
            Path(path.name).symlink_to(path.resolve())
        Path("scan.nrrd").write_bytes(header.read_bytes())
        volume = np.array([np.fromfile(path, "<i2").reshape(64, 64) for path in slices])
        placement = ["spacings: 3.2 3.2 1.5", "space: 3D-left-handed"]
        self.check_nrrd(volume, (3.2, 3.2, 1.5), (0, 0, 0), placement, y_step=-1)

    def test_raw_brick_behind_a_header_saved_three_ways(self):
        Path("brick.raw").write_bytes(b"a header" + VOLUME.astype("<u2").tobytes())
        names = run("Raw bricks", "VTK XML")
        self.assert_image(names["reader"], VOLUME, origin=ORIGIN)
        assert_close(np.fromfile("smooth.raw", "<f4").reshape(VOLUME.shape), smoothed(VOLUME))
        self.assert_image(simple.OpenDataFile("smooth.mhd"), smoothed(VOLUME), origin=ORIGIN)
        saved = simple.OpenDataFile("smooth.vti")
        self.assert_image(saved, smoothed(VOLUME), origin=ORIGIN, name="density_filtered")
        self.assertNotIn(b"<AppendedData", Path("smooth.vti").read_bytes())


support.main()
