// RUN: aclbi --verify-each -S %s -o - | FileCheck %s

// The condition is itself the zero that padding needs.
// CHECK-LABEL: .kernel padded
// CHECK-NOT: MOV
kernel void padded(global uint *out, global const uint *in, uint count)
{
    uint i = get_global_id(0);
    out[i] = i < count ? in[i] : 0;
}

// Whether two comparisons agree is one more comparison.
// CHECK-LABEL: .kernel ordered
// CHECK-NOT: XOR
kernel void ordered(global float *p, float limit)
{
    uint i = get_global_id(0);
    bool is_high = p[i] > limit, is_early = i < 4;
    p[8 + i] = is_high ? 2 * limit : is_early ? limit : p[i];
    if (is_high == is_early)
        p[i] = 9;
}

// A byte that indexes a table is shifted and masked at once.
// CHECK-LABEL: .kernel look_up
// CHECK: RSHIFT_AND.i32 {{.*}}0x3fc
kernel void look_up(global uint *p, global const uint *table)
{
    p[0] = table[as_uchar4(p[0]).z];
}

/* TEST
only("bifrost")
run("padded", 8, Out(uint32([5, 6, 7, 0, 0, 0, 0, 0])), uint32([5, 6, 7]), uint32(3))
run("ordered", 8, InOut(float32([1, 5] * 8), [1, 9, 1, 9, 9, 5, 9, 5, 3, 6, 3, 6, 1, 6, 1, 6]), 3.0)
run("look_up", 1, InOut(uint32([0x01fe0304]), [3 * 0xfe]), 3 * np.arange(256, dtype=uint32))
*/
