# RUN: %python %s %t
"""What the options do that no other test gives a meaning to."""

import json
import re
from pathlib import Path

import numpy as np

from commands import COMPILERS, compiled, enter_scratch_folder, output_of, refused

enter_scratch_folder()


def kernel(body, parameters="global float *p"):
    return f"kernel void k({parameters}) {{ {body} }}".encode()


def assembly(options, source, compiler="aclspv"):
    return output_of(compiler, "-S", *options.split(), stdin=source).decode()


def reflection(options, source):
    return json.loads(output_of("aclspv", "-o", "k.spv", "--reflect", "-", *options.split(), stdin=source))


def results(compiler, options, source, values, launch="--global 1"):
    Path("k.out").write_bytes(compiled(compiler, *options.split(), stdin=source))
    np.float32(values).tofile("data")
    output_of("aclrun", "k.out", *launch.split(), "inout:data")
    return np.fromfile("data", np.float32)


Path("first.h").write_text("#define VALUE 3\n")
Path("second.h").write_text("constant uint2 pair = (uint2)(VALUE, 4);\n")
MATH = kernel("p[0] = sin(p[0]); p[1] = exp2(p[1]);")
NATIVE_MATH = kernel("p[0] = native_sin(p[0]); p[1] = native_exp2(p[1]);")
for compiler in COMPILERS:
    assert results(compiler, "-include first.h -include second.h", kernel("*p = pair.x * pair.y;"), [0]) == 12
    refused(compiler, "'absent.h' file not found", "-include", "absent.h", stdin=MATH)

    # Every builtin, or the listed ones, become the device's own.
    sizes = [len(compiled(compiler, *options.split(), stdin=MATH))
             for options in ("", "-use-native-builtins=sin", "-use-native-builtins=sin,exp2", "-cl-native-math")]
    assert sizes[0] > sizes[1] >= sizes[2] >= sizes[3], sizes
    assert assembly("-cl-native-math", MATH, compiler) == assembly("-cl-native-math", NATIVE_MATH, compiler)
    assert np.allclose(results(compiler, "-cl-native-math", MATH, [1, 0.5]), [np.sin(1), 2 ** 0.5], atol=2 ** -11)

    for options, flags in ("", b"fcmp une"), ("-cl-finite-math-only", b"fcmp nnan ninf une"):
        assert flags in compiled(compiler, "--output-format=ll", *options.split(), stdin=kernel("*p = *p != p[1];"))
        assert results(compiler, options, kernel("*p = __FINITE_MATH_ONLY__;"), [2]) == bool(options)
    assert compiled(compiler, "-cl-opt-disable", stdin=MATH) == compiled(compiler, "-O0", stdin=MATH)
    assert len({compiled(compiler, option, stdin=MATH) for option in ("-g", "-g1", "-g3")}) == 1
    assert output_of(compiler, "-h") == output_of(compiler, "--help")

SIZES = kernel("p[0] = sizeof(1.0);")
assert [results("aclspv", options, SIZES, [0]) for options in ("", "-cl-single-precision-constant")] == [8, 4]

DIMENSIONS = kernel("p[0] = get_work_dim();")
assert results("aclspv", "", DIMENSIONS, [0], "--global 1,1") == 2
assert results("aclspv", "-work-dim=0", DIMENSIONS, [0], "--global 1,1") == 3
assert "SpecId 3" in assembly("", DIMENSIONS) and "SpecId 3" not in assembly("-work-dim=0", DIMENSIONS)

# A range that may be non-uniform takes its global size from the host.
SIZE = kernel("p[0] = get_global_size(0);")
assert "global_size" in reflection("-cl-std=CL2.0", SIZE)["push_constant_offsets"]
for option in "-cl-uniform-work-group-size", "-uniform-workgroup-size":
    assert not reflection(f"-cl-std=CL2.0 {option}", SIZE).get("push_constant_offsets")
    assert results("aclspv", f"-cl-std=CL2.0 {option}", SIZE, [0], "--global 8 --local 4") == 8

UNSET = kernel("float a[4]; a[(int)p[0]] = 5; p[0] = a[(int)p[1]];")
assert results("aclspv", "", UNSET, [1, 2])[0] == 0
assert results("aclspv", "-no-zero-allocas", UNSET, [1, 1])[0] == 5
assert assembly("-no-zero-allocas", UNSET).count("OpStore") < assembly("", UNSET).count("OpStore")

LARGE = kernel("*p = v.sf + w.s0;", "global float *p, float16 v, float16 w")
assert [reflection(f"-pod-ubo=0 -max-pushconstant-size=0 -max-ubo-size={size}", LARGE)["kernels"][0]["arguments"][1]
        ["resource"] for size in (128, 124)] == ["uniform_buffer", "storage_buffer"]
refused("aclspv", "-max-ubo-size", "-pod-ubo", "-max-ubo-size=124", stdin=LARGE)

SHORTS = kernel("p[1] = p[0];", "global short *p")
assert "storageBuffer16BitAccess" in reflection("", SHORTS)["features"]
assert "storageBuffer16BitAccess" not in reflection("-no-16bit-storage=ssbo", SHORTS).get("features", [])

DOUBLED = kernel("p[0] *= 2;")
for option, mode in ("-denorm-preserve", "DenormPreserve"), ("-denorm-flush-to-zero", "DenormFlushToZero"):
    assert re.findall(r"OpExecutionMode %k (Denorm\w+) (\d+)", assembly(f"{option}=16,32", DOUBLED)) == [(mode, "32")]
refused("aclspv", "cannot name the same width", "-denorm-preserve=32", "-denorm-flush-to-zero=16,32", stdin=DOUBLED)
