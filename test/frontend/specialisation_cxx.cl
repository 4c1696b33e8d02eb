// Specialisation constants that C++ reaches by other ways than a plain name.

#define SPEC(id) __attribute__((annotate("aclspv_specid(" #id ")")))

namespace tuning {
constant int width SPEC(10) = 1;
}

template <typename T> T scaled(T x)
{
    const int factor SPEC(11) = 2;
    return factor == 2 ? x * factor : -x * factor;
}

kernel void k(global int *out)
{
    const int depth SPEC(12) = 3;
    auto get = [=] { return depth; };
    out[0] = tuning::width == 1 ? 10 : 20;
    out[1] = scaled(5) + scaled(1.0f);
    out[2] = get();
}

/* TEST
only("vulkan", "bifrost")
options("-cl-std=CLC++2021")
run("k", 1, Out([10, 12, 3]))
if target == "vulkan":
    run("k", 1, Out([20, -24, 7]), spec={10: 2, 11: 4, 12: 7})
*/
