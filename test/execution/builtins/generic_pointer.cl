// Builtins that take a generic pointer, whose address space is known only at run time.

kernel void spaces(global int *out, global float *data)
{
    local float shared[6];
    float own[2];
    int id = get_global_id(0);
    float *p = id == 0 ? data : id == 1 ? (float *)shared : (float *)own;
    vstore2((float2)(id, 0), 0, p);
    float fraction = fract(vload2(0, p).x + 2.25f, p + 1);
    out[3 * id] = (to_global(p) == data) + 2 * (to_local(p) == shared) + 4 * (to_private(p) != NULL);
    out[3 * id + 1] = 100 * (p[1] + fraction);
    out[3 * id + 2] = id < 2 ? get_fence(p) : 0;
}

/* TEST
options("-cl-std=CL2.0")
only("vulkan", "bifrost")
run("spaces", 3, Out([[1, 225, 2], [2, 325, 1], [4, 425, 0]]), Out([0.0, 2.0]), local=3)
*/
