"""OpenCL's rounding modes in exact arithmetic, as a reference for conversions."""

import math

import numpy as np

TO_INTEGER = {"": math.trunc, "_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}


def to_float(value, dtype, mode):
    """Rounds a Python int or float, which Python compares with one another exactly."""
    kind = np.dtype(dtype).type
    if not math.isfinite(value):
        return kind(value)
    near = kind(float(value))
    around = [np.nextafter(near, kind(-np.inf)), near, np.nextafter(near, kind(np.inf))]
    below = max(x for x in around if float(x) <= value)
    above = min(x for x in around if float(x) >= value)
    if mode in ("_rtn", "_rtp", "_rtz"):
        return below if mode == "_rtn" or (mode == "_rtz" and value >= 0) else above
    if isinstance(value, float) or not np.isfinite(below + above) or below == above:
        return near
    # A long may round twice on its way through a Python float.
    excess = 2 * value - int(below) - int(above)
    return near if excess == 0 else above if excess > 0 else below


def to_floats(values, dtype, mode):
    return np.array([to_float(value, dtype, mode) for value in values.tolist()], dtype)


def near_halves(random, dtype, count):
    """Halves, the midpoints between them, the neighbours of both, and what overflows or underflows."""
    halves = random(np.uint16, count, 0, 0x7bfe) >> random(np.uint16, count, 0, 1) * 5
    low, high = (bits.view(np.float16).astype(dtype) for bits in (halves, halves + 1))
    values = np.where(random(np.int8, count) < -64, low, (low + high) / 2)
    values *= 1 + random(np.int8, count, -1, 1).astype(dtype) * np.finfo(dtype).eps
    edges = [0, np.inf, np.nan, 65504, 65519, 65520, 65536, 1e30, 2.0**-25, 2.0**-26, 1e-30, 2.0**-14 - 2.0**-25]
    values[:2 * len(edges)] = edges * 2
    values[len(edges):2 * len(edges)] *= -1
    values[count // 2:] *= -1
    return values
