// The common functions, with vector and scalar bounds.

/* TEST
from elementwise import *

for dtype, width in zip(floats(target), [2, 3, 4]):
    inputs = {"x": random(dtype, COUNT, -2, 2), "low": random(dtype, COUNT, -1, 0),
              "high": random(dtype, COUNT, 0.5, 1)}
    x, low, high = (values.astype(np.longdouble) for values in inputs.values())
    special = np.resize(np.array([0, -0.0, 3, -0.25, np.nan, np.inf, -np.inf], dtype), COUNT)
    for lanes in 1, width:
        first = ".s0" * (lanes > 1)
        first_low, first_high = (np.repeat(values[::lanes], lanes) for values in (low, high))
        t = np.clip((x - first_low) / (first_high - first_low), 0, 1)
        check(globals(), lanes, {**inputs, "special": special}, {name: values.astype(dtype) for name, values in {
            "min(x, low)": np.minimum(x, low),
            f"max(x, low{first})": np.maximum(x, first_low),
            f"clamp(x, low{first}, high{first})": np.clip(x, first_low, first_high),
            f"step(low{first}, x)": x >= first_low,
            "step(x, x)": x == x,
            "sign(special)": np.where(special == 0, special, np.nan_to_num(np.sign(special))),
        }.items()})
        eps = np.finfo(dtype).eps
        check(globals(), lanes, inputs, {name: values.astype(dtype) for name, values in {
            "degrees(x)": np.degrees(x),
            "radians(x)": np.radians(x),
            f"mix(x, low, high{first})": x + (low - x) * first_high,
            f"smoothstep(low{first}, high{first}, x)": t * t * (3 - 2 * t),
        }.items()}, rtol=2 * eps, atol=4 * eps)
*/
