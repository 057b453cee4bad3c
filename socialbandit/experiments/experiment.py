"""`Experiment`: every policy on every problem."""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from socialbandit import checks
from socialbandit.experiments.store import Store
from socialbandit.experiments.sweep import MOST_VARIANTS, Sweep, Variant, variants
from socialbandit.experiments.tuning import winners
from socialbandit.files import PathLike
from socialbandit.harness.comparison import (
    DEFAULT_HORIZON,
    DEFAULT_RUNS,
    Comparison,
    checked_problem,
)
from socialbandit.harness.entries import Entry, numbered_apart
from socialbandit.policies.base import unshared
from socialbandit.problems import Problem
from socialbandit.results import Result
from socialbandit.rounds.timing import Timing
from socialbandit.settings import as_data, spell

TAKEN_NAMES = {"policy", "problem", "feedback", "family", "about", "run", "round", "delay", "batch"}
TAKEN_IN_DETAIL = {"option", "option_names", "pulls"}


@dataclass(frozen=True)
class Experiment:
    """`problems` and `policies` are each one, a list, or a mapping by label; any may be a `Sweep`.

    The other settings are those of `compare`. A list for `horizon`, `delay` or `batch` sweeps it.

    With `tune`, each swept policy is tried on `tuning_runs` runs (by default `runs`) from the next
    seed. Only its best setting on each problem is then scored, under the label of its family.
    """

    problems: Any
    policies: Any
    horizon: Any = None
    runs: int = DEFAULT_RUNS
    seed: int = 0
    feedback: str | None = None
    swap: bool = False
    _: KW_ONLY
    delay: Any = 0
    batch: Any = 1
    detail: bool = False
    checkpoints: Sequence[int] | None = None
    tune: bool = False
    tuning_runs: int | None = None

    def run(
        self,
        out: PathLike | None = None,
        *,
        workers: int | None = None,
        executor: Executor | None = None,
        progress: bool | None = None,
        command: str = "",
    ) -> Result:
        """With `out`, keep finished pieces in that folder, and the result in `out/result.nc`.

        Running again then plays only what is missing. `command` is recorded in the result.
        """
        where: dict[str, Any] = {"workers": workers, "executor": executor, "progress": progress}
        comparison = self.comparison()
        if out is None:
            comparison = self._tuned(None, where) if self.tune else comparison
            return dataclasses.replace(comparison.finish(**where), command=command)
        with Store(out, comparison, self.tune) as store:
            comparison = self._tuned(store.folder / "tuning", where) if self.tune else comparison
            return _kept(store, comparison, where, command)

    def comparison(self) -> Comparison:
        """Check everything, and play nothing."""
        comparison = self._comparison(self._entries())
        if self.tune:
            self._trial()
        elif self.tuning_runs is not None:
            raise ValueError("tuning_runs is for an experiment with tune=True")
        return comparison

    def _comparison(self, entries: list[Entry]) -> Comparison:
        labels = numbered_apart(entry.label for entry in entries)  # long values are shortened
        return Comparison(
            [dataclasses.replace(e, label=label) for e, label in zip(entries, labels, strict=True)],
            max(entry.horizon or 0 for entry in entries),
            self.runs,
            self.seed,
            self.feedback,
            self.swap,
            self.detail,
            self.checkpoints,
        )

    def _trial(self) -> Comparison:
        """The swept policies, on runs that the score does not use."""
        pairs = zip(self._entries(), self._entries(by_family=True), strict=True)
        if not (entries := [entry for entry, in_family in pairs if in_family.tuned]):
            raise ValueError("there is nothing to tune: sweep a setting of a policy")
        runs = self.runs if self.tuning_runs is None else self.tuning_runs
        runs, seed = checks.whole("tuning_runs", runs), (checks.seed(self.seed) + 1) % 2**64
        trial = dataclasses.replace(self, runs=runs, seed=seed, detail=False)._comparison(entries)
        if any(about.replay for about in trial.abouts):
            raise ValueError(
                "a replayed table is the same under every seed, so tuning on it would flatter the"
                " score: sweep on its earlier rows, and compare on the later ones"
            )
        return trial

    def _tuned(self, folder: Path | None, where: dict[str, Any]) -> Comparison:
        trial = self._trial()
        if folder is None:
            tried = trial.finish(**where)
        else:
            with Store(folder, trial) as store:
                tried = _kept(store, trial, where)
        return self._comparison(winners(tried, self._entries(by_family=True)))

    def _entries(self, by_family: bool = False) -> list[Entry]:
        """With `by_family`, a policy's swept settings are `tuned`, and no part of its label."""
        problems = variants(self.problems, "problems")
        policies = variants(self.policies, "policies")
        schedules = self._schedules([checked_problem(each.thing) for each in problems])
        count = len(problems) * len(policies) * len(schedules)
        checks.whole("problems times policies", count, 1, MOST_VARIANTS)
        reserved = TAKEN_NAMES.union(schedules[0].swept, TAKEN_IN_DETAIL if self.detail else ())
        taken = reserved.union(*(policy.swept for policy in policies))
        several = len({problem.family for problem in problems}) > 1

        def entry(problem: Variant, policy: Variant) -> Entry:
            if not (by_family and policy.swept):
                return _entry(problem, policy, several, taken, reserved)
            unswept = _entry(problem, policy._replace(swept={}), several, taken, reserved)
            return dataclasses.replace(unswept, tuned={"settings": policy.swept})

        return [
            _scheduled(entry(problem, policy), schedule)
            for problem in problems
            for schedule in schedules
            for policy in policies
        ]

    def _schedules(self, problems: list[Problem]) -> list[Variant]:
        """Each horizon with each timing."""

        def schedule(horizon: Any, delay: Any, batch: Any) -> tuple[int, Timing]:
            horizons = {each.checked_horizon(horizon, DEFAULT_HORIZON) for each in problems}
            if len(horizons) > 1:
                raise ValueError("the problems differ in length: give a horizon")
            return horizons.pop(), Timing.of(delay, batch)

        given = {"horizon": self.horizon, "delay": self.delay, "batch": self.batch}
        axes = {key: value for key, value in given.items() if np.ndim(value) == 1}
        found = []
        for horizon, timing in Sweep(lambda **point: schedule(**given | point), **axes).things:
            values = {"horizon": horizon, "delay": timing.delay, "batch": timing.batch}
            found.append(Variant((horizon, timing), "", {k: as_data(values[k]) for k in axes}))
        return found


