"""Carries out a test's Plan on one device: compile, validate, run every launch in one aclrun, and compare."""

import re
import resource
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from script import GPUS, LAYOUTS, SET_FOR_EACH_KERNEL, Image, InOut, Local, Sampler, Value, as_array, make_plan

TIMEOUT_S = 600
STATISTICS = re.compile(r"jobs: \d+\n(?:[a-z_]+: \d+\n)*?misaligned: \d+\n")  # from --stats, after each launch
DEFAULT_CPU_LIMIT_S = 120  # unlike the time-out, this does not depend on how busy the machine is
TARGET_OF_DEVICE = {"vulkan": "vulkan", "sim": "bifrost", "mali": "bifrost", "opencl": "opencl"}
VULKAN_FOR_SPIRV = {3: "vulkan1.1", 4: "vulkan1.1spv1.4", 5: "vulkan1.2", 6: "vulkan1.3"}
# The validation layer optimises a module to check it, which is slow for large ones and tells nothing more.
LARGEST_MODULE_UNDER_LAYER = 32 << 10
MOST_KERNELS_WITH_OWN_SETS = 6  # lavapipe has eight sets, and the module may need some


class Failure(Exception):
    pass


@dataclass
class Settings:
    environment: dict
    options: str = ""  # for every compile
    gpu: str = ""
    is_exhaustive: bool = False  # as if every test asked for every layout and every GPU


def execute(words, environment):
    """Returns what a command prints; raises Failure unless it succeeds."""
    words = [str(word) for word in words]
    limit = int(environment.get("ACLC_TEST_CPU_LIMIT", DEFAULT_CPU_LIMIT_S))
    try:
        done = subprocess.run(words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              errors="replace", timeout=TIMEOUT_S,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (limit, limit + 1)))
    except (subprocess.TimeoutExpired, OSError) as error:
        raise Failure(f"{words[0]}: {error}"[:2000]) from None
    if done.returncode:
        ending = signal.strsignal(-done.returncode) if done.returncode < 0 else f"exit status {done.returncode}"
        raise Failure(f"{shlex.join(words)[:2000]}\n{ending}\n{done.stdout}{done.stderr}")
    return done.stdout


def validate_spirv(binary, options, environment):
    """Holds a module to the oldest Vulkan that takes its version."""
    version = VULKAN_FOR_SPIRV.get(binary.read_bytes()[5], "vulkan1.0")
    relaxed = {"-std430-ubo-layout", "-relaxed-ubo-layout"} & set(options)
    execute(["spirv-val", "--target-env", version, *["--uniform-buffer-standard-layout"] * bool(relaxed), binary],
            environment)


def ulp_distance(a, b):
    x, y = (np.abs(value).view(f"u{a.itemsize}").astype(np.uint64) for value in (a, b))
    return np.where(np.signbit(a) == np.signbit(b), np.maximum(x, y) - np.minimum(x, y), x + y)


def matches(got, buffer):
    want = buffer.expected
    if got.dtype.kind != "f":
        return got == want
    good = (got.view(f"u{got.itemsize}") == want.view(f"u{got.itemsize}")) | (np.isnan(got) & np.isnan(want))
    finite = np.isfinite(got) & np.isfinite(want)
    if buffer.ulp is not None:
        good |= finite & (ulp_distance(got, want) <= buffer.ulp)
    if buffer.rtol or buffer.atol:
        exact = want.astype(np.float64)
        good |= finite & (np.abs(got - exact) <= buffer.atol + buffer.rtol * np.abs(exact))
    return good


def describe_mismatch(buffer, path):
    """Says how a result differs from what was expected, or returns None."""
    got = np.fromfile(path, buffer.initial.dtype).reshape(buffer.initial.shape)
    if callable(buffer.expected):
        try:
            return "the test's check returned false" if buffer.expected(got) in (False, np.False_) else None
        except AssertionError as error:
            return f"the test's check failed: {error}"
    wrong = np.argwhere(~matches(got, buffer) & buffer.where)
    examples = "".join(f"\n  {list(index)} is {got[index]!s}, expected {buffer.expected[index]!s}"
                       for index in map(tuple, wrong[:6].tolist()))
    return f"{len(wrong)} of {got.size} values are wrong{examples}" if len(wrong) else None


class Command:
    """The words that make aclrun carry out some launches. One Python object is one buffer, wherever it is passed."""

    def __init__(self, launches, folder):
        self.folder, self.words, self.paths, self.outputs = folder, [], {}, []
        for number, launch in enumerate(launches):
            self.words += ["--then"] * bool(number) + ["--kernel", launch.kernel]
            self.words += [f"--{name}={','.join(map(str, size))}" for name, size in launch.sizes.items()]
            self.words += [f"--spec={constant}={value}" for constant, value in launch.spec.items()]
            self.words += [self.spell(argument, f"launch {number + 1} ({launch.kernel}), argument {position + 1}")
                           for position, argument in enumerate(launch.arguments)]

    def spell(self, argument, name):
        if argument is None:
            return "null"
        if isinstance(argument, Local):
            return f"local:{argument.size}"
        if isinstance(argument, Sampler):
            return f"sampler:{argument.modes}"
        if isinstance(argument, Image):
            return f"{argument.form}:{self.spell(argument.texels, name)}"
        if isinstance(argument, (Value, np.generic, int, float)):
            data = argument.data if isinstance(argument, Value) else argument
            return "hex:" + (data if isinstance(data, bytes) else as_array(data).tobytes()).hex()
        return self.spell_buffer(argument, name)

    def spell_buffer(self, buffer, name):
        is_output = isinstance(buffer, InOut)
        if id(buffer) not in self.paths:
            path = self.paths[id(buffer)] = self.folder / f"buffer{len(self.paths)}"
            (buffer.initial if is_output else as_array(buffer)).tofile(path)
            if is_output and buffer.expected is not None:
                self.outputs.append((name, buffer, path))
        return f"{'inout' if is_output else 'in'}:{self.paths[id(buffer)]}"


