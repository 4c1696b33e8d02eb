// Each rewrite fires where it should, and not where it would change a result or needs a form that has never run.
// RUN: aclbi --verify-each --print-after=balance %s -o %t.bi 2>&1 | FileCheck %s

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-LABEL: kernel signs
// CHECK: FMA.f32 %{{[0-9]+}}.abs.neg, %{{[0-9]+}}, %{{[0-9]+}}.neg
kernel void signs(global float *p) { p[0] = fma(-fabs(p[1]), p[2], -p[3]); }

// CHECK-LABEL: kernel clamps
// CHECK: FMA.f32.clamp_0_1
// CHECK-NOT: FM{{IN|AX}}
kernel void clamps(global float *p) { p[0] = fmin(fmax(p[1] * p[2], 0.0f), 1.0f); }

// With NaN this gives 1, and a clamp gives 0.
// CHECK-LABEL: kernel reversed_clamp
// CHECK-NOT: clamp_0_1
// CHECK: FMIN.f32.clamp_0_inf
kernel void reversed_clamp(global float *p) { p[0] = fmax(fmin(p[1], 1.0f), 0.0f); }

// CHECK-LABEL: kernel no_contraction
// CHECK: FMA.f32 {{.*}}, #0.neg
// CHECK: FADD.f32
kernel void no_contraction(global float *p)
{
#pragma OPENCL FP_CONTRACT OFF
    p[0] = p[1] * p[2] + p[3];
}

// CHECK-LABEL: kernel lanes
// CHECK-NOT: SHIFT
// CHECK: U8_TO_F32 %{{[0-9]+}}.b1
kernel void lanes(global float *out, global const uint *in) { out[0] = (in[0] >> 8) & 0xff; }

// CHECK-LABEL: kernel swizzles
// CHECK-NOT: SWZ
// CHECK: FADD.v2f16 {{.*}}.h10
kernel void swizzles(global half2 *p) { p[0] = p[1].yx + p[2]; }

// CHECK-LABEL: kernel compare_and_select
// CHECK-NOT: FCMP
// CHECK: CSEL.f32.lt
kernel void compare_and_select(global float *p) { p[0] = p[1] < p[2] ? 3.0f : p[1]; }

// CHECK-LABEL: kernel bit_select
// CHECK-NOT: SHIFT
// CHECK: MUX.i32.bit
// CHECK-NOT: SHIFT
kernel void bit_select(global uint *p) { p[0] = ((p[1] ^ p[2]) & p[3]) ^ p[2]; }

// CHECK-LABEL: kernel shift_with_or
// CHECK: LSHIFT_OR.i32 %{{[0-9]+}}, %{{[0-9]+}}, #5
kernel void shift_with_or(global uint *p) { p[0] = p[1] << 5 | p[2]; }

// CHECK-LABEL: kernel shift_with_xor
// CHECK: LSHIFT_OR.i32 %{{[0-9]+}}, #0, #5
// CHECK: LSHIFT_XOR.i32 %{{[0-9]+}}, %{{[0-9]+}}, #0
kernel void shift_with_xor(global uint *p) { p[0] = p[1] << 5 ^ p[2]; }

// CHECK-LABEL: kernel shift_count
// CHECK-NOT: LSHIFT_AND
// CHECK: RSHIFT_OR.i32
kernel void shift_count(global uint *p) { p[0] = p[1] >> p[2]; }

// CHECK-LABEL: kernel scaled_product
// CHECK-NOT: FMA.f32
// CHECK: FMA_RSCALE.f32 %{{[0-9]+}}, #0x3fb8aa3b
kernel void scaled_product(global float *p) { p[0] = native_exp(p[1]); }

/* TEST
only("bifrost")
run("clamps", 1, InOut(float32([9, np.nan, 1]), [0, np.nan, 1]))
run("reversed_clamp", 1, InOut(float32([9, np.nan]), [1, np.nan]))
run("compare_and_select", 1, InOut(float32([9, np.nan, 1]), [np.nan, np.nan, 1]))
x = float32(1 + 2 ** -12)
run("no_contraction", 1, InOut(float32([9, x, x, -1]), [x * x - float32(1), x, x, -1]))
run("scaled_product", 1, InOut(float32([9, 2]), [np.exp(2), 2], ulp=8))
run("shift_count", 1, InOut(uint32([9, 256, 35]), [32, 256, 35]))
*/
