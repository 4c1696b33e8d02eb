// Comparisons and stored addresses that are right whether or not two arguments are one buffer, so that logical addressing
// must take them.

kernel void chosen_range(global int *out, global const int *a, global const int *b)
{
    int id = get_global_id(0), sum = 0;
    global const int *p = a, *end = a + 3;
    if (id & 1) {
        out[8 + id] = 0;
        p = b + 1;
        end = b + id;
    }
    global const int *start = p;
    while (p < end)
        sum += *p++;
    out[id] = sum + 1000 * (p - start);
}

kernel void alignment(global int *out, global const int *a, global const int *b)
{
    int id = get_global_id(0);
    out[id] = (((uintptr_t)(a + id) | (uintptr_t)b) & 15) + ((uintptr_t)(a + id) - (uintptr_t)b) % 8;
}

struct state { int words[4]; };
struct job { global const int *from[2]; struct state state; int count; };

// Neither the count nor the copied state is an address, though they lie beside some.
kernel void beside_pointers(global int *out, global const int *a, global const int *b, global const struct state *in)
{
    int id = get_global_id(0);
    struct job jobs[2] = {{{a, b}, .count = 1}, {{b, a}, .count = 2}};
    jobs[id & 1].state = in[id / 4];
    out[id] = jobs[id & 1].count < jobs[0].count ? 0 : jobs[id & 1].from[id / 4][id] + jobs[id & 1].state.words[id & 3];
}

struct node { global struct node *next; int value; int padding; };

// The second launch walks what the first linked, though it is the first to take the address of another buffer.
kernel void pool(global int *out, global const int *a, global const int *b, global struct node *nodes, int links)
{
    global const int *tables[] = {a, b, a};
    int first = *tables[links];
    for (int i = 0; i < 2 * links; i++)
        nodes[i] = (struct node){i ? &nodes[i - 1] : 0, i + 1};
    for (global struct node *node = &nodes[3]; node; node = node->next)
        first = first * 10 + node->value;
    *out = first;
}

/* TEST
ids = np.arange(8)
a, b = (random(int32, 12, 0, 99) for _ in range(2))
for other in (b, a):
    sums = [other[1:i].sum() + 1000 * (i - 1) if i & 1 else a[:3].sum() + 3000 for i in range(8)]
    run("chosen_range", 8, Out(np.array(sums + [0] * 8, int32), where=np.arange(16) < 8), a, other)
    run("alignment", 8, Out((ids * 4 % 16 + ids * 4 % 8).astype(int32)), a, other)
    run("beside_pointers", 8, Out([int([a, other][(i & 1) ^ (i // 4)][i] + b[i]) for i in range(8)]), a, other, b)
nodes = InOut(np.zeros(16, int32), None)
run("pool", 1, Out([int(a[0]) * 10000 + 4321]), a, b, nodes, 2)
run("pool", 1, Out([int(a[0]) * 10000 + 4321]), a, b, nodes, 0)
*/
