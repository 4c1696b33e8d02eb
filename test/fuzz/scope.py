"""What one seed has chosen to use, and what the function being written can see."""

from collections import defaultdict
from dataclasses import dataclass, field

from datatypes import INTEGERS, number

# Each seed leaves out a random part of these, since a feature that is always present hides faults in the others.
FEATURES = ("narrow", "long", "vectors", "wide_vectors", "float", "half", "builtins", "division", "records", "windows",
            "stored_pointers", "record_pointers", "loops", "switch", "goto", "calls", "barriers", "atomics", "streams",
            "restrict", "idioms", "special_floats", "workloads", "many_calls", "aliasing")

# Macros around the statements that need NaN, infinity and -0 to be kept, and those that need subnormals too.
FLOAT_CHECKS = ("SPECIALS", "SUBNORMALS")

GROUP_SIZE, GROUP_COUNT = 12, 2  # a group is more than one warp, and ends in part of one
# A pool is 64 bytes, aligned to 16, that only one work-item writes. A window is a pointer to 32 aligned bytes of one.
POOL_SIZE, WINDOW_SIZE, WINDOW_STEP = 64, 32, 16
INPUT_SIZE = GROUP_SIZE * GROUP_COUNT * POOL_SIZE
QUALIFIERS = {"private": "private ", "local": "local ", "global": "global ", "constant": "constant ",
              "input": "const global ", "generic": ""}
READ_ONLY_SPACES = ("constant", "input")
SPACES_WITHIN = {"input": ["input", "global"], "generic": ["private", "local", "global", "generic"]}


class Choices:
    def __init__(self, random, prefix, has_generic, may_alias):
        self.random, self.prefix = random, prefix
        # A plain program is mostly branches and copies, which makes many phis that share their sources.
        self.is_plain = random.random() < 0.4
        density = random.uniform(0.05, 0.4) if self.is_plain else random.uniform(0.3, 0.95)
        self.features = {feature for feature in FEATURES if random.random() < density}
        self.features |= {feature for feature in ("loops", "switch", "goto") if self.is_plain and self.chance(0.7)}
        self.features |= {"streams", "windows"} if self.has("workloads") else set()
        self.features |= {"calls"} if self.has("many_calls") else set()
        self.features -= {"restrict" if may_alias and self.has("aliasing") else "aliasing"}
        self.bases = INTEGERS[4:6] * 2 + INTEGERS[:4] * self.has("narrow") + INTEGERS[6:] * self.has("long")
        self.float_bases = [base for base in ("float", "half") if self.has(base)]
        self.widths = [1] * 8 + [2, 2, 3, 4, 4] * self.has("vectors") + [8, 16] * self.has("vectors", "wide_vectors")
        spaces = [space for space in QUALIFIERS if space != "generic"]
        self.spaces = random.sample(spaces, random.randint(1, 4)) + ["generic"] * has_generic
        self.records, self.functions = [], []
        self.name_count = 0

    def has(self, *features):
        return self.features.issuperset(features)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *options):
        """Each option is a weight and a value."""
        return self.random.choices([value for _, value in options], [weight for weight, _ in options])[0]

    def name(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def module_name(self, stem):
        return f"{self.prefix}_{self.name(stem)}"

    def integer_type(self, lanes=None, largest=128):
        while True:
            datatype = number(self.random.choice(self.bases), lanes or self.random.choice(self.widths))
            if datatype.size <= largest:
                return datatype


@dataclass
class Variable:
    """`text` is an lvalue unless the variable is read-only. A float's magnitude is at most `bound`."""
    text: str
    datatype: object
    space: str = "private"
    is_writable: bool = True
    bound: int = 0


@dataclass
class Pointer:
    """A pointer variable, or with `count` an array of them. It is a window unless it points at a record."""
    name: str
    space: str
    pointee: object
    count: int = 0
    may_be_null: bool = False


@dataclass
class Function:
    name: str
    result: object  # a type, a Pointer, or None
    parameters: list
    has_barrier: bool
    trips: int  # the most times that any statement of it runs in one call
    call_count: int = 0


@dataclass
class Scope:
    hash: str  # a uint lvalue that records everything observed so far
    integers: list = field(default_factory=list)
    floats: list = field(default_factory=list)
    aggregates: list = field(default_factory=list)
    pools: dict = field(default_factory=lambda: defaultdict(list))  # by space: (pointer text, steps that may be added)
    pointers: list = field(default_factory=list)
    counters: list = field(default_factory=list)  # (name, limit) of the enclosing loops that count from 0
    uniform_values: list = field(default_factory=lambda: ["get_group_id(0)"])
    is_kernel: bool = False
