"""Rank by paired differences, with ties called ties."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbandit.results.record import Record
from socialbandit.results.statistics import LEVEL, Estimate, margin

ROUNDING = 1e-10  # a smaller relative difference is no difference


def by_feedback(records: Sequence[Record], kind: str | None) -> list[list[Record]]:
    """Those that can be ranked together, as they share a problem and a feedback; the best first."""
    groups: dict[tuple[str, str], list[Record]] = {}
    for record in records:
        groups.setdefault((record.about.problem_key, record.about.feedback), []).append(record)
    return [sorted(group, key=lambda each: each.costs(kind).mean()) for group in groups.values()]


class Gap(NamedTuple):
    """How much worse `behind` did than `ahead`. The intervals of all pairs hold at once."""

    ahead: str
    behind: str
    estimate: Estimate

    @property
    def is_tie(self) -> bool:
        return not self.estimate.low > 0


class Ranking:
    """`costs` gives each label's value in each run; lower is better.

    Bonferroni's correction over all pairs keeps the chance of any false verdict under 5%.
    """

    def __init__(self, costs: Mapping[str, NDArray[np.float64]]) -> None:
        self.labels = sorted(costs, key=lambda label: costs[label].mean())
        self._costs = np.array([costs[label] for label in self.labels])
        self.pairs = len(costs) * (len(costs) - 1) // 2
        self._level = 1 - (1 - LEVEL) / max(self.pairs, 1)

    def gap(self, ahead: int, behind: int) -> Gap:
        estimate = Estimate.of(self._costs[behind] - self._costs[ahead], self._level)
        if abs(estimate.mean) <= ROUNDING * abs(self._costs[behind].mean()):
            estimate = Estimate(*(end - estimate.mean for end in estimate))._replace(mean=0.0)
        return Gap(self.labels[ahead], self.labels[behind], estimate)

    def places(self) -> dict[str, range]:
        """The places that each could hold: below all that are surely better, above the worse."""
        means, (count, runs) = self._costs.mean(axis=1), self._costs.shape
        centred = self._costs - means[:, None]
        squares = (centred * centred).sum(axis=1)
        better = np.zeros(count, int)
        worse = np.zeros(count, int)
        for place in range(count if runs > 1 else 0):
            scatter = squares[:place] + squares[place] - 2 * centred[:place] @ centred[place]
            half = margin(np.sqrt(np.maximum(scatter, 0) / (runs - 1)), runs, self._level)
            beaten_by = means[place] - means[:place] > np.maximum(
                half, ROUNDING * abs(means[place])
            )
            better[place] = beaten_by.sum()
            worse[:place] += beaten_by
        return dict(zip(self.labels, map(range, 1 + better, 1 + count - worse), strict=True))
