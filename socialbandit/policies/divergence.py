"""Asymptotically optimal index policies, built on the Kullback-Leibler divergence."""

import math
from dataclasses import KW_ONLY, dataclass

from socialbandit import checks
from socialbandit.engine import (
    Lanes,
    Mask,
    Table,
    absolute,
    compiled,
    exp,
    in_any_run,
    largest,
    log,
    maximum,
    minimum,
    sqrt,
    where,
)
from socialbandit.policies.assumptions import flag
from socialbandit.policies.base import Policy
from socialbandit.policies.index import IndexLearner
from socialbandit.policies.learner import Setup

MOST_STEPS = 30
NEWTON_STEPS = 5
MOST_BARS, HIGHEST = 6, 20.0
MARGIN = 1e-5  # more than the error of `upper_bound`
FLAWLESS = 1e300  # the bound of a mean of 1
LAWS = ("bernoulli", "gaussian", "poisson", "exponential")
BERNOULLI, GAUSSIAN, POISSON, EXPONENTIAL = range(len(LAWS))


@dataclass(frozen=True, kw_only=True)
class DivergencePolicy(Policy):
    """The settings that name the rewards' law."""

    law: str | None = None
    noise: float | None = None

    if_unbounded = 'set noise, their standard deviation, or law="poisson" or "exponential"'

    def __post_init__(self) -> None:
        self._check("law", checks.one_of, LAWS)
        self._check("noise", checks.positive)
        if self.family == GAUSSIAN and self.noise is None:
            raise ValueError('law="gaussian" needs noise, the standard deviation of the rewards')
        if self.family != GAUSSIAN and self.noise is not None:
            raise ValueError(f'noise is for law="gaussian", not for law="{self.law}"')

    @property
    def family(self) -> int:
        """The law's place in `LAWS`."""
        return LAWS.index(self.law) if self.law else GAUSSIAN if self.noise else BERNOULLI

    @property
    def needs_range(self) -> bool:  # type: ignore[override]
        return self.family == BERNOULLI

    def learner(self, setup: Setup) -> "DivergenceLearner":
        raise NotImplementedError


@dataclass(frozen=True)
class KLUCB(DivergencePolicy):
    """Play the option with the largest `q` for which `n kl(mean, q) <= exploration * ln t`.

    Garivier and Cappé, "The KL-UCB algorithm for bounded stochastic bandits and beyond", 2011.

    Args:
        law: The family of the rewards, which sets `kl`: "bernoulli" for any bounded rewards,
            "gaussian", "poisson" or "exponential". By default the first, unless `noise` is given.
        noise: The standard deviation of Gaussian rewards.
        exploration: The factor on the logarithm.
        plus: Take `ln(t / n)` for `ln t`, which explores less. This is their KL-UCB+.

    >>> agent = KLUCB(law="poisson").agent(options=2, horizon=10)
    >>> for action, reward in [(0, 3), (1, 12), (1, 9)]:
    ...     agent.update(action, reward)
    >>> agent.act()
    1
    """

    _: KW_ONLY
    exploration: float = 1.0
    plus: bool = False

    name = "kl-ucb"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("exploration", checks.number, 0)
        self._check("plus", flag)

    def learner(self, setup: Setup) -> "DivergenceLearner":
        return (_BernoulliBounds if self.family == BERNOULLI else _UpperBounds)(setup, self)


@dataclass(frozen=True)
class IMED(DivergencePolicy):
    """Play the smallest `n kl(mean, best mean) + ln n`.

    Honda and Takemura, "Non-asymptotic analysis of a new bandit algorithm for semi-bounded
    rewards", 2015, with the divergence of one family of laws.

    Args:
        law: The family of the rewards, which sets `kl`: "bernoulli" for any bounded rewards,
            "gaussian", "poisson" or "exponential". By default the first, unless `noise` is given.
        noise: The standard deviation of Gaussian rewards.

    >>> agent = IMED().agent(options=2, horizon=10)
    >>> for action, reward in [(0, 0.4)] + [(1, 0.5)] * 3:
    ...     agent.update(action, reward)
    >>> agent.act()
    0
    """

    def learner(self, setup: Setup) -> "DivergenceLearner":
        return (_BernoulliMinimum if self.family == BERNOULLI else _MinimumDivergence)(setup, self)