def check_printed(printed, launches):
    """Work-items print in any order, so lines are sorted unless each printing launch has just one."""
    expected = "".join(launch.prints for launch in launches)
    is_ordered = all(launch.sizes["global"].prod() == 1 for launch in launches if launch.prints)
    if (printed != expected) if is_ordered else (sorted(printed.split("\n")) != sorted(expected.split("\n"))):
        raise Failure(f"printed:\n{printed[:4000]}\nexpected:\n{expected[:4000]}")


def without_statistics(printed, launches):
    """The simulator only counts an access that lacks the alignment which the hardware needs, so fail on one here."""
    counts = re.findall(r"^misaligned: (\d+)$", "".join(STATISTICS.findall(printed)), re.M)
    if counts != ["0"] * len(launches):
        raise Failure(f"aclrun: misaligned accesses\nfor each launch: {counts}")
    return STATISTICS.sub("", printed)


def run_launches(program_words, launches, folder, environment):
    command = Command(launches, folder)
    if not command.outputs and not any(launch.prints for launch in launches):
        raise Failure("the test checks nothing")
    is_simulated = str(program_words[0]).endswith(".bi")
    printed = execute(["aclrun", *program_words, *["--stats"] * is_simulated, *command.words], environment)
    check_printed(without_statistics(printed, launches) if is_simulated else printed, launches)
    with np.errstate(all="ignore"):
        faults = [f"{name}: {fault}" for name, buffer, path in command.outputs
                  if (fault := describe_mismatch(buffer, path))]
    if faults:
        raise Failure("\n".join(faults[:20]))


def compile_for(device, source, options, folder, environment):
    """Returns the words that name the program to aclrun. `options` are the compiler's words."""
    if device == "opencl":
        options = [option for option in options if not option.startswith("-O")]  # OpenCL has no such option
    if device == "mali":  # a board is one GPU, whichever the test names
        options = shlex.split(re.sub(r"--?gpu[ =]\w+", "", shlex.join(options)))
    if device in ("opencl", "mali"):  # only these devices know what to compile for
        return [source, "--device", device, "--options", shlex.join(options)]
    if device == "sim":
        binary = folder / "kernel.bi"
        execute(["aclbi", *options, source, "-o", binary], environment)
        execute(["aclbi-dis", "--check", binary], environment)
    else:
        binary = folder / "kernel.spv"
        execute(["aclspv", *options, source, "-o", binary], environment)
        validate_spirv(binary, options, environment)
    return [binary]


def run_variant(source, plan, device, options, folder, environment):
    has_offset = device == "vulkan" and any("offset" in launch.sizes for launch in plan.launches)
    program = compile_for(device, source, options + ["-global-offset"] * has_offset, folder, environment)
    if device == "vulkan" and program[0].stat().st_size <= LARGEST_MODULE_UNDER_LAYER:
        environment = {**environment, "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
    run_launches(program, plan.launches, folder, environment)


def target_variants(plan, device, settings):
    if device == "vulkan" and (plan.wants_every_layout or settings.is_exhaustive):
        if len({launch.kernel for launch in plan.launches}) <= MOST_KERNELS_WITH_OWN_SETS:
            return LAYOUTS
        return [layout.replace(SET_FOR_EACH_KERNEL, "") for layout in LAYOUTS]
    if device == "sim" and settings.gpu:
        return [f"--gpu {settings.gpu}"]
    if device == "sim" and (plan.wants_every_gpu or settings.is_exhaustive):
        return [f"--gpu {gpu}" for gpu in GPUS]
    return [""]


def run_file(path, device, folder, settings):
    """Returns whether the test applies to the device; raises Failure if it fails there."""
    text = Path(path).read_text()
    plan = make_plan(path, text, TARGET_OF_DEVICE[device])
    if not plan:
        return False
    folder.mkdir(parents=True, exist_ok=True)
    source, common = path, [*plan.option_words, settings.options, *["--verify-each"] * (device != "opencl")]
    if plan.extra_source:
        source = folder / path.name
        source.write_text(f"{text}\n{plan.extra_source}")
        common.append(shlex.quote(f"-I{path.parent}"))
    for variant in plan.variant_options:
        for target_variant in target_variants(plan, device, settings):
            options = shlex.split(" ".join([*common, variant, target_variant]))
            try:
                run_variant(source, plan, device, options, folder, settings.environment)
            except Failure as failure:
                raise Failure(f"on {device}, with options '{shlex.join(options)}':\n{failure}") from None
    return True
