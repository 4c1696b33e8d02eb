"""Drivers that lack something, or that the loader hides."""
# RUN: %python %s %t

import json
import os
from pathlib import Path

from commands import enter_scratch_folder, output_of, run

enter_scratch_folder()
Path("k.cl").write_text("""
kernel void update(read_write image2d_t image) { write_imageui(image, (int2)0, read_imageui(image, (int2)0) + 1); }
kernel void measure(read_write image2d_t image, global int *out) { *out = get_image_width(image); }
""")
IMAGE = "image2d:rgba:unsigned_int8:2x1:values:uchar:1,2,3,4,5,6,7,8"
LAUNCH = ["aclrun", "k.cl", "--global", "1", "--print", "--options"]

# Without shaderStorageImageReadWithoutFormat, as on lavapipe 22.3, reading is refused and measuring still works.
result = run(*LAUNCH, "-cl-std=CL2.0 -kernel=update", IMAGE)
assert (result.returncode, b"2 3 4 5 5" in result.stdout, b"ReadWithoutFormat" in result.stderr) in [
    (0, True, False), (1, False, True)], result
assert b"out: 2" in output_of(*LAUNCH, "-cl-std=CL2.0 -kernel=measure", IMAGE, "zeros:int:1")

# The loader lists a portability driver, such as MoltenVK, only to those who ask.
manifest = json.loads(Path(os.environ["VK_ICD_FILENAMES"].split(os.pathsep)[0]).read_text())
manifest["file_format_version"] = "1.0.1"
manifest["ICD"]["is_portability_driver"] = True
Path("portable.json").write_text(json.dumps(manifest))
devices = output_of("aclrun", "--list-devices", env={**os.environ, "VK_ICD_FILENAMES": "./portable.json"})
assert devices.startswith(b"vulkan "), devices

result = run("aclrun", "--list-devices", env={**os.environ, "VK_ICD_FILENAMES": os.path.abspath("missing.json")})
assert result.stdout.startswith(b"sim ") and b"no vulkan: no Vulkan driver is installed" in result.stderr, result
