// Work-items may write different components of one vector.

kernel void components(global int4 *global_vector, global uchar8 *bytes, local int4 *local_vector)
{
    int id = get_global_id(0);
    global_vector[0][id] = 10 + id;
    (*local_vector)[id] = 20 + id;
    if (id == 1)
        bytes->odd = (uchar4)(1, 3, 5, 7);
    if (id == 2)
        bytes->s60 = (uchar2)(6, 9);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0)
        global_vector[1] = local_vector->wzyx;
    if (id == 3)
        global_vector[2].zx += 5;
}

/* TEST
run("components", 4, InOut(np.arange(12, dtype=int32), [10, 11, 12, 13, 23, 22, 21, 20, 13, 9, 15, 11]),
    InOut(np.full(8, 50, uint8), [9, 1, 50, 3, 50, 5, 6, 7]), Local(16), local=4)
*/
