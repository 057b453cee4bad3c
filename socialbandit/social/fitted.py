"""`Fit`: the estimates, what the data cannot say, and the regret that the rule implies."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from socialbandit.display import ShownAsTable, TextTable, number
from socialbandit.policies import SocialGroup, StochasticMWU
from socialbandit.problems import Bernoulli
from socialbandit.social.observations import Observations
from socialbandit.social.tuning import Tuning, best_beta

OPTION_ROUNDS_TO_SIMULATE = 4 * 10**6
SUSPICIOUS_DISPERSION = 1.5


class Parameter(NamedTuple):
    """An estimate and its profile interval. All are NaN if the data do not identify it."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @property
    def identified(self) -> bool:
        return not math.isnan(self.estimate)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(ShownAsTable):
    """It prints as a table. `ratio` is `beta / alpha`."""

    mu: Parameter
    alpha: Parameter
    beta: Parameter
    ratio: Parameter
    level: float
    dispersion: float
    """The counts' variance about the fit, over the model's: near 1 if the model is right."""
    data: Observations
    seed: int

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {"mu": self.mu, "alpha": self.alpha, "beta": self.beta, "beta/alpha": self.ratio}

    @property
    def group(self) -> SocialGroup | StochasticMWU | None:
        """The fitted policy: an infinite population if only `beta / alpha` or no size is known."""
        if not (self.mu.identified and self.ratio.estimate >= 1):
            return None
        mu, alpha, beta = self.mu.estimate, self.alpha.estimate, self.beta.estimate
        if self.beta.identified and self.data.size:
            return SocialGroup(self.data.size, beta, mu, min(alpha, beta))
        return StochasticMWU(1 / (1 + 1 / self.ratio.estimate), mu)

    @cached_property
    def tuning(self) -> Tuning | None:
        """The fitted group beside the best `beta`, on options as good as the observed ones."""
        if self.group is None:
            return None
        qualities, horizon = self.data.qualities, self.data.horizon
        # Groups that differ only in the order of their options face the same problem.
        _, first, copies = np.unique(
            np.sort(qualities), return_index=True, return_counts=True, axis=0
        )
        groups = np.repeat(first, copies // np.gcd.reduce(copies))
        problems = [Bernoulli(each) for each in qualities[groups].tolist()]
        runs = int(np.clip(OPTION_ROUNDS_TO_SIMULATE // (qualities.shape[1] * horizon), 32, 1024))
        return best_beta(problems, self.group, horizon, math.ceil(runs / len(problems)), self.seed)

    def notes(self) -> list[str]:
        """What the data cannot say, and where they contradict the model."""
        notes = []
        if unknown := [name for name, each in self.parameters.items() if not each.identified]:
            notes.append(f"The data do not identify {', '.join(unknown)}.")
        if self.data.size and not (self.data.counts_everyone or self.data.are_shares):
            notes.append(
                "Nobody sat out, or the number who did ignores the signals. So this is taken as a"
                " forced choice, and fitted by each option's share of those who chose."
            )
        elif not self.beta.identified and not self.data.counts_everyone:
            notes.append(
                "Shares alone, or counts without the group's size, give only mu and beta/alpha:"
                " alpha and beta need the number who sat out."
            )
        elif unknown:
            notes.append(
                "Alpha shows only in options that are bad, beta in those that are good, and mu"
                " only after a round of unequal popularity."
            )
        if self.data.are_shares:
            notes.append("The intervals are approximate: they come from the shares' scatter.")
        if self.ratio.estimate < 1:
            notes.append("Bad options were adopted more than good ones, which the model rules out.")
        if self.dispersion > SUSPICIOUS_DISPERSION:
            notes.append(
                f"The counts vary {number(self.dispersion, 2)} times as much as the model allows,"
                " so the intervals are widened to match."
            )
        return notes

    def rows(self) -> list[dict[str, Any]]:
        """One dictionary of plain values for each parameter. None is unknown or infinite."""
        return [
            {"parameter": name, **_plain(each), "identified": each.identified}
            for name, each in self.parameters.items()
        ]

    def summary(self) -> dict[str, Any]:
        """Everything, as JSON data."""
        tuning = self.tuning
        regret = tuning and {
            "best_beta": tuning.beta,
            "fitted": _plain(tuning.own_regret),
            "best": _plain(tuning.best_regret),
            "excess": _plain(tuning.excess),
        }
        return {row.pop("parameter"): row for row in self.rows()} | {
            "rounds": self.data.horizon,
            "options": len(self.data.signals),
            "size": self.data.size,
            "level": self.level,
            "dispersion": _finite(self.dispersion),
            "regret": regret,
            "notes": self.notes(),
        }

    def table(self) -> TextTable:
        rows = [
            [name, number(each.estimate), f"{number(each.low)} to {number(each.high)}"]
            if each.identified
            else [name, "-", "not identified"]
            for name, each in self.parameters.items()
        ]
        notes, data = self.notes(), self.data
        if tuning := self.tuning:
            who = "group" if isinstance(self.group, SocialGroup) else "infinite population"
            notes.append(
                f"On independent options with the observed qualities, the fitted {who}'s"
                f" pseudo-regret is {tuning.own_regret}. With the best beta, {tuning.beta:g}, and"
                f" alpha = 1 - beta, it is {tuning.best_regret}: an excess of {tuning.excess}."
            )
        people = f", {data.size:,} people" if data.size else ""
        title = f"Social learning: {data.horizon:,} rounds, {len(data.signals):,} options{people}"
        columns = ["parameter", "estimate", f"{100 * self.level:g}% interval"]
        return TextTable(title, columns, rows, notes)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _plain(values: Any) -> dict[str, float | None]:
    return {name: _finite(value) for name, value in values._asdict().items()}
