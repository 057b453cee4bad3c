"""Thompson sampling: play each option with the posterior probability that it is the best."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from socialbandit import checks
from socialbandit.engine import (
    Bits,
    Lanes,
    Mask,
    Table,
    argmax,
    beta,
    compiled,
    exp,
    fill,
    fill_with_normals,
    fma,
    gamma_pair,
    in_any_run,
    log,
    maximum,
    minimum,
    sqrt,
    stirling_error,
    to_bits,
    uniform,
    where,
    word,
)
from socialbandit.engine.elementary import HALF_LN_2PI, crude_exp
from socialbandit.engine.primitives import to_unit_interval
from socialbandit.policies.assumptions import flag, pseudo_counts, tuned_discount
from socialbandit.policies.base import Policy
from socialbandit.policies.index import IndexLearner
from socialbandit.policies.learner import BanditLearner, Setup
from socialbandit.policies.posterior import UNIFORM_PRIOR, BetaLearner

MOST_VOTES = 10_000
ROUNDS_BETWEEN_REBUILDS = 64
Terms = tuple[Lanes, Lanes, Lanes, Lanes]


@dataclass(frozen=True)
class Thompson(Policy):
    """Draw each quality from its Beta posterior, and play the largest.

    A reward between 0 and 1 counts as a success with that probability (Agrawal and Goyal,
    "Analysis of Thompson sampling for the multi-armed bandit problem", 2012).

    Args:
        prior: The shapes of each quality's Beta prior.
        optimistic: Raise each draw to at least its posterior mean (May, Korda, Lee and Leslie,
            "Optimistic Bayesian sampling in contextual-bandit problems", 2012).
        votes: Draw this many times, and play the option that is largest most often.
        discount: What each round multiplies all successes and failures by, to follow changes (Raj
            and Kalyani, "Taming non-stationary bandits: a Bayesian approach", 2017).
        try_first: Play each option once before drawing.

    >>> agent = Thompson(prior=(0.5, 0.5), optimistic=True).agent(options=2, horizon=100)
    >>> for action, reward in [(0, 0.0), (1, 1.0)] * 20:
    ...     agent.update(action, reward)
    >>> agent.act()
    1
    """

    _: KW_ONLY
    prior: Sequence[float] = UNIFORM_PRIOR
    optimistic: bool = False
    votes: int = 1
    discount: float = 1.0
    try_first: bool = False

    if_unbounded = "use GaussianThompson"

    def __post_init__(self) -> None:
        self._check("prior", pseudo_counts)
        self._check("optimistic", flag)
        self._check("votes", checks.whole, 1, MOST_VOTES)
        self._check("discount", checks.number, 0, 1, ends="(]")
        self._check("try_first", flag)

    def learner(self, setup: Setup) -> BanditLearner:
        is_plain = all(getattr(self, key) == value for key, value in Thompson.defaults().items())
        return _BetaPosteriors(setup) if is_plain else BetaDraws(setup, self)


@dataclass(frozen=True)
class DiscountedThompson(Policy):
    """Thompson sampling on successes and failures that fade by `discount` each round.

    Raj and Kalyani, "Taming non-stationary bandits: a Bayesian approach", 2017. For other settings
    too, give `Thompson` the discount.

    Args:
        discount: By default `1 - sqrt(3 / T) / 4`, as for `DiscountedUCB`.

    >>> agent = DiscountedThompson(0.95).agent(options=2, horizon=1000)
    >>> for action, reward in [(0, 1.0), (1, 0.0)] * 400 + [(0, 0.0), (1, 1.0)] * 50:
    ...     agent.update(action, reward)
    >>> agent.act()
    1
    """

    discount: float | None = None

    if_unbounded = "use DiscountedUCB(noise=...)"

    def __post_init__(self) -> None:
        self._check("discount", checks.number, 0, 1, ends="(]")

    def learner(self, setup: Setup) -> BanditLearner:
        return Thompson(discount=self.discount or tuned_discount(setup.horizon)).learner(setup)


@dataclass(frozen=True)
class GaussianThompson(Policy):
    """Draw each quality from a normal with the option's mean and variance `noise**2 / n`.

    That is the posterior from a flat prior, so untried options go first. By default `noise` is the
    standard deviation of all rewards so far, so their units do not matter; for bounded ones it is
    1/2, the most that [0, 1] allows (Lattimore and Szepesvári, "Bandit Algorithms", chapter 36).

    Args:
        noise: The standard deviation of the rewards.
        prior: The mean and standard deviation of a normal prior. It needs `noise`.
        optimistic: Raise each draw to at least its posterior mean.

    >>> agent = GaussianThompson(noise=1, prior=(0, 10)).agent(options=2, horizon=10)
    >>> agent.update(0, -8.0)
    >>> agent.update(1, 12.0)
    >>> agent.act()
    1
    """

    noise: float | None = None
    _: KW_ONLY
    prior: Sequence[float] | None = None
    optimistic: bool = False

    needs_range = False

    def __post_init__(self) -> None:
        self._check("noise", checks.positive)
        self._check("prior", checks.vector)
        self._check("optimistic", flag)
        if self.prior and (len(self.prior) != 2 or self.prior[1] <= 0):
            raise ValueError(f"prior must be (mean, standard deviation above 0), not {self.prior}")
        if self.prior and self.noise is None:
            raise ValueError("a prior needs noise, which says what a reward weighs against it")

    def learner(self, setup: Setup) -> BanditLearner:
        return _NormalPosteriors(setup, self)


@compiled
def _log_beta_function(a: Lanes, b: Lanes) -> Lanes:
    n = a + b
    rest = stirling_error(a) + stirling_error(b) - stirling_error(n) + HALF_LN_2PI
    return (a - 0.5) * log(a / n) + (b - 0.5) * log(b / n) - 0.5 * log(n) + rest


@compiled
def _draw(key: Bits, wins: Lanes, losses: Lanes, wanted: Mask) -> Lanes:
    x, y = gamma_pair(key, wins + 1, losses + 1, wanted)
    return x / (x + y)


@compiled
def _terms_at(x: Lanes) -> Terms:
    return log(x), log(1 - x), 1 / x, 1 / (1 - x)


@compiled
def _tangent(wins: Lanes, losses: Lanes, point: Terms) -> tuple[Lanes, Lanes]:
    """A posterior's log density at a point, before it is normalised, and how fast that falls."""
    log_x, log_not_x, per_x, per_not_x = point
    return fma(wins, log_x, losses * log_not_x), losses * per_not_x - wins * per_x


