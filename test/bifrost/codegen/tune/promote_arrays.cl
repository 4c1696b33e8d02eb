// RUN: aclbi --stats %s -o %t | FileCheck %s

// CHECK-LABEL: kernel: tally
// CHECK: private bytes: 0
kernel void tally(global float *out, global const uint *in, int count)
{
    float sums[6] = {0};
    int2 latest[4] = {0};
    volatile int id = get_global_id(0);
    for (int i = 0; i < count; i++) {
        uint x = in[id + i];
        sums[x % 6] += i;
        latest[x >> 30] = (int2)(i, latest[x >> 28 & 3].x);
    }
    out[2 * id] = sums[id % 6];
    out[2 * id + 1] = latest[id & 3].x * 100 + latest[id & 3].y;
}

/* TEST
values, expected = random(uint32, 40), []
for id in range(24):
    sums, latest = [0.0] * 6, [(0, 0)] * 4
    for i, x in enumerate(values[id:id + 16].tolist()):
        sums[x % 6] += i
        latest[x >> 30] = i, latest[x >> 28 & 3][0]
    expected += [sums[id % 6], latest[id & 3][0] * 100.0 + latest[id & 3][1]]
run("tally", 24, Out(expected), values, 16)
*/
