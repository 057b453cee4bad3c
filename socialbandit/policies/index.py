"""The part that index policies share: count, average, and play the largest index."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from socialbandit.engine import (
    Fixed,
    Lanes,
    Mask,
    argmax,
    count,
    in_any_run,
    is_ours,
    smallest,
    where,
)
from socialbandit.policies.learner import BanditLearner, Setup

ALWAYS: Any = np.True_  # unlike True, `~` negates it in Python too


class IndexLearner(BanditLearner):
    """A subclass supplies `rank`. It is not asked until every option has been tried.

    One that copes with an untried option, whose mean is infinite, sets `ranks_untried`. Ours do.
    """

    obeys_mask = restarts = True

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "choose" in vars(cls):
            cls.obeys_mask = vars(cls).get("obeys_mask", False)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.pulls, self.sums = setup.table(), setup.table()
        self.means, self.indices = setup.table(math.inf), setup.table()
        self.ranks_untried = Fixed(is_ours(type(self).rank))
        self.tried = setup.table()
        self._opening = 0  # the first rounds, in which an untried option is sure to lead
        self.tolerates_nan = setup.runs.counter()

    def rank(self) -> None:
        """Write `indices`. An option that cannot have the largest may get any lower number."""
        raise NotImplementedError

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        """Told an option's new totals, to cache whatever depends on them alone."""

    def choose(self) -> Lanes:
        is_opening = self.t < self._opening and not self.masked
        if not is_opening:
            self.rank_when_ready()
        return argmax(self.means if is_opening else self.awake(self.indices), self.random.uniform())

    def rank_when_ready(self) -> None:
        is_ready: Mask = ALWAYS
        if not self.ranks_untried:
            is_ready = count(self.awake(self.tried), 0) == 0
        is_any_unready, position = in_any_run(~is_ready), self.random.position
        if in_any_run(is_ready):
            # Late feedback can leave some runs of a group unready. Their ranking is undone below.
            if not self.ranks_untried:
                self.tolerates_nan = in_any_run(smallest(self.tried) == 0)
            self.rank()
            if not self.ranks_untried:
                self.tolerates_nan = 0
        if is_any_unready:
            self.random.rewind(~is_ready, position)
            for j in range(self.options):
                self.indices[j] = where(is_ready, self.indices[j], 1 - self.tried[j])

    def learn(self, action: Lanes, reward: Lanes) -> None:
        if not self.ranks_untried:
            self.tried[action] = 1
        super().learn(action, reward)

    def update(self, action: Lanes, reward: Lanes) -> None:
        self.count(action, 1.0, reward)

    def count(self, option: Lanes, more_pulls: float, more_reward: Lanes) -> None:
        pulls, rewards = self.pulls[option] + more_pulls, self.sums[option] + more_reward
        self.pulls[option], self.sums[option] = pulls, rewards
        self.means[option] = where(pulls > 0, rewards / pulls, math.inf)
        self.refresh(option, pulls, rewards)

    def forget(self, j: int, wanted: Mask) -> None:
        """Make an option untried again, in the wanted runs."""
        self.pulls[j] = where(wanted, 0, self.pulls[j])
        self.sums[j] = where(wanted, 0, self.sums[j])
        self.means[j] = where(wanted, math.inf, self.means[j])

    def restart(self, wanted: Mask) -> None:
        for j in range(self.options):
            self.forget(j, wanted)


def start_from(learner: IndexLearner, prior: Sequence[float]) -> None:
    """Give each option of a new learner these successes and failures, so that none is untried."""
    learner.pulls.array[...], learner.sums.array[...] = sum(prior), prior[0]
    learner.means.array[...] = prior[0] / sum(prior)
