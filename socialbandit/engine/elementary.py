"""Elementary functions on `Lanes`, accurate to rounding. The C library's take only one lane."""

import math

from socialbandit.engine._jit.pipelines import compiled
from socialbandit.engine.lanes import Lanes
from socialbandit.engine.primitives import (
    binary_exponent,
    floor,
    fma,
    in_any_run,
    maximum,
    minimum,
    polynomial,
    power_of_two,
    where,
)

LN2, SQRT2 = math.log(2), math.sqrt(2)
LN2_HEAD = 0.693145751953125  # so short that its whole multiples are exact
LN2_TAIL = 1.4286068203094172e-06
HALF_LN_2PI = math.log(2 * math.pi) / 2
ROUGH_EXP_ERROR = 1e-4
SMALL_STIRLING_ERRORS = tuple(
    math.lgamma(z) - (z - 0.5) * math.log(z) + z - HALF_LN_2PI for z in range(1, 9)
)

_power_of_two_series = polynomial([LN2**k / math.factorial(k) for k in range(6)])
_exp_series = polynomial([1 / math.factorial(k) for k in range(14)])
_atanh_series = polynomial([2 / (2 * k + 1) for k in range(10)])
_sine_series = polynomial([(-1) ** k / math.factorial(2 * k + 1) for k in range(11)])
_cosine_series = polynomial([(-1) ** k / math.factorial(2 * k) for k in range(11)])
_stirling_series = polynomial([1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360])


@compiled
def exp(x: Lanes) -> Lanes:
    """`e**x`, flushed to 0 below about -709 and capped at `e**709`."""
    x = minimum(maximum(x, -709.0), 709.0)
    twos = floor(fma(x, 1 / LN2, 0.5))
    return _exp_series(fma(twos, -LN2_TAIL, fma(twos, -LN2_HEAD, x))) * power_of_two(twos)


@compiled
def exp_from_above(x: Lanes) -> Lanes:
    """A quick bound for screening: between `e**x` and `1 + ROUGH_EXP_ERROR` times that.

    Below -700 it gives the value there. `x` must be below 700.
    """
    twos = maximum(x, -700.0) * (1 / LN2) + 0.9 * ROUGH_EXP_ERROR / LN2
    whole = floor(twos)
    return _power_of_two_series(twos - whole) * power_of_two(whole)


@compiled
def crude_exp(x: Lanes) -> Lanes:
    """`exp_from_above` in four instructions, and up to 7% too large."""
    return power_of_two(fma(maximum(x, -700.0), 1 / LN2, 1e-5))


@compiled
def log(x: Lanes) -> Lanes:
    """`ln x` for a finite `x > 0`. At 0 it is about -711, so `0 * log(0)` is 0."""
    twos = binary_exponent(x * SQRT2)
    near_one = x * power_of_two(-twos)
    ratio = (near_one - 1) / (near_one + 1)
    return fma(twos, LN2, ratio * _atanh_series(ratio * ratio))


@compiled
def log1p(x: Lanes) -> Lanes:
    """`ln(1 + x)` for `x > -1`, accurate for tiny `x`."""
    rounded = 1 + x
    return log(rounded) + (x - (rounded - 1)) / rounded


@compiled
def sine_and_cosine(angle: Lanes) -> tuple[Lanes, Lanes]:
    """For an angle between -pi/2 and pi/2."""
    return angle * _sine_series(angle * angle), _cosine_series(angle * angle)


@compiled
def stirling_error(z: Lanes) -> Lanes:
    """`ln Gamma(z)` less Stirling's `(z - 1/2) ln z - z + ln(2 pi) / 2`, for a whole `z >= 1`."""
    inverse = 1 / z
    error = inverse * _stirling_series(inverse * inverse)
    for k in range(len(SMALL_STIRLING_ERRORS)):
        error = where(z == k + 1, SMALL_STIRLING_ERRORS[k], error)
    return error


@compiled
def geometric_mix(share: Lanes, at_zero: float, at_one: float, log_ratio: float) -> Lanes:
    """`at_zero**(1 - share) * at_one**share`, given `log_ratio = ln(at_one / at_zero)`."""
    mix = where(share > 0, at_one, at_zero)
    between = fma(-share, share, share) > 0  # two comparisons would compile to a branch on `share`
    if in_any_run(between):
        mix = where(between, at_one * exp((share - 1) * log_ratio), mix)
    return mix
