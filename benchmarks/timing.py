"""What all benchmarks share: one core, the best of a few warm timings, and a row of figures."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

LEAST_SECONDS = 0.25
"""A short job is repeated for this long, since a few timings of it would all share one hiccup."""


class Figure(NamedTuple):
    """Our cost beside a baseline's, measured in the same run and in the same unit."""

    what: str
    ours: float
    baseline: str
    theirs: float
    unit: str = "ns"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of a few timings, after one that warms up. With no repeats, that one."""
    times: list[float] = []
    while len(times) <= repeats or (repeats and sum(times[1:]) < LEAST_SECONDS):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times[1:] or times)


@contextmanager
def one_core() -> Iterator[None]:
    """Pin every thread of this process, those of JAX and BLAS too, to one core (Linux)."""
    allowed = os.sched_getaffinity(0)
    _pin({min(allowed)})
    try:
        yield
    finally:
        _pin(allowed)


def _pin(cores: set[int]) -> None:
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), cores)


def short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def markdown(figures: Iterable[Figure]) -> str:
    lines = ["| | Ours | Baseline | Its cost | Ratio |", "|---|--:|---|--:|--:|"]
    for each in figures:
        lines.append(
            f"| {each.what} | {short(each.ours)} {each.unit} | {each.baseline}"
            f" | {short(each.theirs)} {each.unit} | {short(each.ratio)} |"
        )
    return "\n".join(lines)
