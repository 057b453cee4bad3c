"""A piece of work: some policies on one problem, for a range of runs. It needs nothing else."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from socialbandit.engine import Block, Program, Runs
from socialbandit.harness.curves import CurveSums, default_checkpoints
from socialbandit.harness.detail import Pulls, RunCurves
from socialbandit.policies.base import blaming, feedback_of, is_compiled
from socialbandit.policies.learner import Setup
from socialbandit.problems import Problem
from socialbandit.rounds.arena import Arena
from socialbandit.rounds.order import whole_round
from socialbandit.rounds.players import Player
from socialbandit.rounds.terms import Terms
from socialbandit.rounds.timing import AT_ONCE, Timing


class Conditions(NamedTuple):
    """What the policies of a piece share."""

    horizon: int
    seed: int
    swap: bool
    detail: bool = False
    checkpoints: tuple[int, ...] = ()
    """Empty for the default ones."""

    def at(self, checkpoints: Sequence[int]) -> "Conditions":
        """With those of the checkpoints that the horizon reaches, or else with the horizon."""
        reached = [each for each in checkpoints if each <= self.horizon] or [self.horizon]
        is_default = reached == default_checkpoints(self.horizon).tolist()
        return self._replace(checkpoints=() if is_default else tuple(reached))

    @property
    def kept_rounds(self) -> NDArray[np.int64]:
        return np.array(self.checkpoints or default_checkpoints(self.horizon), np.int64)

    @property
    def measured_rounds(self) -> NDArray[np.int64]:
        """The horizon is measured even if it is no checkpoint."""
        kept = self.kept_rounds
        return kept if kept[-1] == self.horizon else np.append(kept, self.horizon)


class Tally(NamedTuple):
    """One policy's outcome over a range of runs."""

    runs: range
    finals: NDArray[np.float64]
    sums: NDArray[np.int64]
    pulls: NDArray[np.float64] | None = None
    """With detail, by run and option."""
    curves: NDArray[np.float64] | None = None
    """With detail, by measure, run and measured round."""


@dataclass(frozen=True)
class Piece:
    """A Python policy, or any policy against an adversary, has a piece to itself."""

    problem: Problem
    policies: Mapping[str, Any]
    conditions: Conditions
    runs: range
    width: int
    timing: Timing = AT_ONCE

    @property
    def in_python(self) -> bool:
        return not is_compiled(next(iter(self.policies.values())))

    @property
    def work(self) -> int:
        return len(self.policies) * len(self.runs) * self.conditions.horizon

    def play(self, advance: Callable[[int], None] = lambda _: None) -> dict[str, Tally]:
        return simulate(self, advance)


def begun(
    problem: Problem,
    policies: Mapping[str, Any],
    conditions: Conditions,
    numbers: ArrayLike,
    runs: Runs,
    timing: Timing = AT_ONCE,
) -> tuple[Arena, list[Player]]:
    """The runs with these numbers, ready for their first round. An adversary watches the first."""
    horizon, seed, swap, *_ = conditions
    advises = any(feedback_of(policy) == "advice" for policy in policies.values())
    arena, terms = Arena(problem, runs, horizon, advises), Terms.of(problem, horizon, timing)
    arena.name_runs(seed, numbers)
    arena.call("begin")
    setup, players = Setup(runs, problem.options, horizon, arena.key.values.copy()), []
    for label, policy in policies.items():
        player = Player.of(policy, label, setup, terms, arena.round, arena.comparator, swap=swap)
        players.append(player)
        terms = terms._replace(adaptive=False)
    return arena, players


def simulate(piece: Piece, advance: Callable[[int], None] = lambda _: None) -> dict[str, Tally]:
    """Play a piece. `advance` hears of each slice of its `work`, and may raise to stop it."""
    problem, horizon = piece.problem, piece.conditions.horizon
    runs = Runs(len(piece.runs), piece.width)
    numbers = np.arange(piece.runs.start, piece.runs.stop)
    arena, players = begun(problem, piece.policies, piece.conditions, numbers, runs, piece.timing)
    measured = piece.conditions.measured_rounds
    recorders = [_Recorders(player, len(measured), piece.conditions.detail) for player in players]
    program = Program(
        whole_round(arena.part, [each.part for each in recorders], problem.adaptive),
        [block for each in recorders for block in each.at_checkpoints],
        measured,
    )
    for rounds in program.run_in_slices(horizon):
        advance(rounds * runs.count * len(players))
    return {each.player.label: each.tally(piece.runs) for each in recorders}


class _Recorders:
    """What is kept of one player, and its part in the round with the steps that keep it."""

    def __init__(self, player: Player, checkpoints: int, detail: bool) -> None:
        self.player, self.detail = player, detail
        self.sums = CurveSums(player.regret, checkpoints)
        self.at_checkpoints = [Block([(self.sums, "add")])]
        if detail:
            self.pulls, self.curves = Pulls(player.regret), RunCurves(player.regret, checkpoints)
            self.at_checkpoints.append(Block([(self.curves, "add")]))
        self.part = player.part(self.pulls.steps) if detail else player.part()

    def tally(self, runs: range) -> Tally:
        finals = self.player.regret.measures.read().T
        if not np.isfinite(finals).all():
            with blaming(self.player.label):
                raise ValueError("its regret is not finite")
        detail = (self.pulls.counts.read(), self.curves.read()) if self.detail else ()
        return Tally(runs, finals, self.sums.read(), *detail)
