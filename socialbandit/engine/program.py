"""`Program`: the one loop over rounds. It links steps that were compiled apart."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from socialbandit.engine._jit.linking import invoke
from socialbandit.engine.batch import Batch
from socialbandit.engine.fusion import Call, While, fuse
from socialbandit.engine.storage import Runs


class Ahead(partial[int]):
    """A step of plain Python that prepares many rounds at once, and returns how many are ready.

    It may be taken at any time before its place in the round, so the loop stays compiled.
    """


Step = Call | While | Callable[[], object]
"""Compiled, or else a function of plain Python."""
Guard = Callable[[], AbstractContextManager[Any]]
SLICE_SECONDS = 0.05
NEVER = np.array([np.iinfo(np.int64).max])


class Block(NamedTuple):
    """Steps that are compiled as one. Any error of theirs is raised inside `guard`."""

    steps: Sequence[Step]
    guard: Guard = nullcontext


class _Loop(Batch):
    def __init__(self, links: list[tuple[int, ...]], groups: int, checkpoints: ArrayLike) -> None:
        super().__init__(Runs(1, 1))
        self.links, self.groups = np.array(links, np.int64).reshape(-1, 3), self.runs.counter()
        self.groups.array[...] = groups
        self.checkpoints = np.concatenate([np.asarray(checkpoints, np.int64), NEVER])
        self.latest_link = self.runs.counter()

    def run(self, start: int, stop: int, first_checkpoint: int, per_round: int) -> None:
        for group in range(self.groups):
            checkpoint = first_checkpoint
            for played in range(start + 1, stop + 1):
                self.take_in_group(group, 0, per_round)
                if played == self.checkpoints[checkpoint]:
                    self.take_in_group(group, per_round, len(self.links))
                    checkpoint += 1

    def take(self, start: int, stop: int) -> None:
        for group in range(self.groups):
            self.take_in_group(group, start, stop)

    def take_in_group(self, group: int, start: int, stop: int) -> None:
        links = self.links
        for k in range(start, stop):
            self.latest_link = k
            invoke(links[k, 0], links[k, 1] + group * links[k, 2])


class Program:
    """Takes its blocks, in order, once a round.

    After each number of rounds in `checkpoints` (ascending), it also takes the compiled blocks
    `at_checkpoints`. The loop itself is compiled unless a step is Python.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        at_checkpoints: Sequence[Block] = (),
        checkpoints: ArrayLike = (),
    ) -> None:
        self._definition = (blocks, at_checkpoints, checkpoints)
        self._calls: list[tuple[Call, Guard]] = []
        order = [each for block in blocks for each in self._link(block)]
        self._per_round = len(self._calls)
        for block in at_checkpoints:
            self._link(block)
        groups = self._calls[0][0][0].runs.groups if self._calls else 0
        self._loop = _Loop([_address(*each) for each in self._calls], groups, checkpoints)
        self._ahead = [step for step in order if isinstance(step, Ahead)]
        self._in_python = sum(map(callable, order)) > len(self._ahead)
        self._order, self.played = order, 0

    @cached_property
    def once(self) -> Callable[[], object]:
        """Take the blocks once, at the least cost from Python. It counts no round."""
        segments = list(self._segmented(self._order))
        return segments[0] if len(segments) == 1 else partial(_take_all, segments)

    @property
    def is_all_compiled(self) -> bool:
        return not (self._in_python or self._ahead)

    @property
    def groups(self) -> int:
        """How many groups of lanes play. Lower it to let the last ones rest."""
        return int(self._loop.groups.array.item())

    @groups.setter
    def groups(self, count: int) -> None:
        self._loop.groups.array[...] = count

    def _link(self, block: Block) -> list[Any]:
        """Each Python step, and the number of each compiled call."""
        order: list[Any] = []
        for in_python, stretch in itertools.groupby(block.steps, _is_python):
            steps: list[Any] = list(stretch)
            if in_python:
                order += [_guarded(step, block.guard) for step in steps]
            else:
                is_one_call = len(steps) == 1 and not isinstance(steps[0], While)
                order.append(len(self._calls))
                self._calls.append((steps[0] if is_one_call else (fuse(steps), "run"), block.guard))
        return order

    def _segmented(self, order: list[Any]) -> Iterator[Callable[[], object]]:
        for in_python, stretch in itertools.groupby(order, callable):
            steps = list(stretch)
            yield from steps if in_python else [self._taking(steps[0], steps[-1] + 1)]

    def _taking(self, start: int, stop: int) -> Callable[[], object]:
        take = partial(self._loop.code("take", int, int).entry, self._loop.layout.address)
        if any(guard is not nullcontext for _, guard in self._calls[start:stop]):
            return partial(_explaining, self._loop, self._calls, take, start, stop)
        taking = partial(take, start, stop)
        vars(taking)["owners"] = self._loop, self._calls  # an address keeps nothing alive
        return taking

    def run(self, rounds: int = 1) -> None:
        while rounds > 0:
            ready = min([rounds, *(step() for step in self._ahead)])
            self._run(ready)
            rounds -= ready

    def _run(self, rounds: int) -> None:
        start, checkpoints = self.played, self._loop.checkpoints
        passed = int(checkpoints.searchsorted(start, "right"))
        if self._in_python:
            for played in range(start + 1, start + rounds + 1):
                self.once()
                if played == checkpoints[passed]:
                    self._taking(self._per_round, len(self._calls))()
                    passed += 1
        else:
            run = self._loop.code("run", int, int, int, int, release_gil=True).entry
            arguments = (self._loop.layout.address, start, start + rounds, passed, self._per_round)
            _explaining(self._loop, self._calls, run, *arguments)
        self.played += rounds

    def run_in_slices(self, rounds: int) -> Iterator[int]:
        """Run, yielding the rounds just played often enough for Ctrl-C and a progress bar."""
        size = 1 if self._in_python else 4
        while rounds > 0:
            size, started = min(size, rounds), time.perf_counter()
            self.run(size)
            speed = size / max(time.perf_counter() - started, 1e-7)
            rounds -= size
            yield size
            size = max(1, int(speed * SLICE_SECONDS))

    def __getstate__(self) -> tuple[Any, ...]:
        return self._definition, self.played

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Program.__init__(self, *state[0])  # addresses hold only in the process that found them
        self.played = state[1]


def _take_all(segments: Sequence[Callable[[], object]]) -> None:
    for segment in segments:
        segment()


def _explaining(loop: _Loop, calls: list[tuple[Call, Guard]], entry: Any, *arguments: int) -> None:
    try:
        entry(*arguments)
    except Exception:
        with calls[loop.latest_link.array.item()][1]():
            raise


def _is_python(step: Step) -> bool:
    return any(map(_is_python, step.body)) if isinstance(step, While) else callable(step)


def _address(call: Call, guard: Guard) -> tuple[int, ...]:
    """Of the code, of the first group's header, and the distance to the next group's."""
    batch, name = call
    with guard():
        code, layout = batch.code(name), batch.layout
    return code.address, layout.address, layout.stride


def _guarded(step: Any, guard: Guard) -> Callable[[], object]:
    if isinstance(step, Ahead):
        return step
    if isinstance(step, While):  # of the first group, so all must agree
        holds, body = Batch.method(*step.condition), Program([Block(step.body, guard)])

        def repeat() -> None:
            while holds():
                body.once()

        return repeat

    def take() -> None:
        try:
            step()
        except Exception:
            with guard():
                raise

    return take
