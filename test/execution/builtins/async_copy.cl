// Copies that a work-group shares out, with more elements than work-items.

#define DEFINE(T)                                                                                                      \
    kernel void copy_##T(global T *out, global const T *in, local T *tile)                                             \
    {                                                                                                                  \
        size_t group = get_group_id(0);                                                                                \
        prefetch(in, 11);                                                                                              \
        event_t events[2];                                                                                             \
        events[0] = async_work_group_copy(tile, in + 11 * group, 11, 0);                                               \
        events[1] = async_work_group_strided_copy(tile + 11, in + group, 7, 3, 0);                                     \
        wait_group_events(2, events);                                                                                  \
        event_t event = async_work_group_strided_copy(out + group, tile, 11, 2, 0);                                    \
        async_work_group_copy(out + 22 + 7 * group, tile + 11, 7, event);                                              \
        wait_group_events(1, &event);                                                                                  \
    }

DEFINE(char)
DEFINE(short)
DEFINE(uchar3)
DEFINE(float)
DEFINE(int3)
DEFINE(long16)

/* TEST
variants("", "-cl-opt-disable" if target == "opencl" else "-O0")
for name, size, used in (("char", 1, 1), ("short", 2, 2), ("uchar3", 4, 3), ("float", 4, 4), ("int3", 16, 12),
                         ("long16", 128, 128)):
    x = random(uint8, (22, size), 0, 100)
    expected = np.vstack([x.reshape(2, 11, size).transpose(1, 0, 2).reshape(22, size), x[0:21:3], x[1:22:3]])
    run(f"copy_{name}", (4, 2), Out(expected, where=np.arange(size) < used), x, Local(18 * size), local=(2, 2))
*/
