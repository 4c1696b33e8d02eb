// SPIRV-Cross needs push constants to be members of their block, and the local size to come from the built-in vector.
// RUN: aclspv -S %s | FileCheck %s
// CHECK: OpMemberDecorate [[BLOCK:%[^ ]+]] 1 Offset 4
// CHECK: [[BLOCK]] = OpTypeStruct %uint %uint
// CHECK: OpCompositeExtract %uint %gl_WorkGroupSize 0
kernel void scale(global uint *out, uint factor, uint addend)
{
    *out = factor * get_local_size(0) + addend;
}

// Nor has GLSL a cast between vectors of different lengths.
// CHECK-COUNT-2: OpBitcast %ulong
kernel void add_pairs(global ulong2 *pairs)
{
    pairs[0] += 1;
}
