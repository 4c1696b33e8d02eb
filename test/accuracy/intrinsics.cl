// Clang's own math builtins reach the library through LLVM's intrinsics, and so does `frem`.
kernel void intrinsics(global float *out, global const float *xs, int n)
{
    size_t i = get_global_id(0);
    float x = xs[i];
    out += 6 * i;
    out[0] = __builtin_sinf(x);
    out[1] = __builtin_exp2f(x);
    out[2] = __builtin_roundf(x);
    out[3] = __builtin_ldexpf(x, n);
    out[4] = __builtin_fmodf(x, 0.75f);
    out[5] = __builtin_elementwise_log((float2)(1.0f, x)).y;
}

// A divisor that is the same in every turn, vectors, and a quotient with its remainder.
kernel void shared_work(global int4 *out, global const int4 *in, int4 divisor, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = in[i] / divisor * 1000 + in[i] % divisor;
}

/* TEST
import numpy as np
variants("-O0", "-O2")
x = np.linspace(0.3, 20, 64).astype(float32)
wide = x.astype(float)
expected = np.stack([np.sin(wide), 2**wide, np.floor(wide + 0.5), wide * 8, np.fmod(wide, 0.75), np.log(wide)], 1)
run("intrinsics", 64, Out(expected.astype(float32).ravel(), ulp=4), x, 3)

values, divisor = random(int32, 64, -10**6, 10**6).reshape(-1, 4), np.int32([7, -300, 1, 999])
rest = np.fmod(values, divisor)
run("shared_work", 1, Out(((values - rest) // divisor * 1000 + rest).ravel()), values.ravel(), Value(divisor), 16)
*/
