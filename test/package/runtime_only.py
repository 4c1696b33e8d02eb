# RUN: %python %s %t %root
# UNSUPPORTED: emulated
"""ACLC_RUNTIME_ONLY builds with the system's C compiler and no LLVM, and its install serves a host of .bi files."""

import os
import sys
from pathlib import Path

from commands import enter_scratch_folder, output_of

root = Path(sys.argv[2])
tests = root / "test/runtime/mali"
enter_scratch_folder()
output_of("cmake", "-S", root, "-B", "runtime", "-G", "Ninja", "-DACLC_RUNTIME_ONLY=ON", "-DACLC_LLVM_ROOT=/nowhere",
          "-DCMAKE_C_COMPILER=cc", "-DCMAKE_CXX_COMPILER=/nowhere", "-DCMAKE_BUILD_TYPE=Debug")
output_of("cmake", "--build", "runtime")
output_of("cmake", "--install", "runtime", "--prefix", "installed")
assert os.listdir("installed/bin") == ["aclbi-dis"]

Path("CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.20)
project(host C)
find_package(aclc REQUIRED)
add_executable(host "{tests}/api.c")
target_link_libraries(host aclc::aclc-mali)
""")
output_of("cmake", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={Path('installed').resolve()}")
output_of("cmake", "--build", "build")
output_of("aclbi", tests / "Inputs/kernels.cl", "-o", "kernels.bi")
output_of("build/host", "simulator", "kernels.bi")
