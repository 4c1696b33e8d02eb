// Arithmetic moves up into a slot that a branching block would leave idle.
// RUN: aclbi --verify-each -S %s -o - | FileCheck %s
// CHECK: IMUL
// CHECK: BRANCHZ
// CHECK-NOT: IMUL
kernel void guarded(global uint *p, uint a, uint b)
{
    if (p[0] > a)
        p[1] = a * b;
}

/* TEST
only("bifrost")
run("guarded", 1, InOut(uint32([9, 1]), [9, 15]), uint32(3), uint32(5))
run("guarded", 1, InOut(uint32([2, 1]), [2, 1]), uint32(3), uint32(5))
*/
