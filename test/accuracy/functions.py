"""Every math builtin, with the error in ulps that the OpenCL C specification allows it. 0 is correct rounding."""
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import references as ref


@dataclass
class Function:
    name: str
    reference: Callable
    bound: float             # for float, and for double unless that is given
    half: float | None = 2   # None: the function exists only for float
    double: float | None = None
    parameters: str = "x"    # x: the type under test; n: int
    expression: str = ""     # if not just a call
    returns_int: bool = False
    same_type: bool = False  # the reference takes the arguments as they are, and not as long double
    any_zero: bool = False   # the sign of a zero result is free
    domain: tuple = ()       # the bound holds for arguments in this interval
    least_ulp: float = 0     # makes the bound absolute for small results
    options: str = ""

    def bound_for(self, kind):
        """None if there is no such overload."""
        if kind == "float" or self.half is None:
            return self.bound if kind == "float" else None
        return self.half if kind == "half" else self.bound if self.double is None else self.double

    def source(self):
        return self.expression or f"{self.name}({', '.join('xyz'[:len(self.parameters)])})"


def exact(name, reference, parameters="x", expression="", **rest):
    return Function(name, reference, 0, 0, parameters=parameters, expression=expression, **rest)


def float_only(name, reference, bound, **rest):
    return Function(name, reference, bound, None, **rest)


def rsqrt(x):
    return 1 / np.sqrt(x)


def exp10(x):
    return 10 ** x


STANDARD = [
    Function("x/y", np.divide, 2.5, 1, 0.5, "xx", "x / y"),
    Function("1/x", np.reciprocal, 2.5, 1, 0.5, "x", "1 / x"),
    Function("x/3", lambda x: x / 3, 2.5, 1, 0.5, "x", "x / 3"),
    Function("x/sqrt(y)", lambda x, y: x / np.sqrt(y), 5.5, 2, 1.5, "xx", "x / sqrt(y)"),
    Function("acos", np.arccos, 4),
    Function("acosh", np.arccosh, 4),
    Function("acospi", lambda x: np.arccos(x) / ref.PI, 5),
    Function("asin", np.arcsin, 4),
    Function("asinh", np.arcsinh, 4),
    Function("asinpi", lambda x: np.arcsin(x) / ref.PI, 5),
    Function("atan", np.arctan, 5),
    Function("atan2", np.arctan2, 6, parameters="xx"),
    Function("atan2pi", lambda y, x: np.arctan2(y, x) / ref.PI, 6, parameters="xx"),
    Function("atanh", np.arctanh, 5),
    Function("atanpi", lambda x: np.arctan(x) / ref.PI, 5),
    Function("cbrt", np.cbrt, 2),
    Function("cos", np.cos, 4),
    Function("cosh", np.cosh, 4),
    Function("cospi", ref.cospi, 4),
    Function("erf", ref.from_libm("erf"), 16, 4),
    Function("erfc", ref.from_libm("erfc"), 16, 4),
    Function("exp", np.exp, 3),
    Function("exp10", exp10, 3),
    Function("exp2", np.exp2, 3),
    Function("expm1", np.expm1, 3),
    Function("hypot", np.hypot, 4, parameters="xx"),
    # The specification sets no bound for lgamma, which has zeros that no float can hit.
    Function("lgamma", ref.from_libm("lgamma"), 64, least_ulp=1, any_zero=True),
    Function("lgamma_r", ref.from_libm("lgamma"), 64, expression="lgamma_r(x, &count)", least_ulp=1, any_zero=True),
    Function("log", np.log, 3),
    Function("log10", np.log10, 3),
    Function("log1p", np.log1p, 2),
    Function("log2", np.log2, 3),
    Function("pow", np.power, 16, 4, parameters="xx"),
    Function("pow(x,3)", lambda x: x**3, 16, 4, expression="pow(x, (real)3)"),
    Function("pown", np.power, 16, 4, parameters="xn"),
    Function("pown(x,16)", lambda x: x**16, 16, 4, expression="pown(x, 16)"),
    Function("powr", ref.powr, 16, 4, parameters="xx"),
    Function("rootn", ref.rootn, 16, 4, parameters="xn"),
    Function("rsqrt", rsqrt, 2, 1),
    Function("sin", np.sin, 4),
    Function("sincos", np.sin, 4, expression="sincos(x, &spare)"),
    Function("sincos.cos", np.cos, 4, expression="(sincos(x, &spare), spare)"),
    Function("sinh", np.sinh, 4),
    Function("sinpi", ref.sinpi, 4),
    Function("sqrt", np.sqrt, 3, 1, 0.5),
    Function("tan", np.tan, 5),
    Function("tanh", np.tanh, 5),
    Function("tanpi", lambda x: ref.sinpi(x) / ref.cospi(x), 6),
    Function("tgamma", ref.from_libm("tgamma"), 16, 4),
]

