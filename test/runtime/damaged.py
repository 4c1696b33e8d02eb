"""A module that is cut short or altered is refused by name, before a driver sees it."""
# RUN: %python %s %t

import re
from pathlib import Path

from commands import enter_scratch_folder, output_of, run

enter_scratch_folder()
Path("k.cl").write_text("kernel void k(global int *out, global int *in, int n) { *out = *in * n; }")
module = output_of("aclspv", "k.cl", "-o", "-")
text = output_of("spirv-dis", "-", stdin=module).decode()


def refused(data, reason):
    Path("bad.spv").write_bytes(data)
    result = run("aclrun", "bad.spv", "--global", "1", "zeros:int:1", "zeros:int:1", "int:1")
    assert result.returncode == 1 and re.match(f"bad.spv: error: .*{reason}", result.stderr.decode()), (reason, result)


def altered(pattern, replacement):
    changed, count = re.subn(pattern, replacement, text, count=1)
    assert count, pattern
    return output_of("spirv-as", "--target-env", "vulkan1.0", "-", "-o", "-", stdin=changed.encode())


refused(b"", "header")
refused(module[:-1], "length")
refused(module[:-4], "cut short")
refused(module[:20], "no kernel is described")
refused(module[:12] + b"\x05\0\0\0" + module[16:], "an id is out of range")
refused(module[:20] + bytes(4) + module[24:], "cut short")
refused(altered("Binding 1", "Binding 9"), "leaves out a binding")
refused(altered(r"(ArgumentPodPushConstant %\w+) %uint_2", r"\1 %uint_0"), "described twice")
refused(altered(r"(ArgumentStorageBuffer %\w+) %uint_0", r"\1 %void"), "of the wrong kind")
refused(altered("OpIMul", "OpFMul"), "invalid SPIR-V")
