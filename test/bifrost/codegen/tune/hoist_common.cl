// What both sides of a branch compute, at different points, is computed once before it.
// RUN: aclbi --emit-llvm %s -o - | FileCheck %s
// CHECK: mul i32
// CHECK: br i1
// CHECK-NOT: mul i32
kernel void sides(global volatile uint *p, uint x, uint y)
{
    if (p[0]) {
        p[1] = x * y;
        p[2] = 1;
    } else {
        p[2] = p[3];
        p[3] = x * y ^ 1;
    }
}

/* TEST
run("sides", 1, InOut(uint32([1, 0, 0, 7]), [1, 12, 1, 7]), uint32(3), uint32(4))
run("sides", 1, InOut(uint32([0, 0, 0, 7]), [0, 0, 7, 13]), uint32(3), uint32(4))
*/