class _BetaPosteriors(BanditLearner):
    """Exact in law, though it seldom draws more than the most played option's quality.

    Another option matters only if its draw is larger. Its density is log-concave, so beyond the
    best draw so far it lies under the tangent exponential. With probability that exponential's
    mass, we draw from it and thin to the density; otherwise the option has lost. Only where that
    mass is above 1 is the posterior drawn in full.
    """

    obeys_mask = restarts = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.wins, self.losses, self.log_norms = setup.table(), setup.table(), setup.table()
        self.favourite, self.most_pulls = setup.runs.cell(), setup.runs.cell()
        self.next_rivals = setup.runs.table(setup.options)

    def choose(self) -> Lanes:
        key, favourite = self.random.take(self.options + 1), self.favourite
        if self.masked:
            stand_in = argmax(self.awake(self.wins), 0.0)
            favourite = where(self.available[favourite] > 0, favourite, stand_in)
        choice, wins, losses = favourite, self.wins[favourite], self.losses[favourite]
        best = _draw(word(key, self.options), wins, losses, favourite >= 0)
        point = _terms_at(best)
        rival = self.list_rivals(key, favourite, point)
        while in_any_run(rival < self.options):  # each run takes its own, so that few wait
            j, is_left = minimum(rival, self.options - 1), rival < self.options
            rival = where(is_left, self.next_rivals[j], rival)
            draw = self.draw_rival(key, j, best, point, is_left)
            choice, best = where(draw > best, j, choice), where(draw > best, draw, best)
            if in_any_run(rival < self.options):
                point = _terms_at(best)
        return choice

    def list_rivals(self, key: Bits, favourite: Lanes, point: Terms) -> Lanes:
        """The first option that may beat this point. `next_rivals` links it to the others."""
        first = self.options + 0 * favourite
        for j in range(self.options - 1, -1, -1):
            log_density, decay = _tangent(self.wins[j], self.losses[j], point)
            most = crude_exp(log_density - self.log_norms[j])
            may_win = (favourite != j) & (uniform(key, j) * decay <= most)
            if self.masked:
                may_win &= self.available[j] > 0
            self.next_rivals[j], first = first, where(may_win, j, first)
        return first

    def draw_rival(self, key: Bits, j: Lanes, best: Lanes, point: Terms, wanted: Mask) -> Lanes:
        """Option `j`'s draw, or 0 where it is known to be below `best`."""
        wins, losses, draw = self.wins[j], self.losses[j], 0 * best
        log_density, decay = _tangent(wins, losses, point)
        density, key = exp(log_density - self.log_norms[j]), word(key, to_bits(j) ^ to_bits(0))
        may_win = wanted & (to_unit_interval(key) * decay <= density)
        in_tail, in_full = may_win & (density < decay), may_win & (density >= decay)
        if in_any_run(in_tail):
            log_envelope = log(uniform(key, 0))
            x = best - log_envelope / decay
            log_ratio = wins * log(x) + losses * log(1 - x) - log_density - log_envelope
            draw = where(in_tail & (x < 1) & (log(uniform(key, 1)) < log_ratio), x, 0)
        if in_any_run(in_full):
            draw = where(in_full, _draw(word(key, 2), wins, losses, in_full), draw)
        return draw

    def update(self, action: Lanes, reward: Lanes) -> None:
        won = where(self.random.uniform() < reward, 1, 0)
        wins, losses = self.wins[action] + won, self.losses[action] + (1 - won)
        self.wins[action], self.losses[action] = wins, losses
        if self.t % ROUNDS_BETWEEN_REBUILDS:
            self.log_norms[action] += log(where(won > 0, wins, losses) / (wins + losses + 1))
        else:  # so that rounding errors do not pile up
            self.log_norms[action] = _log_beta_function(wins + 1, losses + 1)
        leads = (wins + losses > self.most_pulls) | (action == self.favourite)
        self.favourite = where(leads, action, self.favourite)
        self.most_pulls = where(leads, wins + losses, self.most_pulls)


