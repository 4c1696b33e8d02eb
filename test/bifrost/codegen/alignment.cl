// No access is wider than its address is known to be aligned, and those that are aligned stay wide.
// RUN: aclrun %s --device sim --kernel neighbours --global 8 zeros:int:11 zeros:int:8 --stats | FileCheck %s
// RUN: aclrun %s --device sim --kernel unaligned_vectors --global 8 zeros:int:40 local:160 int:1 --stats | FileCheck %s
// RUN: aclrun %s --device sim --kernel spills --global 8 zeros:int:200 int:2 --stats | FileCheck %s
// CHECK: misaligned: 0
// RUN: aclrun %s --device sim --kernel quads --global 8 zeros:int:32 zeros:int:8 --stats | FileCheck %s --check-prefix=WIDE
// WIDE: accesses: 2

kernel void neighbours(global const int *in, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = in[i] + in[i + 1] * in[i + 2] + in[i + 3];
}

kernel void quads(global const int *in, global int *out)
{
    size_t i = 4 * get_global_id(0);
    out[i / 4] = in[i] + in[i + 1] * in[i + 2] + in[i + 3];
}

kernel void unaligned_vectors(global int *data, local int *shared, int skip)
{
    size_t i = get_global_id(0);
    vstore4(vload4(i, data + skip), i, shared + skip);
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore3(vload3(7 - i, shared + skip), i, data + skip);
}

kernel void spills(global int *data, int rounds)
{
    int sums[90] = {0};
#pragma nounroll
    for (int round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 90; i++)
            sums[i] = sums[i] * sums[i * 7 % 90] + data[round + i];
    }
#pragma unroll
    for (int i = 0; i < 90; i++)
        data[100 + i] = sums[i];
}
