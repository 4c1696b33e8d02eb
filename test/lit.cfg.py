"""lit's configuration. docs/testing.md lists the parameters and substitutions."""

import glob
import os
import sys
from pathlib import Path

config, lit_config = globals()["config"], globals()["lit_config"]
tests = Path(__file__).resolve().parent
parameters = lit_config.params
build = Path(parameters.get("build", tests.parent / "build")).resolve()
llvm = Path(os.environ.get("ACLC_LLVM_ROOT", "/usr/lib/llvm-22"))

config.name = "aclc"
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")
config.suffixes = [".cl", ".clcpp", ".ll", ".test", ".s", ".bir", ".spvasm", ".c", ".py"]
config.excludes = ["Inputs", "harness", "host"]

config.substitutions += [
    ("%python", sys.executable),
    ("%build", str(build)),
    ("%root", str(tests.parent)),
    ("%spirv-val", "spirv-val --target-env vulkan1.0"),
]

environment = config.environment
environment["PATH"] = os.pathsep.join(
    map(str, [build / "bin", build / "test" / "bin", tests / "programs", llvm / "bin", environment["PATH"]]))
environment["PYTHONPATH"] = str(tests / "harness")
environment["PYTHONDONTWRITEBYTECODE"] = "1"
environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")  # where drivers keep compiled shaders
sysroot = os.environ.get("QEMU_LD_PREFIX", "")  # set by tools/release/emulate
if sysroot:
    environment["QEMU_LD_PREFIX"] = sysroot
    config.available_features.add("emulated")
environment["VK_ICD_FILENAMES"] = os.environ.get(
    "VK_ICD_FILENAMES", os.pathsep.join(glob.glob(f"{sysroot}/usr/share/vulkan/icd.d/lvp_icd*.json")))

stand_in = build / "test" / "bin" / "panfrost-stand-in.so"
config.substitutions.append(("%stand-in", f"env LD_PRELOAD={stand_in}"))
if stand_in.exists():
    config.available_features.add("panfrost-stand-in")

if "ACLC_SANITIZE:BOOL=ON" in (build / "CMakeCache.txt").read_text():
    # A finding must not pass for the exit status 1 that a test expects. One test preloads a library. Vulkan drivers
    # leak, and compile/api.c checks that we do not.
    environment["ASAN_OPTIONS"] = "exitcode=99:verify_asan_link_order=0:allocator_may_return_null=1:detect_leaks=0"
    environment["UBSAN_OPTIONS"] = "exitcode=99:print_stacktrace=1"
    config.available_features.add("sanitized")

sys.path.insert(0, environment["PYTHONPATH"])
from lit_format import KernelTest  # noqa: E402
from runner import TARGET_OF_DEVICE, Settings  # noqa: E402

devices = parameters.get("device", "vulkan,sim").split(",")
if not set(devices) <= set(TARGET_OF_DEVICE):
    lit_config.fatal(f"choose devices from {', '.join(TARGET_OF_DEVICE)}")
settings = Settings(environment, parameters.get("options", ""), parameters.get("gpu", ""), "exhaustive" in parameters)
config.test_format = KernelTest(devices, settings, runs_commands="device" not in parameters)
