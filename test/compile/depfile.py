# RUN: %python %s %t
"""Ninja reads back from the rule the very names that were compiled."""

from pathlib import Path

from commands import enter_scratch_folder, output_of, refused

HEADERS = ["plain.h", "a folder/with space.h", "cost$#1.h", "c:d.h", "é.h"]

enter_scratch_folder()
Path("a folder").mkdir()
for name in HEADERS:
    Path(name).write_text("#pragma once\n")
Path("k.cl").write_text("".join(f'#include "{name}"\n' for name in 2 * HEADERS) +
                        'constant char data[] = {\n#embed "data.bin"\n};\nkernel void k(void) {}\n')
Path("data.bin").write_text("x")
Path("build.ninja").write_text("rule cl\n  command = aclspv $in -o $out -MD\n  depfile = k.d\n  deps = gcc\n"
                               "build k.spv: cl k.cl\n")
output_of("ninja")
listed = output_of("ninja", "-t", "deps").decode().strip().splitlines()[1:]
names = [*HEADERS, "k.cl", "data.bin"]
assert sorted(Path(line.strip()).resolve() for line in listed) == sorted(Path(name).resolve() for name in names), listed

Path("small.cl").write_text('#include "plain.h"\nkernel void k(void) {}\n')
rule = output_of("aclbi", "small.cl", "-MF", "-", "-MT", "my target")
assert rule == b"my\\ target: \\\n  ./plain.h \\\n  small.cl\n"
Path("two\nlines.cl").write_text("kernel void k(void) {}\n")
refused("aclspv", "holds a line break", "two\nlines.cl", "-MD")
