// RUN: aclbi --print-after=hoist-common %s -o %t 2>&1 | FileCheck %s --check-prefix=COMMON
// RUN: aclbi --print-after=sink-displacements %s -o %t 2>&1 | FileCheck %s --check-prefix=SUNK

// What both sides of a branch compute is computed once, before it.
// COMMON-LABEL: @both_sides(
// COMMON: mul i32
// COMMON: br i1
// COMMON-NOT: mul i32
// COMMON: ret void
kernel void both_sides(global uint *p, uint x, uint y)
{
    if (p[0]) {
        p[1] = 7;
        p[8] = x * y;
    } else {
        atomic_add(p + 16, x * y);
    }
}

// A loop keeps one base in a register, and not each address that is a constant away from it.
// SUNK-LABEL: @fixed_places(
// SUNK: phi
// SUNK: [[FIRST:%.*]] = add i32 [[BASE:%.*]], 40
// SUNK-NEXT: @acl.load.i32(i32 1, i32 [[FIRST]],
// SUNK: [[SECOND:%.*]] = add i32 [[BASE]], 80
// SUNK-NEXT: @acl.load.i32(i32 1, i32 [[SECOND]],
kernel void fixed_places(global volatile uint *p, uint x)
{
    p += get_global_id(0);
    while (x & 1)
        x = x / 2 + p[10] * p[20];
    *p = x;
}

/* TEST
run("both_sides", 1, InOut(uint32([1] + [0] * 16), uint32([1, 7] + [0] * 6 + [15] + [0] * 8)), uint32(3), uint32(5))
run("both_sides", 1, InOut(uint32([0] * 17), uint32([0] * 16 + [15])), uint32(3), uint32(5))
run("fixed_places", 1, InOut(uint32([2] * 21), uint32([8] + [2] * 20)), uint32(9))
*/
