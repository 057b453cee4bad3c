"""The functions on `Lanes` that are one or two machine instructions. Plain numbers work too.

Compiled code uses the instructions of the same name. Each body here is what Python does instead,
for one run, with the same result.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from socialbandit.engine._jit.instructions import MANTISSA_BITS, WHOLE_BITS, horner, primitive
from socialbandit.engine._jit.machine import FUSES
from socialbandit.engine.lanes import Bits, Lanes, Mask


def _number(x: Any) -> float:
    """NumPy's, which like compiled code divides by 0, and whose comparisons `~` negates."""
    return np.float64(x)


@primitive
def where(condition: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
    """Each run's own branch."""
    return _number(if_true if condition else if_false)


@primitive
def where_bits(condition: Mask, if_true: Bits, if_false: Bits) -> Bits:
    return if_true if condition else if_false


@primitive
def in_any_run(condition: Mask) -> bool:
    """Whether the condition holds in some run: the way to skip rare work, or to end a loop."""
    return bool(condition)


@primitive
def sum_over_runs(values: Lanes) -> float:
    return _number(values)


@primitive
def minimum(left: Lanes, right: Lanes) -> Lanes:
    return where(left < right, left, right)


@primitive
def maximum(left: Lanes, right: Lanes) -> Lanes:
    return where(left > right, left, right)


@primitive
def running_maximum(so_far: Lanes, value: Lanes) -> Lanes:
    """`maximum` for numbers that are not NaN. LLVM may then take a loop of them in any order."""
    return maximum(value, so_far)


@primitive
def running_sum(so_far: Lanes, whole: Lanes) -> Lanes:
    """Add a whole number. These add exactly, so LLVM may take a loop of them in any order."""
    return so_far + whole


@primitive
def absolute(x: Lanes) -> Lanes:
    return abs(_number(x))


@primitive
def sqrt(x: Lanes) -> Lanes:
    return np.sqrt(_number(x))


@primitive
def floor(x: Lanes) -> Lanes:
    return np.floor(_number(x))


@primitive
def fma(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """`x * y + z`, in one instruction."""
    rounded_twice = _number(x) * _number(y) + _number(z)
    if not (FUSES and math.isfinite(rounded_twice)):
        return rounded_twice
    (a, b), (c, d), (e, f) = (_number(each).as_integer_ratio() for each in (x, y, z))
    return _number((a * c * f + e * b * d) / (b * d * f))


@primitive
def power_of_two(exponent: Lanes) -> Lanes:
    """`2 ** exponent` for a whole exponent up to 1023, and linear between them; -1023 gives 0."""
    biased = np.float64(_number(exponent) + (2.0**WHOLE_BITS + 1023)).view(np.uint64)
    return _number((biased << WHOLE_BITS).view(np.float64))


@primitive
def binary_exponent(x: Lanes) -> Lanes:
    """`floor(log2(x))` for a positive `x`, and -1023 for 0."""
    return _number(np.float64(_number(x)).view(np.uint64) >> MANTISSA_BITS) - 1023


@primitive
def to_bits(x: Lanes) -> Bits:
    """A whole number from 0 to 2**52, as a word that no other such number has."""
    word: Any = np.float64(_number(x) + 2.0**MANTISSA_BITS).view(np.uint64)
    return word


@primitive
def has_bit(x: Lanes, place: int) -> Mask:
    """Whether a whole number from 0 to 2**52 has this binary digit."""
    return np.bool_(to_bits(x) >> place & 1)  # type: ignore[operator, return-value]


@primitive
def to_unit_interval(word: Bits) -> Lanes:
    """The top 52 bits as the middle of one of 2**52 equal cells of (0, 1): never 0 or 1."""
    return (_number(word >> (64 - MANTISSA_BITS)) + 0.5) * 2.0**-MANTISSA_BITS


def polynomial(coefficients: Sequence[float]) -> Callable[[Lanes], Lanes]:
    """The function `x -> sum(c[k] * x**k)`."""

    def polynomial(x: Lanes) -> Lanes:
        return horner(coefficients, x, x * x, fma, _number)

    return primitive(polynomial, coefficients)
