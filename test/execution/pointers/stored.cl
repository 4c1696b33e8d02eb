// Pointers kept in arrays, structs, tables and local memory, and sent through integers.

kernel void array_of_buffers(global int *out, global const int *a, global const int *b, global const int *c)
{
    int id = get_global_id(0);
    global const int *all[3] = {a, b + 1, c + 2};
    out[id] = all[id % 3][id];
}

constant char one[] = "one", three[] = "three";
constant struct word { int weight; constant char *text; } words[] = {{1, one}, {10, three + 1}, {100, "eleven"}};

kernel void table_of_pointers(global int *out)
{
    constant struct word *word = &words[get_global_id(0)];
    int sum = 0;
    for (constant char *c = word->text; *c; c++)
        sum += *c * word->weight;
    out[get_global_id(0)] = sum;
}

struct node { struct node *next; int value; };

kernel void private_list(global int *out)
{
    int id = get_global_id(0), digits = 0;
    struct node nodes[5], last = {0, 9}, *head = &last;
    for (int i = 0; i < 5; i++)
        if (id >> i & 1) {
            nodes[i] = (struct node){head, i + 1};
            head = &nodes[i];
        }
    for (; head; head = head->next)
        digits = digits * 10 + head->value;
    out[id] = digits;
}

struct span { global const int *start; int length; };

kernel void in_local_memory(global int *out, global const int *a, global const int *b)
{
    local struct span spans[8];
    int id = get_local_id(0);
    spans[id] = (struct span){(id & 1 ? a : b) + id, id % 3};
    barrier(CLK_LOCAL_MEM_FENCE);
    struct span other = spans[7 - id];
    out[id] = other.start[other.length];
}

kernel void through_integers(global int *out, global const int *a, uint bytes)
{
    local int tile[8];
    int id = get_local_id(0), mine[4] = {5, 6, 7, 8};
    tile[id] = id * 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    uintptr_t address = (uintptr_t)(a + id) + bytes;
    out[id] = *(global const int *)address + *(local int *)((uintptr_t)tile + 4 * (7 - id)) +
              *(int *)((uintptr_t)mine + (id & 3) * sizeof(int)) + (address - (uintptr_t)a) + (address & 3);
}

static void advance(global const int **cursor, int count) { *cursor += count; }

kernel void pointer_to_pointer(global int *out, global const int *a, global const int *b)
{
    int id = get_global_id(0);
    advance(id & 1 ? &a : &b, id);
    out[id] = *a - *b;
}

/* TEST
every_layout()
ids = np.arange(8)
a, b, c = (random(int32, 12, 0, 999) for _ in range(3))
run("array_of_buffers", 8, Out([[a, b, c][i % 3][i + i % 3] for i in range(8)]), a, b, c)
run("table_of_pointers", 3, Out([sum(b"one"), 10 * sum(b"hree"), 100 * sum(b"eleven")]))
run("private_list", 32, Out([int("".join(str(i + 1) for i in range(4, -1, -1) if n >> i & 1) + "9") for n in range(32)]))
run("in_local_memory", 8, Out([(a if i & 1 else b)[i + i % 3] for i in range(7, -1, -1)]), a, b, local=8)
run("through_integers", 8, Out((a[2:10] + (7 - ids) * 100 + 5 + ids % 4 + ids * 4 + 8).astype(int32)), a, 8, local=8)
run("pointer_to_pointer", 8, Out(np.where(ids & 1, a[:8] - b[0], a[0] - b[:8])), a, b)
*/
