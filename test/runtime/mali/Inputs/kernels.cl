kernel void scale(global int *out, global const int *in, int factor)
{
    size_t i = get_global_id(0);
    out[i] = in ? in[i] * factor : -1;
}

// Sums each work-item's ids, so that a job that is lost, repeated or misplaced shows.
kernel void tally(global uint *sums)
{
    atomic_inc(sums);
    for (int axis = 0; axis < 3; axis++) {
        atomic_add(sums + 1 + axis, get_global_id(axis));
        atomic_add(sums + 4 + axis, get_group_id(axis));
    }
}

kernel void reverse(global int *data, local int *shared)
{
    volatile int kept[40];
    size_t i = get_local_id(0);
    kept[i] = data[i];
    shared[i] = kept[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = shared[get_local_size(0) - 1 - i];
}

kernel void show(read_only image2d_t image, sampler_t sampler)
{
    printf("%.2f\n", read_imagef(image, sampler, (float2)(1.0f, get_global_id(0) + 0.5f)).x);
}
