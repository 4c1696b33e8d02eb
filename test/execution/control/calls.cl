// Kernels that call kernels, plain inline, and structs passed and returned.

kernel void scale(global int *data, int factor) { data[get_global_id(0)] *= factor; }

kernel void scale_both(global int *a, global int *b)
{
    scale(a, 2);
    if (get_global_id(0) & 1)
        scale(b, a[get_global_id(0)]);
}

inline int twice(int x) { return 2 * x; }

typedef struct { int digits[6], count; } numeral;

__attribute__((noinline)) numeral with_digit(numeral n, int digit)
{
    n.digits[n.count++] = digit;
    return n;
}

kernel void by_value(global int *out)
{
    int id = get_global_id(0);
    numeral start = {{7}, 1}, n = start;
    for (int i = 0; i < id; i++)
        n = with_digit(n, twice(i));
    out[id] = n.digits[n.count - 1] * 100 + n.count * 10 + with_digit(start, 1).count + start.digits[1];
}

/* TEST
variants("-O0", "-O2")
a, b = random(int32, 8, -99, 99), random(int32, 8, -99, 99)
run("scale", 8, InOut(a, a * 5), 5)
run("scale_both", 8, InOut(a, a * 2), InOut(b, np.where(np.arange(8) & 1, b * a * 2, b)))
run("by_value", 5, Out([712, 22, 232, 442, 652]))
*/
