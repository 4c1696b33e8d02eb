// Instructions are reordered so that fewer values are live.
// RUN: aclbi --verify-each --stats %s -o %t.bi 2>&1 | FileCheck %s

// The source makes all its products before it adds any.
// CHECK-LABEL: kernel: late_sums
// CHECK: registers: {{[0-9]+}} of 32
kernel void late_sums(global float *p)
{
    float x = p[get_global_id(0)], products[48], sum = 0;
#pragma unroll
    for (int i = 0; i < 48; i++)
        products[i] = fmin(x, i);
#pragma unroll
    for (int i = 0; i < 48; i++)
        sum += products[i];
    p[get_global_id(0)] = sum;
}

// Each step of the source covers all lanes, and each value is read twice, so only a depth-first order helps.
// CHECK-LABEL: kernel: lanes
// CHECK: registers: {{[0-9]+}} of 32
kernel void lanes(global float16 *p)
{
    float16 x = p[get_global_id(0)], a = fmin(x, 3), b = fmax(x, -2), c = floor(x);
    float16 d = fma(a, b, c), e = fma(b, c, a), f = fma(c, a, b);
    p[get_global_id(0)] = fma(d, e, f) * fma(e, f, d);
}

/* TEST
only("bifrost")
run("late_sums", 2, InOut(float32([1, 99]), [47, 1128]))
x = random(int32, 32, -5, 5).astype(float32)
a, b, c = np.minimum(x, 3), np.maximum(x, -2), x
d, e, f = a * b + c, b * c + a, c * a + b
run("lanes", 2, InOut(x, (d * e + f) * (e * f + d)))
*/
