// Addresses that take the same step share one counter. The others here are the sum and the count of turns.
// RUN: aclbi --emit-llvm %s -o - | FileCheck %s
// CHECK-COUNT-3: phi i32
// CHECK-NOT: phi i32
// CHECK: br i1
kernel void columns(global uint *out, global const uint *a, global const uint *b, int stride, int gap, uint count)
{
    uint x = get_global_id(0), sum = 0, i = 0;
    global const uint *first = a + x, *second = b + x * gap, *third = b + x * x;
#pragma nounroll
    do {
        sum = sum * 3 + *first * *second + *third;
        first += stride, second += stride, third += stride;
    } while (++i < count);
    out[x] = sum;
}

/* TEST
a, b, x = random(uint32, 100), random(uint32, 100), np.arange(8)
total = np.zeros(8, uint32)
for i in range(4):
    total = total * uint32(3) + a[x + 9 * i] * b[2 * x + 9 * i] + b[x * x + 9 * i]
run("columns", 8, Out(total), a, b, 9, 2, uint32(4))
*/