EXACT = [
    exact("ceil", np.ceil),
    exact("copysign", np.copysign, "xx"),
    exact("fabs", np.abs),
    exact("fdim", lambda x, y: np.where(x <= y, 0, x - y), "xx", same_type=True),
    exact("floor", np.floor),
    exact("fma", ref.fma, "xxx", same_type=True),
    exact("fmax", np.fmax, "xx", any_zero=True),
    exact("fmin", np.fmin, "xx", any_zero=True),
    exact("fmod", np.fmod, "xx"),
    exact("fract", ref.fract, expression="fract(x, &spare)", same_type=True),
    exact("fract.floor", np.floor, expression="(fract(x, &spare), spare)"),
    exact("frexp", lambda x: np.frexp(x)[0], expression="frexp(x, &count)"),
    exact("frexp.exponent", lambda x: np.frexp(x)[1], expression="(frexp(x, &count), count)", returns_int=True),
    exact("ilogb", ref.ilogb, returns_int=True),
    exact("ldexp", lambda x, n: np.ldexp(x, np.clip(n, -5000, 5000).astype(np.int32)), "xn"),
    exact("lgamma_r.sign", ref.gamma_sign, expression="(lgamma_r(x, &count), count)", returns_int=True),
    exact("logb", ref.logb),
    exact("maxmag", ref.by_magnitude(np.greater, np.fmax), "xx", any_zero=True),
    exact("minmag", ref.by_magnitude(np.less, np.fmin), "xx", any_zero=True),
    exact("modf", lambda x: np.modf(x)[0], expression="modf(x, &spare)"),
    exact("modf.whole", np.trunc, expression="(modf(x, &spare), spare)"),
    exact("nan", lambda x: x * np.nan, expression="nan((word)5)"),
    exact("nextafter", lambda x, y: np.where(x == y, y, np.nextafter(x, y)), "xx", same_type=True),
    exact("remainder", lambda x, y: ref.remquo(x, y)[0], "xx"),
    exact("remquo", lambda x, y: ref.remquo(x, y)[0], "xx", "remquo(x, y, &count)"),
    exact("remquo.quotient", lambda x, y: ref.remquo(x, y)[1], "xx", "(remquo(x, y, &count), count)", returns_int=True),
    exact("rint", np.rint),
    exact("round", ref.round_away),
    exact("trunc", np.trunc),
]

CORRECT = "-cl-fp32-correctly-rounded-divide-sqrt"
OPTIONAL = [
    float_only("correct.x/y", np.divide, 0, parameters="xx", expression="x / y", options=CORRECT),
    float_only("correct.sqrt", np.sqrt, 0, expression="sqrt(x)", options=CORRECT),
    # mad has no bound. This one allows the product to be rounded.
    Function("mad", lambda x, y, z: x * y + z, 1.5, 1.5, parameters="xxx", domain=(0.01, 100)),
]

# name: reference, parameters, and for native_ and relaxed math the domain, bound and least ulp. The specification
# leaves native_ functions open, so they are held to the bounds of relaxed math, at the worst point of their domain.
ROUGH = {
    "cos": (np.cos, "x", (-np.pi, np.pi), 1, 2**-11),
    "sin": (np.sin, "x", (-np.pi, np.pi), 1, 2**-11),
    "tan": (np.tan, "x", (-1, 1), 5, 2**-11),
    "exp": (np.exp, "x", (-10, 10), 23, 0),
    "exp2": (np.exp2, "x", (-10, 10), 23, 0),
    "exp10": (exp10, "x", (-10, 10), 69, 0),
    "log": (np.log, "x", (2**-100, 2**100), 3, 2**-21 / 3),
    "log2": (np.log2, "x", (2**-100, 2**100), 3, 2**-21 / 3),
    "log10": (np.log10, "x", (2**-100, 2**100), 3, 2**-21 / 3),
    "powr": (ref.powr, "xx", (2**-6, 16), 8192, 0),
    "divide": (np.divide, "xx", (2**-62, 2**62), 2.5, 0),
    "recip": (np.reciprocal, "x", (2**-126, 2**126), 2.5, 0),
    "rsqrt": (rsqrt, "x", (2**-126, 2**126), 2, 0),
    "sqrt": (np.sqrt, "x", (2**-126, 2**126), 3, 0),
}


def rough_functions():
    for name, (reference, parameters, domain, bound, least_ulp) in ROUGH.items():
        yield float_only(f"half_{name}", reference, 8192, parameters=parameters,
                         domain=(-2**16, 2**16) if name in ("sin", "cos", "tan") else ())
        rest = {"parameters": parameters, "domain": domain, "least_ulp": least_ulp, "any_zero": True}
        yield float_only(f"native_{name}", reference, bound, **rest)
        expression = {"divide": "x / y", "recip": "1 / x", "powr": "pow(x, y)"}.get(name, f"{name}(x)")
        yield float_only(f"relaxed.{name}", reference, bound, expression=expression, options="-cl-fast-relaxed-math",
                         **rest)


FUNCTIONS = STANDARD + EXACT + OPTIONAL + list(rough_functions())
