#!/usr/bin/python3
"""Measures the worst error of OpenCL's math functions on one target, and fails if one is past its bound.

aclspv, aclbi and aclrun come from PATH. On Vulkan, subnormal arguments and results may be flushed to zero.
"""
import fnmatch
import itertools
import sys

import numpy as np

from functions import FUNCTIONS
from inputs import make_inputs
from launch import TYPES, evaluate, parse_arguments
from references import WIDE


def error_in_ulps(function, bound, got, expected):
    """Infinite where a special value or the sign of a zero is wrong."""
    if function.returns_int:
        return np.where((got == expected) | np.isnan(expected), 0, np.inf)
    info = np.finfo(got.dtype)
    rounded = expected.astype(got.dtype)
    expected = (expected if bound else rounded).astype(WIDE)
    exponent = np.where(expected == 0, info.minexp, np.clip(np.frexp(expected)[1] - 1, info.minexp, info.maxexp - 1))
    least_ulp = info.eps if function.least_ulp == 1 else function.least_ulp
    ulp = np.maximum(np.ldexp(WIDE(1), exponent - info.nmant), least_ulp)
    # Infinity counts as the number after the largest.
    value = np.where(np.isinf(got), np.copysign(np.ldexp(WIDE(1), info.maxexp), got), got)
    error = np.nan_to_num(np.abs(value - expected) / ulp, nan=np.inf, posinf=np.inf)
    error[(np.isinf(got) & (got == rounded)) | (np.isnan(got) & np.isnan(expected))] = 0
    if not function.any_zero:
        error[(expected == 0) & (got == 0) & (np.signbit(got) != np.signbit(expected))] = np.inf
    return error


def expected_for(function, inputs):
    return function.reference(*(inputs if function.same_type else (values.astype(WIDE) for values in inputs)))


def is_subnormal(values):
    least_normal = np.finfo(values.dtype).tiny if values.dtype.kind == "f" else 0
    return (values != 0) & (np.abs(values.astype(WIDE)) < least_normal)


def error_if_flushing(function, bound, got, inputs):
    """The least error over every way of flushing the subnormal arguments, to either zero, and the result."""
    least = np.full(len(got), np.inf, WIDE)
    info = np.finfo(inputs[0].dtype)
    for zeros in itertools.product([None, 0.0, -0.0], repeat=len(inputs)):
        flushed = [values if zero is None else np.where(is_subnormal(values), values.dtype.type(zero), values)
                   for values, zero in zip(inputs, zeros)]
        expected = expected_for(function, flushed)
        error = error_in_ulps(function, bound, got, expected)
        if not function.returns_int:
            may_vanish = np.abs(expected) < WIDE(info.tiny) + bound * WIDE(info.smallest_subnormal)
            was_zero = (expected == 0) & ~np.any([is_subnormal(values) for values in inputs], axis=0)
            error[((got == 0) | (is_subnormal(got) & (expected == 0))) & may_vanish & ~was_zero] = 0
        least = np.minimum(least, error)
    return least


def measure(arguments, function, kind, bound):
    """Prints the function's row, and returns whether it is within its bound."""
    inputs = make_inputs(function, TYPES[kind], arguments.count, arguments.seed)
    got, = evaluate(arguments, [function.source()], np.int32 if function.returns_int else TYPES[kind], inputs,
                    "-w " + function.options, spoils_tables=not function.name.startswith(("native_", "relaxed.")))
    expected = expected_for(function, inputs)
    error = error_in_ulps(function, bound, got, expected)
    if arguments.target == "vulkan" or function.name.startswith("half_"):
        tiny = np.any([is_subnormal(values) for values in inputs], axis=0) | (got == 0)
        tiny &= error > 0
        if tiny.any():
            error[tiny] = error_if_flushing(function, bound, got[tiny], [values[tiny] for values in inputs])
    worst = error.argmax()
    row = f"{kind:6} {function.name:16} {float(error[worst]):9.2f} of {bound:g}"
    if error[worst] > bound:
        row += (f"  FAILED {np.sum(error > bound)} times, such as {[values[worst] for values in inputs]}"
                f" giving {got[worst]!r} for {expected[worst]!r}")
    print(row, flush=True)
    return error[worst] <= bound


def add_selection(parser):
    parser.add_argument("--types", default="float,half,double", help="Bifrost has no double")
    parser.add_argument("--only", default="*", help="comma-separated patterns for the functions' names")


def main():
    arguments = parse_arguments(__doc__, add_selection)
    np.seterr(all="ignore")
    kinds = [kind for kind in arguments.types.split(",") if kind != "double" or arguments.target == "vulkan"]
    chosen = [function for function in FUNCTIONS
              if any(fnmatch.fnmatch(function.name, pattern) for pattern in arguments.only.split(","))]
    results = [measure(arguments, function, kind, function.bound_for(kind))
               for kind in kinds for function in chosen if function.bound_for(kind) is not None]
    print(f"{sum(results)} of {len(results)} within bounds")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
