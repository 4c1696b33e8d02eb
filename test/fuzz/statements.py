"""Random statements. Every loop is bounded, every backward goto spends fuel, and no two work-items race."""

import re
from dataclasses import dataclass, replace

from datatypes import INT, UINT, ULONG, Number, Record, number
from expressions import cast, pointer_type
from scope import FLOAT_CHECKS, GROUP_SIZE, WINDOW_SIZE, Pointer, Variable
from tree import STATEMENT, Node, call, declaration, statement
from workloads import ROUNDINGS, Workloads, observe, suffix

FUEL = 3
FLOAT_ARGUMENT_BOUND = 64
MOST_TRIPS = 100  # lavapipe gives up on a work-item after 65,535 loop iterations
# Each shared counter has operations that commute, so the order of work-items does not matter.
COUNTER_OPERATIONS = [["add", "sub", "inc", "dec"], ["xor"], ["or"], ["max"]]
ATOMICS = ["add", "sub", "inc", "dec", "xor", "or", "and", "min", "max", "xchg", "cmpxchg"]


@dataclass(frozen=True)
class Context:
    depth: int = 0
    trips: int = 1
    is_uniform: bool = False  # the whole group gets here together
    jumps: tuple = ()  # the words that may leave from here: "break", "continue"
    labels: object = None  # of the enclosing goto region
    may_label: bool = False


class Labels:
    def __init__(self):
        self.placed, self.awaited = [], []


