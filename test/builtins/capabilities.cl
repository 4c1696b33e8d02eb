// Builtins on 32-bit types need no Vulkan capability but Shader, on a device without float controls.
// RUN: aclspv -signed-zero-inf-nan-preserve=none -cl-std=CL2.0 -S %s -o - | FileCheck %s --implicit-check-not=OpCapability
// CHECK: OpCapability Shader

kernel void k(global int4 *i, global float4 *f, global half *h)
{
    i[0] = mad_sat(i[1], i[2], i[3]) + mul_hi(i[4], i[5]) + hadd(i[6], i[7]) + rotate(i[8], i[9]) + add_sat(i[1], i[3]);
    i[1] = convert_int4_sat_rte(f[1]) + isnormal(f[2]) + shuffle(i[2], as_uint4(i[3])) + work_group_reduce_add(i[2].x);
    f[0] = convert_float4_rtp(i[4]) + normalize(f[3]) + distance(f[4], f[5]) + vload_half4(1, h);
    vstore_half2_rtz(f[6].xy, 5, h);
    printf("%f\n", f[7].x);
}
