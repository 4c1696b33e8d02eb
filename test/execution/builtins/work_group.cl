// The work-group functions, in groups that are uneven, two-dimensional, and larger than one round of the scan.

#define SCANS(operation)                                                                                               \
    *row++ = work_group_reduce_##operation(x);                                                                         \
    *row++ = work_group_scan_inclusive_##operation(x);                                                                 \
    *row++ = work_group_scan_exclusive_##operation(x);

#define DEFINE(T)                                                                                                      \
    kernel void scan_##T(global T *out, global const T *in)                                                            \
    {                                                                                                                  \
        size_t id = get_group_id(0) * get_local_size(0) * get_local_size(1) + get_local_linear_id();                   \
        global T *row = out + 12 * id;                                                                                 \
        T x = in[id];                                                                                                  \
        SCANS(add) SCANS(min) SCANS(max)                                                                               \
        *row++ = work_group_broadcast(x, 2, get_local_size(1) - 1);                                                    \
        *row++ = work_group_any(x == 9 ? -4 : 0) != 0;                                                                 \
        *row++ = work_group_all(x == 9 ? 0 : (int)id + 1) != 0;                                                        \
    }

DEFINE(int)
DEFINE(ulong)
DEFINE(float)

/* TEST
options("-cl-std=CL2.0")
only("vulkan", "bifrost")
for name, local in (("int", (3, 1)), ("int", (100, 2 if target == "bifrost" else 3)), ("ulong", (7, 5)),
                    ("float", (64, 1))):
    dtype = TYPES[name]
    shape = 2, local[0] * local[1]
    x = random(int8, shape).astype(dtype) if name == "float" else random(dtype, shape)
    x[x == 9] = 8
    x[0, -1] = 9
    low, high = (-np.inf, np.inf) if name == "float" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    columns = []
    for operation, identity in (np.add, 0), (np.minimum, high), (np.maximum, low):
        scan = operation.accumulate(x, axis=1, dtype=dtype)
        columns += [scan[:, -1:], scan, np.hstack([np.full((2, 1), identity, dtype), scan[:, :-1]])]
    columns += [x[:, [2 - local[0]]], np.array([[1], [0]], dtype), np.array([[0], [1]], dtype)]
    run(f"scan_{name}", (2 * local[0], local[1]), Out(np.stack(np.broadcast_arrays(*columns), axis=2)), x, local=local)
*/
