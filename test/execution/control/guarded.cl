// What a branch protects must not be run ahead of it: the simulator stops at a stray address.

kernel void guarded(global int *out, global const int *table, global const int *indices, int divisor)
{
    int id = get_global_id(0), index = indices[id], sum = 0, mine[4] = {1, 2, 3, 4};
    if (index >= 0 && index < 4)
        sum += table[index] + mine[index];
    for (int i = 0; i < divisor; i++)
        sum += table[1 << 28] / divisor;
    out[id] = sum + (index ? 100 / index : -1) + (index == 1 || (index > 0 && index < 3 && table[index + 1]));
}

/* TEST
run("guarded", 6, Out([10, 123, 84, 77, 0, 0]), int32([10, 20, 30, 40]), int32([0, 1, 2, 3, 2**28, -2**28]), 0)
*/
