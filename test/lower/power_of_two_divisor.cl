// RUN: aclspv --emit-llvm %s -o - | FileCheck %s --implicit-check-not=udiv --implicit-check-not=urem
// CHECK: lshr

kernel void split(global uint2 *out, uint bits)
{
    uint id = get_global_id(0), size = 1u << bits;
    out[id] = (uint2)(id / size, id % size);
}

/* TEST
run("split", 20, Out([divmod(id, 8) for id in range(20)]), 3)
*/
