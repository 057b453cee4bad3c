"""A distribution of tasks: each run draws its own qualities."""

import numbers
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.checks import UNIT
from socialbandit.engine import (
    Ahead,
    Lanes,
    Runs,
    Step,
    Table,
    beta,
    fill,
    floor,
    in_any_run,
    uniform,
    where,
    word,
)
from socialbandit.problems.ahead import Keys, Starts
from socialbandit.problems.base import Problem, Source
from socialbandit.problems.bernoulli import CoinFlips
from socialbandit.problems.gaussian import add_noise
from socialbandit.problems.generator import RunGenerator
from socialbandit.problems.laws import LawWithMean
from socialbandit.settings import describe_code

DEFAULT_OPTIONS, FLAT = 5, (1.0, 1.0)


@dataclass(frozen=True)
class Redrawn(Problem):
    """Options whose qualities are drawn anew for each run or episode.

    An agent trained here cannot memorise the best option: it has to learn to explore.

    Args:
        options: How many. By default 5, unless `prior` or `tasks` tells.
        prior: The law of each quality: two shapes of a Beta law, or a SciPy distribution; a list
            of those, one for each option; or a function of a NumPy generator that returns all
            the qualities. By default, uniform on (0, 1).
        tasks: Instead of a prior, rows of qualities, of which each run takes one at random.
        noise: The standard deviation of normal rewards. By default, rewards are 0 or 1.
        turnover: With a Beta prior, the chance in each round that one option, at random, is
            replaced by a new one. The policy is told.
        period: Replacements wait for the start of each so many rounds.

    >>> from scipy import stats
    >>> Redrawn(10, stats.norm(), noise=1).title  # Sutton and Barto's 10-armed testbed
    'redrawn(options=10, prior=norm, noise=1)'
    """

    options: Any = None
    prior: Any = FLAT
    _: KW_ONLY
    tasks: Any = None
    noise: float | None = None
    turnover: float = 0.0
    period: int = 1

    def __post_init__(self) -> None:
        self._check("options", checks.whole, 1, checks.MOST_OPTIONS)
        self._check("noise", checks.positive)
        self._check("prior", self._checked_prior)
        if self.tasks is not None:
            if self.prior != FLAT:
                raise ValueError("give a prior or tasks, not both")
            rows = checks.array("tasks", self.tasks, 2, *self._ends)
            object.__setattr__(self, "tasks", tuple(map(tuple, rows.tolist())))
        self._check("turnover", checks.probability)
        self._check("period", checks.whole, 1, checks.MOST_ROUNDS)
        if self.turnover and not self.is_beta_bernoulli:
            raise ValueError("turnover needs a Beta prior for all options, and no noise or tasks")
        vars(self).update(changing=self.replaces, headline="dynamic" if self.replaces else "pseudo")
        implied = self._implied_options()
        if implied and self.options and implied != self.options:
            raise ValueError(f"options is {self.options}, but there are {implied} qualities")
        object.__setattr__(self, "options", implied or self.options or DEFAULT_OPTIONS)

    @property
    def _ends(self) -> tuple[float, ...]:
        return self.reward_range or ()

    def _checked_prior(self, name: str, prior: Any) -> Any:
        if _is_shapes(prior):
            if len(shapes := checks.vector(name, prior)) != 2 or min(shapes) <= 0:
                raise ValueError(f"{name} must be two positive shapes of a Beta law, not {shapes}")
            return shapes
        if callable(prior) and not hasattr(prior, "support"):
            return prior
        if _is_list(prior):
            checks.whole(f"the length of {name}", len(prior), 1, checks.MOST_OPTIONS)
            return tuple(self._law(f"{name}[{j}]", each) for j, each in enumerate(prior))
        return self._law(name, prior)

    def _law(self, name: str, value: Any) -> LawWithMean:
        if _is_shapes(value):
            a, b = self._checked_prior(name, value)
            return LawWithMean("beta", a=a, b=b)
        low, high = (law := LawWithMean.of(name, value)).support
        if self.noise is None and (low < 0 or high > 1):
            raise ValueError(f"{name} goes outside [0, 1]: give noise, for normal rewards")
        return law

    def _implied_options(self) -> int | None:
        if self.tasks is not None:
            return len(self.tasks[0])
        if callable(self.prior):
            return len(self._called(0))
        return len(self.prior) if _is_list(self.prior) and not _is_shapes(self.prior) else None

    def _called(self, key: int) -> tuple[float, ...]:
        return checks.vector("prior(rng)", self.prior(np.random.default_rng(key)), *self._ends)

    @property
    def reward_range(self) -> checks.Range | None:
        return UNIT if self.noise is None else None

    @property
    def replaces(self) -> bool:
        return self.turnover > 0

    @property
    def binary(self) -> bool:
        return self.noise is None

    @property
    def is_beta_bernoulli(self) -> bool:
        """Whether rewards are 0 or 1, and all qualities come from Beta(`prior`)."""
        return self.tasks is None and self.noise is None and _is_shapes(self.prior)

    def settings(self) -> dict[str, Any]:
        settings = super().settings()
        if self.tasks is not None:
            del settings["prior"]
        return settings | ({"prior": describe_code(self.prior)} if callable(self.prior) else {})

    def qualities_of(self, keys: Keys) -> NDArray[np.float64]:
        """A row for each of these runs."""
        rng = RunGenerator(keys)
        if self.tasks is not None:
            return rng.choice(self.tasks, len(keys))
        if callable(self.prior):
            rows = [self._called(key) for key in keys.tolist()]
            if any(len(row) != self.options for row in rows):
                raise ValueError(f"prior(rng) must always return {self.options} qualities")
            return np.array(rows)
        shares = rng.random((len(keys), self.options))
        if _is_list(self.prior) and not _is_shapes(self.prior):
            return np.transpose([law.quantile(shares[:, j]) for j, law in enumerate(self.prior)])
        return self._law("prior", self.prior).quantile(shares)

    def source(self, runs: Runs, horizon: int) -> Source:
        if self.replaces:
            return _Turnover(runs, self)
        if self.is_beta_bernoulli:
            return _RedrawnFlips(runs, self.options, *self.prior)
        return _Tasks(runs, self)


