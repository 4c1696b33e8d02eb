// A half is converted by the device's instruction, with a test for what a driver may flush unless the options rule that out.
// RUN: aclspv -S %s | FileCheck %s --check-prefix=PATCHED --implicit-check-not=Float16
// The first product waits, so that both loads share a test.
// PATCHED-COUNT-8: UnpackHalf2x16
// PATCHED: OpBranchConditional
// PATCHED-COUNT-8: OpConvertUToF
// PATCHED-NOT: OpBranchConditional

// RUN: aclspv -denorm-preserve=16 -rounding-mode-rte=16 %s -o %t.spv
// RUN: %spirv-val %t.spv
// RUN: spirv-dis %t.spv | FileCheck %s --check-prefix=NATIVE --implicit-check-not=OpBranchConditional
// NATIVE: RoundingModeRTE 16
// NATIVE: DenormPreserve 16
// NATIVE: OpFConvert %v2float
// NATIVE: OpFConvert %v2half
// RUN: aclspv -denorm-preserve=16 -fp16=0 -S %s | FileCheck %s --check-prefix=PATCHED --implicit-check-not=Float16
/* TEST
only("vulkan")
halves = np.array([0, -0.0, 2**-24, -2**-15, 1, np.inf, -1023 * 2**-24, 2**-14], float16)
run("double_up", 2, Out((halves.astype(float32) * 2 + halves[::-1]).astype(float16)), halves, halves[::-1].copy())

# Lavapipe 26.2 has lost the exponent of what it knows to be negative, and 22.3 the high half of a constant.
append_source("""
kernel void negative(global half *out, global const ushort *in) {
    vstore_half(~(int)*in * 1.0f, 0, out);
    vstore_half_rtz((float)~(int)*in, 1, out);
    vstore_half((float)(as_uint(fabs((float)~(int)*in)) >> 23), 2, out);
}
kernel void known(global float2 *out) {
    uint pair = 0x3d003d00;
    *out = vload_half2(0, (half *)&pair);
}""")
run("negative", 1, Out(np.array([-3, -3, 128], float16)), np.array([2], uint16))
run("known", 1, Out(np.full(2, 1.25, float32)))
*/
kernel void double_up(global half *out, global const half *in, global const half *more)
{
    float4 twice = vloada_half4(get_global_id(0), in) * 2;
    vstorea_half4(twice + vloada_half4(get_global_id(0), more), get_global_id(0), out);
}
