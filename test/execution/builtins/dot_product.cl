// Khronos' and Arm's integer dot products.

/* TEST
from elementwise import *
options("-cl-std=CL3.0" + " -cl-arm-integer-dot-product" * (target == "vulkan"))
only("vulkan", "bifrost")

inputs = {"a": random(uint32, COUNT), "b": random(uint32, COUNT), "c": integer_samples(random, int32)}
inputs["a"][:2] = inputs["b"][:2] = [0x80808080, 0xffffffff]

def product(first, second):
    a, b = (inputs[name].view(TYPES[kind[:-1]]).astype(int).reshape(COUNT, -1)
            for name, kind in zip("ab", (first, second)))
    return (a * b).sum(axis=1)

results = {}
for first in "char4", "uchar4":
    for second in "char4", "uchar4":
        signs = "".join("u" if kind[0] == "u" else "s" for kind in (first, second))
        name = "uint" if signs == "uu" else "int"
        dtype, vectors = TYPES[name], f"as_{first}(a), as_{second}(b)"
        plain = product(first, second)
        total = plain + inputs["c"].view(dtype)
        results[f"dot({vectors})"] = results[f"dot_4x8packed_{signs}_{name}(a, b)"] = wrap(plain, dtype)
        results[f"dot_acc_sat({vectors}, as_{name}(c))"] = saturate(total, dtype)
        results[f"dot_acc_sat_4x8packed_{signs}_{name}(a, b, c)"] = saturate(total, dtype)
        if first == second:
            results[f"arm_dot({vectors})"] = wrap(plain, dtype)
            results[f"arm_dot_acc({vectors}, as_{name}(c))"] = wrap(total, dtype)
            results[f"arm_dot_acc_sat({vectors}, as_{name}(c))"] = saturate(total, dtype)
            pair = first.replace("char4", "short2")
            results[f"arm_dot_acc(as_{pair}(a), as_{pair}(b), as_{name}(c))"] = wrap(
                product(pair, pair) + inputs["c"], dtype)
check(globals(), 1, inputs, results)
*/
