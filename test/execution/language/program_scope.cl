// Program-scope variables start with their initialisers, and keep their values from one launch to the next.

int zeroed[4];
struct { char tag; long total; } ledger = {'x', 1L << 40};
int slots[3] = {10, 20, 30};
global int *cursor = &slots[1];
atomic_int visits = ATOMIC_VAR_INIT(5);

static int next_ticket(void)
{
    static global int ticket = 100;
    return ticket++;
}

kernel void change(int by)
{
    atomic_fetch_add(&visits, 1);
    zeroed[get_global_id(0)] += by;
    if (get_global_id(0) == 0) {
        ledger.total += next_ticket();
        *cursor++ += by;
    }
}

kernel void report(global long *out)
{
    long values[] = {zeroed[3], ledger.tag, ledger.total, slots[1], slots[2], cursor - slots, atomic_load(&visits)};
    for (int i = 0; i < 7; i++)
        out[i] = values[i];
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CL2.0")
every_layout()
run("report", 1, Out(int64([0, 120, 2**40, 20, 30, 1, 5])))
run("change", 4, 1)
run("change", 4, 2)
run("report", 1, Out(int64([3, 120, 2**40 + 201, 21, 32, 3, 13])))
*/
