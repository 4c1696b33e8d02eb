"""Runs the commands of the manual's console blocks as they are written, and compares what they print."""
# RUN: %python %s %t %root %build aclrun.md architecture.md boards.md examples.md opencl.md
# UNSUPPORTED: sanitized
# The manual builds its hosts without AddressSanitizer, so they cannot load libraries that have it.

import os
import re
import sys
from pathlib import Path

import numpy as np

from commands import enter_scratch_folder, output_of

VARYING_OUTPUT = re.compile("--profile|--stats|--repeat|--list-devices")  # with the compiler's tuning, or the machine

enter_scratch_folder()
root = Path(sys.argv[2])
os.symlink(root / "docs", "docs")
os.environ["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
os.environ.update(CPATH=str(root / "include"), LIBRARY_PATH=f"{sys.argv[3]}/lib", LD_LIBRARY_PATH=f"{sys.argv[3]}/lib")
os.environ["OCL_ICD_VENDORS"] = f"{sys.argv[3]}/vendors"
printed = {}
for page in sys.argv[4:]:
    blocks = re.findall(r"^```console\n(.*?)^```", (root / "docs" / page).read_text(), re.M | re.S)
    assert blocks, page
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$].*\n)*)", "".join(blocks), re.M):
        printed[command] = output_of("sh", "-c", command).decode()
        expected = re.escape(shown).replace(re.escape("...\n"), "(?s:.*)").replace(re.escape("..."), ".*")
        assert VARYING_OUTPUT.search(command) or re.fullmatch(expected, printed[command]), (command, printed[command])

# The tuned kernel does less work, as the page says.
before, after = (np.array(re.search(r"(\d+) +(\d+) +total", text).groups(), int)
                 for command, text in printed.items() if "window.cl" in command and "--profile" in command)
assert (after < before).all(), (before, after)

# The filter is Sobel's, and the pictures in the manual are what the commands make.
Path("copy.cl").write_text("kernel void k(global int *a, global int *b) { a[get_global_id(0)] = b[get_global_id(0)]; }")


def pixels(path):
    output_of("aclrun", "copy.cl", "--global", str(160 * 160), f"out:raw:{160 * 160 * 4}", f"in:{path}")
    return np.fromfile("raw", np.uint8).reshape(160, 160, 4)[..., :3].astype(float)


scene, edges = pixels("scene.png"), pixels("edges.png")
windows = np.lib.stride_tricks.sliding_window_view(np.pad(scene, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1))
sobel = np.outer([1, 2, 1], [-1, 0, 1])
expected = np.clip(255 - np.hypot((windows * sobel).sum((3, 4)), (windows * sobel.T).sum((3, 4))), 0, 255)
assert np.abs(edges - expected).max() <= 1
for name, made in ("scene", scene), ("edges", edges):
    assert np.abs(pixels(f"docs/examples/image/{name}.png") - made).mean() < 1
