"""Binomial draws that are exact in law for any number of trials, at a cost that stays bounded."""

import numpy as np

from socialbandit.engine._jit.pipelines import compiled
from socialbandit.engine.elementary import (
    ROUGH_EXP_ERROR,
    exp,
    exp_from_above,
    log,
    log1p,
    stirling_error,
)
from socialbandit.engine.lanes import Bits, Lanes, Mask
from socialbandit.engine.primitives import (
    absolute,
    floor,
    fma,
    has_bit,
    in_any_run,
    minimum,
    sqrt,
    where,
)
from socialbandit.engine.streams import uniform

LARGEST_MEAN_TO_INVERT = 64.0
# Rounding can leave a uniform above the whole tail, so the search also ends where the tail has
# run out. No count below the mode is this unlikely.
NEGLIGIBLE_MASS = 1e-45
RECIPROCALS = 1 / np.arange(300.0).clip(1)  # for every count that is likelier than that
BITS_TO_SQUARE = 10


@compiled
def binomial(key: Bits, trials: Lanes, chance: Lanes) -> Lanes:
    """Successes in `trials` tries, each with probability `chance`."""
    p = minimum(chance, 1 - chance)
    is_large = trials * p > LARGEST_MEAN_TO_INVERT
    is_small = (trials * p > 0) & ~is_large
    count = 0 * trials
    if in_any_run(is_small):
        count = _by_inversion(uniform(key, 0), where(is_small, trials, 0), p)
    if in_any_run(is_large):
        count = where(is_large, _by_rejection(key, trials, p, is_large), count)
    return where(chance > 0.5, trials - count, count)


@compiled
def _chance_of_none(n: Lanes, p: Lanes) -> Lanes:
    """`(1 - p)**n`. For a small `n`, squaring is quicker than a logarithm, and as accurate."""
    power, square = 1.0, 1 - p
    for place in range(BITS_TO_SQUARE):
        power, square = where(has_bit(n, place), power * square, power), square * square
    if in_any_run(n >= 2**BITS_TO_SQUARE):
        power = where(n >= 2**BITS_TO_SQUARE, exp(n * log1p(-p)), power)
    return power


@compiled
def _by_inversion(u: Lanes, n: Lanes, p: Lanes) -> Lanes:
    odds, mass = p / (1 - p), _chance_of_none(n, p)
    growth = (n + 1) * odds
    count, k = 0 * n, 0
    u -= mass
    while in_any_run(u > 0):
        for _ in range(4):  # a branch for every term would often be mispredicted
            k += 1
            count = where(u > 0, k, count)
            mass *= fma(growth, RECIPROCALS[k], -odds)
            u -= mass
        u = where(mass > NEGLIGIBLE_MASS, u, -1)
    return minimum(count, n)


@compiled
def _by_rejection(key: Bits, n: Lanes, p: Lanes, wanted: Mask) -> Lanes:
    """BTRS (Hörmann, "The generation of binomial random variates", 1993), for `p <= 1/2`.

    Its test compares with `ln f(k)/f(mode)`, the sum over `i` of `ln(1 - x/d) - ln(1 + x/c)` at
    `x = i - c`, where `c = (n + 1) p` and `d = n + 1 - c`. Three terms of Taylor's series sum in
    closed form, and leave an error below `(|x|**5 + 1) / (5 c**4)` while `|x| <= c/2`. Only a
    proposal that falls within that error of the boundary needs the full test.
    """
    spread = sqrt(n * p * (1 - p))
    b = 1.15 + 2.53 * spread
    a = -0.0873 + 0.0248 * b + 0.01 * p
    height = (2.83 + 5.1 / b) * spread
    c = (n + 1) * p
    mode, centre, per_c, per_d = floor(c), n * p + 0.5, 1 / c, 1 / (n + 1 - c)
    cubic = (per_c * per_c - per_d * per_d) * (1 / 6)
    quartic = (per_c * per_c * per_c + per_d * per_d * per_d) * (-1 / 12)
    terms = (-0.25 * cubic, -0.5 * (per_c + per_d + quartic), cubic, quartic)
    constant, tolerance = -_series(mode - c + 0.5, terms), per_c * per_c * (per_c * per_c) * 0.2
    count, pending, draws = mode, wanted, 0
    while in_any_run(pending):
        u = uniform(key, draws) - 0.5
        steepness = 1 / (0.5 - absolute(u))
        k = floor(fma(fma(2 * a, steepness, b), u, centre))
        level, hat = uniform(key, draws + 1) * height, fma(a * steepness, steepness, b)
        x = k - c + 0.5
        series = _series(x, terms) + constant
        error = fma(x * x * tolerance, x * x * absolute(x), tolerance)
        # Further out, log-concavity keeps ln f(k)/f(mode) below -|x|/6.
        is_near = absolute(x) <= 0.5 * c
        most = hat * exp_from_above(where(is_near, series + error, absolute(x) * (-1 / 6)))
        accepted = pending & is_near & (level <= most * fma(error, -2, 1 - ROUGH_EXP_ERROR))
        unsure = pending & ~accepted & (level <= most)
        if in_any_run(unsure):
            # Masked, or LLVM would move the terms that all proposals share out of this rare branch.
            exact = hat * exp(log_mass_ratio(k, where(unsure, mode, 0), where(unsure, n, 0), p))
            accepted |= unsure & (k >= 0) & (k <= n) & (level <= exact)
        count = where(accepted, k, count)
        pending, draws = pending & ~accepted, draws + 2
    return count


@compiled
def _series(x: Lanes, terms: tuple[Lanes, Lanes, Lanes, Lanes]) -> Lanes:
    return x * fma(x, fma(x, fma(x, terms[3], terms[2]), terms[1]), terms[0])


@compiled
def log_mass_ratio(k: Lanes, mode: Lanes, n: Lanes, p: Lanes) -> Lanes:
    """`ln f(k)/f(mode)`, arranged so that nothing large cancels."""
    step, failures = k - mode, n - k + 1
    return (
        step * log(failures * p / ((k + 1) * (1 - p)))
        - (mode + 0.5) * log1p(step / (mode + 1))
        + (n - mode + 0.5) * log1p(step / failures)
        + (stirling_error(mode + 1) - stirling_error(k + 1))
        + (stirling_error(n - mode + 1) - stirling_error(failures))
    )
