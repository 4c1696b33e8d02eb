// Loops of unknown length are unrolled, and run exactly their turns however they count and wherever they stop.
// RUN: aclspv -DSHOW --emit-llvm %s | FileCheck %s
/* TEST
only("vulkan", "opencl")
LEAST, MOST = -2**31, 2**31 - 1
loops = {  # name: the source, and the values that i takes
    "below": ("for (int i = a; i < b; i += s)", lambda a, b, s: range(a, b, s)),
    "up_to": ("for (int i = a; i <= b; i++)", lambda a, b, s: range(a, b + 1)),
    "above": ("for (int i = b; i > a; i -= s)", lambda a, b, s: range(b, a, -s)),
    "down_to": ("for (int i = b; a <= i; i -= 2)", lambda a, b, s: range(b, a - 1, -2)),
    "unequal": ("if (a <= b) for (int i = a; i != b; i++)", lambda a, b, s: range(a, b)),
    "wide": ("for (long i = a; i < b; i += s)", lambda a, b, s: range(a, b, s)),
    "thrice": ('_Pragma("unroll 3") for (int i = a; i < b; i += s)', lambda a, b, s: range(a, b, s)),
    "from_id": ("for (int i = get_local_id(0); i < b - a; i += 3)", None),
}
cases = [(base, base + length, step) for base in (-5, LEAST + 9, MOST - 30) for length in range(-1, 19) for step in (1, 3)]
cases += [(-2**30, 2**29 + 5, 2**29), (-7, 7, 2**31 - 9), (3, 9, 0x55555556)]

def digest(values):
    total = last = 0
    for i in values:
        total, last = (total * 31 + i) % 2**32, (total ^ i) % 2**32
    return total, last

BODY = "{ last = total ^ i; total = total * 31 + i; }"
def define(name, loop):
    append_source(f"""kernel void {name}(global uint2 *out, global const int *in) {{
        int id = get_global_id(0), a = in[3 * id], b = in[3 * id + 1], s = in[3 * id + 2];
        uint total = 0, last = 0; {loop} out[id] = (uint2)(total, last); }}""")

short = [case for case in cases if case[2] <= 3]
for name, (loop, values) in loops.items():
    define(name, loop + "\n" + BODY)
    chosen = cases if name in ("below", "above", "wide", "thrice") else short
    expected = [digest(values(*case) if values else range(n % 4, case[1] - case[0], 3)) for n, case in enumerate(chosen)]
    run(name, len(chosen), Out(np.array(expected, uint32)), np.array(chosen, int32), local=1 if values else 4)
define("at_least_once", f"int i = a; do {BODY} while (++i < b);")
run("at_least_once", len(short), Out(np.array([digest(range(a, max(b, a + 1))) for a, b, _ in short], uint32)), np.array(short, int32))
define("without_sign", f"for (uint i = a; i < (uint)b; i += s) {BODY}")
ends = [(0, n, 1) for n in range(9)] + [(2**32 - 12, 2**32 - n, 1) for n in range(1, 12)] + [(1, 2**31 + 9, 2**30)]
run("without_sign", len(ends), Out(np.array([digest(range(*end)) for end in ends], uint32)), np.array(ends, uint32))

data = random(int32, 200, -99, 99)
for n in 0, 3, 4, 9:
    run("product", 1, Out([int(data[:n] @ data[:7 * n:7])]), data, data, n, 7)
    run("running", 1, InOut(data.copy(), np.concatenate([np.cumsum(data[:n + 1]), data[n + 1:]]).astype(int32)), n)
*/

// The four neighbouring loads become one.
// CHECK-LABEL: @product(
// CHECK: @acl.load.v4i32
kernel void product(global int *out, global const int *row, global const int *column, int n, int stride)
{
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += row[i] * column[i * stride];
    *out = sum;
}

kernel void running(global int *data, int n)
{
    for (int i = 0; i < n; i++)
        data[i + 1] += data[i];
}

#ifdef SHOW
// Six copies and the original.
// CHECK-LABEL: @asked(
// CHECK-COUNT-7: fmul
// CHECK-NOT: fmul
kernel void asked(global float *x, int n)
{
    float power = 1;
#pragma unroll 6
    for (int i = 0; i < n; i++)
        power *= x[1];
    *x = power;
}

// This one most likely has a single turn.
// CHECK-LABEL: @grid_stride(
// CHECK: fmul
// CHECK-NOT: fmul
kernel void grid_stride(global float *x, int n)
{
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        x[i] *= 3;
}

// CHECK-LABEL: @two_rows(
// CHECK: fmul
// CHECK-NOT: fmul
kernel void two_rows(global float *x, int rows, int stride)
{
    int first = get_global_id(1) * 2;
    for (int y = first, at = first * stride; y < min(rows, first + 2); y++, at += stride)
        x[at] *= 3;
}
#endif
