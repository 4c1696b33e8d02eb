// Fall-through, a default in the middle, continue from inside a switch, and sparse and 64-bit cases.

kernel void fall_through(global int *out)
{
    int id = get_global_id(0), trace = 0;
    for (int i = 0; i < 3; i++) {
        switch ((id + i) % 7) {
        case 0: trace += 1;
        case 4: trace *= 2; break;
        default: trace += 5;
        case 1: if (id & 1) continue;
        case 2: trace -= 3; break;
        case 6: break;
        }
        trace *= 3;
    }
    out[id] = trace;
}

kernel void sparse(global int *out, global const long *keys)
{
    int id = get_global_id(0);
    switch (keys[id]) {
    case -1: out[id] = 10; break;
    case 0xffffffff: out[id] = 20; break;
    case 0x100000000: case 77: out[id] = 30; break;
    case LONG_MIN: out[id] = 40; break;
    default: out[id] = 50;
    }
}

kernel void lookup(global int *out)
{
    int value = -1;
    switch ((uchar)(get_global_id(0) - 2)) {
    case 0: value = 31; break;
    case 1: value = 28; break;
    case 2: value = 17; break;
    case 3: value = 30; break;
    case 5: value = 99; break;
    case 255: value = 4; break;
    }
    out[get_global_id(0)] = value;
}

/* TEST
variants("-O0", "-O2")

def fall_through(id):
    trace = 0
    for case in ((id + i) % 7 for i in range(3)):
        trace += {0: 1, 3: 5, 5: 5}.get(case, 0)
        if case in (1, 3, 5) and id & 1:
            continue
        trace = 3 * (trace * 2 if case in (0, 4) else trace if case == 6 else trace - 3)
    return trace

run("fall_through", 14, Out([fall_through(id) for id in range(14)]))
run("sparse", 7, Out([10, 20, 30, 30, 40, 50, 50]), int64([-1, 2**32 - 1, 2**32, 77, -2**63, 0, 2**32 + 77]))
run("lookup", 9, Out([-1, 4, 31, 28, 17, 30, -1, 99, -1]))
*/
