// Subgroup queries, scans and shuffles, in a work-group whose last subgroup is not full.
// The device chooses the size of a subgroup, so each kernel reports it first.

kernel void queries(global uint *out)
{
    global uint *row = out + 6 * get_local_id(0);
    *row++ = get_max_sub_group_size();
    *row++ = get_sub_group_size();
    *row++ = get_sub_group_id();
    *row++ = get_sub_group_local_id();
    *row++ = get_num_sub_groups();
    *row++ = get_enqueued_num_sub_groups();
}

#define SCANS(operation)                                                                                               \
    *row++ = sub_group_reduce_##operation(x);                                                                          \
    *row++ = sub_group_scan_inclusive_##operation(x);                                                                  \
    *row++ = sub_group_scan_exclusive_##operation(x);

#define DEFINE(T)                                                                                                      \
    kernel void exchange_##T(global T *out, global const T *in)                                                        \
    {                                                                                                                  \
        global T *row = out + 18 * get_local_id(0);                                                                    \
        T x = in[get_local_id(0)];                                                                                     \
        *row++ = get_max_sub_group_size();                                                                             \
        SCANS(add) SCANS(min) SCANS(max)                                                                               \
        sub_group_barrier(CLK_GLOBAL_MEM_FENCE);                                                                       \
        *row++ = sub_group_broadcast(x, 1);                                                                            \
        *row++ = sub_group_broadcast((T##3)(1, 2, x), 2).z;                                                            \
        *row++ = sub_group_shuffle(x, get_sub_group_size() - 1 - get_sub_group_local_id());                            \
        *row++ = sub_group_shuffle_xor(x, 1);                                                                          \
        *row++ = sub_group_shuffle_up(x, 1);                                                                           \
        *row++ = sub_group_shuffle_down(x, 2);                                                                         \
        *row++ = sub_group_rotate(x, 3);                                                                               \
        *row++ = sub_group_clustered_rotate(x, 1, 4);                                                                  \
    }

DEFINE(char)
DEFINE(ushort)
DEFINE(int)
DEFINE(uint)
DEFINE(long)
DEFINE(float)

/* TEST
options("-cl-std=CL2.0 -spv-version=1.3" if target == "vulkan" else "-cl-std=CL2.0")
only("vulkan", "bifrost")
every_gpu()
N = 35

def check_queries(got):
    size = int(got[0, 0])
    count = -(-N // size)
    assert got.tolist() == [[size, min(size, N - i // size * size), i // size, i % size, count, count]
                            for i in range(N)], got

def check_exchanges(values):
    def check(got):
        size, dtype = int(got[0, 0]), values.dtype
        low, high = (-np.inf, np.inf) if dtype.kind == "f" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        for start in range(0, N, size):
            x, rows = values[start:start + size], got[start:start + size]
            for column, operation, identity in (1, np.add, 0), (4, np.minimum, high), (7, np.maximum, low):
                scan = operation.accumulate(x, dtype=dtype).tolist()
                assert rows[:, column:column + 3].T.tolist() == [scan[-1:] * len(x), scan, [identity] + scan[:-1]], rows
            for lane, row in enumerate(rows):
                sources = [1, 2, len(x) - 1 - lane, lane ^ 1, lane - 1, lane + 2, (lane + 3) % size,
                           lane & ~3 | lane + 1 & 3]
                assert all(value == x[source] for value, source in zip(row[10:], sources) if 0 <= source < len(x)), row
    return check

run("queries", N, InOut(np.zeros((N, 6), uint32), check_queries), local=N)
for name in "char", "ushort", "int", "uint", "long", "float":
    x = random(int8, N).astype(float32) if name == "float" else random(TYPES[name], N)
    run(f"exchange_{name}", N, InOut(np.zeros((N, 18), x.dtype), check_exchanges(x)), x, local=N)
*/
