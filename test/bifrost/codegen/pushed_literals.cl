// Literals that many clauses would embed are read from the push buffer, as far as it has room.
// RUN: aclbi --verify-each -S -kernel repeated %s -o - | FileCheck %s
// CHECK: literal 0x12345679
// CHECK: clause_0
// CHECK-NOT: 0x12345679
kernel void repeated(global uint *p)
{
    uint x = p[0];
#pragma unroll
    for (int i = 0; i < 40; i++)
        x = popcount(x) + x * 0x12345679;
    p[0] = x;
}

kernel void too_many(global uint *p, uint first)
{
    uint x = first;
#pragma unroll
    for (uint i = 0; i < 300; i++)
        x = (x ^ i * 0x9e3779b9) * (i % 90 * 0x01000193 | 1);
    p[0] = x;
}

/* TEST
only("bifrost")
x = 77
for i in range(40):
    x = (bin(x).count("1") + x * 0x12345679) % 2**32
run("repeated", 1, InOut(uint32([77]), [x]))
x = 77
for i in range(300):
    x = (x ^ i * 0x9e3779b9) * (i % 90 * 0x01000193 | 1) % 2**32
run("too_many", 1, Out(uint32([x])), uint32(77))
*/
