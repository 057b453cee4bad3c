"""An entry is one policy on one problem, under a label. It is checked before any work starts."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from socialbandit import checks
from socialbandit.harness.worst import worst_regret
from socialbandit.policies.base import (
    FEEDBACKS,
    Facts,
    feedback_of,
    proven_bound,
)
from socialbandit.problems import Bernoulli, Problem, Replay
from socialbandit.results.record import About
from socialbandit.rounds.terms import Terms
from socialbandit.rounds.timing import AT_ONCE, Timing
from socialbandit.settings import describe, spell

MOST_OPTIONS_FOR_SWAP = 2000


@dataclass(frozen=True)
class Entry:
    label: str
    problem: Problem
    policy: Any
    family: str | None = None
    swept: Mapping[str, Any] = field(default_factory=dict)
    problem_label: str = ""
    timing: Timing = AT_ONCE
    horizon: int | None = None
    """In a sweep of horizons, its own."""
    tuned: dict[str, Any] | None = None
    """See `About.tuned`."""

    def terms(self, horizon: int) -> Terms:
        return Terms.of(self.problem, horizon, self.timing)

    def check(self, horizon: int, allowed: str | None, swap: bool) -> None:
        """Refuse a pairing that makes no sense, with the reason."""
        self.problem.checked_horizon(horizon, horizon)
        terms = self.terms(horizon)
        if checks.one_of("feedback", allowed, (None, *FEEDBACKS)) == "bandit":
            terms = terms.withholding("only bandit feedback is allowed", "full", "advice")
        if swap and terms.options > MOST_OPTIONS_FOR_SWAP:
            raise ValueError(f"swap regret is measured for up to {MOST_OPTIONS_FOR_SWAP:,} options")
        terms.check(self.policy, f"policy {self.label!r}")

    def check_unseen(self, seed: int) -> None:
        has_seen = getattr(self.policy, "has_seen", None)
        if callable(has_seen) and has_seen(self.problem, seed):
            fresh = next(s for s in itertools.count(10**6) if not has_seen(self.problem, s))
            raise ValueError(
                f"policy {self.label!r} was trained on the episodes of seed {seed}, which would"
                f" flatter it. Give another, such as seed={fresh} (--seed {fresh} in a command)"
            )

    def about(self, horizon: int) -> About:
        timing = self.timing.settings()
        return About(
            label=self.label,
            horizon=horizon,
            tuned=self.tuned,
            feedback=feedback_of(self.policy),
            policy=describe(self.policy),
            problem=self.problem.settings() | timing,
            problem_title=", ".join(
                [self.problem.title, *(f"{k} {spell(timing[k])}" for k in timing)]
            ),
            headline=self.problem.headline,
            bounds=self._bounds(horizon),
            lai_robbins=_lai_robbins(self.problem, horizon),
            family=self.family or self.label,
            swept=dict(self.swept),
            problem_label=self.problem_label,
            replay=self.problem.account(horizon) if isinstance(self.problem, Replay) else None,
        )

    def _bounds(self, horizon: int) -> dict[str, float]:
        problem = self.problem
        terms = self.terms(horizon).for_policy(self.policy)
        if problem.reward_range is None or terms.widens_from is not None:
            return {}  # the proofs take a scale that is fixed
        if terms.timing.is_late or terms.masked or terms.replaces:
            return {}  # and prompt feedback of options that are always there
        if problem.bandit_only:
            return {}  # its rewards may depend on the actions
        facts = Facts(
            problem.options,
            horizon,
            problem.fixed_signal_means,
            problem.best_loss(horizon),
            problem.adaptive,
        )
        bound = proven_bound(self.policy, facts)
        if bound is None or bound.value >= horizon:  # no policy could do worse than that
            return {}
        # A bound on what is earned covers pseudo-regret only if the qualities predict the rewards.
        kinds = [kind for kind in bound.kinds if not (kind == "pseudo" and problem.streaky)]
        value = bound.value * problem.spread
        if feedback_of(self.policy) != "advice":  # a voter can do worse than every option
            kinds = [kind for kind in kinds if value < worst_regret(problem, horizon, kind)]
        return dict.fromkeys(kinds, value)


def _lai_robbins(problem: Problem, horizon: int) -> float | None:
    if not isinstance(problem, Bernoulli) or (best := max(problem.qualities)) == 1:
        return None
    worse = np.array([quality for quality in problem.qualities if quality < best * (1 - 1e-6)])
    divergence = worse * np.log(np.maximum(worse, math.ulp(0)) / best)
    divergence += (1 - worse) * np.log((1 - worse) / (1 - best))
    rate = float(np.sum((best - worse) / divergence))
    # The rate is a limit, which a short run of close options is too far from to reach.
    return rate if rate * math.log(horizon) <= worst_regret(problem, horizon, "pseudo") else None


def labelled(things: Any, what: str = "policies") -> dict[str, Any]:
    """A mapping as it is; or a list, labelled by name and by the settings that differ."""
    if isinstance(things, Mapping):
        for label in things:
            if not isinstance(label, str):
                raise TypeError(f"a label must be text, not {label!r}")
        labels, items = list(things), list(things.values())
    else:
        items = as_list(things)
        labels = _distinct_labels([describe(item) for item in items])
    if not items:
        raise ValueError(f"{what} is empty: give at least one")
    return dict(zip(labels, items, strict=True))


def _distinct_labels(descriptions: list[dict[str, Any]]) -> list[str]:
    differing: dict[str, set[str]] = {}
    first: dict[str, dict[str, Any]] = {}
    for each in descriptions:
        other = first.setdefault(each["name"], each)
        keys = {key for key in each.keys() | other.keys() if each.get(key) != other.get(key)}
        differing.setdefault(each["name"], {"name"}).update(keys)
    shown = (
        {k: v for k, v in each.items() if k in differing[each["name"]]} for each in descriptions
    )
    return numbered_apart(map(spell, shown))


def numbered_apart(labels: Iterable[str]) -> list[str]:
    """The labels, with a number after each repeat."""
    distinct, seen = [], Counter[str]()
    for label in labels:
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} #{seen[label]}")
    return distinct


def as_list(things: Any) -> list[Any]:
    """A list as it is, or one thing as a list of one."""
    return (
        list(things) if isinstance(things, Iterable) and not isinstance(things, str) else [things]
    )
