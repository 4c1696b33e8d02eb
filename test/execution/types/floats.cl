// half everywhere, and double where there is one. Each operation rounds on its own.

#pragma OPENCL FP_CONTRACT OFF

#define OPERATORS(T, n)                                                                                                \
    kernel void T##_operators(global T##n *out, global int##n *whole, global const T##n *x, global const T##n *y, T k) \
    {                                                                                                                  \
        size_t id = get_global_id(0);                                                                                  \
        T##n a = x[id], b = y[id], sum = a + b, product = sum * k;                                                     \
        out[id] = a < b ? -product : sum;                                                                              \
        whole[id] = convert_int##n(a - b);                                                                             \
    }

OPERATORS(float, 8)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
OPERATORS(half, 4)
#endif
#ifdef cl_khr_fp64
OPERATORS(double, 2)
#endif

kernel void literals(global int *out) { *out = sizeof(1.0); }

kernel void special_values(global int *out, float nan, float infinity, float zero)
{
    *out = (nan == nan) | (nan != nan) << 1 | (nan < 1) << 2 | !(nan >= 1) << 3 | (infinity > FLT_MAX) << 4 |
           (zero == -zero) << 5 | (as_int(-zero) < 0) << 6;
}

/* TEST
names = {"vulkan": dict(float=8, half=4, double=2), "bifrost": dict(float=8, half=4), "opencl": dict(float=8, double=2)}
for name, lanes in names[target].items():
    x, y, k = random(TYPES[name], 64, -50, 50), random(TYPES[name], 64, -50, 50), TYPES[name](1.3)
    run(f"{name}_operators", 64 // lanes, Out(np.where(x < y, -((x + y) * k), x + y)), Out((x - y).astype(int32)), x, y, k)
run("literals", 1, Out([4 if target == "bifrost" else 8]))
run("special_values", 1, Out([0b1111010]), float32("nan"), float32("inf"), 0.0)
*/
