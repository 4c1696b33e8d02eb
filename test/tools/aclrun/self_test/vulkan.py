"""The self-test finds the known faults of lavapipe 22, and no other."""
# RUN: %python %s

import re

from commands import run

result = run("aclrun", "--self-test", "--device", "vulkan")
report = result.stdout.decode()
failed = re.findall(r"^FAILED +([^:]*)", report, re.MULTILINE)
is_old = "llvmpipe Mesa 22." in report
assert failed == (["NaN, infinity and -0", "a loop of 100,000 turns"] if is_old else []), report
assert result.returncode == is_old and ("caution: " in report) == is_old, report
assert "ok       values that leave a divergent loop" in report and "ok       fma rounds once" in report, report
