// A multiply-add that reads three registers still shares its tuple with a load, since the tuple before passes it one.
// RUN: aclbi --verify-each -S %s -o - | FileCheck %s
// CHECK: +MOV.i32 t1, r
// CHECK-NEXT: *FMA.f32 {{.*}}t1
// CHECK-NEXT: +{{LOAD|IADD}}
kernel void outer_products(global float4 *out, global const float4 *a, global const float4 *b, int count)
{
    float4 sums[4] = {0};
    a += get_global_id(0);
    for (int i = 0; i < count; i++) {
        float4 x = a[i], y = b[i];
        sums[0] = fma(x, y.x, sums[0]);
        sums[1] = fma(x, y.y, sums[1]);
        sums[2] = fma(x, y.z, sums[2]);
        sums[3] = fma(x, y.w, sums[3]);
    }
    for (int i = 0; i < 4; i++)
        out[4 * get_global_id(0) + i] = sums[i];
}

/* TEST
only("bifrost")
every_gpu()
a, b = (random(int32, (8, 4), -9, 9).astype(float32) for _ in "ab")
run("outer_products", 2, Out(np.stack([b[:7].T @ a[i:i + 7] for i in range(2)])), a, b, 7)
*/
