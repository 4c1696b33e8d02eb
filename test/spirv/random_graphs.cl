// Seeded control-flow graphs, reducible and not, against an interpreter of the same graphs.
/* TEST
only("vulkan", "opencl")
variants("-O0", "-O2")
table = random(uint32, 64)


def make_graph(size, backward):
    """Each block has two successors. `size` is the exit."""
    def successor(block):
        if random(int32, 1, 0, 99)[0] < backward:
            return random(int32, 1, max(block - 6, 0), block).item()
        return min(block + random(int32, 1, 1, 5).item(), size)
    return [(block + 1, successor(block)) if block % 3 else (successor(block), successor(block))
            for block in range(size)]


def source_of(name, graph):
    lines = [f"kernel void {name}(global uint *out, global const uint *table) {{",
             "uint id = get_global_id(0), a = id, b = 1, fuel = 30;"]
    for block, successors in enumerate(graph):
        jumps = [f"goto b{to};" if to > block else f"{{ if (--fuel == 0) goto b{len(graph)}; goto b{to}; }}"
                 for to in successors]
        work = f"a = a * 5 + table[(a + {block}) % 64];" if block % 2 else f"b += a ^ {block};"
        lines.append(f"b{block}: {work} if (a >> {block % 29} & 1) {jumps[0]} else {jumps[1]}")
    return "\n".join(lines + [f"b{len(graph)}: out[id] = a ^ b * 3; }}"])


def interpret(graph, a):
    b, fuel, block = 1, 30, 0
    while block < len(graph) and fuel:
        if block % 2:
            a = (a * 5 + table[(a + block) % 64].item()) % 2**32
        else:
            b += a ^ block
        to = graph[block][0 if a >> block % 29 & 1 else 1]
        fuel -= to <= block
        block = to
    return (a ^ b * 3) % 2**32


for number in range(16):
    graph = make_graph(6 + number, [0, 15, 30, 20][number % 4])
    append_source(source_of(f"graph{number}", graph))
    run(f"graph{number}", 32, Out(np.array([interpret(graph, id) for id in range(32)], uint32)), table, local=32)
*/
