"""Multiplicative weights, and its variants with a rate that is set in advance."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from socialbandit import checks
from socialbandit.engine import Table, exp, geometric_mix, largest, normalise, softmax
from socialbandit.policies.base import EXPECTED_SWITCHES, Bound, Facts, Policy
from socialbandit.policies.learner import FullLearner, Setup


@dataclass(frozen=True)
class MultiplicativeWeights(Policy):
    """Play each option in proportion to `exp(epsilon * its total reward)`. Also called Hedge.

    By default `epsilon = sqrt(8 ln m / T)`. Regret is at most `epsilon T / 8 + ln m / epsilon`
    (Karlin and Peres, "Game Theory, Alive", Theorem 18.3.7).

    Args:
        epsilon: The learning rate.

    >>> agent = MultiplicativeWeights(epsilon=0.5).agent(options=2, horizon=10)
    >>> agent.update(agent.act(), [1, 0])
    >>> agent.probabilities.round(3)
    array([0.622, 0.378])
    """

    epsilon: float | None = None

    feedback = "full"

    def __post_init__(self) -> None:
        self._check("epsilon", checks.positive)

    def rate(self, options: int, horizon: int) -> float:
        return self.epsilon or math.sqrt(8 * math.log(max(options, 2)) / horizon)

    def learner(self, setup: Setup) -> FullLearner:
        return ExponentialWeights(setup, self.rate(setup.options, setup.horizon))

    def bound(self, facts: Facts) -> Bound:
        rate = self.rate(facts.options, facts.horizon)
        return Bound(rate * facts.horizon / 8 + math.log(facts.options) / rate)


@dataclass(frozen=True)
class AnytimeMultiplicativeWeights(Policy):
    """Multiplicative weights with no horizon: the rate in round `t` is `sqrt(8 ln m / t)`.

    Cesa-Bianchi and Lugosi, "Prediction, Learning, and Games", Theorem 2.3.

    >>> agent = AnytimeMultiplicativeWeights().agent(options=2, horizon=10)
    >>> agent.update(0, [1, 0])
    >>> agent.probabilities.round(3)
    array([0.841, 0.159])
    """

    name = "anytime-mw"
    feedback = "full"

    def learner(self, setup: Setup) -> FullLearner:
        return _FallingRate(setup)

    def bound(self, facts: Facts) -> Bound:
        log_m = math.log(facts.options)
        return Bound(math.sqrt(2 * facts.horizon * log_m) + math.sqrt(log_m / 8))


@dataclass(frozen=True)
class OptimisticMultiplicativeWeights(Policy):
    """Multiplicative weights that counts the last round twice, as a guess at the next.

    It converges fast in games. By default `epsilon = sqrt(ln m / T)`; regret is at most
    `epsilon T + ln m / epsilon` (Syrgkanis, Agarwal, Luo and Schapire, "Fast convergence of
    regularized learning in games", 2015).

    Args:
        epsilon: The learning rate.

    >>> agent = OptimisticMultiplicativeWeights(epsilon=0.5).agent(options=2, horizon=10)
    >>> agent.update(0, [1, 0])
    >>> agent.probabilities.round(3)
    array([0.731, 0.269])
    """

    epsilon: float | None = None

    name = "optimistic-mw"
    feedback = "full"

    def __post_init__(self) -> None:
        self._check("epsilon", checks.positive)

    def rate(self, options: int, horizon: int) -> float:
        return self.epsilon or math.sqrt(math.log(max(options, 2)) / horizon)

    def learner(self, setup: Setup) -> FullLearner:
        return _OptimisticWeights(setup, self.rate(setup.options, setup.horizon))

    def bound(self, facts: Facts) -> Bound:
        rate = self.rate(facts.options, facts.horizon)
        return Bound(rate * facts.horizon + math.log(facts.options) / rate)


@dataclass(frozen=True)
class FixedShare(Policy):
    """Multiplicative weights that then spreads a `share` of the weight over all options.

    No option falls far behind, so it follows a best option that changes. The defaults are tuned
    for three switches (Herbster and Warmuth, "Tracking the best expert", 1998).

    Args:
        epsilon: The learning rate.
        share: The part of the weight that is spread evenly each round. By default `3 / (T + 3)`.

    >>> agent = FixedShare(epsilon=math.log(2), share=0.2).agent(options=2, horizon=10)
    >>> agent.update(0, [1, 0])
    >>> agent.probabilities.round(4)
    array([0.6333, 0.3667])
    """

    epsilon: float | None = None
    share: float | None = None

    feedback = "full"

    def __post_init__(self) -> None:
        self._check("epsilon", checks.positive)
        self._check("share", checks.probability)

    def tuning(self, options: int, horizon: int) -> tuple[float, float]:
        """The rate and the share."""
        share = (
            EXPECTED_SWITCHES / (horizon + EXPECTED_SWITCHES) if self.share is None else self.share
        )
        switches = share * horizon
        per_switch = 1 + math.log(options / share) if share else 0
        complexity = math.log(max(options, 2)) + switches * per_switch
        return self.epsilon or math.sqrt(8 * complexity / horizon), share

    def learner(self, setup: Setup) -> FullLearner:
        rate, share = self.tuning(setup.options, setup.horizon)
        return _Sharing(setup, rate, share) if share else ExponentialWeights(setup, rate)

    def bound(self, facts: Facts) -> Bound | None:
        rate, share = self.tuning(facts.options, facts.horizon)
        if share == 1:
            return None
        complexity = math.log(facts.options) - facts.horizon * math.log1p(-share)
        return Bound(rate * facts.horizon / 8 + complexity / rate)


class ExponentialWeights(FullLearner):
    """Multiplies the weights, and now and then rebuilds them from the totals.

    Rebuilding clears rounding, and brings back a weight that had underflowed long before it
    could matter.
    """

    def __init__(self, setup: Setup, rate: float, start: ArrayLike | None = None) -> None:
        super().__init__(setup, start)
        self.rate, self.penalty = rate, math.exp(-rate)
        self.rounds_between_rebuilds = int(max(1, min(64, 200 / rate)))
        with np.errstate(divide="ignore"):
            self.totals = setup.table(0.0 if start is None else np.log(start) / rate)
        self.next_rebuild = setup.runs.counter()

    def update(self, rewards: Table) -> None:
        p, mass = self.probabilities, 0.0
        for j in range(self.options):
            self.totals[j] += rewards[j]
            p[j] *= geometric_mix(rewards[j], self.penalty, 1.0, self.rate)
            mass += p[j]
        if self.t < self.next_rebuild:
            normalise(p, mass)
        else:
            softmax(self.totals, self.rate, p)
            self.next_rebuild = self.t + self.rounds_between_rebuilds


class _FallingRate(FullLearner):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.totals, self.scale = setup.table(), 8 * math.log(setup.options)

    def update(self, rewards: Table) -> None:
        for j in range(self.options):
            self.totals[j] += rewards[j]
        softmax(self.totals, math.sqrt(self.scale / (self.t + 1)), self.probabilities)


class _OptimisticWeights(FullLearner):
    def __init__(self, setup: Setup, rate: float) -> None:
        super().__init__(setup)
        self.totals, self.rate = setup.table(), rate

    def update(self, rewards: Table) -> None:
        for j in range(self.options):
            self.totals[j] += rewards[j]
            self.probabilities[j] = self.totals[j] + rewards[j]
        softmax(self.probabilities, self.rate, self.probabilities)


class _Sharing(FullLearner):
    def __init__(self, setup: Setup, rate: float, share: float) -> None:
        super().__init__(setup)
        self.rate, self.share = rate, share

    def update(self, rewards: Table) -> None:
        p, best, mass = self.probabilities, largest(rewards), 0.0
        for j in range(self.options):
            p[j] *= exp(self.rate * (rewards[j] - best))
            mass += p[j]
        kept = (1 - self.share) / mass
        for j in range(self.options):
            p[j] = p[j] * kept + self.share / self.options
