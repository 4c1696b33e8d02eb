"""Reads a module's assembly, and prints its reflection with numbers and text in place of their ids."""

import re
import sys

known = {}
for line in sys.stdin:
    if literal := re.match(r' *(%\w+) = (?:OpString "(.*)"|OpConstant %uint (\d+))$', line):
        known[literal[1]] = literal[2] or literal[3]
    elif reflected := re.match(r" *(%\w+) = OpExtInst %void %\w+ (\w+)(.*)", line):
        words = [known.get(word, word) for word in reflected[3].split()]
        if reflected[2] in ("Kernel", "ArgumentInfo"):
            known[reflected[1]] = words[reflected[2] == "Kernel"]
        else:
            print(reflected[2], *words)
