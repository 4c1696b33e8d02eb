"""Arguments for the math functions: every combination of special values, then a seeded spread."""
import numpy as np

SPECIAL_INTEGERS = [0, 1, -1, 2, -2, 3, -3, 24, 127, -126, -149, 300, -300, 2**24 + 1, 2**31 - 1, -2**31]


def special_values(dtype, is_brief):
    info = np.finfo(dtype)
    values = [0, 1, 3, np.inf, np.nan, info.max, info.tiny, info.smallest_subnormal, 1 + info.eps]
    if not is_brief:
        values += [0.5, 1.5, 2, 2.5, 1 - info.epsneg, 0.5 - info.epsneg / 2, 1 / info.eps, 1 / info.eps + 1,
                   2 / info.eps - 1, info.tiny - info.smallest_subnormal, 1 / info.tiny, info.max / 3, np.pi,
                   info.tiny * 1.1]
    values = np.array(values, dtype)
    return np.concatenate([values, -values])


def thresholds(dtype):
    """The neighbours of the arguments at which exponentials overflow and underflow."""
    info = np.finfo(dtype)
    ends = np.array([info.max, info.tiny, info.smallest_subnormal], np.longdouble)
    centres = np.concatenate([log(ends * factor) for log in (np.log, np.log2, np.log10) for factor in (1, 2)])
    return nudge(np.repeat(centres.astype(dtype), 5), np.tile(np.arange(-2, 3), len(centres)))


def nudge(values, steps):
    bits = values.view(f"i{values.itemsize}")
    return (bits + steps.astype(bits.dtype)).view(values.dtype)


def spread(random, dtype, count):
    """Any bits, ordinary sizes, short mantissas, and the neighbours of 1, of integers and of multiples of pi / 2."""
    def near(values, most_bits):
        return nudge(values.astype(dtype), np.rint(random.normal(size=count) * 2**random.uniform(0, most_bits, count)))

    any_bits = np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
    ordinary = (2**random.uniform(-10, 10, count)).astype(dtype)
    kinds = [any_bits, any_bits, ordinary, ordinary, random.uniform(0, 4, count).astype(dtype),
             np.ldexp(random.integers(1, 2**(4 * dtype.itemsize), count), random.integers(-40, 8, count)).astype(dtype),
             near(np.ones(count), np.finfo(dtype).nmant - 2), near(random.integers(1, 400, count) / 2, 3),
             near(np.rint(2**random.uniform(0, 24, count)) * np.pi / 2, 1)]
    values = np.choose(random.integers(len(kinds), size=count), kinds)
    # A signalling NaN is outside the specification.
    return np.where(np.isnan(values), dtype.type(np.nan), np.where(random.random(count) < 0.5, values, -values))


def spread_integers(random, count):
    return np.rint(random.uniform(-1, 1, count) * 2**random.choice([2, 4, 8, 11, 31], count)).astype(np.int32)


def make_hard(function, random, columns):
    """Relates half of the last arguments to the others: powers span the range, and sums cancel."""
    x, count = columns[0].astype(np.longdouble), len(columns[0])
    info = np.finfo(columns[0].dtype)
    if function.name.startswith("pow") and len(columns) == 2:
        last = np.clip(random.uniform(info.minexp - info.nmant, info.maxexp, count) / np.log2(np.abs(x)), -2e9, 2e9)
    elif function.name == "fma":
        last = np.ldexp(-x * columns[1], random.integers(-2 * info.nmant, 30, count) * random.integers(2, size=count))
    else:
        return
    columns[-1] = np.where(random.random(count) < 0.5, last.astype(columns[-1].dtype), columns[-1])


def within(random, dtype, domain, count):
    low, high = map(float, domain)
    if low > 0:
        return np.exp(random.uniform(np.log(low), np.log(high), count)).astype(dtype)
    return (random.uniform(low, high, count) * 2.0**-random.choice([0, 0, 4, 12], count)).astype(dtype)


def make_inputs(function, dtype, count, seed):
    random = np.random.default_rng(seed)
    if function.domain:
        return [within(random, dtype, function.domain, count) for _ in function.parameters]
    if dtype == np.float16 and function.parameters == "x" and count >= 2**16:
        every = np.arange(2**16, dtype=np.uint16).view(dtype)
        return [np.where(np.isnan(every), dtype.type(np.nan), every)]
    reals = special_values(dtype, is_brief=len(function.parameters) == 3)
    if function.parameters == "x":
        reals = np.concatenate([reals, thresholds(dtype)])
    specials = np.meshgrid(*(reals if kind == "x" else np.int32(SPECIAL_INTEGERS) for kind in function.parameters))
    columns = [spread(random, dtype, count) if kind == "x" else spread_integers(random, count)
               for kind in function.parameters]
    make_hard(function, random, columns)
    return [np.concatenate([special.ravel(), column]) for special, column in zip(specials, columns)]
