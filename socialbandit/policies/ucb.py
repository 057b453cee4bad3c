"""Upper confidence bounds of the form mean + bonus."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from socialbandit import checks
from socialbandit.engine import Lanes, fma, log, maximum, minimum, sqrt, where
from socialbandit.policies.assumptions import TakesNoise, pseudo_counts, tuned_discount
from socialbandit.policies.base import EXPECTED_SWITCHES, Bound, Facts
from socialbandit.policies.index import IndexLearner, start_from
from socialbandit.policies.learner import Setup


@dataclass(frozen=True)
class UCB1(TakesNoise):
    """Play the largest `mean + sqrt(exploration * ln t / n)`; `n` counts the option's plays.

    Auer, Cesa-Bianchi and Fischer, "Finite-time analysis of the multiarmed bandit problem", 2002;
    the bound is their Theorem 1, for the default settings.

    Args:
        exploration: The constant under the root.
        prior: Successes and failures that each option starts with, instead of being tried first.
        noise: The standard deviation of unbounded rewards. It multiplies the bonus by `2 noise`.

    >>> agent = UCB1().agent(options=2, horizon=10)
    >>> agent.update(0, 1.0)
    >>> agent.act()
    1
    """

    _: KW_ONLY
    exploration: float = 2.0
    prior: Sequence[float] | None = None
    noise: float | None = None

    def __post_init__(self) -> None:
        self._check("exploration", checks.number, 0)
        self._check("prior", pseudo_counts)
        self._check("noise", checks.positive)

    def learner(self, setup: Setup) -> IndexLearner:
        return MeanPlusBonus(setup, self.exploration * self.scale**2, self.prior)

    def bound(self, facts: Facts) -> Bound | None:
        if facts.qualities is None or (self.exploration, self.scale, self.prior) != (2, 1, None):
            return None
        gaps = facts.qualities.max() - facts.qualities
        gaps = gaps[gaps > 0]
        terms = 8 * math.log(facts.horizon) / gaps + (1 + math.pi**2 / 3) * gaps
        return Bound(float(np.sum(terms)), ("pseudo",))


@dataclass(frozen=True)
class MOSS(TakesNoise):
    """Play the largest `mean + sqrt(exploration * max(0, ln(T / (m n))) / n)`.

    By default its worst case is `49 sqrt(m T)`, the best possible up to the constant (Audibert and
    Bubeck, "Minimax policies for adversarial and stochastic bandits", 2009).

    Args:
        exploration: The constant under the root.
        noise: The standard deviation of unbounded rewards. It multiplies the bonus by `2 noise`.

    >>> agent = MOSS(noise=10).agent(options=2, horizon=4)
    >>> for action, reward in [(0, 25.0), (0, 15.0), (1, 5.0)]:
    ...     agent.update(action, reward)
    >>> agent.act()
    1
    """

    _: KW_ONLY
    exploration: float = 1.0
    noise: float | None = None

    def __post_init__(self) -> None:
        self._check("exploration", checks.number, 0)
        self._check("noise", checks.positive)

    def learner(self, setup: Setup) -> IndexLearner:
        return _Minimax(setup, self.exploration * self.scale**2)

    def bound(self, facts: Facts) -> Bound | None:
        if facts.qualities is None or (self.exploration, self.scale) != (1, 1):
            return None
        return Bound(49 * math.sqrt(facts.options * facts.horizon), ("pseudo",))


@dataclass(frozen=True)
class SlidingWindowUCB(TakesNoise):
    """UCB on the last `window` rounds: `mean + sqrt(exploration * ln min(t, window) / n)`.

    The default window, `2 sqrt(T ln T / 3)`, is tuned for three switches (Garivier and Moulines,
    "On upper-confidence bound policies for switching bandit problems", 2011).

    Args:
        window: How many rounds it remembers.
        exploration: The constant under the root.
        noise: The standard deviation of unbounded rewards. It multiplies the bonus by `2 noise`.

    >>> agent = SlidingWindowUCB(window=2).agent(options=2, horizon=10)
    >>> for action, reward in [(0, 0.0), (1, 1.0), (1, 1.0)]:
    ...     agent.update(action, reward)
    >>> agent.act()  # it has forgotten option 0
    0
    """

    window: int | None = None
    exploration: float = 0.6
    _: KW_ONLY
    noise: float | None = None

    def __post_init__(self) -> None:
        self._check("window", checks.whole)
        self._check("exploration", checks.positive)
        self._check("noise", checks.positive)

    def length(self, options: int, horizon: int) -> int:
        tuned = math.ceil(2 * math.sqrt(horizon * math.log(horizon) / EXPECTED_SWITCHES))
        return self.window or max(tuned, 2 * options)

    def footprint(self, options: int, horizon: int) -> int:
        return 5 * options + 2 * self.length(options, horizon)

    def learner(self, setup: Setup) -> IndexLearner:
        window = self.length(setup.options, setup.horizon)
        return _Window(setup, self.exploration * self.scale**2, window)


@dataclass(frozen=True)
class DiscountedUCB(TakesNoise):
    """UCB on counts that fade by `discount` each round: `mean + sqrt(exploration * ln t / n)`.

    Both `t` and `n` are discounted. The default, `1 - sqrt(3 / T) / 4`, is tuned for three
    switches (Garivier and Moulines, 2011). Their proof takes `exploration` above 2, which
    explores far more than it needs to.

    Args:
        discount: What each round multiplies the counts by.
        exploration: The constant under the root.
        noise: The standard deviation of unbounded rewards. It multiplies the bonus by `2 noise`.

    >>> agent = DiscountedUCB(discount=0.5).agent(options=2, horizon=10)
    >>> for action, reward in [(0, 0.0)] + [(1, 1.0)] * 4:
    ...     agent.update(action, reward)
    >>> agent.act()
    0
    """

    discount: float | None = None
    exploration: float = 0.6
    _: KW_ONLY
    noise: float | None = None

    def __post_init__(self) -> None:
        self._check("discount", checks.number, 0, 1, ends="(]")
        self._check("exploration", checks.positive)
        self._check("noise", checks.positive)

    def learner(self, setup: Setup) -> IndexLearner:
        discount = self.discount or tuned_discount(setup.horizon)
        return _Fading(setup, self.exploration * self.scale**2, discount)


class MeanPlusBonus(IndexLearner):
    """The bonus is the round's `level` times the option's width."""

    def __init__(
        self, setup: Setup, exploration: float, prior: Sequence[float] | None = None
    ) -> None:
        super().__init__(setup)
        self.exploration, self.widths = exploration, setup.table(sum(prior) ** -0.5 if prior else 0)
        if prior:
            start_from(self, prior)
        else:
            self._opening = setup.options

    def level(self) -> Lanes:
        return math.sqrt(self.exploration * math.log(max(self.t, 1)))

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        self.widths[option] = where(pulls > 0, 1 / sqrt(pulls), 0)

    def rank(self) -> None:
        level = self.level()
        for j in range(self.options):
            self.indices[j] = fma(level, self.widths[j], self.means[j])


class _Minimax(IndexLearner):
    def __init__(self, setup: Setup, exploration: float) -> None:
        super().__init__(setup)
        self.exploration = exploration
        self.indices, self.fair_share = setup.table(math.inf), setup.horizon / setup.options

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        bonus = sqrt(self.exploration * maximum(log(self.fair_share / pulls), 0) / pulls)
        self.indices[option] = rewards / pulls + bonus

    def rank(self) -> None:
        """An index changes only when its option is played."""


class _Window(MeanPlusBonus):
    restarts = False  # a replaced option's rounds leave the window as any others do

    def __init__(self, setup: Setup, exploration: float, window: int) -> None:
        super().__init__(setup, exploration)
        self.window = window
        self.past_actions, self.past_rewards = setup.runs.table(window), setup.runs.table(window)

    def level(self) -> float:
        return math.sqrt(self.exploration * math.log(max(min(self.t, self.window), 1)))

    def update(self, action: Lanes, reward: Lanes) -> None:
        slot = self.t % self.window
        if self.t > self.window:
            self.count(self.past_actions[slot], -1.0, -self.past_rewards[slot])
        self.past_actions[slot], self.past_rewards[slot] = action, reward
        self.count(action, 1.0, reward)


class _Fading(MeanPlusBonus):
    def __init__(self, setup: Setup, exploration: float, discount: float) -> None:
        super().__init__(setup, exploration)
        self.discount, self.widening = discount, discount**-0.5
        self.rounds = setup.runs.cell()

    def level(self) -> Lanes:
        return sqrt(self.exploration * log(maximum(self.rounds, 1)))

    def update(self, action: Lanes, reward: Lanes) -> None:
        self.rounds = self.rounds * self.discount + 1
        for j in range(self.options):  # fading leaves the means as they are
            self.pulls[j] *= self.discount
            self.sums[j] *= self.discount
            self.widths[j] = minimum(self.widths[j] * self.widening, 1e150)
        self.count(action, 1.0, reward)
