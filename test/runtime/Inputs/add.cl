// If both are one buffer, the second load sees the first store.
kernel void add(global int *sum, global const int *term)
{
    sum[1] += term[0];
    sum[0] += term[1];
}
