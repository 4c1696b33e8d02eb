// SPIRV-Cross needs push constants to be members of their block, and the local size to come from the built-in vector.
// RUN: aclspv -S %s | FileCheck %s
// CHECK: OpMemberDecorate [[BLOCK:%[^ ]+]] 1 Offset 4
// CHECK: [[BLOCK]] = OpTypeStruct %uint %uint
// CHECK: OpCompositeExtract %uint %gl_WorkGroupSize 0
kernel void scale(global uint *out, uint factor, uint addend)
{
    *out = factor * get_local_size(0) + addend;
}
