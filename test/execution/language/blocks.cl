// A block that is only called is an ordinary function.

kernel void captured(global int *out, int factor)
{
    int id = get_global_id(0);
    int (^scaled)(int) = ^(int x) { return x * factor + id; };
    out[id] = scaled(scaled(2));
}

/* TEST
only("vulkan", "bifrost")
variants("-cl-std=CL2.0", "-cl-std=CL2.0 -O0")
run("captured", 4, Out([18, 22, 26, 30]), 3)
*/
