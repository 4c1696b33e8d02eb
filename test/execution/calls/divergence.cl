// Lanes of one warp enter a function from different calls and at different times, and each comes back to its own.

#define CALLED __attribute__((noinline))

CALLED uint collatz(uint x)
{
    if (x < 2)
        return 0;
    uint steps = 0;
    for (; x != 1; steps++)
        x = x & 1 ? 3 * x + 1 : x / 2;
    return steps;
}

CALLED uint either(uint x) { return x & 4 ? collatz(x) + 1 : 2 * collatz(x + 1); }

kernel void sites(global uint *out)
{
    local uint shared[16];
    uint id = get_local_id(0), sum = 0;
    switch (id % 4) {
    case 0: sum = collatz(id); break;
    case 1: sum = 100 + either(id); break;
    case 2:
        for (uint i = 0; i < id; i++)
            sum += i & 1 ? either(i) : collatz(i);
    }
    shared[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE); // which all must reach together
    out[id] = shared[15 - id] + collatz(id + 20);
}

#define EIGHT(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7)
#define SEVENTY_TWO(f) EIGHT(f, 01) EIGHT(f, 02) EIGHT(f, 03) EIGHT(f, 04) EIGHT(f, 05) EIGHT(f, 06) EIGHT(f, 07) \
    EIGHT(f, 010) EIGHT(f, 011)
#define LOAD(n) uint v##n = in[n + x];
#define FOLD(n) x = x * 3 + v##n;

// Both it and its caller hold more values than there are registers.
CALLED uint crowded(global const volatile uint *in, uint x)
{
    SEVENTY_TWO(LOAD)
    x = collatz(x);
    SEVENTY_TWO(FOLD)
    return x;
}

kernel void spills(global uint *out, global const volatile uint *in)
{
    uint x = get_global_id(0);
    SEVENTY_TWO(LOAD)
    x = x & 1 ? crowded(in, x) : crowded(in + 1, x) + 1;
    SEVENTY_TWO(FOLD)
    out[get_global_id(0)] = x;
}

/* TEST
every_gpu()
def collatz(x):
    return 0 if x < 2 else 1 + collatz(3 * x + 1 if x & 1 else x // 2)
def either(x):
    return collatz(x) + 1 if x & 4 else 2 * collatz(x + 1)
sums = [[collatz(i), 100 + either(i), sum(either(k) if k & 1 else collatz(k) for k in range(i)), 0][i % 4] for i in range(16)]
run("sites", 16, Out(uint32([sums[15 - i] + collatz(i + 20) for i in range(16)])), local=16)
data = random(uint32, 100, 0, 2**32 - 1)
def fold(x, start):
    for value in data[start + 8:start + 80]:
        x = (x * 3 + int(value)) % 2**32
    return x
run("spills", 8, Out(uint32([fold(fold(collatz(i), i + 1 - i % 2) + 1 - i % 2, i) for i in range(8)])), data)
*/
