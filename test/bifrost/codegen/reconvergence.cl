// Threads that part meet again before the next shuffle, however the source orders its blocks.

#define NEXT(x) sub_group_shuffle(x, (get_sub_group_local_id() + 1) % 4)

kernel void join_written_first(global int *out, global volatile int *log)
{
    int id = get_global_id(0), x = id;
    goto start;
join:
    out[id] = NEXT(x);
    return;
start:
    if (id & 1) {
        x += log[0];
        goto join;
    }
    x -= log[1];
    goto join;
}

kernel void uneven_loops(global int *out, global volatile int *log, int rounds)
{
    int id = get_global_id(0), x = id;
    for (int round = 0; round < rounds; round++) {
        x = NEXT(x);
        if (x & 1)
            continue;
        for (int i = 0; i < id; i++) {
            if (i == 2) {
                x += log[1];
                break;
            }
            x += log[0];
        }
    }
    out[id] = x;
}

/* TEST
only("bifrost")
every_gpu()
options("-cl-std=CL2.0")
log, ids = int32([10, 101]), np.arange(4, dtype=int32)
run("join_written_first", 4, Out(np.roll(ids + int32([-101, 10, -101, 10]), -1)), log, local=4)
x = ids
for _ in range(3):
    x = np.roll(x, -1)
    x = np.where(x & 1, x, x + int32([0, 10, 20, 121]))
run("uneven_loops", 4, Out(x), log, 3, local=4)
*/
