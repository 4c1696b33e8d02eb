// Each work-item reports all that it knows of its place, for ranges with offsets and with partial groups.

kernel void places(global uint *out)
{
    out += get_global_linear_id() * 34;
    for (uint axis = 0; axis < 4; axis++) {
        uint8 facts = {get_global_id(axis),   get_local_id(axis),   get_group_id(axis),   get_global_offset(axis),
                       get_global_size(axis), get_local_size(axis), get_num_groups(axis), get_enqueued_local_size(axis)};
        vstore8(facts, axis, out);
    }
    out[32] = get_work_dim();
    out[33] = get_local_linear_id();
}

kernel void partial_barrier(global int *data)
{
    local int tile[16];
    tile[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void required(global int *out)
{
    out[get_global_linear_id()] = get_local_size(0) * 10 + get_local_size(1);
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL2.0")
every_layout()
every_gpu()

def places(size, local, offset):
    axes = list(zip(size, local, offset)) + [(1, 1, 0)] * (4 - len(size))
    rows = []
    for position in np.ndindex(*[g for g, _, _ in axes[::-1]]):
        facts = [[i + o, i % l, i // l, o, g, min(l, g - i // l * l), -(-g // l), l]
                 for i, (g, l, o) in zip(position[::-1], axes)]
        linear = (facts[2][1] * facts[1][5] + facts[1][1]) * facts[0][5] + facts[0][1]
        rows.append(sum(facts, []) + [len(size), linear])
    run("places", size, Out(uint32(rows)), local=local, offset=offset)

places([12], [4], [0])
places([10], [4], [1000])
places([5, 7, 3], [2, 3, 2], [1, 20, 300])
data = random(int32, 21)
run("partial_barrier", 21, InOut(data, [*data[15::-1], *data[:15:-1]]), local=16)
run("required", [8, 2], Out([42] * 16))
*/
