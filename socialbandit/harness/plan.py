"""Cut a comparison into pieces. How it is cut affects its speed and memory, never its numbers."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from socialbandit.engine import WIDE, Program, Runs, in_lanes_if_possible, is_ours
from socialbandit.harness.entries import Entry
from socialbandit.harness.piece import Conditions, Piece, begun
from socialbandit.policies.base import is_batched, is_compiled, is_own_agent
from socialbandit.rounds.order import whole_round
from socialbandit.settings import Settings

NUMBERS_IN_A_PYTHON_PIECE = 2**20
NUMBERS_FOR_A_PLAYER = 2**18  # small enough that the next piece reuses its memory
NUMBERS_IN_A_GROUP = 2**25
MANY_OPTIONS = 256  # with more, the tables of a widest group crowd the second-level cache
NUMBERS_IN_THE_CACHE = 100_000  # beyond this, the regressions of a widest group crowd it too
WORK_IN_A_PIECE = 2**28  # option-rounds: a fraction of a second
SMALLEST_WORK = 2**21  # below this, setting a piece up costs as much as playing it
RUNS_IN_A_PYTHON_PIECE = 64
RUNS_IN_A_BATCHED_PIECE = 1024
MOST_PLAYERS = 8
PIECES_FOR_EACH_WORKER = 2


def plan(
    entries: Sequence[Entry],
    wanted: Mapping[str, Sequence[range]],
    conditions: Conditions,
    workers: int,
) -> list[Piece]:
    """Pieces that cover each entry's wanted runs. Entries share signals where they can."""
    shared: dict[tuple[Any, ...], list[Entry]] = {}
    for entry in entries:
        alone = entry.problem.adaptive or not is_compiled(entry.policy)
        alone = alone or (len(entries) > 1 and _is_large(entry, conditions))
        is_narrow = _needs_one_lane(
            entry, conditions, max(map(len, wanted[entry.label]), default=1)
        )
        own = (alone or is_narrow) and entry.label
        for runs in wanted[entry.label]:
            key = (runs, is_narrow, id(entry.problem), entry.timing, own)
            shared.setdefault(key, []).append(entry)
    parts = 1 if workers == 1 else -(-PIECES_FOR_EACH_WORKER * workers // max(len(shared), 1))
    return [
        piece
        for (runs, is_narrow, *_), sharing in shared.items()
        for first in range(0, len(sharing), MOST_PLAYERS)
        for piece in _cut(sharing[first : first + MOST_PLAYERS], runs, conditions, parts, is_narrow)
    ]


class _Size(NamedTuple):
    """How many numbers one run of some entries keeps."""

    options: int
    footprint: int
    in_models: int

    @classmethod
    def of(cls, entries: Sequence[Entry], conditions: Conditions) -> "_Size":
        terms = entries[0].terms(horizon := conditions.horizon)
        options, policies = terms.options, [entry.policy for entry in entries]
        each = 32 + conditions.swap * options**2 + terms.waiting_numbers
        own = sum(p.footprint(options, horizon) for p in policies if is_compiled(p))
        in_models = sum(map(terms.context_footprint, policies))
        return cls(options, int(8 * options + each * len(entries) + own + in_models), in_models)

    def width(self, count: int) -> int:
        width = Runs.of(count).width
        if width == WIDE and self.options > MANY_OPTIONS:
            width = max(width // 2, 1)
        if self.in_models * width > NUMBERS_IN_THE_CACHE:
            width = min(width, max(WIDE // 4, 1))
        return 1 if self.footprint * width > NUMBERS_IN_A_GROUP else width


def _is_large(entry: Entry, conditions: Conditions) -> bool:
    return _Size.of([entry], conditions).footprint * WIDE * MOST_PLAYERS > NUMBERS_IN_A_GROUP


def _needs_one_lane(entry: Entry, conditions: Conditions, count: int) -> bool:
    """Whether a user's rule cannot be compiled over lanes. The engine remembers either outcome."""
    policies = {entry.label: entry.policy} if is_compiled(entry.policy) else {}
    if count == 1 or all(map(_is_built_in, [entry.problem, *policies.values()])):
        return False

    def compile_for(runs: Runs) -> bool:
        if runs.width > 1:
            arena, players = begun(entry.problem, policies, conditions, [0], runs)
            parts = [player.part() for player in players]
            Program(whole_round(arena.part, parts, entry.problem.adaptive))
        return runs.width == 1

    width = _Size.of([entry], conditions).width(count)
    return width > 1 and in_lanes_if_possible(compile_for, Runs(1, width))


def _is_built_in(setting: Any) -> bool:
    if isinstance(setting, Settings):
        return is_ours(type(setting)) and all(map(_is_built_in, vars(setting).values()))
    is_several = isinstance(setting, tuple | list) and setting and isinstance(setting[0], Settings)
    return not is_several or all(map(_is_built_in, setting))


def _cut(
    entries: Sequence[Entry], runs: range, conditions: Conditions, parts: int, is_narrow: bool
) -> Iterator[Piece]:
    problem, policy = entries[0].problem, entries[0].policy
    numbers = _Size.of(entries, conditions)
    footprint, width = numbers.footprint, 1 if is_narrow else numbers.width(len(runs))
    share = -(-len(runs) // parts)
    if is_compiled(policy):
        work = conditions.horizon * footprint // 4
        size = min(max(share, SMALLEST_WORK // work), WORK_IN_A_PIECE // work)
    elif is_batched(policy):
        size = RUNS_IN_A_BATCHED_PIECE  # fixed, since a network's rounding may depend on its batch
    else:
        size = 1 if is_own_agent(policy) else min(share, RUNS_IN_A_PYTHON_PIECE)
        width = min(width, Runs.of(size).width)
    if entries[0].terms(conditions.horizon).parts_runs:
        size, width = size if is_compiled(policy) else 1, 1
    room = NUMBERS_FOR_A_PLAYER * len(entries) if is_compiled(policy) else NUMBERS_IN_A_PYTHON_PIECE
    size = max(1, min(size, room // (footprint + problem.footprint)))
    size += -size % width
    # With too few runs to go round, the workers share out the policies instead.
    too_few = len(runs) < size * parts / PIECES_FOR_EACH_WORKER and parts > 1
    apart = too_few and size * conditions.horizon * footprint > SMALLEST_WORK * len(entries)
    for sharing in [[entry] for entry in entries] if apart else [entries]:
        policies = {entry.label: entry.policy for entry in sharing}
        for first in range(0, len(runs), size):
            own = runs[first : first + size]
            yield Piece(problem, policies, conditions, own, width, entries[0].timing)