@compiled
def upper_bound(mean: Lanes, cross_entropy: Lanes, radius: Lanes, wanted: Mask) -> Lanes:
    """The largest `q` with `kl(mean, q) <= radius`; `cross_entropy` is its value at that `q`.

    Halley's method runs on `y = -ln(1 - q)`, in which the divergence is convex and nearly straight.
    """
    # Two upper bounds: from kl >= (q - mean)**2 / 2v, v the largest variance between, and q <= 1.
    variance = where(
        mean < 0.5, minimum(mean + 2 * radius + sqrt(2 * radius * mean), 0.25), mean * (1 - mean)
    )
    y = minimum(
        -log(maximum(1 - mean - sqrt(2 * variance * radius), 0)), cross_entropy / (1 - mean)
    )
    is_open = (mean < 1) & (radius > 0)
    pending = wanted & is_open
    for _ in range(MOST_STEPS):
        pending &= y < 37  # beyond it, q rounds to 1
        if not in_any_run(pending):
            break
        q = 1 - exp(-y)
        excess, slope = (1 - mean) * y - mean * log(q) - cross_entropy, q - mean
        step = (
            excess
            * q
            * slope
            / maximum(slope * slope - 0.5 * excess * mean * (1 - q), 0.5 * slope * slope)
        )
        y = where(pending & (slope > 0), y - step, y)
        pending &= absolute(step) * (1 - q) > 0.01 * slope * (1 - q) + 1e-15  # convergence is cubic
    return where(is_open, 1 - exp(-y), mean)


class DivergenceLearner(IndexLearner):
    """Knows the rewards' law, and can start afresh."""

    def __init__(self, setup: Setup, settings: DivergencePolicy) -> None:
        super().__init__(setup)
        self.family, self.noise = settings.family, settings.noise or 0.0
        self.log_pulls, self.restarted = setup.table(-math.inf), setup.runs.cell()

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        self.log_pulls[option] = log(pulls)

    def restart(self, wanted: Mask) -> None:
        self.restarted = where(wanted, self.t, self.restarted)
        for j in range(self.options):
            self.forget(j, wanted)
            self.log_pulls[j] = where(wanted, -math.inf, self.log_pulls[j])

    def check_reward(self, reward: Lanes) -> None:
        if self.family >= POISSON and in_any_run(reward < 0):
            raise ValueError("a reward is negative, which the policy's law does not allow")

    def learn(self, action: Lanes, reward: Lanes) -> None:
        self.check_reward(reward)
        super().learn(action, reward)

    def spread(self, q: Lanes) -> Lanes:
        """A number with `spread * kl(p, q) <= (p - q)**2` for all `p`."""
        if self.family == GAUSSIAN:
            return 0 * q + self.noise * self.noise
        return q * (1 - q) if self.family == BERNOULLI else q if self.family == POISSON else 0 * q

    def kl(self, p: Lanes, q: Lanes) -> Lanes:
        """The divergence between the laws with means `p` and `q`."""
        if self.family == GAUSSIAN:
            deviations = (p - q) / self.noise
            return 0.5 * deviations * deviations
        log_ratio = log(p) - log(q)
        if self.family == POISSON:
            return q - p + p * log_ratio
        if self.family == EXPONENTIAL:
            return p / q - 1 - log_ratio
        return p * log_ratio + (1 - p) * (log(maximum(1 - p, 0)) - log(1 - q))


class _UpperBounds(DivergenceLearner):
    def __init__(self, setup: Setup, settings: KLUCB) -> None:
        super().__init__(setup, settings)
        self.exploration, self.plus = settings.exploration, settings.plus
        self._opening = setup.options

    def log_rounds(self) -> Lanes:
        result = math.log(max(self.t, 1)) + 0 * self.restarted
        if in_any_run(self.restarted > 0):
            result = where(self.restarted > 0, log(maximum(self.t - self.restarted, 1)), result)
        return result

    def level(self, j: Lanes | int, log_rounds: Lanes) -> Lanes:
        if self.plus:
            return self.exploration * maximum(log_rounds - self.log_pulls[j], 0)
        return self.exploration * log_rounds

    def rank(self) -> None:
        log_rounds = self.log_rounds()
        for j in range(self.options):
            radius = self.level(j, log_rounds) / self.pulls[j]
            bound = self.invert(self.means[j], maximum(radius, 1e-14))
            self.indices[j] = where(self.pulls[j] > 0, bound, math.inf)

    def invert(self, mean: Lanes, radius: Lanes) -> Lanes:
        """The `q` above the mean with `kl(mean, q) = radius`, by Newton's method from above."""
        if self.family == GAUSSIAN:
            return mean + self.noise * sqrt(2 * radius)
        if self.family == POISSON:
            q = mean + radius + sqrt(radius * (radius + 2 * mean))
            for _ in range(NEWTON_STEPS):
                q -= (q - mean + mean * log(mean / q) - radius) * q / (q - mean)
            return q
        log_ratio = radius + sqrt(2 * radius)
        for _ in range(NEWTON_STEPS):
            slope = 1 - exp(-log_ratio)
            log_ratio -= (log_ratio - slope - radius) / slope
        return mean * exp(log_ratio)


