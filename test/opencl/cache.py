# RUN: %python %s %t
"""A build is reused exactly when nothing that it depends on has changed, and no state of the cache is an error."""

import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

from commands import IS_EMULATED, enter_scratch_folder

enter_scratch_folder()
cache = Path("cache/aclc").resolve()
os.environ |= {"XDG_CACHE_HOME": str(cache.parent), "ACLC_DEVICES": "sim"}


def run(options="", file="k.cl", before=None, **settings):
    return subprocess.check_output(["opencl-run", file, options], env=os.environ | settings, text=True,
                                   preexec_fn=before).strip()


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    time.sleep(0.02)  # a header as new as the compile is not trusted


def expect_new(value, *arguments, **settings):
    assert [run(*arguments, **settings) for _ in range(2)] == [f"{value} compiled", f"{value} reused"]


def entries():
    return [path for path in cache.iterdir() if path.name != "usage"]


write("k.cl", "kernel void k(global int *p) { *p = V; }")
expect_new(1, "-DV=1")
expect_new(2, "-DV=2")
expect_new(1, "-DV=1", ACLC_DEVICES="sim:g72")
count = len(entries())
expect_new(1, "-DV=1", ACLC_DEVICES="vulkan")
assert len(entries()) > count
assert run("-DV=1", ACLC_CACHE_MB="0") == "1 compiled"

# Headers: edited, shadowed from a folder that exists or does not yet, and found from another working folder.
write("h.cl", '#include "v.h"\nkernel void k(global int *p) { *p = V; }')
search = '-I first -I "second one" -I third'
for value, header in enumerate(["third/v.h", "third/v.h", "second one/v.h", "first/v.h", "v.h"]):
    write(header, f"#define V {value}")
    expect_new(value, search, "h.cl")
os.chdir("third")
expect_new(1, search, "../h.cl")
os.chdir("..")
write("time.cl", "kernel void k(global int *p) { *p = sizeof __TIME__; }")
assert run("", "time.cl") == run("", "time.cl") == "9 compiled"

# Another build of the platform.
libraries = Path(os.environ["OCL_ICD_VENDORS"]).parent / "lib"
shutil.copy(libraries / "libaclc-opencl.so", "other.so")
for library in libraries.glob("libaclc.so.*"):
    Path(library.name).symlink_to(library)
expect_new(1, "-DV=1", OCL_ICD_VENDORS=str(Path("other.so").resolve()))

# Damage
for damage in (lambda data: data[:-1], lambda data: b"", lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:]):
    shutil.rmtree(cache)
    run("-DV=1")
    entries()[0].write_bytes(damage(entries()[0].read_bytes()))
    expect_new(1, "-DV=1")
run("-DV=2")
first, second = entries()
shutil.copy(first, second)
assert [run(f"-DV={value}").split()[0] for value in (1, 2)] == ["1", "2"]

# No room, and no folder.
shutil.rmtree(cache)
if not IS_EMULATED:  # qemu-user itself writes files
    assert run("-DV=1", before=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))) == "1 compiled"
assert run("-DV=1", XDG_CACHE_HOME="/dev/null/cache") == "1 compiled"

# Several processes at once fill a small cache many times over. What was used last stays.
write("big.cl", "constant int t[25000] = {1, V}; kernel void k(global int *p) { *p = t[*p + 2]; }")
os.environ["ACLC_CACHE_MB"] = "1"
for start in range(0, 30, 3):
    values = [start, start, start + 1, start + 2]
    processes = [subprocess.Popen(["opencl-run", "big.cl", f"-DV={value}"], stdout=subprocess.PIPE) for value in values]
    assert [int(process.communicate()[0].split()[0]) for process in processes] == values
    assert run("-DV=1") == ("1 reused" if start else "1 compiled"), start
sizes = [path.stat().st_size for path in entries()]
assert 400_000 < sum(sizes) <= 2**20 + max(sizes), sizes
