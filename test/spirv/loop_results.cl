// Work-items leave a loop at different times, and then use what they last loaded or computed inside it.
// RUN: aclspv -S %s | grep 'OpBitwiseAnd %uint .* %uint_256'
// RUN: aclspv -hack-loop-results=0 -S %s | not grep 'OpBitwiseAnd %uint .* %uint_256'
/* TEST
only("vulkan", "opencl")
data = random(int32, 256, 0, 79)
data[-1] = 79
stops = np.array([id + np.argmax(data[id:] >= 70) for id in range(64)])
run("last_load", 64, Out(data[stops]), data)
run("from_last_load", 64, Out((data[stops] * 3 + stops).astype(int32)), data)
found = np.array([data[stop] if stop < id + 6 else -1 for id, stop in enumerate(stops)], int32)
run("search", 64, Out(found), data)
run("count_up", 64, InOut(np.zeros(1, int32), [sum(id % 7 for id in range(64))]))
run("add_floats", 64, InOut(np.zeros(1, float32), [sum(range(64))]))
*/
kernel void last_load(global int *out, global const int *data)
{
    int i = get_global_id(0), x;
    do
        x = data[i++];
    while (x < 70);
    out[get_global_id(0)] = x;
}

kernel void from_last_load(global int *out, global const int *data)
{
    int i = get_global_id(0);
    while (data[i] < 70)
        i++;
    out[get_global_id(0)] = data[i] * 3 + i;
}

kernel void search(global int *out, global const int *data)
{
    int id = get_global_id(0), found = -1;
    for (int i = id; i < id + 6; i++) {
        if (data[i] >= 70) {
            found = data[i];
            break;
        }
    }
    out[id] = found;
}

kernel void count_up(global int *total)
{
    for (uint i = 0; i < get_global_id(0) % 7; i++)
        atomic_inc(total);
}

kernel void add_floats(global float *total)
{
    int seen = as_int(*total), expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg((global int *)total, expected, as_int(as_float(expected) + get_global_id(0)));
    } while (seen != expected);
}
