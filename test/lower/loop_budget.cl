// Forty loops that count down one variable. Without a limit, scalar evolution would never finish with them.

/* TEST
loops = "".join(f"again{i}: if (n > {i} && fuel > 0) {{ fuel--; n--; goto again{i}; }} out[{i}] = fuel; n += 2;\n"
                for i in range(40))
waits = "".join(f"out[{i}] = 1; wait{i}: if (n < 1 && fuel > 0) {{ fuel--; goto wait{i}; }}\n" for i in range(40))
append_source(f"kernel void spend(global int *out, int n, int fuel) {{\n{loops}}}")
append_source(f"kernel void drain(global int *out, uint n) {{ int fuel = 3;\n{waits} out[40] = fuel; }}")

n, fuel, expected = 5, 30, []
for i in range(40):
    spent = max(0, min(n - i, fuel))
    fuel, n = fuel - spent, n - spent + 2
    expected.append(fuel)
run("spend", 1, Out(expected), 5, 30)
run("drain", 1, Out([1] * 40 + [0]), 0)
*/
