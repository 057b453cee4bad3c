"""Play some runs as `compare` does, with recorders."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit.engine import Block, Program, Purpose, Runs, Table, run_keys, subkeys
from socialbandit.envs.arrivals import Arrivals
from socialbandit.envs.observer import Observer
from socialbandit.envs.task import Task
from socialbandit.harness.piece import Piece, begun
from socialbandit.policies.base import unshared
from socialbandit.policies.learner import Setup
from socialbandit.rounds.actors import OutsideActor
from socialbandit.rounds.arena import Arena
from socialbandit.rounds.order import Part, Stage, Steps, together, whole_round
from socialbandit.rounds.players import Player
from socialbandit.rounds.recorder import Recorder
from socialbandit.traces.propensities import Agreement, Propensities

Arrays = dict[str, NDArray[Any]]


class Recording:
    """Writes into `arrays`, which have shape (run, round, row). One that is absent adds no step."""

    def __init__(
        self, piece: Piece, numbers: NDArray[np.int64], task: Task, arrays: Arrays, estimate: int
    ) -> None:
        self.piece, self.task, self.arrays = piece, task, arrays
        self.terms, self.runs = task.terms._replace(adaptive=False), Runs(len(numbers), piece.width)
        self.arena: Arena
        self.arena, (self.player,) = begun(
            task.problem, piece.policies, piece.conditions, numbers, self.runs, piece.timing
        )
        keys = run_keys(piece.conditions.seed, numbers)
        self.setup = Setup(self.runs, task.problem.options, task.horizon, keys)
        self.law = Propensities(self.player.actor, self.setup)
        self.twins = 0 if self.law.is_exact else estimate
        self.parts = [self.player.part(self.law.steps)]
        self.watcher: OutsideActor | None = None
        if self.twins:
            self._add_twins()
        elif self.law.is_exact:
            self._record("propensities", self.law.propensity)
        if "observations" in arrays or "paid" in arrays:
            self._add_environment()
        round, choice = self.arena.round, self.player.choice
        tables = {
            "actions": choice.action,
            "rewards": choice.reward,
            "strategies": self.law.strategy,
            "signals": round.rewards,
            "advice": round.advice,
            "contexts": round.context,
            "masks": round.available,
        }
        for name, table in tables.items():
            self._record(name, table)
        if arrays["qualities"].shape[1] == task.horizon:
            self._record("qualities", self.arena.source.qualities)
        else:
            arrays["qualities"][:, 0] = self.arena.source.qualities.read()

    def _record(self, name: str, table: Table, stage: Stage = "record") -> None:
        if name in self.arrays:
            self.parts.append(Recorder(table, self.arrays[name]).part(stage))

    def _add_twins(self) -> None:
        ((label, policy),), agreed = self.piece.policies.items(), self.runs.cell()
        keys, real = subkeys(self.setup.keys, Purpose.ESTIMATES), self.player.choice
        self.parts.append(Part({"act": [(Agreement(real, real, agreed), "restart")]}))
        shared = (label, self.setup, self.terms, self.arena.round)
        for k in range(self.twins):
            twin = Player.of(unshared(policy), *shared, draws=True, own_keys=subkeys(keys, k))
            agreement = Agreement(twin.choice, real, agreed)
            steps: Steps = {"act": [(agreement, "count")], "score": [(agreement, "pay")]}
            self.parts.append(twin.part(steps))
        self._record("propensities", agreed)

    def _add_environment(self) -> None:
        """An environment's own actor and channel, which take the policy's choices for theirs."""
        arena, interface, horizon = self.arena, self.task.interface, self.task.horizon
        observer = Observer(self.runs, interface, horizon)
        self.watcher = actor = OutsideActor(
            observer, arena.round, interface.feedback, False, arena.key
        )
        actor.choice = self.player.choice._replace(strategy=self.law.strategy)
        actor.mixes = interface.mixed
        player = Player(actor, self.terms, arena.round, key=arena.key)
        if player.opening:
            Program([Block(player.opening)]).once()
        steps = player.part().steps
        if "paid" in self.arrays:
            earned = self.player.regret.earned
            arrivals = Arrivals(player.channel.feedback, False, earned, observer.t, horizon)
            steps = player.part({"record": [(arrivals, "settle")]}, on_arrival=arrivals.steps).steps
        self.offer = Part({"offer": steps["offer"]})
        self.parts.append(self.offer)
        self._record("observations", observer.values, "act")
        self.parts.append(Part({**steps, "offer": []}))
        if "paid" in self.arrays:
            self._record("paid", arrivals.reward)

    def play(self, advance: Callable[[int], None]) -> None:
        program = Program(whole_round(self.arena.part, self.parts, self.task.problem.adaptive))
        for rounds in program.run_in_slices(self.task.horizon):
            advance(rounds * self.runs.count)
        if self.twins:
            self.arrays["propensities"] /= self.twins + 1
        elif not self.law.is_exact:
            self.arrays["propensities"][...] = np.nan
        if self.watcher and "observations" in self.arrays:
            self.arena.round.replaced.array[...] = 0
            if last_offer := together([self.offer]):
                Program(last_offer).once()
            self.arrays["observations"][:, -1] = self.watcher.observer.values.read()
