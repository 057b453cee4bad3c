"""`Batch`: the state of many runs, with methods that are compiled to advance them together."""

import array
import struct
from collections import ChainMap
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from socialbandit.engine._jit.attributes import NUMBERS, BatchType, batch_type
from socialbandit.engine._jit.compiler import MachineCode, machine_code
from socialbandit.engine._jit.fingerprint import fingerprint
from socialbandit.engine._jit.machine import UNCOMPILED
from socialbandit.engine.errors import CompileError, is_ours
from socialbandit.engine.memory import address_of
from socialbandit.engine.storage import Runs, Table
from socialbandit.engine.uncompiled import Group

Built = TypeVar("Built")
WORD, FLOAT = struct.Struct("q"), struct.Struct("d")


class Fixed(int):
    """An attribute that is compiled in, so that loops unroll. Each value is compiled anew."""


class Layout(NamedTuple):
    type: BatchType
    headers: Any
    address: int
    stride: int
    """In bytes, from one group's header to the next."""
    groups: list[Group]
    """Only when uncompiled."""


class Batch:
    """`__init__` is ordinary Python; the other methods are compiled when first needed.

    They see one group of runs at a time, and these attributes: numbers (constant), NumPy arrays
    (shared by all runs), tables, cells and counters from `runs`, and other batches. Attributes
    are fixed by the first compiled call; only the contents of tables and arrays change later.
    """

    def __init__(self, runs: Runs) -> None:
        self.runs = runs

    def method(self, name: str, *argument_types: type, release_gil: bool = False) -> "Method":
        """The compiled method, for the first group. It does not check its arguments' types."""
        entry = self.code(name, *argument_types, release_gil=release_gil).entry
        method = Method(entry, self.layout.address)
        method.remake = partial(self.method, name, *argument_types, release_gil=release_gil)
        return method

    def call(self, name: str) -> None:
        """Run a compiled method that takes no arguments, for every group."""
        entry, (_, _, address, stride, _) = self.code(name).entry, self.layout
        for group in range(self.runs.groups):
            entry(address + group * stride)

    def code(self, name: str, *argument_types: type, release_gil: bool = False) -> MachineCode:
        arguments = (self.layout.type, *[NUMBERS[each] for each in argument_types])
        return machine_code(getattr(type(self), name), arguments, release_gil)

    @property
    def is_built_in(self) -> bool:
        """Whether all its code is ours. What a user's code gives is checked in every round."""
        for value in vars(self).values():
            if isinstance(value, Batch) and not value.is_built_in:
                return False
        return is_ours(type(self))

    def tables(self) -> Iterator[Table]:
        """All of the runs' state, that of nested batches included."""
        for value in vars(self).values():
            if isinstance(value, Table):
                yield value
            elif isinstance(value, Batch):
                yield from value.tables()

    @property
    def layout(self) -> Layout:
        if "_layout" not in (attributes := vars(self)):
            attributes["_layout"] = _lay_out(self)
        return attributes["_layout"]

    def __getitem__(self, offset: int) -> Self:
        raise TypeError("a Batch is indexed only in compiled code")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_layout"}


class Method(partial[Any]):
    """A compiled method bound to its batch. It keeps the batch alive, and is copied with it."""

    remake: Callable[[], "Method"]

    def __reduce__(self) -> tuple[Any, ...]:
        return _call, (self.remake,)


def _call(remake: Callable[[], Method]) -> Method:
    return remake()


def in_lanes_if_possible(build: Callable[[Runs], Built], runs: Runs) -> Built:
    """Build for these runs; or one lane wide, if that is all a user's rule can be compiled for."""
    try:
        return build(runs)
    except Exception as error:
        if runs.width == 1 or not isinstance(error.__cause__ or error, CompileError):
            raise
    return build(Runs(runs.count, 1))


KINDS: list[tuple[Any, Any]] = [
    (Table, "table"),
    (Batch, "batch"),
    (np.ndarray, "array"),
    (Fixed, "fixed"),
    ((bool, np.bool_), bool),
    ((int, np.integer), int),
    ((float, np.floating), float),
]


def _lay_out(batch: Batch) -> Layout:
    """Each attribute's slots, as the first group's content and the stride to the next group's."""
    owner: type = type(batch)
    groups, attributes, users = batch.runs.groups, vars(batch), None
    if not is_ours(owner):
        in_classes = ChainMap(*(dict(vars(each)) for each in owner.__mro__))
        attributes = {k: v for k, v in {**in_classes, **attributes}.items() if k[:2] != "__"}
        users = fingerprint(owner)
    fields: list[tuple[Any, ...]] = []
    first: list[int] = []
    strides: list[int] = []
    for name, value in attributes.items():
        kind = _kind_of(type(value))  # type: ignore[arg-type]
        if kind == "table":
            _, rows, width = (data := value.array).shape
            fields.append((name, value.kind, (data.dtype, width), len(first)))
            first += (value.address, rows)
            strides += (data.nbytes // groups, 0)
        elif kind in NUMBERS:
            fields.append((name, "constant", kind, len(first)))
            first.append(WORD.unpack(FLOAT.pack(value))[0] if kind is float else int(value))
            strides.append(0)
        elif kind == "batch":
            nested = value.layout
            fields.append((name, kind, nested.type, len(first)))
            first.append(nested.address)
            strides.append(nested.stride * value.runs.groups // groups)
        elif kind == "array":
            if not value.flags.c_contiguous:
                raise ValueError(f"the array {name!r} must be C-contiguous")
            fields.append((name, kind, (value.dtype, value.ndim), len(first)))
            first += (address_of(value), *value.shape)
            strides += [0] * (1 + value.ndim)
        elif kind == "fixed":
            fields.append((name, kind, int(value), len(first)))
    if not first:  # it still needs an address of its own
        first = strides = [0]
    headers: Any = array.array("q", first)
    address, stride = headers.buffer_info()[0], 8 * len(first)
    if groups > 1:
        address = address_of(headers := _ones_and_counts(groups) @ np.array([first, strides]))
    views = [Group(batch, k, address + k * stride) for k in range(groups)] if UNCOMPILED else []
    own_type = batch_type(owner, tuple(fields), len(first), users)
    return Layout(own_type, headers, address, stride, views)


@lru_cache(maxsize=1)
def _ones_and_counts(groups: int) -> Any:
    return np.arange(groups)[:, None] ** np.arange(2)


@cache
def _kind_of(cls: type) -> Any:
    return next((kind for bases, kind in KINDS if issubclass(cls, bases)), None)
