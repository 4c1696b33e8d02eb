// Cycles with several ways in, and jumps out of several loops.

kernel void two_entries(global int *out)
{
    int id = get_global_id(0), n = id, trace = 0;
    if (id & 1)
        goto second;
first:
    trace = trace * 3 + 1;
    n -= 2;
second:
    trace += n;
    if (n > 0)
        goto first;
    out[id] = trace;
}

kernel void duff(global int *out, global const int *in)
{
    int count = get_global_id(0) + 1, rounds = (count + 3) / 4, sum = 0;
    switch (count % 4) {
    case 0: do { sum += *in++;
    case 3:      sum += *in++;
    case 2:      sum += *in++;
    case 1:      sum += *in++;
            } while (--rounds > 0);
    }
    out[get_global_id(0)] = sum;
}

kernel void nested_exits(global int *out)
{
    int id = get_global_id(0), steps = 0, i, j, k;
    for (i = 0; i < 4; i++) {
        for (j = 0; j < 4; j++)
            for (k = 0; k < 4; k++) {
                steps++;
                if (i * 16 + j * 4 + k == id * 3)
                    goto found;
                if (j == id % 5 && k == 2)
                    goto next_row;
                if (id == 7 && i == 1) {
                    out[id] = -steps;
                    return;
                }
            }
        steps += 100;
    next_row:;
    }
    steps += 5000;
found:
    out[id] = steps;
}

// Counts the runs of digits in a text.
kernel void state_machine(global int *out, global const char *text)
{
    int runs = 0;
    text += get_global_id(0);
    if (*text >= '0' && *text <= '9')
        goto start_of_number;
other:
    if (!*++text)
        goto done;
    if (*text < '0' || *text > '9')
        goto other;
start_of_number:
    runs++;
digit:
    if (!*++text)
        goto done;
    if (*text >= '0' && *text <= '9')
        goto digit;
    goto other;
done:
    out[get_global_id(0)] = runs;
}

/* TEST
import re
variants("-O0", "-O2")

def two_entries(n):
    trace = n if n & 1 else 0
    if n == 0:
        return -1
    while n > 0:
        n -= 2
        trace = trace * 3 + 1 + n
    return trace

def nested_exits(id):
    steps = 0
    for i in range(4):
        for j, k in np.ndindex(4, 4):
            steps += 1
            if i * 16 + j * 4 + k == id * 3:
                return steps
            if j == id % 5 and k == 2:
                break
            if id == 7 and i == 1:
                return -steps
        else:
            steps += 100
    return steps + 5000

run("two_entries", 16, Out([two_entries(n) for n in range(16)]))
data = random(int32, 16, -99, 99)
run("duff", 16, Out(data.cumsum(dtype=int32)), data)
run("nested_exits", 24, Out([nested_exits(id) for id in range(24)]))
text = b"12 ab3 456x7 89. z0"
run("state_machine", len(text), Out([len(re.findall(rb"\d+", text[i:])) for i in range(len(text))]),
    np.frombuffer(text + b"\0", uint8))
*/
