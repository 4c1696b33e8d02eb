// Pointers that may point into one of several objects.

kernel void buffers(global int *a, global int *b, global const int *c)
{
    int id = get_global_id(0);
    global int *target = id % 2 ? a : b;
    global const int *source = id % 3 ? c : target;
    target[id] = source[id] + 1;
}

kernel void private_arrays(global int *out, int k)
{
    int id = get_global_id(0), first[4] = {1, 2, 3, 4}, second[6] = {10, 20, 30, 40, 50, 60};
    int *p = id & 1 ? first : second + 2;
    p[k] += 100;
    out[id] = first[id % 4] + second[id % 6];
}

constant int primes[] = {2, 3, 5, 7}, squares[] = {1, 4, 9, 16};

kernel void tables(global int *out, constant int *given)
{
    int id = get_global_id(0);
    out[id] = (id % 3 == 0 ? primes : id % 3 == 1 ? squares : given)[id % 4];
}

kernel void ping_pong(global int *data, local int *spare)
{
    local int tile[16];
    local int *from = tile, *to = spare;
    int id = get_local_id(0);
    from[id] = data[id];
    for (int step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        to[id] = from[id] + (id >= step ? from[id - step] : 0);
        local int *kept = from;
        from = to;
        to = kept;
    }
    data[id] = from[id];
}

/* TEST
every_layout()
ids = np.arange(12)
a, b, c = (random(int32, 12, 0, 999) for _ in range(3))
run("buffers", 12, InOut(a, np.where(ids % 2, np.where(ids % 3, c, a) + 1, a)),
    InOut(b, np.where(ids % 2, b, np.where(ids % 3, c, b) + 1)), c)
run("private_arrays", 12, Out([[1, 102 if i & 1 else 2, 3, 4][i % 4] + [10, 20, 30, 40 if i & 1 else 140, 50, 60][i % 6]
                               for i in range(12)]), 1)
run("tables", 12, Out([[[2, 3, 5, 7], [1, 4, 9, 16], c][i % 3][i % 4] for i in range(12)]), c)
data = random(int32, 16, -99, 99)
run("ping_pong", 16, InOut(data, data.cumsum()), Local(64), local=16)
*/
