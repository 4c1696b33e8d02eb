// Seeded expressions, built from the idioms that selection, the rewrites and the scheduler's twins look for, with NumPy
// computing the same on values that include the awkward ones.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

/* TEST
import os
import random as chance

only("bifrost")
chance.seed(int(os.environ.get("SEED", 1)))
ITEMS, INPUTS, OUTPUTS = 24, 5, 24
COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal,
               "!=": np.not_equal}
WORDS = [0, 1, 2, 31, 0xff, 0xff00, 0xffff, 0xffff0000, 0x7fffffff, 0x80000000, 0xffffffff, 0x12345678]
FLOATS = [0.0, 1.0, -1.0, 2.0, 0.5, 8.0, 3.25]


def comparison(depth):
    make = chance.choice([word, signed, real])
    (a, x), (b, y), symbol = make(depth), make(chance.randrange(depth + 1)), chance.choice(list(COMPARISONS))
    return f"({a} {symbol} {b})", COMPARISONS[symbol](x, y)


def condition(depth):
    if not depth or chance.random() < 0.5:
        return comparison(depth)
    (a, x), (b, y) = condition(depth - 1), condition(depth - 1)
    return chance.choice([(f"({a} & {b})", x & y), (f"({a} | {b})", x | y), (f"({a} ^ {b})", x ^ y), (f"(!{a})", ~x),
                          (f"({a} && !{b})", x & ~y), (f"(!{a} || {b})", ~x | y)])


def signed(depth):
    a, x = word(depth)
    name = chance.choice(["int", "int", "short", "char"])
    return f"(int)({name}){a}", x.astype(TYPES[name]).astype(int32)


def packed(a, x, b, y):
    name = chance.choice(["uchar", "char", "ushort", "short"])
    kind = TYPES[name]
    lanes = 4 // kind().itemsize
    order = [chance.randrange(lanes) for _ in range(lanes)]
    a, b = f"as_{name}{lanes}({a}).s{''.join(map(str, order))}", f"as_{name}{lanes}({b})"
    x, y = x.view(kind).reshape(-1, lanes)[:, order].astype(int64), y.view(kind).reshape(-1, lanes).astype(int64)
    limits, count = np.iinfo(kind), y % (32 // lanes)
    text, value = chance.choice([
        (a, x), (f"{a} + {b}", x + y), (f"{b} - {a}", y - x), (f"{a} * {b}", x * y), (f"{a} >> {b}", x >> count),
        (f"{a} << {b}", x << count), (f"max({a}, {b})", np.maximum(x, y)), (f"{a} < {b}", -1 * (x < y)),
        (f"rhadd({a}, {b})", (x + y + 1) >> 1), (f"sub_sat({a}, {b})", np.clip(x - y, limits.min, limits.max)),
        (f"{a} != {b} ? {b} : ~{a}", np.where(x != y, y, ~x)), (f"abs({a})", abs(x))])
    return f"as_uint({text})", np.ascontiguousarray(value.astype(kind)).view(uint32).ravel()


def word(depth):
    if not depth:
        k, i = chance.choice(WORDS), chance.randrange(INPUTS)
        return chance.choice([(f"{k}u", np.full(ITEMS, k, uint32)), (f"u{i}", np.full(ITEMS, words[0, i]))]
                             + [(f"w{i}", words[:, i].copy())] * 4)
    (a, x), (b, y), (c, z) = word(depth - 1), word(chance.randrange(depth)), word(0)
    n, k, kind = chance.choice([1, 5, 8, 16, 24, 31]), chance.choice(WORDS), chance.random()
    if kind < 0.2:
        test, holds = condition(depth - 1)
        return chance.choice([(f"({test} ? {a} : {b})", np.where(holds, x, y)), (f"(uint){test}", uint32(holds)),
                              (f"(-(uint){test} & {a})", x * holds)])
    if kind < 0.35:
        return packed(a, x, b, y)
    x, y, z, s, t = int64(x), int64(y), int64(z), int64(int32(x)), int64(int32(y))
    text, value = chance.choice([
        (f"{a} + {b}", x + y), (f"{a} - {b}", x - y), (f"{a} * {b}", x * y), (f"{a} & {b}", x & y),
        (f"{a} | {b}", x | y), (f"{a} ^ {b}", x ^ y), (f"~{a}", ~x), (f"{a} & ~{b}", x & ~y), (f"{a} | ~{b}", x | ~y),
        (f"{a} << {n}", x << n), (f"{a} >> {n}", x >> n), (f"(int){a} >> {n}", s >> n), (f"{a} >> {b}", x >> y % 32),
        (f"{a} << {n} | {b}", x << n | y), (f"{a} >> {n} & {k}u", x >> n & k), (f"(char){a}", int8(x)),
        (f"(short)({a} >> {n})", int16(x >> n)), (f"(ushort){a} >> {n}", x % 65536 >> n),
        (f"rotate({a}, {n}u)", x << n | x >> 32 - n), (f"rotate({a}, {b})", x << y % 32 | x >> 32 - y % 32),
        (f"{a} << {n} | {b} >> {32 - n}", x << n | y >> 32 - n), (f"bitselect({a}, {b}, {c})", x & ~z | y & z),
        (f"(({a} ^ {b}) & {c}) ^ {b}", (x ^ y) & z ^ y), (f"({a} & {k}u) + ({b} & ~{k}u)", (x & k) + (y & ~k)),
        (f"mul_hi({a}, {b})", uint64(x) * uint64(y) >> uint64(32)), (f"mul_hi((int){a}, (int){b})", s * t >> 32),
        (f"min((int){a}, (int){b})", np.minimum(s, t)), (f"max({a}, {b})", np.maximum(x, y)),
        (f"clamp((int){a}, 0, 255)", s.clip(0, 255)), (f"max(min((int){a} >> {n}, 65535), 0)", (s >> n).clip(0, 65535)),
        (f"hadd({a}, {b})", x + y >> 1), (f"{a} / 7u", x // 7),
        (f"(int){a} % (int)({b} << 2 | 2)", np.fmod(s, int32(y << 2 | 2)))])
    return f"(uint)({text})", value.astype(uint32)


def real(depth):
    if not depth:
        k, i = chance.choice(FLOATS), chance.randrange(INPUTS)
        return chance.choice([(f"({k}f)", np.full(ITEMS, k, float32))] + [(f"f{i}", floats[:, i])] * 2)
    (a, x), (b, y), kind = real(depth - 1), real(chance.randrange(depth)), chance.random()
    if kind < 0.15:
        test, holds = condition(depth - 1)
        return f"({test} ? {a} : {b})", np.where(holds, x, y)
    if kind < 0.3:
        a, x = chance.choice([word, signed])(depth - 1)
        return f"(float){a}", float32(x)
    h, g = float16(x), float16(y)
    text, value = chance.choice([
        (f"{a} + {b}", x + y), (f"{a} - {b}", x - y), (f"{a} * {b}", x * y), (f"-{a}", -x), (f"fabs({a})", abs(x)),
        (f"fmax({a}, {b})", np.fmax(x, y)), (f"fmin({a}, {b})", np.fmin(x, y)), (f"floor({a})", np.floor(x)),
        (f"fmin(fmax({a}, 0.0f), 1.0f)", np.fmin(np.fmax(x, 0), 1)),
        (f"fmin(fmax({a}, -1.0f), 1.0f)", np.fmin(np.fmax(x, -1), 1)),
        (f"(-(half2)((half){a}, (half){b}).yx * (half2)((half){b})).y", -h * g), (f"(half){a} < (half){b}", h < g)])
    return f"(float)({text})", float32(value)


words = np.where(random(uint8, (ITEMS, INPUTS)) < 100, uint32(WORDS)[random(uint8, (ITEMS, INPUTS)) % len(WORDS)],
                 random(uint32, (ITEMS, INPUTS)))
awkward = float32(FLOATS + [np.nan, np.inf, -np.inf, 1e-42])
floats = np.where(random(uint8, (ITEMS, INPUTS)) < 100, awkward[random(uint8, (ITEMS, INPUTS)) % len(awkward)],
                  random(float32, (ITEMS, INPUTS), -3, 3))
for number in range(12):
    is_real = number % 3 == 2
    results = [(real if is_real else word)(chance.randint(1, 3)) for _ in range(OUTPUTS)]
    append_source(f"kernel void k{number}(global {'float' if is_real else 'uint'} *out, global uint *w, global float *f"
                  + "".join(f", uint u{i}" for i in range(INPUTS)) + ") {\nint id = get_global_id(0);")
    for i in range(INPUTS):
        append_source(f"uint w{i} = w[id * {INPUTS} + {i}]; float f{i} = f[id * {INPUTS} + {i}];")
    append_source("".join(f"out[id * {OUTPUTS} + {i}] = {text};\n" for i, (text, _) in enumerate(results)) + "}")
    expected = np.stack([value for _, value in results], axis=1)
    run(f"k{number}", ITEMS, Out(expected, **({"atol": 1e-45} if is_real else {})), words, floats, *words[0])
*/
