// Spilled values that are used together move four at a time, even if no wide load made them.
// RUN: aclbi --verify-each -S %s -o - | FileCheck %s --implicit-check-not='{{(LOAD|STORE).i32.tl}}'
// CHECK: STORE.i128.tl
// CHECK: LOAD.i128.tl
kernel void products(global volatile uint *p)
{
    uint values[96], sum = 0;
#pragma unroll
    for (int i = 0; i < 96; i++)
        values[i] = p[i];
#pragma unroll
    for (int i = 0; i < 96; i++)
        p[0] = sum = sum * values[95 - i] + 1;
}

/* TEST
only("bifrost")
every_gpu()
data, total = random(uint32, 96), 0
for value in data[::-1]:
    total = (total * int(value) + 1) % 2 ** 32
run("products", 1, InOut(data, [total, *data[1:]]))
*/
