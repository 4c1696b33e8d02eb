// The atomic functions of OpenCL C 1.x, with every work-item contending, in global and local memory.

#define APPLY_ALL(atomic, T, cells, x)                                                                                 \
    atomic##_add(cells, x);                                                                                            \
    atomic##_sub(cells + 1, x);                                                                                        \
    atomic##_min(cells + 2, x);                                                                                        \
    atomic##_max(cells + 3, x);                                                                                        \
    atomic##_and(cells + 4, x | 0x70);                                                                                 \
    atomic##_or(cells + 5, x & 0x707);                                                                                 \
    atomic##_xor(cells + 6, x);                                                                                        \
    atomic##_dec(cells + 7);                                                                                           \
    atomic##_add(cells + 8, atomic##_xchg(cells + 9, x));                                                              \
    atomic##_add(cells + 10, atomic##_cmpxchg(cells + 11, (T)5, (T)6));                                                \
    tickets[get_global_id(0)] = atomic##_inc(cells + 12);

#define DEFINE(atomic, T)                                                                                              \
    kernel void global_##T(global T *cells, global T *tickets, global const T *in)                                     \
    {                                                                                                                  \
        APPLY_ALL(atomic, T, cells, in[get_global_id(0)])                                                              \
    }                                                                                                                  \
    kernel void local_##T(global T *cells, global T *tickets, global const T *in)                                      \
    {                                                                                                                  \
        local T shared[13];                                                                                            \
        size_t id = get_local_id(0);                                                                                   \
        if (id < 13)                                                                                                   \
            shared[id] = cells[id];                                                                                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        APPLY_ALL(atomic, T, shared, in[id])                                                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        if (id < 13)                                                                                                   \
            cells[id] = shared[id];                                                                                    \
    }

DEFINE(atomic, int)
DEFINE(atom, uint)
#ifdef cl_khr_int64_extended_atomics
DEFINE(atom, long)
DEFINE(atom, ulong)
#endif

kernel void swap_float(global float *cell, global float *old)
{
    *old = atomic_xchg(cell, 2.5f);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

/* TEST
def cells_of(x):
    def check(got):
        total = x.sum(dtype=x.dtype)
        assert list(got[:8]) == list(np.array([
            total, -total, x.min(), x.max(), np.bitwise_and.reduce(x | 0x70), np.bitwise_or.reduce(x & 0x707),
            np.bitwise_xor.reduce(x), 100 - len(x)], x.dtype)), got
        assert got[9] in x and got[8] + got[9] == total, got
        assert list(got[10:]) == [6 * len(x) - 1, 6, len(x)], got
    limits = np.iinfo(x.dtype)
    return InOut(np.array([0, 0, limits.max, limits.min, ~x.dtype.type(0), 0, 0, 100, 0, 0, 0, 5, 0], x.dtype), check)

for name in ["int", "uint"] + ["long", "ulong"] * (target != "bifrost"):
    for space, local in ("global", 16), ("local", 48):
        x = random(TYPES[name], 48)
        tickets = InOut(np.zeros_like(x), lambda got: sorted(got) == list(range(48)))
        run(f"{space}_{name}", 48, cells_of(x), tickets, x, local=local)
run("swap_float", 1, InOut(float32([-7]), [2.5]), Out([-7.0]))
*/
