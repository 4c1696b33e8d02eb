// C++ for OpenCL: templates, classes, references, lambdas and constexpr.

namespace shapes {
template <typename T> struct Box {
    T width, height;
    Box(T w, T h) : width(w), height(h) {}
    T area() const { return width * height; }
};
}

constexpr int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

static void add_to(int &total, int value) { total += value; }

kernel void k(global int *out, int n)
{
    int id = get_global_id(0);
    constexpr int base = factorial(4);
    auto twice = [=](int x) { return 2 * x + id; };
    int total = base;
    add_to(total, twice(shapes::Box<int>(n, id).area()));
    out[id] = total;
}

/* TEST
only("vulkan", "bifrost")
variants("-cl-std=CLC++", "-cl-std=CLC++2021")
run("k", 4, Out([24 + 2 * 5 * i + i for i in range(4)]), 5)
*/
