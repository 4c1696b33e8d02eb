"""Given source, aclrun compiles it as the launches and the device need."""
# RUN: %python %s %t

from pathlib import Path

import numpy as np

from commands import enter_scratch_folder, output_of, run

enter_scratch_folder()


def aclrun(source, line, call=output_of):
    Path("k.cl").write_text(source)
    return call("aclrun", "k.cl", "--print", *line.split())


def refused(source, line, message):
    result = aclrun(source, line, run)
    assert result.returncode == 1 and message in result.stderr.decode(), (line, result.stderr)


np.int32([1, 2]).tofile("x")
COMPARE = "kernel void k(global int *out, global int *a, global char *b) { *out = (global char *)a == b; }"
SUM = "kernel void k(global int *a, global const int *b) { int first = b[1]; a[1] += first; a[0] += b[1]; }"
FOLLOW = """
kernel void keep(global ulong *address, global int *data) { *address = (ulong)(data + 1); }
kernel void follow(global int *out, global ulong *address) { *out = *(global int *)*address; }
"""
TABLE = "constant int table[] = {%s};" % ",".join(str(i * i % 65521) for i in range(16384))
TABLE += "kernel void k(global int *x) { *x = table[*x]; }"
TILE = """kernel void k(global int *x, local int *more)
{
    local int tile[5000];
    tile[*x] = more[*x] = 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    x[1] = tile[x[1]] + more[x[1]];
}"""
for device in "vulkan", "sim":
    ONE = f"--device {device} --global 1"
    # Code for distinct buffers is used only while they are.
    assert b"out: 1" in aclrun(COMPARE, f"{ONE} zeros:int:1 in:x in:x")
    assert b"out: 0" in aclrun(COMPARE, f"{ONE} zeros:int:1 in:x values:char:1")
    assert b"a: 3 4" in aclrun(SUM, f"{ONE} values:int:1,2 in:x")
    np.int32([1, 2]).tofile("y")
    assert b"y: 11 8" in aclrun(SUM, f"{ONE} inout:y in:x --then --global 1 inout:y in:y")
    # An address that one launch stores is good in the next.
    Path("address").unlink(missing_ok=True)
    assert b"out: 2" in aclrun(FOLLOW, f"{ONE} --kernel keep out:address:8 in:x "
                                       "--then --kernel follow --global 1 zeros:int:1 in:address")
    assert b"x: 17185" in aclrun(TABLE, f"{ONE} values:int:1000")
    # Local variables and arguments share one limit.
    assert b"x: 0 14" in aclrun(TILE, f"{ONE} zeros:int:2 local:12000")
    refused(TILE, f"{ONE} zeros:int:2 local:20000", "bytes of local memory")

# A subgroup size is obeyed or refused.
SIZED = "kernel __attribute__((intel_reqd_sub_group_size(%d))) void k(global int *out) { *out = get_sub_group_size(); }"
LAUNCH = "--options -cl-std=CL3.0 --global 128 --local 128 zeros:int:1"
obeyed = [size for size in (4, 8, 16, 32, 64) if b"out: %d\n" % size == aclrun(SIZED % size, LAUNCH, run).stdout]
assert obeyed
for size in {4, 8, 16, 32, 64} - set(obeyed):
    refused(SIZED % size, LAUNCH, f"requires a subgroup size of {size}")