def _is_list(value: Any) -> bool:
    return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)


def _is_shapes(value: Any) -> bool:
    return _is_list(value) and all(isinstance(each, numbers.Real) for each in value)


class _RedrawnFlips(CoinFlips):
    def __init__(self, runs: Runs, options: int, a: float, b: float) -> None:
        super().__init__(runs, options)
        self.a, self.b = runs.cell(a), runs.cell(b)

    def begin(self) -> None:
        for j in range(self.options):
            self.qualities[j] = beta(self.random.split(), self.a, self.b)


class _Turnover(_RedrawnFlips):
    def __init__(self, runs: Runs, problem: Redrawn) -> None:
        super().__init__(runs, problem.options, *problem.prior)
        self.turnover, self.period = problem.turnover, problem.period
        self.replaced, self.leaving = runs.table(self.options), runs.table(self.options)

    def begin(self) -> None:
        super().begin()
        fill(self.leaving, 0)

    def draw(self, t: Lanes) -> None:
        key, is_time = self.random.take(self.options + 1), t == self.period * floor(t / self.period)
        for j in range(self.options):
            is_new = (self.leaving[j] > 0) & is_time
            self.replaced[j] = where(is_new, 1, 0)
            if in_any_run(is_new):
                quality = beta(word(key, j), self.a, self.b)
                self.qualities[j] = where(is_new, quality, self.qualities[j])
                self.leaving[j] = where(is_new, 0, self.leaving[j])
        self.flip()
        place = floor(uniform(key, self.options) / self.turnover * self.options)
        for j in range(self.options if in_any_run(place < self.options) else 0):
            self.leaving[j] = where(place == j, 1, self.leaving[j])


class _Tasks(CoinFlips):
    def __init__(self, runs: Runs, problem: Redrawn) -> None:
        super().__init__(runs, problem.options)
        self.problem, self.noise, self.starts = problem, problem.noise or 0.0, Starts(runs)

    def python_steps(self) -> list[Step]:
        return [Ahead(self.set_qualities)]

    def running_totals(self) -> Table | None:
        return None if self.noise else self.totals

    def set_qualities(self) -> int:
        if new := self.starts.take():
            (places, keys), qualities = new, self.qualities.read()
            qualities[places] = self.problem.qualities_of(keys)
            self.qualities.write(qualities)
        return checks.MOST_ROUNDS

    def begin(self) -> None:
        self.starts.note(self.random.split())

    def draw(self, t: Lanes) -> None:
        if self.noise > 0:
            add_noise(self.rewards, self.qualities, self.noise, self.random.split())
        else:
            self.flip()
