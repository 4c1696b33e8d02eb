"""OpenCL C's data types, with their layout and random values."""

import struct
from dataclasses import dataclass
from functools import cache

INTEGERS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"]
BITS = dict(char=8, short=16, int=32, long=64, half=16, float=32)
# Floats only ever hold whole numbers up to these. Arithmetic is then exact, however a device rounds or fuses.
EXACT_UP_TO = dict(half=1 << 10, float=1 << 22)


class Number:
    """A scalar or vector type. Get one from number(), so that equal types are one object."""

    def __init__(self, base, lanes):
        self.base, self.lanes = base, lanes
        self.name = base + str(lanes) * (lanes > 1)
        self.bits = BITS[base.removeprefix("u")]
        self.is_float = base in EXACT_UP_TO
        self.is_signed = not base.startswith("u")
        self.size = self.alignment = self.bits // 8 * (4 if lanes == 3 else lanes)

    def __str__(self):
        return self.name

    def with_base(self, base):
        return number(base, self.lanes)

    def signed(self):
        return self.with_base(INTEGERS[2 * (self.bits.bit_length() - 4)])

    def unsigned(self):
        return self.with_base("u" + self.signed().base)

    def declare(self, name):
        return f"{self} {name}"

    def random_lane(self, random):
        if self.is_float:
            return random.randint(-8, 8)
        power = 1 << random.randrange(self.bits)
        value = random.choice([random.getrandbits(self.bits), random.getrandbits(self.bits), random.randrange(40),
                               -random.randrange(9), power, power - 1, (1 << self.bits - 1) - random.randrange(2)])
        return value % (1 << self.bits)

    def spell_lane(self, value):
        if self.is_float:
            return f"({self.base}){value}.0f"
        return f"{value:#x}u" if self.base == "uint" else f"({self.base}){value:#x}{'ul' if self.bits == 64 else 'u'}"

    def random_value(self, random):
        """Returns its source text and its bytes."""
        values = [self.random_lane(random) for _ in range(self.lanes)]
        code = ("e" if self.bits == 16 else "f") if self.is_float else {8: "B", 16: "H", 32: "I", 64: "Q"}[self.bits]
        text = ", ".join(map(self.spell_lane, values))
        return (f"({self})({text})" if self.lanes > 1 else text,
                struct.pack(f"<{self.lanes}{code}", *values).ljust(self.size, b"\0"))


@cache
def number(base, lanes=1):
    return Number(base, lanes)


INT, UINT, ULONG = number("int"), number("uint"), number("ulong")


@dataclass(frozen=True)
class Array:
    element: object
    count: int

    @property
    def size(self):
        return self.element.size * self.count

    @property
    def alignment(self):
        return self.element.alignment

    def declare(self, name):
        return self.element.declare(f"{name}[{self.count}]")

    def random_value(self, random):
        texts, data = zip(*(self.element.random_value(random) for _ in range(self.count)))
        return "{" + ", ".join(texts) + "}", b"".join(data)


class Record:
    """A struct or union, whose fields are f0, f1 and so on. A union's fields are the same size, with no padding."""

    def __init__(self, name, fields, is_union=False, is_packed=False):
        self.name, self.fields, self.is_union, self.is_packed = name, fields, is_union, is_packed
        self.alignment = 1 if is_packed else max(field.alignment for field in fields)
        self.offsets, end = [], 0
        for field in fields[:1] if is_union else fields:
            self.offsets.append(end if is_packed else end + -end % field.alignment)
            end = self.offsets[-1] + field.size
        self.size = end + -end % self.alignment

    def __str__(self):
        return self.name

    def declare(self, name):
        return f"{self} {name}"

    def definition(self):
        fields = " ".join(field.declare(f"f{i}") + ";" for i, field in enumerate(self.fields))
        keyword = "union" if self.is_union else "struct __attribute__((packed))" if self.is_packed else "struct"
        return f"typedef {keyword} {{ {fields} }} {self};"

    def random_value(self, random):
        texts, data = [], b""
        for field, offset in zip(self.fields, self.offsets):
            text, field_data = field.random_value(random)
            texts.append(text)
            data = data.ljust(offset, b"\0") + field_data
        return "{" + ", ".join(texts) + "}", data.ljust(self.size, b"\0")


def leaves(text, datatype):
    """The source text and type of every number inside an object."""
    if isinstance(datatype, Number):
        yield text, datatype
    elif isinstance(datatype, Array):
        for i in range(datatype.count):
            yield from leaves(f"{text}[{i}]", datatype.element)
    else:
        for i in range(len(datatype.offsets)):
            yield from leaves(f"{text}.f{i}", datatype.fields[i])
