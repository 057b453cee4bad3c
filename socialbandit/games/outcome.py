"""What came of playing a game: its numbers, its table and its plot."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit.display import ShownAsTable, TextTable, drawing, line_style, literal, number
from socialbandit.files import PathLike
from socialbandit.games.equilibria import Incentives, marginals
from socialbandit.games.game import Game
from socialbandit.games.players import Entrant

MOST_OPTIONS_LISTED, MOST_OPTIONS_LABELLED = 5, 8
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False, repr=False)
class Outcome(ShownAsTable, Incentives):
    """The time-averaged joint play, and its `Incentives`: regrets are averages for a round."""

    joint: NDArray[np.float64]
    rounds: NDArray[np.int64]
    history: Incentives
    """The same measures after each of `rounds`."""
    game: Game
    players: tuple[Entrant, ...]
    seed: int
    alternating: bool
    averaging: str

    @property
    def strategies(self) -> tuple[NDArray[np.float64], ...]:
        """Each player's average strategy."""
        return marginals(self.joint)

    @property
    def title(self) -> str:
        extras = ", alternating" * self.alternating
        extras += f", {self.averaging} averaging" * (self.averaging != "uniform")
        return f"{self.game.title}: {self.rounds[-1]:,} rounds{extras}, seed {self.seed}"

    @property
    def _rounding(self) -> float:
        return ROUNDING * float(max(map(np.ptp, self.game.payoffs)))

    def summary(self) -> list[dict[str, Any]]:
        """A row of plain data for each player."""
        return [
            {
                "player": place,
                "policy": label,
                "feedback": feedback,
                "payoff": float(self.payoffs[place]),
                "external_regret": float(self.external_regret[place]),
                "swap_regret": float(self.swap_regret[place]),
            }
            for place, _, feedback, label in self.players
        ]

    def table(self) -> TextTable:
        rows = [
            [str(player.place), player.label, player.feedback, spell_strategy(strategy, names)]
            + [number(value) for value in values]
            for player, strategy, names, *values in zip(
                self.players,
                self.strategies,
                self.game.option_names,
                self.payoffs,
                self.external_regret,
                self.swap_regret,
                strict=True,
            )
        ]
        words = ["player", "policy", "feedback", "average strategy"]
        notes = [
            "Payoffs and regrets are averages for a round.",
            f"Joint play is {number(self.coarse_distance, 3)} from a coarse correlated"
            f" equilibrium, and {number(self.correlated_distance, 3)} from a correlated one.",
            f"The average strategies are {number(self.nash_distance, 3)} from a Nash equilibrium.",
        ]
        if len(self.rounds) > 1 and self.history.nash_distance.max() <= self._rounding:
            notes.append("Play began at an equilibrium. Try a policy that draws, or has a start.")
        columns = [*words, "payoff", "external regret", "swap regret"]
        return TextTable(self.title, columns, rows, notes, left=len(words))

    def plot(self, path: PathLike | None = None) -> Any:
        """The distances from equilibrium over time; for two players, the joint play as well."""
        with drawing(path, (9, 4.2)) as figure:
            if self.game.players == 2:
                curves, grid = figure.subplots(1, 2, width_ratios=(1.6, 1))
                self._draw_joint(grid)
            else:
                curves = figure.subplots()
            self._draw_distances(curves)
            labels = " against ".join(dict.fromkeys(player.label for player in self.players))
            heading = f"{literal(self.title)}\n{textwrap.fill(literal(labels), 100)}"
            figure.suptitle(heading, fontsize=10, x=0.01, ha="left")
        return figure

    def _draw_distances(self, axes: Any) -> None:
        curves = {
            "Nash (average strategies)": self.history.nash_distance,
            "correlated": self.history.correlated_distance,
            "coarse correlated": self.history.coarse_distance,
        }
        for index, (label, distances) in enumerate(curves.items()):
            style = line_style(index) | {"linestyle": (":", "-", "--")[index]}
            marker = "o" if len(self.rounds) == 1 else None
            axes.plot(self.rounds, distances, label=label, marker=marker, **style)
        values = np.ravel(list(curves.values()))
        positive = values[values > self._rounding]
        if len(positive) == len(values):
            axes.set_yscale("log")
        elif len(positive):  # a log scale that reaches 0
            axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
        axes.set(xscale="log", xlabel="round", ylabel="distance from equilibrium")
        if len(positive) < len(values):
            axes.set_ylim(bottom=0)
        axes.legend()

    def _draw_joint(self, axes: Any) -> None:
        image = axes.imshow(self.joint, cmap="Blues", vmin=0, aspect="auto")
        axes.set(title="Average joint play", ylabel="player 0", xlabel="player 1")
        axes.grid(False)
        if max(self.game.shape) > MOST_OPTIONS_LABELLED:
            axes.figure.colorbar(image)
            return
        for axis, names in zip((axes.yaxis, axes.xaxis), self.game.option_names, strict=True):
            axis.set_ticks(range(len(names)), map(literal, names))
        for (row, column), share in np.ndenumerate(self.joint):
            colour = "white" if share > 0.6 * self.joint.max() else "black"
            axes.text(column, row, f"{share:.2f}", ha="center", va="center", color=colour, size=8)


def spell_strategy(strategy: NDArray[np.float64], names: tuple[str, ...]) -> str:
    """The likeliest options, in their own order, with their shares."""
    shown = np.sort(np.argsort(-strategy, kind="stable")[:MOST_OPTIONS_LISTED])
    parts = [f"{names[option]}: {strategy[option]:.3f}" for option in shown]
    return ", ".join(parts + ["…"] * (len(shown) < len(strategy)))
