// Clang must not fold a specialisation constant, wherever it is declared, and Bifrost takes the defaults.

#define SPEC(id) __attribute__((annotate("aclspv_specid(" #id ")")))

constant int mode SPEC(10) = 1;
constant float scale SPEC(11) = 0.5f;
constant bool negates SPEC(12) = false;

// Other tools' annotations change nothing.
struct choices {
    int first __attribute__((annotate("other"))), second;
};

__attribute__((annotate("other"))) static int by_mode(void)
{
    struct choices choices __attribute__((annotate("other"))) = {100, 200};
    return mode == 1 ? choices.first : choices.second;
}

kernel void branch(global int *out)
{
    const int count SPEC(13) = 3;
    constant uint offset SPEC(14) = 7;
    const int derived = count * 2;
    if (mode == 1)
        out[0] = 1;
    else
        out[0] = 2;
    out[1] = by_mode();
    out[2] = negates ? -8 * scale : 8 * scale;
    out[3] = 0;
    for (int i = 0; i < derived; i++)
        out[3] += offset;
    switch (count) {
    case 3: out[4] = 30; break;
    default: out[4] = 40;
    }
}

kernel void reverse(global int *out)
{
    local int tile[4] SPEC(15);
    int id = get_local_id(0);
    tile[id] = id * id;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[id] = tile[get_local_size(0) - 1 - id];
}

/* TEST
only("vulkan", "bifrost")
variants("", "-O0", "-cl-std=CL2.0", "-cl-std=CLC++2021")
run("branch", 1, Out([1, 100, 4, 42, 30]))
run("reverse", 4, Out([9, 4, 1, 0]), local=4)
if target == "vulkan":
    run("branch", 1, Out([2, 200, -16, 50, 40]), spec={10: 5, 11: 2.0, 12: 1, 13: 5, 14: 5})
    run("reverse", 64, Out(np.arange(64)[::-1].astype(int32) ** 2), local=64, spec={15: 64})
*/
