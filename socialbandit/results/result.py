"""`Result`: the outcome of a comparison or an experiment, and its views."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from socialbandit import checks
from socialbandit.display import ShownAsTable, TextTable
from socialbandit.files import PathLike
from socialbandit.results import distributions, netcdf, plots, summary, sweeps
from socialbandit.results.record import Record, detailed
from socialbandit.results.statistics import LEVEL, Estimate, margin
from socialbandit.rounds.regret import BEST_SHARE
from socialbandit.settings import as_data

if TYPE_CHECKING:
    import pandas
    import xarray


class Curve(NamedTuple):
    """Mean cumulative regret after each of `rounds`, with a pointwise confidence band."""

    rounds: NDArray[np.int64]
    mean: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class Result(ShownAsTable):
    """Where a method takes `kind`, it is "pseudo", "hindsight", "dynamic", "swap" or "reward".

    The default is the kind that suits the problem, which the table names.
    """

    records: Sequence[Record]
    seed: int
    version: str
    command: str = ""
    """The command line that made it, if one did."""

    @property
    def labels(self) -> list[str]:
        return [record.about.label for record in self.records]

    @property
    def horizon(self) -> int:
        """In a sweep of horizons, the longest."""
        return max(record.about.horizon for record in self.records)

    @property
    def checkpoints(self) -> NDArray[np.int64]:
        """The rounds of the curves. In a sweep of horizons, each has its own: see `curve`."""
        return np.unique(np.concatenate([record.rounds for record in self.records]))

    @property
    def runs(self) -> int:
        return int(self.records[0].finals.shape[1])

    def record(self, label: str) -> Record:
        if label not in self._by_label:
            raise ValueError(checks.unknown("label", label, self.labels))
        return self._by_label[label]

    @cached_property
    def _by_label(self) -> dict[str, Record]:
        return {record.about.label: record for record in self.records}

    def select(self, *labels: str, problem: str | None = None, **swept: Any) -> "Result":
        """Only these labels, in this order; only this problem; and only these swept values.

        What is not swept over a setting stays, whatever the value.
        """
        records = [self.record(label) for label in labels] or self.records
        if problem is not None:
            checks.one_of("problem", problem, {r.about.problem_label: 0 for r in self.records})
            records = [record for record in records if record.about.problem_label == problem]
        for setting, value in swept.items():
            values = [r.about.swept[setting] for r in self.records if setting in r.about.swept]
            checks.one_of(
                "swept setting", setting, {key for r in self.records for key in r.about.swept}
            )
            wanted = checks.one_of(setting, as_data(value), values)
            records = [
                record for record in records if record.about.swept.get(setting, wanted) == wanted
            ]
        return replace(self, records=records)

    def regret(self, label: str, kind: str | None = None) -> NDArray[np.float64]:
        """Each run's cumulative regret at the horizon."""
        record = self.record(label)
        if record.kind(kind) == "reward":
            raise ValueError(f"{label!r} is scored by its reward, which is no regret: call reward")
        return np.array(record.series(kind).finals)

    def reward(self, label: str) -> NDArray[np.float64]:
        """Each run's total reward."""
        return np.array(self.record(label).series("reward").finals)

    def best_share(self, label: str) -> NDArray[np.float64]:
        """Each run's average weight on the best option. NaN for a voter, which picks none."""
        return np.array(self.record(label).finals[BEST_SHARE])

    def curve(self, label: str, kind: str | None = None, level: float = LEVEL) -> Curve:
        _, mean, deviation, _ = (record := self.record(label)).series(kind)
        half = margin(deviation, self.runs, _checked(level))
        return Curve(record.rounds.copy(), mean.copy(), mean - half, mean + half)

    def curves(self, label: str, kind: str | None = None) -> NDArray[np.float64]:
        """Each run's cumulative figure at each checkpoint. It needs `detail=True`."""
        return np.array(detailed(self.record(label).series(kind).curves, "curves"))

    def pulls(self, label: str) -> NDArray[np.float64]:
        """How often each run chose each option. It needs `detail=True`.

        Under full feedback it is the sum of the weights. NaN for a voter, which picks no option.
        """
        return np.array(detailed(self.record(label).pulls, "pulls"))

    def tuned(self, label: str) -> dict[str, Any]:
        """The settings that an experiment with `tune=True` chose for this family."""
        if not (tuned := self.record(label).about.tuned):
            raise ValueError(f"{label!r} was not tuned: sweep it in an Experiment with tune=True")
        return dict(tuned["settings"])

    def difference(
        self, first: str, second: str, kind: str | None = None, level: float = LEVEL
    ) -> Estimate:
        """The first's figure less the second's, paired run by run on the same signals."""
        kind = kind or self.record(first).about.headline
        ours, theirs = (self.record(label).series(kind).finals for label in (first, second))
        return Estimate.of(ours - theirs, _checked(level))

    def table(self, kind: str | None = None) -> TextTable:
        """Ranked within each kind of feedback. It has `to_latex` and `to_markdown`."""
        return summary.table(self.records, self.seed, kind)

    def summary(self) -> list[dict[str, Any]]:
        """One dictionary of plain values for each label: every measure's mean and interval."""
        return [summary.row(record) for record in self.records]

    def plot(
        self,
        path: PathLike | None = None,
        *,
        kind: str | None = None,
        quantiles: Sequence[float] | None = None,
        bounds: bool = False,
        lai_robbins: bool = False,
        log: bool = False,
        ax: Any = None,
    ) -> Any:
        """Draw regret over time, and give the figure. With `path`, save it there.

        `quantiles`, such as (0.1, 0.9), draws the median and that band of runs; it needs detail.
        `bounds` adds each proven bound, and `lai_robbins` that rate; the curves set the axis.
        `log` makes time logarithmic.
        """
        return plots.curves(self.records, path, kind, quantiles, bounds, lai_robbins, log, ax)

    def plot_spread(
        self, path: PathLike | None = None, *, kind: str | None = None, ax: Any = None
    ) -> Any:
        """Draw the runs' final regrets, with their median and quantiles."""
        return distributions.spread(self.records, path, kind, ax)

    def plot_best_share(
        self, path: PathLike | None = None, *, log: bool = False, ax: Any = None
    ) -> Any:
        """Draw the share on the best option between checkpoints. With detail, it has a band."""
        return plots.best_share(self.records, path, log, ax)

    def plot_pulls(
        self, path: PathLike | None = None, *, sort: bool = False, log: bool = False, ax: Any = None
    ) -> Any:
        """Draw each option's mean pulls. It needs detail.

        `sort` orders each run's options by their pulls, for problems whose runs differ in which
        is best. `log` makes the pulls logarithmic.
        """
        return distributions.pulls(self.records, path, sort, log, ax)

    def plot_sweep(
        self,
        x: str | None = None,
        y: str | None = None,
        *,
        path: PathLike | None = None,
        kind: str | None = None,
    ) -> Any:
        """Draw final regret against the swept setting `x`; with `y` too, as a heat map.

        By default they are the first settings swept.
        """
        return sweeps.plot(self.records, [each for each in (x, y) if each], path, kind)

    def to_xarray(self) -> "xarray.Dataset":
        """Everything: final values by (policy, run), and curves by (policy, round)."""
        return netcdf.to_dataset(
            self.records, self.checkpoints, self.seed, self.version, self.command
        )

    def to_frame(self) -> "pandas.DataFrame":
        """One row for each label and run, with each measure at the horizon."""
        by_run = self.to_xarray().drop_dims(["round", "option"], errors="ignore")
        by_run = by_run.drop_vars(["about", "option_names"], errors="ignore")
        return by_run.to_dataframe(["policy", "run"]).reset_index()

    def save(self, path: PathLike) -> None:
        """Write a NetCDF file, which `load` reads. A failed save leaves the old file whole."""
        netcdf.write({None: self.to_xarray()}, path)


def load(path: PathLike) -> Result:
    """Read what `Result.save` wrote, or an experiment's folder. No code in the file is run."""
    return Result(**netcdf.read(path))


def _checked(level: float) -> float:
    return checks.number("level", level, 0, 1, ends="()")
