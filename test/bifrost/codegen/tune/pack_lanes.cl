// RUN: aclbi --verify-each -S %s -o - | FileCheck %s
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-LABEL: .kernel tile
// CHECK-COUNT-2: FMA.v2f16
// CHECK-NOT: FMA.v2f16
kernel void tile(global half *out, global const half *a, global const half4 *b, int count)
{
    half c0 = 0, c1 = 0, c2 = 0, c3 = 0;
#pragma nounroll
    for (int k = 0; k < count; k++) {
        c0 = fma(a[k], b[k].x, c0);
        c1 = fma(a[k], b[k].y, c1);
        c2 = fma(a[k], b[k].z, c2);
        c3 = fma(a[k], b[k].w, c3);
    }
    out[0] = c0, out[1] = c1, out[2] = c2, out[3] = c3;
}

// CHECK-LABEL: .kernel bytes
// CHECK: IADD.v4u8.sat
// CHECK-NOT: IADD.v4u8.sat
kernel void bytes(global uchar4 *p)
{
    uchar4 a = p[0], b = p[1];
    p[0] = (uchar4)(add_sat(a.x, b.x), add_sat(a.y, b.y), add_sat(a.z, b.z), add_sat(a.w, b.w));
}

/* TEST
only("bifrost")
a, b = random(int32, 5, -9, 9).astype(float16), random(int32, (5, 4), -9, 9).astype(float16)
run("tile", 1, Out(a @ b), a, b, 5)
run("bytes", 1, InOut(uint8([1, 200, 255, 0, 2, 100, 0, 9]), [3, 255, 255, 9, 2, 100, 0, 9]))
*/
