"""The option-quality bandit: each option is good, with its own probability, in each round."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialbandit import checks
from socialbandit.engine import Bits, Lanes, Mask, Runs, Table, uniform, where, word
from socialbandit.engine.streams import word_limits
from socialbandit.problems.base import UNSET, Problem, Source


@dataclass(frozen=True)
class Bernoulli(Problem):
    """Option `j` pays 1 with probability `qualities[j]`, and 0 otherwise.

    >>> Bernoulli([0.8, 0.5, 0.5]).options
    3
    """

    qualities: Sequence[float] = (0.8, 0.5, 0.5)

    def __post_init__(self) -> None:
        self._check("qualities", checks.vector, 0, 1)

    @property
    def options(self) -> int:
        return len(self.qualities)

    @property
    def fixed_qualities(self) -> NDArray[np.float64]:
        return np.array(self.qualities)

    def source(self, runs: Runs, horizon: int) -> Source:
        return FixedFlips(runs, self.fixed_qualities)


class CoinFlips(Source):
    def __init__(self, runs: Runs, options: int, qualities: ArrayLike = UNSET) -> None:
        super().__init__(runs, options, qualities)
        self.totals = runs.table(options)

    def running_totals(self) -> Table | None:
        return self.totals

    def draw(self, t: Lanes) -> None:
        self.flip()

    def flip(self) -> None:
        key = self.random.take(self.options)
        for j in range(self.options):
            self.rewards[j] = reward = where(self.is_good(key, j), 1, 0)
            self.totals[j] += reward

    def is_good(self, key: Bits, j: int) -> Mask:
        return uniform(key, j) < self.qualities[j]


class FixedFlips(CoinFlips):
    """For qualities that are the same in all runs and rounds."""

    def __init__(self, runs: Runs, qualities: NDArray[np.float64]) -> None:
        super().__init__(runs, len(qualities), qualities)
        self.limits = word_limits(qualities)

    def is_good(self, key: Bits, j: int) -> Mask:
        return word(key, j) < self.limits[j]
