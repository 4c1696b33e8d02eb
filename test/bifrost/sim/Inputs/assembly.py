"""Assembles and runs the simulator tests' kernels."""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])
FOLDER.mkdir(parents=True, exist_ok=True)
BINARY = FOLDER / "kernel.bi"


def call(*words, text=None):
    """Returns the error message, or "" if the command succeeds."""
    result = subprocess.run(list(map(str, words)), input=text, text=True, capture_output=True)
    assert result.returncode in (0, 1) and bool(result.returncode) == bool(result.stderr), result
    return result.stderr


def assemble(source):
    """A semicolon also ends a line."""
    return call("aclbi-as", "-", BINARY, text=source.replace(";", "\n"))
