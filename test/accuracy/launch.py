"""Compiles a kernel for one target and runs it on arrays."""
import argparse
import os
import shlex
import subprocess
import tempfile

import numpy as np

GROUP = 64
TYPE_NAMES = {"f2": "half", "f4": "float", "f8": "double", "i1": "char", "u1": "uchar", "i2": "short", "u2": "ushort",
              "i4": "int", "u4": "uint", "i8": "long", "u8": "ulong"}
TYPES = {name: np.dtype(code) for code, name in TYPE_NAMES.items()}


def parse_arguments(description, extend=lambda parser: None):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("target", choices=["vulkan", "bifrost"])
    parser.add_argument("--count", type=int, default=100000, help="spread inputs, besides the special ones")
    parser.add_argument("--options", default="", help="for the compiler")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--table-error", type=int, default=3, help="ulps by which the simulator spoils its tables")
    extend(parser)
    return parser.parse_args()


def type_name(dtype):
    return TYPE_NAMES[np.dtype(dtype).str[1:]]


def kernel_source(expressions, result_type, inputs):
    """The expressions see the inputs as x, y and z, and may write to the real `spare` and the int `count`.

    `real` is x's type, and `word` the unsigned integer of its size.
    """
    names = list(zip("xyz", (type_name(values.dtype) for values in inputs)))
    lines = ["#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
             f"typedef {names[0][1]} real;",
             f"typedef {type_name(f'u{inputs[0].itemsize}')} word;",
             f"kernel void test(global {result_type} *out"
             + "".join(f", global const {kind} *{name}s" for name, kind in names) + ")",
             "{",
             "    size_t i = get_global_id(0);",
             "    real spare;",
             "    int count;"]
    lines += [f"    {kind} {name} = {name}s[i];" for name, kind in names]
    lines += [f"    out[i * {len(expressions)} + {k}] = {text};" for k, text in enumerate(expressions)]
    return "\n".join(lines + ["}", ""])


def evaluate(arguments, expressions, dtype, inputs, options="", spoils_tables=True):
    """Returns an array of `dtype` for each expression."""
    count = len(inputs[0])
    padded = -(-count // GROUP) * GROUP
    is_bifrost = arguments.target == "bifrost"
    with tempfile.TemporaryDirectory() as folder:
        binary, out = os.path.join(folder, "test.bi" if is_bifrost else "test.spv"), os.path.join(folder, "out")
        subprocess.run(["aclbi" if is_bifrost else "aclspv", *shlex.split(f"{options} {arguments.options}"), "-",
                        "-o", binary], input=kernel_source(expressions, type_name(dtype), inputs), text=True,
                       check=True)
        command = ["aclrun", binary, "--kernel", "test", "--global", str(padded), "--local", str(GROUP)]
        if is_bifrost:
            command += ["--table-error", str(arguments.table_error if spoils_tables else 0)]
        else:
            subprocess.run(["spirv-val", "--target-env", "vulkan1.1", binary], check=True)
        command.append(f"out:{out}:{padded * len(expressions) * np.dtype(dtype).itemsize}")
        for index, values in enumerate(inputs):
            path = os.path.join(folder, str(index))
            np.resize(values, padded).tofile(path)
            command.append(f"in:{path}")
        subprocess.run(command, check=True)
        return np.fromfile(out, dtype).reshape(padded, -1)[:count].T
