"""What OpenCL's math functions should give, in long double, where numpy has no function that agrees with it."""
import ctypes
import ctypes.util

import numpy as np

WIDE = np.longdouble
PI = 4 * np.arctan(WIDE(1))
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))


class LongDouble(ctypes.c_longdouble):
    """ctypes would round its own type to a Python float."""


def from_libm(name):
    function = LIBM[name + "l"]
    function.restype = LongDouble

    def call(*arrays):
        # The arguments were doubles at most.
        results = (function(*map(ctypes.c_longdouble, row)) for row in zip(*(a.astype(float).tolist() for a in arrays)))
        return np.frombuffer(b"".join(map(bytes, results)), WIDE)
    return call


def fma(x, y, z):
    """Takes the arguments in their own type. Long double holds any sum of halves exactly."""
    if x.dtype == np.float16:
        exact = x.astype(WIDE) * y + z
        rounded = exact.astype(float)
        is_even = rounded.view(np.uint64) % 2 == 0
        away = np.nextafter(rounded, np.where(exact > rounded, np.inf, -np.inf))
        return np.where((rounded != exact) & is_even & np.isfinite(exact), away, rounded).astype(np.float16)
    function, kind = (LIBM["fmaf"], ctypes.c_float) if x.dtype == np.float32 else (LIBM["fma"], ctypes.c_double)
    function.restype, function.argtypes = kind, [kind] * 3
    return np.array(list(map(function, x.tolist(), y.tolist(), z.tolist())), x.dtype)


def sinpi(x):
    whole = np.rint(x)
    value = np.sin(PI * (x - whole)) * np.where(np.fmod(whole, 2) == 0, 1, -1)
    return np.where(value == 0, np.copysign(0, x), value)


def cospi(x):
    return sinpi(0.5 - np.abs(x - 2 * np.rint(x / 2)))


def round_away(x):
    return np.trunc(x) + np.copysign(np.abs(x - np.trunc(x)) >= 0.5, x)


def powr(x, y):
    is_invalid = (x < 0) | np.isnan(x) | np.isnan(y) | ((x == 1) & np.isinf(y))
    is_invalid |= (y == 0) & ((x == 0) | np.isinf(x))
    return np.where(is_invalid, np.nan, np.abs(x) ** y)


def rootn(x, n):
    is_odd = n % 2 == 1
    value = np.abs(x) ** (1 / n)
    return np.where((n == 0) | ((x < 0) & ~is_odd), np.nan, np.where(is_odd, np.copysign(value, x), value))


def fract(x):
    """Takes its argument in its own type."""
    value = np.minimum(x - np.floor(x), np.nextafter(x.dtype.type(1), x.dtype.type(0)))
    return np.where((x == 0) | np.isinf(x), np.copysign(0, x), value)


def logb(x):
    return np.where(x == 0, -np.inf, np.where(np.isfinite(x), np.frexp(x)[1] - 1, np.abs(x)))


def ilogb(x):
    return np.where(x == 0, -2**31, np.where(np.isfinite(x), np.frexp(x)[1] - 1, 2**31 - 1))


def remquo(x, y):
    """The remainder and the quotient's low seven bits, with its sign."""
    below = np.fmod(np.abs(x), np.abs(y))
    quotient = np.rint((np.fmod(np.abs(x), 128 * np.abs(y)) - below) / np.abs(y))
    rounds_up = (2 * below > np.abs(y)) | ((2 * below == np.abs(y)) & (quotient % 2 == 1))
    rest = np.where(rounds_up, below - np.abs(y), below) * np.copysign(1, x)
    return rest, np.nan_to_num((quotient + rounds_up) % 128 * np.copysign(1, x) * np.copysign(1, y))


def gamma_sign(x):
    """NaN where the sign is unspecified."""
    is_specified = np.isfinite(x) & ((x > 0) | (x != np.floor(x)))
    return np.where(is_specified, np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1), np.nan)


def by_magnitude(is_better, otherwise):
    return lambda x, y: np.where(is_better(abs(x), abs(y)), x, np.where(is_better(abs(y), abs(x)), y, otherwise(x, y)))
