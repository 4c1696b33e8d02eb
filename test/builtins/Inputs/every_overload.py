"""Compiles a call of each overload that Clang's opencl-c.h declares for the features that a compiler offers.

usage: every_overload.py [--every N] [--only REGEX] DIRECTORY STANDARD VALIDATOR COMPILER [OPTION...]
"""
import argparse
import pathlib
import re
import subprocess
import sys

CALLS_PER_KERNEL = 20
CALLS_PER_FILE = 400
REFUSED = re.compile(r"pipe|reserve_id|queue|ndrange|clk_event_t|create_user_event|depth_t|msaa|printf")
DECLARATION = re.compile(r"([\w ]+?) (\w+) ?\(([^()]*)\) ?;")
CONSTANTS = {"memory_order": "memory_order_relaxed", "memory_scope": "memory_scope_work_group",
             "cl_mem_fence_flags": "CLK_GLOBAL_MEM_FENCE", "sampler_t": "sampler", "event_t": "event",
             "event_t*": "&event"}
WORDS = {"unsigned", "int", "char", "short", "long", "void"}


def offered_features(compiler, header):
    names = set(re.findall(r"\b(?:cl_(?:khr|arm|ext|amd|intel)|__opencl_c)_\w+", header.read_text()))
    names |= {"__opencl_c_fp64", "__opencl_c_3d_image_writes"}
    probe = "".join(f"#ifdef {name}\n#warning offers {name}\n#endif\n" for name in sorted(names))
    result = subprocess.run(compiler + ["-", "-o", "/dev/null"], input=probe + "kernel void k() {}\n", text=True,
                            capture_output=True, check=True)
    return set(re.findall(r"offers (\w+)", result.stderr))


def without_name(parameter):
    if "*" in parameter:
        return parameter[:parameter.index("*")].strip() + "*"
    words = parameter.split()
    is_type = words[-1] in WORDS or words[-1].endswith("_t") or len(words) == 1
    return " ".join(words if is_type else words[:-1])


def declarations(standard, compiler):
    folder = subprocess.check_output(["clang", "-print-resource-dir"], text=True).strip()
    header = pathlib.Path(folder) / "include" / "opencl-c.h"
    features = offered_features(compiler, header)
    command = ["clang", "-E", "-P", "-target", "spir", "-x", "cl", standard, "-cl-no-stdinc", "-Xclang",
               "-cl-ext=-all" + "".join(f",+{name}" for name in features), "-w", str(header)]
    text = subprocess.check_output(command + [f"-D{name}=1" for name in features], text=True)
    text = re.sub(r"__attribute__ ?\(\((?:[^()]|\([^()]*\))*\)\)|^#.*", "", text, flags=re.MULTILINE)
    for match in DECLARATION.finditer(" ".join(text.split())):
        result, name, parameters = match.groups()
        if not REFUSED.search(match[0]):
            kinds = [without_name(p) for p in parameters.split(",") if p.strip() not in ("", "void")]
            yield result.strip(), name, kinds


def argument(kind, position, images):
    if kind in CONSTANTS:
        return CONSTANTS[kind]
    if "image" in kind:
        # A Vulkan image has one texel type, so each call gets its own.
        images.append(f"{kind} image{len(images)}")
        return f"image{len(images) - 1}"
    if not kind.endswith("*"):
        return f"*(global {kind} *)(in + {position})"
    if "local" in kind and re.search("long|double", kind):
        # Vulkan cannot have atomics of two widths in one local variable.
        return f"({kind})wide_local_data"
    space = re.search(r"local|constant|private", kind)
    return f"({kind})({space[0] + '_data' if space else 'out'})"


def kernel(number, overloads):
    images, lines = [], []
    for index, (result, name, parameters) in enumerate(overloads):
        call = f"{name}({', '.join(argument(p, i, images) for i, p in enumerate(parameters))})"
        place = f"*(global {result.replace('bool', 'int')} *)(out + {index})"
        lines.append(f"{call};" if result in ("void", "event_t") else f"{place} = {call};")
    head = ["global uint16 *in", "global uint16 *out", "constant uint16 *constant_data", "sampler_t sampler"] + images
    return (f"kernel void k{number}({', '.join(head)}) {{\nlocal uint16 local_data[4], wide_local_data[4];\n"
            "uint16 private_data[4] = {{in[0]}};\n"
            "event_t event = 0;\n" + "\n".join(lines) + "\n}\n")


def groups(items, size):
    return [items[start:start + size] for start in range(0, len(items), size)]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--every", type=int, default=1, help="of each name's overloads, take the first and each Nth")
    parser.add_argument("--only", default="")
    for name in ("directory", "standard", "validator"):
        parser.add_argument(name)
    parser.add_argument("compiler", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    standard = f"-cl-std={options.standard}"
    compiler = options.compiler + [standard]
    names, overloads = set(), []
    for index, overload in enumerate(declarations(standard, compiler)):
        if re.search(options.only, overload[1]) and (overload[1] not in names or index % options.every == 0):
            overloads.append(overload)
            names.add(overload[1])

    failures = 0
    directory = pathlib.Path(options.directory)
    directory.mkdir(parents=True, exist_ok=True)
    for number, group in enumerate(groups(overloads, CALLS_PER_FILE)):
        source = directory / f"{number}.cl"
        source.write_text("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" +
                          "".join(kernel(i, calls) for i, calls in enumerate(groups(group, CALLS_PER_KERNEL))))
        output = str(source.with_suffix(".out"))
        commands = [compiler + ["-w", str(source), "-o", output], options.validator.split() + [output]]
        failures += any(subprocess.run(command, stdout=subprocess.DEVNULL).returncode for command in commands)
    print(f"{len(overloads)} overloads of {len(names)} functions, {failures} files failed")
    sys.exit(failures != 0 or not overloads)


main()
