// Functions that take a number apart, put one together or choose between two. All but hypot are exact.

OVERLOAD real frexp(real x, int *exponent)
{
    real mantissa = split_exponent(x, exponent);
    if (has_exponent_instructions() && !(fabs(mantissa) >= 0.5f && fabs(mantissa) < 1))
        *exponent = 0; // the hardware is documented to give this, but that is unproven
    return mantissa;
}

OVERLOAD real ldexp(real x, int n)
{
    return scale(x, clamp_int(n, -4 * MOST_EXPONENT, 4 * MOST_EXPONENT));
}

OVERLOAD int ilogb(real x)
{
    int exponent;
    real mantissa = split_exponent(x, &exponent);
    return mantissa == 0 ? FP_ILOGB0 : is_finite(x) ? exponent - 1 : INT_MAX; // which is FP_ILOGBNAN too
}

OVERLOAD real logb(real x)
{
    int exponent;
    real mantissa = split_exponent(x, &exponent);
    return mantissa == 0 ? -INFINITY : is_finite(x) ? (real)(exponent - 1) : fabs(x);
}

OVERLOAD real nan(word code)
{
    return from_bits(code | bits_of(NAN));
}

// On the bits, because a comparison may take a subnormal for zero.
OVERLOAD real nextafter(real x, real y)
{
    word from = bits_of(x) << 1, to = bits_of(y) << 1;
    word step = has_sign_bit(x) == has_sign_bit(y) && to > from ? 1 : -1;
    real next = from ? from_bits(bits_of(x) + step) : flip_sign(from_bits(1), bits_of(y));
    return __builtin_isunordered(x, y) ? NAN : bits_of(x) == bits_of(y) || !(from | to) ? y : next;
}

// Adding the number just below one half carries for exactly the fractions from one half up.
OVERLOAD real round(real x)
{
    return trunc(x + copysign(from_bits(bits_of(0.5f) - 1), x));
}

OVERLOAD real modf(real x, real *whole)
{
    *whole = trunc(x);
    return copysign(fabs(x) == INFINITY ? 0 : x - *whole, x);
}

OVERLOAD real fract(real x, real *whole)
{
    *whole = floor(x);
    real fraction = x - *whole;
    if (x == 0 || fabs(x) == INFINITY)
        return copysign((real)0, x);
    return fraction == 1 ? from_bits(bits_of(1) - 1) : fraction;
}

OVERLOAD real fdim(real x, real y)
{
    return x <= y ? 0 : x - y;
}

OVERLOAD real maxmag(real x, real y)
{
    return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

OVERLOAD real minmag(real x, real y)
{
    return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

OVERLOAD real hypot(real x, real y)
{
    enum { SAFE = MOST_EXPONENT * 3 / 8, SHIFT = MOST_EXPONENT * 3 / 4 }; // exponents that keep the squares normal
    real larger = fmax(fabs(x), fabs(y));
    real factor = choose(larger < power_of_two(-SAFE), power_of_two(SHIFT), 1);
    factor = choose(larger > power_of_two(SAFE), power_of_two(-SHIFT), factor);
    real inverse = from_bits(2 * bits_of(1) - bits_of(factor));
    x *= factor;
    y *= factor;
    real length = __builtin_elementwise_sqrt(mad(x, x, y * y)) * inverse;
    return choose(larger == INFINITY, INFINITY, choose(__builtin_isunordered(x, y), NAN, length));
}
