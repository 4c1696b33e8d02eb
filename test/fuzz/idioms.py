"""Expressions that use an operand more than once, as peephole rules expect and independent random operands seldom do.

In a template, a, b and c are operands, k and m are constants, n is a shift count, w is the width, and < is any
comparison. Each random choice may make it a near miss, which the rule must leave alone.
"""

import re

from tree import Node

# These are for unsigned types. S(x) is x as the signed type, and U(x) converts back.
INTEGER_TEMPLATES = [
    "a < b ? a : b", "S(a) < S(b) ? b : a", "S(a) < S(k) ? k : a", "a < k ? m : a < m ? k : a",
    "S(a) < S(0) ? U(-a) : a", "a < b ? U(a - b) : U(b - a)", "U(a + b) < a ? U(-1) : U(a + b)",
    "a < b ? U(0) : U(a - b)", "U(a + b) + U(U(a + b) < b)", "(a & c) | (b & ~c)", "((a ^ b) & c) ^ a",
    "(a & k) | (b & ~k)", "(a & k) | (b & m)", "(a & b) | (a & c) | (b & c)", "a << n | a >> (w - n)",
    "a << n | b >> (w - n)", "a << (b & (w - 1)) | a >> (-b & (w - 1))", "(a >> n) & k", "(a & k) << n",
    "U(S(U(a << n)) >> n)", "U(a << n) + b", "U(a << n) - a", "(a >> n) ^ ~b", "(a & 0xff) | (b & 0xff) << 8",
    "(a >> 8 & 0xff) + (a & 0xff)", "a >> 24 | a << 24 | (a >> 8 & 0xff00) | (a & 0xff00) << 8",
    "a + U(S(b) < S(c))", "a & U(-U(b < c))", "(a < b && b < c) ? k : m", "(a < k || a < m) ? b : c",
    "(a & k) < U(0) ? b : U(0)", "(a & b) + ((a ^ b) >> 1)", "a & U(a - 1)", "a & U(-a)", "U(S(a) >> (w - 1)) ^ a",
]

# Here k and m are often limits that an instruction can clamp to for nothing.
FLOAT_TEMPLATES = [
    "a + b", "a - b", "a * b", "a * b + c", "a + k", "a * k", "k - a", "a - a", "-a", "fabs(a)", "-fabs(a)",
    "fmin(a, b)", "fmax(a, k)", "fmin(fmax(a, k), m)", "fmax(fmin(a, m), k)", "clamp(a, U(0), U(1))",
    "clamp(a, U(-1), U(1))", "a < b ? a : b", "a < k ? k : a", "!(a < b) ? c : k", "a < b && a < c ? b : c",
    "a < k ? -a : a", "floor(a)", "ceil(a)", "rint(a)", "trunc(a)",
]


def instantiate(template, random, datatype, operands, constants):
    """`operands` and `constants` are functions that make one."""
    def cast_to(name):
        return f"convert_{name}" if datatype.lanes > 1 else f"({name})"

    def constant(value):
        return f"(({datatype})({value}))"

    values = {"U": cast_to(datatype), "S": cast_to(datatype.signed()), "w": constant(datatype.bits),
              "n": constant(random.choice([1, 8, 16, random.randrange(datatype.bits)]) % datatype.bits)}
    parts = []
    for token in re.findall(r"[US]\(-?\d\)|\w+|<<|.", template):
        if token in "abc" and token not in values:
            values[token] = Node("(", operands(), ")")
        elif token in "km" and token not in values:
            values[token] = constant(constants())
        elif re.fullmatch(r"[US]\(.*\)|\d\w*", token):
            text = constant(token.strip("US()"))
            values[token] = f"{values['S']}({text})" if token[0] == "S" else text
        parts.append(random.choice(["<", "<", "<=", ">", ">=", "==", "!="]) if token == "<"
                     else values.get(token, token))
    return Node(cast_to(datatype), "(", *parts, ")")
