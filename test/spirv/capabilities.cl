// A kernel of 32-bit types needs nothing but Shader and its float mode, whatever its builtins and the optimiser do inside.
// RUN: aclspv -S %s -o - | FileCheck %s --implicit-check-not=OpCapability
// RUN: aclspv -DNARROW -S %s -o - | FileCheck %s --check-prefixes=CHECK,NARROW --implicit-check-not=OpCapability
// CHECK: OpCapability Shader
// NARROW: OpCapability Int8
// NARROW: OpCapability Int16
// CHECK: OpCapability SignedZeroInfNanPreserve

// RUN: aclspv -cl-std=CL3.0 -DSUBGROUPS -S %s -o - | FileCheck %s --check-prefix=SUBGROUPS
// SUBGROUPS: OpCapability GroupNonUniformArithmetic
// RUN: not aclspv -cl-std=CL3.0 -spv-version=1.0 -DSUBGROUPS %s -o %t.spv 2>&1 | FileCheck %s --check-prefix=OLD

kernel void words(global float *f, global uint *u, global uint *other, int choice)
{
    global uint *chosen = choice ? u : other;
    uint sum = 0;
    for (uint i = 0; i < u[9]; i++)
        sum += i * i;
    f[0] = sin(f[1]) + pow(f[2], f[3]) + fma(f[4], f[5], f[6]) + tan(f[7]) + fmod(f[8], f[9]);
    chosen[0] = mul_hi(u[1], u[2]) + mad_sat(u[3], u[4], u[5]) + (u[6] & 0xff) * (u[7] >> 24) + u[8] / 7 + sum;
#ifdef NARROW
    ((global uchar *)u)[u[10]] = ((global ushort *)u)[u[11]];
#endif
#ifdef SUBGROUPS
    // OLD: capabilities.cl:{{[0-9]+}}:{{[0-9]+}}: error: subgroup functions need -spv-version=1.3 or later
    u[12] = sub_group_reduce_add(u[12]);
#endif
}
