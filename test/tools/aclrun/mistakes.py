"""A wrong command line gets a message that names what is wrong, and exit status 1."""
# RUN: %python %s %t

from pathlib import Path

from commands import enter_scratch_folder, output_of, run

enter_scratch_folder()
Path("k.cl").write_text("""
kernel void scale(global float *data, local int *tile, float factor) { data[get_global_id(0)] *= factor; }
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(read_only image2d_t picture, global float4 *out)
{
    *out = read_imagef(picture, (int2)0);
}
""")
Path("empty").touch()
output_of("aclspv", "k.cl", "-o", "k.spv")
output_of("aclbi", "k.cl", "-o", "k.bi")
GOOD = "zeros:float:4 local:16 float:2"
SCALE = "--kernel scale --global 4"
FIXED = "--kernel fixed --global 4"


def refused(line, *messages):
    result = run("aclrun", *line.split())
    assert result.returncode == 1 and all(message in result.stderr.decode()
                                          for message in messages), (line, result.stderr)


for file in "k.spv", "k.bi":
    refused(f"{file} {SCALE} zeros:float:4 local:16", "no argument for parameter 3", "factor) of scale")
    refused(f"{file} {SCALE} {GOOD} int:1", "scale takes 3, but was given 4")
    refused(f"{file} {SCALE} int:1 null double:2", "data) of scale takes a buffer, but was given a value",
            "tile) of scale takes local memory", "factor) of scale takes 4 bytes, but was given 8")
    refused(f"{file} --global 4 {GOOD}", "choose a kernel with --kernel: scale, fixed")
    refused(f"{file} --kernel scael --global 4 {GOOD}", "there is no kernel 'scael'")
    refused(f"{file} {FIXED} --local 2 image2d:r:float:1x1:zeros:float:1 null", "requires the local size 4,1,1")
    refused(f"{file} {FIXED} image1d:r:float:1:zeros:float:1 zeros:float:4", "picture) of fixed", "image1d_t")
    refused(f"{file} {FIXED} image2d:r:float:2x2:out:both out:both:16", "out) of fixed share memory")
    refused(f"{file} --kernel scale --global 65536 --local 65536 zeros:float:65536 local:16 float:2", "65536")
    refused(f"{file} {SCALE} --offset 4294967295 {GOOD}", "exceed 32 bits")
    refused(f"{file} {SCALE} --options -O0 {GOOD}", "already compiled")

refused(f"k.spv {SCALE} --offset 1 {GOOD}", "compile it with -global-offset")
refused(f"k.spv {SCALE} --local 3 {GOOD}", "does not divide", "-cl-arm-non-uniform-work-group-size")
refused(f"k.spv {SCALE} zeros:float:4 local:100000000 float:2", "100000000 bytes of local memory")
refused(f"k.spv {SCALE} --spec 77=1 {GOOD}", "no specialisation constant 77")
refused(f"k.spv {SCALE} --spec 0=1 {GOOD}", "already set by the launch")
refused(f"k.spv {SCALE} --device vulkan:99 {GOOD}", "no Vulkan device 99")
refused(f"k.spv {SCALE} --device sim {GOOD}", "only on the device vulkan")
refused(f"k.spv {SCALE} --profile {GOOD}", "--profile needs the device sim")
refused(f"k.bi {SCALE} --spec 5=1 {GOOD}", "--spec needs the device vulkan")
refused(f"k.cl {SCALE} --options -Dfactor=; {GOOD}", "k.cl:2:")

for line, message in {
    "": "no file was given",
    "missing.spv --global 1": "cannot read 'missing.spv'",
    "k.spv": "no --global",
    "k.spv --global": "--global needs a value",
    "k.spv --global 0": "not '0'",
    "k.spv --global 1,2,3,4": "1 to 3 numbers",
    "k.spv --global 4294967296": "1 to 3 numbers",
    "k.spv --global 4 --local 2,2": "more dimensions",
    "k.spv --global 4 --frobnicate": "unknown option '--frobnicate'",
    "k.spv --global 4 --device cuda": "unknown device 'cuda'",
    "k.bi --global 4 --device sim:g57": "the Mali-G57 is a Valhall GPU, not a Bifrost",
    "k.cl --global 4 --device sim --options --gpu=mali-t860": "Mali-T860 is a Midgard GPU, not a Bifrost: use aclspv",
    "k.bi --global 4 --device sim:g5": "unknown GPU 'g5'; choose from g31, g51, g52, g71, g72, g76",
    "k.spv --self-test": "--self-test takes no file",
    "--unproven": "--unproven needs --self-test",
    "--self-test --unproven --device vulkan": "--unproven needs the device mali or sim",
    "k.spv --global 4 --repeat 0": "--repeat takes a number",
}.items():
    refused(line, message)

for argument, message in {
    "5": "no kind of argument",
    "int:1.5": "not a value of type int",
    "char:256": "not a value of type char",
    "float4:1,2": "expected 4 values",
    "hex:abc": "pairs of hexadecimal digits",
    "local:0": "at least 1",
    "in:empty": "pass null instead",
    "out:file": "needs a size",
    "out:file:float:65536x65536": "smaller than 4 GiB",
    "out:file.png:100": "WIDTHxHEIGHT",
    "zeros:quad:4": "'quad' is not a scalar type",
    "image2d:rgb:float:1x1:zeros:float:3": "'rgb' is not one of r, rg, rgba, bgra",
    "image2d:r:float:4:zeros:float:4": "looks like 8x4",
    "image2d:r:float:2x2:zeros:float:3": "takes 16 bytes, but its data has 12",
    "sampler:repeat": "needs normalized",
    "sampler:nearest,linear": "one filter",
}.items():
    refused(f"k.spv --global 1 null {argument}", f"argument 2, '{argument}'", message)
