"""The table in docs/language.md says which macros each compiler defines.

RUN: %python %s %root/docs/language.md 4 > %t.cl && aclspv -cl-std=CL3.0 -cl-arm-integer-dot-product %t.cl -o %t
RUN: %python %s %root/docs/language.md 5 > %t.cl && aclbi -cl-std=CL3.0 %t.cl -o %t
"""
import pathlib
import re
import sys

rows = [line.split("|") for line in pathlib.Path(sys.argv[1]).read_text().splitlines()]
claims = [(macro, row[int(sys.argv[2])].strip()) for row in rows if len(row) == 7
          for macro in re.findall(r"`(\w+)`", row[2])]
assert claims, "the table was not found"
for macro, answer in claims:
    print(f"#if{'n' * (answer == 'yes')}def {macro}\n#error the table says {answer} for {macro}\n#endif")
print("kernel void k(void) {}")
