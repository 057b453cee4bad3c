"""Independent rewards, from any distribution for each option."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.engine import (
    Ahead,
    Lanes,
    Lookup,
    Runs,
    Step,
    beta,
    maximum,
    minimum,
    normal_pair,
    uniform,
    word,
)
from socialbandit.engine.variates import (
    WIDEST_LOGIT,
    alias_table,
    by_alias,
    by_inversion,
    cubic_table,
    exponential,
    pareto,
    student_t,
)
from socialbandit.problems.ahead import Blocks, Keys
from socialbandit.problems.base import Problem, Source
from socialbandit.problems.laws import LawWithMean

NORMAL, UNIFORM, EXPONENTIAL, PARETO, STUDENT_T, BETA, ALIAS, INVERSION, SCIPY = range(9)
CLOSED_FORMS = {"norm": NORMAL, "uniform": UNIFORM, "expon": EXPONENTIAL, "pareto": PARETO}
MOST_FREEDOM = 1e6  # beyond this, rounding shows in the formula for t
MOST_OUTCOMES, MOST_OPTIONS_WITH_TABLES = 2**16, 256
QUANTILE_ERROR = 1e-8


@dataclass(frozen=True)
class Stochastic(Problem):
    """Option `j` pays an independent draw from `laws[j]`, whose mean is its quality.

    Each law is a frozen SciPy distribution, or a mapping with its `name` and keywords. The reward
    range comes from the supports. Normal, uniform, exponential, Pareto, Student's t, Beta,
    Bernoulli, binomial and Poisson rewards are drawn by compiled code, and others by SciPy.

    >>> from scipy import stats
    >>> Stochastic([stats.expon(scale=2), stats.t(3, loc=1)]).fixed_qualities
    array([2., 1.])
    """

    laws: Sequence[Any] = (LawWithMean("expon", scale=2), LawWithMean("t", df=3, loc=1))

    def __post_init__(self) -> None:
        self._check("laws", LawWithMean.several)

    @property
    def options(self) -> int:
        return len(self.laws)

    @property
    def fixed_qualities(self) -> NDArray[np.float64]:
        return np.array([law.mean for law in self.laws])

    @cached_property
    def reward_range(self) -> checks.Range | None:
        ends = np.array([law.support for law in self.laws])
        low, high = float(ends.min()), float(ends.max())
        return (low, high if high > low else low + 1) if np.isfinite(ends).all() else None

    @cached_property
    def binary(self) -> bool:
        ends = self.reward_range
        return ends is not None and all(law.chance_of(ends) > 1 - 1e-12 for law in self.laws)

    @property
    def footprint(self) -> int:
        return len(self._by_scipy) * self._rounds_in_a_block

    @cached_property
    def _recipes(self) -> list["_Recipe"]:
        distinct = dict.fromkeys(self.laws)
        known = {law: _recipe(law, len(distinct) <= MOST_OPTIONS_WITH_TABLES) for law in distinct}
        return [known[law] for law in self.laws]

    @cached_property
    def _by_scipy(self) -> list[LawWithMean]:
        return [law for law, way in zip(self.laws, self._recipes, strict=True) if way.kind == SCIPY]

    @property
    def _rounds_in_a_block(self) -> int:
        """SciPy's numbers may depend on it, so it does not depend on the runs."""
        return int(np.clip(2**17 // max(len(self._by_scipy), 1), 128, 2048))

    @cached_property
    def _packed(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """A row of parameters for each option, and all the tables end to end."""
        tables = {id(each): each.table for each in self._recipes}
        starts = dict(zip(tables, np.cumsum([0, *map(len, tables.values())]), strict=False))
        rows = [
            [*each[:-1], starts[id(each)], *law.support]
            for each, law in zip(self._recipes, self.laws, strict=True)
        ]
        return np.array(rows, float), np.concatenate([*tables.values(), [0.0]])

    def source(self, runs: Runs, horizon: int) -> Source:
        return _WithSciPy(runs, self, horizon) if self._by_scipy else _Compiled(runs, self)


class _Recipe(NamedTuple):
    """A reward is `loc + scale` times a draw of this kind, which `a` and `b` may shape."""

    kind: int
    loc: float = 0.0
    scale: float = 1.0
    a: float = 0.0
    b: float = 0.0
    table: Any = ()


def _recipe(law: LawWithMean, tabulate: bool) -> _Recipe:
    name, given = law.family, law.keywords
    loc, scale = given.get("loc", 0), given.get("scale", 1)
    if name in CLOSED_FORMS:
        return _Recipe(CLOSED_FORMS[name], loc, scale, given.get("b", 0))
    if name == "t" and given["df"] <= MOST_FREEDOM:
        return _Recipe(STUDENT_T, loc, scale, given["df"])
    if name == "beta":
        for density in (32, 128) if tabulate else ():
            if (table := _beta_quantiles(given["a"], given["b"], density)) is not None:
                return _Recipe(INVERSION, loc, scale, density, table=table.ravel())
        return _Recipe(BETA, loc, scale, given["a"], given["b"])
    if name in ("poisson", "binom", "bernoulli"):
        reach = 10 * law.frozen.std() + 40  # less than 2**-53 lies beyond
        low = max(np.floor(law.mean - loc - reach), 0)
        count = min(np.ceil(law.mean - loc + reach), np.round(law.support[1] - loc)) - low + 1
        if count <= (MOST_OUTCOMES if tabulate else MOST_OUTCOMES // 64):
            masses = law.frozen.dist.pmf(low + np.arange(count), **given | {"loc": 0})
            return _Recipe(ALIAS, loc + low, 1, count, table=alias_table(masses))
    return _Recipe(SCIPY)


def _beta_quantiles(a: float, b: float, density: int) -> NDArray[np.float64] | None:
    """Cubics for `by_inversion`, if midway they are within `QUANTILE_ERROR` standard deviations."""
    from scipy import special, stats

    logits = np.linspace(-WIDEST_LOGIT, WIDEST_LOGIT, int(4 * WIDEST_LOGIT * density) + 1)
    tail, is_low = special.expit(-abs(logits)), logits < 0
    near, far = np.where(is_low, a, b), np.where(is_low, b, a)
    from_end = special.betaincinv(near, far, tail)
    values = np.where(is_low, from_end, 1 - from_end)
    with np.errstate(all="ignore"):
        slopes = tail * (1 - tail) / np.exp(stats.beta.logpdf(from_end, near, far))
    table = cubic_table(values[::2], slopes[::2] / density)
    error = abs(table @ 0.5 ** np.arange(4) - values[1::2]).max()
    return table if error <= QUANTILE_ERROR * stats.beta.std(a, b) else None


class _Compiled(Source):
    def __init__(self, runs: Runs, problem: Stochastic) -> None:
        super().__init__(runs, problem.options, problem.fixed_qualities)
        self.recipes = problem._packed[0]
        self.lookups: Lookup = problem._packed[1]

    def draw(self, t: Lanes) -> None:
        self.draw_compiled()

    def draw_compiled(self) -> None:
        key = self.random.take(2 * self.options)
        for j in range(self.options):
            recipe, u = self.recipes[j], uniform(key, 2 * j)
            kind, a, start, x = recipe[0], recipe[3], recipe[5], u
            if kind == NORMAL:
                x, _ = normal_pair(key, 2 * j)
            elif kind == EXPONENTIAL:
                x = exponential(u)
            elif kind == PARETO:
                x = pareto(u, a)
            elif kind == STUDENT_T:
                x = student_t(u, uniform(key, 2 * j + 1), a)
            elif kind == ALIAS:
                x = by_alias(u, self.lookups, start, a)
            elif kind == INVERSION:
                x = by_inversion(u, self.lookups, start, a)
            elif kind == BETA:
                x = beta(word(key, 2 * j + 1), a + 0 * u, recipe[4] + 0 * u)
            self.rewards[j] = minimum(maximum(recipe[1] + recipe[2] * x, recipe[6]), recipe[7])


class _WithSciPy(_Compiled):
    def __init__(self, runs: Runs, problem: Stochastic, horizon: int) -> None:
        super().__init__(runs, problem)
        self.others, laws = np.flatnonzero(self.recipes[:, 0] == SCIPY), problem._by_scipy
        sampler = partial(_SciPySampler, laws)
        self.blocks = Blocks(runs, horizon, problem._rounds_in_a_block, len(laws), sampler)

    def python_steps(self) -> list[Step]:
        return [Ahead(self.blocks.prepare)]

    def begin(self) -> None:
        self.blocks.begin(self.random.split())

    def draw(self, t: Lanes) -> None:
        self.draw_compiled()
        start = self.blocks.find(t)
        for k in range(len(self.others)):
            self.rewards[self.others[k]] = self.blocks.numbers[start + k]


class _SciPySampler:
    def __init__(self, laws: Sequence[LawWithMean], keys: Keys) -> None:
        self.laws, self.generators = laws, [np.random.default_rng(key) for key in keys.tolist()]

    def __call__(self, rounds: range) -> NDArray[np.float64]:
        draws = np.array(
            [[law.sample(len(rounds), rng) for law in self.laws] for rng in self.generators], float
        )
        if not np.isfinite(draws).all():
            raise ValueError("SciPy drew a reward that is not finite")
        return draws.transpose(2, 0, 1)
