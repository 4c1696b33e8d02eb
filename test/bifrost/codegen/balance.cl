// Shifts and XOR run on the FMA unit alone, so this hash would take 96 tuples unless some XORs went to the other.
// RUN: aclbi --verify-each --stats %s -o %t.bi 2>&1 | FileCheck %s
// CHECK: tuples: {{[6-8][0-9]$}}
kernel void xorshift(global uint4 *p)
{
    uint4 x = p[0];
#pragma unroll
    for (int round = 0; round < 4; round++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    }
    p[0] = x;
}

/* TEST
only("bifrost")
start = random(uint32, 4)
x = start.copy()
for _ in range(4):
    x ^= x << 13
    x ^= x >> 17
    x ^= x << 5
run("xorshift", 1, InOut(start, x))
*/
