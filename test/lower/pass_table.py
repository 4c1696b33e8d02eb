# RUN: %python %s %t %root
"""--print-after takes the names that it prints and no others, and --time-passes accounts for the same passes."""

import re
import sys
from pathlib import Path

from commands import compiled, enter_scratch_folder, refused, run

TABLES = {"aclspv": "lib/spirv/passes.c", "aclbi": "lib/bifrost/codegen/passes.c"}

enter_scratch_folder()
Path("sum.cl").write_text("kernel void sum(global float *x, int n) { for (int i = 1; i < n; i++) x[0] += x[i] / n; }")


def log_of(compiler, *options):
    result = run(compiler, *options, "sum.cl", "-o", "-")
    assert result.returncode == 0 and result.stdout == binary, (options, result.stderr[-2000:])
    return result.stderr.decode()


def printed_after(compiler, name):
    return re.findall(r"^; after (.*)$", log_of(compiler, "--verify-each", f"--print-after={name}"), re.M)


for compiler, table in TABLES.items():
    binary = compiled(compiler, "sum.cl")
    listed = re.findall(r'^ +\{"([a-z0-9-]+)",', Path(sys.argv[2], table).read_text(), re.M)
    printed = printed_after(compiler, "all")
    assert printed[0] == "frontend" and printed[-1] == "emit" and set(printed) <= set(listed), printed
    for name in set(printed):
        assert printed_after(compiler, name) == [name] * printed.count(name), name
    refused(compiler, "there is no pass 'inlined'; choose from all, .*inline,", "--print-after=inlined", "sum.cl")
    assert log_of(compiler, "--print-after=promote-pointees") == "; promote-pointees did not run on sum\n"

    *rows, total = [line.split() for line in log_of(compiler, "--time-passes").splitlines()[1:]]
    assert {name for _, _, name in rows} == set(printed)
    assert abs(sum(float(ms) for ms, _, _ in rows) - float(total[0])) < 0.1 < float(total[0])

refused("aclspv", "there is no pass 'schedule'", "--print-after=schedule", "sum.cl")
