// memcpy, memmove and memset, short and long, of constant and variable length.

kernel void vary(global uchar *data, global const uchar *in, uint from, uint to, uint length)
{
    __builtin_memmove(data + to, data + from, length);
    __builtin_memcpy(data + 300, in + from, length);
    __builtin_memset(data + 600 + to, from, length);
}

kernel void fixed(global uint *data, global const uint *in, uint from, uint to)
{
    __builtin_memmove(data + to, data + from, 43);
    __builtin_memmove(data + 20 + to, data + 20 + from, 400);
    __builtin_memcpy(data + 150, in + from, 333);
    __builtin_memset(data + 250, 0xC3, 301);
}

/* TEST
variants("-O0", "-O2")
data, source = random(uint8, 1400), random(uint8, 400)
for start, to, length in (3, 10, 101), (10, 3, 101), (5, 5, 9), (7, 8, 0):
    expected = data.copy()
    expected[to:to + length] = data[start:start + length]
    expected[300:300 + length] = source[start:start + length]
    expected[600 + to:600 + to + length] = start
    run("vary", 1, InOut(data, expected), source, start, to, length)

for start, to in (1, 3), (3, 1):
    expected = data.copy()
    for base, length in (0, 43), (80, 400):
        expected[base + 4 * to:][:length] = data[base + 4 * start:][:length]
    expected[600:933] = source[4 * start:][:333]
    expected[1000:1301] = 0xC3
    run("fixed", 1, InOut(data, expected), source, start, to)
*/
