"""Writes and reads small TIFF, NIfTI and NRRD files without VTK. Volumes are indexed [z, y, x]."""

import gzip
import struct
from pathlib import Path

import numpy as np


def write_tiff(path, pages):
    """Each page is a directory of tags, then one strip with the top row first."""
    data = b"II*\0" + struct.pack("<I", 8)
    for number, page in enumerate(pages, 1):
        tags = {256: page.shape[1], 257: page.shape[0], 258: 8 * page.itemsize, 259: 1, 262: 1}
        tags |= {273: 0, 277: 1, 278: page.shape[0], 279: page.nbytes}
        tags[339] = {"u": 1, "i": 2, "f": 3}[page.dtype.kind]
        tags[273] = len(data) + 2 + 12 * len(tags) + 4
        data += struct.pack("<H", len(tags))
        data += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
        data += struct.pack("<I", tags[273] + page.nbytes if number < len(pages) else 0)
        data += page.tobytes()
    Path(path).write_bytes(data)


# The offset and the layout of the NIfTI-1 header's fields.
NIFTI = {
    "sizeof_hdr": (0, "<i"),
    "dim": (40, "<8h"),
    "datatype_bitpix": (70, "<2h"),
    "pixdim": (76, "<8f"),
    "vox_offset": (108, "<f"),
    "slope_intercept": (112, "<2f"),
    "qform_sform_codes": (252, "<2h"),
    "quaternion_offset": (256, "<6f"),
    "srows": (280, "<12f"),
    "magic": (344, "4s"),
}


def write_nifti(path, volume, **fields):
    """Gzipped, as 16-bit integers."""
    fields |= {"sizeof_hdr": [348], "dim": [3, *volume.shape[::-1], 1, 1, 1, 1]}
    fields |= {"datatype_bitpix": [4, 16], "vox_offset": [352], "magic": [b"n+1"]}
    header = bytearray(352)
    for name, values in fields.items():
        struct.pack_into(NIFTI[name][1], header, NIFTI[name][0], *values)
    Path(path).write_bytes(gzip.compress(header + volume.astype("<i2").tobytes()))


def read_nifti(path):
    """The scaled volume and the header's fields, of a gzipped file of reals."""
    data = gzip.decompress(Path(path).read_bytes())
    fields = {name: struct.unpack_from(form, data, at) for name, (at, form) in NIFTI.items()}
    dtype = {16: "<f4", 64: "<f8"}[fields["datatype_bitpix"][0]]
    volume = np.frombuffer(data[int(fields["vox_offset"][0]) :], dtype)
    slope, intercept = fields["slope_intercept"]
    return (volume * slope + intercept if slope else volume).reshape(fields["dim"][3:0:-1]), fields


def write_nrrd(path, volume, encoding, placement):
    """As 16-bit integers, with the header lines of `placement`."""
    sizes = " ".join(map(str, volume.shape[::-1]))
    lines = ["NRRD0004", "type: short", "dimension: 3", f"sizes: {sizes}", *placement]
    lines += ["endian: little", f"encoding: {encoding}", "\n"]
    data = volume.astype("<i2").tobytes()
    data = gzip.compress(data) if encoding == "gzip" else data
    Path(path).write_bytes("\n".join(lines).encode() + data)
