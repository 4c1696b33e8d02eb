// `restrict` says nothing about other work-items: what they write before a barrier must be read after it.

void exchange(local int *restrict shared, int id, global int *restrict out)
{
    shared[id] = id;
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[id ^ 1] += 100;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = shared[id];
}

kernel void through_local(global int *restrict out, local int *restrict shared)
{
    exchange(shared, get_local_id(0), out);
}

kernel void through_global(global int *restrict data)
{
    int id = get_local_id(0), before = data[id];
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id == 0)
        for (int i = 0; i < get_local_size(0); i++)
            data[i] += 7;
    barrier(CLK_GLOBAL_MEM_FENCE);
    data[id] = data[id] * 100 + before;
}

/* TEST
ids = np.arange(32, dtype=int32)
run("through_local", 32, Out(ids + 100), Local(128), local=32)
run("through_global", 32, InOut(ids, (ids + 7) * 100 + ids), local=32)
*/
