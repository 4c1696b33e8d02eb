// Seeded state machines in which any state may jump to any other, so that cycles with several entries nest.

/* TEST
import random as seeded
variants("-O0", "-O2")
inputs = random(uint32, 32)
for seed in range(6):
    generator, count = seeded.Random(seed), 3 + 2 * seed
    jumps = [[generator.randrange(count) for _ in range(2)] for _ in range(count + 1)]
    lines = [f"kernel void machine{seed}(global uint *out, global const uint *in) {{",
             "uint x = in[get_global_id(0)], fuel = 20 + x % 16, trail = 0;"]
    for state, (odd, even) in enumerate(jumps):
        lines.append(f"s{(state - 1) % (count + 1)}: trail = trail * 31 + {state}; x = x * 69069 + trail;"
                     f" if (!--fuel) goto done; if (x & 256) goto s{odd}; goto s{even};")
    append_source("\n".join(lines) + "\ndone: out[get_global_id(0)] = x ^ trail; }")

    def simulate(x):
        fuel, trail, state = 20 + x % 16, 0, 0
        for _ in range(fuel):
            trail = (trail * 31 + state) % 2**32
            x = (x * 69069 + trail) % 2**32
            state = jumps[state][0 if x & 256 else 1] + 1
        return x ^ trail

    run(f"machine{seed}", 32, Out(np.array([simulate(x) for x in inputs.tolist()], uint32)), inputs)
*/
