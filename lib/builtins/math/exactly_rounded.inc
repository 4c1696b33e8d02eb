// Correctly rounded division, square root and fused multiply-add. Each has a short path for the middle of the range,
// and otherwise works on mantissas.

#define USUALLY(condition) (!RARELY(!(condition)))

// From here up, neither half of a number nor the error of a product is subnormal.
#define LEAST_SAFE_EXPONENT (LEAST_EXPONENT + 2 * PRECISION + 2)

// The positive number that is `steps` representable numbers above x.
static inline real step_by(real x, int steps)
{
    return from_bits(bits_of(x) + steps);
}

// (x + error) * 2^n, where x is that sum rounded. Only a subnormal result that looks like a tie needs the error.
static inline real scale_rounded(real x, real error, int n)
{
    real rounded = scale(x, n), lost = x - scale(rounded, -n);
    real half_step = power_of_two(clamp_int(LEAST_EXPONENT - PRECISION - n, LEAST_EXPONENT, MOST_EXPONENT));
    if (fabs(lost) != half_step || error == 0 || has_sign_bit(lost) != has_sign_bit(error))
        return rounded;
    return from_bits(bits_of(rounded) + (has_sign_bit(lost) == has_sign_bit(x) ? 1 : -1));
}

// The device's first guess has about 21 good bits, and each step of Newton's method doubles them.
enum { NEWTON_STEPS = REAL_BITS / 32 };

static inline real divide_mantissas(real x, real y, real *error)
{
    real reciprocal = __acl_native_recip(y);
    for (int i = 0; i < NEWTON_STEPS; i++)
        reciprocal = mad(mad(-y, reciprocal, 1), reciprocal, reciprocal);
    real quotient = x * reciprocal;
    quotient = mad(residual(x, quotient, y), reciprocal, quotient);

    real rest = residual(x, quotient, y), neighbour = step_by(quotient, rest > 0 ? 1 : -1);
    bool neighbour_is_nearer = 2 * fabs(rest) > fabs(neighbour - quotient) * y;
    *error = neighbour_is_nearer ? -rest : rest;
    return neighbour_is_nearer ? neighbour : quotient;
}

// Most devices divide correctly, though Vulkan does not promise it, and checking is cheaper than dividing.
static inline bool is_nearest_quotient(real quotient, real x, real y)
{
    real safe = power_of_two(LEAST_SAFE_EXPONENT);
    bool is_nearest = 2 * fabs(residual(x, quotient, y)) < (quotient - step_by(quotient, -1)) * y;
    return is_nearest && x >= safe && y >= safe && quotient >= safe;
}

OVERLOAD real __divide_exactly(real x, real y)
{
    if (__acl_has_division()) {
        real quotient = rough_divide(x, y);
        if (USUALLY(is_nearest_quotient(fabs(quotient), fabs(x), fabs(y))))
            return quotient;
    }
    int x_exponent, y_exponent;
    real dividend = split_exponent(fabs(x), &x_exponent), divisor = split_exponent(fabs(y), &y_exponent), error;
    real quotient = divide_mantissas(dividend, divisor, &error);
    quotient = scale_rounded(quotient, error, x_exponent - y_exponent);

    real inverse = divisor == 0 ? INFINITY : divisor == INFINITY ? 0 : divisor; // right in all but size
    bool is_ordinary = dividend * inverse > 0 && is_finite(dividend * inverse);
    return flip_sign(is_ordinary ? quotient : dividend * inverse, bits_of(x) ^ bits_of(y));
}

// Which way `root` is from the nearest square root of x: 1 if it is too low, -1 if too high (Tuckerman's test).
static inline int root_correction(real root, real x)
{
    real rest = residual(x, root, root);
    return rest > root * (step_by(root, 1) - root) ? 1 : rest > root * (step_by(root, -1) - root) ? 0 : -1;
}

OVERLOAD real __sqrt_exactly(real x)
{
    if (__acl_has_division()) {
        real root = rough_sqrt(x);
        bool is_safe = x >= power_of_two(LEAST_SAFE_EXPONENT);
        bool is_right = root_correction(root, x) == 0 && is_safe;
 if (USUALLY(is_right))
            return root;
    }
    int exponent;
    real square = split_exponent(x, &exponent);
    square = exponent & 1 ? 2 * square : square;
    real inverse = __acl_native_rsqrt(square);
    for (int i = 0; i < NEWTON_STEPS; i++)
        inverse = mad(mad(-square * inverse, inverse, 1), inverse / 2, inverse);
    real root = square * inverse;
    root = mad(residual(square, root, root), inverse / 2, root);
    root = step_by(root, root_correction(root, square)) * power_of_two(exponent >> 1);
    return square < 0 ? NAN : square > 0 && square < INFINITY ? root : square;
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

static inline real fuse_mantissas(real a, real b, real c)
{
    int a_exponent, b_exponent, c_exponent;
    real a_mantissa = split_exponent(a, &a_exponent), b_mantissa = split_exponent(b, &b_exponent);
    real c_mantissa = split_exponent(c, &c_exponent), product = a_mantissa * b_mantissa, error;
    int exponent = a_exponent + b_exponent, gap = c_exponent - exponent;
    // Far below the product, only the sign of c matters.
    real addend = c_mantissa * power_of_two(clamp_int(gap, -2 * PRECISION - 3, PRECISION + 2));
    real sum = fuse(a_mantissa, b_mantissa, addend, &error), result = scale_rounded(sum, error, exponent);
    if (product == 0 || !is_finite(product) || !is_finite(c))
        return product + c;
    return c_mantissa != 0 && gap > PRECISION + 2 ? c : result;
}

// Orders numbers by magnitude, with zero last.
static inline word nonzero_rank(real x)
{
    return 2 * bits_of(x) - 1;
}

OVERLOAD real __fma_exactly(real a, real b, real c)
{
    real error, result = fuse(a, b, c, &error);
    word least = min(min(nonzero_rank(a), nonzero_rank(b)), nonzero_rank(c));
    bool is_safe = is_finite(result) && least >= nonzero_rank(power_of_two(LEAST_SAFE_EXPONENT / 2));
    if (USUALLY(is_safe))
        return result;
    return fuse_mantissas(a, b, c);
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
