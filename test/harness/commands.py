"""For tests written in Python that run a compiler as a user would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

COMPILERS = ("aclspv", "aclbi")
IS_EMULATED = "QEMU_LD_PREFIX" in os.environ  # by tools/release/emulate
TIMEOUT_S = 600 if IS_EMULATED else 120


def enter_scratch_folder():
    """Makes the script's first argument an empty folder, and the current one."""
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    os.makedirs(sys.argv[1])
    os.chdir(sys.argv[1])


def run(*words, stdin=b"", **options):
    return subprocess.run(words, input=stdin, capture_output=True, timeout=TIMEOUT_S, **options)


def output_of(*words, **options):
    result = run(*words, **options)
    assert result.returncode == 0, (words, result.returncode, (result.stdout + result.stderr)[-2000:])
    return result.stdout


def compiled(compiler, *words, **options):
    return output_of(compiler, "-o", "-", *words, **options)


def refused(compiler, pattern, *words, **options):
    """The compile must exit with 1, say something that matches, and make no file."""
    result = run(compiler, "-o", "refused.out", *words, **options)
    message = result.stderr.decode(errors="replace")
    assert result.returncode == 1 and re.search(pattern, message), (words, pattern, result.returncode, message[:2000])
    assert not Path("refused.out").exists()