def _kept(store: Store, comparison: Comparison, where: dict[str, Any], command: str = "") -> Result:
    store.restore(comparison, **where)
    for tallies in comparison.play(**where):
        store.keep(tallies)
    result = dataclasses.replace(comparison.result(), command=command)
    store.finish(result)
    return result


def _scheduled(entry: Entry, schedule: Variant) -> Entry:
    label = ", ".join([entry.label, *(f"{k}={spell(v)}" for k, v in schedule.swept.items())])
    (horizon, timing), swept = schedule.thing, {**schedule.swept, **entry.swept}
    return dataclasses.replace(entry, label=label, swept=swept, timing=timing, horizon=horizon)


def _entry(
    problem: Variant, policy: Variant, several: bool, taken: set[str], reserved: set[str]
) -> Entry:
    swept = {
        ("problem_" + key if key in taken else key): value for key, value in problem.swept.items()
    }
    swept |= {
        ("policy_" + key if key in reserved else key): value for key, value in policy.swept.items()
    }
    label = f"{policy.label} on {problem.label}" if several or problem.swept else policy.label
    family = f"{policy.family} on {problem.family}" if several else policy.family
    return Entry(
        label,
        problem.thing,
        unshared(policy.thing),
        family,
        swept,
        problem.family if several else "",
    )
