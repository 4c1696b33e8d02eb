// The numbers that we choose keep clear of those that the aclspv_ attributes chose, even of one that is never read.
// RUN: aclspv -S %s -o - | %python %S/Inputs/interface.py | FileCheck %s --match-full-lines
// CHECK: ArgumentStorageBuffer sum 0 0 0 out
// CHECK: ArgumentStorageBuffer sum 1 2 0 in
// CHECK: ArgumentWorkgroup sum 2 7 4 scratch
// CHECK: SpecConstantWorkgroupSize 0 2 3
/* TEST
only("vulkan")
data = random(int32, 16, -99, 99)
run("sum", 4, Out(data[:4][::-1] + 1), data, Local(16), local=4)
run("sum", 16, Out(data[::-1] * 5 + 1), data, Local(64), local=16, spec={1: 5, 4: 16})
*/
__attribute__((annotate("aclspv_specid(1)"))) constant int scale = 1;
__attribute__((annotate("aclspv_specid(5)"))) constant float never_read = 2;
__attribute__((annotate("aclspv_specid(6)"))) constant bool adds_one = true;

kernel void sum(global int *out, __attribute__((annotate("aclspv_set(2)"))) global const int *in, local int *scratch)
{
    __attribute__((annotate("aclspv_specid(4)"))) local int2 pairs[4];
    int id = get_local_id(0), opposite = get_local_size(0) - 1 - id;
    pairs[id].x = in[id];
    pairs[id].y = scale;
    scratch[id] = adds_one;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = (scale == 1 ? pairs[opposite].x : pairs[opposite].x * pairs[opposite].y) + scratch[opposite];
}
