// Division, square root and fma round correctly where that is hardest: next to a tie, and among the subnormals.
/* TEST
import math
from fractions import Fraction
options("-cl-fp32-correctly-rounded-divide-sqrt")
COUNT = 2000

def near_tie(y, offset, precision):
    """An x for which x / y misses the middle between two floats by offset / y of half their distance."""
    modulus = 2 << precision
    middle = offset * pow(y, -1, modulus) % modulus
    return (middle * y - offset) // modulus

def fused(a, b, c, real):
    """Rounds the exact value once, to even."""
    info, exact = np.finfo(real), Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c))
    exponent = abs(exact.numerator).bit_length() - exact.denominator.bit_length()
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    return math.copysign(float(round(exact / unit) * unit), -1 if exact < 0 else 1)

def check(name, real):
    info = np.finfo(real)
    precision = info.nmant + 1
    def kept(values):  # a Vulkan device may flush
        return (target == "bifrost") | (np.abs(values) > info.tiny)
    def scaled(values, low, high):
        return np.ldexp(np.asarray(values, real), random(int32, COUNT, low, high) - precision)

    odd = random(int64, COUNT, 1 << precision - 1, (1 << precision) - 1) | 1
    tops = [near_tie(int(y), int(offset), precision) for y, offset in zip(odd, random(int32, COUNT, -3, 2) * 2 + 1)]
    x = np.concatenate([scaled(tops, -20, 20), scaled(tops, info.minexp + 9, info.minexp + 20), scaled(odd, info.minexp - 9, info.minexp + 9)])
    y = np.concatenate([scaled(odd, -20, 20), scaled(odd, 0, precision + 20), scaled(np.full(COUNT, 6 << precision), -3, 9)])
    run(f"divide_{name}", len(x), Out(x / y, where=kept(x) & kept(x / y)), x, y)

    squares = np.concatenate([scaled([(2 * int(n) + 1) ** 2 >> precision + 2 for n in odd], info.minexp - 9, info.maxexp - 1),
                              (1 + np.arange(-200, 200) * info.eps / 2).astype(real)])
    run(f"root_{name}", len(squares), Out(np.sqrt(squares), where=kept(squares)), squares)

    short = odd >> precision // 2 - 1 << precision // 2 - 1
    a = np.concatenate([scaled(short, -9, 9), scaled(short, info.minexp - 20, info.minexp + 9), scaled(odd, info.minexp, info.minexp + 9)])
    b = np.concatenate([scaled(short[::-1], -9, 9), scaled(-short[::-1], -9, 30), scaled(odd[::-1], -30, 9)])
    c = np.concatenate([scaled(odd * np.sign(odd % 4 - 2), -3 * precision, 2 * precision), scaled(odd, info.minexp - precision, info.minexp + 9),
                        -a[-COUNT:] * b[-COUNT:]])
    expected = np.array([fused(*operands, real) for operands in zip(a, b, c)], real)
    run(f"fuse_{name}", len(a), Out(expected, where=kept(a) & kept(c) & kept(expected)), a, b, c)

check("float", float32)
if target != "bifrost":
    check("double", float64)
*/
#define KERNELS(real)                                                                                                  \
    kernel void divide_##real(global real *out, global const real *x, global const real *y)                            \
    {                                                                                                                  \
        out[get_global_id(0)] = x[get_global_id(0)] / y[get_global_id(0)];                                             \
    }                                                                                                                  \
    kernel void root_##real(global real *out, global const real *x)                                                    \
    {                                                                                                                  \
        out[get_global_id(0)] = sqrt(x[get_global_id(0)]);                                                             \
    }                                                                                                                  \
    kernel void fuse_##real(global real *out, global const real *a, global const real *b, global const real *c)        \
    {                                                                                                                  \
        out[get_global_id(0)] = fma(a[get_global_id(0)], b[get_global_id(0)], c[get_global_id(0)]);                    \
    }

KERNELS(float)
#ifdef cl_khr_fp64
KERNELS(double)
#endif
