// Barriers in loops, in called functions, and after work-items have parted.

static int group_sum(local int *tile, int value)
{
    int id = get_local_id(0);
    tile[id] = value;
    for (int half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < half_size)
            tile[id] += tile[id + half_size];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = tile[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

kernel void called_twice(global int *data, local int *tile)
{
    int value = data[get_global_id(0)];
    data[get_global_id(0)] = group_sum(tile, value) + group_sum(tile, value * value);
}

kernel void after_divergence(global int *data)
{
    local int tile[32];
    int id = get_local_id(0), value = data[get_global_id(0)];
    for (int round = 0; round <= get_group_id(0); round++) {
        for (int i = 0; i < id % 5; i++) {
            if (value % 3 == 0)
                goto meet;
            value += i + 1;
        }
        value *= 2;
    meet:
        tile[id] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value = tile[(id + 9) % 32];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    data[get_global_id(0)] = value;
}

// Odd-even sort, until a flag that the group shares says that nothing moved.
kernel void until_settled(global int *data)
{
    local int has_moved;
    int id = get_local_id(0);
    data += get_group_id(0) * 32;
    bool goes_on;
    do {
        if (id == 0)
            has_moved = 0;
        for (int phase = 0; phase < 2; phase++) {
            int i = 2 * id + phase;
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            if (i < 31 && data[i] > data[i + 1]) {
                int kept = data[i];
                data[i] = data[i + 1];
                data[i + 1] = kept;
                atomic_or(&has_moved, 1);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        goes_on = has_moved;
        barrier(CLK_LOCAL_MEM_FENCE);
    } while (goes_on);
}

/* TEST
every_gpu()
data = random(int32, (3, 32), 0, 99)
run("called_twice", 96, InOut(data, (data + data * data).sum(1).repeat(32)), Local(128), local=32)

def step(id, value):
    for i in range(id % 5):
        if value % 3 == 0:
            return value
        value += i + 1
    return value * 2

groups = data.tolist()
for group in range(3):
    for _ in range(group + 1):
        groups[group] = np.roll([step(id, value) for id, value in enumerate(groups[group])], -9)
run("after_divergence", 96, InOut(data, groups), local=32)
run("until_settled", 48, InOut(data, np.sort(data)), local=16)
*/
