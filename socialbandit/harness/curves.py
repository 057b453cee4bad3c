"""Curves over time, as sums over runs that do not depend on how the runs were divided.

Each value is cut into digits at fixed binary places, which add exactly, as integers. A sum keeps
the three leading places of its largest term, so it needs no scale. This is the binned summation of
Demmel and Nguyen ("Parallel reproducible summation", 2015).
"""

import reprlib
from collections.abc import Iterable, Sized
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.engine import Batch, Lanes, absolute, floor, in_any_run, sum_over_runs, where
from socialbandit.rounds.regret import BEST_SHARE, DYNAMIC, PSEUDO, RegretTracker

MOST_CHECKPOINTS = 100_000
BITS, DIGITS = 36, 3  # 10**7 runs' digits still fit in 63 bits
BASE = 2.0**BITS
ONES = 28  # the place of the units, with as many on each side as a float can reach
TOP, SLOTS = 2 * ONES, DIGITS + 1
UNITS = BASE ** (np.arange(TOP + 1.0) - ONES)
"""The value of each place."""
PER_UNIT = 1 / UNITS
Sums = NDArray[np.int64]
"""By checkpoint, measure and power: the digits' sums, leading first, then the leading place."""


@lru_cache(maxsize=64)
def default_checkpoints(horizon: int) -> NDArray[np.int64]:
    """The rounds at which curves are kept: evenly spaced, and denser early for log axes."""
    even = np.linspace(0, horizon, min(horizon, 100) + 1)[1:]
    rounds = np.unique(np.r_[even, np.geomspace(1, even[0], 20)].round().astype(np.int64))
    rounds.flags.writeable = False
    return rounds


def checked_checkpoints(given: Any, horizon: int) -> tuple[int, ...]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(
            f"checkpoints must be a list of rounds, such as [10, 100], not {reprlib.repr(given)}"
        )
    listed: Any = given if isinstance(given, Sized) else list(given)
    checks.whole("the number of checkpoints", len(listed), 1, MOST_CHECKPOINTS)
    rounds = tuple(checks.whole("a checkpoint", each, 1, horizon) for each in listed)
    for earlier, later in pairwise(rounds):
        if later <= earlier:
            raise ValueError(f"checkpoints must increase, but {later:,} follows {earlier:,}")
    return rounds


class CurveSums(Batch):
    """Adds up each measure and its square."""

    def __init__(self, regret: RegretTracker, checkpoints: int) -> None:
        super().__init__(regret.runs)
        self.regret, self.per_unit = regret, PER_UNIT
        self.skips_dynamic = not regret.comparator.changing  # it is then the pseudo-regret
        shape = (checkpoints, len(regret.measures), 2, SLOTS)
        self.sums = np.zeros(shape, np.int64)
        self.flat = self.sums.reshape(-1)
        self.reached, self.is_live = self.runs.counter(), self.runs.cell(1.0)
        self.is_live.array.reshape(-1)[self.runs.count :] = 0

    def add(self) -> None:
        self.regret.measure()
        for row in range(len(self.regret.measures)):
            if not (row == DYNAMIC and self.skips_dynamic):
                value = where(self.is_live > 0, self.regret.measures[row], 0)
                self.add_exactly(row, 0, value)
                self.add_exactly(row, 1, value * value)
        self.reached += 1

    def read(self) -> Sums:
        if self.skips_dynamic:
            self.sums[:, DYNAMIC] = self.sums[:, PSEUDO]
        return self.sums

    def add_exactly(self, row: int, power: int, value: Lanes) -> None:
        sums, at = self.flat, ((self.reached * len(self.regret.measures) + row) * 2 + power) * SLOTS
        place = sums[at + DIGITS]
        if place == 0 and in_any_run(absolute(value) >= 1):  # spares the walk up from 0
            place = ONES
            sums[at], sums[at + 1], sums[at + 2] = 0, 0, 0
        # Below a quarter of the next place, the digit there is 0 however it is rounded.
        while place < TOP and in_any_run(absolute(value) * self.per_unit[place] >= BASE / 4):
            place += 1
            sums[at], sums[at + 1], sums[at + 2] = 0, sums[at], sums[at + 1]
        sums[at + DIGITS], rest = place, value * self.per_unit[place]
        for k in range(DIGITS):
            digit = floor(rest + 0.5)
            sums[at + k] += int(sum_over_runs(digit))
            rest = (rest - digit) * BASE
            if not in_any_run(rest != 0):
                break


def merged(first: Sums | None, second: Sums) -> Sums:
    """The sums of both sets of runs."""
    if first is None:
        return second
    place = np.maximum(first, second)[..., DIGITS:]

    def aligned(sums: Sums) -> Sums:
        if (sums[..., DIGITS:] == place).all():
            return sums[..., :DIGITS]
        source = np.arange(DIGITS) - (place - sums[..., DIGITS:])
        return np.take_along_axis(sums, np.maximum(source, 0), -1) * (source >= 0)

    return np.concatenate([aligned(first) + aligned(second), place], axis=-1)


def means_and_deviations(
    sums: Sums, runs: int, rounds: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each of shape (measure, checkpoint). The best-option share becomes an average over rounds."""
    *digits, place = np.ascontiguousarray(sums.T)
    leading = sum(digit * BASE**-k for k, digit in enumerate(digits))
    mean, square = leading / runs * UNITS[place]
    variance = np.maximum(square - mean * mean, 0) * (runs / (runs - 1) if runs > 1 else np.nan)
    deviation = np.sqrt(variance)
    mean[BEST_SHARE] /= rounds
    deviation[BEST_SHARE] /= rounds
    return mean, deviation
