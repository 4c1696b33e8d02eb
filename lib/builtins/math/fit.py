#!/usr/bin/python3
"""Prints the coefficients of the math library's polynomials, from the constant term up, with their largest error."""
import math
from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Function = Callable[[Array], Array]


def minimax(basis: Array, target: Array) -> Array:
    """Lawson's method: least squares, with ever more weight on the points that are furthest out."""
    weights = np.ones(len(target))
    for _ in range(300):
        root = np.sqrt(weights)
        solution = np.linalg.lstsq(basis * root[:, None], target * root, rcond=None)[0]
        weights *= np.abs(basis @ solution - target) + 1e-30
        weights /= weights.sum()
    return solution


def fit(name: str, count: int, low: float, high: float, function: Function, weight: Function) -> None:
    """Minimises weight * (polynomial - function). Each coefficient is rounded to float before the rest are fitted."""
    x = (low + high) / 2 + (high - low) / 2 * np.cos(np.pi * (np.arange(600) + 0.5) / 600)
    basis = np.vander(x, count, increasing=True) * weight(x)[:, None]
    rest = function(x) * weight(x)
    terms = []
    for i in range(count):
        terms.append(np.float32(minimax(basis[:, i:], rest)[0]))
        rest -= basis[:, i] * float(terms[-1])
    print(f"{name} (error {np.abs(rest).max() * 2**24:.2f} * 2^-24): " + ", ".join(f"{term!s}f" for term in terms))


def fit_odd(name: str, count: int, high: float, function: Function, slope: float = 1) -> None:
    """Fits function(x) = slope * x + x^3 P(x^2), for the least relative error."""
    fit(name, count, 1e-6, high**2, lambda z: (function(z**0.5) / z**0.5 - slope) / z,
        lambda z: z**1.5 / function(z**0.5))


def ulps_of(value: Array) -> Array:
    """The weight that counts errors in units of the last place of `value`."""
    return np.ldexp(1.0, -np.frexp(value)[1])


def main() -> None:
    erf, erfc = np.vectorize(math.erf), np.vectorize(math.erfc)
    scaled_erfc = np.vectorize(lambda x: math.erfc(x) * math.exp(x * x))
    reach = math.log(2) / 2 + 1e-4
    fit("exp", 4, -reach, reach, lambda x: (np.expm1(x) - x) / x**2, lambda x: x**2 * ulps_of(np.exp(x)))
    fit("expm1", 5, -reach, reach, lambda x: (np.expm1(x) - x) / x**2, lambda x: x**2 / np.expm1(x))
    fit("exp2", 5, -0.5001, 0.5001, lambda x: np.expm1(x * math.log(2)) / x, lambda x: x * ulps_of(2**x))
    fit_odd("sinh", 3, 1, np.sinh)
    fit("log", 8, 0.5**0.5 - 1, 2**0.5 - 1, lambda x: (np.log1p(x) - x) / x**2, lambda x: x**2 / np.log1p(x))
    fit_odd("log2 for pow", 3, 0.1716, lambda s: 2 * np.arctanh(s) / math.log(2), 2 / math.log(2))
    quarter = math.pi / 4 + 0.01
    fit_odd("sin", 3, quarter, np.sin)
    fit("cos", 4, 1e-6, quarter**2, lambda z: (np.cos(z**0.5) - 1) / z, lambda z: z / np.cos(z**0.5))
    fit_odd("tan", 6, quarter, np.tan)
    fit_odd("asin", 5, 0.5, np.arcsin)
    fit_odd("atan", 8, 1, np.arctan)
    fit("erf", 5, 1e-6, 0.75**2, lambda z: erf(z**0.5) / z**0.5, lambda z: z**0.5 / erf(z**0.5))
    fit("log2 of erfc", 6, 0.75, 4, lambda x: np.log2(erfc(x)), lambda x: erfc(x) * math.log(2))
    fit("erfc", 9, 2 / 12.1, 1, lambda t: scaled_erfc(2 / t - 2) / t, lambda t: t / scaled_erfc(2 / t - 2))


if __name__ == "__main__":
    main()
