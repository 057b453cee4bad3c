"""What `identify` found: its numbers, its table and its plot."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.display import ShownAsTable, TextTable, drawing, line_style, literal
from socialbandit.files import PathLike
from socialbandit.identification.search import ANSWER, DRAWS, GAP
from socialbandit.results.statistics import LEVEL, Estimate


@dataclass(frozen=True, eq=False, repr=False)
class Identification(ShownAsTable):
    """Each array has a value for each run."""

    finals: Mapping[str, NDArray[np.float64]]
    problem_title: str
    seed: int
    confidence: float | None
    """None under a budget."""
    most_draws: int
    """The budget, or the cap."""

    @property
    def labels(self) -> list[str]:
        return list(self.finals)

    def _row(self, label: str, row: int) -> NDArray[np.float64]:
        return self.finals[checks.one_of("label", label, self.finals)][row].copy()

    def draws(self, label: str) -> NDArray[np.int64]:
        """For an undecided run, the cap."""
        return self._row(label, DRAWS).astype(np.int64)

    def answers(self, label: str) -> NDArray[np.int64]:
        """The option named, or -1 for an undecided run."""
        return self._row(label, ANSWER).astype(np.int64)

    def undecided(self, label: str) -> NDArray[np.bool_]:
        return self.answers(label) < 0

    def correct(self, label: str) -> NDArray[np.bool_]:
        """Whether it named a best option. An undecided run is neither correct nor an error."""
        return self.simple_regret(label) == 0

    def simple_regret(self, label: str) -> NDArray[np.float64]:
        """The best quality less that of the answer, or NaN for an undecided run."""
        return self._row(label, GAP)

    def error_rate(self, label: str) -> Estimate:
        """The share of all runs that named a worse option, with Clopper and Pearson's interval."""
        from scipy.stats import binomtest

        is_wrong = self.simple_regret(label) > 0
        low, high = binomtest(int(is_wrong.sum()), len(is_wrong)).proportion_ci(LEVEL)
        return Estimate(float(is_wrong.mean()), float(low), float(high))

    def _estimates(self, label: str) -> dict[str, Estimate]:
        regrets = self.simple_regret(label)[~self.undecided(label)]
        return {
            "draws": Estimate.of(self.draws(label)),
            "error_rate": self.error_rate(label),
            "simple_regret": Estimate.of(regrets if len(regrets) else [np.nan]),
        }

    def summary(self) -> list[dict[str, Any]]:
        """One dictionary of plain values for each label."""
        return [
            {"policy": label, "undecided": float(self.undecided(label).mean())}
            | {
                name + suffix: None if np.isnan(value) else value
                for name, estimate in self._estimates(label).items()
                for suffix, value in zip(("", "_low", "_high"), estimate, strict=True)
            }
            for label in self.labels
        ]

    @property
    def title(self) -> str:
        goal = (
            f"confidence {self.confidence:g}" if self.confidence else f"budget {self.most_draws:,}"
        )
        runs = len(self.draws(self.labels[0]))
        return f"{self.problem_title}: {goal}, {runs:,} run{'s' * (runs > 1)}, seed {self.seed}"

    def table(self) -> TextTable:
        rows, is_capped = [], any(self.undecided(label).any() for label in self.labels)
        for label in self.labels:
            draws, error, regret = self._estimates(label).values()
            cells = [label, str(draws), f"{error.mean:.2%}", f"{error.low:.2%} to {error.high:.2%}"]
            rows.append([*cells, str(regret)] + [f"{self.undecided(label).mean():.1%}"] * is_capped)
        notes = ["Simple regret is the best quality less that of the answer. Intervals are at 95%."]
        if is_capped:
            notes.append(
                f"An undecided run reached the cap of {self.most_draws:,} draws. It counts as that"
                " many, so the mean is too low, and it has no answer."
            )
        columns = ["policy", "draws", "error rate", "its interval", "simple regret"]
        return TextTable(self.title, columns + ["undecided"] * is_capped, rows, notes)

    def plot(self, path: PathLike | None = None) -> Any:
        """Each error rate; and for a confidence, how the draws of the runs are spread."""
        with drawing(
            path, (9.5 if self.confidence else 6.5, max(3.6, 0.4 * len(self.labels)))
        ) as figure:
            panels = figure.subplots(1, 2 if self.confidence else 1, squeeze=False)[0]
            self._draw_errors(panels[0])
            if self.confidence:
                self._draw_stops(panels[1])
            figure.suptitle(textwrap.fill(literal(self.title), 90), fontsize=10, x=0.01, ha="left")
        return figure

    def _draw_errors(self, axes: Any) -> None:
        for place, label in enumerate(self.labels):
            rate, low, high = self.error_rate(label)
            colour = line_style(place)["color"]
            axes.errorbar(rate, place, xerr=[[rate - low], [high - rate]], fmt="o", color=colour)
        if self.confidence:
            axes.axvline(1 - self.confidence, color="grey", linestyle="--", label="allowed")
            axes.legend(loc="lower right")
        axes.set_yticks(range(len(self.labels)), [literal(label) for label in self.labels])
        axes.set(xlabel="error rate", ylim=(len(self.labels) - 0.5, -0.5))
        axes.set_xlim(0, axes.get_xlim()[1] * 1.3)

    def _draw_stops(self, axes: Any) -> None:
        for place, label in enumerate(self.labels):
            stops = np.sort(self.draws(label)[~self.undecided(label)])
            shares = np.arange(len(stops) + 1) / len(self.draws(label))
            ends = [stops[0] if len(stops) else 1, *stops, self.draws(label).max()]
            axes.step(ends, [*shares, shares[-1]], where="post", **line_style(place))
        axes.set(
            xscale="log", xlabel="draws", ylabel="share of runs that have stopped", ylim=(0, 1.02)
        )
