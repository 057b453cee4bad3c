"""Regret, measured outside the policy."""

from socialbandit.engine import (
    Batch,
    Lanes,
    exp,
    fill,
    fma,
    largest,
    log,
    maximum,
    smallest,
    where,
)
from socialbandit.problems import Problem, Source
from socialbandit.problems.base import UNSET
from socialbandit.rounds.messages import Choice
from socialbandit.rounds.order import Steps, those_on

MEASURES = ("pseudo", "hindsight", "dynamic", "best_share", "swap")
PSEUDO, HINDSIGHT, DYNAMIC, BEST_SHARE, SWAP = range(len(MEASURES))


class Comparator(Batch):
    """How each option has done, for all players of an arena. One type serves all problems."""

    def __init__(self, problem: Problem, source: Source, horizon: int) -> None:
        super().__init__(runs := source.runs)
        self.options = source.options
        self.rewards = source.rewards
        self.qualities = source.qualities
        self.available = source.available
        self.chosen, self.bandit_only = source.chosen, problem.bandit_only
        self.low, self.high = problem.reward_range or (0.0, 1.0)
        self.compounds = problem.compounds
        best_options = problem.best_options(horizon)
        self.finds_best = best_options is None
        self.is_best = source.by_option(0.0 if best_options is None else best_options)
        self.best_quality, self.gaps = runs.cell(), runs.table(self.options)
        self.outcome = runs.cell()  # what voters predict
        self.may_be_unset = not source.is_built_in
        self.changing = changing = source.may_change(problem) or problem.masked
        totals = source.running_totals()
        self.adds_rewards = totals is None
        self.reward_totals = runs.table(self.options) if totals is None else totals
        self.gap_totals = runs.table(self.options if changing else 1)  # else the best one's is 0

    @property
    def steps(self) -> Steps:
        return {"resolve": those_on(self, add_rewards=self.adds_rewards, add_gaps=self.changing)}

    def clear(self) -> None:
        fill(self.reward_totals, 0)
        fill(self.gap_totals, 0)
        self.rank_options()

    def add_rewards(self) -> None:
        for j in range(self.options):
            self.reward_totals[j] += self.rewards[j]

    def add_gaps(self) -> None:
        self.rank_options()
        for j in range(self.options):
            self.gap_totals[j] += self.gaps[j]

    def rank_options(self) -> None:
        qualities = self.qualities
        if self.may_be_unset:
            is_unset = (largest(qualities) == UNSET) & (smallest(qualities) == UNSET)
            for j in range(self.options):
                self.gaps[j] = where(is_unset, self.rewards[j], qualities[j])
            qualities = self.gaps
        best = largest(qualities)
        if len(self.available):  # only an option that is awake could have been chosen
            best = smallest(qualities)
            for j in range(self.options):
                best = where(self.available[j] > 0, maximum(qualities[j], best), best)
        self.best_quality = best
        for j in range(self.options):
            self.gaps[j] = best - qualities[j]


class RegretTracker(Batch):
    """One player's totals. `plays` is what its choice is: an "action", a "mix" or a "vote"."""

    def __init__(self, comparator: Comparator, choice: Choice, plays: str, swap: bool) -> None:
        super().__init__(runs := comparator.runs)
        self.comparator, self.options, self.swap = comparator, comparator.options, swap
        self.action, self.strategy, self.reward = choice.action, choice.strategy, choice.reward
        self.earned, self.forgone, self.on_best = runs.cell(), runs.cell(), runs.cell()
        # Row i * options + j: what j would have earned in the place of i.
        self.swapped = runs.table(self.options**2 if swap else 1)
        self.measures = runs.table(SWAP + swap + 1)  # the last row is the total reward
        self.plays = "portfolio" if plays == "mix" and comparator.compounds else plays

    @property
    def steps(self) -> Steps:
        show = those_on(self, show_action=self.comparator.bandit_only)
        return {"act": show, "score": [(self, f"score_{self.plays}")]}

    def show_action(self) -> None:
        self.comparator.chosen = self.action

    def clear(self) -> None:
        self.earned = self.forgone = self.on_best = 0
        fill(self.swapped, 0)

    def score_action(self) -> None:
        options, action = self.comparator, self.action
        if self.swap:
            for i in range(self.options):
                self.add_swaps(i, where(action == i, 1, 0))
        gap = options.gaps[action]
        on_best = where(gap == 0, 1, 0) if options.finds_best else options.is_best[action]
        self.add(options.rewards[action], gap, on_best)

    def score_mix(self) -> None:
        options, p = self.comparator, self.strategy
        earned = forgone = on_best = 0.0
        for j in range(self.options):
            earned = fma(p[j], options.rewards[j], earned)
            forgone = fma(p[j], options.gaps[j], forgone)
            if options.finds_best:
                on_best = where(options.gaps[j] == 0, on_best + p[j], on_best)
            else:
                on_best = fma(p[j], options.is_best[j], on_best)
        if self.swap:
            for i in range(self.options):
                self.add_swaps(i, p[i])
        self.add(earned, forgone, on_best)

    def score_portfolio(self) -> None:
        """Rebalancing earns the log of the mean return, which is more than the mean of the logs."""
        self.score_mix()
        excess = 0.0
        for j in range(self.options):
            excess = fma(self.strategy[j], exp(self.comparator.rewards[j] - self.reward), excess)
        self.reward += log(excess)
        self.earned += log(excess)
        self.forgone -= log(excess)

    def score_vote(self) -> None:
        options = self.comparator
        earned = where(self.action == options.outcome, options.high, options.low)
        self.add(earned, options.best_quality - earned, 0.0)

    def add_swaps(self, i: int, weight: Lanes) -> None:
        for j in range(self.options):
            self.swapped[i * self.options + j] += weight * self.comparator.rewards[j]

    def add(self, earned: Lanes, forgone: Lanes, on_best: Lanes) -> None:
        self.earned += earned
        self.forgone += forgone
        self.on_best += on_best
        self.reward = earned

    def measure(self) -> None:
        """Bring `measures` up to date. All are cumulative, the best-option share too."""
        self.measures[PSEUDO] = self.forgone - smallest(self.comparator.gap_totals)
        self.measures[HINDSIGHT] = largest(self.comparator.reward_totals) - self.earned
        self.measures[DYNAMIC] = self.forgone
        self.measures[BEST_SHARE] = self.on_best
        self.measures[len(self.measures) - 1] = self.earned
        if self.swap:
            self.measures[SWAP] = 0
            for i in range(self.options):
                best = kept = self.swapped[i * self.options + i]
                for j in range(self.options):
                    best = maximum(self.swapped[i * self.options + j], best)
                self.measures[SWAP] += best - kept
