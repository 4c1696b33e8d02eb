// Functions that stay functions, with arguments and results of every size.

#define CALLED __attribute__((noinline))

CALLED char narrow(char a, ushort b, bool c) { return c ? a + b : a - b; }
CALLED long wide(long a, ulong b) { return a * 3 + (b >> 33); }
CALLED char3 odd(char3 a, short3 b) { return a.zxy + convert_char3(b); }
CALLED float4 scaled(float4 a, float b) { return a.wzyx * b; }
CALLED int16 long_result(int16 a, int8 b) { return a + (int16)(b, b.s76543210); }

kernel void types(global long *out, global const int *in)
{
    int id = get_global_id(0), x = in[id];
    char3 three = odd((char3)(x, 2, 3), (short3)(1, x, 300));
    float4 four = scaled((float4)(x, 1, 2, 3), 2) + scaled(4, x);
    int16 sixteen = long_result(vload16(0, in), vload8(2, in) + x);
    out += 8 * id;
    out[0] = narrow(x, 200, id & 1) + 1000 * narrow(-x, x, true);
    out[1] = wide(x * 0x10000001L, -1UL) + wide(1, (ulong)x << 40);
    out[2] = three.x + 100 * three.y + 10000 * three.z;
    out[3] = four.x + 1000 * four.w;
    vstore4(convert_long4(sixteen.s05af + long_result(x, 1).s0123), 1, out);
}

struct record { int words[5]; char tag; };

CALLED struct record bumped(struct record r, int i)
{
    r.words[i] += r.tag;
    return r;
}

// The callee changes its own copy, and not its caller's or the kernel's argument.
kernel void structs(global int *out, struct record given)
{
    int id = get_global_id(0);
    struct record once = bumped(given, id), twice = bumped(once, id);
    out[id] = given.words[id] + 100 * once.words[id] + 10000 * twice.words[id];
}

CALLED uint many(uint a, uint b, uint c, uint d, uint e, uint f, uint g, uint h, uint i, uint j, uint unused, uint k)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k;
}

kernel void arguments(global uint *out, uint n)
{
    uint x = get_global_id(0);
    out[x] = many(x, 1, 2, 3, 4, 5, 6, 7, 8, many(1, x, 0, 0, 0, 0, 0, x, 1, x, 9, n), 9, n);
}

CALLED uint where(uint d)
{
    return get_global_id(0) + 10 * get_local_id(0) + 100 * get_group_id(d) + 1000 * get_local_size(0);
}
CALLED uint where_twice(void) { return where(0) + where(1); }

kernel void ids(global uint *out) { out[get_global_id(0)] = where_twice() + get_local_id(0); }

CALLED void report(int x) { printf("%d %s\n", x, "said"); }
CALLED void say(constant char *word) { printf("%s\n", word); }

kernel void prints(void)
{
    report(1);
    say("one");
    report(2);
    say("two");
}

/* TEST
every_layout()
every_gpu()
data = random(int32, 24, 1, 40)
expected = []
for i, x in enumerate(int(x) for x in data[:4]):
    wrap = lambda value: (value + 128) % 256 - 128
    other = data[16:24] + x
    sixteen = data[:16] + np.concatenate([other, other[::-1]])
    expected += [wrap(x + 200 if i & 1 else x - 200), x * 0x10000001 * 3 + 2**31 - 1 + 3 + x * 128,
                 4 + 100 * 2 * x + 10000 * wrap(302), 6 + 4 * x + 1000 * 6 * x, *(sixteen[[0, 5, 10, 15]] + x + 1)]
run("types", 4, Out(np.array(expected, int64)), data)
words = np.arange(1, 6)
run("structs", 5, Out((words + 100 * (words + 7) + 10000 * (words + 14)).astype(int32)), Value(int32([*words, 7])))
x = np.arange(8)
run("arguments", 8, Out((x + 240 + 10 * (10 + 20 * x + 33) + 33).astype(uint32)), uint32(3))
run("ids", 8, Out((2 * x + 21 * (x % 4) + 100 * (x // 4) + 8000).astype(uint32)), local=4)
run("prints", 1, prints="1 said\none\n2 said\ntwo\n")
*/
