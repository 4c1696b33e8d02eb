"""Compiles and runs generated programs, on the host for the right answers and then on a target."""

import os
import re
import subprocess
from pathlib import Path
from random import Random

import numpy as np

from generate import BATCH, may_pass_buffer_twice, uses_generic_space, with_prelude
from runner import Failure, compile_for, execute, run_launches
from scope import FLOAT_CHECKS, GROUP_COUNT, GROUP_SIZE, INPUT_SIZE, POOL_SIZE
from script import CLVK_OPTIONS, GPUS, LAYOUTS, SET_FOR_EACH_KERNEL, InOut, Local, Plan, Value

CLANG = Path(os.environ.get("ACLC_LLVM_ROOT", "/usr/lib/llvm-22")) / "bin" / "clang"
# Unoptimised, so that the reference shares no pass with the compiler; and stopping on undefined behaviour.
HOST_OPTIONS = ("-cl-std=CL2.0 -O0 -w -DCHECK_SPECIALS -DCHECK_SUBNORMALS -fPIC -shared -nostdlib -fuse-ld=lld "
                "-fsanitize-trap=all -fsanitize=signed-integer-overflow,integer-divide-by-zero,float-cast-overflow "
                "-fsanitize=bounds,alignment,null").split()
HOST_OPTIONS += [f"-Dcl_arm_integer_dot_product_{name}"
                 for name in ("int8", "accumulate_int8", "accumulate_saturate_int8")]


# Logical addressing cannot answer these two questions, and aclspv says so. Such a program is run with addresses.
NEEDS_ADDRESSES = re.compile("error: (.* needs -physical-storage-buffers|cannot tell whether .* is null)")
PHYSICAL = ["-arch=spir64", "-physical-storage-buffers"]

ITEMS = GROUP_SIZE * GROUP_COUNT
# As in host/driver.c. The kernel writes the first four.
BUFFERS = np.dtype([("hashes", "u4", 3 * ITEMS), ("counters", "u4", 4), ("first", "u1", INPUT_SIZE),
                    ("second", "u1", INPUT_SIZE), ("input", "u1", INPUT_SIZE), ("table", "u1", POOL_SIZE)])
OUTPUTS = BUFFERS.names[:4]
SCRATCH_SIZE = 8192
INITIAL_BYTES = f"((np.arange({BUFFERS.itemsize}, dtype=np.uint64) + 9) ** 3 * 2654435761 >> 17).astype(np.uint8)"
INITIAL = eval(INITIAL_BYTES).view(BUFFERS)[0]  # the text goes into reduced tests


def options_for(seed, device, keeps_specials):
    """A seed's options depend only on its batch, so it fails the same way alone."""
    random = Random(f"{device.replace('spirv', 'vulkan')} {seed // BATCH}")
    options = ["-w", random.choice(["-O0", "-O1", "-Os", "-O2", "-O2", "-O2", "-O2", "-O2", "-O3"])]
    is_relaxed = random.random() < 0.15
    options += ["-cl-fast-relaxed-math"] * is_relaxed + ["-cl-std=CL2.0"] * uses_generic_space(seed)
    options += ["--verify-each"] * (device != "opencl" and random.random() < 0.05)  # it is slow
    if device in ("vulkan", "spirv"):  # a batch has more kernels than a device has sets
        layout = random.choice(["", "", *LAYOUTS])
        options += layout.replace(SET_FOR_EACH_KERNEL, "").split()
        options += ["-signed-zero-inf-nan-preserve=16,32"] * (layout == CLVK_OPTIONS)
        options += ["-rounding-mode-rte=16,32"] * (random.random() < 0.3)
        options += [random.choice(["-distinct-buffers", "-decorate-distinct-buffers"])] * (
            random.random() < 0.6 and not may_pass_buffer_twice(seed))
    elif device == "sim":
        options += ["--gpu", random.choice(["g52", "g52", *GPUS]), *["-j2"] * (random.random() < 0.25)]
        options += ["-DCHECK_SUBNORMALS"] * (not is_relaxed)
    return options + ["-DCHECK_SPECIALS"] * (keeps_specials and not is_relaxed)


def write_source(programs, path, has_host_entries=False):
    path.write_text(with_prelude(programs) + "".join(program.host_entry() for program in programs) * has_host_entries)
    return path


def host_results(programs, folder):
    """Each program's buffers after it has run."""
    library = folder / "host.so"
    execute([CLANG, *HOST_OPTIONS, write_source(programs, folder / "host.cl", True), "-lgcc", "-o", library],
            os.environ)
    done = subprocess.run(["fuzz-host", library, *(f"host_{program.kernel}" for program in programs)],
                          input=INITIAL.tobytes(), capture_output=True, timeout=60)
    if done.returncode:
        raise Failure(f"fuzz-host: exit status {done.returncode}: {done.stderr.decode()}")
    return np.frombuffer(done.stdout, BUFFERS)


def expected(result, name, options):
    """The hashes of the checks that the options leave out stay as they were."""
    if name != "hashes":
        return result[name]
    is_written = [True, *(f"-DCHECK_{kind}" in options for kind in FLOAT_CHECKS)]
    return np.where(np.repeat(is_written, ITEMS), result[name], INITIAL[name])


def check(programs, results, device, options, folder):
    """Returns what went wrong on the device, or None. Changes `options` if the programs need addresses."""
    plan = Plan(device)
    inputs = InOut(np.zeros(SCRATCH_SIZE, np.uint8), None), INITIAL["input"], INITIAL["table"]
    for program, result in zip(programs, results):
        outputs = [InOut(INITIAL[name], expected(result, name, options)) for name in OUTPUTS]
        outputs[3] = outputs[2 if program.passes_buffer_twice else 3]
        plan.run(program.kernel, ITEMS, *outputs, *inputs,
                 Local(GROUP_SIZE * POOL_SIZE), *(Value(data) for _, data in program.values), local=GROUP_SIZE)
    try:
        binary = compile_for(device, write_source(programs, folder / "kernel.cl"), options, folder, os.environ)
        if device != "spirv":
            run_launches(binary, plan.launches, folder, os.environ)
    except Failure as failure:
        if NEEDS_ADDRESSES.search(str(failure)) and PHYSICAL[1] not in options:
            options[:] = [option for option in options if option != "-constant-args-ubo"] + PHYSICAL
            return check(programs, results, device, options, folder)
        return str(failure)
    return None


def summary(fault):
    """What stays the same about a fault while its program shrinks."""
    if "values are wrong" in fault:
        return "wrong results"
    lines = fault.split("\n")
    message = next((line for line in lines[1:] if "error" in line), " ".join(lines[1:3]))
    words = re.sub(r"'[^']*'|\S*[\d%]\S*", "", message.split("error:", 1)[-1]).split()
    return " ".join([lines[0].split()[0] + ":", *words[:9]])
