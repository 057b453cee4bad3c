"""MaxGain ε-best-response dynamics."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.display import ShownAsTable, TextTable, number
from socialbandit.games.minimax import NotConverged
from socialbandit.games.routing import costs
from socialbandit.games.routing.game import RoutingGame
from socialbandit.games.routing.network import Path

# A smaller relative gain may be only the rounding of a path's sum.
LEAST_EPSILON = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Routing(ShownAsTable):
    """Where the dynamics ended: at an `epsilon`-equilibrium, if `converged`."""

    paths: list[Path]
    costs: NDArray[np.float64]
    loads: dict[Any, int]
    """The number of players on each edge in use."""
    movers: list[int]
    potentials: NDArray[np.float64]
    """Rosenthal's potential at the start and after each move."""
    epsilon: float
    converged: bool
    game: RoutingGame

    @property
    def moves(self) -> int:
        return len(self.movers)

    @property
    def why_no_bound(self) -> str | None:
        """The first of the bound's conditions that fails, if any does."""
        if self.epsilon == 0:
            return "ε is 0"
        if len(set(self.game.trips)) > 1:
            return "the players do not all have the same source and sink"
        if self.game.least_potential is None:
            return "an edge's cost falls as its load grows"
        if self.game.alpha == math.inf:
            return "an edge's cost jumps from 0"
        return "the least potential is 0" if self.game.least_potential == 0 else None

    @property
    def bound(self) -> float | None:
        """The most moves that MaxGain can need: `(k α / ε) ln(Φ(start) / Φ_min)`."""
        if self.why_no_bound or not (least := self.game.least_potential):
            return None
        scale = self.game.players * self.game.alpha / self.epsilon
        return scale * max(math.log(self.potentials[0] / least), 0.0)

    def table(self) -> TextTable:
        figures = {
            "moves": self.moves,
            "bound": self.bound,
            "jump α": self.game.alpha,
            "first potential": self.potentials[0],
            "last potential": self.potentials[-1],
            "least potential": self.game.least_potential,
            "mean cost": self.costs.mean(),
        }
        notes = [f"There is no bound, since {self.why_no_bound}."] * bool(self.why_no_bound)
        notes += ["The moves ran out before an equilibrium."] * (not self.converged)
        title = f"MaxGain with {self.game.players:,} players, ε = {self.epsilon:g}"
        return TextTable(title, list(figures), [list(map(number, figures.values()))], notes, left=0)


def max_gain(
    game: RoutingGame,
    epsilon: float = 0.01,
    start: Sequence[Path] | None = None,
    max_moves: int = 10**6,
) -> Routing:
    """Of the players with an ε-move, let the one who gains most take its cheapest path; repeat.

    An ε-move lowers a player's cost below `1 - epsilon` times what it is, so `epsilon=0` ends at
    a pure equilibrium. By default everyone starts on the path that is cheapest for a lone player.
    The bound is Theorem 16.3 of Roughgarden, "Twenty Lectures on Algorithmic Game Theory".

    >>> from socialbandit.games import braess
    >>> max_gain(braess(players=10, shortcut=False), epsilon=0).costs
    array([65., 65., 65., 65., 65., 65., 65., 65., 65., 65.])
    """
    if not isinstance(game, RoutingGame):
        raise TypeError(f"game must be a RoutingGame, not {type(game).__name__}")
    epsilon = checks.number("epsilon", epsilon, 0, 1, ends="[)")
    max_moves = checks.whole("max_moves", max_moves, 0)
    traffic = game.traffic(game.shortest_paths if start is None else start)
    find_mover, move = traffic.method("find_mover", float), traffic.method("move", int)
    movers: list[int] = []
    gains = []
    while (mover := find_mover(max(epsilon, LEAST_EPSILON))) >= 0 and len(movers) < max_moves:
        move(mover)
        movers.append(mover)
        gains.append(traffic.best_gain[0])
    if mover >= 0:
        message = f"no equilibrium was reached in {max_moves:,} moves. Raise max_moves, or epsilon"
        warnings.warn(message, NotConverged, stacklevel=2)
    network, loads = game.network, traffic.loads
    return Routing(
        paths=[
            network.path(arcs[:size][::-1].tolist())
            for arcs, size in zip(traffic.paths, traffic.sizes, strict=True)
        ],
        costs=np.array([*map(traffic.method("cost", int), range(game.players))]),
        loads={network.edges[edge]: int(loads[edge]) for edge in loads.nonzero()[0]},
        movers=movers,
        # Summed from the end, where the potential is smallest, so that nothing cancels.
        potentials=np.cumsum([costs.potential(game.edge_costs, loads), *gains[::-1]])[::-1],
        epsilon=epsilon,
        converged=mover < 0,
        game=game,
    )
