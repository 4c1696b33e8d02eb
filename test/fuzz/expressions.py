"""Random expressions. None has a side effect, and each is defined whatever values its operands take."""

from math import isqrt, prod

from datatypes import EXACT_UP_TO, INT, INTEGERS, UINT, Array, Number, Record, number
from idioms import FLOAT_TEMPLATES, INTEGER_TEMPLATES, instantiate
from scope import (GROUP_COUNT, GROUP_SIZE, INPUT_SIZE, QUALIFIERS, READ_ONLY_SPACES, SPACES_WITHIN, WINDOW_SIZE,
                   WINDOW_STEP)
from tree import Node, call, joined

COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
BINARY_BUILTINS = ["min", "max", "add_sat", "sub_sat", "hadd", "rhadd", "mul_hi", "rotate"]


def pointer_type(space, pointee):
    """Windows are read at many types, so their pointees are may_alias typedefs."""
    return f"{QUALIFIERS[space]}{'any_' * isinstance(pointee, Number)}{pointee} *"


def cast(datatype, *parts):
    """Converts between types with the same number of lanes."""
    return Node(f"convert_{datatype}(" if datatype.lanes > 1 else f"({datatype})(", *parts, ")")


def constant_of(datatype, value):
    return f"({datatype})({value})"


class Expressions:
    def __init__(self, choices, scope):
        self.choices, self.random, self.scope = choices, choices.random, scope
        self.pick, self.has, self.chance = choices.pick, choices.has, choices.chance

    # Integers

    def integer(self, datatype, depth):
        is_vector = datatype.lanes > 1
        make = self.leaf if depth <= 0 else self.pick(
            (4, self.leaf), (6, self.arithmetic), (3, self.bitwise), (2, self.shift), (2, self.converted),
            (1.5, self.selection), (1, self.comparison), (1, self.reinterpreted), (1, self.small_arithmetic),
            (self.has("division") * (0.2 if is_vector else 1), self.division),
            (self.has("builtins") * 2, self.builtin), (is_vector * 2, self.composed),
            (len(self.choices.float_bases), self.from_float), (3 * self.has("idioms"), self.idiom))
        return Node(make(datatype, depth - 1), simplest=constant_of(datatype, 1), kind=datatype)

    def scalar(self, depth):
        return self.integer(self.choices.integer_type(1), depth)

    def leaf(self, datatype, depth):
        if self.chance(0.15):
            return datatype.random_value(self.random)[0]
        if depth > -3 and self.chance(0.3) and (loaded := self.load(depth)):
            return self.fitted(*loaded, datatype)
        variables = self.scope.integers
        alike = [variable for variable in variables if variable.datatype.lanes == datatype.lanes]
        variable = self.random.choice(alike if alike and self.chance(0.8) else variables)
        return self.fitted(variable.text, variable.datatype, datatype)

    def swizzle(self, lanes, count):
        if lanes == 2 * count and self.chance(0.6):
            return self.random.choice([".lo", ".hi", ".even", ".odd"])
        return ".s" + "".join(f"{self.random.randrange(lanes):x}" for _ in range(count))

    def fitted(self, value, given, wanted):
        if given.lanes == 1 and wanted.lanes > 1:
            return Node(f"({wanted})(({wanted.base})(", value, "))")
        if given.lanes != wanted.lanes:
            value = Node("(", value, ")", self.swizzle(given.lanes, wanted.lanes))
        return value if given.base == wanted.base else cast(wanted, value)

    def wrapping(self, datatype, left, operator, right):
        """Signed overflow is undefined, and small scalars are promoted to int."""
        wide = UINT if datatype.lanes == 1 and datatype.bits < 32 else datatype.unsigned()
        if wide is datatype:
            return Node("(", left, f" {operator} ", right, ")")
        return cast(datatype, cast(wide, left), f" {operator} ", cast(wide, right))

    def arithmetic(self, datatype, depth):
        return self.wrapping(datatype, self.integer(datatype, depth), self.random.choice("++--*"),
                             self.integer(datatype, depth))

    def small_arithmetic(self, datatype, depth):
        """Arithmetic on int that cannot overflow, which the optimiser may reason about."""
        left, right = (self.integer(number(self.random.choice(INTEGERS[:3] if self.has("narrow") else ["int"])), depth)
                       for _ in range(2))
        shift = "" if self.has("narrow") else " >> 17"
        return self.fitted(Node("((", left, f"{shift}) {self.random.choice('+-*')} (", right, f"{shift}))"), INT,
                           datatype)

    def bitwise(self, datatype, depth):
        operator = self.random.choice([" ^ ", " ^ ", " & ", " | ", " & ~", " | ~", " ^ ~"])
        return Node(f"({datatype})(", self.integer(datatype, depth), operator, self.integer(datatype, depth), ")")

    def shift(self, datatype, depth):
        """OpenCL takes a shift's count modulo the width."""
        count = (self.integer(datatype, depth) if self.chance(0.3)
                 else constant_of(datatype, self.random.randrange(datatype.bits)))
        if self.chance(0.5):
            return self.wrapping(datatype, self.integer(datatype, depth), "<<", count)
        return Node(f"({datatype})(", self.integer(datatype, depth), " >> ", count, ")")

    def division(self, datatype, depth):
        def operand():
            is_short = datatype.bits == 64 and self.chance(0.5)  # the compiler may then divide in 32 bits
            source = datatype.with_base(self.random.choice(["int", "uint"])) if is_short else datatype
            return self.fitted(self.integer(source, depth), source, datatype)

        dividend, operator = operand(), self.random.choice([" / ", " % "])
        if self.chance(0.5):
            lane = datatype.random_lane(self.random) >> 32 * (datatype.bits == 64 and self.chance(0.3))
            divisor = constant_of(datatype, datatype.spell_lane(lane if 0 < lane < (1 << datatype.bits) - 1 else 7))
        elif datatype.lanes == 1 and self.chance(0.4):
            variable = cast(datatype, self.fitted(*self.any_variable(), datatype))
            return cast(datatype, variable, " > 0 ? ", dividend, operator, variable, " : 3")
        else:  # bit 0 clear and bit 1 set: neither 0 nor -1
            divisor = Node("((", operand(), f" & {constant_of(datatype, -2)}) | {constant_of(datatype, 2)})")
        return Node(f"({datatype})(", dividend, operator, divisor, ")")

    def any_variable(self):
        variable = self.random.choice(self.scope.integers)
        return variable.text, variable.datatype

    def converted(self, datatype, depth):
        source = self.choices.integer_type(datatype.lanes if self.chance(0.7) else None)
        if source.lanes == datatype.lanes and self.has("builtins") and self.chance(0.3):
            return call(f"convert_{datatype}_sat", self.integer(source, depth))
        return self.fitted(self.integer(source, depth), source, datatype)

    def reinterpreted(self, datatype, depth):
        sources = [source for base in self.choices.bases for lanes in dict.fromkeys(self.choices.widths)
                   if (source := number(base, lanes)).size == datatype.size and (lanes == 3) == (datatype.lanes == 3)
                   and (lanes != 3 or source.bits == datatype.bits)]
        return call(f"as_{datatype}", self.integer(self.random.choice(sources or [datatype]), depth))

    def mask(self, datatype, depth):
        """A vector comparison whose lanes are as wide as the type's."""
        base = next((base for base in self.choices.float_bases if number(base).bits == datatype.bits), None)
        if base and self.chance(0.3):
            operands = [self.floating(datatype.with_base(base), 64, depth) for _ in range(2)]
        else:
            operand_type = self.random.choice([datatype.signed(), datatype.unsigned()])
            operands = [self.integer(operand_type, depth) for _ in range(2)]
        return Node("(", joined(operands, f" {self.random.choice(COMPARISONS)} "), ")")

    def comparison(self, datatype, depth):
        if datatype.lanes > 1:
            return cast(datatype, self.mask(datatype, depth))
        return cast(datatype, self.random.choice(["", "-"]), "!!", self.condition(depth))

    def choice_between(self, datatype, first, second, depth):
        if datatype.lanes > 1 and self.chance(0.6):
            return call("select", first, second, self.mask(datatype, depth))
        return Node(f"({datatype})(", self.condition(depth), " ? ", first, " : ", second, ")")

    def selection(self, datatype, depth):
        return self.choice_between(datatype, self.integer(datatype, depth), self.integer(datatype, depth), depth)

    def builtin(self, datatype, depth):
        name, count = self.pick((8, (self.random.choice(BINARY_BUILTINS), 2)), (1, ("bitselect", 3)),
                                (2, (self.random.choice(["clz", "popcount", "abs"]), 1)), (1, ("abs_diff", 2)))
        return cast(datatype, call(name, *(self.integer(datatype, depth) for _ in range(count))))

    def idiom(self, datatype, depth):
        unsigned = datatype.unsigned()
        return cast(datatype, instantiate(self.random.choice(INTEGER_TEMPLATES), self.random, unsigned,
                                          lambda: self.integer(unsigned, min(depth, 1)),
                                          lambda: unsigned.spell_lane(unsigned.random_lane(self.random))))

    def composed(self, datatype, depth):
        pieces, left = [], datatype.lanes
        while left:
            lanes = self.random.choice([lanes for lanes in (1, 2, 3, 4, 8) if left // 4 <= lanes <= left])
            pieces.append(self.integer(number(datatype.base, lanes), min(depth, 1)))
            left -= lanes
        return Node(f"({datatype})(", joined(pieces), ")")

    def condition(self, depth):
        depth = min(depth, 1) if self.choices.is_plain else depth
        make = self.pick((5, self.ordering), (4, self.bit_test), (2 * (depth > 0), self.logical),
                         (0.5 * self.has("vectors", "builtins"), self.vote), (0.7, self.uniform_condition),
                         (len(self.choices.float_bases) * 0.7, self.float_ordering),
                         (bool(self.scope.pointers) * (depth > 0), self.pointer_test))
        return Node("(", make(depth - 1), ")", simplest=self.random.choice("01"), kind="condition")

    def ordering(self, depth):
        datatype = self.choices.integer_type(1)
        return joined([self.integer(datatype, depth) for _ in range(2)], f" {self.random.choice(COMPARISONS[:4])} ")

    def bit_test(self, depth):
        return Node("(", self.scalar(depth), f" & {self.random.choice([1, 2, 3, 6, 16])})",
                    self.random.choice(["", " == 0", " != 2"]))

    def logical(self, depth):
        return Node(self.condition(depth), self.random.choice([" && ", " || ", " && !", " || !"]),
                    self.condition(depth))

    def vote(self, depth):
        return call(self.random.choice(["any", "all"]), self.mask(self.choices.integer_type(self.random.choice([2, 4])),
                                                                  depth))

    def uniform_value(self):
        return f"(uint)({self.random.choice(self.scope.uniform_values)} + {self.random.randrange(4)})"

    def uniform_condition(self, _depth):
        return f"{self.uniform_value()} & {self.random.choice([1, 2, 3])}"

    def float_ordering(self, depth):
        datatype = number(self.random.choice(self.choices.float_bases))
        return joined([self.floating(datatype, 16, depth) for _ in range(2)], f" {self.random.choice(COMPARISONS)} ")

    # Floats: whole numbers whose magnitude is at most `bound`

    def from_float(self, datatype, depth):
        source = datatype.with_base(self.random.choice(self.choices.float_bases))
        value = self.floating(source, EXACT_UP_TO[source.base], depth + 1)
        if self.has("builtins") and self.chance(0.4):
            return call(f"convert_{datatype}_sat", value)
        return cast(datatype, cast(source.signed(), value))

    def floating(self, datatype, bound, depth):
        make = self.float_leaf if depth <= 0 or bound < 8 else self.pick(
            (2, self.float_leaf), (4, self.float_sum), (4, self.float_product), (3, self.float_function),
            (1, self.float_selection), (1, self.float_clamped), (1, self.float_converted))
        return Node(make(datatype, bound, depth - 1), simplest=constant_of(datatype, 1))

    def float_leaf(self, datatype, bound, depth):
        variables = [variable for variable in self.scope.floats if variable.bound <= bound]
        if variables and self.chance(0.5):
            variable = self.random.choice(variables)
            return self.fitted(variable.text, variable.datatype, datatype)
        if self.chance(0.2):
            return constant_of(datatype, self.random.randint(-min(bound, 9), min(bound, 9)))
        source = self.choices.integer_type(datatype.lanes)
        shift = max(source.bits - source.is_signed - (bound.bit_length() - 1), 0)
        return cast(datatype, self.integer(source, depth), f" >> {constant_of(source, min(shift, source.bits - 1))}")

    def float_sum(self, datatype, bound, depth):
        return Node("(", self.floating(datatype, bound // 2, depth), self.random.choice([" + ", " - "]),
                    self.floating(datatype, bound // 2, depth), ")")

    def float_product(self, datatype, bound, depth):
        left, right = (self.floating(datatype, isqrt(bound // 2), depth) for _ in range(2))
        addend = self.floating(datatype, bound // 2, depth)
        product = Node(left, " * ", right)
        return self.random.choice([Node("(", product, ")"), Node("(", product, " + ", addend, ")"),
                                   Node("(", addend, " - ", product, ")"), call("mad", left, right, addend)])

    def float_function(self, datatype, bound, depth):
        value = self.floating(datatype, bound, depth)
        name = self.random.choice(["-", "-", "fabs", "fabs", "fmin", "fmax", "floor", "ceil", "trunc", "rint"])
        if name in ("fmin", "fmax"):
            return call(name, value, self.floating(datatype, bound, depth))
        if name in ("-", "fabs"):
            return Node("(", call(name, value), ")")
        return call(name, Node(value, " * ", constant_of(datatype, self.random.choice(["0.5f", "0.25f", "-0.125f"]))))

    def float_selection(self, datatype, bound, depth):
        return self.choice_between(datatype, *(self.floating(datatype, bound, depth) for _ in range(2)), depth)

    def float_clamped(self, datatype, bound, depth):
        low, high = self.random.choice([(-bound, bound), (0, bound), (0, 1), (-1, 1)])
        return call("clamp", self.floating(datatype, EXACT_UP_TO[datatype.base], depth), constant_of(datatype, low),
                    constant_of(datatype, high))

    def float_converted(self, datatype, bound, depth):
        source = number(self.random.choice(self.choices.float_bases), self.random.choice(self.choices.widths))
        return self.fitted(self.floating(source, min(bound, EXACT_UP_TO[source.base]), depth), source, datatype)

    def any_float(self, datatype, depth, has_subnormals):
        """Inexact, and perhaps infinite, NaN or a negative zero. It reads none of the program's floats."""
        def constant():
            return self.random.choice(["0.0f", "-0.0f", "1.0f", "1.0f", "-1.0f", "2.0f", "0.5f", "INFINITY",
                                       "0.1f" if has_subnormals else "NAN"])

        def operand(base=datatype.base):
            return self.any_float(datatype.with_base(base), depth - 1, has_subnormals)

        make = self.pick((depth > 0 and 8, None), (1, "other"), (2, "integer"), (2, "special"), (2, "bits"))
        if make is None:
            return instantiate(self.random.choice(FLOAT_TEMPLATES), self.random, datatype, operand, constant)
        if make == "other":
            return cast(datatype, operand(self.random.choice(["half", "float"])))
        if make == "integer":  # which may overflow a half, or just fail to
            source = self.choices.integer_type(datatype.lanes)
            shift = self.random.choice([0, max(source.bits - 17, 0)])
            return cast(datatype, cast(source, self.integer(source, 0), f" >> {constant_of(source, shift)}"))
        if make == "special":
            lanes = [Node(f"({datatype.base})specials[", self.index(16 if has_subnormals else 14, 0), "]")
                     for _ in range(datatype.lanes)]
            return Node(f"({datatype})(", joined(lanes), ")")
        return cast(datatype, cast(datatype.with_base("float"), self.integer(datatype.with_base("short"), 0)),
                    " * 0.001f" if has_subnormals else " * 2.5f")

    # Memory

    def polynomial(self, count):
        """An index below `count` as numerical code computes one: sums and products of ids, counters and strides."""
        integer = self.random.choice(["int", "int", "uint", "size_t"])
        factors = [*self.scope.counters * 3, ("get_global_id(0)", GROUP_SIZE * GROUP_COUNT),
                   ("get_local_id(0)", GROUP_SIZE), ("get_group_id(0)", GROUP_COUNT),
                   *((f"({value} & 3)", 4) for value in self.scope.uniform_values[1:3])]
        terms, room, start = [], count - 1, 0
        for _ in range(self.random.randint(1, 5)):
            chosen = self.random.choices(factors, k=self.random.choice([1, 1, 2]))
            scale, sign = self.random.choice([1, 1, 1, 2, 3, 4, 4, 8]), self.random.choice("++++-")
            largest = scale * prod(limit - 1 for _, limit in chosen)
            if largest <= room:
                room, start = room - largest, start + largest * (sign == "-")
                product = " * ".join(f"({integer}){text}" for text, _ in chosen)
                terms.append(Node(f" {sign} {product} * {scale}", simplest="" if sign == "+" else None))
        return Node(str(start + self.random.choice([0, self.random.randint(0, room)])), *terms, simplest="0")

    def stream(self, lane, count):
        """A pointer to `count` lanes of the input, with no more than a lane's alignment."""
        start = self.polynomial(INPUT_SIZE // lane.size - count)
        return Node(f"(({pointer_type('input', lane)})input + (", start, "))")

    def stream_load(self):
        datatype = self.choices.integer_type(largest=32)
        pointer = self.stream(number(datatype.base), datatype.lanes)
        return call(f"vload{datatype.lanes}", "0", pointer) if datatype.lanes > 1 else Node(pointer, "[0]"), datatype

    def index(self, count, depth):
        if self.chance(0.6 if self.scope.counters else 0.1):
            return self.polynomial(count)
        if depth < -2 or self.chance(0.4):
            return str(self.random.randrange(count))
        return Node(self.integer(UINT, min(depth, 1) - 1), f" % {count}u", simplest="0")

    def pointer_value(self, pointer, depth):
        return Node(pointer.name, "[", self.index(pointer.count, depth), "]") if pointer.count else pointer.name

    def pointers_into(self, space, record=None):
        """The variables that can give a window, or a pointer to `record`, of this space."""
        return [pointer for pointer in self.scope.pointers if pointer.space in SPACES_WITHIN.get(space, [space])
                and (pointer.pointee is record if record else isinstance(pointer.pointee, Number))]

    def pools_in(self, space):
        return [(within, *pool) for within in SPACES_WITHIN.get(space, [space]) for pool in self.scope.pools[within]]

    def window_spaces(self, must_be_writable=False):
        return [space for space in self.choices.spaces if self.pools_in(space)
                and not (must_be_writable and space in READ_ONLY_SPACES)]

    def window(self, space, pointee, depth):
        to = f"({pointer_type(space, pointee)})"
        within, pool, steps = self.random.choice(self.pools_in(space))
        variables = self.pointers_into(space)
        if depth > 0 and self.chance(0.3):
            value = Node("(", self.condition(depth - 1), " ? ", self.window(space, pointee, depth - 1), " : ",
                         self.window(space, pointee, depth - 1), ")")
        elif variables and self.chance(0.6):
            variable = self.random.choice(variables)
            value = self.pointer_value(variable, depth - 1)
            if variable.may_be_null:
                value = Node("(", value, f" ? {to}", value, f" : {to}{pool})")
        elif self.has("stored_pointers") and self.chance(0.15):
            value = Node(f"({QUALIFIERS[within]}void *)((uintptr_t){pool} + {WINDOW_STEP} * (",
                         self.index(steps + 1, depth - 1), "))")
        else:
            unit = self.random.choice([number("uchar"), UINT, number("uint", 4)])
            value = Node(f"(({pointer_type(within, unit)}){pool} + {WINDOW_STEP // unit.size} * (",
                         self.index(steps + 1, depth - 1), "))")
        return Node("(", to, value, ")", simplest=f"({to}{pool})", kind=to)

    def records_in(self, space, record):
        return [variable for variable in self.scope.aggregates if variable.space in SPACES_WITHIN.get(space, [space])
                and (variable.is_writable or space in READ_ONLY_SPACES)
                and record in (variable.datatype, getattr(variable.datatype, "element", None))]

    def record_address(self, space, record, depth):
        to = f"({pointer_type(space, record)})"
        variables = self.pointers_into(space, record)
        if depth > 0 and self.chance(0.5):
            return Node("(", self.condition(depth - 1), " ? ", self.record_address(space, record, depth - 1), " : ",
                        self.record_address(space, record, depth - 1), ")")
        if variables and self.chance(0.4):
            return Node(to, self.pointer_value(self.random.choice(variables), depth - 1))
        variable = self.random.choice(self.records_in(space, record))
        if variable.datatype is record:
            return f"{to}&{variable.text}"
        return Node(f"{to}&{variable.text}[", self.index(variable.datatype.count, depth - 1), "]")

    def address(self, pointer, depth):
        """A value for the pointer variable."""
        make = self.record_address if isinstance(pointer.pointee, Record) else self.window
        value = make(pointer.space, pointer.pointee, depth)
        return Node("(", self.condition(0), " ? ", value, " : 0)") if pointer.may_be_null else value

    def pointer_test(self, depth):
        pointer = self.random.choice(self.scope.pointers)
        value = self.pointer_value(pointer, depth)
        if pointer.may_be_null and self.chance(0.6):
            return Node(self.random.choice(["", "!", "0 != "]), value)
        return Node(value, self.random.choice([" == ", " != "]), self.address(pointer, depth))

    def aggregate(self, depth, must_be_writable):
        """Returns an lvalue and its type, or None."""
        variables = [variable for variable in self.scope.aggregates if variable.is_writable or not must_be_writable]
        pointers = [pointer for pointer in self.scope.pointers if isinstance(pointer.pointee, Record)
                    and not (must_be_writable and pointer.space in READ_ONLY_SPACES)]
        if pointers and self.chance(0.5):
            pointer = self.random.choice(pointers)
            return Node("(*", self.pointer_value(pointer, depth), ")"), pointer.pointee
        if not variables:
            return None
        variable = self.random.choice(variables)
        return variable.text, variable.datatype

    def member(self, place, datatype, depth):
        if isinstance(datatype, Array):
            return Node(place, "[", self.index(datatype.count, depth), "]"), datatype.element
        position = self.random.randrange(len(datatype.fields))
        return Node(place, f".f{position}"), datatype.fields[position]

    def place(self, depth, must_be_writable):
        """Returns an integer lvalue in memory and its type, or None."""
        spaces = self.window_spaces(must_be_writable)
        found = None if spaces and self.chance(0.5) else self.aggregate(depth, must_be_writable)
        while found and not isinstance(found[1], Number):
            found = self.member(*found, depth)
        if found or not spaces:
            return found
        datatype = self.choices.integer_type(largest=WINDOW_STEP)
        if datatype.lanes == 3 and must_be_writable:  # the store may change the padding, which other types can read
            datatype = number(datatype.base, 4)
        window = self.window(self.random.choice(spaces), datatype, depth)
        return Node(window, "[", self.index(WINDOW_SIZE // datatype.size, depth), "]"), datatype

    def vector_access(self, spaces, depth):
        """The type, offset and pointer of a vload or vstore, which need only a lane's alignment."""
        lanes = self.random.choice([2, 3, 4, 4] + [8, 16] * self.has("narrow"))
        datatype = self.choices.integer_type(lanes, WINDOW_SIZE // 2)
        lane = number(datatype.base)
        offset = self.random.randrange(2)
        room = WINDOW_SIZE // lane.size - (offset + 1) * datatype.lanes
        window = self.window(self.random.choice(spaces), lane, depth)
        return datatype, str(offset), Node(window, " + (", self.index(room + 1, depth), ")")

    def load(self, depth):
        if self.has("streams") and self.scope.is_kernel and self.chance(0.4):
            return self.stream_load()
        if self.has("vectors") and self.chance(0.15) and (spaces := self.window_spaces()):
            datatype, offset, pointer = self.vector_access(spaces, depth)
            return call(f"vload{datatype.lanes}", offset, pointer), datatype
        return self.place(depth, False)
