"""From a seed to one kernel with its types, tables and functions. Run this file with a seed to see the source."""

import re
import sys
from dataclasses import dataclass
from random import Random

from datatypes import EXACT_UP_TO, INTEGERS, UINT, Array, Number, Record, leaves, number
from expressions import pointer_type
from scope import (FLOAT_CHECKS, GROUP_COUNT, GROUP_SIZE, POOL_SIZE, QUALIFIERS, READ_ONLY_SPACES, WINDOW_SIZE,
                   WINDOW_STEP, Choices, Function, Pointer, Scope, Variable)
from statements import COUNTER_OPERATIONS, FLOAT_ARGUMENT_BOUND, FUEL, Context, Statements
from tree import Node, declaration, indented, joined, statement
from workloads import observe

BATCH = 20  # seeds that share a file, and so their compiler options
LARGEST_RECORD = 256
POOL_STEPS = (POOL_SIZE - WINDOW_SIZE) // WINDOW_STEP

FLOAT_PRELUDE = "#pragma OPENCL FP_CONTRACT OFF\n" + "".join(
    f"#ifdef CHECK_{kind}\n#define {kind}(...) __VA_ARGS__\n#else\n#define {kind}(...)\n#endif\n"
    for kind in FLOAT_CHECKS) + """\
constant float specials[] = {0.0f, -0.0f, 1, -1, 0.5f, 2.5f, __builtin_nanf(""), -__builtin_nanf(""), INFINITY,
                             -INFINITY, 65520, 3e38f, 0x1p31f, -0x1p31f, 1e-40f, -1e-6f};
"""
PRELUDE = ("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
           + "".join(f"typedef {base}{lanes} __attribute__((may_alias)) any_{base}{lanes};\n"
                     for base in INTEGERS for lanes in ("", 2, 3, 4, 8, 16))
           + "static uint mix_in(uint hash, uint value) { return (hash ^ hash >> 15) * 33 + value; }\n"
           "static uint mix_long(uint hash, ulong value) { return mix_in(mix_in(hash, value), value >> 32); }\n")

# host/driver.c and the launches in check.py pass these.
BUFFER_PARAMETERS = ("global uint *hashes, global uint *counters, global uint4 *first, global uchar *second, "
                     "global ulong *scratch, global const ushort *input, constant uint *table, local uint4 *shared")
BUFFER_NAMES = ", ".join(parameter.split("*")[1] for parameter in BUFFER_PARAMETERS.split(", "))


def uses_generic_space(seed):
    return seed // BATCH % 4 == 3


def may_pass_buffer_twice(seed):
    return seed // BATCH % 3 == 1


@dataclass
class Program:
    seed: int
    tree: Node
    values: list  # the text and bytes of each by-value argument
    passes_buffer_twice: bool  # `first` is `second` too

    @property
    def kernel(self):
        return f"seed{self.seed}"

    def host_entry(self):
        """Passing structs and vectors from C would depend on the host's calling convention."""
        values = "".join(f", {text}" for text, _ in self.values)
        names = BUFFER_NAMES.replace("second", "(global uchar *)first") if self.passes_buffer_twice else BUFFER_NAMES
        return f"void host_{self.kernel}({BUFFER_PARAMETERS}) {{ {self.kernel}({names}{values}); }}\n"


def with_prelude(programs):
    """The programs' source, after what it uses of the prelude."""
    source = "".join(str(program.tree) for program in programs)
    names, kept = set(re.findall(r"(?:any|mix)_\w+", source)) | {"mix_in"}, ""
    for line in PRELUDE.splitlines(keepends=True):
        name = re.search(r"(any|mix)_\w+", line)
        kept += line * (not name or name[0] in names)
    return kept + FLOAT_PRELUDE * any(f"{kind}(" in source for kind in FLOAT_CHECKS) + indented(source)


