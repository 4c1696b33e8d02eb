// One object seen at several widths, in every address space.

#define MIX(space, words)                                                                                              \
    ((space uchar *)words)[id % 16] = 0x11;                                                                            \
    ((space ushort *)words)[(id + 3) % 8] += 0x2222;                                                                   \
    ((space float *)words)[id % 4] = -((space float *)words)[id % 4];                                                  \
    ((space ulong *)words)[id % 2] ^= 0x0102030405060708;                                                              \
    out[id] = *(space uint4 *)words;

kernel void in_global(global uint4 *out, global uint4 *in)
{
    int id = get_global_id(0);
    global uint4 *words = in + id;
    MIX(global, words)
}

kernel void in_local(global uint4 *out, global const uint4 *in)
{
    local uint4 tile[16];
    int id = get_global_id(0);
    local uint4 *words = tile + id;
    *words = in[id];
    MIX(local, words)
}

kernel void in_private(global uint4 *out, global const uint4 *in)
{
    int id = get_global_id(0);
    uint4 value = in[id], *words = &value;
    MIX(private, words)
}

constant uint table[4] __attribute__((aligned(16))) = {0x03020100, 0x07060504, 0x0b0a0908, 0x0f0e0d0c};

kernel void in_constant(global uint *out, constant void *untyped)
{
    int id = get_global_id(0);
    out[id] = ((constant uchar *)table)[id] + ((constant ushort *)table)[id / 2] + ((constant uchar *)untyped)[id + 1] +
              (uint)(((constant ulong *)table)[id % 2] >> 28);
}

/* TEST
every_layout()
every_gpu()
words = random(float32, (16, 4), 1, 2).view(uint32)
mixed = words.copy()
for i, row in enumerate(mixed):
    row.view(uint8)[i] = 0x11
    row.view(uint16)[(i + 3) % 8] += uint16(0x2222)
    row[i % 4] ^= uint32(0x80000000)
    row.view(uint64)[i % 2] ^= uint64(0x0102030405060708)
run("in_global", 16, Out(mixed), InOut(words, mixed))
run("in_local", 16, Out(mixed), words, local=16)
run("in_private", 16, Out(mixed), words)
table, ids, data = np.arange(16, dtype=uint8), np.arange(16), random(uint8, 20)
run("in_constant", 16, Out((table.view(uint64)[ids % 2] >> uint64(28)).astype(uint32) + table.view(uint16)[ids // 2]
                           + table + data[1:17]), data)
*/
