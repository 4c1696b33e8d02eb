// The geometric functions, also on vectors whose squares overflow or underflow.

/* TEST
from elementwise import *

def lengths(vectors):
    largest = abs(vectors).max(axis=1, keepdims=True)
    return np.nan_to_num(largest * np.sqrt(((vectors / largest)**2).sum(axis=1, keepdims=True)))

for dtype in floats(target):
    limits = np.finfo(dtype)
    for lanes in 1, 2, 3, 4:
        a, b = (random(dtype, (COUNT // lanes, lanes)) for _ in "ab")
        p, q = a.astype(float64), b.astype(float64)
        results = {"dot(a, b)": (p * q).sum(axis=1), "distance(a, b)": lengths(p - q)}
        if lanes > 2:
            results["cross(a, b)"] = np.pad(np.cross(p[:, :3], q[:, :3]), [(0, 0), (0, lanes - 3)])
        check(globals(), lanes, {"a": a.ravel(), "b": b.ravel()},
              {name: values.ravel().astype(dtype) for name, values in results.items()}, atol=7 * limits.eps)

        scales = 2.0**random(int32, (COUNT // lanes, 1), limits.minexp + 2, limits.maxexp - 2)
        scales[:3, 0] = [0, 2.0**(limits.minexp + 2), 2.0**(limits.maxexp - 2)]
        a = (np.copysign(0.5 + abs(p) / 2, p) * scales).astype(dtype)
        p = a.astype(float64)
        endless = b.copy()
        endless[:, :2] = np.copysign(np.inf, b[:, :2])
        direction = np.isinf(endless) * np.sign(q)
        check(globals(), lanes, {"a": a.ravel(), "endless": endless.ravel()}, {
            name: values.ravel().astype(dtype) for name, values in {
                "length(a)": lengths(p),
                "normalize(a)": np.nan_to_num(p / lengths(p)),
                "length(endless)": np.full(len(p), np.inf),
                "normalize(endless)": direction / lengths(direction),
            }.items()}, ulp=4)

for lanes in 1, 3:
    a, b = (random(float32, (COUNT // lanes, lanes)) for _ in "ab")
    a[0] = 0
    check(globals(), lanes, {"a": a.ravel(), "b": b.ravel()}, {
        "fast_length(a)": lengths(a).ravel(),
        "fast_distance(a, b)": lengths(a - b).ravel(),
        "fast_normalize(a)": np.nan_to_num(a / lengths(a)).ravel(),
    }, ulp=8192)
*/
