// What lavapipe would forgive and a GPU would not: aliasing, coherence, barrier semantics and contraction.
// RUN: aclspv -S %s -o %t.spvasm
// RUN: grep -E 'OpDecorate %[a-z].* (Non|Coh|Res|Ali)' %t.spvasm | FileCheck %s --implicit-check-not=OpDecorate
// RUN: FileCheck %s --check-prefix=CODE < %t.spvasm
// RUN: aclspv -cl-fast-relaxed-math -S %s -o - | not grep NoContraction
// RUN: aclspv -decorate-distinct-buffers -S %s | FileCheck %s --check-prefix=DISTINCT
// DISTINCT: OpDecorate %maybe_out Restrict
// DISTINCT: OpDecorate %maybe_in NonWritable

// Either argument may be the other, so the output is not write-only. The input is read before anything is written.
// CHECK: OpDecorate %maybe_out Aliased
// CHECK: OpDecorate %maybe_in NonWritable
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
// CHECK: OpDecorate %exchanged Restrict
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

// Each of these would go wrong if its input were also its output and the driver moved a load past a store.
// CHECK-COUNT-2: OpDecorate %swapped_{{in|out}} Aliased
kernel void swap(global int *swapped_out, global const int *swapped_in)
{
    int first = swapped_in[0], second = swapped_in[7];
    swapped_out[0] = second;
    swapped_out[7] = first;
}

// CHECK-COUNT-2: OpDecorate %running_{{in|out}} Aliased
kernel void run_on(global int *running_out, global const int *running_in, int n)
{
#pragma nounroll
    for (int i = 0; i < n; i++)
        running_out[i + 1] = running_in[i];
}

// A load before the barrier needs no coherence, but must stay before it.
// CHECK: OpDecorate %shifted_out Coherent
// CHECK: OpDecorate %shifted_out Aliased
// CHECK: OpDecorate %shifted_in Aliased
kernel void shift(global int *shifted_out, global const int *shifted_in)
{
    int next = shifted_in[get_local_id(0) + 1];
    barrier(CLK_GLOBAL_MEM_FENCE);
    shifted_out[get_local_id(0)] = next;
}

// CHECK: OpDecorate %passed_out Coherent
// CHECK: OpDecorate %passed_out Aliased
// CHECK: OpDecorate %passed_in Coherent
// CHECK: OpDecorate %passed_in Aliased
kernel void pass_on(global int *passed_out, global const int *passed_in)
{
    passed_out[get_local_id(0)] = 1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    passed_out[get_local_id(0) + 64] = passed_in[0];
}
