"""Writes and launches kernels that apply expressions to arrays, for TEST comments that try many types and widths."""

import numpy as np

from script import TYPES, Out

NAMES = {np.dtype(dtype): name for name, dtype in TYPES.items()}
INTEGERS = [dtype for dtype in NAMES if dtype.kind != "f"]
COUNT = 192  # a multiple of every vector width


def floats(target):
    """The floating-point types of a target. PoCL has no half."""
    lacking = {"bifrost": "float64", "opencl": "float16"}.get(target)
    return [np.dtype(name) for name in ("float16", "float32", "float64") if name != lacking]


def type_name(dtype, lanes=1):
    return NAMES[np.dtype(dtype)] + (str(lanes) if lanes > 1 else "")


def integer_samples(random, dtype, count=COUNT):
    """Half are at the type's edges; the rest have every magnitude."""
    limits = np.iinfo(dtype)
    edges = np.array([0, 1, 2, limits.max, limits.max - 1, limits.max // 2 + 1, limits.min, limits.min + 1], dtype)
    spread = random(dtype, count) >> random(dtype, count, 0, limits.bits - 1)
    return np.where(random(np.int8, count) < 0, edges[random(np.int8, count, 0, len(edges) - 1)], spread)


def wrap(values, dtype):
    """Python integers, modulo the type's range."""
    return np.array([int(value) % 2**64 for value in values], np.uint64).astype(dtype)


def saturate(values, dtype):
    limits = np.iinfo(dtype)
    return wrap([min(max(value, limits.min), limits.max) for value in values], dtype)


def check(script, lanes, inputs, results, **tolerance):
    """`script` is the comment's globals(). `inputs` maps names to arrays, which are read `lanes` at a time.

    `results` maps each expression to its values, or to those and a mask of the ones to check. It has `lanes` lanes if
    it has as many values as an input, and otherwise one. A failure's index is its expression's among those of its type.
    """
    count = len(next(iter(inputs.values())))
    groups = {}
    for expression, expected in results.items():
        values, mask = expected if isinstance(expected, tuple) else (expected, True)
        groups.setdefault((values.dtype, len(values)), []).append(
            (expression, values, np.broadcast_to(mask, values.shape)))

    parameters, lines, outputs = [], [], []
    for name, values in inputs.items():
        parameters.append(f"global const {type_name(values.dtype)} *{name}_")
        value = f"vload{lanes}(id, {name}_)" if lanes > 1 else f"{name}_[id]"
        lines.append(f"{type_name(values.dtype, lanes)} {name} = {value};")
    for (dtype, size), rows in groups.items():
        name = f"out{len(outputs)}"
        parameters.append(f"global {type_name(dtype)} *{name}")
        for number, (expression, _, _) in enumerate(rows):
            lines.append(f"vstore{lanes}({expression}, id, {name} + {number * size});" if lanes > 1 and size == count
                         else f"{name}[{number * size} + id] = {expression};")
        outputs.append(Out(np.array([row[1] for row in rows]), where=np.array([row[2] for row in rows]), **tolerance))

    script["kernel_count"] = script.get("kernel_count", 0) + 1
    if script["kernel_count"] == 1:
        script["append_source"]("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
    kernel = f"{type_name(next(iter(inputs.values())).dtype, lanes)}_{script['kernel_count']}"
    script["append_source"](f"kernel void {kernel}({', '.join(parameters)})\n{{\n    size_t id = get_global_id(0);\n" +
                            "".join(f"    {line}\n" for line in lines) + "}")
    script["run"](kernel, count // lanes, *inputs.values(), *outputs)
