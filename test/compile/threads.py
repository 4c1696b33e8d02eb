# RUN: %python %s %t
"""-j uses threads, and changes neither the output nor the messages."""

import os
import resource
import subprocess
import sys
from pathlib import Path

from commands import IS_EMULATED, COMPILERS, compiled, enter_scratch_folder, refused, run

sys.path.append(str(Path(__file__).parents[1] / "fuzz"))
from generate import generate, with_prelude  # noqa: E402


def most_threads(*words):
    process, most = subprocess.Popen([*words, "-o", "watched.out"]), 0
    while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        most = max(most, len(os.listdir(f"/proc/{process.pid}/task")))
    assert process.wait() == 0
    return most


def long_kernels(statement):
    body = "".join(f"x = x * {n + 3} + out[x % 64];" for n in range(300))
    return "".join(f"kernel void k{i}(global uint *out, uint x)\n{{ {body}\n{statement} out[0] = x; }}\n"
                   for i in range(6))


def limit_address_space():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


enter_scratch_folder()
Path("random.cl").write_text(with_prelude([generate(seed) for seed in range(20, 32)]))
Path("bad.cl").write_text(long_kernels('__asm__ volatile("nop");'))
RANDOM = ["-w", "-cl-std=CL2.0", "random.cl"]

emulator_threads = int(IS_EMULATED)
assert most_threads("aclbi", *RANDOM) == 1 + emulator_threads
assert any(most_threads("aclbi", "-j3", *RANDOM) > 2 + emulator_threads for _ in range(5))
alone = compiled("aclbi", *RANDOM)
for threads in ["-j2"], ["-j", "5"], ["-j=0"]:
    assert compiled("aclbi", *threads, *RANDOM) == alone, threads
if "ASAN_OPTIONS" not in os.environ:  # that needs terabytes of address space
    assert compiled("aclbi", "-j64", *RANDOM, preexec_fn=limit_address_space) == alone

for compiler in COMPILERS:
    assert compiled(compiler, "-j4", "-g", *RANDOM) == compiled(compiler, "-g", *RANDOM), compiler
    refused(compiler, r"bad.cl:3:\d+: error", "-j4", "bad.cl")
    assert run(compiler, "-j4", "bad.cl").stderr == run(compiler, "bad.cl").stderr
    refused(compiler, "'-j' takes a number", "-j", "table.cl")
