// A product and a sum in different statements are fused only under -cl-mad-enable.
// RUN: aclspv -S %s -o - | not grep Fma
// RUN: aclspv -cl-mad-enable -S %s -o - | FileCheck %s
// CHECK-COUNT-3: Fma
/* TEST
only("vulkan")
options("-cl-mad-enable")
run("sums", 1, InOut(np.array([2, 3, 5, 7], float32), [2 * 3 + 7, 3 * 5 - 7, 7 - 2 * 5, 7]))
*/
kernel void sums(global float *p)
{
    float a = p[0] * p[1], b = p[1] * p[2], c = p[0] * p[2], d = p[3];
    p[0] = d + a;
    p[1] = b - d;
    p[2] = d - c;
}
