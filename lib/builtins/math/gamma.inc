// The gamma functions. tgamma goes by its recurrence from [0.5, 1.5], with the product kept in two words so that its
// length costs time but no accuracy.

// 1 / gamma(1 + t) for |t| up to 0.5, by its Taylor series.
static inline real reciprocal_gamma(real t)
{
    real tail = REAL_BITS == 32 ? 0
                                : POLYNOMIAL(t, -2.013485478078824e-05, -1.2504934821426706e-06, 1.133027231981696e-06,
                                             -2.056338416977607e-07, 6.116095104481416e-09, 5.002007644469223e-09,
                                             -1.18127457048702e-09, 1.0434267116911005e-10, 7.782263439905071e-12);
    return POLYNOMIAL(t, 1, 0.5772156649015329, -0.6558780715202539, -0.04200263503409524, 0.16653861138229148,
                      -0.04219773455554433, -0.009621971527876973, 0.0072189432466631, -0.0011651675918590652,
                      -0.00021524167411495098, 0.0001280502823881162, tail);
}

OVERLOAD real lgamma(real x)
{
    int sign;
    return lgamma_r(x, &sign);
}

OVERLOAD real tgamma(real x)
{
    // Beyond LIMIT, the result is infinite or zero. The product starts at 2^-BIAS so that it cannot overflow.
    enum { LIMIT = REAL_BITS == 32 ? 44 : 190, BIAS = MOST_EXPONENT / 2 };
    real whole = rint(x), t = x - whole;
    if (!(fabs(x) < LIMIT) || (t == 0 && x < 0))
        return x > 0 ? INFINITY : fabs(t) > 0 ? (x / 2 - floor(x / 2) < 0.5f ? 0.0f : -0.0f) : NAN;

    // The factors lie between x and t, and so are exact.
    real direction = x > 0 ? 1 : -1, high = power_of_two(-BIAS), low = 0;
    int count = (int)fabs(whole) - (x > 0);
#pragma nounroll
    for (int i = 1; i <= count; i++) {
        real factor = t + direction * i, product = high * factor;
        low = mad(low, factor, product_error(high, factor, product));
        high = product;
    }
    if (whole > 0)
        return (high + low) / reciprocal_gamma(t) * power_of_two(BIAS);
    int exponent;
    real pole = split_exponent(whole == 0 ? x : t, &exponent); // t has lost the sign of a zero
    return scale(1 / ((high + low) * reciprocal_gamma(t) * pole), -BIAS - exponent);
}
