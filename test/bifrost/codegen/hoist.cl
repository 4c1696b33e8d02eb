// What selection itself makes, and LLVM never saw, still leaves the loop: here, the halves of a factor.
// RUN: aclbi --verify-each --print-after=leave-ssa %s -o %t.bi 2>&1 | FileCheck %s
// CHECK-COUNT-2: U16_TO_U32 u{{[0-9]+}}.h
// CHECK: loop depth 1
// CHECK-NOT: U16_TO_U32 u
kernel void high_products(global uint *p, uint factor, int count)
{
    uint x = p[0];
#pragma nounroll
    for (int i = 0; i < count; i++)
        x = mul_hi(x, factor) + i;
    p[0] = x;
}

/* TEST
only("bifrost")
x = 0xfedcba98
for i in range(3):
    x = (x * 0xabcdef01 >> 32) + i
run("high_products", 1, InOut(uint32([0xfedcba98]), [x]), uint32(0xabcdef01), 3)
*/
