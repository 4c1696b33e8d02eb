// Pointers that walk, compare and subtract.

kernel void walk(global int *out, global const int *a, int n, int step)
{
    int id = get_global_id(0), sum = 0;
    global const int *p;
    for (p = a + id; p < a + n; p += step)
        sum += *p;
    out[2 * id] = sum;
    out[2 * id + 1] = p - a;
}

/* TEST
a = random(int32, 50, -1000, 1000)
run("walk", 8, Out([[a[i::7].sum(), i + 7 * len(a[i::7])] for i in range(8)]), a, 50, 7)
*/
