// Seeded programs with loops and branches that diverge, and from a few to far too many live values. They exercise
// coalescing, both register modes, spilling across edges, and the grouping of wide accesses.

/* TEST
import os
import random as chance

only("bifrost", "opencl")
every_gpu()
chance.seed(int(os.environ.get("SEED", 1)))
ITEMS = 16


def statement(count, depth):
    """Returns source, and a function that does the same to the rows of `v` that are `active`."""
    a, b, c, d = chance.sample(range(count), 4)
    kind, k = chance.random(), chance.randrange(1, 1 << 20)
    if depth and kind < 0.1:
        (text, body), (other_text, other) = block(count, depth - 1), block(count, depth - 1)

        def branch(v, active):
            taken = v[a] & 4 != 0
            body(v, active & taken)
            other(v, active & ~taken)
        return f"if (v{a} & 4) {{ {text} mark[id] = 0; }} else {{ {other_text} }}", branch
    if depth and kind < 0.2:
        text, body = block(count, depth - 1)

        def loop(v, active):
            trips = v[a] % 3
            for trip in range(2):
                active = active & (trip < trips)
                body(v, active)
                active = active & (v[b] % 8 != 0)
        return f'_Pragma("nounroll") for (uint n = v{a} % 3; n; n--) {{ {text} if (v{b} % 8 == 0) break; }}', loop
    text, targets, compute = chance.choice([
        (f"v{a} = v{b} * 5 + v{c};", [a], lambda v: [v[b] * 5 + v[c]]),
        (f"v{a} ^= v{b} + (seed + {k});", [a], lambda v: [v[a] ^ v[b] + uint32(7 + k)]),
        (f"v{a} = {k};", [a], lambda v: [uint32(k)]),
        (f"t = v{a}; v{a} = v{b}; v{b} = v{c}; v{c} = t;", [a, b, c], lambda v: [v[b], v[c], v[a]]),
        (f"q = table[v{a} % 8]; v{a} = q.x; v{b} = q.y; v{c} += q.w;", [a, b, c],
         lambda v: [table[v[a] % 8, 0], table[v[a] % 8, 1], v[c] + table[v[a] % 8, 3]]),
        (f"v{a} = atomic_xchg(&mark[{ITEMS} + id], v{b});", [a, count], lambda v: [v[count], v[b]]),
        (f"wide[id] = (uint4)(v{a}, v{b}, v{a}, v{d});", range(count + 1, count + 5),
         lambda v: [v[a], v[b], v[a], v[d]])])

    def assign(v, active):
        for row, value in zip(targets, compute(v.copy())):
            v[row] = np.where(active, value, v[row])
    return text, assign


def block(count, depth):
    parts = [statement(count, depth) for _ in range(chance.randint(2, 4 + count // 8))]
    return "\n".join(text for text, _ in parts), lambda v, active: [step(v, active) for _, step in parts]


table = random(uint32, (8, 4))
for count in [4, 6, 12, 24, 28, 32, 56, 64, 100]:
    parts = [block(count, 2) for _ in range(2)]
    append_source(f"kernel void k{count}(global uint *io, global uint *mark, global uint4 *wide, constant uint4 *table,"
                  "uint seed) { uint id = get_global_id(0), t; uint4 q;\n"
                  + "".join(f"uint v{i} = io[id * {count} + {i}];" for i in range(count))
                  + "".join(text for text, _ in parts)
                  + "".join(f"io[id * {count} + {i}] = v{count - 1 - i};" for i in range(count)) + "}")
    start = random(uint32, (ITEMS, count))
    values = np.vstack([start.T, np.zeros((5, ITEMS), uint32)])
    for _, step in parts:
        step(values, np.full(ITEMS, True))
    run(f"k{count}", ITEMS, InOut(start, values[:count][::-1].T),
        InOut(np.zeros(2 * ITEMS, uint32), np.append(np.zeros(ITEMS), values[count])),
        InOut(np.zeros((ITEMS, 4), uint32), values[count + 1:].T), table, uint32(7))
*/
