"""Statements shaped like the inner loops of numerical libraries, which random expressions would seldom make."""

from datatypes import INT, UINT, number
from expressions import Expressions, cast, pointer_type
from scope import INPUT_SIZE, POOL_SIZE, READ_ONLY_SPACES
from tree import Node, call, declaration, joined, statement

ROUNDINGS = ["", "", "_rte", "_rtz", "_rtp", "_rtn"]


def observe(hash_text, value, datatype):
    """Statement text that folds a number into the hash."""
    if datatype.is_float:
        value, datatype = cast(datatype.signed(), value), datatype.signed()
    if datatype.lanes > 1:
        lanes = [observe(hash_text, f"seen.s{lane:x}", number(datatype.base)) for lane in range(datatype.lanes)]
        return Node(f"{{ {datatype} seen = ", value, "; ", joined(lanes, " "), " }")
    return Node(f"{hash_text} = {'mix_long' if datatype.bits == 64 else 'mix_in'}({hash_text}, ", value, ");")


def scoped(*parts):
    return Node("{\n", *parts, "}")


def suffix(lanes):
    return str(lanes) * (lanes > 1)


class Workloads(Expressions):
    def byte_type(self):
        return number(self.random.choice(["char", "uchar"]))

    def input_pointer(self, name, lane, count):
        return declaration(f"{pointer_type('input', lane)}{name} = ", self.stream(lane, count), ";")

    def repeated(self, limit, body):
        """Runs the body for each `turn` below a count, known or not, of at most `limit`."""
        end = self.random.choice([str(limit), Node(self.integer(UINT, 0), f" % {limit + 1}u"),
                                  f"{self.uniform_value()} % {limit + 1}u"])
        pragma = self.pick((4, ""), (1, "#pragma unroll\n"), (1, "#pragma unroll 4\n"), (1, "#pragma unroll 3\n"))
        head = self.random.choice(["turn = 0; turn < turns; turn++", "turn = 0; turn < turns; turn++",
                                   "turn = turns - 1; turn >= 0; turn--", "turn = 1; turn <= turns - 1; turn += 2"])
        return scoped("int turns = ", end, ";\n", pragma, f"for (int {head}) {{\n", *body, "}\n")

    def sums(self, count, datatype=UINT):
        """The declarations of some accumulators, and their observations."""
        return ([declaration(f"{datatype} sum{i} = ", self.integer(datatype, 0), ";") for i in range(count)],
                [statement(observe(self.scope.hash, f"sum{i}", datatype)) for i in range(count)])

    def zero_point(self):
        return self.pick((4, ""), (2, f" - {self.random.choice([1, 3, 127, 128, 255])}"), (1, " + 128"),
                         (1, f" - (int)({self.uniform_value()} & 255)"), (1, " - zero"))

    def byte_products(self, operands, count):
        """The sum of `count` products of two operands, each a pointer's text, its lane type and its zero point."""
        (left, left_lane, _), (right, right_lane, _) = operands
        form = self.pick((3, "scalars"), (2, "lanes"), (1, "vectors"), (2 * (left_lane is right_lane), "arm"))
        if form == "scalars" or count % 4:
            stride = self.random.choice([1, 1, 1, 2])
            factors = [[f"({name}[{i * step}]{zero})" for (name, _, zero), step in zip(operands, [1, stride])]
                       for i in self.random.sample(range(count), count) * self.chance(0.2) or range(count)]
            return Node("0", *(Node(f" {self.random.choice('+++++++-')} {a} * {b}", simplest="") for a, b in factors))
        if form == "arm":
            total = "0"
            for i in range(count // 4):
                loads = f"vload4({i}, {left}), vload4({i}, {right})"
                word = "int" if left_lane.is_signed else "uint"
                total = self.random.choice([f"(int)arm_dot({loads}) + {total}",
                                            f"(int)arm_dot_acc({loads}, ({word})({total}))",
                                            f"(int)arm_dot_acc_sat({loads}, ({word})({total})) % 65536"])
            return total
        lanes = count if count in (8, 16) and self.chance(0.5) else 4
        terms = []
        for i in range(count // lanes):
            for lane in range(lanes):
                if form == "lanes":
                    factors = [f"(vload{lanes}({i}, {name}).s{lane:x}{zero})" for name, _, zero in operands]
                    terms.append(" * ".join(factors))
                else:
                    factors = [f"(convert_int{lanes}(vload{lanes}({i}, {name})){zero})" for name, _, zero in operands]
                    terms.append(f"({' * '.join(factors)}).s{lane:x}")
        return Node("0", *(Node(f" + {term}", simplest="") for term in terms))

    def quantised_tile(self, trips):
        """Rows of bytes times columns of bytes, less their zero points, as in an 8-bit convolution."""
        count, trips = self.random.choice([3, 4, 4, 4, 6, 8, 8, 16]), min(trips, 6) * self.chance(0.5)
        sides = [(side, self.byte_type(), self.zero_point(), self.random.choice([1, 1, 2]))
                 for side in ("row", "column")]
        pointers = [self.input_pointer(f"{side}{i}", lane, 2 * count * (trips + 1))
                    for side, lane, _, height in sides for i in range(height)]
        rows, columns = ([(f"({side}{i}{f' + turn * {count}' * bool(trips)})", lane, zero) for i in range(height)]
                         for side, lane, zero, height in sides)
        pairs = [(row, column) for row in rows for column in columns]
        starts, observations = self.sums(len(pairs))
        updates = [statement(f"sum{i} += ", self.byte_products(pair, count), ";") for i, pair in enumerate(pairs)]
        if self.chance(0.3):  # a row's own sum, by which libraries correct for the columns' zero point
            updates.append(statement("sum0 -= (0", *(f" + {rows[0][0]}[{i}]" for i in range(count)),
                                     f") * {self.random.choice(['zero', '128', '3'])};"))
        return scoped(declaration("int zero = ", self.integer(UINT, 0), " & 255;"), *pointers, *starts,
                      *[self.repeated(trips, updates), "\n"] * bool(trips) or updates, *observations)

    def scalar_tile(self, trips):
        """One operation on each of several narrow scalars, as a library's macros write a vector."""
        count, trips = self.random.choice([2, 3, 4, 4, 6, 8]), min(trips, 4) * self.chance(0.5)
        is_half = self.has("half") and self.chance(0.6)
        lane = self.random.choice([self.byte_type(), self.byte_type(), number(self.random.choice(["short", "ushort"]))])
        datatype = number("half") if is_half else lane
        templates = (["{s} + {a} * {b}", "{s} - {a} * {b}", "mad({a}, {b}, {s})", "fmax({s}, {a}) + {b}", "{a} - {s}",
                      "{a} < {b} ? {s} : -{a}", "fabs({s}) + {a}"] if is_half else
                     ["{s} + {a}", "{s} - {a} + {b}", "({s} ^ {a}) & ~{b}", "add_sat({s}, {a})", "sub_sat({s}, {b})",
                      "max({s}, {a})", "rhadd({s}, {a})", "{s} + (uint){a} * {b}", "({a} >> 4) + ({b} & 15) + {s}",
                      "{a} < {b} ? {s} : {a}", "(uint){s} << 1 | {a} >> 7", "abs_diff({a}, {b}) + {s}"])
        template, is_shared = self.random.choice(templates), self.chance(0.4)

        def element(name, i):
            text = f"{name}[{f'turn * {count} + ' * bool(trips)}{i}]"
            return f"(half)({text} >> {lane.bits - 3})" if is_half else text

        updates = [statement(f"sum{i} = ", (template if self.chance(0.9) else self.random.choice(templates)).format(
            s=f"sum{i}", a=element("left", i), b=element("right", 0 if is_shared else i)), ";") for i in range(count)]
        starts = [declaration(f"{datatype} sum{i} = ", self.floating(datatype, 16, 0) if is_half
                              else self.integer(datatype, 0), ";") for i in range(count)]
        spaces = self.window_spaces(must_be_writable=True)
        if spaces and self.chance(0.6):  # an addition of zero hides the sign of a zero
            stored = number("short") if is_half else lane
            ends = [declaration(f"{pointer_type(space := self.random.choice(spaces), stored)}to = ",
                                self.window(space, stored, 0), f" + {self.random.choice([0, 0, 1, 4])};"),
                    *(statement(f"to[{i}] = ", f"as_short((half)(sum{i} + (half)1024))" if is_half else f"sum{i}", ";")
                      for i in range(count))]
        else:
            ends = [statement(observe(self.scope.hash, f"sum{i}", datatype)) for i in range(count)]
        return scoped(*(self.input_pointer(name, lane, count * (trips + 1)) for name in ("left", "right")), *starts,
                      *[self.repeated(trips, updates), "\n"] * bool(trips) or updates, *ends)

    def strided_rows(self, trips):
        """A matrix times a vector, whose unrolled rows have many addresses that the loop does not change."""
        lane, lanes = self.choices.integer_type(1, 4), self.random.choice([1, 1, 1, 2, 4])
        height, trips = self.random.choice([1, 2, 4, 12, 20, 32]), min(trips, self.random.choice([5, 11, 23]))
        most_stride = (INPUT_SIZE // lane.size // 2 - trips * lanes) // height
        datatype, count = number("uint", lanes), min(height, self.random.choice([1, 4, 32 // lanes]))
        starts, observations = self.sums(count, datatype)

        def load(pointer):
            return cast(datatype, f"vload{lanes}(turn, {pointer})" if lanes > 1 else f"({pointer})[turn]")

        updates = [statement(f"sum{i % count} = sum{i % count} * 3 + ", load(f"matrix + {i} * stride"), " * ",
                             load("vector"), ";") for i in range(height)]
        stride = self.random.choice([self.uniform_value(), self.integer(UINT, 0)])
        return scoped(declaration(f"{self.random.choice([INT, UINT])} stride = ", stride, f" % {most_stride + 1}u;"),
                      self.input_pointer("matrix", lane, height * most_stride + trips * lanes),
                      self.input_pointer("vector", lane, trips * lanes), *starts, self.repeated(trips, updates), "\n",
                      *observations)

    def vector_rows(self, trips):
        """Several vector loads and stores through one pointer that has only a lane's alignment."""
        pools = [(space, pool) for space, pools in self.scope.pools.items() for pool, steps in pools
                 if steps and space not in READ_ONLY_SPACES]
        if not pools:
            return None
        space, pool = self.random.choice(pools)
        datatype = self.choices.integer_type(self.random.choice([2, 3, 4, 4] + [8] * self.has("narrow")), 16)
        lane, lanes = number(datatype.base), datatype.lanes
        room = POOL_SIZE // lane.size
        count = min(self.random.randint(1, 4), (room - 1) // lanes, trips)
        start = self.random.choice([self.uniform_value(), self.integer(UINT, 0)])

        def store(row):
            loaded = f" ^ vload{lanes}({self.random.choice([row, self.random.randrange(count)])}, to)"
            return statement(call(f"vstore{lanes}", Node(self.integer(datatype, 1), loaded * self.chance(0.5)), row,
                                  "to"), ";")

        return scoped(declaration(f"{pointer_type(space, lane)}to = ({pointer_type(space, lane)}){pool} + ", start,
                                  f" % {room - count * lanes + 1}u;"),
                      *[self.repeated(count, [store("turn")]), "\n"] * self.chance(0.3)
                      or [store(str(row)) for row in range(count)])

    def segment(self, trips):
        """Sums a stretch of the input that each work-item starts where it likes, as in a sparse matrix."""
        starts, observations = self.sums(2)
        lane, trips = self.choices.integer_type(1, 4), min(trips, 13)
        element = f"(uint)(({pointer_type('input', lane)})input)[turn]"
        update = self.random.choice([f"sum1 ^= {element} << (turn & 7);", "sum1 += sum0;", "sum1 = turn;", ""])
        return scoped(declaration("int segment_start = ", self.integer(UINT, 0), " % 37u;"),
                      declaration("int segment_end = segment_start + ", self.integer(UINT, 0), f" % {trips + 1}u;"),
                      *starts,
                      "for (int turn = segment_start; turn < segment_end; turn++) "
                      f"{{ sum0 = sum0 * 3 + {element}; {update} }}\n",
                      *observations)

    def fixed_point(self, _trips):
        """Scales words by rounded 64-bit products, in the spellings of quantised networks, and some near misses."""
        word, wide = (number(base, lanes) for lanes in [self.random.choice([1, 1, 2, 4])] for base in ("int", "long"))
        shift = self.random.choice([31, 31, 31, 16, 17, 24, 32, 33])
        half = (1 << shift - 1) + self.random.choice([0] * 8 + [1, 1 << 17])
        factor = self.random.choice([self.integer(word, 1), f"({word})({self.random.randrange(-2**31 + 1, 2**31)})"])
        scaled = self.random.choice([f"product >> {shift}", f"(product + {half}L) >> {shift}",
                                     f"(product + (product {self.random.choice(['>=', '>=', '>', '<'])} 0L ?"
                                     f" ({wide}){half}L : ({wide})(1 - {half}L))) / {1 << shift}L"])
        product = [cast(wide, self.integer(word, 1)), " * ", cast(wide, factor)]
        return scoped(declaration(f"{wide} product = ", *product, ";"),
                      statement(observe(self.scope.hash, cast(word, f"({scaled})"), word)))

    def half_storage(self, _trips):
        """Rounds floats into a window as halves, and reads them back. None is zero or subnormal, or overflows."""
        spaces = self.window_spaces(must_be_writable=True)
        if not spaces:
            return None
        space, datatype = self.random.choice(spaces), number("float", self.random.choice([1, 1, 2, 3, 4, 8]))
        width, bits = suffix(datatype.lanes), datatype.unsigned()
        pointer = pointer_type(space, number("ushort")).replace("any_ushort", "half")
        return scoped(declaration(f"{pointer}to = ({pointer})", self.window(space, UINT, 0),
                                  " + (", self.index(8, 0), ");"),
                      f"vstore_half{width}{self.random.choice(ROUNDINGS[2:] + ['_rte'])}(",
                      self.floating(datatype, 1 << 15, 1), " + 0.25f, 0, to);\n",
                      statement(observe(self.scope.hash, f"as_{bits}(vload_half{width}(0, to))", bits)))
