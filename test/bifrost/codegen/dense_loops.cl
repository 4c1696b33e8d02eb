// In loops that one unit bounds, that unit is seldom idle. Each launch is one warp's hundred turns.

// 64 multiply-adds a turn, beside 8 loads.
// RUN: aclrun %s --device sim --kernel tile --global 1 zeros:float:1616 int:16 int:100 --stats | FileCheck %s --check-prefix=TILE
// TILE: tuples: {{6[0-9][0-9][0-9]$}}
kernel void tile(global float4 *p, int stride, int count)
{
    float4 c[4] = {0};
#pragma nounroll
    for (int k = 0; k < count; k++) {
        float4 b[4];
        for (int i = 0; i < 4; i++)
            b[i] = p[4 * k + i];
        for (int m = 0; m < 4; m++) {
            float4 a = p[m * stride + k];
            c[m] = fma(a.w, b[3], fma(a.z, b[2], fma(a.y, b[1], fma(a.x, b[0], c[m]))));
        }
    }
    for (int m = 0; m < 4; m++)
        p[m] = c[m];
}

// The ADD unit alone would take 18 tuples a turn.
// RUN: aclrun %s --device sim --kernel byte_sums --global 1 zeros:ushort:16 zeros:uchar:1600 int:100 --stats \
// RUN:   | FileCheck %s --check-prefix=BYTES
// BYTES: tuples: {{1[0-6][0-9][0-9]$}}
kernel void byte_sums(global ushort16 *out, global const uchar16 *in, int count)
{
    ushort16 sum = 0;
    for (int i = 0; i < count; i++)
        sum += convert_ushort16(in[i]);
    *out = sum;
}

// The weights and the sums do not both fit. The weights are only read, so it is they that go to memory.
// RUN: aclbi --verify-each --print-after=spill -kernel crowded %s -o %t.bi 2>&1 | FileCheck %s --check-prefix=CROWDED
// CROWDED: loop depth 1
// CROWDED-NOT: STORE{{.*}}.tl
kernel void crowded(global uint4 *p, int count)
{
    uint4 weights[8], sums[8] = {0};
    for (int i = 0; i < 8; i++)
        weights[i] = p[i] * p[i];
#pragma nounroll
    for (int k = 0; k < count; k++) {
        uint4 products = k;
        for (int i = 0; i < 8; i++)
            products = products * weights[i] + 1;
        for (int i = 0; i < 8; i++)
            sums[i] = sums[i] * (3 + 2 * i) + products.x + products.y + products.z + products.wzyx;
    }
    for (int i = 0; i < 8; i++)
        p[i] = sums[i];
}

/* TEST
only("bifrost")
data = random(int32, (80, 4), -9, 9).astype(float32)
rows = np.array([data[16 * m:][:5].ravel() for m in range(4)])
run("tile", 1, InOut(data, np.vstack([rows @ data[:20], data[4:]])), 16, 5)

data = random(uint8, (300, 16))
run("byte_sums", 1, Out(data.sum(0, dtype=uint16)), data, 300)

data, sums = random(uint32, (8, 4)), np.zeros((8, 4), uint32)
for k in range(3):
    products = np.full(4, k, uint32)
    for row in data:
        products = products * row * row + uint32(1)
    sums = sums * np.arange(3, 19, 2, dtype=uint32)[:, None] + products[:3].sum(dtype=uint32) + products[::-1]
run("crowded", 1, InOut(data, sums), 3)
*/
