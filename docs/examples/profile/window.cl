// Each output is the sum of the next `width` inputs, wrapping round at `size`.
kernel void window(global int *out, global const int *in, uint size, uint width)
{
    uint i = get_global_id(0);
    out[i] = 0;
    for (uint k = 0; k < width; k++) {
        uint at = (i + k) % size;
        out[i] += in[at];
    }
}

kernel void tuned(global int *out, global const int *in, uint size, uint width)
{
    uint i = get_global_id(0), at = i % size;
    int sum = 0;
    for (uint k = 0; k < width; k++) {
        sum += in[at];
        at = at + 1 == size ? 0 : at + 1;
    }
    out[i] = sum;
}
