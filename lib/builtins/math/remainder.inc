// Exact remainders, by long division with estimated digits. Operands within 2^18 of each other take one step.

// |x| mod |y|, and the quotient's low bits.
static inline real divide_magnitudes(real x, real y, uint *quotient)
{
    enum { DIGIT_BITS = 18 }; // few enough that a rough reciprocal gets a digit within one
    int x_exponent, y_exponent;
    real rest = split_exponent(fabs(x), &x_exponent), divisor = split_exponent(fabs(y), &y_exponent);
    bool is_invalid = !is_finite(x) || !(divisor > 0);
    *quotient = 0;
    if (is_invalid || fabs(x) < fabs(y))
        return is_invalid ? NAN : fabs(x);

    real reciprocal = __acl_native_recip(divisor);
    int bits_left = x_exponent - y_exponent;
#pragma nounroll
    do {
        int bits = min(bits_left, (int)DIGIT_BITS);
        rest *= power_of_two(bits);
        real digit = rint(rest * reciprocal);
        rest = residual(rest, digit, divisor);
        *quotient = (*quotient << bits) + (int)digit;
        bits_left -= bits;
    } while (bits_left > 0);
    *quotient -= rest < 0;
    return scale(rest < 0 ? rest + divisor : rest, y_exponent);
}

OVERLOAD real fmod(real x, real y)
{
    uint quotient;
    return copysign(divide_magnitudes(x, y, &quotient), x);
}

OVERLOAD real remquo(real x, real y, int *low_bits)
{
    uint quotient;
    real below = divide_magnitudes(x, y, &quotient), above = fabs(y) - below;
    bool rounds_up = below > above || (below == above && (quotient & 1));
    int magnitude = (quotient + rounds_up) & 0x7f;
    *low_bits = has_sign_bit(x) != has_sign_bit(y) ? -magnitude : magnitude;
    return flip_sign(rounds_up ? -above : below, bits_of(x));
}

OVERLOAD real remainder(real x, real y)
{
    int low_bits;
    return remquo(x, y, &low_bits);
}
