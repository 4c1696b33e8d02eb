// Every operator on every integer type, as scalars and as vectors.

#define OPERATORS(T, U, n, load, store)                                                                                \
    kernel void T##n##_operators(global T *out, global const T *x, global const T *y)                                  \
    {                                                                                                                  \
        size_t id = get_global_id(0), size = get_global_size(0);                                                       \
        T##n a = load(id, x), b = load(id, y);                                                                         \
        U##n p = as_##U##n(a), q = as_##U##n(b);                                                                       \
        T##n results[] = {as_##T##n((U##n)(p + q)), as_##T##n((U##n)(p - q)), as_##T##n((U##n)(p * (q >> (U)1))),      \
                          a / b, a % b, a / (T)7, a >> (b & (T)7), as_##T##n((U##n)(p << (q & (U)7))),                 \
                          (a & b) ^ ~(a | (T)5), a < b ? a : b};                                                       \
        for (int i = 0; i < 10; i++)                                                                                   \
            store(results[i], i * size + id, out);                                                                     \
    }
#define LOAD(i, p) p[i]
#define STORE(value, i, p) p[i] = value
#define TYPE(T, U, n) OPERATORS(T, U, , LOAD, STORE) OPERATORS(T, U, n, vload##n, vstore##n)

TYPE(char, uchar, 16) TYPE(uchar, uchar, 3) TYPE(short, ushort, 2) TYPE(ushort, ushort, 8)
TYPE(int, uint, 3) TYPE(uint, uint, 4) TYPE(long, ulong, 2) TYPE(ulong, ulong, 3)

kernel void shift_counts_wrap(global ulong *out, uint count)
{
    out[0] = 3u << count;
    out[1] = 3ul << count;
    out[2] = -64 >> count;
    out[3] = ((uchar2)3 << (uchar2)count).y;
}

/* TEST
for name, lanes in dict(char=16, uchar=3, short=2, ushort=8, int=3, uint=4, long=2, ulong=3).items():
    kind = TYPES[name]
    bits, limits = kind(0).nbytes * 8, np.iinfo(kind)
    x, y = random(kind, 48), random(kind, 48) >> random(kind, 48, 0, bits - 2)
    x[:3], y[(y == 0) | (y.astype(np.int64) == -1)] = [limits.min, limits.max, 0], 3
    def divide(a, b):
        return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)
    rows = [[a + b, a - b, a * (b % 2**bits >> 1), divide(a, b), a - b * divide(a, b), divide(a, 7), a >> (b & 7),
             a << (b & 7), (a & b) ^ ~(a | 5), min(a, b)] for a, b in zip(x.tolist(), y.tolist())]
    expected = np.array([[value % 2**bits for value in row] for row in rows], f"u{bits // 8}").T.view(kind)
    run(f"{name}_operators", 48, Out(expected), x, y)
    run(f"{name}{lanes}_operators", 48 // lanes, Out(expected), x, y)
run("shift_counts_wrap", 1, Out(uint64([3 << 2, 3 << 34, 2**64 - 16, 3 << 2])), uint32(98))
*/
