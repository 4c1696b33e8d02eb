# RUN: %python %s %t
"""Source as people save it gives the clean file's bytes, or a message that names the cause."""

import os
from pathlib import Path

from commands import COMPILERS, compiled, enter_scratch_folder, refused

HEADER = b"#define TWICE(x) \\\n    (2 * (x))\n"
SOURCE = b'#include "twice.h"\nkernel void k(global int *out)\n{\n    *out = TWICE(*out); // comment\n}\n'
FORMS = [
    lambda text: b"\xef\xbb\xbf" + text,
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: text.rstrip(b"\n"),
    lambda text: text.replace(b"comment", "déjà vu ©".encode("latin-1")),
    lambda text: text.replace(b"comment", "déjà vu ✓".encode()),
]
NAMES = ["a b/c d.cl", "it's/\"quoted\".cl", "données/noyau.cl",
         os.fsdecode(b"latin\xe9/k.cl"), "$x#/%s.txt", "-dash/-k"]

enter_scratch_folder()
for compiler in COMPILERS:
    Path("twice.h").write_bytes(HEADER)
    Path("k.cl").write_bytes(SOURCE)
    clean = compiled(compiler, "k.cl")
    assert compiled(compiler, stdin=SOURCE) == clean
    assert compiled(compiler, stdin=SOURCE + b"\0") == clean
    assert compiled(compiler, Path("k.cl").resolve(), env={**os.environ, "LC_ALL": "tr_TR.UTF-8"}) == clean

    for name in map(Path, NAMES):
        name.parent.mkdir(exist_ok=True)
        name.write_bytes(SOURCE.replace(b"twice.h", b"beside.h"))
        name.with_name("beside.h").write_bytes(HEADER)
        assert compiled(compiler, "--", name) == clean, name

    for number, form in enumerate(FORMS):
        Path("twice.h").write_bytes(form(HEADER))
        Path("k.cl").write_bytes(form(SOURCE))
        assert compiled(compiler, "k.cl") == clean, number

    refused(compiler, "UTF-16", stdin=SOURCE.decode().encode("utf-16"))
    refused(compiler, "UTF-16", stdin=SOURCE.decode().encode("utf-16-le"))
    refused(compiler, "binary", stdin=clean)
    refused(compiler, "cannot read 'absent.cl': No such file", "absent.cl")
    refused(compiler, "cannot read '.': Is a directory", ".")
    for length in range(len(SOURCE) - 2, SOURCE.index(b"kernel"), -7):
        refused(compiler, "error", stdin=SOURCE[:length])
