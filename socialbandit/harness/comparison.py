"""`compare`: every policy meets the same signals, in many independent runs."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import Any

import numpy as np

from socialbandit import checks
from socialbandit.harness.curves import checked_checkpoints, means_and_deviations, merged
from socialbandit.harness.entries import Entry, labelled
from socialbandit.harness.piece import Conditions, Tally
from socialbandit.harness.plan import plan
from socialbandit.harness.workers import checked_workers, play
from socialbandit.problems import Problem
from socialbandit.progress import progress_bar
from socialbandit.results import Result
from socialbandit.results.record import About, Record
from socialbandit.rounds.regret import BEST_SHARE, MEASURES, SWAP
from socialbandit.rounds.timing import Timing
from socialbandit.version import __version__

DEFAULT_HORIZON, DEFAULT_RUNS = 1000, 256
MOST_KEPT_RUNS = 10**8
MOST_NUMBERS_IN_DETAIL = 25 * 10**7
MOST_POINTS = 2 * 10**7


def compare(
    problem: Problem,
    policies: Mapping[str, Any] | Iterable[Any],
    horizon: int | None = None,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    *,
    feedback: str | None = None,
    swap: bool = False,
    delay: Any = 0,
    batch: int = 1,
    detail: bool = False,
    checkpoints: Iterable[int] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: bool | None = None,
) -> Result:
    """Play each policy on the same signals, and measure its regret.

    The seed fixes each run's numbers, whatever the workers, the number of runs or the other
    policies.

    Args:
        problem: What generates the signals.
        policies: By label, or a list. Anything with an `agent` method is a policy.
        horizon: Rounds in a run. By default 1,000, or all of a replayed table.
        runs: Independent runs of each policy.
        seed: Any whole number from 0.
        feedback: "bandit" refuses the policies that need more. Each gets what it declares.
        swap: Also measure swap regret, at a cost of `options**2` a round.
        delay: Each round's feedback arrives this many rounds later. It may be a SciPy distribution.
        batch: Feedback arrives only after every so many rounds.
        detail: Also keep each run's `pulls` and `curves`.
        checkpoints: The rounds at which curves are kept, in order. By default, up to 120.
        workers: How many cores to use; by default, all.
        executor: Play on this `concurrent.futures` executor instead.
        progress: Whether to show a progress bar; by default, only on a terminal.

    >>> from socialbandit import policies, problems
    >>> result = compare(problems.Bernoulli([0.9, 0.1]), [policies.UCB1()], horizon=2, runs=3)
    >>> result.regret("ucb1")
    array([0.8, 0.8, 0.8])
    """
    horizon = checked_problem(problem).checked_horizon(horizon, DEFAULT_HORIZON)
    timing, by_label = Timing.of(delay, batch), labelled(policies)
    entries = [Entry(label, problem, by_label[label], timing=timing) for label in by_label]
    return Comparison(entries, horizon, runs, seed, feedback, swap, detail, checkpoints).finish(
        workers, executor, progress
    )


def checked_problem(problem: Any) -> Problem:
    if not isinstance(problem, Problem):
        raise TypeError(
            f"problem must be a Problem, such as Bernoulli([0.8, 0.5]), not {problem!r}."
            " Several problems, or a Sweep, go in an Experiment."
        )
    return problem


class Comparison:
    """Checked entries, and the tallies of the runs played so far."""

    def __init__(
        self,
        entries: Sequence[Entry],
        horizon: int,
        runs: int,
        seed: int,
        feedback: str | None,
        swap: bool,
        detail: bool = False,
        checkpoints: Iterable[int] | None = None,
    ) -> None:
        self.entries, self.runs = entries, checks.whole("runs", runs, 1, checks.MOST_RUNS)
        checks.whole("runs times policies", self.runs * len(entries), 1, MOST_KEPT_RUNS)
        self.seed, horizons = checks.seed(seed), {e.label: e.horizon or horizon for e in entries}
        shared = {h: Conditions(h, self.seed, bool(swap), bool(detail)) for h in horizons.values()}
        if checkpoints is not None:
            chosen = checked_checkpoints(checkpoints, max(shared))
            shared = {own: conditions.at(chosen) for own, conditions in shared.items()}
        self.conditions = {label: shared[own] for label, own in horizons.items()}
        measures, labels = SWAP + bool(swap) + 1, list(horizons)
        self._check_size(shared.values(), measures, detail)
        for entry in entries:
            entry.check(horizons[entry.label], feedback, swap)
            entry.check_unseen(self.seed)
        self.abouts = [entry.about(horizons[entry.label]) for entry in entries]
        self._finals = {label: np.empty((measures, self.runs)) for label in labels}
        self._sums: dict[str, Any] = {}
        self._pulls: dict[str, Any] = {}
        self._curves: dict[str, Any] = {}
        self._played = {label: np.zeros(self.runs, bool) for label in labels}

    def _check_size(self, conditions: Iterable[Conditions], measures: int, detail: bool) -> None:
        """As the file holds them: every policy has room for every round and option."""
        rounds = len(set().union(*(each.measured_rounds.tolist() for each in conditions)))
        checks.whole("checkpoints times policies", rounds * len(self.entries), 1, MOST_POINTS)
        in_a_run = rounds * measures + max(entry.problem.options for entry in self.entries)
        if detail and (count := in_a_run * self.runs * len(self.entries)) > MOST_NUMBERS_IN_DETAIL:
            raise ValueError(
                f"detail would keep {count:,} numbers, and the limit is {MOST_NUMBERS_IN_DETAIL:,}:"
                " give fewer checkpoints, runs or policies"
            )

    def add(self, label: str, tally: Tally) -> None:
        start, stop = tally.runs.start, tally.runs.stop
        self._finals[label][:, start:stop] = tally.finals
        self._sums[label] = merged(self._sums.get(label), tally.sums)
        self._played[label][start:stop] = True
        if tally.pulls is not None and tally.curves is not None:
            if label not in self._pulls:
                measures, _, rounds = tally.curves.shape
                self._pulls[label] = np.empty((self.runs, tally.pulls.shape[1]))
                self._curves[label] = np.empty((measures, self.runs, rounds))
            self._pulls[label][start:stop] = tally.pulls
            self._curves[label][:, start:stop] = tally.curves

    def missing(self, label: str) -> list[range]:
        if label not in self._sums:
            return [range(self.runs)]
        edges = np.flatnonzero(np.diff(self._played[label], prepend=True, append=True)).tolist()
        return list(map(range, edges[::2], edges[1::2]))

    def lacks(self, label: str, runs: range) -> bool:
        return runs.stop <= self.runs and not self._played[label][runs.start : runs.stop].any()

    def play(
        self, workers: int | None, executor: Executor | None, progress: bool | None
    ) -> Iterable[dict[str, Tally]]:
        """Play the missing runs, and yield each piece's tallies once they are added."""
        wanted = {label: self.missing(label) for label in self._played}
        with closing(self.tallies(self.entries, wanted, workers, executor, progress)) as played:
            for tallies in played:
                for label, tally in tallies.items():
                    self.add(label, tally)
                yield tallies

    def tallies(
        self,
        entries: Sequence[Entry],
        wanted: Mapping[str, Sequence[range]],
        workers: int | None,
        executor: Executor | None,
        progress: bool | None,
    ) -> Generator[dict[str, Tally], None, None]:
        """Play these runs of these entries, and yield each piece's tallies without adding them."""
        workers = checked_workers(workers, executor)
        alike: dict[Conditions, list[Entry]] = {}
        for entry in entries:
            alike.setdefault(self.conditions[entry.label], []).append(entry)
        pieces = [piece for own in alike for piece in plan(alike[own], wanted, own, workers)]
        with (
            progress_bar(sum(piece.work for piece in pieces), progress) as advance,
            closing(play(pieces, workers, executor, advance)) as played,  # type: ignore[type-var]
        ):
            yield from played

    def finish(
        self, workers: int | None, executor: Executor | None, progress: bool | None
    ) -> Result:
        for _ in self.play(workers, executor, progress):
            pass
        return self.result()

    def result(self) -> Result:
        return Result(list(map(self._record, self.entries, self.abouts)), self.seed, __version__)

    def _record(self, entry: Entry, about: About) -> Record:
        label, conditions = entry.label, self.conditions[entry.label]
        measured, rounds = conditions.measured_rounds, conditions.kept_rounds
        finals, pulls = self._finals[label], self._pulls.get(label)
        finals[BEST_SHARE] /= conditions.horizon
        over_time = list(means_and_deviations(self._sums[label], self.runs, measured))
        if conditions.detail:
            self._curves[label][BEST_SHARE] /= measured
            over_time.append(self._curves[label])
        unmeasured = entry.problem.unmeasured
        if about.feedback == "advice":  # a voter picks no option
            unmeasured += ("best_share", "swap")
            pulls = None if pulls is None else pulls * np.nan
        arrays = [finals, *(values[..., : len(rounds)] for values in over_time)]
        for values in arrays if unmeasured else ():
            values[:-1][np.isin(MEASURES[: len(values) - 1], unmeasured)] = np.nan
        names = entry.problem.option_names if conditions.detail else ()
        return Record.of(about, rounds, arrays, pulls, names)
