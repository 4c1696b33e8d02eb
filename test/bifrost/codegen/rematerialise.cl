// RUN: aclbi --verify-each --stats %s -o /dev/null | FileCheck %s

// Each row's offset is invariant, and there are too many to keep.
#define ROWS(count)                                                                                                    \
    uint sum = 0, id = get_global_id(0);                                                                               \
    for (uint turn = 0; turn < turns; turn++) {                                                                        \
        _Pragma("unroll") for (uint row = 0; row < count; row++)                                                       \
            sum = sum * 3 + in[(id ^ row + 1) + sum % 2] * in[sum % 64] + (sum >> 7 ^ turn);                           \
    }                                                                                                                  \
    out[id] = sum

// CHECK-LABEL: kernel: few
// CHECK: registers: {{[0-9]+}} of 32
kernel void few(global uint *out, global const uint *in, uint turns)
{
    ROWS(40);
}

// CHECK-LABEL: kernel: many
// CHECK: spills: 0 stores
kernel void many(global uint *out, global const uint *in, uint turns)
{
    ROWS(100);
}

/* TEST
only("bifrost", "opencl")
every_gpu()
data, ids = random(uint32, 130), np.arange(16, dtype=uint32)
for kernel, count in ("few", 40), ("many", 100):
    total = np.zeros(16, uint32)
    for turn in range(3):
        for row in range(count):
            total = total * 3 + data[(ids ^ row + 1) + total % 2] * data[total % 64] + (total >> 7 ^ turn)
    run(kernel, 16, Out(total), data, uint32(3))
*/
