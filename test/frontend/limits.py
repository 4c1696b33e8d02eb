# RUN: %python %s %t
"""Source that is nested or expands without reason is refused by name, and source just inside the limits compiles."""

import os
import resource
from pathlib import Path

from commands import IS_EMULATED, compiled, enter_scratch_folder, refused

NESTED = {
    "unary": lambda n: "*p = " + "~" * n + "*p;",
    "casts": lambda n: "*p = " + "(int)" * n + "*p;",
    "sum": lambda n: "int a = *p; *p = a" + " + a" * n + ";",
    "commas": lambda n: "int a = *p; *p = (a++" + ", a++" * (n // 2) + ");",
    "conditionals": lambda n: "int a = *p; *p = " + "a ? 1 : " * (n // 2) + "2;",
    "assignments": lambda n: "int a; *p = " + "a = " * n + "2;",
    "else if": lambda n: "int a = *p; " + "if (a) a++; else " * (n // 4) + "*p = 2;",
    "do": lambda n: "do " * (n // 3) + "++*p;" + " while (0);" * (n // 3),
    "labels": lambda n: "".join(f"l{i}: " for i in range(n)) + "*p = 1;",
    "stars": lambda n: "int " + "*" * (n // 2) + "a;",
}


def kernel(body, before=""):
    return f"{before}\nkernel void k(global int *p) {{ {body} }}\n".encode()


def limit_memory():
    if not IS_EMULATED and "ASAN_OPTIONS" not in os.environ:  # both reserve more for themselves
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))


enter_scratch_folder()
for name, body in NESTED.items():
    print(name, flush=True)
    refused("aclspv", "<stdin>:2:.*nesting passes the limit", "-w", stdin=kernel(body(100000)))
    compiled("aclspv", "-w", "--output-format=bc", stdin=kernel(body(9900)))

refused("aclspv", "bracket nesting level exceeded", stdin=kernel("*p = " + "(" * 100000))
refused("aclspv", "bracket nesting level exceeded", stdin=kernel("{" * 100000))
refused("aclspv", "nesting passes the limit", stdin=kernel("", "#if " + "!" * 5000000 + "1\n#endif"))
Path("self.h").write_text('#include "self.h"\n')
refused("aclspv", "nested too deeply", stdin=kernel("", '#include "self.h"'))
Path("twice.h").write_text('#if __INCLUDE_LEVEL__ < 99\n#include "twice.h"\n#include "twice.h"\n#endif\n')
refused("aclspv", "limit of 100000 #include", stdin=kernel("", '#include "twice.h"'))

doubling = "#define M0\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(60))
refused("aclspv", "passes the limit of [0-9]+ tokens", stdin=kernel("M60", doubling))
pasting = "#define JOIN(a) a##a\n#define TWICE(a) JOIN(a)\n"
refused("aclspv", "a token passes the limit", stdin=kernel("TWICE(" * 60 + "x" + ")" * 60, pasting))

with open("huge.h", "wb") as huge:
    huge.truncate((64 << 20) + 1)
refused("aclspv", "limit", "huge.h")
refused("aclspv", "<stdin>:1:1: .*passes the limit of 64 MiB", stdin=kernel("", '#include "huge.h"'))


def chain(link, length):
    return "typedef struct { int x; } t0;" + "".join(link.format(f"t{i}", f"t{i + 1}") for i in range(length))


for link in "typedef struct {{ {} a; }} {};", "typedef {} {}[1];", "typedef {} {};", "typedef __typeof__({}[1]) {};":
    refused("aclspv", "<stdin>:1:.*a type passes the limit of 1024", stdin=kernel("", chain(link, 100000)))
    compiled("aclspv", stdin=kernel("t250 v; ((int *)&v)[0] = 1; *p = ((int *)&v)[*p];", chain(link, 250)))
DOUBLING = "typedef struct {{ {} a, b; }} {};"
refused("aclspv", "<stdin>:1:.*limit of 4000000 members", stdin=kernel("t50 v = {0};", chain(DOUBLING, 50)))
compiled("aclspv", stdin=kernel("*p = sizeof(t20);", chain(DOUBLING, 20)))
refused("aclspv", "<stdin>:1:.*limit of 1024 components",
        stdin=kernel("v a = *p;", "typedef int v __attribute__((ext_vector_type(100000000)));"))
FORKING = """template <int N, class T> int f()
    { if constexpr (N) return f<N - 1, T *>() + f<N - 1, T *const>(); return 1; }"""
refused("aclspv", "<stdin>:1:.*limit of 100000 template", "-cl-std=CLC++2021",
        stdin=kernel("*p = f<40, int>();", FORKING))

# Length is not depth.
compiled("aclspv", stdin=kernel("*p = e7;", "enum many {" + ", ".join(f"e{i} = {i}" for i in range(20000)) + "};"))
compiled("aclspv", "--output-format=bc", stdin=kernel("*p = t[*p];", "constant int t[] = {" + "-1, " * 50000 + "};"))
compiled("aclspv", "--output-format=bc", stdin=kernel("while (*p) { --*p; } " * 6000))

# Clang makes room for every element up to a designator, however its index is written.
for initialiser in "[1 << 30] = 1", "[0 ... 99999999] = 1", "[0 ... 9999][0 ... 9999] = 1", "[1][FAR] = 1", \
        "{[3999999] = 1}, " * 1000, ", ".join(f"[{i}][3999999] = 1" for i in range(1000)):
    refused("aclspv", "<stdin>:1:.*designators pass the limit", preexec_fn=limit_memory,
            stdin=kernel("", f"enum {{ FAR = 99999999 }}; constant char t[][100000000] = {{{initialiser}}};"))
compiled("aclspv", "--output-format=bc", stdin=kernel(
    "*p = t[*p];", "constant int t[] = {" + ", ".join(f"[{i * 7 % 20000}] = 1" for i in range(20000)) + "};"))
