// RUN: aclbi --emit-llvm %s -o - | FileCheck %s

// Seven neighbours need the centre's two multiplications and one for the plane, not two each.
// CHECK-LABEL: @neighbours(
// CHECK-COUNT-3: mul i32
// CHECK-NOT: mul i32
// CHECK: ret void
kernel void neighbours(global int *out, global const int *in, int nx, int ny)
{
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1, z = get_global_id(2) + 1;
#define AT(x, y, z) (((z) * ny + (y)) * nx + (x))
    out[AT(x, y, z)] = in[AT(x, y, z - 1)] ^ in[AT(x, y - 1, z)] ^ in[AT(x - 1, y, z)] ^ in[AT(x, y, z)] ^
                       in[AT(x, y + 1, z)] ^ in[AT(x, y, z + 1)];
}

/* TEST
import random as seeded
grid = random(int32, (5, 6, 7))
expected = np.zeros_like(grid)
expected[1:4, 1:5, 1:6] = (grid[:3, 1:5, 1:6] ^ grid[1:4, :4, 1:6] ^ grid[1:4, 1:5, :5] ^ grid[1:4, 1:5, 1:6] ^
                           grid[1:4, 2:, 1:6] ^ grid[2:, 1:5, 1:6])
run("neighbours", (5, 4, 3), InOut(np.zeros_like(grid), expected), grid, 7, 6)

# Seeded polynomial indices, negative and huge coefficients included, that differ a little from one another.
generator, middle = seeded.Random(1), 40000
def term():
    factors = generator.choices(["a", "b", "x", "i", "(x + 1)", "(i - b)"], k=generator.randint(1, 3))
    return f"{generator.choice([1, 1, -1, 2, -3, 4, -8, 6])} * " + " * ".join(factors)

table = np.arange(2 * middle, dtype=uint32)
for number in range(12):
    shared = " + ".join(term() for _ in range(generator.randint(1, 4)))
    indices = [f"{shared} + {term()} + {generator.randint(-9, 9)}" if i else shared for i in range(5)]
    body = " ".join(f"sum = sum * 31 + in[{middle} + {index}];" for index in indices)
    append_source(f"kernel void indices{number}(global uint *out, global const uint *in, int a, int b) {{"
                  f" int x = get_global_id(0); uint sum = 0; for (int i = 0; i < b; i++) {{ {body} }} out[x] = sum; }}")
    sums = []
    for x in range(8):
        total = 0
        for i in range(5):
            for index in indices:
                total = (total * 31 + middle + eval(index, dict(a=-3, b=5, x=x, i=i))) % 2**32
        sums.append(total)
    run(f"indices{number}", 8, Out(np.array(sums, uint32)), table, -3, 5)
*/
