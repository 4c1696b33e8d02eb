// Unrolling has a budget in machine code, to which a vector counts with all its lanes.
// RUN: aclbi --stats %s -o %t.bi 2>&1 | FileCheck %s

// CHECK-LABEL: kernel: wide_rounds
// CHECK: tuples: {{[0-9]?[0-9]$}}
kernel void wide_rounds(global uint16 *p)
{
    uint16 x = p[0];
    for (int i = 0; i < 40; i++)
        x = x * x + i;
    p[0] = x;
}

// An array whose indices are already constant is no reason to unroll the loop around it.
// CHECK-LABEL: kernel: outer_loop
// CHECK: tuples: {{1?[0-9]?[0-9]$}}
// CHECK: private bytes: 0
kernel void outer_loop(global uint *p)
{
    uint sums[8] = {0};
    for (int i = 0; i < 30; i++)
        for (int j = 0; j < 8; j++)
            sums[j] = sums[j] * 3 + p[8 * i + j];
    for (int j = 0; j < 8; j++)
        p[j] = sums[j];
}

// A loop that may leave early is unrolled too, if that frees an array.
// CHECK-LABEL: kernel: median
// CHECK: private bytes: 0
kernel void median(global int *out, global const int *in)
{
    int id = get_global_id(0), sorted[17], count = 0;
    for (int i = id; i < id + 17; i++)
        sorted[count++] = in[i];
    for (int i = 1; i < 17; i++) {
        for (int j = i; j > 0 && sorted[j - 1] > sorted[j]; j--) {
            int larger = sorted[j - 1];
            sorted[j - 1] = sorted[j];
            sorted[j] = larger;
        }
    }
    out[id] = sorted[8];
}

/* TEST
data = random(int32, 32)
run("median", 16, Out(np.sort(np.lib.stride_tricks.sliding_window_view(data, 17))[:, 8].copy()), data)

x = start = random(uint32, 16)
for i in range(40):
    x = x * x + uint32(i)
run("wide_rounds", 1, InOut(start, x))

data = random(uint32, (30, 8))
sums = np.zeros(8, uint32)
for row in data:
    sums = sums * uint32(3) + row
run("outer_loop", 1, InOut(data, np.vstack([sums, data[1:]])))
*/
