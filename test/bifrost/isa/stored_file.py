# A .bi of format version 1 still runs, and any damage to it is refused by name.
# RUN: %python %s %S/Inputs/version1.bi %t

import re
import struct
import subprocess
import sys
from pathlib import Path

stored, folder = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
out, texel = folder / "out", folder / "texel"

table = struct.pack("<150i", *range(0, 15000, 100)).hex()
printed = subprocess.check_output(
    ["aclrun", stored, "--kernel", "mix", "--global", "4", "--offset", "2", f"out:{out}:16", "local:16", "char:-1",
     f"hex:{table}", "--profile",
     "--then", "--kernel", "paint", "--global", "1", f"image2d:r:float:1x1:out:{texel}",
     "image2d:r:float:2x1:values:float:1,2", "sampler:clamp_to_edge,linear"], text=True)
assert struct.unpack("<4i", out.read_bytes()) == (14900 + 13 + 40, 14800 + 11 + 40, 14700 + 7 + 40, 14600 + 5 + 40)
assert struct.unpack("<f", texel.read_bytes()) == (3.5,)
assert "the image is 2 wide\n" in printed and re.search(r"version1.cl\n.* 3 +16 ", printed), printed

CHECKSUM, VERSION = 36, 72
original = stored.read_bytes()


def refusal(data):
    damaged = folder / "damaged.bi"
    damaged.write_bytes(data)
    result = subprocess.run(["aclbi-dis", damaged], capture_output=True, text=True)
    assert result.returncode == 1 and "damaged.bi" in result.stderr and not result.stdout, result
    return result.stderr


def with_word(offset, value):
    """The file with one word changed, and a checksum that hides it."""
    data = bytearray(original)
    struct.pack_into("<I", data, offset, value)
    checksum = 0x811c9dc5
    for byte in data[:CHECKSUM] + data[CHECKSUM + 4:]:
        checksum = (checksum ^ byte) * 0x01000193 % 2**32
    struct.pack_into("<I", data, CHECKSUM, checksum)
    return data


for size in [0, 3, 60, 80, len(original) // 2, len(original) - 1]:
    refusal(original[:size])
for position in range(0, len(original), len(original) // 40):
    refusal(original[:position] + bytes([original[position] ^ 0x10]) + original[position + 1:])
assert "format version 99, but this release reads only up to" in refusal(with_word(VERSION, 99))
assert "unknown GPU" in refusal(with_word(VERSION + 4, 0x1234))
assert "a list is longer than its note" in refusal(with_word(VERSION + 12, 0xffffffff))
