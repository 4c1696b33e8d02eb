// More uniforms, and more pairs of them, than the push buffer holds; and arguments that are indexed at run time.

typedef struct { uint words[200]; } Large;
typedef struct { uchar bytes[7]; } Odd;

kernel void every_word(global uint *out, Large large)
{
    uint x = get_global_id(0);
#pragma unroll
    for (int i = 0; i < 200; i++)
        x = x * 3 + (large.words[i] ^ large.words[i * 7 % 200]) + (large.words[i * 3 % 200] & (1000 + i));
    out[get_global_id(0)] = x + get_global_size(0);
}

kernel void indexed(global uint *out, char small, Odd odd, Large large)
{
    int id = get_global_id(0);
    out[id] = large.words[id * 25] + odd.bytes[id % 7] + odd.bytes[6] + small;
}

/* TEST
only("bifrost")
words, odd, ids = random(uint32, 200), random(uint8, 7), np.arange(8, dtype=uint32)
x = ids
for i in range(200):
    x = x * uint32(3) + (words[i] ^ words[i * 7 % 200]) + (words[i * 3 % 200] & uint32(1000 + i))
run("every_word", 8, Out(x + uint32(8)), Value(words))
run("indexed", 8, Out(words[ids * 25] + odd[ids % 7] + odd[6] - uint32(5)), int8(-5), Value(odd), Value(words))
*/
