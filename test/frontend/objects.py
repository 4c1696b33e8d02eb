# RUN: %python %s %t %S/Inputs
"""An object of ours that is damaged anywhere is refused, and one that a release stored still opens."""

import sys
from pathlib import Path

from commands import COMPILERS, compiled, enter_scratch_folder, output_of, refused

enter_scratch_folder()
inputs = Path(sys.argv[2])
whole = compiled("aclspv", "--output-format=bc", inputs / "stored.cl")
Path("new.bc").write_bytes(whole)
for compiler, name in zip(COMPILERS, ["k.spv", "k.bi"]):
    for stored in inputs / "stored-0.1.0.bc", "new.bc":
        output_of(compiler, "-x", "ir", stored, "-o", name)
        assert output_of("aclrun", name, "--global", "3", "--print", "zeros:int:3").endswith(b": 101 110 300\n")

# Hosts know an object by its first bytes, and LLVM's tools read it.
assert whole.startswith(b"BC\xc0\xde") and b"spir_kernel void @k" in output_of("llvm-dis", stdin=whole)

places = [*range(24), *range(24, len(whole), 199)]
flipped = [whole[:i] + bytes([whole[i] ^ 1 << i % 8]) + whole[i + 1:] for i in places]
for damaged in *flipped, whole[:12], whole[:20], whole[:-4], whole[:-400] + bytes(400), whole + b"\n":
    refused("aclspv", "<stdin>: error: this object is damaged", "-x", "ir", stdin=damaged)
