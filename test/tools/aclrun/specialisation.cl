// --spec reads each value as its constant's own type.
// RUN: not aclrun %s --global 1 --spec 11=1.5 zeros:float:3 2>&1 | FileCheck %s
// CHECK: specialisation constant 11 is a 32-bit integer, which '1.5' is not

constant float gain __attribute__((annotate("aclspv_specid(10)"))) = 1;
constant int bias __attribute__((annotate("aclspv_specid(11)"))) = 2;
constant long wide __attribute__((annotate("aclspv_specid(12)"))) = 3;

kernel void constants(global float *out) { vstore3((float3)(gain, bias, wide), 0, out); }

/* TEST
only("vulkan")
run("constants", 1, Out([1.0, 2, 3]))
run("constants", 1, Out([0.25, -7, 2**40]), spec={10: 0.25, 11: -7, 12: 2**40})
run("constants", 1, Out([1.0, 16, 3]), spec={11: "0x10"})
*/
