// Optional buffers, and null in the address spaces where an object may lie at address zero.

kernel void optional(global int *out, global const int *bias, global const uchar *mask)
{
    int id = get_global_id(0);
    out[id] = (bias ? bias[id] : -1) + (mask != NULL ? mask[0] : 1000);
}

static void divide(int a, int b, int *quotient, local int *remainder)
{
    if (quotient)
        *quotient = a / b;
    if (remainder)
        *remainder = a % b;
}

kernel void optional_results(global int *out, local int *tile)
{
    int id = get_local_id(0), quotients[2] = {-1, -1};
    tile[id] = -1;
    divide(100 + id, 7, id & 1 ? NULL : quotients + (id >> 2 & 1), id & 2 ? NULL : tile + id);
    out[id] = quotients[id >> 2 & 1] * 100 + tile[id];
}

/* TEST
every_layout()
bias, ids = random(int32, 8, 0, 99), np.arange(8, dtype=int32)
run("optional", 8, Out(bias + 7), bias, np.array([7], uint8))
run("optional", 8, Out(bias + 1000), bias, None)
run("optional", 8, Out([999] * 8), None, None)
run("optional_results", 8, Out(np.where(ids & 1, -1, (100 + ids) // 7) * 100 + np.where(ids & 2, -1, (100 + ids) % 7)),
    Local(32), local=8)
*/
