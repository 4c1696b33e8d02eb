# Runs single instructions on special and random values, against references in exact arithmetic. It covers what compiled
# tests reach rarely: directed rounding, saturation, packed lanes, flushing and cross-lane operations.
# RUN: %python %s %t

import math
import re
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parent / "Inputs"))
from assembly import BINARY, FOLDER, assemble, call  # noqa: E402

COUNT = 192
np.seterr(all="ignore")
generator = np.random.default_rng(1)
f32, f16, u32, i32, u16, i16, u8, i8 = (np.float32, np.float16, np.uint32, np.int32, np.uint16, np.int16, np.uint8,
                                        np.int8)


def values(dtype, finite=False):
    """COUNT words of this type: a third special, the rest random."""
    count = COUNT * 4 // np.dtype(dtype).itemsize
    if np.dtype(dtype).kind == "f":
        info = np.finfo(dtype)
        special = [1, 0.5, 1.5, 2.5, info.max, info.tiny, info.tiny / 4, 1 + info.eps]
        special += [] if finite else [0, np.inf, np.nan]
        special += [-x for x in special]
        plain = generator.normal(size=count) * 2.0 ** generator.integers(-12, 12, count) + info.tiny
    else:
        info = np.iinfo(dtype)
        special = [0, 1, info.min, info.max, info.max // 2 + 1, info.max - 1]
        plain = generator.integers(info.min, info.max, count)
    return np.where(generator.random(count) < 1 / 3, generator.choice(special, count), plain).astype(dtype)


def round_exactly(exact, dtype, mode):
    nearest = dtype(float(exact))
    candidates = [np.nextafter(nearest, dtype(-np.inf)), nearest, np.nextafter(nearest, dtype(np.inf))]
    limit = Fraction(2) ** int(np.finfo(dtype).maxexp)

    def worth(x):
        return Fraction(float(x)) if np.isfinite(x) else limit * (1 if x > 0 else -1)

    exact = min(max(exact, -limit + Fraction(1, 2)), limit - Fraction(1, 2))
    below = max((x for x in candidates if worth(x) <= exact), key=worth)
    above = min((x for x in candidates if worth(x) >= exact), key=worth)
    if mode == "":
        result = min(below, above, key=lambda x: (abs(worth(x) - exact), x.tobytes()[0] & 1))
    else:
        result = above if mode == ".rtp" or (mode == ".rtz" and exact < 0) else below
    return result if result else dtype(-0.0 if exact < 0 or (exact == 0 and mode == ".rtn") else 0.0)


def rounded(function, dtype, mode):
    return lambda *arrays: np.array([round_exactly(function(*(Fraction(x.item()) for x in row)), dtype, mode)
                                     for row in zip(*arrays)], dtype)


def saturated(exact, dtype):
    return np.clip(np.nan_to_num(exact.astype(np.float64)), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)


def flushed(x):
    return np.where(abs(x) < np.finfo(x.dtype).tiny, np.copysign(0, x), x).astype(x.dtype)


def wide(x):
    return x.astype(np.int64)


def by_warp(x):
    return x.reshape(-1, 8)


cases = []


def case(instruction, inputs, reference, header=""):
    """The instruction's sources are r0, r1 and r2; an input is an array, or a type to draw values from."""
    inputs = [x if isinstance(x, np.ndarray) else values(x) for x in inputs]
    cases.append((instruction, header, inputs, np.ascontiguousarray(reference(*inputs)).ravel()))


for mode, to_integer in [("", np.rint), (".rtp", np.ceil), (".rtn", np.floor), (".rtz", np.trunc)]:
    for name, dtype in [("f32", f32), ("v2f16", f16)]:
        a, b, c = (values(dtype, finite=True) for _ in range(3))
        case(f"*FMA.{name}{mode} r0, r1, r2", [a, b, c], rounded(lambda x, y, z: x * y + z, dtype, mode))
        case(f"+FADD.{name}{mode} r0, r1.neg", [a, b], rounded(lambda x, y: x - y, dtype, mode))
        case(f"+FROUND.{name}{mode} r0", [dtype], to_integer)
    exponents = generator.integers(-170, 170, COUNT).astype(i32)
    case(f"+LDEXP.f32{mode} r0, r1", [values(f32, True), exponents], rounded(lambda x, n: x * 2 ** n, f32, mode))
    case(f"*V2F32_TO_V2F16{mode} r0, r1", [values(f32, True), values(f32, True)],
         lambda x, y: rounded(Fraction, f16, mode)(np.stack([x, y], 1).ravel()))
    for letter, word, half in [("S", i32, i16), ("U", u32, u16)]:
        case(f"+F32_TO_{letter}32{mode} r0", [f32], lambda x: saturated(to_integer(x), word))
        case(f"+V2F16_TO_V2{letter}16{mode} r0", [f16], lambda x: saturated(to_integer(x), half))
        case(f"+{letter}32_TO_F32{mode} r0", [values(word) | word(1)], rounded(Fraction, f32, mode))
        case(f"+V2{letter}16_TO_V2F16{mode} r0", [values(half) | half(1)], rounded(Fraction, f16, mode))

for name, dtype in [("s32", i32), ("u32", u32), ("v2s16", i16), ("v2u16", u16), ("v4s8", i8), ("v4u8", u8)]:
    bits, plain = np.iinfo(dtype).bits, re.sub("[su]", "i", name)
    case(f"+IADD.{name}.sat r0, r1", [dtype] * 2, lambda x, y: saturated(wide(x) + y, dtype))
    case(f"+ISUB.{name}.sat r0, r1", [dtype] * 2, lambda x, y: saturated(wide(x) - y, dtype))
    case(f"+HADD.{name}.rtp r0, r1", [dtype] * 2, lambda x, y: (wide(x) + y + 1 >> 1).astype(dtype))
    case(f"+ICMP.{name}.le.m1 r0, r1", [dtype] * 2, lambda x, y: np.where(x <= y, -1, 0).astype(dtype))
    if "s" in name:
        case(f"*ARSHIFT.{plain} r0, 0, r1", [dtype] * 2, lambda x, n: x >> (n & bits - 1))
        case(f"+MUX.{plain}.neg r0, r1, r2", [dtype] * 3, lambda x, y, z: np.where(z < 0, x, y))
    else:
        case(f"*RSHIFT_AND.{plain}.not r0, r1.not, r2", [dtype] * 3, lambda x, y, n: ~(x >> (n & bits - 1) & ~y))
        case(f"*CLZ.{name} r0", [dtype], lambda x: np.array([bits - int(v).bit_length() for v in x], dtype))

case("+IADD.s32 r0, r1.b2", [i32, i8], lambda x, y: x + y[2::4])
case("+ISUB.u32 r0, r1.h1", [u32, u16], lambda x, y: x - y[1::2])
case("*IMUL.i32.sext r0, r1.h1", [i32, i16], lambda x, y: x * y[1::2])
case("*IDP.v4i8.sext0 r0, r1", [i8, u8], lambda x, y: (wide(x) * y).reshape(-1, 4).sum(1).astype(i32))
case("+V2S8_TO_V2F16 r0.b30", [i8], lambda x: x.reshape(-1, 4)[:, [3, 0]].astype(f16))
case("+SWZ.v4i8 r0.b1032", [u8], lambda x: x.reshape(-1, 4)[:, [1, 0, 3, 2]])
case("*MKVEC.v2i16 r0.h1, r1.h0", [u16] * 2, lambda x, y: np.stack([x[1::2], y[::2]], 1))
case("*FADD.f32 r0.h1.abs.neg, r1", [f16, f32], lambda x, y: y - abs(x[1::2]))
case("*FADD.f32.clamp_m1_1 r0, r1", [f32] * 2, lambda x, y: np.fmin(np.fmax(x + y, f32(-1)), f32(1)))
case("*FMA.f32 r0, r1, 0.neg", [f32] * 2, lambda x, y: flushed(flushed(x) * flushed(y)), header="flush=2")
case("*FCMP.v2f16.lt.f1 r0, r1.abs", [f16] * 2, lambda x, y: (x < abs(y)).astype(f16))
case("+FCMP.f32.ne r0, r1.neg", [f32] * 2, lambda x, y: (x != -y).astype(u32))
case("*CSEL.f32.ne r0, r1, r2, 7", [f32, f32, u32], lambda x, y, z: np.where(x != y, z, u32(7)))
case("+FMIN.f32 r0, r1", [f32] * 2, lambda x, y: np.where(x == y, np.where(np.signbit(x), x, y), np.fmin(x, y)))
case("+FREXPM.f32 r0", [f32], lambda x: np.frexp(x)[0])
case("+FREXPE.f32 r0.neg", [values(f32, True)], lambda x: -np.frexp(x)[1].astype(i32))
case("+FRCP.f32 r0", [f32], lambda x: f32(1) / x)
case("+FSIN_TABLE.u6 r0", [values(u32) | u32(1)], lambda x: np.array([math.sin(v % 64 * math.pi / 32) for v in x], f32))
case("+MOV.i32 lane_id", [], lambda: np.arange(COUNT, dtype=u32) % 8)
case("+CLPER.i32.subgroup8 r0, r1", [u32, values(u32) & u32(7)],
     lambda x, n: np.take_along_axis(by_warp(x), by_warp(wide(n)), 1))
case("+CLPER.i32.xor.subgroup4 r0, 1", [u32], lambda x: x.reshape(-1, 2)[:, ::-1])
case("+WMASK.subgroup8 r0, #0", [u32], lambda x: np.repeat((by_warp(x) != 0) @ (1 << np.arange(8)), 8).astype(u32))

source, launches = "", []
for number, (instruction, header, inputs, _) in enumerate(cases):
    operation, sources = instruction.split(" ", 1)
    source += f"""
        .kernel case{number}; .preload r60; .argument global 4 rows int4*; .uniform u0.w0 argument 0
        load: wait=0; *LSHIFT_OR.i32 t0, r60, 0, 4; +NOP; +IADD.s32 r4, t0, u0.w0; +LOAD.i96 t1, 0, @r0
        store: {header}; {operation} r3, {sources}; *NOP; +STORE.i128 r4, 0, @r0"""
    rows = np.zeros((COUNT, 4), u32)
    for column, array in enumerate(inputs):
        rows[:, column] = array.view(u32)
    rows.tofile(FOLDER / str(number))
    launches += ["--then", "--kernel", f"case{number}", "--global", COUNT, f"inout:{FOLDER / str(number)}"]
error = assemble(source) or call("aclrun", BINARY, *launches[1:])
assert not error, error

failures = []
for number, (instruction, _, inputs, expected) in enumerate(cases):
    actual = np.fromfile(FOLDER / str(number), u32)[3::4].copy().view(expected.dtype)
    pattern = f"u{expected.itemsize}"
    wrong = (actual.view(pattern) != expected.view(pattern)) & ~((actual != actual) & (expected != expected))
    for i in np.flatnonzero(wrong)[:1]:
        failures.append(f"{instruction}: element {i} is {actual[i]!r}, not {expected[i]!r}")
assert not failures, "\n".join(failures)