class _MinimumDivergence(DivergenceLearner):
    def rank(self) -> None:
        best = largest(self.awake(self.means))
        for j in range(self.options):
            divergence = where(self.means[j] < best, self.kl(self.means[j], best), 0)
            index = -self.pulls[j] * divergence - self.log_pulls[j]
            self.indices[j] = where(best < math.inf, index, -self.log_pulls[j])


class _Entropies(DivergenceLearner):
    """For the Bernoulli law, keeping each option's entropy saves a round most of its logarithms."""

    entropies: Table  # times the pulls

    def check_reward(self, reward: Lanes) -> None:
        """The caller has checked the range."""

    def note_entropy(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        misses = pulls - rewards
        self.entropies[option] = -rewards * log(rewards / pulls) - misses * log(misses / pulls)

    def divergence(self, j: int, log_q: Lanes, log_not_q: Lanes) -> Lanes:
        """`n kl(mean, q)`, with no logarithm of its own."""
        misses = self.pulls[j] - self.sums[j]
        return -self.sums[j] * log_q - misses * log_not_q - self.entropies[j]


class _BernoulliBounds(_Entropies, _UpperBounds):
    """Looks for a `bar` that only one record reaches, and solves for indices only if there is none.

    The bar is a value of `y = -ln(1 - q)`. The divergence is convex in it, so its tangent at the
    bar bounds each option's index from above. The next bar is midway between the two top bounds.
    """

    def __init__(self, setup: Setup, settings: KLUCB) -> None:
        super().__init__(setup, settings)
        self.entropies, self.bar = setup.table(), setup.runs.cell(1.0)

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        self.note_entropy(option, pulls, rewards)
        if self.plus:
            self.log_pulls[option] = log(pulls)

    def rank(self) -> None:
        log_rounds, bar, reached = self.log_rounds(), self.bar, 0 * self.bar
        for _ in range(MOST_BARS):
            first, second = self.bound_indices(bar, log_rounds)
            is_open = (first < math.inf) & ((first < bar) | (second > bar - MARGIN))
            reached = where(first >= bar, maximum(bar, reached), reached)
            midway = minimum(maximum(0.5 * (first + second), 0.5 * bar), minimum(bar + 3, HIGHEST))
            self.bar, bar = midway, where(is_open, maximum(midway, reached), bar)
            if not in_any_run(is_open):
                return
        for j in range(self.options):
            wanted, index = is_open & (self.indices[j] > reached - MARGIN), 0 * bar - 1
            if in_any_run(wanted):
                pulls, level = self.pulls[j], self.level(j, log_rounds)
                cross_entropy = (self.entropies[j] + level) / pulls
                solved = upper_bound(self.means[j], cross_entropy, level / pulls, wanted)
                index = where(wanted, solved, index)
            self.indices[j] = where(is_open, index, self.indices[j])

    def bound_indices(self, bar: Lanes, log_rounds: Lanes) -> tuple[Lanes, Lanes]:
        """Write the bounds, and give the largest two that differ."""
        q = 1 - exp(-bar)
        log_q, first, second = log(q), -math.inf, -math.inf
        for j in range(self.options):
            pulls, sums, level = self.pulls[j], self.sums[j], self.level(j, log_rounds)
            slope = pulls * q - sums
            # A mean above the bar has no tangent. It gets a number above the bar that is its own.
            rise = where(slope > 0, (level - self.divergence(j, log_q, -bar)) * q, level - slope)
            bound = bar + rise / where(slope > 0, slope, pulls)
            bound = where(sums < pulls, bound, where(pulls > 0, FLAWLESS, math.inf))
            if self.masked:
                bound = where(self.available[j] > 0, bound, -math.inf)
            self.indices[j] = bound
            second = where(bound == first, second, maximum(second, minimum(first, bound)))
            first = maximum(first, bound)
        return first, second


class _BernoulliMinimum(_Entropies):
    def __init__(self, setup: Setup, settings: IMED) -> None:
        super().__init__(setup, settings)
        self.entropies = setup.table()

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        self.note_entropy(option, pulls, rewards)
        self.log_pulls[option] = log(pulls)

    def rank(self) -> None:
        best = minimum(largest(self.awake(self.means)), 1)
        log_best, log_not_best = log(best), log(1 - best)
        for j in range(self.options):
            divergence = where(self.means[j] < best, self.divergence(j, log_best, log_not_best), 0)
            self.indices[j] = -divergence - self.log_pulls[j]
