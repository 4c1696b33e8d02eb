// Arithmetic on widths that no target has, against Python's integers.

#define OPERATIONS(BITS)                                                                                               \
    kernel void operate##BITS(global uint *out, global const uint *in)                                                 \
    {                                                                                                                  \
        typedef unsigned _BitInt(BITS) U;                                                                              \
        typedef _BitInt(BITS) S;                                                                                       \
        typedef unsigned _BitInt(128) Wide;                                                                            \
        in += 9 * get_global_id(0);                                                                                    \
        U a = in[0] | (Wide)in[1] << 32 | (Wide)in[2] << 64 | (Wide)in[3] << 96;                                       \
        U b = in[4] | (Wide)in[5] << 32 | (Wide)in[6] << 64 | (Wide)in[7] << 96;                                       \
        uint n = in[8] % BITS;                                                                                         \
        Wide results[] = {(U)(a + b), (U)(a - b), (U)(a * b), (U)(a << n), a >> n, (S)a >> n, (U)(a << (BITS - 1)),    \
                          (S)a >> (BITS / 2), (U)(a ^ ~b), a < b, (S)a < (S)b, (S)a >= (S)b, a == b, n & 1 ? a : b};   \
        for (int i = 0; i < 14 * 4; i++)                                                                               \
            out[56 * get_global_id(0) + i] = results[i / 4] >> i % 4 * 32;                                             \
    }

OPERATIONS(7)
OPERATIONS(24)
OPERATIONS(33)
OPERATIONS(64)
OPERATIONS(100)
OPERATIONS(128)

kernel void divide24(global int *out, global const int *in)
{
    _BitInt(24) a = in[2 * get_global_id(0)], b = in[2 * get_global_id(0) + 1];
    vstore3((int3)(a / b, (unsigned _BitInt(24))a % (unsigned _BitInt(24))b, (float)a), get_global_id(0), out);
}

/* TEST
variants("-O0", "-O2")
words = random(uint32, (48, 9))
words[:8, 4:8] = words[:8, :4]
words[4:8, 4] += 1
words[8:12, :8] = 0xFFFFFFFF
words[12:16, 8] = [0, 32, 64, 96]

def signed(value, bits):
    return value - (value >> bits - 1 << bits)

for bits in 7, 24, 33, 64, 100, 128:
    mask, expected = 2**bits - 1, []
    for row in words.tolist():
        a, b = (sum(word << 32 * i for i, word in enumerate(part)) & mask for part in (row[:4], row[4:8]))
        n, sa, sb = row[8] % bits, signed(a, bits), signed(b, bits)
        results = [a + b & mask, a - b & mask, a * b & mask, a << n & mask, a >> n, sa >> n, a << bits - 1 & mask,
                   sa >> bits // 2, (a ^ ~b) & mask, a < b, sa < sb, sa >= sb, a == b, a if n & 1 else b]
        expected.append([result >> 32 * i & 0xFFFFFFFF for result in results for i in range(4)])
    run(f"operate{bits}", len(words), Out(np.array(expected, uint32)), words)

pairs = random(int32, (32, 2)) | 1
pairs[:, 1] &= ~0xFFF000
expected = [[int(signed(a, 24) / signed(b, 24)), a % b, signed(a, 24)] for a, b in (pairs & 0xFFFFFF).tolist()]
run("divide24", 32, Out(expected), pairs)
*/
