// Normalises each row of halves to a mean of 0 and a variance of 1, with one work-group for a row.
// aclrun: --global 16384 --local 64 zeros:half:262144 in:half int:1024

kernel void layer_norm(global half *out, global const half *in, int length)
{
    local float2 partial[64];
    int lane = get_local_id(0), row = get_group_id(0) * length;
    float2 sums = 0;
    for (int i = lane; i < length; i += 64) {
        float x = vload_half(row + i, in);
        sums += (float2)(x, x * x);
    }
    partial[lane] = sums;
    for (int step = 32; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < step)
            partial[lane] += partial[lane + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float2 means = partial[0] / length;
    float scale = rsqrt(means.y - means.x * means.x + 1e-5f);
    for (int i = lane; i < length; i += 64)
        vstore_half((vload_half(row + i, in) - means.x) * scale, row + i, out);
}
