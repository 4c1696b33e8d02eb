// Without double, an unsuffixed literal is a float, and no warning says so.
// NAN and INFINITY are constant expressions.

constant float special[] = {NAN, INFINITY, -HUGE_VALF};

kernel void k(global float *out, float x)
{
    out[0] = sizeof(1.0);
    out[1] = fmax(x, 0.5) * 0.25;
    for (int i = 0; i < x; i++)
        out[2 + i] = special[i];
}

/* TEST
options("-Werror" if target == "bifrost" else "-Werror -fp64=0")
only("vulkan", "bifrost")
run("k", 1, Out([4.0, 0.75, np.nan, np.inf, -np.inf]), 3.0)
*/
