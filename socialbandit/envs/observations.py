"""The observations that an environment would give, for an agent that plays outside one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit.engine import Block, Program, Runs, run_keys
from socialbandit.envs.observer import Interface, Observer
from socialbandit.rounds.actors import OutsideActor
from socialbandit.rounds.messages import Round
from socialbandit.rounds.order import together
from socialbandit.rounds.players import Player
from socialbandit.rounds.terms import Terms


class Observations:
    """Is told each round's feedback. Every array has a row for each seed, and is not checked."""

    def __init__(self, interface: Interface, horizon: int, seeds: Sequence[int]) -> None:
        runs = Runs.of(len(seeds))
        context = (interface.features,) if interface.features else ()
        terms = Terms(
            "a model",
            interface.options,
            horizon,
            context=context,
            masked=interface.masked,
            replaces=True,
        )
        key, self._round = runs.cell(dtype=np.uint64), Round.blank(runs, terms)
        key.write(run_keys(seeds))
        observer = Observer(runs, interface, horizon)
        self._actor = actor = OutsideActor(observer, self._round, interface.feedback, False, key)
        parts = [Player(actor, terms._replace(masked=False), self._round).part()]
        self._offer, self._learn, self._advance = (
            Program(together(parts, stages))
            for stages in (("offer",), ("learn",), ("deliver", "record"))
        )
        self._draw = Program([Block([(actor, "normalise"), (actor, "draw")])])
        self._has_offer = interface.feedback == "advice" or interface.features or interface.masked
        self._ahead = 0  # actions, less feedbacks
        actor.call("clear")

    def latest(self) -> NDArray[np.float32]:
        return self._actor.observer.values.read()

    def offer(self, advice: Any = None, context: Any = None, available: Any = None) -> None:
        """What is known of the coming round. With no mask, every option is available."""
        if not self._has_offer:
            return
        self._round.available.array[...] = 1
        for table, values in zip(self._round, (advice, context, available), strict=False):
            if len(table) and values is not None:
                table.write(values)
        self._offer.once()

    def advance(self) -> None:
        """A round has been acted in."""
        self._advance.once()
        self._ahead += 1

    def see(self, actions: Any, feedback: Any) -> None:
        """Feedback of a round that nobody acted in counts as a round too."""
        if not self._ahead:
            self.advance()
        self._ahead -= 1
        if self._actor.sees == "bandit":
            self._actor.action.values[:], self._actor.choice.reward.values[:] = actions, feedback
        else:
            self._round.rewards.write(feedback)
        self._learn.once()

    def forget(self, replaced: Any) -> None:
        self._round.replaced.write(replaced)
        self._actor.call("forget")
        self._round.replaced.array[...] = 0

    def strategies(self, weights: Any) -> NDArray[np.float64]:
        """The laws that these mixed actions stand for."""
        self._take(weights)
        self._actor.call("normalise")
        return self._actor.strategy.read()

    def draw(self, weights: Any) -> NDArray[np.int64]:
        """An action from each of those laws."""
        self._take(weights)
        self._draw.once()
        return self._actor.action.values.astype(np.int64)

    def _take(self, weights: Any) -> None:
        if not np.isfinite(weights).all():
            raise ValueError("an action has a weight that is not finite")
        self._actor.weights.write(weights)
