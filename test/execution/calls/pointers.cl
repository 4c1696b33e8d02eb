// Pointers of every address space, and images, passed to and returned from functions that stay functions.

#define CALLED __attribute__((noinline))

constant int primes[] = {2, 3, 5, 7, 11, 13, 17, 19}, squares[] = {0, 1, 4, 9, 16, 25, 36, 49};

CALLED int from_global(global const int *p, int i) { return p[i]; }
CALLED int from_constant(constant int *p, int i) { return p[i]; }
CALLED void into_local(local int *p, int value) { p[get_local_id(0)] = value; }
CALLED global const int *choose(global const int *a, global const int *b, int i) { return (i & 1 ? a : b) + i; }
CALLED void swap_bytes(uchar *a, uchar *b)
{
    uchar held = *a;
    *a = *b;
    *b = held;
}
CALLED int shuffled(int *outer, int i)
{
    int own[3] = {i, 0x500, 0x60000};
    swap_bytes((uchar *)own + 5, (uchar *)&outer[i & 1]);
    return own[i % 3];
}

kernel void spaces(global int *out, global const int *a, global const int *b, local int *given)
{
    local int declared[8];
    int id = get_global_id(0), mine[2] = {1, 2}, apart[2] = {3, 4};
    into_local(declared, from_global(a, id));
    into_local(given, from_global(b + 1, id));
    barrier(CLK_LOCAL_MEM_FENCE);
    out += 4 * id;
    out[0] = declared[7 - id] - given[7 - id];
    out[1] = from_constant(primes, id) + 100 * from_constant(squares, id) + *choose(a, b, id) + *choose(a, a, 2);
    out[2] = shuffled(mine, id);
    out[3] = mine[0] + 10 * mine[1] + 100 * apart[id & 1];
}

// Another kernel calls the same functions on other objects.
kernel void second(global int *out, global const int *only)
{
    int id = get_global_id(0), mine[2] = {id, id};
    out[id] = from_global(only, id) + *choose(only, only + 1, id) + shuffled(mine, 1);
}

// Each function adds addresses of its own to the uniforms that they share.
CALLED int late_prime(int i) { return primes[4 + i]; }
CALLED int late_square(int i) { return squares[5 + i] + squares[1 + i]; }

kernel void tables(global int *out) { out[get_global_id(0)] = late_prime(get_global_id(0)) + late_square(get_global_id(0)); }

struct cursor { global const int *next, *other; int *sum; };

CALLED void advance(struct cursor *cursor) { *cursor->sum = *cursor->sum * 100 + *cursor->next++; }

kernel void in_a_struct(global int *out, global const int *a, global const int *b)
{
    int id = get_global_id(0), sum = 0;
    struct cursor cursors[] = {{b + id, a, &sum}, {a + id, b, &sum}};
    advance(&cursors[1]);
    advance(&cursors[0]);
    advance(&cursors[1]);
    out[id] = sum;
}

CALLED int sum_range(global const int *p, global const int *end)
{
    int sum = 0;
    while (p < end)
        sum += *p++;
    return sum;
}
CALLED void count(volatile global int *total, int n) { atomic_add(total, n); }

kernel void ranges(global int *total, global const int *a, global const int *b)
{
    count(total, sum_range(a, a + get_global_id(0)));
    count(total + 1, sum_range(b + 1, b + 3));
}

CALLED float4 texel(read_only image2d_t image, sampler_t sampler, int x) { return read_imagef(image, sampler, (int2)(x, 0)); }
CALLED void put(write_only image2d_t image, int x, float4 value) { write_imagef(image, (int2)(x, 0), value); }

kernel void images(write_only image2d_t out, read_only image2d_t a, read_only image2d_t b, sampler_t given)
{
    const sampler_t zero_outside = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    int x = get_global_id(0);
    put(out, x, texel(a, given, x + 1) + texel(b, zero_outside, x + 1));
}

/* TEST
every_layout()
every_gpu()
variants("", "-cl-std=CL2.0", "-O0")
ids = np.arange(8)
a, b = (random(int32, 12, 0, 99) for _ in range(2))
primes = np.array([2, 3, 5, 7, 11, 13, 17, 19])
columns = [(a[:8] - b[1:9])[::-1], primes + 100 * ids**2 + np.where(ids & 1, a[:8], b[:8]) + a[2],
           [[i, (1 + i % 2) << 8, 0x60000][i % 3] for i in range(8)], np.where(ids & 1, 451, 325)]
run("spaces", 8, Out(np.array(columns, int32).T.ravel()), a, b, Local(32), local=8)
run("second", 8, Out((a[:8] + np.where(ids & 1, a[:8], a[1:9]) + (ids << 8)).astype(int32)), a)
run("tables", 2, Out([11 + 25 + 1, 13 + 36 + 4]))
run("in_a_struct", 8, Out(a[:8] * 10000 + b[:8] * 100 + a[1:9]), a, b)
run("ranges", 8, InOut(int32([0, 0]), int32([sum(a[:i].sum() for i in ids), 8 * b[1:3].sum()])), a, b)
first, second = (random(int32, (4, 4), 0, 99).astype(float32) for _ in range(2))
total = first[[1, 2, 3, 3]] + np.concatenate([second[1:], np.zeros((1, 4), float32)])
shape = "image2d:rgba:float:4x1"
run("images", 4, Image(shape, Out(total)), Image(shape, first), Image(shape, second), Sampler("clamp_to_edge"))
*/
