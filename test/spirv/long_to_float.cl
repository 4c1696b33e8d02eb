// A driver converts a 64-bit integer to float only where going through double would do no harm.
// RUN: aclspv --emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @wide(
// CHECK-NOT: itofp i64
kernel void wide(global float *out, global const long *in)
{
    out[0] = in[0];
    out[1] = (ulong)in[1];
}

// CHECK-LABEL: @small(
// CHECK-COUNT-2: itofp {{.*}}i64
kernel void small(global float *out, global const long *in)
{
    out[0] = in[0] >> 11;
    out[1] = (ulong)in[1] >> 11;
}

/* TEST
just_below_tie = (1 << 60) + (3 << 36) - 1
run("wide", 1, Out(float32([-(2 ** 60 + 2 ** 37), 2 ** 60 + 2 ** 37])), int64([-just_below_tie, just_below_tie]))
run("small", 1, Out(float32([-5, 2 ** 53])), int64([-5 << 11, -1]))
*/
