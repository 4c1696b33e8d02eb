// Code on the way out of a loop runs with the work-items that reached it in that iteration, not with all of them.

#define TURN(leave)                                                                                                    \
    if (key == sub_group_broadcast_first(key)) {                                                                       \
        out[id] = sub_group_ballot(1).x & 15;                                                                          \
        leave;                                                                                                         \
    }

kernel void by_flag(global uint *out, uint n)
{
    uint id = get_global_id(0), key = id & 1;
    bool done = false;
    for (uint i = 0; !done && i < n; i++)
        TURN(done = true)
}

kernel void by_break(global uint *out)
{
    uint id = get_global_id(0), key = id & 1;
    for (;;)
        TURN(break)
}

bool try_lock(global int *lock)
{
    return atomic_cmpxchg(lock, 0, 1) == 0;
}

kernel void spin(global int *lock, volatile global int *sum)
{
    bool done = false;
    while (!done) {
        if (try_lock(lock)) {
            *sum += 1;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            atomic_xchg(lock, 0);
            done = true;
        }
    }
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL3.0 -spv-version=1.3" if target == "vulkan" else "-cl-std=CL3.0")
variants("-O0", "-O2")
turns = np.array([5, 10, 5, 10], uint32)
run("by_flag", 4, Out(turns), 9, local=4)
run("by_break", 4, Out(turns), local=4)
run("spin", 4, InOut(np.zeros(1, int32), [0]), InOut(np.zeros(1, int32), [4]), local=4)
*/
