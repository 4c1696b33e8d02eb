// What each of LLVM's passes is in the table for.
// RUN: aclspv --emit-llvm %s | FileCheck %s

// unroll-fully and promote-unrolled: the array leaves memory.
// CHECK-LABEL: @reverse(
// CHECK-NOT: br
// CHECK: @acl.load
// CHECK-NOT: {{br |@acl.load}}
// CHECK: ret void
kernel void reverse(global int4 *data)
{
    int4 in = *data;
    int copy[4];
    for (int i = 0; i < 4; i++)
        copy[3 - i] = in[i];
    *data = (int4)(copy[0], copy[1], copy[2], copy[3]);
}

// combine: a variable power of two divides by a shift.
// CHECK-LABEL: @halve(
// CHECK-NOT: udiv
// CHECK: ret void
kernel void halve(global uint *data, uint n)
{
    *data /= 1u << n;
}

// hoist: a driver could not tell that the stores leave `factor` alone.
// CHECK-LABEL: @scale(
// CHECK: [[FACTOR:%[0-9]+]] = call i32 @acl.load
// CHECK: [[REAL:%[0-9]+]] = bitcast i32 {{.*}} to float
// CHECK: phi i32
// CHECK: fmul float {{.*}}[[REAL]]
kernel void scale(global float *data, global const float *restrict factor, int n)
{
#pragma nounroll
    for (int i = 0; i < n; i++)
        data[i] *= *factor;
}

// infer-alignment: vload4 of an aligned address is one access.
// CHECK-LABEL: @first_four(
// CHECK: @acl.load.v4i32
kernel void first_four(global float4 *out, global const float *in)
{
    *out = vload4(get_global_id(0), in);
}

// share-expressions: the lanes of a vector share the work on their divisor.
// CHECK-LABEL: @normalise(
// CHECK: fcmp
// CHECK-NOT: fcmp
// CHECK: ret void
kernel void normalise(global float4 *data, float total)
{
    *data /= total;
}

// An integer divisor needs no test for a huge one, even when it fills a vector.
// CHECK-LABEL: @average(
// CHECK-NOT: fcmp
// CHECK: ret void
kernel void average(global float4 *data, int count)
{
    *data /= count;
}
