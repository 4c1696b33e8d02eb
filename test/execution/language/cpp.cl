// C++ for OpenCL: templates, operators, references, inheritance, destructors and lambdas.

namespace geometry {
template <typename T> struct pair {
    T x, y;
    constexpr pair(T x, T y) : x(x), y(y) {}
    pair operator+(const pair &other) const { return {x + other.x, y + other.y}; }
    T &operator[](int i) { return i ? y : x; }
};
} // namespace geometry

struct counter {
    int count = 1;
    void add(int n) { count += n; }
};

struct reporter : counter {
    global int *place;
    explicit reporter(global int *place) : place(place) {}
    ~reporter() { *place = count; }
};

template <int N, typename F> void repeat(F body)
{
    if constexpr (N > 0) {
        repeat<N - 1>(body);
        body(N);
    }
}

kernel void classes(global int *out, global int2 *pairs)
{
    int id = get_global_id(0);
    geometry::pair<int> sum = geometry::pair<int>(pairs[id].x, pairs[id].y) + geometry::pair<int>(1, 2);
    sum[id & 1] *= 10;
    pairs[id].x = sum.x - sum.y;
    reporter total(out + id);
    repeat<3>([&](int n) { total.add(n * id); });
    const int weights[] = {100, 200};
    for (auto weight : weights)
        total.add(weight);
}

/* TEST
only("vulkan", "bifrost")
variants("-cl-std=CLC++", "-cl-std=CLC++2021 -O0")
ids, pairs = np.arange(8, dtype=int32), random(int32, (8, 2), -99, 99)
sums = (pairs + [1, 2]) * np.where(ids[:, None] % 2 == [0, 1], 10, 1)
run("classes", 8, Out(301 + 6 * ids), InOut(pairs, np.column_stack([sums[:, 0] - sums[:, 1], pairs[:, 1]])))
*/
