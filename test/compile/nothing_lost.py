# RUN: %python %s %t
"""An output is replaced whole or not at all, and never at the cost of an input."""

import os
import resource
from pathlib import Path

from commands import COMPILERS, compiled, enter_scratch_folder, output_of, run

FILES = {"k.cl": '#include "k.h"\nkernel void k(global int *out) { *out = VALUE; }\n', "k.h": "#define VALUE 1\n",
         "bad.cl": "kernel void k(", "old": "old contents"}


def fails_harmlessly(message, *words, **options):
    result = run(*words, **options)
    assert result.returncode == 1 and message in result.stderr.decode(), (words, result)
    assert {name: Path(name).read_text() for name in FILES} == FILES
    assert sorted(os.listdir()) == sorted([*FILES, "hard", "soft"])


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


enter_scratch_folder()
for name, text in FILES.items():
    Path(name).write_text(text)
os.link("k.cl", "hard")
os.symlink("k.cl", "soft")

for compiler in COMPILERS:
    fails_harmlessly("error", compiler, "bad.cl", "-o", "old")
    for name in ["k.cl", "./k.cl", "hard", "soft", "k.h"]:
        fails_harmlessly("would overwrite the input", compiler, "k.cl", "-o", name)
    fails_harmlessly("would overwrite the input", compiler, "k.cl", "-o", "old", "--reflect", "k.cl")
    fails_harmlessly("would overwrite the input", compiler, "k.cl", "-o", "old", "-MF", "k.h")
    fails_harmlessly("two outputs", compiler, "k.cl", "-o", "new", "--reflect", "new")
    fails_harmlessly("cannot write 'absent/r.json'", compiler, "k.cl", "-o", "old", "--reflect", "absent/r.json")
    fails_harmlessly("No space left", compiler, "k.cl", "-o", "/dev/full")
    fails_harmlessly("File too large", compiler, "k.cl", "-o", "old", preexec_fn=limit_file_size)
    assert output_of(compiler, "k.cl", "-o", "/dev/stdout") == compiled(compiler, "k.cl")
