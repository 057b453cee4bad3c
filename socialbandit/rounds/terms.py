"""What an arena gives its players, and the one check that a policy can play on those terms."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from socialbandit import checks
from socialbandit.checks import UNIT
from socialbandit.engine import is_ours
from socialbandit.policies.base import MOST_NUMBERS_A_RUN, feedback_of, is_compiled
from socialbandit.problems import Problem
from socialbandit.rounds.timing import AT_ONCE, Timing


class Terms(NamedTuple):
    """From `reward_range` to `replaces`, they are as for a `Problem`."""

    name: str
    options: int
    horizon: int
    withheld: Mapping[str, str] = {}
    """Each kind of feedback that is not on offer, and why not."""
    reward_range: checks.Range | None = UNIT
    widens_from: checks.Range | None = None
    adaptive: bool = False
    context: tuple[int, ...] = ()
    masked: bool = False
    replaces: bool = False
    timing: Timing = AT_ONCE

    @classmethod
    def of(cls, problem: Problem, horizon: int, timing: Timing = AT_ONCE) -> "Terms":
        reason = (
            f"a voter needs options that are simply right or wrong, and {problem.name} has other"
            " rewards"
        )
        terms = cls(
            problem.name,
            problem.options,
            horizon,
            {} if problem.binary else {"advice": reason},
            problem.reward_range,
            problem.widens_from,
            problem.adaptive and not problem.bandit_only,
            problem.context_shape,
            problem.masked,
            problem.replaces,
            timing,
        )
        if problem.bandit_only:
            reason = f"{problem.name} gives only the reward of the option played"
            return terms.withholding(reason, "full", "advice")
        return terms

    @property
    def features(self) -> int:
        """How many numbers a context has."""
        return math.prod(self.context) if self.context else 0

    @property
    def parts_runs(self) -> bool:
        """Whether runs get their feedback in different rounds, and so cannot share lanes."""
        return self.timing.is_random or (self.timing.is_late and self.replaces)

    @property
    def waiting_numbers(self) -> int:
        """At most how many numbers one player's late feedback takes up."""
        each = 6 + self.options + self.features
        return self.timing.capacity(self.horizon) * each if self.timing.is_late else 0

    def context_footprint(self, policy: Any) -> int:
        has_model = self.context and is_compiled(policy)
        return policy.context_footprint(self.options, self.context) if has_model else 0

    def withholding(self, reason: str, *feedbacks: str) -> "Terms":
        return self._replace(withheld={**self.withheld, **dict.fromkeys(feedbacks, reason)})

    def for_policy(self, policy: Any) -> "Terms":
        """A rule that needs no range gets rewards as they are, rather than on a moving scale."""
        if self.widens_from is None or not is_compiled(policy):
            return self
        if policy.needs_range:
            return self.for_feedback(policy.feedback)
        known = UNIT if self.widens_from == UNIT else None
        return self._replace(reward_range=known, widens_from=None)

    def for_feedback(self, kind: str) -> "Terms":
        """A voter is told only who was right, so the whole range gives nothing away."""
        return self._replace(widens_from=None) if kind == "advice" else self

    def check_feedback(self, needs: str, who: str) -> None:
        if needs in self.withheld:
            raise ValueError(f"{who} needs {needs} feedback, but {self.withheld[needs]}")

    def check(self, policy: Any, who: str) -> None:
        """Refuse a pairing that makes no sense, with the reason."""
        self.check_feedback(feedback_of(policy), who)
        if self.reward_range is None and getattr(policy, "needs_range", False):
            advice = getattr(policy, "if_unbounded", "")
            if not (advice or is_ours(type(policy))):
                advice = "if its rule takes any rewards, set needs_range = False on the policy"
            raise ValueError(
                f"{who} needs rewards in a known range, and those of {self.name} are unbounded"
                + (advice and f": {advice}")
            )
        if getattr(policy, "needs_context", False) and not self.context:
            raise ValueError(f"{who} needs a context, and {self.name} gives none")
        if (numbers := self.context_footprint(policy)) > MOST_NUMBERS_A_RUN:
            raise ValueError(
                f"{who} would keep {numbers:,} numbers for one run with {self.options:,} options"
                f" and {self.context[-1]:,} features; the limit is {MOST_NUMBERS_A_RUN:,}"
            )
        if self.waiting_numbers > MOST_NUMBERS_A_RUN:
            raise ValueError(
                f"the delay and batch would keep {self.waiting_numbers:,} numbers waiting in one"
                f" run; the limit is {MOST_NUMBERS_A_RUN:,}"
            )
        if callable(getattr(policy, "check", None)):
            policy.check(self.options, self.horizon)
        for name in ("act", "update", "choose", "probabilities") if is_compiled(policy) else ():
            if hasattr(policy, name):
                raise TypeError(
                    f"{who} defines {name}, which nothing would call: override agent or learner"
                )
