// The work-item functions, with offsets, and with dimensions that are variable or beyond the last.

kernel void ids(global uint *out, uint first)
{
    global uint *row = out + get_global_linear_id() * 34;
    for (uint d = first; d < 4; d++) {
        *row++ = get_global_id(d);
        *row++ = get_local_id(d);
        *row++ = get_group_id(d);
        *row++ = get_global_offset(d);
        *row++ = get_global_size(d);
        *row++ = get_local_size(d);
        *row++ = get_enqueued_local_size(d);
        *row++ = get_num_groups(d);
    }
    *row++ = get_local_linear_id();
    *row++ = get_work_dim() + 10 * get_global_size(7) + 100 * get_global_id(7);
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL2.0")
every_layout()

def launch(size, local, offset):
    total, enqueued, start = (np.array(values + [fill] * (4 - len(size)))
                              for values, fill in ((size, 1), (local, 1), (offset, 0)))
    rows = []
    for position in np.ndindex(*total[::-1]):
        group, inner = np.divmod(position[::-1], enqueued)
        own = np.minimum(enqueued, total - group * enqueued)
        columns = [position[::-1] + start, inner, group, start, total, own, enqueued, -(-total // enqueued)]
        linear = (inner[2] * own[1] + inner[1]) * own[0] + inner[0]
        rows.append([*np.transpose(columns).ravel(), linear, len(size) + 10])
    run("ids", size, Out(uint32(rows)), 0, local=local, offset=offset)

launch([6], [3], [5])
launch([4, 6, 4], [2, 3, 2], [1, 20, 300])
launch([5, 7], [2, 3], [0, 9])
*/
