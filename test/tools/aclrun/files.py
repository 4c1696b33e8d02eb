"""Buffers as raw, .npy and PNG files, and that a failed run changes none of them."""
# RUN: %python %s %t

import os
import struct
import zlib
from pathlib import Path

import numpy as np

from commands import enter_scratch_folder, output_of, run

enter_scratch_folder()
Path("k.cl").write_text("""
kernel void add(global int *out, global const int *in, int n) { out[get_global_id(0)] += in[get_global_id(0)] + n; }
kernel void swap(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = {get_global_id(0), get_global_id(1)};
    write_imagef(out, at, read_imagef(in, at).zyxw);
}
""")
output_of("aclspv", "k.cl", "-o", "k.spv")
ADD = ["aclrun", "k.spv", "--kernel", "add", "--global", "6"]
numbers = np.arange(6, dtype=np.int32).reshape(2, 3)


def refused(message, *words):
    result = run(*words)
    assert result.returncode == 1 and message in result.stderr.decode(), (words, result.stderr)


def png(rows, colour_type, gamma=None, is_interlaced=False):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", rows.shape[1], rows.shape[0], rows.itemsize * 8, colour_type, 0, 0, is_interlaced)
    adam7 = [(0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)]
    passes = [rows[y::dy, x::dx] for y, dy, x, dx in adam7] if is_interlaced else [rows]
    data = zlib.compress(b"".join(b"\0" + row.tobytes() for part in passes for row in part))
    named_gamma = chunk(b"gAMA", struct.pack(">I", gamma)) if gamma else b""
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + named_gamma + chunk(b"IDAT", data) + chunk(b"IEND", b"")


# Raw files, with a name that holds a colon, a space and an accent. A later launch sees an earlier one's output.
numbers.tofile("in")
output_of(*ADD, "out:é: a:24", "in:in", "int:10", "--then", "--global", "6", "out:twice:int:6", "in:é: a", "int:-1")
assert np.fromfile("é: a", np.int32).tolist() == [10, 11, 12, 13, 14, 15]
assert np.fromfile("twice", np.int32).tolist() == [9, 10, 11, 12, 13, 14]
assert output_of(*ADD, "out:/dev/stdout:24", "in:-", "int:0", stdin=numbers.tobytes()) == numbers.tobytes()

# Each repeat starts from the same buffers. A link stays a link, and a file keeps its permissions.
numbers.tofile("both")
os.chmod("both", 0o640)
os.symlink("both", "link")
assert output_of(*ADD, "--repeat", "3", "inout:link", "in:both", "int:0").startswith(b"kernel_ms: ")
assert (np.fromfile("both", np.int32) == numbers.ravel() * 2).all()
assert os.path.islink("link") and os.stat("both").st_mode & 0o777 == 0o640

# NumPy arrays keep their shape and type.
np.save("in.npy", numbers)
output_of(*ADD, "out:out.npy:int:3x2", "in:in.npy", "int:1", "--then", "--global", "6", "inout:in.npy", "in:in",
          "int:0")
assert np.load("out.npy").tolist() == [[1, 2], [3, 4], [5, 6]] and np.load("out.npy").dtype == np.int32
assert np.load("in.npy").tolist() == (numbers * 2).tolist()
for message, array in [("Fortran order", numbers.T), ("little-endian", numbers.astype(">i4")),
                       ("little-endian", ["a"])]:
    np.save("bad.npy", array)
    refused(message, *ADD, "zeros:int:6", "in:bad.npy", "int:0")
Path("bad.npy").write_bytes(Path("in.npy").read_bytes()[:-4])
refused("bad.npy: error: the array's data does not match its shape", *ADD, "zeros:int:6", "in:bad.npy", "int:0")

# Numbers are never read as another type.
SOURCE = ["aclrun", "k.cl", *ADD[2:], "zeros:int:6"]
for name, array in [("double", numbers.astype(float)), ("long", numbers.astype(np.int64))]:
    np.save("bad.npy", array)
    refused(f"in) of add takes int, but bad.npy holds {name}", *SOURCE, "in:bad.npy", "int:0")
refused("n) of add takes int, but was given float", *SOURCE, "in:in", "float:2")
np.savez("several.npz", numbers)
refused(".npz", *SOURCE, "in:several.npz", "int:0")

# A PNG is an image or a buffer of RGBA bytes, as the parameter needs.
colours = np.arange(18, dtype=np.uint8).reshape(2, 3, 3) * 13
Path("in.png").write_bytes(png(colours, 2))
output_of("aclrun", "k.spv", "--kernel", "swap", "--global", "3,2", "in:in.png", "out:out.png:3x2")
output_of(*ADD, "out:raw:24", "in:out.png", "int:0")
assert (np.fromfile("raw", np.uint8).reshape(2, 3, 4) == np.dstack([colours[..., ::-1], np.full((2, 3), 255)])).all()
greys = np.arange(64).reshape(8, 8) * 4
for picture in png(greys.astype("u1"), 0, gamma=100000), png((greys * 257).astype(">u2"), 0, is_interlaced=True):
    Path("grey.png").write_bytes(picture)
    output_of(*ADD[:-1], "64", "out:greys:256", "in:grey.png", "int:0")
    assert (np.fromfile("greys", np.uint8)[::4] == greys.ravel()).all()
    os.remove("greys")
Path("bad.png").write_bytes(png(colours, 2)[:50])
refused("bad.png: error", *ADD, "zeros:int:6", "in:bad.png", "int:0")

# Nothing is written unless everything can be.
before = {path: path.read_bytes() for path in Path().iterdir()}
FIRST = [*ADD, "inout:both", "in:in", "int:1", "--then", "--global", "6"]
refused("takes 4 bytes", *FIRST, "zeros:int:6", "in:in", "long:1")
refused("cannot write 'missing/out'", *FIRST, "out:missing/out:24", "in:in", "int:1")
refused("No space left", *FIRST, "out:/dev/full:24", "in:in", "int:1")
refused("would overwrite the program", *FIRST, "out:./k.spv:24", "in:in", "int:1")
refused("use inout:", *FIRST, "out:in:24", "in:in", "int:1")
refused("use inout:", *ADD, "out:in.npy:int:6", "in:in.npy", "int:1")
assert before == {path: path.read_bytes() for path in Path().iterdir()}
