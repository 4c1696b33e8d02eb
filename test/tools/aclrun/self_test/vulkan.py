"""The self-test finds the known faults of lavapipe 22 and 25.0, and no other."""
# RUN: %python %s

import re

from commands import run

result = run("aclrun", "--self-test", "--device", "vulkan")
report = result.stdout.decode()
failed = re.findall(r"^FAILED +([^:]*)", report, re.MULTILINE)
is_old = "llvmpipe Mesa 22." in report
loses_zeros = is_old or "llvmpipe Mesa 25.0." in report
assert failed == ["NaN, infinity and -0"] * loses_zeros + ["a loop of 100,000 turns"] * is_old, report
assert result.returncode == loses_zeros and ("caution: " in report) == is_old, report
assert "ok       values that leave a divergent loop" in report and "ok       fma rounds once" in report, report
