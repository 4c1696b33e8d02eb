// Arguments passed by value, from one byte to more than any push-constant block holds.

kernel void mixed(global long *out, char c, float3 v, short s, int i, long l, uchar2 pair, int16 wide)
{
    long values[] = {c, v.x, v.z, s, i, l, pair.y, wide.s0, wide.sf};
    out[get_global_id(0)] = values[get_global_id(0)];
}

typedef struct { char tag; int numbers[40]; short tail[3]; } medium;

kernel void with_array(global int *out, uchar before, medium m, int after)
{
    int id = get_global_id(0);
    out[id] = m.numbers[id] + m.tail[id % 3] + m.tag + before + after;
}

typedef struct { uchar bytes[3000]; } large;

kernel void changed_copy(global int *out, large l)
{
    int id = get_global_id(0);
    l.bytes[id * 100] += id;
    out[id] = l.bytes[id * 100] + l.bytes[100] + l.bytes[2999];
}

typedef struct { char a, b, c; } tiny;

kernel void unused_between(global int *unused, tiny t, local int *spare, global int *out, float ignored, tiny u)
{
    *out = t.c * 100 + u.a;
}

/* TEST
every_layout()
run("mixed", 9, Out(int64([-3, 1, 3, -300, 70000, -2**40, 250, 100, 115])), int8(-3), Value(float32([1, 2, 3, 0])),
    int16(-300), 70000, int64(-2**40), Value(uint8([5, 250])), Value(np.arange(100, 116, dtype=int32)))

m = np.zeros(1, np.dtype([("tag", "i1"), ("numbers", "i4", 40), ("tail", "i2", 3)], align=True))
m["tag"], m["numbers"], m["tail"] = -5, random(int32, 40, -999, 999), [10, -20, 30]
run("with_array", 40, Out(m["numbers"][0] + m["tail"][0][np.arange(40) % 3] + (-5 + 200 + 7)), uint8(200), Value(m), 7)

data, ids = random(uint8, 3000, 0, 99), np.arange(30, dtype=int32)
if target != "opencl":  # PoCL 3.1 lets work-items share one copy
    run("changed_copy", 30, Out(data[::100] + ids + data[100] + (ids == 1) + data[2999]), Value(data))
run("unused_between", 1, int32([0]), Value(int8([1, 2, 3])), Local(4), Out([296]), 0.0, Value(int8([-4, 5, 6])))
*/
