// RUN: aclbi --emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @both_sides(
// CHECK-NOT: br i1
// CHECK: ret void
kernel void both_sides(global int *data)
{
    int x = data[get_global_id(0)], y = 1, z = 2;
    if (x & 1)
        y = x * 3 + 1, z = x ^ 5, x = x >> 1;
    else
        y = x * x, z = x - 9, x = x << 2;
    data[get_global_id(0)] = x + 3 * y + 5 * z;
}

// Two tests share the loop's one branch.
// CHECK-LABEL: @chained_tests(
// CHECK: phi
// CHECK: br i1
// CHECK-NOT: br i1
// CHECK: ret void
kernel void chained_tests(global int *data)
{
    int x = data[get_global_id(0)], n = 0;
    do
        x = x * 5 + 1, n++;
    while (n < 9 && (x * 3 ^ x >> 4) & 12);
    data[get_global_id(0)] = n;
}

// A load may not run where the source would not.
// CHECK-LABEL: @guarded_load(
// CHECK: br i1
// CHECK: acl.load
kernel void guarded_load(global int *out, global const int *in)
{
    uint i = get_global_id(0);
    out[i] = i < 3 ? in[i * 1000] : -1;
}

/* TEST
x = random(int32, 64, -999, 999)
odd = (x >> 1) + 3 * (x * 3 + 1) + 5 * (x ^ 5)
run("both_sides", 64, InOut(x, np.where(x & 1, odd, (x << 2) + 3 * x * x + 5 * (x - 9))))

def count(x, n=1):
    x = x * 5 + 1
    return count(x, n + 1) if n < 9 and (x * 3 ^ x >> 4) & 12 else n

small = random(int32, 64, 0, 99)
run("chained_tests", 64, InOut(small, [count(value) for value in small.tolist()]))
run("guarded_load", 16, Out([0, 1000, 2000] + [-1] * 13), np.arange(2001, dtype=int32))
*/
