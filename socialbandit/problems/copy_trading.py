"""The first example of Celis, Krafft and Vishnoi: investors who copy each other's trades."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.engine import Runs
from socialbandit.problems.base import Problem, Source
from socialbandit.problems.bernoulli import FixedFlips


@dataclass(frozen=True)
class CopyTrading(Problem):
    """Trader 0 has a good day with probability `quality`; all the others toss a coin.

    >>> CopyTrading(options=3, quality=0.7).fixed_qualities
    array([0.7, 0.5, 0.5])
    """

    options: int = 10
    quality: float = 0.6

    def __post_init__(self) -> None:
        self._check("options", checks.whole, 1, checks.MOST_OPTIONS)
        self._check("quality", checks.number, 0.5, 1, ends="(]")

    @property
    def fixed_qualities(self) -> NDArray[np.float64]:
        return np.where(np.arange(self.options) == 0, self.quality, 0.5)

    def source(self, runs: Runs, horizon: int) -> Source:
        return FixedFlips(runs, self.fixed_qualities)
