// Atomics on a buffer of another type: the usual float addition, and a counter inside a struct.

kernel void add_floats(global float *total, global const float *terms)
{
    union { float value; int bits; } seen, sum;
    do {
        seen.value = *(volatile global float *)total;
        sum.value = seen.value + terms[get_global_id(0)];
    } while (atomic_cmpxchg((volatile global int *)total, seen.bits, sum.bits) != seen.bits);
}

typedef struct { short tag[2]; uint count; } bin;

kernel void count_in_structs(global bin *even, global bin *odd)
{
    int id = get_global_id(0);
    atomic_add(&(id & 1 ? odd : even)[id % 3].count, id);
}

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void add_longs(global ulong *total) { atom_add(total, 0x180000000ul + get_global_id(0)); }
#endif

/* TEST
terms = random(int32, 32, -50, 50).astype(float32)
run("add_floats", 32, InOut(float32([0.5]), [terms.sum() + 0.5]), terms, local=16)
run("count_in_structs", 30, *(InOut(np.full((3, 2), 7, uint32),
                                    [[7, 7 + sum(i for i in range(parity, 30, 2) if i % 3 == n)] for n in range(3)])
                              for parity in (0, 1)))
if target != "bifrost":
    run("add_longs", 32, InOut(uint64([1]), [1 + 32 * 0x180000000 + 496]))
*/