class Statements(Workloads):
    """Writes the body of one function."""

    def __init__(self, choices, scope, result=None):
        super().__init__(choices, scope)
        self.result, self.may_return = result, False
        self.declarations = []
        self.budget = 0
        self.most_trips = 1

    def depth(self):
        return self.random.choice([0, 1] if self.choices.is_plain else [1, 1, 2, 2, 3])

    def block(self, context, length=None):
        context = replace(context, depth=context.depth + 1)
        self.most_trips = max(self.most_trips, context.trips)
        parts = []
        for _ in range(length or self.random.randint(1, 3)):
            if self.budget > 0 or not parts:
                parts += [*self.label(context), self.statement(context)]
        return Node(*parts, simplest="", kind=STATEMENT)

    def statement(self, context):
        self.budget -= 1
        nests = (self.budget > 0 and context.depth < 5) * (1 + self.choices.is_plain) / context.depth ** 0.5
        loops = nests * self.has("loops") * (context.trips * 2 <= MOST_TRIPS)
        spaces = self.window_spaces()
        make = self.pick(
            (12 * self.choices.is_plain, self.moves),
            (6, self.assignment), (2, self.observation), (4, self.store),
            (2 * bool(self.scope.floats), self.float_update), (1.5 * bool(spaces), self.store_run),
            (3 * self.has("special_floats") * self.scope.is_kernel, self.special_observation),
            (self.has("streams") * self.scope.is_kernel, self.sum_of_products),
            (5 * self.has("workloads"), self.workload),
            (self.has("records"), self.copy), (1.5 * bool(self.scope.pointers), self.repointing),
            (self.has("vectors") * bool(spaces), self.vector_store), (self.has("atomics"), self.atomic),
            ((2 + 6 * self.has("many_calls")) * bool(self.choices.functions), self.function_call),
            (4 * nests, self.branch),
            (1.5 * nests * self.has("switch"), self.switch), (2 * loops, self.counted_loop),
            (1.5 * loops, self.open_loop), (0.7 * loops * bool(spaces), self.pointer_loop),
            (3 * bool(context.jumps), self.jump), (5 * bool(context.labels), self.goto),
            (0.7 * self.may_return * (context.depth > 1), self.early_return),
            (2 * nests * self.has("goto") * (not context.labels and context.trips * 2 * FUEL <= MOST_TRIPS),
             self.goto_region),
            (2 * context.is_uniform, self.exchange), (2 * nests * context.is_uniform, self.uniform_nest))
        return statement(make(context) or self.assignment(context))

    # Straight-line code

    def update(self, place, datatype):
        value = self.integer(datatype, self.depth())
        operator = self.random.choice("=^^+-")
        if operator in "+-" and (datatype.is_signed or datatype.lanes == 1 and datatype.bits < 32):
            return Node(place, " = ", self.wrapping(datatype, place, operator, value), ";")
        return Node(place, f" {operator.strip('=')}= ", value, ";")

    def some_lanes(self, place, datatype):
        count = self.random.choice([count for count in (1, 1, 2, 3, 4) if count <= datatype.lanes])
        if datatype.lanes == 1 or self.chance(0.7):
            return place, datatype
        lanes = "".join(f"{lane:x}" for lane in self.random.sample(range(datatype.lanes), count))
        return Node(place, f".s{lanes}"), number(datatype.base, count)

    def writable_integer(self):
        return self.random.choice([variable for variable in self.scope.integers if variable.is_writable])

    def assignment(self, _context):
        variable = self.writable_integer()
        return self.update(*self.some_lanes(variable.text, variable.datatype))

    def moves(self, _context):
        """Rotates some variables' values, or gives each a constant or another's value."""
        variables = [self.writable_integer() for _ in range(self.random.randint(1, 3))]
        first, lines = variables[0], []
        is_rotation = len(variables) > 1 and self.chance(0.3)
        for variable, source in zip(variables, [*variables[1:], Variable("kept", first.datatype)]):
            source = source if is_rotation else self.random.choice(self.scope.integers)
            value = (self.fitted(source.text, source.datatype, variable.datatype) if is_rotation or self.chance(0.5)
                     else f"({variable.datatype})({self.random.randrange(3)})")
            lines.append(statement(variable.text, " = ", value, ";"))
        return Node("{\n", f"{first.datatype} kept = {first.text};\n" * is_rotation, *lines, "}")

    def float_update(self, _context):
        variable = self.random.choice(self.scope.floats)
        return Node(variable.text, " = ", self.floating(variable.datatype, variable.bound, self.depth() + 1), ";")

    def observation(self, _context):
        datatype = self.choices.integer_type()
        return observe(self.scope.hash, self.integer(datatype, self.depth()), datatype)

    def special_observation(self, _context):
        """These go to hashes of their own, which are checked only where the target and the options promise them."""
        kind = self.random.choice(FLOAT_CHECKS)
        datatype = number(self.random.choice(["half", "float"]), self.random.choice([1, 1, 2, 4]))
        value = self.any_float(datatype, self.depth(), kind == "SUBNORMALS")
        hash_text, wide = f"{kind.lower()}_hash", datatype.with_base("float")
        if self.chance(0.2):
            result = self.choices.integer_type(datatype.lanes)
            return Node(f"{kind}(", observe(hash_text, call(f"convert_{result}_sat", value), result), ")")
        # Either zero may come from fmin, fmax and clamp. Adding zero makes both positive.
        zero = "0.0f" if re.search("fmin|fmax|clamp", str(value)) else "-0.0f"
        width = suffix(datatype.lanes)
        stored = Node("ushort halves[4]; ",
                      f"vstore_half{width}{self.random.choice(ROUNDINGS)}(result, 0, (half *)halves); "
                      f"result = vload_half{width}(0, (half *)halves); ", simplest="") if self.chance(0.2) else ""
        return Node(f"{kind}({{ {wide} result = ", cast(wide, value), f" + {zero}; ", stored,
                    observe(hash_text, f"as_{wide.unsigned()}(result != result ? ({wide})7 : result)",
                            wide.unsigned()), " })")

    def store(self, _context):
        found = self.place(1, True)
        return found and self.update(*self.some_lanes(*found))

    def vector_store(self, _context):
        spaces = self.window_spaces(must_be_writable=True)
        if not spaces:
            return None
        datatype, offset, pointer = self.vector_access(spaces, 1)
        return Node(call(f"vstore{datatype.lanes}", self.integer(datatype, self.depth()), offset, pointer), ";")

    def store_run(self, _context):
        """Neighbouring accesses, which the compiler may merge, with others between them that may alias."""
        spaces = self.window_spaces(must_be_writable=True)
        if not spaces:
            return None
        lane, count, space = self.choices.integer_type(1), self.random.randint(2, 4), self.random.choice(spaces)
        start = self.index(WINDOW_SIZE // lane.size - count + 1, 1)
        stores = [statement(f"run[{i}] = ", self.integer(lane, 1),
                            f" ^ run[{self.random.randrange(count)}]" * self.chance(0.3), ";")
                  for i in self.random.sample(range(count), count)]
        return Node(f"{{\n{pointer_type(space, lane)}run = ", self.window(space, lane, 1), " + (", start, ");\n",
                    *stores, "}")

    def sum_of_products(self, _context):
        """As in a dot product or a stencil."""
        lanes = [self.choices.integer_type(1) for _ in range(2)]
        count, stride = self.random.choice([3, 4, 4, 8]), self.random.choice([1, 1, 1, 2])
        pointers = [self.input_pointer(name, lane, count * stride) for name, lane in zip(["left", "right"], lanes)]
        terms = [Node(f" + (uint)left[{i}] * (uint)right[{i * stride}]", simplest="") for i in range(count)]
        return Node("{\n", *pointers, f"{self.scope.hash} += 0", *terms, ";\n}")

    def workload(self, context):
        reads_input = self.has("streams") and self.scope.is_kernel
        make = self.pick((3 * reads_input, self.quantised_tile), (3 * reads_input, self.scalar_tile),
                         (2 * reads_input, self.strided_rows), (2, self.vector_rows), (reads_input, self.segment),
                         (1, self.fixed_point),
                         (2 * self.has("float"), self.half_storage))
        trips = max(MOST_TRIPS // context.trips, 1)
        self.most_trips = max(self.most_trips, context.trips * min(trips, 4))  # of those that a function may have
        return make(trips)

    def record(self, wanted, must_be_writable):
        """An lvalue of the record type `wanted`, or of any if that is None, and its type; None if none turns up."""
        for _ in range(8):
            found = self.aggregate(1, must_be_writable)
            while found and not isinstance(found[1], Number):
                if found[1] is wanted or (not wanted and isinstance(found[1], Record) and self.chance(0.7)):
                    return found
                found = self.member(*found, 1)
        return None

    def copy(self, _context):
        target = self.record(None, True)
        source = target and self.record(target[1], False)
        return source and Node(target[0], " = ", source[0], ";")

    def repointing(self, _context):
        pointer = self.random.choice(self.scope.pointers)
        return Node(self.pointer_value(pointer, 1), " = ", self.address(pointer, 2), ";")

    def atomic_call(self, operation, pointer, datatype):
        count = {"inc": 0, "dec": 0, "cmpxchg": 2}.get(operation, 1)
        return call(f"atomic_{operation}", pointer, *(self.integer(datatype, 1) for _ in range(count)))

    def atomic(self, _context):
        spaces = [space for space in ("global", "local") if self.pools_in(space)]
        if spaces and self.chance(0.5):  # on the work-item's own memory, where the old value is known
            datatype = self.random.choice([INT, UINT])
            word = Node(self.window(self.random.choice(spaces), datatype, 1), " + (", self.index(WINDOW_SIZE // 4, 1),
                        ")")
            old = self.atomic_call(self.random.choice(ATOMICS), word, datatype)
            return Node("{ uint old = ", old, "; ", observe(self.scope.hash, "old", UINT), " }")
        if not self.scope.is_kernel:
            return None
        slot = self.random.randrange(len(COUNTER_OPERATIONS))
        counter = f"{self.random.choice(['counters', 'group_counters'])} + {slot}"
        return Node(self.atomic_call(self.random.choice(COUNTER_OPERATIONS[slot]), counter, UINT), ";")

    def argument(self, parameter):
        if isinstance(parameter, Pointer):
            is_record = isinstance(parameter.pointee, Record)
            has_source = self.records_in(parameter.space,
                                         parameter.pointee) if is_record else self.pools_in(parameter.space)
            return has_source and self.address(parameter, 1)
        if isinstance(parameter, Record):
            found = self.record(parameter, False)
            return found and found[0]
        return self.floating(parameter, FLOAT_ARGUMENT_BOUND, 1) if parameter.is_float else self.integer(parameter, 1)

    def receiver(self, result):
        """Where a call's result goes, as the text before and after the call. Its place is found before the call."""
        if isinstance(result, Pointer):
            pointers = [pointer for pointer in self.pointers_into(result.space) if pointer.space == result.space]
            if pointers:
                pointer = self.random.choice(pointers)
                place = pointer.name + "[0]" * bool(pointer.count)
                return f"{place} = ({pointer_type(pointer.space, pointer.pointee)})", ";"
        if isinstance(result, Record) and (found := self.record(result, True)):
            return f"{{ {result} returned = ", Node("; ", found[0], " = returned; }")
        if isinstance(result, Number) and result.is_float:
            return f"{{ {result} returned = ", Node("; ", observe(self.scope.hash, "returned", result), " }")
        if isinstance(result, Number):
            variable = self.writable_integer()
            return f"{{ {result} returned = ", Node(f"; {variable.text} ^= ",
                                                    self.fitted("returned", result, variable.datatype), "; }")
        return "", ";"

    def function_call(self, context):
        function = self.random.choice(self.choices.functions)
        arguments = [self.argument(parameter) for parameter in function.parameters]
        if (not all(arguments) or function.call_count >= 3 + self.has("many_calls")
                or context.trips * function.trips > MOST_TRIPS or function.has_barrier and not context.is_uniform):
            return None
        function.call_count += 1
        self.most_trips = max(self.most_trips, context.trips * function.trips)
        before, after = self.receiver(function.result)
        return Node(before, call(function.name, f"&{self.scope.hash}", *["mailbox"] * function.has_barrier, *arguments),
                    after)

    # Control flow that work-items may take differently

    def branch(self, context):
        inner = replace(context, is_uniform=False)
        return Node("if ", Node("(", self.condition(2), ")"), " {\n", self.block(inner), "}",
                    Node(" else {\n", self.block(inner), "}", simplest="") if self.chance(0.5) else "")

    def switch(self, context):
        inner = replace(context, is_uniform=False, jumps=tuple(sorted({*context.jumps, "break"})))
        span = self.random.choice([4, 8, 11])
        scale = self.random.choice([1, 1, 1000])
        heads = [f"case {value * scale}:" for value in self.random.sample(range(span), self.random.randint(2, 4))]
        if self.chance(0.6):
            heads.insert(self.random.randrange(len(heads) + 1), "default:")
        cases = [declaration(head, ";\n", self.block(inner, 1), statement("break;") if self.chance(0.6) else "")
                 for head in heads]
        return Node("switch (", self.integer(UINT, 1), f" % {span}u * {scale}) {{\n", *cases, "}")

    def trip_limit(self, context):
        return min(self.random.choice([2, 3, 4, 4, 5, 8, 16]), MOST_TRIPS // context.trips)

    def loop_context(self, context, limit, may_label):
        return replace(context, is_uniform=False, jumps=("break", "continue"), trips=context.trips * limit,
                       may_label=context.may_label and may_label)

    def loop_end(self, limit):
        return self.random.choice([str(limit), Node("(int)(", self.integer(UINT, 0), f" % {limit + 1}u)"),
                                   f"(int)({self.uniform_value()} % {limit + 1}u)"])

    def body_with(self, variable, context):
        self.scope.integers.append(variable)
        body = self.block(context)
        self.scope.integers.pop()
        return body

    def counted_loop(self, context):
        """Nothing jumps into this loop, so its counter can index memory directly."""
        name, limit = self.choices.name("i"), self.trip_limit(context)
        end = self.loop_end(limit)
        head = self.random.choice([Node(f"int {name} = 0, {name}_end = ", end, f"; {name} < {name}_end; {name}++"),
                                   Node(f"int {name} = ", end, f" - 1; {name} >= 0; {name}--"),
                                   Node(f"uint {name} = 0; {name} < (uint)", end, f"; {name} += 2")])
        self.scope.counters.append((name, limit))
        body = self.body_with(Variable(f"(int){name}", INT, is_writable=False),
                              self.loop_context(context, limit, False))
        self.scope.counters.pop()
        pragma = self.pick((6, ""), (1, "#pragma unroll\n"), (1, "#pragma unroll 2\n"), (1, "#pragma unroll 1\n"))
        return Node(pragma, "for (", head, ") {\n", body, "}")

    def open_loop(self, context):
        """Its counter belongs to the function, so a goto may enter it."""
        name, limit = self.choices.name("n"), min(self.trip_limit(context), 5)
        self.declarations.append(declaration(f"uint {name} = 0;"))
        test = Node(f"++{name} < {limit}", Node(" && ", self.condition(1), simplest="") if self.chance(0.6) else "")
        body = self.body_with(Variable(name, UINT, is_writable=False), self.loop_context(context, limit, True))
        return Node(f"{name} = 0;\n", self.random.choice([
            Node("while (", test, ") {\n", body, "}"), Node("do {\n", body, "} while (", test, ");")]))

    def pointer_loop(self, context):
        name, space = self.choices.name("q"), self.random.choice(self.window_spaces())
        datatype = self.choices.integer_type(1)
        limit = min(self.trip_limit(context), WINDOW_SIZE // datatype.size)
        variable = Variable(f"(*{name})", datatype, is_writable=space in self.window_spaces(must_be_writable=True))
        start, end = self.window(space, datatype, 1), self.loop_end(limit)
        body = self.body_with(variable, self.loop_context(context, limit, False))
        pointer = pointer_type(space, datatype)
        return Node(f"{{\n{pointer}{name}_start = ", start, f";\n{pointer}{name} = {name}_start;\n",
                    f"for ({pointer}{name}_end = {name} + ", end,
                    f"; {name} {self.random.choice(['<', '!='])} {name}_end; {name}++) {{\n", body, "}\n",
                    statement(observe(self.scope.hash, f"(uint)({name} - {name}_start)", UINT)), "}")

    def jump(self, context):
        return Node("if (", self.condition(1), f") {self.random.choice(context.jumps)};")

    def returned_value(self):
        if self.result is None:
            return "return;"
        value = self.argument(self.result) or f"({self.result}){self.result.random_value(self.random)[0]}"
        return Node("return ", value, ";")

    def early_return(self, _context):
        return Node("if (", self.condition(1), ") ", self.returned_value())

    def goto_region(self, context):
        labels = Labels()
        inner = replace(context, is_uniform=False, labels=labels, may_label=True, trips=context.trips * FUEL)
        self.budget += 3
        body = self.block(inner, self.random.randint(3, 6))
        return Node(body, *(declaration(f"{name}:;") for name in labels.awaited))

    def label(self, context):
        labels = context.labels
        if not context.may_label or self.chance(0.6):
            return []
        labels.placed.append(labels.awaited.pop(0) if labels.awaited else self.choices.name("label"))
        return [declaration(f"{labels.placed[-1]}:;")]

    def goto(self, context):
        labels = context.labels
        if labels.placed and self.chance(0.5):
            return Node("if (", self.condition(1),
                        f" && fuel > 0) {{ fuel--; goto {self.random.choice(labels.placed)}; }}")
        if not labels.awaited or self.chance(0.6):
            labels.awaited.append(self.choices.name("label"))
        return Node("if (", self.condition(1), f") goto {self.random.choice(labels.awaited)};")

    # Code that the whole group runs together

    def uniform_nest(self, context):
        if self.chance(0.4) or context.trips * 3 > MOST_TRIPS:
            return Node(f"if ({self.uniform_condition(0)}) {{\n", self.block(context), "} else {\n",
                        self.block(context), "}")
        name = self.choices.name("round")
        head = f"for (uint {name} = 0; {name} <= {self.uniform_value()} % 3; {name}++) {{\n"
        self.scope.uniform_values.append(name)
        body = self.block(replace(context, trips=context.trips * 3))
        self.scope.uniform_values.pop()
        return Node(head, body, "}")

    def exchange(self, _context):
        """Each work-item writes its own slot, and reads another's. Narrow slots share words."""
        is_global = self.scope.is_kernel and self.chance(0.3)
        datatype = self.choices.integer_type(self.random.choice([1, 1, 2]), ULONG.size)
        space, board = ("global", "noticeboard") if is_global else ("local", "mailbox")
        slots = f"(({pointer_type(space, datatype)}){board})"
        barrier = f"barrier(CLK_{space.upper()}_MEM_FENCE);\n"
        received = Node(f"{slots}[", self.integer(UINT, 1), f" % {GROUP_SIZE}u]")
        return Node(f"{slots}[get_local_id(0)] = ", self.integer(datatype, self.depth()), ";\n", barrier,
                    statement(observe(self.scope.hash, received, datatype)), barrier)
