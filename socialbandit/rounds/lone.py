"""A player with no arena, whose user writes each round's tables."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialbandit import checks
from socialbandit.engine import Runs
from socialbandit.policies.base import Policy, checked_learner
from socialbandit.policies.learner import Setup
from socialbandit.rounds.actors import CompiledActor
from socialbandit.rounds.messages import Round
from socialbandit.rounds.order import Part
from socialbandit.rounds.players import Player
from socialbandit.rounds.terms import Terms


class Variant(NamedTuple):
    actor: CompiledActor
    part: Part


class LonePlayer:
    """One learner, with its steps for a round that is `plain` and for one that is `masked`."""

    def __init__(
        self,
        policy: Policy,
        runs: Runs,
        options: int,
        horizon: int,
        keys: Any,
        ends: Any,
        features: Any,
    ) -> None:
        options = checks.whole("options", options, 1, checks.MOST_OPTIONS)
        horizon = checks.whole("horizon", horizon, 1, checks.MOST_ROUNDS)
        if ends is not None or policy.needs_range:
            ends = checks.reward_range(checks.UNIT if ends is None else ends)
        shape = _context_shape(features, options) if policy.needs_context else ()
        self.name = policy.name
        self.terms = terms = Terms("the agent", options, horizon, reward_range=ends, context=shape)
        terms.check(policy, policy.name)
        self.round = round = Round.blank(runs, terms._replace(masked=True, replaces=True))
        self._setup = Setup(
            runs,
            options,
            horizon,
            keys,
            bounded=ends is not None,
            context_shape=shape,
            context=round.context,
            available=round.available,
            late=True,
        )
        self.learner: Any = checked_learner(policy, self._setup)
        unmasked = round._replace(available=runs.table(0))
        self.plain = self._variant(CompiledActor(self.learner, self._setup, unmasked, True), terms)

    @cached_property
    def masked(self) -> Variant:
        actor = CompiledActor(self.learner, self._setup, self.round, draws=True)
        actor.random = getattr(self.plain.actor, "random", actor.random)
        return self._variant(actor, self.terms._replace(masked=True))

    def _variant(self, actor: CompiledActor, terms: Terms) -> Variant:
        return Variant(
            actor, Player(actor, terms, self.round, label=self.name).part()._replace(policy="")
        )


def _context_shape(features: Any, options: int) -> tuple[int, ...]:
    if features is None:
        raise TypeError("this policy needs a context: give features=, the length of one")
    shape = tuple(checks.whole("features", each) for each in np.ravel(features).tolist())
    if shape[:-1] not in ((), (options,)):
        raise ValueError(f"features must be a length, or ({options}, a length), not {features}")
    return shape
