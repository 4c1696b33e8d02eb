// The source of version1.bi, which was made by: aclbi -g -cl-std=CL2.0 version1.cl -o version1.bi
// That file stands for those that users keep. Never make it again: add another for each new version of the format.
constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
global int launches = 40;

struct table {
    int entries[150];
};

kernel __attribute__((reqd_work_group_size(4, 1, 1))) void mix(global int *out, local int *shared, char bias,
                                                               struct table table)
{
    local int last;
    volatile int kept[64];
    size_t i = get_local_id(0);
    kept[i] = primes[get_global_id(0) % 8] + table.entries[146 + i];
    shared[i] = kept[i];
    if (i == 3)
        last = ++launches;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = shared[3 - i] + bias + last * get_num_groups(0);
}

kernel void paint(write_only image2d_t out, read_only image2d_t in, sampler_t sampler)
{
    const sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    float4 sum = read_imagef(in, sampler, (float2)(1.0f, 0.5f)) + read_imagef(in, nearest, (int2)(9, 0));
    write_imagef(out, (int2)(0, 0), sum);
    printf("%s %d wide\n", "the image is", get_image_width(in));
}
