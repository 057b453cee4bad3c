"""What is kept of one policy on one problem."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.rounds.regret import MEASURES

KINDS = (*(name for name in MEASURES if name != "best_share"), "reward")


class Series(NamedTuple):
    """One measure's row of each array of a `Record`."""

    finals: NDArray[np.float64]
    means: NDArray[np.float64]
    deviations: NDArray[np.float64]
    curves: NDArray[np.float64] | None = None


@dataclass(frozen=True)
class About:
    """A record's description, all of it JSON data."""

    label: str
    horizon: int
    feedback: str
    policy: dict[str, Any]
    problem: dict[str, Any]
    problem_title: str
    headline: str
    bounds: dict[str, float]
    """The proven bound at the horizon, for each kind of regret that has one."""
    lai_robbins: float | None
    """The factor of `ln t` that no consistent bandit policy beats, for Bernoulli options."""
    family: str
    """The label, less the swept settings."""
    swept: dict[str, Any]
    problem_label: str = ""
    """In an experiment with several problems."""
    replay: dict[str, Any] | None = None
    """Of a replayed table: its `best` option, `best_mistakes`, `notes` and `round_labels`."""
    tuned: dict[str, Any] | None = None
    """The `settings` that did best `among` so many, on other `runs` from another `seed`."""

    @property
    def problem_key(self) -> str:
        """Tells problems apart, as their shortened titles may not, and horizons too."""
        return json.dumps([self.problem, self.horizon])


@dataclass(frozen=True, eq=False)
class Record:
    """Each array has a row for each of `MEASURES`; the last, swap regret, may be absent."""

    about: About
    rounds: NDArray[np.int64]
    """The checkpoints."""
    finals: NDArray[np.float64]
    """Each run's value at the horizon."""
    means: NDArray[np.float64]
    """Over runs, at each checkpoint."""
    deviations: NDArray[np.float64]
    curves: NDArray[np.float64] | None
    """With detail, by run and checkpoint."""
    reward: Series
    """NaN in a file of format version 1."""
    pulls: NDArray[np.float64] | None = None
    """With detail, by run and option."""
    option_names: tuple[str, ...] = ()
    """With detail."""

    @classmethod
    def of(
        cls,
        about: About,
        rounds: NDArray[np.int64],
        arrays: Sequence[NDArray[np.float64]],
        pulls: NDArray[np.float64] | None,
        option_names: tuple[str, ...],
    ) -> "Record":
        """From an array for each field of a `Series`, whose last row is the total reward."""
        regrets, reward = (Series(*(each[rows] for each in arrays)) for rows in (slice(-1), -1))
        return cls(about, rounds, *regrets, reward, pulls, option_names)

    def kind(self, kind: str | None) -> str:
        """By default, the kind of figure that suits the problem."""
        return checks.one_of("kind", kind or self.about.headline, KINDS)

    def row(self, row: int) -> Series:
        curves = None if self.curves is None else self.curves[row]
        return Series(self.finals[row], self.means[row], self.deviations[row], curves)

    def series(self, kind: str | None = None) -> Series:
        if (kind := self.kind(kind)) == "reward":
            if np.isnan((found := self.reward).finals[0]):
                raise ValueError(
                    "this result was saved in format version 1, which has no total reward:"
                    " run it again"
                )
        elif (row := MEASURES.index(kind)) < len(self.finals):
            found = self.row(row)
        else:
            raise ValueError("swap regret was not measured: pass swap=True, or --swap")
        if np.isnan(found.finals[0]) and (kind, self.about.feedback) != ("swap", "advice"):
            raise ValueError(
                f"kind {kind!r} was not measured on {self.about.problem_title}: ask for"
                f" {self.about.headline!r}"
            )
        return found

    def costs(self, kind: str | None = None) -> NDArray[np.float64]:
        """Each run's figure, signed so that lower is better."""
        return self.series(kind).finals * (-1 if self.kind(kind) == "reward" else 1)


def detailed(values: NDArray[np.float64] | None, what: str) -> NDArray[np.float64]:
    """What only a result with detail holds."""
    if values is None:
        raise ValueError(
            f"this result does not hold each run's {what}: run it again with detail=True, or"
            " --detail. Files of format version 1 never hold them"
        )
    return values
