// RUN: aclspv --emit-llvm %s -o - | FileCheck %s --implicit-check-not="br i1"
// CHECK: define

// Many private variables whose addresses are in a table share one object, so no access has to choose among them.
kernel void table(global uint *out)
{
    uint id = get_global_id(0), a[2] = {1, 2}, b = 3, c[3] = {4, 5, 6};
    float d = 7;
    uchar4 e = (uchar4)(8, 0, 0, 0);
    uint2 f = (uint2)(9, 10);
    uint *table[] = {a, &b, c + 2, (uint *)&d, (uint *)&e, (uint *)&f + 1};
    *table[id] += 256;
    out[id] = a[0] + 3 * b + 5 * c[2] + 7 * as_uint(d) + 11 * e.y + 13 * f.y + *table[5 - id];
}

/* TEST
def expected(i):
    v = [value + 256 * (k == i) for k, value in enumerate([1, 3, 6, 0x40e00000, 8, 10])]
    return (v[0] + 3 * v[1] + 5 * v[2] + 7 * v[3] + 11 * (v[4] >> 8) + 13 * v[5] + v[5 - i]) % 2**32
run("table", 6, Out(uint32([expected(i) for i in range(6)])))
*/
