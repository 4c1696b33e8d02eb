// Program-scope objects whose constructors run at compile time.

struct point {
    float x, y;
};

point polar(float angle)
{
    point p = {cos(angle), sin(angle)};
    return p;
}

int spoil(point copy)
{
    copy.x = 99;
    return copy.x;
}

struct table {
    int at[8], length;
    int *largest;
    uchar low;
    short2 high;
    table(int step)
    {
        int sum = 0;
        largest = nullptr;
        for (int *p = at; p != at + 8; p++) {
            *p = sum += step * (p - at);
            if (!largest || *p > *largest)
                largest = p;
        }
        length = &at[8] - at;
        low = step + 259 - step + 2;
        high.y = mul_hi(step << 28, 1 << 10) + hadd(step, 7);
        switch (step) {
        case 2: at[0] = 100; break;
        case -1: at[0] = popcount(step); break;
        default: at[0] = step / (step - 3) * 0;
        }
    }
    ~table() { at[0] = -1; }
};

union overlay {
    struct {
        char first;
        int last;
    } padded;
    char bytes[8];
    overlay()
    {
        for (int i = 0; i < 8; i++)
            bytes[i] = i + 1;
    }
};

struct curves {
    float4 at[6];
    curves()
    {
        for (int i = 0; i < 6; i++) {
            float x = i + 0.5f;
            ushort stored;
            vstore_half(x / 3, 0, (private half *)&stored);
            at[i] = (float4)(exp(x), pow(x, 1.5f), sqrt(x) / 7, 0);
            at[i].w = vload_half(0, (private half *)&stored) + log2(x) + rsqrt(x);
        }
    }
};

template <int n> struct counted {
    static global int value;
};
template <int n> global int counted<n>::value = n * (int)polar(0).x;

global table twos(2), others[2] = {-1, 3};
global int later = twos.at[3] + *others[1].largest;
global point unit = polar(1);
global int spoiled = spoil(unit);
global overlay bytes;
const global curves curve;

kernel void read(global int *out, global float4 *floats)
{
    int id = get_global_id(0);
    global table *t = id ? &others[id - 1] : &twos;
    int values[] = {t->at[0], t->at[id + 4], *t->largest, t->length, t->low, t->high.y, later, spoiled, bytes.bytes[id + 1],
                    counted<5>::value};
    for (int i = 0; i < 10; i++)
        out[10 * id + i] = values[i];
    floats[id] = curve.at[2 * id];
    floats[3] = (float4)(unit.x, unit.y, 0, 0);
}

/* TEST
only("vulkan", "bifrost")
variants("-cl-std=CLC++", "-cl-std=CLC++2021 -O0")
rows = [[first, step * (i + 4) * (i + 5) // 2, largest, 8, 5, (step << 6) + (step + 7 >> 1), 96, 99, i + 2, 5]
        for i, (step, first, largest) in enumerate([(2, 100, 56), (-1, 32, 32), (3, 0, 84)])]
x = np.array([0.5, 2.5, 4.5])
curve = np.column_stack([np.exp(x), x**1.5, np.sqrt(x) / 7, (x / 3).astype(np.float16) + np.log2(x) + x**-0.5])
run("read", 3, Out(np.array(rows, int32)), Out(np.vstack([curve, [np.cos(1), np.sin(1), 0, 0]]).astype(float32), rtol=2e-6))
*/
