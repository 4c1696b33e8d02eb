// fma is exact on any device. The entry point finds out whether the device fuses, and then runs a copy of the kernel
// in which the driver knows the answer.
// RUN: aclspv -S %s | FileCheck %s
// CHECK: OpEntryPoint GLCompute [[ENTRY:%[a-z0-9_]+]] "halves"
// CHECK: OpExtInst %v4half {{.*}} Fma
// CHECK: [[ENTRY]] = OpFunction
// CHECK: OpExtInst %half {{.*}} Fma
// CHECK: OpStore {{.*}} %true
// CHECK-COUNT-2: OpFunctionCall %void %halves
// RUN: aclspv -use-native-builtins=fma -S %s | not grep OpFunctionCall
/* TEST
variants("", "-spv-version=1.4")
# Each product lies halfway between two halves, so that rounding it first, even to float, loses the addend's sign.
a = np.tile(np.array([3, 3, 5, 5], float16), 8)
b = np.tile(np.array([683, 685, 411, 413], float16), 8)
c = (np.repeat([1, -1], 16) * 2.0**-14).astype(float16)
run("halves", 8, Out((a.astype(float64) * b + c).astype(float16)), a, b, c, local=2)
x = (1 + np.arange(1, 9) * 2.0**-23).astype(float32)
run("around_a_barrier", 8, Out((x.astype(float64)**2 - x * x).astype(float32)[::-1]), x, local=8)
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void halves(global half4 *out, global const half4 *a, global const half4 *b, global const half4 *c)
{
    size_t i = get_global_id(0);
    out[i] = fma(a[i], b[i], c[i]);
}

kernel void around_a_barrier(global float *out, global const float *x)
{
    local float errors[8];
    size_t i = get_local_id(0);
    float square = x[i] * x[i];
    errors[i] = fma(x[i], x[i], -square);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = errors[7 - i];
}
