"""What the Python in a /* TEST ... */ comment may call. docs/testing.md describes it.

Running a script only collects a Plan; runner.py carries it out.
"""

import re
from dataclasses import dataclass, field

import numpy as np

TEST_BLOCK = re.compile(r"^/\* TEST\n(.*?)^\*/", re.M | re.S)

TYPES = dict(char=np.int8, uchar=np.uint8, short=np.int16, ushort=np.uint16, int=np.int32, uint=np.uint32,
             long=np.int64, ulong=np.uint64, half=np.float16, float=np.float32, double=np.float64)

CLVK_OPTIONS = ("-cl-kernel-arg-info -std430-ubo-layout -decorate-nonuniform -spv-version=1.6 -global-offset "
                "-module-constants-in-storage-buffer -enable-printf -cl-arm-non-uniform-work-group-size")
SET_FOR_EACH_KERNEL = "-distinct-kernel-descriptor-sets"
LAYOUTS = [
    "",
    f"-pod-ubo {SET_FOR_EACH_KERNEL}",
    "-cluster-pod-kernel-args=0 -constant-args-ubo",
    "-max-pushconstant-size=0 -no-8bit-storage=ssbo,ubo,pushconstant -no-16bit-storage=ssbo,ubo,pushconstant",
    "-arch=spir64 -spv-version=1.4",
    "-arch=spir64 -physical-storage-buffers -module-constants-in-storage-buffer",
    CLVK_OPTIONS,
]
GPUS = ["g52", "g31", "g51", "g71", "g72", "g76"]

UNWRITTEN = 0xA5  # fills an Out buffer, so that a missing store of zero shows


class InOut:
    """A buffer that starts as `initial` and must end as `expected`, wherever the mask `where` is true.

    Floats must have the same bits, or both be NaN, unless `ulp`, `rtol` or `atol` is given. `expected` may instead be a
    function that is given the result and asserts on it, or None for a buffer that is not checked.
    """

    def __init__(self, initial, expected, *, ulp=None, rtol=0.0, atol=0.0, where=True):
        self.initial = np.ascontiguousarray(initial)
        if expected is not None and not callable(expected):
            expected = np.asarray(expected).astype(self.initial.dtype).reshape(self.initial.shape)
        self.expected, self.ulp, self.rtol, self.atol, self.where = expected, ulp, rtol, atol, where


class Out(InOut):
    """A buffer that the kernel must fill with `expected`. A list of Python numbers is of ints or floats."""

    def __init__(self, expected, **tolerance):
        expected = as_array(expected)
        super().__init__(np.full(expected.nbytes, UNWRITTEN, np.uint8).view(expected.dtype).reshape(expected.shape),
                         expected, **tolerance)


@dataclass
class Value:
    """A vector or struct passed by value: an array, or bytes."""
    data: object


@dataclass
class Local:
    size: int


@dataclass
class Image:
    """`form` is aclrun's, such as "image2d:rgba:float:4x3"; `texels` is an array, an Out or an InOut."""
    form: str
    texels: object


@dataclass
class Sampler:
    """`modes` is aclrun's, such as "normalized,repeat,linear"."""
    modes: str


@dataclass
class Launch:
    kernel: str
    sizes: dict
    arguments: tuple
    prints: str
    spec: dict


class Skip(Exception):
    pass


def as_array(values):
    if isinstance(values, (np.ndarray, np.generic)):
        return np.ascontiguousarray(values)
    array = np.ascontiguousarray(values)
    return array.astype(np.float32 if array.dtype.kind == "f" else np.int32)


@dataclass
class Plan:
    """One script's wishes for one target: "vulkan", "bifrost" or "opencl"."""
    target: str
    option_words: list = field(default_factory=list)
    variant_options: list = field(default_factory=lambda: [""])
    wants_every_layout: bool = False
    wants_every_gpu: bool = False
    extra_source: str = ""
    launches: list = field(default_factory=list)
    generator: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))

    def run(self, kernel, global_size, *arguments, local=None, offset=None, prints="", spec=None):
        sizes = {"global": global_size, "local": local, "offset": offset}
        self.launches.append(Launch(kernel, {name: np.atleast_1d(size) for name, size in sizes.items()
                                             if size is not None}, arguments, prints, spec or {}))

    def options(self, text):
        self.option_words.append(text)

    def variants(self, *texts):
        self.variant_options = list(texts)

    def every_layout(self):
        self.wants_every_layout = True

    def every_gpu(self):
        self.wants_every_gpu = True

    def only(self, *targets):
        if self.target not in targets:
            raise Skip

    def append_source(self, text):
        self.extra_source += text + "\n"

    def random(self, dtype, shape, low=None, high=None):
        """Seeded values from `low` to `high` inclusive: by default any integer, or floats from -1 to 1."""
        if np.dtype(dtype).kind == "f":
            return self.generator.uniform(-1 if low is None else low, 1 if high is None else high, shape).astype(dtype)
        limits = np.iinfo(dtype)
        return self.generator.integers(limits.min if low is None else low, limits.max if high is None else high, shape,
                                       dtype, endpoint=True)


def make_plan(path, text, target):
    """Runs the file's TEST comments. Returns None if they do not apply to the target."""
    plan = Plan(target)
    names = {"np": np, "target": target, "TYPES": TYPES, "__file__": str(path)}
    names.update({item.__name__: item for item in [InOut, Out, Value, Local, Image, Sampler, *TYPES.values()]})
    names.update({method.__name__: method for method in [
        plan.run, plan.options, plan.variants, plan.every_layout, plan.every_gpu, plan.only, plan.append_source,
        plan.random]})
    try:
        with np.errstate(all="ignore"):
            for block in TEST_BLOCK.finditer(text):
                blank_lines = "\n" * text.count("\n", 0, block.start(1))  # so that tracebacks name the right line
                exec(compile(blank_lines + block[1], str(path), "exec"), names)
    except Skip:
        return None
    return plan
