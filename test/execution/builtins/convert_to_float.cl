// convert_ to every floating-point type from every type, in each rounding mode.

/* TEST
from elementwise import *
from rounding import *

def conversions(x, lanes):
    check(globals(), lanes, {"x": x}, {
        f"convert_{type_name(dtype, lanes)}{mode}(x)": to_floats(x, dtype, mode)
        for dtype in floats(target) for mode in TO_INTEGER} | {
        f"({type_name(dtype, lanes)})x": to_floats(x, dtype, "") for dtype in floats(target) if lanes == 1})

for source, lanes in zip(INTEGERS, [4, 1, 2, 1, 4, 1, 1, 2]):
    x = integer_samples(random, source)
    if source.itemsize == 8:
        x[:3] = [2**60 + 2**36 + 1, 2**60 + 2**36, 2**60 + 3 * 2**36 - 1]  # wrong if rounded twice
    conversions(x, lanes)
for source in floats(target):
    for lanes in 1, 4:
        conversions(random(uint16, COUNT, 0x400, 0x7c01).view(float16) if source == float16
                    else near_halves(random, source, COUNT), lanes)
*/
