// An invariant address is one addition from its neighbour's, so it is not kept in a register across the loop.
// RUN: aclbi --emit-llvm %s -o - | FileCheck %s
// CHECK: phi i32
// CHECK: add i32 {{.*}}, 400
// CHECK: add i32 {{.*}}, 800
kernel void polls(global volatile uint *p, uint count)
{
    global volatile uint *own = p + get_global_id(0);
    uint sum = 0, i = 0;
#pragma nounroll
    do
        sum += own[0] + own[100] + own[200];
    while (++i < count);
    *own = sum;
}

/* TEST
data = random(uint32, 208, 0, 99)
run("polls", 8, InOut(data, np.append(3 * (data[:8] + data[100:108] + data[200:]), data[8:])), uint32(3))
*/
