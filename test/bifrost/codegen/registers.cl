// The register mode, and spilling, as --stats reports them.
// RUN: aclbi --verify-each --stats %s -o %t.bi 2>&1 | FileCheck %s
// RUN: aclbi --verify-each --gpu g72 --stats %s -o %t.bi 2>&1 | FileCheck %s --check-prefix=V6

// Each sum is live round the loop.
#define SUMS(name, count)                                                                                              \
    kernel void name(global float *p, int n)                                                                           \
    {                                                                                                                  \
        float sums[count] = {0};                                                                                       \
        _Pragma("nounroll") for (int i = 0; i < n; i++) {                                                              \
            _Pragma("unroll") for (int j = 0; j < count; j++) sums[j] = sums[j] * p[i] + j;                            \
        }                                                                                                              \
        _Pragma("unroll") for (int j = 0; j < count; j++) p[j] = sums[j];                                              \
    }

// CHECK-LABEL: kernel: few
// CHECK: registers: {{[0-9]+}} of 32
// CHECK-NEXT: occupancy: 100% (768 threads per core)
// CHECK-NEXT: spills: 0 stores, 0 loads
// V6-LABEL: kernel: few
// V6: registers: {{[0-9]+}} of 64
// V6-NEXT: occupancy: 100% (384 threads per core)
SUMS(few, 28)

// CHECK-LABEL: kernel: more
// CHECK: registers: {{[0-9]+}} of 64
// CHECK-NEXT: occupancy: 50% (384 threads per core)
// CHECK-NEXT: spills: 0 stores, 0 loads
// CHECK: private bytes: 0
SUMS(more, 56)

// CHECK-LABEL: kernel: too_many
// CHECK: spills: {{[1-9][0-9]*}} stores, {{[1-9][0-9]*}} loads
// CHECK: private bytes: {{[1-9]}}
// CHECK: bound by: memory
SUMS(too_many, 80)

// What is hoisted out of the loop would need more than 32 registers, but can be made again from uniforms.
// CHECK-LABEL: kernel: recomputed
// CHECK: registers: {{[0-9]+}} of 32
// CHECK: spills: 0 stores, 0 loads
// CHECK: bound by: arithmetic
kernel void recomputed(global uint *p, uint key, int n)
{
    uint x = p[0];
#pragma nounroll
    for (int i = 0; i < n; i++) {
#pragma unroll
        for (int j = 1; j <= 36; j++)
            x = x * x ^ (key + j);
    }
    p[0] = x;
}

/* TEST
only("bifrost", "opencl")
for name, count in [("few", 28), ("more", 56), ("too_many", 80)]:
    run(name, 1, InOut(np.full(count, 2, float32), np.arange(count) * 7), 3)
x = 3
for step in range(2 * 36):
    x = (x * x ^ 100 + step % 36 + 1) % 2 ** 32
run("recomputed", 1, InOut(uint32([3]), [x]), uint32(100), 2)
*/