def filling(choices, size):
    """An integer type or array of exactly this size, with no padding."""
    element = choices.integer_type(choices.random.choice([1, 1, 2, 4]) if choices.has("vectors") else 1, size)
    return element if element.size == size else Array(element, size // element.size)


def make_record(choices):
    random, name = choices.random, choices.module_name("type")
    if choices.chance(0.25):
        size = random.choice([16, 16, 32])
        return Record(name, [filling(choices, size) for _ in range(random.randint(2, 3))], is_union=True)
    is_packed = choices.chance(0.2)
    while True:
        fields = [random.choice(choices.records) if choices.records and not is_packed and choices.chance(0.25)
                  else choices.integer_type(largest=16) for _ in range(random.randint(1, 4))]
        fields = [Array(field, random.randint(1, 4)) if not is_packed and choices.chance(0.3) else field
                  for field in fields]
        record = Record(name, fields, is_packed=is_packed)
        if record.size <= LARGEST_RECORD and len(list(leaves("", record))) <= 16:
            return record


class FunctionWriter(Statements):
    """Declares a function's variables at its top, where no goto can pass them, and observes them all at its end."""

    def __init__(self, choices, tables, scope, result=None):
        super().__init__(choices, scope, result)
        self.epilogue = []
        for table in tables:
            if isinstance(table, Variable):
                scope.aggregates.append(table)
            else:
                scope.pools["constant"].append((table, POOL_STEPS))
        scope.integers += [Variable(f"(uint){name}(0)", UINT, is_writable=False)
                           for name in ("get_global_id", "get_local_id")]

    def declare(self, *parts):
        self.declarations.append(declaration(*parts))

    def watch(self, text, datatype):
        self.epilogue += [statement(observe(self.scope.hash, *leaf)) for leaf in leaves(text, datatype)]

    def add_variable(self, variable):
        is_number = isinstance(variable.datatype, Number)
        (self.scope.aggregates if not is_number else self.scope.floats if variable.datatype.is_float
         else self.scope.integers).append(variable)
        if variable.is_writable:
            self.watch(variable.text, variable.datatype)

    def declare_numbers(self, count):
        for _ in range(count):
            name, datatype = self.choices.name("v"), self.choices.integer_type()
            qualifier = "volatile " * self.chance(0.02)
            varied = self.fitted(f"mix_in({self.scope.hash}, {self.random.getrandbits(16)}) * 0x9e3779b1u", UINT,
                                 datatype)
            self.declare(f"{qualifier}{datatype} {name} = ", Node(varied, " ^ ", simplest=""),
                         self.integer(datatype, 0), ";")
            self.add_variable(Variable(name, datatype))
        for base in self.choices.float_bases * (count // 3):
            name, datatype = self.choices.name("x"), number(base, self.random.choice(self.choices.widths))
            bound = self.random.choice([8, 16, EXACT_UP_TO[base] // 4])
            self.declare(f"{datatype} {name} = ", self.floating(datatype, bound, 0), ";")
            self.add_variable(Variable(name, datatype, bound=bound))

    def declare_private_aggregate(self, datatype):
        name = self.choices.name("a")
        initial = datatype.random_value(self.random)[0] if self.chance(0.8) else "{0}"
        self.declare(datatype.declare(name), f" = {initial};")
        self.add_variable(Variable(name, datatype))

    def add_pool(self, space, text, fill=None):
        """A pool that only the kernel can read back is filled first and observed last."""
        self.scope.pools[space].append((text, POOL_STEPS))
        if fill is None:
            return
        words = f"(({pointer_type(space, UINT)}){text})"
        loop = f"for (uint w = 0; w < {POOL_SIZE // 4}; w++) "
        self.declare(fill, loop, f"{words}[w] = ({self.scope.hash} + w) * {self.random.getrandbits(32) | 1:#x}u;")
        self.epilogue.append(statement(loop, observe(self.scope.hash, f"{words}[w]", UINT)))

    def pool_array(self, name, count=1):
        element = self.choices.integer_type(self.random.choice([1, 1, 4]), WINDOW_STEP)
        return f"{element} {name}[{POOL_SIZE // element.size * count}] __attribute__((aligned({WINDOW_STEP})));\n"

    def declare_private_pool(self):
        name = self.choices.name("pool")
        self.add_pool("private", name, self.pool_array(name))

    def declare_pointer(self, space, pointee):
        count = self.random.randint(2, 3) if self.has("stored_pointers") and self.chance(0.5) else 0
        pointer = Pointer(self.choices.name("p"), space, pointee, count, isinstance(pointee, Number)
                          and self.chance(0.2))
        values = joined([self.address(pointer, 1) for _ in range(count or 1)])
        if not count:
            self.declare(f"{pointer_type(space, pointee)}{pointer.name} = ", values, ";")
        elif self.chance(0.5):
            self.declare(f"{pointer_type(space, pointee)}{pointer.name}[{count}] = {{", values, "};")
        else:
            self.declare(f"struct {{ char tag; {pointer_type(space, pointee)}to[{count}]; }} {pointer.name} = {{1, {{",
                         values, "}};")
            pointer.name += ".to"
        self.scope.pointers.append(pointer)

    def declare_pointers(self):
        for space in self.window_spaces():
            for _ in range(self.random.randrange(3)):
                self.declare_pointer(space, self.choices.integer_type(1))
        for record in self.choices.records * self.has("record_pointers"):
            for space in self.choices.spaces:
                if self.records_in(space, record) and self.chance(0.5):
                    self.declare_pointer(space, record)

    def declare_locals(self, number_count, aggregate_count):
        self.declare(f"int fuel = {FUEL};")
        self.declare_numbers(number_count)
        for _ in range(aggregate_count):
            element = self.random.choice([*self.choices.records, self.choices.integer_type(largest=16)])
            count = self.random.randint(2, 2 if isinstance(element, Record) else 7)
            self.declare_private_aggregate(element if isinstance(element, Record) and self.chance(0.7)
                                           else Array(element, count))
        if self.has("windows") and "private" in self.choices.spaces:
            for _ in range(self.random.randint(0, 1) + self.scope.is_kernel):
                self.declare_private_pool()
        self.declare_pointers()

    def body(self, budget, is_uniform):
        self.budget = budget
        statements = self.block(Context(is_uniform=is_uniform), length=budget)
        return Node(Node(*self.declarations), statements, Node(*self.epilogue, simplest=""))


def make_parameter(choices):
    random = choices.random
    space = random.choice(choices.spaces)
    record = choices.records and random.choice(choices.records)
    return choices.pick((3, choices.integer_type()), (bool(record), record),
                        (bool(choices.float_bases), number(random.choice(choices.float_bases or ["float"]),
                                                           random.choice(choices.widths))),
                        (2 * choices.has("windows"), Pointer("", space, choices.integer_type(1))),
                        (bool(record) * choices.has("record_pointers"), Pointer("", space, record)))


def spell_type(datatype):
    return pointer_type(datatype.space, datatype.pointee) if isinstance(datatype, Pointer) else f"{datatype or 'void'} "


def make_function(choices, tables):
    random = choices.random
    parameters = [make_parameter(choices) for _ in range(random.randint(1, 4 + 3 * choices.has("many_calls")))]
    # A returned pointer must outlive the function, so it is never one that could be private.
    results = [each for each in parameters if not isinstance(each, Pointer)
               or isinstance(each.pointee, Number) and each.space not in ("private", "generic")]
    result = random.choice([None, choices.integer_type(), *results])
    has_barrier = choices.has("barriers") and choices.chance(0.3)
    writer = FunctionWriter(choices, tables, Scope("(*trace)"), result)
    heads = ["private uint *trace"] + ["local ulong *mailbox"] * has_barrier
    for parameter in parameters:
        name = choices.name("arg")
        heads.append(spell_type(parameter) + name)
        if not isinstance(parameter, Pointer):
            writer.add_variable(Variable(name, parameter, bound=FLOAT_ARGUMENT_BOUND))
        elif isinstance(parameter.pointee, Record):
            writer.add_variable(Variable(f"(*{name})", parameter.pointee, parameter.space,
                                         parameter.space not in READ_ONLY_SPACES))
        else:
            writer.scope.pools[parameter.space].append((name, 0))
    writer.may_return = not has_barrier
    spills = choices.has("many_calls") and choices.chance(0.08)
    writer.declare_locals(random.randint(20, 40) if spills else random.randint(1, 2), choices.chance(0.3))
    body = writer.body(random.randint(2, 6), has_barrier)
    function = Function(choices.module_name("f"), result, parameters, has_barrier, writer.most_trips)
    choices.functions.append(function)
    linkage = random.choice(["", "static ", "static inline ", "__attribute__((always_inline)) ",
                             *["__attribute__((noinline)) "] * (1 + 9 * choices.has("many_calls"))])
    return declaration(f"{linkage}{spell_type(result)}{function.name}({', '.join(heads)})\n{{\n", body,
                       writer.returned_value(), "\n}")


def make_tables(choices):
    """Returns their definitions, and each as a Variable or as the name of a pool."""
    definitions, tables = [], []
    for _ in range(choices.random.randrange(3) * ("constant" in choices.spaces)):
        name, is_pool = choices.module_name("table"), choices.has("windows") and choices.chance(0.5)
        element = choices.integer_type(1) if is_pool else choices.random.choice([*choices.records,
                                                                                 choices.integer_type()])
        datatype = Array(element, POOL_SIZE // element.size if is_pool else choices.random.randint(2, 5))
        definitions.append(declaration(f"constant {datatype.declare(name)}",
                                       f" __attribute__((aligned({WINDOW_STEP})))" * is_pool,
                                       f" = {datatype.random_value(choices.random)[0]};"))
        tables.append(name if is_pool else Variable(name, datatype, "constant", is_writable=False))
    return definitions, tables


def add_kernel_pools(writer):
    def own(space, text, position):
        return f"(({QUALIFIERS[space]}uchar *){text} + get_{position}_id(0) * {POOL_SIZE})"

    writer.add_pool("global", own("global", "first", "global"))
    writer.add_pool("global", own("global", "second", "global"))
    writer.add_pool("input", own("input", "input", "global"))
    writer.add_pool("input", "input")
    writer.add_pool("constant", "table")
    if "local" in writer.choices.spaces:
        writer.add_pool("local", "share", f"local uchar *share = {own('local', 'shared', 'local')};\n")
        writer.add_pool("local", own("local", "tile", "local"), "local " + writer.pool_array("tile", GROUP_SIZE))


def add_kernel_records(writer):
    """Records in local and global memory. Only the kernel looks at them, so their padding may hold anything."""
    choices = writer.choices
    for space in ("local", "global"):
        if space not in choices.spaces:
            continue
        record, name = choices.random.choice(choices.records), choices.name("a")
        if space == "local":
            head, text = f"local {record} {name}[{GROUP_SIZE}];", f"{name}[get_local_id(0)]"
        else:
            head, text = f"global {record} *{name} = (global {record} *)(scratch + 32);", f"{name}[get_global_id(0)]"
        writer.declare(f"{head}\n{text} = ({record}){record.random_value(choices.random)[0]};")
        writer.add_variable(Variable(text, record, space))


def add_shared_memory(writer):
    slots, barrier = len(COUNTER_OPERATIONS), "barrier(CLK_LOCAL_MEM_FENCE);\n"
    if writer.has("barriers"):
        writer.declare(f"local ulong mailbox[{GROUP_SIZE}];")
        writer.declare(f"global ulong *noticeboard = scratch + get_group_id(0) * {GROUP_SIZE};")
    if writer.has("atomics"):
        writer.declare(f"local uint group_counters[{slots}];\n"
                       f"if (get_local_id(0) < {slots}) group_counters[get_local_id(0)] = 5;\n", barrier)
        writer.epilogue.append(statement(barrier, observe("hash", f"group_counters[get_local_id(0) % {slots}]", UINT)))


def make_kernel(choices, tables, name):
    random = choices.random
    writer = FunctionWriter(choices, tables, Scope("hash", is_kernel=True))
    heads, values = [BUFFER_PARAMETERS.replace("*", "*" + "restrict " * choices.has("restrict"))], []
    for _ in range(random.randint(1, 4)):
        datatype, parameter = random.choice([*choices.records[:1], UINT, choices.integer_type()]), choices.name("arg")
        text, data = datatype.random_value(random)
        heads.append(f"{datatype} {parameter}")
        values.append((f"({datatype})" * isinstance(datatype, Record) + text, data))
        is_writable = choices.chance(0.3)
        writer.add_variable(Variable(parameter, datatype, is_writable=is_writable))
        if isinstance(datatype, Number) and not is_writable:
            writer.scope.uniform_values.append(f"(uint){parameter}" + ".s0" * (datatype.lanes > 1))
    if choices.has("windows"):
        add_kernel_pools(writer)
    if choices.records:
        add_kernel_records(writer)
    add_shared_memory(writer)
    spills = choices.chance(0.15 if choices.has("many_calls") else 0.08)
    writer.declare_locals(random.randint(25, 60) if spills else random.randint(2, 6), random.randrange(3))
    body = writer.body(random.choice([4, 6, 8, 12, 16, 24]) + 8 * choices.is_plain, choices.has("barriers"))
    return Node(f"kernel void {name}({', '.join(heads)})\n{{\n",
                "uint hash = ((global const any_uint *)input)[get_global_id(0)];\n",
                *(declaration(f"uint {kind.lower()}_hash = 0;") for kind in FLOAT_CHECKS), body,
                *(statement(f"{kind}(hashes[{part * GROUP_SIZE * GROUP_COUNT} + get_global_id(0)] ^= "
                            f"{kind.lower()}_hash;)") for part, kind in enumerate(FLOAT_CHECKS, 1)),
                "hashes[get_global_id(0)] = hash;\n}\n"), values


def generate(seed):
    choices = Choices(Random(seed), f"s{seed}", uses_generic_space(seed), may_pass_buffer_twice(seed))
    for _ in range(choices.random.randint(1, 3) * choices.has("records")):
        choices.records.append(make_record(choices))
    definitions, tables = make_tables(choices)
    function_count = choices.random.randint(1, 2) * choices.has("calls") + choices.has("many_calls")
    functions = [make_function(choices, tables) for _ in range(function_count)]
    kernel, values = make_kernel(choices, tables, f"seed{seed}")
    types = [declaration(record.definition()) for record in choices.records]
    return Program(seed, Node(*types, *definitions, *functions, kernel), values, choices.has("aliasing"))


if __name__ == "__main__":
    print(with_prelude([generate(int(sys.argv[1]))]), end="")
