// The integer functions, against exact arithmetic, for every type as a scalar and as a vector.

/* TEST
from elementwise import *

for dtype, width in zip(INTEGERS, [4, 8, 2, 3, 16, 4, 2, 3]):
    bits = 8 * dtype.itemsize
    unsigned = np.dtype(f"u{dtype.itemsize}")
    inputs = {name: integer_samples(random, dtype) for name in "abc"}
    a, b, c = (values.astype(object) for values in inputs.values())
    raw, turn = a % 2**bits, b % bits
    for lanes in 1, width:
        first_b = np.repeat(b[::lanes], lanes)
        b0 = "b.s0" if lanes > 1 else "b"
        results = {
            "abs(a)": wrap(abs(a), unsigned),
            "abs_diff(a, b)": wrap(abs(a - b), unsigned),
            "add_sat(a, b)": saturate(a + b, dtype),
            "sub_sat(a, b)": saturate(a - b, dtype),
            "hadd(a, b)": wrap((a + b) >> 1, dtype),
            "rhadd(a, b)": wrap((a + b + 1) >> 1, dtype),
            "min(a, b)": wrap(np.minimum(a, b), dtype),
            f"max(a, {b0})": wrap(np.maximum(a, first_b), dtype),
            "clamp(a, b, c)": (wrap(np.minimum(np.maximum(a, b), c), dtype), b <= c),
            "clz(a)": wrap([bits - x.bit_length() for x in raw], dtype),
            "popcount(a)": wrap([bin(x).count("1") for x in raw], dtype),
            "mul_hi(a, b)": wrap(a * b >> bits, dtype),
            "mad_hi(a, b, c)": wrap((a * b >> bits) + c, dtype),
            "mad_sat(a, b, c)": saturate(a * b + c, dtype),
            "rotate(a, b)": wrap(raw << turn | raw >> bits - turn, dtype),
        }
        if bits < 64:
            results[f"upsample(a, as_{type_name(unsigned, lanes)}(b))"] = wrap(
                a << bits | b % 2**bits, f"{dtype.kind}{2 * dtype.itemsize}")
        if bits == 32:
            results["mul24(a >> 8, b >> 8)"] = wrap((a >> 8) * (b >> 8), dtype)
            results["mad24(a >> 8, b >> 8, c)"] = wrap((a >> 8) * (b >> 8) + c, dtype)
        check(globals(), lanes, inputs, results)
*/