class BetaDraws(BetaLearner):
    """Draws every posterior in full, which allows any of the settings."""

    def __init__(self, setup: Setup, settings: Thompson) -> None:
        super().__init__(setup, settings.prior)
        self.optimistic, self.votes = settings.optimistic, settings.votes
        self.discount, self.tries_first = settings.discount, settings.try_first
        self.draws = setup.table()

    def draw(self, table: Table) -> None:
        key = self.random.take(self.options)
        for j in range(self.options):
            a, b = self.shapes(j)
            if min(self.a, self.b) >= 1:
                x, y = gamma_pair(word(key, j), a, b, a > 0)
                table[j] = x / (x + y)
            else:
                table[j] = beta(word(key, j), a, b)
            if self.optimistic:
                table[j] = maximum(table[j], a / (a + b))
            if self.tries_first:
                table[j] = where(self.means[j] < math.inf, table[j], math.inf)

    def rank(self) -> None:
        fill(self.indices, 0)
        for _ in range(self.votes):
            self.draw(self.indices if self.votes == 1 else self.draws)
            if self.votes > 1:
                self.indices[argmax(self.awake(self.draws), self.random.uniform())] += 1

    def update(self, action: Lanes, reward: Lanes) -> None:
        if self.discount < 1:
            for j in range(self.options):
                kept = where(self.pulls[j] > 1e-100, self.discount, 0)  # subnormals are slow
                self.pulls[j] *= kept
                self.sums[j] *= kept
        self.count_trial(action, reward)


class _NormalPosteriors(IndexLearner):
    def __init__(self, setup: Setup, settings: GaussianThompson) -> None:
        super().__init__(setup)
        noise, self.least_deviation = settings.noise, 0.0 if settings.optimistic else -math.inf
        self.estimates, self.least_noise = noise is None, noise or 0.5 * setup.bounded
        self.noise, self.widths = setup.runs.cell(self.least_noise), setup.table()
        self.mean, self.squares = setup.runs.cell(), setup.runs.cell()
        if settings.prior and noise:
            mean, deviation = settings.prior
            pulls = (noise / deviation) ** 2  # what the prior is worth
            self.pulls, self.sums = setup.table(pulls), setup.table(pulls * mean)
            self.means, self.widths = setup.table(mean), setup.table(deviation / noise)

    def refresh(self, option: Lanes, pulls: Lanes, rewards: Lanes) -> None:
        self.widths[option] = 1 / sqrt(pulls)

    def rank(self) -> None:
        fill_with_normals(self.indices, self.random.split())
        for j in range(self.options):
            deviation = maximum(self.indices[j], self.least_deviation)
            self.indices[j] = fma(deviation, self.noise * self.widths[j], self.means[j])

    def update(self, action: Lanes, reward: Lanes) -> None:
        self.count(action, 1.0, reward)
        if self.estimates:  # by Welford's method, which is exact at any offset
            surprise = reward - self.mean
            self.mean += surprise / self.t
            self.squares += surprise * (reward - self.mean)
            self.noise = maximum(sqrt(self.squares / self.t), self.least_noise)
