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

kernel void reverse(global short *rows, int n)
{
    for (global short *low = rows + get_global_id(0) * n, *high = low + n - 1; low < high; low++, high--) {
        short kept = *low;
        *low = *high;
        *high = kept;
    }
}

kernel void negative_index(global int *out, global const int *a, int back)
{
    global const int *end = a + 50;
    out[get_global_id(0)] = end[back - (int)get_global_id(0)] + (a - end);
}

kernel void search(global int *out, global const int *sorted)
{
    int id = get_global_id(0), copy[16];
    for (int i = 0; i < 16; i++)
        copy[i] = sorted[i];
    int *low = copy, *high = copy + 16;
    while (low != high) {
        int *middle = low + (high - low) / 2;
        if (*middle < id * 10)
            low = middle + 1;
        else
            high = middle;
    }
    out[id] = low - copy;
}

/* TEST
variants("-O0", "-O2")
a = random(int32, 50, -1000, 1000)
run("walk", 8, Out([[a[i::7].sum(), i + 7 * len(a[i::7])] for i in range(8)]), a, 50, 7)
rows = random(int16, (6, 7))
run("reverse", 6, InOut(rows, rows[:, ::-1]), 7)
run("negative_index", 8, Out(a[47:39:-1] - 50), a, -3)
keys = np.sort(random(int32, 16, 0, 100))
run("search", 12, Out(np.searchsorted(keys, np.arange(12) * 10).astype(int32)), keys)
*/
