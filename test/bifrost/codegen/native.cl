// The special functions, by tables and by G71's sequences.

kernel void native(global float *out, global const float *in)
{
    int id = get_global_id(0);
    float x = in[id];
    vstore8((float8)(native_recip(x), native_recip(-x), native_rsqrt(x), native_exp2(x), native_exp2(-x),
                     native_log2(x), native_sin(x), native_cos(x)), id, out);
}

/* TEST
only("bifrost")
every_gpu()
x = float64(np.append(random(float32, 59, 0.01, 20), float32([0, 1, np.inf, np.nan, 4])))
expected = np.stack([1 / x, -1 / x, x ** -0.5, 2 ** x, 2 ** -x, np.log2(x), np.sin(x), np.cos(x)], axis=1)
specified = np.isfinite(x)[:, None] | (np.arange(8) < 6)
run("native", 64, Out(float32(expected), rtol=1e-6, atol=5e-5, where=specified), float32(x))
*/
