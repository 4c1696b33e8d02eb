// One buffer passed as two arguments.

kernel void same_type(global int *a, global int *b)
{
    int id = get_global_id(0);
    a[id] = 1;
    b[id] += 10;
    a[id] *= 3;
}

kernel void as_bytes(global uint *words, global uchar *bytes, global uint *out)
{
    int id = get_global_id(0);
    uint before = words[id];
    bytes[4 * id + 1] = 0;
    out[id] = before - words[id];
}

kernel void running_sum(global int *out, global const int *in, int n)
{
    for (int i = 1; i < n; i++)
        out[i] = in[i - 1] + in[i];
}

/* TEST
every_layout()
both = InOut(np.zeros(8, int32), [33] * 8)
run("same_type", 8, both, both)
words = random(uint32, 8)
both = InOut(words, words & 0xffff00ff)
run("as_bytes", 8, both, both, Out(words & 0xff00))
data = random(int32, 37, -99, 99)
both = InOut(data, data.cumsum())
run("running_sum", 1, both, both, 37)
*/
