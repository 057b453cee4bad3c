"""The simplest bandit policies: explore blindly, and otherwise play the best average."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from socialbandit import checks
from socialbandit.engine import (
    Lanes,
    Table,
    argmax,
    count,
    fill,
    floor,
    largest,
    maximum,
    sample,
    total,
    where,
)
from socialbandit.policies.assumptions import pseudo_counts
from socialbandit.policies.base import Policy
from socialbandit.policies.index import IndexLearner, start_from
from socialbandit.policies.learner import BanditLearner, Setup


@dataclass(frozen=True)
class Uniform(Policy):
    """Play each option with probability `1 / m`, and learn nothing: the floor for the others.

    >>> Uniform().agent(options=4, horizon=10).probabilities
    array([0.25, 0.25, 0.25, 0.25])
    """

    needs_range = False

    def learner(self, setup: Setup) -> BanditLearner:
        return _UniformChoice(setup)


@dataclass(frozen=True, kw_only=True)
class Averaging(Policy):
    """The settings of how a policy estimates each option's quality."""

    prior: Sequence[float] | None = None
    initial: float | None = None
    step: float | None = None

    def __post_init__(self) -> None:
        self._check("prior", pseudo_counts)
        self._check("initial", checks.number)
        self._check("step", checks.number, 0, 1, ends="(]")
        if self.prior and (self.initial is not None or self.step):
            raise ValueError("prior is for plain averages: give it without initial and step")


@dataclass(frozen=True)
class EpsilonGreedy(Averaging):
    """Play at random with probability `epsilon`, and otherwise the best average.

    By default `epsilon` falls as `(m ln t / t)**(1/3)`, which makes regret sublinear (Slivkins,
    "Introduction to multi-armed bandits", section 1.2).

    Args:
        epsilon: The chance of playing at random. At 0 the policy is greedy.
        prior: Successes and failures that each option starts with, instead of being tried first.
        initial: The estimate of an untried option, instead of its being tried first.
        step: Move an estimate this share of the way to each reward, instead of averaging (Sutton
            and Barto, "Reinforcement Learning", chapter 2).

    >>> agent = EpsilonGreedy(0.1, initial=5, step=0.1).agent(options=2, horizon=10)
    >>> agent.update(0, 1.0)
    >>> agent.probabilities
    array([0.05, 0.95])
    """

    epsilon: float | None = None

    needs_range = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("epsilon", checks.probability)

    def learner(self, setup: Setup) -> BanditLearner:
        return _MostlyGreedy(setup, self, self.epsilon)


@dataclass(frozen=True)
class ExploreThenCommit(Policy):
    """Play each option `trials` times, then the best of them for ever.

    By default `trials` is `(T / m)**(2/3)`, for regret of order `T**(2/3)` (Lattimore and
    Szepesvári, "Bandit Algorithms", chapter 6).

    Args:
        trials: How often it plays each option before it commits.

    >>> agent = ExploreThenCommit(trials=1).agent(options=2, horizon=10)
    >>> for _ in range(2):
    ...     action = agent.act()
    ...     agent.update(action, [0.2, 0.7][action])
    >>> agent.act()
    1
    """

    trials: int | None = None

    needs_range = False

    def __post_init__(self) -> None:
        self._check("trials", checks.whole, 1, checks.MOST_ROUNDS)

    def learner(self, setup: Setup) -> BanditLearner:
        tuned = math.ceil((setup.horizon / setup.options) ** (2 / 3))
        return _Commitment(setup, self.trials or tuned)


class _UniformChoice(BanditLearner):
    explicit = True

    def choose(self) -> Lanes:
        return floor(self.random.uniform() * self.options)

    def update(self, action: Lanes, reward: Lanes) -> None:
        pass

    def strategy(self, probabilities: Table) -> None:
        fill(probabilities, 1 / self.options)


class Averages(IndexLearner):
    """Keeps the estimates in `means`, as an `Averaging` policy's settings ask."""

    def __init__(self, setup: Setup, settings: Averaging) -> None:
        super().__init__(setup)
        self.step = settings.step or 0.0
        self.tries_first = settings.prior is None and settings.initial is None
        if settings.prior:
            start_from(self, settings.prior)
        if settings.initial is not None:
            self.means = setup.table(settings.initial)

    def update(self, action: Lanes, reward: Lanes) -> None:
        self.estimate(action, reward)

    def estimate(self, action: Lanes, reward: Lanes) -> None:
        if self.step > 0:
            mean = self.means[action]
            self.means[action] = where(mean < math.inf, mean + self.step * (reward - mean), reward)
        else:
            self.count(action, 1.0, reward)


class _MostlyGreedy(Averages):
    explicit = True

    def __init__(self, setup: Setup, settings: Averaging, epsilon: float | None) -> None:
        super().__init__(setup, settings)
        self.falls, self.epsilon = epsilon is None, epsilon or 0.0

    def exploration(self) -> float:
        if self.tries_first and self.played() < self.options:
            return 0.0
        t = self.played() + 1
        return min(1.0, (self.options * math.log(t) / t) ** (1 / 3)) if self.falls else self.epsilon

    def choose(self) -> Lanes:
        explores, u = self.random.uniform() < self.exploration(), self.random.uniform()
        if self.masked:
            at_random = sample(self.available, u * total(self.available))
            return where(explores, at_random, argmax(self.awake(self.means), u))
        return where(explores, floor(u * self.options), argmax(self.means, u))

    def strategy(self, probabilities: Table) -> None:
        means = self.awake(self.means)
        epsilon, best = self.exploration(), largest(means)
        ties, options = count(means, best), self.options - count(means, -math.inf)
        for j in range(self.options):
            greedy = where(means[j] == best, (1 - epsilon) / ties, 0)
            probabilities[j] = greedy + where(means[j] > -math.inf, epsilon / options, 0)


class _Commitment(IndexLearner):
    obeys_mask, restarts = True, False

    def __init__(self, setup: Setup, trials: int) -> None:
        super().__init__(setup)
        self.exploring, self.late = trials * setup.options, setup.late
        self.choice, self.asked = setup.runs.cell(), setup.table()

    def rank(self) -> None:
        for j in range(self.options):
            self.indices[j] = -maximum(self.pulls[j], self.asked[j])

    def choose(self) -> Lanes:
        if self.played() < self.exploring:
            self.rank()
            choice = argmax(self.awake(self.indices), self.random.uniform())
            if self.late:
                self.asked[choice] += 1
            return choice
        if self.t < self.exploring:  # some trials' rewards are still on their way
            return argmax(self.awake(self.means), self.random.uniform())
        if self.masked:
            stand_in = argmax(self.awake(self.means), self.random.uniform())
            return where(self.available[self.choice] > 0, self.choice, stand_in)
        return self.choice

    def update(self, action: Lanes, reward: Lanes) -> None:
        if self.t <= self.exploring:
            self.count(action, 1.0, reward)
        if self.t == self.exploring:
            self.choice = argmax(self.means, self.random.uniform())
