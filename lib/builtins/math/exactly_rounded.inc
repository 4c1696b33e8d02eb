// Correctly rounded division, square root and fused multiply-add. Each scales its operands to where nothing can overflow
// or underflow, works there, and scales back. None branches on its operands, so the code is short and every input takes
// the same time.

// The positive number that is `steps` representable numbers above x.
static inline real step_by(real x, int steps)
{
    return from_bits(bits_of(x) + steps);
}

// An n for which 2^-n is a normal number, and |x| * 2^-n is from 1 to 4. A subnormal x ends up smaller, but normal.
static inline int rough_exponent(real x)
{
    return min((int)(bits_of(x) >> FRACTION_BITS) & (2 * MOST_EXPONENT + 1), 2 * MOST_EXPONENT - 1) - MOST_EXPONENT;
}

// A first guess, cut short if that is what makes its products exact.
static inline real shorten(real guess)
{
    return __acl_has_exact_fma() ? guess : upper_half(guess);
}

// x - guess * y, nearly, for a guess from shorten.
static inline real short_residual(real x, real guess, real y)
{
    if (__acl_has_exact_fma())
        return __builtin_elementwise_fma(-guess, y, x);
    real y_high = upper_half(y);
    return mad(-guess, y - y_high, mad(-guess, y_high, x));
}

// x / y within 1 ulp. The device's reciprocal has about 21 good bits, and a step of Newton's method doubles them.
static inline real divide_scaled(real x, real y)
{
    real seed = __acl_native_recip(y), reciprocal = REAL_BITS == 64 ? mad(mad(-y, seed, 1), seed, seed) : seed;
    real guess = shorten(x * reciprocal), quotient = mad(short_residual(x, guess, y), reciprocal, guess);
    return choose(quotient != quotient, x * seed, quotient); // zero and infinity make NaN of the rest
}

// Adding the least normal number, as scaled, rounds a smaller quotient as its subnormal form will be. The choice between
// two neighbours is made there, so that nothing is rounded twice.
OVERLOAD real __divide_exactly(real x, real y)
{
    enum { BEYOND_ANY_QUOTIENT = 2 * PRECISION + 4 };
    int x_exponent = rough_exponent(x), y_exponent = rough_exponent(y), n = x_exponent - y_exponent;
    real dividend = fabs(x) * power_of_two(-x_exponent), divisor = fabs(y) * power_of_two(-y_exponent);
    real quotient = divide_scaled(dividend, divisor);
    real least_normal = power_of_two(clamp_int(LEAST_EXPONENT - n, -BEYOND_ANY_QUOTIENT, BEYOND_ANY_QUOTIENT));
    real bias = choose(quotient < least_normal, least_normal, 0), biased = quotient + bias;
    real rest = residual(dividend, biased - bias, divisor), neighbour = step_by(biased, rest > 0 ? 1 : -1);
    biased = choose(2 * fabs(rest) > fabs(neighbour - biased) * divisor, neighbour, biased);
    return flip_sign(scale_mantissa(biased - bias, n), bits_of(x) ^ bits_of(y));
}

// Which way `root` is from the nearest square root of x: 1 if it is too low, -1 if too high (Tuckerman's test).
static inline int root_correction(real root, real x)
{
    real rest = residual(x, root, root);
    return (rest > root * (step_by(root, 1) - root)) - (rest <= root * (step_by(root, -1) - root));
}

OVERLOAD real __sqrt_exactly(real x)
{
    int n = (rough_exponent(x) + 1) >> 1;
    real square = x * power_of_two(-2 * n), inverse = __acl_native_rsqrt(square);
    if (REAL_BITS == 64)
        inverse = mad(mad(-square * inverse, inverse, 1), inverse / 2, inverse);
    real guess = shorten(square * inverse), root = mad(mad(-guess, guess, square), inverse / 2, guess);
    root = step_by(root, root_correction(root, square)) * power_of_two(n);
    return choose((square > 0) & (square < INFINITY), root, choose(square < 0, NAN, square));
}

// a + b, with its last bit set if it is inexact, so that rounding it to fewer bits rounds the exact sum.
static inline real add_to_odd(real a, real b)
{
    real sum = a + b, error = sum_error(a, b, sum);
    word towards_zero = bits_of(sum) - ((bits_of(sum) ^ bits_of(error)) >> (REAL_BITS - 1));
    return fabs(error) > 0 ? from_bits(towards_zero | 1) : sum;
}

// Boldo and Melquiond's emulation, which holds while nothing overflows or underflows.
static inline real fuse(real a, real b, real c, real *error)
{
    real product = a * b, sum = product + c;
    real tail = add_to_odd(sum_error(product, c, sum), product_error(a, b, product));
    real result = tail == 0 ? sum : sum + tail; // keeps the sign of a zero
    *error = tail - (result - sum);
    return result;
}

// (x + error) * 2^n, where x is that sum rounded. Only a subnormal result that looks like a tie needs the error.
static inline real scale_rounded(real x, real error, int n)
{
    real rounded = scale_mantissa(x, n), lost = x - scale_mantissa(rounded, -n);
    real half_step = power_of_two(clamp_int(LEAST_EXPONENT - PRECISION - n, LEAST_EXPONENT, MOST_EXPONENT));
    bool is_past_tie = (fabs(lost) == half_step) & (error != 0) & (has_sign_bit(lost) == has_sign_bit(error));
    return choose(is_past_tie, step_by(rounded, has_sign_bit(lost) == has_sign_bit(x) ? 1 : -1), rounded);
}

// When the product and c are further apart than these limits, only the sign of the smaller matters.
static inline real emulate_fma(real a, real b, real c)
{
    enum { MOST_ABOVE = PRECISION + 6, MOST_BELOW = 2 * PRECISION + 2 };
    int a_exponent = rough_exponent(a), b_exponent = rough_exponent(b), c_exponent = rough_exponent(c);
    int n = max(a_exponent + b_exponent, c_exponent - MOST_ABOVE);
    a *= power_of_two(-a_exponent);
    b *= power_of_two(-b_exponent);
    real addend = c * power_of_two(-c_exponent) * power_of_two(max(c_exponent - n, -MOST_BELOW)), error;
    real sum = fuse(a, b, addend, &error), product = a * b;
    return choose((product != 0) & is_finite(sum), scale_rounded(sum, error, n), product + c);
}

// Nearly every GPU fuses, though Vulkan does not promise it. All work-items take the same side.
OVERLOAD real __fma_exactly(real a, real b, real c)
{
    return __acl_fuses(REAL_BITS) ? mad(a, b, c) : emulate_fma(a, b, c);
}

// Exact whenever the result is representable, and otherwise within 1 ulp.
OVERLOAD real __fma_nearly(real a, real b, real c)
{
    real product = a * b, sum = product + c, tail = sum_error(product, c, sum) + product_error(a, b, product);
    return fabs(tail) > 0 && is_finite(tail) ? sum + tail : sum;
}

#if REAL_BITS == 32
// The product of two halves is exact as a float. The caller rounds the result to half.
OVERLOAD float __fma_of_halves(float a, float b, float c)
{
    return add_to_odd(a * b, c);
}
#endif
