// A pragma on a loop that stays a loop is passed to the driver, which may learn its length from a specialisation.
// RUN: aclspv %s -o %t.spv && %spirv-val %t.spv && spirv-dis %t.spv | FileCheck %s
// CHECK: OpLoopMerge {{.*}} Unroll{{$}}
// CHECK: OpLoopMerge {{.*}} DontUnroll{{$}}
// CHECK: OpLoopMerge {{.*}} DontUnroll{{$}}
// CHECK: OpLoopMerge {{.*}} None{{$}}
// CHECK-NOT: OpLoopMerge

kernel void loops(global int *out)
{
#pragma unroll
    for (int i = 0; i < get_local_size(0); i++)
        out[i] += i;
#pragma nounroll
    for (int i = 0; i < 4; i++)
        out[i] *= 3;
    __attribute__((opencl_unroll_hint(1))) for (int i = 0; i < 4; i++) out[i] *= 5;
    for (int i = 0; i < out[9]; i++)
        out[i] ^= i;
#pragma unroll
    for (int i = 0; i < 4; i++)
        out[i] *= 7;
}
