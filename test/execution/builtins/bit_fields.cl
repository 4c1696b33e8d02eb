// ctz and cl_khr_extended_bit_ops, with empty and whole fields.

/* TEST
from elementwise import *
options("-cl-std=CL3.0")
only("vulkan", "bifrost")

for dtype, lanes in zip(INTEGERS, [4, 1, 1, 2, 1, 3, 2, 1]):
    bits = 8 * dtype.itemsize
    signed, unsigned = np.dtype(f"i{dtype.itemsize}"), np.dtype(f"u{dtype.itemsize}")
    offsets = random(uint32, COUNT // lanes, 0, bits)
    counts = np.minimum(random(uint32, COUNT // lanes, 0, bits), bits - offsets)
    offsets[:3], counts[:3] = [0, 0, bits], [0, bits, 0]
    inputs = {"a": random(dtype, COUNT) << random(dtype, COUNT, 0, 3), "b": integer_samples(random, dtype),
              "offset": np.repeat(offsets, lanes), "count": np.repeat(counts, lanes)}
    a, b, offset, count = (values.astype(object) for values in inputs.values())
    mask = (1 << count) - 1
    field = a >> offset & mask
    where = "offset.s0, count.s0" if lanes > 1 else "offset, count"
    check(globals(), lanes, inputs, {
        "ctz(b)": wrap([(x & -x).bit_length() - 1 if x else bits for x in b], dtype),
        "bit_reverse(a)": wrap([int(f"{x % 2**bits:0{bits}b}"[::-1], 2) for x in a], dtype),
        f"bitfield_extract_unsigned(a, {where})": wrap(field, unsigned),
        f"bitfield_extract_signed(a, {where})": wrap(field - (2 * field & mask + 1), signed),
        f"bitfield_insert(a, b, {where})": wrap(a & ~(mask << offset) | (b & mask) << offset, dtype),
    })
*/
