// shuffle and shuffle2, which use only the low bits of a mask, between vectors of different widths.

/* TEST
from elementwise import *

for dtype, lanes in (int8, 16), (uint16, 2), (float32, 4), (int32, 8), (int64, 4), (floats(target)[0], 4):
    unsigned = np.dtype(f"u{np.dtype(dtype).itemsize}")
    a, b, mask = (random(kind, (COUNT // lanes, lanes)) for kind in (dtype, dtype, unsigned))
    reverse = f"({type_name(unsigned, lanes)})({', '.join(str(2 * lanes - 1 - i) for i in range(lanes))})"
    results = {
        "shuffle(a, mask)": np.take_along_axis(a, (mask % lanes).astype(int), 1),
        "shuffle2(a, b, mask)": np.take_along_axis(np.hstack([a, b]), (mask % (2 * lanes)).astype(int), 1),
        f"shuffle2(a, b, {reverse})": b[:, ::-1],
        "shuffle(a.s01, mask)": np.take_along_axis(a, (mask % 2).astype(int), 1),
    }
    check(globals(), lanes, {"a": a.ravel(), "b": b.ravel(), "mask": mask.ravel()},
          {name: values.ravel() for name, values in results.items()})
*/
