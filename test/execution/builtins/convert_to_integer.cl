// convert_ to every integer type from every type, with saturation and in each rounding mode.

/* TEST
from elementwise import *
from rounding import TO_INTEGER

for source, lanes in zip(INTEGERS, [4, 1, 2, 1, 4, 3, 1, 2]):
    x = integer_samples(random, source)
    results = {}
    for dtype in INTEGERS:
        results[f"convert_{type_name(dtype, lanes)}(x)"] = wrap(x.tolist(), dtype)
        results[f"convert_{type_name(dtype, lanes)}_sat(x)"] = saturate(x.tolist(), dtype)
    check(globals(), lanes, {"x": x}, results)

limits = [sign * (2.0**bits + step) for bits in (7, 8, 15, 16, 31, 32, 63, 64) for sign in (1, -1)
          for step in (-1, -0.5, 0, 1, -2.0**(bits - 24))]
for source, lanes in zip(floats(target), [2, 1, 1]):
    x = (random(int32, COUNT, -1200, 1200) / 4).astype(source)
    x[:len(limits) + 7] = limits + [np.nan, np.inf, -np.inf, -0.0, 0.5, -0.5, 1e30]
    results = {}
    for mode, rounder in TO_INTEGER.items():
        exact = [0 if np.isnan(value) else rounder(min(max(value, -1e30), 1e30)) for value in x.tolist()]
        for dtype in INTEGERS:
            expected = saturate(exact, dtype)
            fits = np.isfinite(x) & (expected.astype(object) == np.array(exact, object))
            results[f"convert_{type_name(dtype, lanes)}{mode}(x)"] = expected, fits
            results[f"convert_{type_name(dtype, lanes)}_sat{mode}(x)"] = expected
    check(globals(), lanes, {"x": x}, results)
*/
