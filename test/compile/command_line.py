# RUN: %python %s %t
"""clspv's spellings, and the messages for bad options."""

from pathlib import Path

from commands import COMPILERS, compiled, enter_scratch_folder, output_of, refused

CLVK = """-cl-single-precision-constant -cl-kernel-arg-info -rounding-mode-rte=16,32 -fp64=0 -rewrite-packed-structs
    -std430-ubo-layout -decorate-nonuniform -hack-convert-to-float -arch=spir -cl-arm-integer-dot-product
    --use-native-builtins=ceil,copysign,half_sqrt,isnan,mad,rsqrt,sqrt, -spv-version=1.6 -max-pushconstant-size=256
    -max-ubo-size=65536 -global-offset -long-vector -module-constants-in-storage-buffer -enable-printf
    -printf-buffer-size=1048576 -cl-arm-non-uniform-work-group-size""".split()
BAD = {
    "-pod-ub": "unknown option '-pod-ub'; did you mean '-pod-ubo'",
    "--output-fromat=c": "did you mean '--output-format'",
    "-frobnicate": "unknown option '-frobnicate'; --help lists them",
    "--gpu=g52": "'--gpu' is an option of aclbi, not of aclspv",
    "-cl-std=CL4.0": r"'-cl-std' takes CL1.0\|.*, not 'CL4.0'",
    "-O7": "'-O' takes",
    "-o2": "unknown option '-o2'",
    "-fp64=2": "'-fp64' takes =0 or =1",
    "-max-ubo-size=-1": "takes a number",
    "-max-ubo-size=99999999999": "takes a number",
    "-no-8bit-storage=ssbo,disk": "not 'disk'",
    "-I": "'-I' needs a value",
    "-D 1=2": "macro name must be an identifier",
    "--use-native-builtins=sine": "'sine' is not a builtin",
    "-enable-feature-macros=images": "'images' is not an OpenCL C feature",
    "-pod-ubo -pod-pushconstant": "-pod-pushconstant cannot go with -pod-ubo",
    "-physical-storage-buffers": "needs -arch=spir64",
    "-fp64=0 -rounding-mode-rte=64": "-fp64=0 cannot go with",
    "-symbol=a-b": "takes a C identifier",
    "--reflect=r.json --output-format=bc": "makes none",
}

enter_scratch_folder()
Path("include").mkdir()
Path("include/value.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
Path("k.cl").write_text('#include "value.h"\nkernel void k(global int *out, int n) { *out = n + VALUE; }\n')


def spirv(options):
    return compiled("aclspv", "-Iinclude", "k.cl", *options.split())


def all_same(*spellings):
    outputs = set(map(spirv, spellings))
    assert len(outputs) == 1, spellings
    return outputs.pop()


default = all_same("", "-I include", "-I=include", "-pod-ubo -pod-ubo=0", "-O 2", "-O2", "-DVALUE=7 -UVALUE", "-x cl",
                   "-inline-entry-points -show-ids -memmove-alloca-limit 4", "--cl-std cl1.2")
assert default != all_same("-pod-ubo", "--pod-ubo", "-pod-ubo=1", "-pod-ubo=true -pod-ubo")
assert default != all_same("-DVALUE=7", "-D VALUE=7", "--D=VALUE=7", "-DF(a,b)=(a+b) -DVALUE=F(3,4)")
assert all_same("-spv-version=1.5", "--spv-version 1.5", "-spv-version=1.3 -spv-version=1.5")[4:8] == b"\0\5\1\0"
output_of("spirv-val", "--target-env", "vulkan1.3", stdin=spirv(" ".join(CLVK)))

for options, message in BAD.items():
    refused("aclspv", message, "-Iinclude", "k.cl", *options.split())
refused("aclbi", "'g99'.* g31", "--gpu", "g99", "k.cl")
for options in "-arch=spir64", "-denorm-flush-to-zero=32":
    refused("aclbi", "for aclspv", options, "k.cl")
refused("aclbi", "'-spv-version' takes", "-spv-version=9", "k.cl")

# Options that other compilers take, and that change nothing.
HINTS = "-g -g0 -cl-nv-verbose -cl-nv-maxrregcount=32 -cl-nv-arch sm_50 -cl-intel-no-prera-scheduling -cl-intel-x=y"
HINTS += " -qcom-accelerate-16-bit -fno-bin-source -fno-strict-aliasing"
assert default == spirv(HINTS) != all_same("-g", "-g0 -g", "-g2", "-gline-tables-only")
assert compiled("aclbi", "-Iinclude", "k.cl") == \
    compiled("aclbi", "-Iinclude", "k.cl", "--gpu", "G52", "--gpu=Mali-G52", *HINTS.split(), *CLVK[:-3])
SIGNED_ZERO = b"kernel void k(global float *p) { *p += 0.0f; }"
assert compiled("aclbi", stdin=SIGNED_ZERO) != compiled("aclbi", "-cl-no-signed-zeroes", stdin=SIGNED_ZERO) == \
    compiled("aclbi", "-cl-no-signed-zeros", stdin=SIGNED_ZERO)

UNTIDY = b"kernel void k(global int *p) { int spare; *p = 1 << 2 + 3; }"
refused("aclspv", "error: unused variable 'spare'", "-Werror=unused-variable", stdin=UNTIDY)
compiled("aclspv", "-Werror=unused-label", stdin=UNTIDY)
compiled("aclspv", "-Werror", "-Wno-error=shift-op-parentheses", stdin=UNTIDY)

for compiler, options, name in [("aclspv", [], "a.spv"), ("aclbi", [], "a.bi"),
                                ("aclspv", ["--output-format=c"], "a.spvinc"),
                                ("aclspv", ["--output-format=bc"], "a.bc"),
                                ("aclspv", ["--output-format=ll"], "a.ll")]:
    output_of(compiler, "-Iinclude", "k.cl", *options)
    assert Path(name).read_bytes() == compiled(compiler, "-Iinclude", "k.cl", *options)
words = [int.from_bytes(default[i:i + 4], "little") for i in range(0, len(default), 4)]
assert Path("a.spvinc").read_text() == "{" + ",\n".join(map(str, words)) + "}\n"
assert b"OpEntryPoint GLCompute" in output_of("aclspv", "-Iinclude", "k.cl", "-S")
assert compiled("aclbi", "-Iinclude", "k.cl", "-S") == output_of("aclbi-dis", "a.bi")

for compiler in COMPILERS:
    text = output_of(compiler, "--help").decode()
    assert text.startswith(f"Usage: {compiler} ") and "-cl-std" in text
    assert ("-gpu" in text, "-pod-ubo" in text) == (compiler == "aclbi", compiler == "aclspv")
    assert output_of(compiler, "--version").decode().startswith(f"{compiler} 0.")
