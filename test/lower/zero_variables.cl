// As with clspv, a small private variable that is never set reads as zero on Vulkan.

int find(global const int *in, int wanted)
{
    int found;
    if (*in == wanted)
        found = 1;
    return found;
}

kernel void unset(global int *out, global const int *in)
{
    int sum, counts[4];
    int4 partial;
    partial.y = 3;
    for (int i = 0; i < 3; i++)
        sum += in[i], counts[in[i]]++;
    vstore4((int4)(sum, counts[2], find(in, 9), partial.x + partial.y), 0, out);
}

/* TEST
only("vulkan")
run("unset", 1, Out([5, 2, 0, 3]), np.array([2, 1, 2], int32))
*/
