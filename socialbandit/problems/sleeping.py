"""Options that are not always there."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from socialbandit import checks
from socialbandit.engine import (
    Lanes,
    Purpose,
    Runs,
    Step,
    Stream,
    Table,
    in_any_run,
    uniform,
    where,
)
from socialbandit.problems.base import Kind, Source
from socialbandit.problems.shuffled import Wrapper


@dataclass(frozen=True)
class Sleeping(Wrapper):
    """In each round, each option of `problem` is awake with the chance `awake`, independently.

    If none would be, all are. A policy sees which before it acts, and regret is dynamic, against
    the best of them. The other kinds of regret compare with an option that never sleeps.

    Args:
        problem: Any problem that is not an adversary.
        awake: One chance, or one for each option.

    >>> from socialbandit.problems import Bernoulli
    >>> Sleeping(Bernoulli([0.9, 0.5]), awake=0.7).title
    'sleeping(problem=bernoulli(qualities=[0.9, 0.5]), awake=0.7)'
    """

    awake: Any = 0.7

    masked = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.problem.adaptive or self.problem.masked:
            raise ValueError(
                f"{self.problem.name} reacts to play or has a mask, so it cannot sleep"
            )
        self._check("awake", checks.vector if np.ndim(self.awake) else checks.number, 0, 1)
        if np.ndim(self.awake) and len(self.awake) != self.options:
            raise ValueError(f"awake has {len(self.awake)} chances, for {self.options} options")

    @property
    def headline(self) -> Kind:  # type: ignore[override]
        return "reward" if "dynamic" in self.unmeasured else "dynamic"

    def source(self, runs: Runs, horizon: int) -> Source:
        return _Sleepers(self.problem.source(runs, horizon), self.awake)


class _Sleepers(Source):
    def __init__(self, inner: Source, awake: Any) -> None:
        vars(self).update({key: vars(inner)[key] for key in vars(Source(inner.runs, 0))})
        self.inner, self.chances = inner, np.broadcast_to(awake, inner.options).astype(float)
        self.available = self.runs.table(self.options, 1.0)
        self.sleep = Stream(self.runs, Purpose.AVAILABILITY)

    def python_steps(self) -> list[Step]:
        return self.inner.python_steps()

    def running_totals(self) -> Table | None:
        return self.inner.running_totals()

    def by_option(self, values: Any) -> Table:
        return self.inner.by_option(values)

    def begin(self) -> None:
        self.sleep.restart(self.random.position)
        self.inner.begin()

    def draw(self, t: Lanes) -> None:
        self.inner.draw(t)
        key, awake = self.sleep.take(self.options), 0.0
        for j in range(self.options):
            self.available[j] = where(uniform(key, j) < self.chances[j], 1, 0)
            awake += self.available[j]
        if in_any_run(awake == 0):
            for j in range(self.options):
                self.available[j] = where(awake == 0, 1, self.available[j])

    def outcome(self, t: Lanes) -> Lanes:
        return self.inner.outcome(t)
