# RUN: %python %s %t
"""A feature that the target lacks matters only where a kernel reaches it, and then the error names it."""

from pathlib import Path

from commands import COMPILERS, compiled, enter_scratch_folder, output_of, refused

CL3 = "-cl-std=CL3.0"
USES = [  # compiler and options, a parameter, a statement, and the error's words
    ("aclbi", "int x", "*p = atom_max((global ulong *)p, (ulong)x << 32);", "64-bit atomics"),
    (f"aclbi {CL3}", "int x", "*p = atomic_fetch_add((global atomic_long *)p, x);", "64-bit atomics"),
    ("aclbi", "int x", "*p = sqrt((double2)x).y;", "'double'"),
    (f"aclspv -fp64=0 {CL3}", "int x", "*p = (double)x / 3;", "'double'"),
    ("aclbi -cl-std=CLC++2021", "double x", "*p = x;", "'double'"),
    ("aclspv -fp16=0", "int x", '_Pragma("OPENCL EXTENSION cl_khr_fp16 : enable") *p = fabs((half)x);', "'half'"),
    ("aclspv", "int x", "*p = sub_group_clustered_reduce_add(x, 4u);", "clustered"),
    ("aclbi", "int x", "*p = sub_group_non_uniform_reduce_mul(x);", "non-uniform subgroup arithmetic"),
    (f"aclspv {CL3}", "float x", "atomic_fetch_add((global atomic_float *)p, x);", "floating-point atomic"),
    (f"aclspv {CL3} -images=0", "image2d_t x", "*p = get_image_width(x);", "images"),
    (f"aclbi {CL3}", "image2d_t x, sampler_t s", "*p = read_imagei(x, s, (float2)0, 1.0f).x;", "mipmapped"),
    (f"aclbi {CL3}", "write_only image2d_t x", "write_imagei(x, (int2)0, 1, (int4)0);", "mipmapped"),
    (f"aclspv {CL3} -enable-feature-macros=", "int x", "*p = work_group_reduce_add(x);", "work-group functions"),
]
KERNEL = "kernel void k(global int *p) { *p = 1; }\n"

enter_scratch_folder()
for command, parameter, statement, words in USES:
    compiler, *options = command.split()
    function = f"void f(global int *p, {parameter}) {{\n{statement}\n}}\n"
    assert compiled(compiler, *options, stdin=f"{function}{KERNEL}".encode()) == \
        compiled(compiler, *options, stdin=f"\n\n\n{KERNEL}".encode()), statement
    refused(compiler, rf"^<stdin>:2:\d+: error: this uses {words}.*\n$", *options, stdin=f"kernel {function}".encode())

# The macros still say what is missing, the rest of the program is as it would be, and objects carry the errors.
Path("library.cl").write_text("""
#ifdef cl_khr_fp64
#error the macro shows
#endif
double precise(double x) { return x / 3; }
int third(int x) { return precise(x); }
kernel void k(global float *p) { printf("%.2f %d\\n", *p > 1 ? *p : 0.25f, (int)sizeof(1.0)); }
""")
assert output_of("aclrun", "library.cl", "--device", "sim", "--global", "1", "zeros:float:1") == b"0.25 4\n"
output_of("aclbi", "library.cl", "--output-format=bc", "-o", "library.bc")
Path("caller.bc").write_bytes(
    compiled("aclbi", "--output-format=bc", stdin=b"int third(int); kernel void c(global int *p) { *p = third(*p); }"))
compiled("aclbi", "-x", "ir", "library.bc")
refused("aclbi", r"library.cl:[56]:\d+: error: this uses 'double' \(cl_khr_fp64\)",
        "-x", "ir", "library.bc", "caller.bc")
refused("aclbi", "undeclared identifier 'y'", stdin=f"int f(void) {{ return y; }}\n{KERNEL}".encode())

# Each extension that has a macro has a pragma, and no other does.
for compiler in COMPILERS:
    for standard in "-cl-std=CL1.2", CL3:
        macros = "cl_arm_integer_dot_product_int8 cl_khr_subgroups cl_khr_subgroup_ballot cl_khr_extended_bit_ops " \
                 "cl_khr_integer_dot_product cl_khr_fp16 cl_khr_3d_image_writes".split()
        pragmas = "".join(f"#ifdef {name}\n#pragma OPENCL EXTENSION {name} : enable\n#endif\n" for name in macros)
        compiled(compiler, "-Werror", standard, stdin=f"{pragmas}{KERNEL}".encode())
    refused(compiler, "'cl_no_such' unknown", "-Werror",
            stdin=f"{pragmas}#pragma OPENCL EXTENSION cl_no_such : enable\n".encode())
