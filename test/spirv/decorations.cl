// What lavapipe would forgive and a GPU would not: aliasing, coherence, barrier semantics and contraction.
// RUN: aclspv -S %s -o %t.spvasm
// RUN: grep -E 'OpDecorate %[a-z].* (Non|Coh|Res|Ali)' %t.spvasm | FileCheck %s --implicit-check-not=OpDecorate
// RUN: FileCheck %s --check-prefix=CODE < %t.spvasm
// RUN: aclspv -cl-fast-relaxed-math -S %s -o - | not grep NoContraction
// RUN: aclspv -decorate-distinct-buffers -S %s | FileCheck %s --check-prefix=DISTINCT
// DISTINCT: OpDecorate %maybe_out Restrict
// DISTINCT: OpDecorate %maybe_in NonWritable

// Either argument may be the other, so neither is read-only or write-only.
// CHECK: OpDecorate %maybe_out Aliased
// CHECK: OpDecorate %maybe_in Aliased
kernel void may_alias(global float *maybe_out, global const float *maybe_in)
{
    // CODE: OpDecorate [[SUM:%[0-9]+]] NoContraction
    // CODE: [[SUM]] = OpFAdd
    *maybe_out = *maybe_in + 1;
}

// CHECK: OpDecorate %only_out NonReadable
// CHECK: OpDecorate %only_out Restrict
// CHECK: OpDecorate %only_in NonWritable
// CHECK: OpDecorate %only_in Restrict
// CHECK: OpDecorate %fixed NonWritable
// CHECK: OpDecorate %fixed Restrict
kernel void distinct(global int *restrict only_out, global const int *restrict only_in, constant int *fixed)
{
    *only_out = *only_in + *fixed;
}

// CHECK-COUNT-2: OpDecorate %viewed{{(_0)?}} Aliased
kernel void two_views(global int *restrict viewed, int i)
{
    viewed[i] = ((global int4 *)viewed)[i].x * ((global int4 *)viewed)[i].w;
    ((global int4 *)viewed)[i + 9] = i;
}

// CHECK: OpDecorate %exchanged Coherent
// CHECK: OpDecorate %exchanged Aliased
kernel void exchange(global int *exchanged)
{
    exchanged[get_local_id(0)] = 1;
    // The scopes are Workgroup, and the semantics AcquireRelease with UniformMemory, then with WorkgroupMemory.
    // CODE: OpControlBarrier %uint_2 %uint_2 %uint_72
    barrier(CLK_GLOBAL_MEM_FENCE);
    // Vulkan's signed remainder is undefined for negative operands.
    // CODE: OpSDiv
    exchanged[get_local_id(0) + 64] = exchanged[0] % exchanged[5];
    // CODE: OpControlBarrier %uint_2 %uint_2 %uint_264
    barrier(CLK_LOCAL_MEM_FENCE);
}

// A barrier orders two stores only if they are coherent, even when nothing reads them.
// CHECK: OpDecorate %overwritten Coherent
// CHECK: OpDecorate %overwritten NonReadable
// CHECK: OpDecorate %overwritten Restrict
kernel void overwrite(global int *restrict overwritten)
{
    overwritten[get_local_id(0)] = 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    overwritten[63 - get_local_id(0)] = 1;
}
