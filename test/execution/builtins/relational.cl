// The relational functions, whose truth is 1 for scalars and -1 in vectors.

/* TEST
from elementwise import *

for dtype, width in zip(floats(target), [2, 8, 3]):
    limits = np.finfo(dtype)
    values = np.array([0, -0.0, 1, -1, 2.5, np.inf, -np.inf, np.nan, limits.max, -limits.tiny], dtype)
    a, b = (values[random(int8, COUNT, 0, len(values) - 1)] for _ in "ab")
    tiny = np.where(random(int8, COUNT) < 0, a, limits.tiny / 2).astype(dtype)
    for lanes in 1, width:
        truth = int32(1) if lanes == 1 else np.dtype(f"i{dtype.itemsize}").type(-1)
        inputs = {"a": a, "b": b, "tiny": tiny}
        check(globals(), lanes, inputs, {name: holds.astype(truth.dtype) * truth for name, holds in {
            "isequal(a, b)": a == b,
            "isnotequal(a, b)": a != b,
            "isgreater(a, b)": a > b,
            "isgreaterequal(a, b)": a >= b,
            "isless(a, b)": a < b,
            "islessequal(a, b)": a <= b,
            "islessgreater(a, b)": (a < b) | (a > b),
            "isordered(a, b)": (a == a) & (b == b),
            "isunordered(a, b)": (a != a) | (b != b),
            "isfinite(a)": np.isfinite(a),
            "isinf(a)": np.isinf(a),
            "isnan(a)": np.isnan(a),
            "isnormal(tiny)": np.isfinite(tiny) & (abs(tiny) >= limits.tiny),
            "signbit(a)": np.signbit(a),
        }.items()})

for dtype, width in zip(INTEGERS[::2] + floats(target), [4, 2, 3, 2, 4, 2, 2]):
    signed = np.dtype(f"i{dtype.itemsize}")
    # These bits are never a NaN or a subnormal, however they are mixed.
    shift = 8 * dtype.itemsize - 3
    a, b = ((random(signed, COUNT) & ~signed.type(2 << shift) | signed.type(1 << shift)) for _ in "ab")
    c = integer_samples(random, signed)
    for lanes in 1, width:
        signs = (c < 0).reshape(-1, lanes)
        check(globals(), lanes, {"a": a.view(dtype), "b": b.view(dtype), "c": c}, {
            "select(a, b, c)": np.where(c < 0 if lanes > 1 else c != 0, b, a).view(dtype),
            f"bitselect(a, b, as_{type_name(dtype, lanes)}(c))": (a & ~c | b & c).view(dtype),
            "any(c)": signs.any(axis=1).astype(int32),
            "all(c)": signs.all(axis=1).astype(int32),
        })
*/
