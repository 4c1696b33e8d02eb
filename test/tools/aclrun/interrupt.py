"""A long simulation shows its progress on a terminal. Ctrl-C stops it, and leaves its files as they were."""
# RUN: %python %s %t

import os
import pty
import re
import signal
import subprocess
from pathlib import Path

from commands import enter_scratch_folder

enter_scratch_folder()
Path("k.cl").write_text("kernel void slow(volatile global uint *p) { for (int i = 0; i < 1000; i++) *p += i; }")
Path("data").write_bytes(b"kept")
terminal, its_side = pty.openpty()
process = subprocess.Popen(["aclrun", "k.cl", "--device", "sim", "--global", "640000000", "inout:data"],
                           stderr=its_side,
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
os.close(its_side)
try:
    shown = b""
    while not re.search(rb"\rslow: \d+ of 10000000 work-groups", shown):
        shown += os.read(terminal, 1000)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
finally:
    process.kill()
assert sorted(os.listdir()) == ["data", "k.cl"] and Path("data").read_bytes() == b"kept"
