// Exact remainders, by long division with estimated digits. Operands within 2^18 of each other take one step.

// `rest` and `divisor` count units of 2^exponent, which keeps them from flushing.
struct long_division {
    real rest, divisor;
    int exponent;
    uint quotient; // its low bits
};

static inline struct long_division divide_magnitudes(real x, real y)
{
    enum { DIGIT_BITS = 18 }; // few enough that a rough reciprocal gets a digit within one
    int x_exponent, y_exponent;
    real rest = split_exponent(fabs(x), &x_exponent), divisor = split_exponent(fabs(y), &y_exponent);
    bool is_invalid = !is_finite(x) || !(divisor > 0);
    if (is_invalid || fabs(x) < fabs(y))
        return (struct long_division){choose(is_invalid, NAN, fabs(x)), fabs(y), 0, 0};

    real reciprocal = __acl_native_recip(divisor);
    int bits_left = x_exponent - y_exponent;
    uint quotient = 0;
#pragma nounroll
    do {
        int bits = min(bits_left, (int)DIGIT_BITS);
        rest *= power_of_two(bits);
        real digit = rint(rest * reciprocal);
        rest = residual(rest, digit, divisor);
        quotient = (quotient << bits) + (int)digit;
        bits_left -= bits;
    } while (bits_left > 0);
    return (struct long_division){rest < 0 ? rest + divisor : rest, divisor, y_exponent, quotient - (rest < 0)};
}

OVERLOAD real fmod(real x, real y)
{
    struct long_division division = divide_magnitudes(x, y);
    return copysign(scale_mantissa(division.rest, division.exponent), x);
}

OVERLOAD real remquo(real x, real y, int *low_bits)
{
    struct long_division division = divide_magnitudes(x, y);
    real below = division.rest, above = division.divisor - below;
    bool rounds_up = below > above || (below == above && (division.quotient & 1));
    int magnitude = (division.quotient + rounds_up) & 0x7f;
    *low_bits = has_sign_bit(x) != has_sign_bit(y) ? -magnitude : magnitude;
    return flip_sign(scale_mantissa(rounds_up ? -above : below, division.exponent), bits_of(x));
}

OVERLOAD real remainder(real x, real y)
{
    int low_bits;
    return remquo(x, y, &low_bits);
}
