#!/usr/bin/python3
"""Checks integer division and the conversions of 64-bit integers, exactly, on edge values and a seeded spread.

The compiler chooses a sequence by the operands' width, sign, known range and constancy, so all of those are varied.
"""
import sys

import numpy as np

from launch import TYPES, evaluate, parse_arguments

DIVISORS = [1, 2, 3, 7, 10, 16, 127, 255, 641, 1000, 2047, 2049, 32767, 65521, 1000003, 2**24 + 1, 2**31 - 1, 2**31,
            2**31 + 1, 2**32 - 1, 2**32, 10**10, 2**63 - 1, 2**64 - 1, -1, -3, -16, -128, -1000, -2**31, -2**63]


def edge_values(dtype):
    powers = [2**bits for bits in (0, 1, 7, 8, 15, 16, 18, 22, 24, 31, 32, 33, 53, 63)]
    values = [(sign * power + offset) % 2**64 for power in powers for sign in (1, -1) for offset in (-1, 0, 1)]
    return np.unique(np.array(values, np.uint64).astype(dtype))


def spread(random, dtype, count):
    """Numbers of every length."""
    shifts = random.integers(8 * dtype.itemsize, size=count) * random.integers(2, size=count)
    return np.frombuffer(random.bytes(count * dtype.itemsize), dtype) >> shifts.astype(dtype)


def near_multiples(random, dividends, divisors):
    """Estimates go wrong first where the remainder is about to wrap."""
    return dividends - np.fmod(dividends, divisors) + random.integers(-1, 2, len(dividends)).astype(dividends.dtype)


def report(name, inputs, got, expected):
    wrong = np.flatnonzero(got != expected)
    if len(wrong):
        at = wrong[0]
        print(f"{name} FAILED {len(wrong)} times, such as {[values[at] for values in inputs]} giving {got[at]} for "
              f"{expected[at]}")
    return not len(wrong)


def check_divisions(arguments, inputs, pairs):
    """Each pair is the source and the values of a dividend, then those of a divisor. Undefined lanes are skipped."""
    dtype = inputs[0].dtype
    expressions = [f"{pair[0]} {operator} {pair[2]}" for pair in pairs for operator in "/%"]
    got = evaluate(arguments, expressions, dtype, inputs, "-w")
    for index, (_, dividend, _, divisor) in enumerate(pairs):
        is_defined = (divisor != 0) & ~((dividend == np.iinfo(dtype).min) & (divisor == -1))
        remainder = np.fmod(dividend, divisor)
        for k, expected in enumerate([(dividend - remainder) // divisor, remainder], 2 * index):
            yield report(f"{dtype} {expressions[k]}", inputs, np.where(is_defined, got[k], expected), expected)


def known_shifts(dtype):
    """Shifts that leave the lengths at which the sequences change."""
    bits = 8 * dtype.itemsize
    return [0] + [bits - length for length in (18, 19, 22, 23, 32) if length < bits and (bits == 32) != (length == 32)]


def check_variables(arguments, random, dtype):
    x, y = (grid.ravel() for grid in np.meshgrid(edge_values(dtype), edge_values(dtype)))
    divisors = spread(random, dtype, arguments.count)
    x = np.concatenate([x, near_multiples(random, spread(random, dtype, arguments.count), divisors)])
    y = np.concatenate([y, divisors])
    pairs = [(f"(real)(x >> {shift})", x >> shift, f"(real)(y >> {by})", y >> by)
             for shift in known_shifts(dtype) for by in {0, shift}]
    return check_divisions(arguments, [x, y], pairs)


def check_constants(arguments, random, dtype):
    info = np.iinfo(dtype)
    divisors = [dtype.type(divisor) for divisor in DIVISORS if info.min <= divisor <= info.max]
    divisors = divisors[::3] if dtype.itemsize == 8 else divisors
    hard = near_multiples(random, spread(random, dtype, arguments.count), random.choice(divisors, arguments.count))
    for shift in known_shifts(dtype):
        x = np.concatenate([edge_values(dtype), hard, hard << shift])
        yield from check_divisions(arguments, [x], [(f"(real)(x >> {shift})", x >> shift,
                                                     f"(real){int(divisor) % 2**64}UL", divisor)
                                                    for divisor in divisors])


def check_conversions(arguments, random, dtype, real):
    """Long double holds every 64-bit integer, so the expected values are rounded once."""
    values = spread(random, dtype, arguments.count)
    rounded = values.astype(real)
    ties = (rounded.astype(np.longdouble) + np.spacing(rounded) / 2).astype(dtype)
    x = np.concatenate([edge_values(dtype), values, ties - 1, ties, ties + 1])
    expected = x.astype(np.longdouble).astype(real)
    yield report(f"{dtype} to {real}", [x], evaluate(arguments, ["x"], real, [x])[0], expected)
    x = np.concatenate([expected, expected / real.type(7)])
    x = x[x.astype(np.longdouble) < np.longdouble(np.iinfo(dtype).max)]
    yield report(f"{real} to {dtype}", [x], evaluate(arguments, ["x"], dtype, [x])[0], x.astype(dtype))


def main():
    arguments = parse_arguments(__doc__, lambda parser: parser.add_argument(
        "--types", default="char,uchar,short,ushort,int,uint,long,ulong"))
    np.seterr(all="ignore")
    random = np.random.default_rng(arguments.seed)
    results = []
    for dtype in (TYPES[name] for name in arguments.types.split(",")):
        results += [*check_variables(arguments, random, dtype), *check_constants(arguments, random, dtype)]
        for real in ["float", "double"][:1 + (arguments.target == "vulkan")] if dtype.itemsize == 8 else []:
            results += check_conversions(arguments, random, dtype, TYPES[real])
    print(f"{sum(results)} of {len(results)} right")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
