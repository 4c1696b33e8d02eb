// Each row is loaded under a test of its own. They are combined as they arrive, so 32 registers are enough.
// RUN: aclbi --verify-each --stats %s -o %t.bi 2>&1 | FileCheck %s
// CHECK: kernel: rows
// CHECK: registers: {{[0-9]+}} of 32
kernel void rows(global int8 *out, global const int *in, int stride)
{
    global const int *start = in + 8 * get_global_id(0);
    int8 a = vload8(0, start + stride), b = vload8(0, start + 3 * stride), c = vload8(0, start + 5 * stride);
    int8 d = vload8(0, start + 7 * stride), e = vload8(0, start + 9 * stride), f = vload8(0, start + 11 * stride);
    out[get_global_id(0)] = max(max(a, b), max(c, d)) - e * f;
}

// The same in a loop, where some work-items skip a row and some leave early.
kernel void turns(global int8 *out, global const int8 *in, int count)
{
    int id = get_global_id(0);
    int8 sum = 0;
    for (int i = 0; i < count; i++) {
        int8 a = in[i], b = in[i + 1], c = in[i + 2], d = 1;
        if (id & 1)
            d = in[i + 3], out[8 + id] = d;
        sum += (a * b + c) ^ d;
        if (i == id)
            break;
    }
    out[id] = sum;
}

/* TEST
only("bifrost", "opencl")
every_gpu()
data = random(int32, 900, -99, 99)
for stride in 64, 65:
    a, b, c, d, e, f = (data[row * stride:][:64] for row in range(1, 12, 2))
    run("rows", 8, Out(np.max([a, b, c, d], 0) - e * f), data, stride)

v, expected = random(int32, (9, 8), -99, 99), np.zeros((16, 8), int32)
for id in range(8):
    for i in range(min(id + 1, 6)):
        expected[8 + id] = v[i + 3] * (id & 1)
        expected[id] += (v[i] * v[i + 1] + v[i + 2]) ^ (v[i + 3] if id & 1 else 1)
run("turns", 8, InOut(np.zeros_like(expected), expected), v, 6)
*/
