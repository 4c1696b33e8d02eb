// What the optimiser, or a user of Clang's builtins, can ask for beyond OpenCL's own library.

kernel void overflow(global uint *out, global const uint *in)
{
    uint i = get_global_id(0), a = in[2 * i], b = in[2 * i + 1], u;
    int s;
    out[i] = __builtin_add_overflow(a, b, &u) | __builtin_sub_overflow(a, b, &u) << 1 |
             __builtin_mul_overflow(a, b, &u) << 2 | __builtin_add_overflow((int)a, (int)b, &s) << 3 |
             __builtin_sub_overflow((int)a, (int)b, &s) << 4 | __builtin_mul_overflow((int)a, (int)b, &s) << 5;
}

kernel void reorder(global ulong *out, global const ulong *in)
{
    ulong a = in[get_global_id(0)];
    out += 6 * get_global_id(0);
    out[0] = __builtin_bswap64(a);
    out[1] = __builtin_bswap32(a);
    out[2] = __builtin_bswap16(a);
    out[3] = __builtin_bitreverse64(a);
    out[4] = __builtin_bitreverse8(a);
    out[5] = (a > in[0]) - (a < in[0]) + 1;
}

kernel void classify(global uint *out, global const float *in)
{
    float x = in[get_global_id(0)];
#define CLASS(N) __builtin_isfpclass(x, 1 << N) << N
    out[get_global_id(0)] = CLASS(0) | CLASS(1) | CLASS(2) | CLASS(3) | CLASS(4) | CLASS(5) | CLASS(6) | CLASS(7) |
                            CLASS(8) | CLASS(9) | __builtin_isfpclass(x, 0x108) << 10;
}

/* TEST
variants("-O0", "-O2")
edges = np.array([0, 1, 2, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF], uint32)
pairs = np.array([(a, b) for a in edges for b in edges], uint32)
expected = []
for (a, b), (c, d) in zip(pairs.tolist(), pairs.view(int32).tolist()):
    flags = [not 0 <= x < 2**32 for x in (a + b, a - b, a * b)] + [not -2**31 <= x < 2**31 for x in (c + d, c - d, c * d)]
    expected.append(sum(flag << i for i, flag in enumerate(flags)))
run("overflow", len(pairs), Out(expected), pairs)

values = random(uint64, 16)
swap = lambda a, size: int.from_bytes((a % 256**size).to_bytes(size, "little"), "big")
reverse = lambda a, bits: int(f"{a % 2**bits:0{bits}b}"[::-1], 2)
first = int(values[0])
expected = [[swap(a, 8), swap(a, 4), swap(a, 2), reverse(a, 64), reverse(a, 8), (a > first) - (a < first) + 1]
            for a in values.tolist()]
run("reorder", 16, Out(np.array(expected, uint64)), values)

patterns = np.array([0x7F800001, 0xFFC00000, 0xFF800000, 0x80800000, 0x807FFFFF, 0x80000000, 0, 1, 0x7F7FFFFF,
                     0x7F800000], uint32)
run("classify", 10, Out([1 << i | (i in (3, 8)) << 10 for i in range(10)]), patterns)
*/
