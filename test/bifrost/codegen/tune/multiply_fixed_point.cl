// Four products of halves make a rounded high product, where 64-bit arithmetic takes five and their carries.
// RUN: aclbi --emit-llvm %s -o - | FileCheck %s

// CHECK-LABEL: @shifted(
// CHECK-NOT: mul_high
// CHECK: shadd
kernel void shifted(global int *out, global const int *a, global const int *b)
{
    uint i = get_global_id(0);
    out[i] = ((long)a[i] * b[i] + (1 << 30)) >> 31;
}

static int2 doubling_high(int2 a, int2 b)
{
    long2 product = convert_long2(a) * convert_long2(b);
    return convert_int2((product + select((long2)(1 - (1 << 30)), (long2)(1 << 30), product >= 0)) / (1L << 31));
}

// CHECK-LABEL: @divided(
// CHECK-NOT: mul_high
// CHECK-COUNT-6: shadd
kernel void divided(global int2 *out, global const int2 *a, global const int2 *b)
{
    uint i = get_global_id(0);
    out[3 * i] = doubling_high(a[i], b[i]);
    out[3 * i + 1] = doubling_high(a[i], 1395864371);
    out[3 * i + 2] = doubling_high(b[i], -1010580540);
}

// CHECK-LABEL: @whole(
// CHECK-NOT: umul_high
// CHECK: smul_high
kernel void whole(global long *out, global const int *a, global const int *b)
{
    uint i = get_global_id(0);
    out[i] = (long)a[i] * b[i];
}

/* TEST
edges = int32([0, 1, -1, 3, -3, 2**30, -2**30, 2**31 - 1, -2**31, 2**31 - 2**16, 65535, -65536, 32768, -65537])
a = np.concatenate([np.repeat(edges, len(edges)), random(int32, 316)])
b = np.concatenate([np.tile(edges, len(edges)), random(int32, 316)])
product = a.astype(int64) * b


def divide(dividend, shift):
    return (np.sign(dividend) * (np.abs(dividend) >> shift)).astype(int32)


def doubling_high(x):
    return divide(x + np.where(x >= 0, 2**30, 1 - 2**30), 31).reshape(-1, 2)


run("whole", 512, Out(product), a, b)
run("shifted", 512, Out((product + 2**30 >> 31).astype(int32)), a, b)
products = product, a.astype(int64) * 1395864371, b.astype(int64) * -1010580540
run("divided", 256, Out(np.stack([doubling_high(x) for x in products], axis=1)), a, b)

# Other shifts and roundings, on both sides of each limit.
cases = {f"(x + {rounding}L) >> {shift}": (product + rounding >> shift).astype(int32)
         for shift in (16, 17, 24, 32, 33) for rounding in (0, 2**16, 2**17, 2**31, 2**32, -2**30)}
for test in ">=", "<":
    for other in 1 - 2**30, -2**30, 0:
        nudge = np.where(eval(f"product {test} 0"), 2**30, other)
        cases[f"(x + (x {test} 0 ? 1 << 30 : {other})) / (1L << 31)"] = divide(product + nudge, 31)
append_source("kernel void others(global int *out, global const int *a, global const int *b) {"
              "uint i = get_global_id(0); long x = (long)a[i] * b[i];"
              + "".join(f"out[{512 * n} + i] = {text};" for n, text in enumerate(cases)) + "}")
run("others", 512, Out(np.array(list(cases.values()))), a, b)
*/
