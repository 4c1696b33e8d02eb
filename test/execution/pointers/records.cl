// Structs and unions in buffers: packed, nested, and copied whole.

typedef struct __attribute__((packed)) {
    uchar tag;
    uint number;
    short pair[2];
    ulong wide;
} packed;

kernel void packed_fields(global packed *records)
{
    global packed *record = records + get_global_id(0);
    record->number += record->tag;
    record->pair[record->tag & 1] = -7;
    record->wide = ~record->wide;
}

typedef struct { uint a, b; } inner;
typedef struct { uint head; inner x, y; } outer;

kernel void nested_fields(global uint *out, global const outer *p)
{
    int i = get_global_id(0);
    out[i] = p[i].x.b - p[i].y.a;
}

typedef union { uchar bytes[8]; ushort shorts[4]; uint words[2]; } views;

kernel void union_of_arrays(global views *p)
{
    int i = get_global_id(0);
    p[i].bytes[i % 8] = 0xee;
    p[i].words[i % 2] += p[i].shorts[i % 4];
}

typedef struct { char c; float3 v; bool flag; long l[3]; } padded;

kernel void copies(global padded *out, global const padded *in)
{
    local padded tile[8];
    int i = get_local_id(0);
    padded mine = in[i];
    mine.l[i % 3]++;
    mine.flag = !mine.flag;
    tile[i] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[7 - i];
}

/* TEST
every_layout()
ids = np.arange(8)
records = random(uint8, 8 * 17).view([("tag", "u1"), ("number", "u4"), ("pair", "i2", 2), ("wide", "u8")])
after = records.copy()
after["number"] += after["tag"]
after["pair"][ids, after["tag"] & 1] = -7
after["wide"] = ~after["wide"]
run("packed_fields", 8, InOut(records.view(uint8), after.view(uint8)))

outers = random(uint32, (8, 5))
run("nested_fields", 8, Out(outers[:, 2] - outers[:, 3]), outers)

views = random(uint8, (8, 8))
after = views.copy()
after[ids, ids] = 0xee
after.view(uint32)[ids, ids % 2] += after.view(uint16)[ids, ids % 4]
run("union_of_arrays", 8, InOut(views, after))

layout = np.dtype({"names": ["c", "v", "flag", "l"], "formats": ["i1", "3f4", "u1", "3i8"], "offsets": [0, 16, 32, 40],
                   "itemsize": 64})
before = random(uint8, (8, 64), 0, 63)
before[:, 32] &= 1
after, is_field = before.copy(), np.zeros(64, bool)
after.view(layout)["l"][ids, 0, ids % 3] += 1
after[:, 32] ^= 1
is_field[[0, *range(16, 28), 32, *range(40, 64)]] = True
run("copies", 8, Out(after[::-1], where=is_field), before, local=8)
*/
