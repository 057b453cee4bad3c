"""Where a batch keeps each run's numbers: NumPy arrays of shape (group, row, lane)."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from socialbandit.engine._jit.machine import WIDE
from socialbandit.engine.lanes import FloatLanes, Lanes
from socialbandit.engine.memory import address_of, zeros

FLOATS, COUNTS = np.dtype(np.float64), np.dtype(np.int64)


@dataclass(slots=True, unsafe_hash=True)
class Runs:
    """`count` runs, dealt into groups of `width` lanes. Spare lanes in the last group idle."""

    count: int
    width: int
    groups: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.groups = -(-self.count // self.width)

    @classmethod
    def of(cls, count: int) -> "Runs":
        """The quickest width: a few runs should not pay for a group of mostly spare lanes."""
        return cls(count, 1 if count == 1 else WIDE // 4 if count <= WIDE // 4 else WIDE)

    def table(self, rows: int, fill: ArrayLike = 0.0, dtype: DTypeLike = FLOATS) -> "Table":
        """`rows` numbers for each run, set to `fill`: one number, or one for each row."""
        return Table(self, rows, fill, dtype)

    @overload
    def cell(self, fill: float = 0.0) -> "Cell": ...
    @overload
    def cell(self, fill: float = 0.0, *, dtype: DTypeLike) -> Any: ...
    def cell(self, fill: float = 0.0, dtype: DTypeLike = FLOATS) -> Any:
        """One number for each run, which compiled code reads and assigns as an attribute."""
        return CellTable(self, 1, fill, dtype)

    def counter(self) -> Any:
        """A whole number, the same in every run, which compiled code reads and assigns."""
        return Counter(Runs(self.groups, 1), 1, 0.0, COUNTS)


class Table:
    """Rows of `Lanes`. Compiled code indexes it by a row, or by lanes that name each run's row."""

    kind = "table"

    def __init__(
        self, runs: Runs, rows: int, fill: ArrayLike = 0.0, dtype: DTypeLike = FLOATS
    ) -> None:
        self.runs, dtype = runs, dtype if dtype is FLOATS else np.dtype(dtype)
        self.array, self.address = zeros((runs.groups, rows, runs.width), dtype)
        if not isinstance(fill, float) or fill:
            self.array.swapaxes(1, 2)[...] = fill

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, address=address_of(state["array"]))

    def read(self) -> NDArray[Any]:
        """A copy, of shape (run, row)."""
        return self.array.swapaxes(1, 2).copy().reshape(-1, len(self))[: self.runs.count]

    def write(self, values: ArrayLike) -> None:
        """Set each run's rows from an array of shape (run, row), or (run,) for a single row."""
        runs, by_run = self.runs, np.reshape(values, (self.runs.count, len(self)))
        if spare := runs.groups * runs.width - runs.count:
            by_run = np.concatenate([by_run, by_run[-1:].repeat(spare, axis=0)])
        self.array.swapaxes(1, 2)[...] = by_run.reshape(runs.groups, runs.width, -1)

    def __len__(self) -> int:
        return int(self.array.shape[1])

    def __getitem__(self, row: int | Lanes) -> Lanes:
        raise TypeError("a Table is indexed only in compiled code; use .read()")

    def __setitem__(self, row: int | Lanes, value: Lanes) -> None:
        raise TypeError("a Table is indexed only in compiled code; use .write()")


class CellTable(Table, FloatLanes):
    """A table of one row; see `Runs.cell`."""

    kind = "cell"

    @property
    def values(self) -> NDArray[Any]:
        """Each run's number, as a view that Python can read and assign."""
        return self.array.reshape(-1)[: self.runs.count]


Cell: TypeAlias = CellTable | Any
"""To a type checker, `Lanes` that also have `values`. The `Any` lets lanes be assigned to it."""


class Flat(Table):
    """A table's memory as plain numbers: lane `k` of its row `j` is at `j * width + k`."""

    def __init__(self, table: Table) -> None:
        self.table, self.runs = table, Runs(table.runs.groups, 1)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)

    @property
    def array(self) -> NDArray[Any]:  # type: ignore[override]
        return self.table.array.reshape(self.runs.groups, -1, 1)

    @property
    def address(self) -> int:  # type: ignore[override]
        return self.table.address

    def __getitem__(self, row: int | Lanes) -> float:
        raise TypeError("a Table is indexed only in compiled code; use .read()")


class Counter(Table):
    """See `Runs.counter`."""

    kind = "counter"
