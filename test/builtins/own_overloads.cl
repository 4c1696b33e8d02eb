// Source may define a function that has a builtin's symbol. Other builtins must not come to use it.

__attribute__((overloadable)) float sqrt(float x)
{
    return -x;
}

kernel void k(global float *out, float2 p)
{
    out[0] = sqrt(p.x);
    out[1] = length(p);
}

/* TEST
only("vulkan", "bifrost")
run("k", 1, Out([-3.0, 5.0], ulp=3), Value(float32([3, 4])))
*/
