# RUN: %python %s %t
"""-E, --kernel and @FILE, and a program that is left with no kernel."""

import json
from pathlib import Path

from commands import COMPILERS, compiled, enter_scratch_folder, output_of, refused

enter_scratch_folder()
Path("my include").mkdir()
Path("my include/scale.h").write_text("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define SCALED(x) (x * SCALE)\n")
Path("k.cl").write_text("""#include "scale.h"
kernel void first(global int *p) { *p += SCALED(1) + CHAR_BIT; }
kernel void second(global int *p) { first(p); *p *= 2; }
int elsewhere(void);
#ifdef BROKEN
kernel void third(global int *p) { *p = elsewhere(); }
#endif
""")
VALIDATORS = {"aclspv": "spirv-val --target-env vulkan1.0", "aclbi": "aclbi-dis --check"}
OPTIONS = ["-I", "my include", "-DSCALE=(1 + 2)"]


def kernels(compiler, *words, **options):
    reflection = output_of(compiler, "-o", "k.out", "--reflect", "-", *words, **options)
    return [kernel["name"] for kernel in json.loads(reflection)["kernels"]]


for compiler in COMPILERS:
    whole = compiled(compiler, *OPTIONS, "k.cl")

    text = output_of(compiler, "-E", *OPTIONS, "k.cl")
    assert b"*p += (1 * (1 + 2)) + 8;" in text and b"typedef" not in text and b"third" not in text, text
    assert compiled(compiler, "-Werror", stdin=text) == whole
    refused(compiler, "k.cl:6:.*'elsewhere'", stdin=output_of(compiler, "-E", "-DBROKEN", *OPTIONS, "k.cl"))
    assert b"not C at all" in output_of(compiler, "-E", stdin=b"not C at all")
    refused(compiler, "'scale.h' file not found", "-E", "k.cl")

    assert kernels(compiler, *OPTIONS, "k.cl", "-DBROKEN", "--kernel", "second") == ["second"]
    printed = output_of("aclrun", "k.out", "--global", "1", "--print", "zeros:int:1")
    assert printed.endswith(b": 22\n"), printed
    assert compiled(compiler, *OPTIONS, "k.cl", "-DBROKEN", "--kernel=second", "--kernel", "first") == whole
    refused(compiler, "no kernel 'elsewhere'; the program has first, second", *OPTIONS, "k.cl", "--kernel=elsewhere")
    Path("k.bc").write_bytes(compiled(compiler, *OPTIONS, "k.cl", "--output-format=bc"))
    assert kernels(compiler, "-x", "ir", "k.bc", "--kernel=first") == ["first"]

    Path("outer").write_bytes(b'\xef\xbb\xbf-I "my include" \\\r\n  @inner\r\nk.cl\r\n')
    Path("inner").write_text("-DSCALE='(1 + 2)'")
    assert compiled(compiler, "@outer", "-MF", "k.d") == whole
    assert {"inner", "outer"} <= set(Path("k.d").read_text().split())

    for source in b"", b"int helper(int x) { return x + 1; }":
        assert kernels(compiler, stdin=source) == []
        output_of(*VALIDATORS[compiler].split(), "k.out")
        assert compiled(compiler, "--output-format=h", stdin=source)

Path("itself").write_text("@itself @itself")
refused("aclspv", "limit of 100 files of options", "@itself")
Path("wide").write_text("-w", encoding="utf-16")
refused("aclspv", "'wide' holds a zero byte", "@wide")
refused("aclspv", "cannot read 'absent'", "@absent")
refused("aclspv", "cannot read '@outer'", "--", "@outer")
