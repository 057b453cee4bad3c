"""`Aggregation`: the predictions and weights, and how they compare with hindsight."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from socialbandit.data.selection import Selection, listed
from socialbandit.display import ShownAsTable, TextTable, number
from socialbandit.files import PathLike, replacing
from socialbandit.forecasting import views
from socialbandit.forecasting.hindsight import Hindsight
from socialbandit.forecasting.losses import SQUARE
from socialbandit.forecasting.mixer import Floats
from socialbandit.forecasting.rule import Rule

if TYPE_CHECKING:
    import pandas

MOST_UPCOMING_SHOWN, MOST_EXPERTS_SHOWN = 10, 40


class Scores(NamedTuple):
    """Mean losses, over the rows that have a prediction and an outcome. NaN if there are none."""

    rows: int
    mix: float
    uniform: float
    best_expert: float
    best_mix: float
    experts: Floats
    best_weights: Floats
    """Each expert's weight in the best fixed mix, averaged over the rows: 0 where it sleeps."""


@dataclass(frozen=True, eq=False, repr=False)
class Aggregation(ShownAsTable):
    data: Selection
    rule: Rule
    predictions: Floats
    """One for each row; NaN where no expert made a forecast."""
    weights: Floats
    """Of shape (row, expert): those that made each prediction."""
    next_weights: Floats
    """For the next row, if every expert is awake."""
    index: Any = None
    """Each row's entry in the index of the data frame that it came from, if any."""

    @property
    def experts(self) -> tuple[str, ...]:
        return self.data.names

    @property
    def outcomes(self) -> Floats:
        assert self.data.outcomes is not None
        return self.data.outcomes

    @property
    def labels(self) -> Any:
        """Each row's date or name, or else its number from 1."""
        labels = self.data.labels
        return np.arange(1, len(self.outcomes) + 1) if labels is None else labels

    @cached_property
    def scores(self) -> Scores:
        known = ~np.isnan(self.predictions + self.outcomes)
        if not known.any():
            blank = np.full(len(self.experts), np.nan)
            return Scores(0, math.nan, math.nan, math.nan, math.nan, blank, blank)
        rows = slice(None) if known.all() else known
        past = Hindsight(self.data.values[rows], self.outcomes[rows], self.rule.loss)
        least, best = past.best_mix()
        return Scores(
            int(known.sum()),
            past.mean_loss(self.predictions[rows]),
            past.uniform_loss,
            float(past.expert_losses.min()),
            least,
            past.expert_losses,
            past.shares(best).round(9),
        )

    @property
    def rmse(self) -> float:
        """The root of the predictions' mean squared error."""
        errors = self.predictions - self.outcomes
        errors = errors[~np.isnan(errors)]
        return math.sqrt(errors @ errors / len(errors)) if len(errors) else math.nan

    def summary(self) -> dict[str, Any]:
        """The scores, the next weights and the predictions of the last rows, as JSON data."""
        scores, loss = self.scores, self.rule.loss

        def score(mean: float) -> dict[str, Any]:
            rooted = {"rmse": _plain(math.sqrt(mean))} if loss.code == SQUARE else {}
            return {"mean_loss": _plain(mean)} | rooted

        def by_expert(values: Floats) -> dict[str, Any]:
            return dict(zip(self.experts, map(_plain, values), strict=True))

        labels, best = self.labels, self._best_expert
        return {
            "policy": self.rule.settings,
            "loss": str(loss).replace(" loss", ""),
            "outcome": self.data.outcome_name,
            "experts": list(self.experts),
            "rows": len(self.outcomes),
            "rows_scored": scores.rows,
            **score(scores.mix),
            "uniform": score(scores.uniform),
            "best_expert": {"name": best} | score(scores.best_expert),
            "best_mix": score(scores.best_mix) | {"weights": by_expert(scores.best_weights)},
            "expert_losses": by_expert(scores.experts),
            "next_weights": by_expert(self.next_weights),
            "upcoming": [
                {"row": str(labels[t]), "prediction": _plain(self.predictions[t])}
                for t in self._upcoming
            ],
            "notes": list(self.data.notes),
        }

    def table(self) -> TextTable:
        scores, is_square = self.scores, self.rule.loss.code == SQUARE

        def shown(mean: float) -> str:
            value = math.sqrt(mean) if is_square else mean
            return f"{value:#,.6g}" if 0 < value < 1e5 else number(value)

        rows = [
            [f"the mix ({self.rule.name})", shown(scores.mix), "", ""],
            ["uniform mix", shown(scores.uniform), "", ""],
            ["best fixed mix in hindsight", shown(scores.best_mix), "", ""],
            [f"best expert ({self._best_expert or '-'})", shown(scores.best_expert), "", ""],
            [""] * 4,
        ]
        heaviest = np.sort(np.argsort(-self.next_weights, kind="stable")[:MOST_EXPERTS_SHOWN])
        for j in heaviest:
            shares = (self.next_weights[j], scores.best_weights[j])
            weights = ["-" if math.isnan(share) else f"{share:.3f}" for share in shares]
            rows.append([self.experts[j], shown(scores.experts[j]), *weights])
        return TextTable(
            f"{self.data.source}: {self.rule}; {scores.rows:,} of {len(self.outcomes):,} rows"
            " scored",
            ["forecast", "RMSE" if is_square else "mean loss", "next weight", "in best mix"],
            rows,
            self._notes(),
        )

    def plot(self, path: PathLike | None = None) -> Any:
        """Draw the weights over time, and give the figure. With `path`, save it there."""
        return views.plot_weights(self.data, self.weights, str(self.rule), path)

    def to_frame(self) -> "pandas.DataFrame":
        """Each row's outcome, prediction and weights, under the index of any input frame."""
        import pandas

        index = pandas.Index(self.labels, name="row") if self.index is None else self.index
        return pandas.DataFrame(self._columns(), index)

    def to_csv(self) -> str:
        """The same as text, in which no name or label is a formula to a spreadsheet."""
        return views.as_lines(self.labels, self._columns())

    def save(self, path: PathLike) -> None:
        """Write `to_csv`. A failed save leaves the old file whole."""
        with replacing(path) as scratch:
            scratch.write_text(self.to_csv(), encoding="utf-8")

    @property
    def _best_expert(self) -> str | None:
        return self.experts[self.scores.experts.argmin()] if self.scores.rows else None

    @property
    def _upcoming(self) -> range:
        """The rows after the last outcome."""
        known = np.flatnonzero(~np.isnan(self.outcomes))
        return range(known[-1] + 1 if len(known) else 0, len(self.outcomes))

    def _columns(self) -> dict[str, Floats]:
        weights = {f"{name} weight": self.weights[:, j] for j, name in enumerate(self.experts)}
        return {"outcome": self.outcomes, "prediction": self.predictions} | weights

    def _notes(self) -> list[str]:
        notes = [f"Outcome: {self.data.outcome_name}. Experts: {listed(self.experts)}."]
        notes += self.data.notes
        if len(self.experts) > MOST_EXPERTS_SHOWN:
            notes.append(f"The table shows the {MOST_EXPERTS_SHOWN} with the most weight.")
        if missing := int(np.isnan(self.data.values).sum()):
            notes.append(
                f"Missing forecasts: {missing:,}. The expert sleeps there, and its own score"
                " takes the uniform mix's. Weights in the best mix are means over all scored rows."
            )
        labels = self.labels
        for t in self._upcoming[:MOST_UPCOMING_SHOWN]:
            row = f"row {labels[t]}" if self.data.labels is None else labels[t]
            notes.append(f"Prediction for {row}: {number(self.predictions[t], 7)}")
            asleep = [self.experts[j] for j in np.flatnonzero(np.isnan(self.data.values[t]))]
            if 0 < len(asleep) < len(self.experts):
                notes[-1] += f" (without {listed(asleep)}, so not by the next weights above)"
        if (more := len(self._upcoming) - MOST_UPCOMING_SHOWN) > 0:
            notes.append(f"The CSV output has {more:,} more.")
        return notes


def _plain(value: float) -> float | None:
    return None if math.isnan(value) else float(value)
