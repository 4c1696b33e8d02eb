# RUN: %python %s %t %build
"""An install, once moved, serves CMake, pkg-config and the manual's example."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from commands import enter_scratch_folder, output_of

consumer = Path(__file__).resolve().parent / "Inputs" / "consumer"
enter_scratch_folder()
output_of("cmake", "--install", sys.argv[2], "--prefix", "first")
prefix = Path("first").rename("moved here").resolve()
assert sum(path.lstat().st_size for path in prefix.rglob("*")) < 200e6
for program in os.listdir(prefix / "bin"):
    assert ".SH SYNOPSIS" in (prefix / "share/man/man1" / f"{program}.1").read_text()
for binary in [*(prefix / "bin").iterdir(), prefix / "lib/libaclc.so"]:
    needs = output_of("llvm-readelf", "--needed-libs", binary)
    assert b"LLVM" not in needs and b"clang" not in needs, binary
docs = prefix / "share/doc/aclc"
for page in docs.rglob("*.md"):
    for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), (page, link)


def check_kernels_give(answer):
    output_of("cmake", "--build", "build")
    output_of("build/host")
    for file in ["fill.spv", "fill.bi", "fill_g72.bi", "my project/plain.cl"]:
        expected = str(answer) if file.startswith("fill") else "99"
        printed = output_of(prefix / "bin/aclrun", file, "--global", "1", "--print", "zeros:int:1", "int:2")
        assert printed.decode().split()[-1] == expected, printed


shutil.copytree(consumer, "my project")
Path("my project/plain.cl").write_text("kernel void k(global int *out, int n) { *out = 97 + n; }")
output_of("cmake", "-S", "my project", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
check_kernels_give(42)
assert b"g72" in output_of(prefix / "bin/aclbi-dis", "fill_g72.bi").lower()
assert b"no work to do" in output_of("cmake", "--build", "build")
Path("my project/value.h").write_text("#define VALUE 70\n")
check_kernels_give(72)

flags = output_of("pkg-config", "--cflags", "--libs", "aclc",
                  env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
output_of("cc", docs / "docs/examples/api/describe.c", *shlex.split(flags.decode()), "-o", "describe")
printed = output_of("./describe", env={**os.environ, "LD_LIBRARY_PATH": f"{prefix}/lib"}).decode()
assert "  real* data: set 0, binding 0\n  real factor: push constant at offset 0\nBifrost: " in printed, printed
shutil.rmtree(prefix)
