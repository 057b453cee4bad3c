"""How compiled code reads and writes a `Table`, and reads a shared array at each run's index."""

import operator
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, models, overload, register_model
from numba.np.arrayobj import populate_array

from socialbandit.engine._jit.lanes import (
    ELEMENTS,
    Kind,
    LanesType,
    any_lane,
    broadcast,
    fits,
    intrinsic_call,
    lanes_type,
    vector,
    width_of,
)
from socialbandit.engine._jit.machine import CONVERTS_TO_64_BITS
from socialbandit.engine.errors import NO_SUCH_ROW

INT32, INT64 = ir.IntType(32), ir.IntType(64)
# Up to this many rows, a masked pass over them all beats the processor's gather and scatter.
SHORT_TABLE = 6
_compiling_rules: list[None] = []


@contextmanager
def indexing_by_floats() -> Iterator[None]:
    """One lane is a float. It may index an array in a rule, but in no one else's Numba code."""
    _compiling_rules.append(None)
    try:
        yield
    finally:
        _compiling_rules.pop()


def _in_registers(width: int) -> int:
    """LLVM takes a vector apart unless its length is a power of two, so a row is padded with 0."""
    return 1 << (width - 1).bit_length()


def _resized(builder: Any, value: Any, width: int) -> Any:
    if (have := width_of(value)) == width:
        return value
    lanes = ir.VectorType(INT32, width)([min(lane, have) for lane in range(width)])
    return builder.shuffle_vector(value, value.type(None), lanes)


class TableType(types.Type):
    """Numba's view of a `Table`. Any dtype but uint64 reads as floats."""

    def __init__(self, dtype: types.Number, width: int) -> None:
        self.dtype, self.width = dtype, width
        self.kind: Kind = "bits" if dtype == types.uint64 else "float"
        self.lanes = lanes_type(self.kind, _in_registers(width))
        super().__init__(f"Table({dtype}x{width})")


class OwnRowsType(TableType, types.IterableType):
    """One lane wide, a table is one run's floats in a row, which `for`, `sum` and `max` take."""

    @property
    def iterator_type(self) -> Any:
        return types.ArrayIterator(types.Array(types.float64, 1, "C"))


@register_model(OwnRowsType)
@register_model(TableType)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, table: TableType) -> None:
        members = [("data", types.CPointer(table.dtype)), ("rows", types.int64)]
        super().__init__(manager, table, members)


def _widen(builder: Any, dtype: types.Number, stored: Any) -> Any:
    if dtype in (types.float64, types.uint64):
        return stored
    convert = builder.fpext if dtype == types.float32 else builder.sitofp
    return convert(stored, vector(ELEMENTS["float"], width_of(stored)))


def _narrow(builder: Any, dtype: types.Number, element: ir.Type, value: Any) -> Any:
    if dtype in (types.float64, types.uint64):
        return value
    convert = builder.fptrunc if dtype == types.float32 else builder.fptosi
    return convert(value, vector(element, width_of(value)))


def _row_pointer(builder: Any, table: TableType, data: Any, row: Any) -> Any:
    start = builder.gep(data, [builder.mul(row, INT64(table.width))], inbounds=True)
    return builder.bitcast(start, vector(data.type.pointee, table.width).as_pointer())


def load_row(builder: Any, table: TableType, data: Any, row: Any) -> Any:
    stored = builder.load(_row_pointer(builder, table, data, row), align=table.dtype.bitwidth // 8)
    return _widen(builder, table.dtype, _resized(builder, stored, _in_registers(table.width)))


def store_row(builder: Any, table: TableType, data: Any, row: Any, value: Any) -> None:
    stored = _narrow(builder, table.dtype, data.type.pointee, _resized(builder, value, table.width))
    builder.store(stored, _row_pointer(builder, table, data, row), align=table.dtype.bitwidth // 8)


def _lane_pointers(builder: Any, data: Any, rows: Any, interleaved: bool) -> list[Any]:
    """For each lane, the address of its element. Scalar accesses outrun gathers on most chips."""
    width = width_of(rows)
    if width == 1:
        return [builder.gep(data, [builder.fptosi(rows, INT64)])]
    as_long = CONVERTS_TO_64_BITS or not interleaved  # 32 bits hold any table's rows
    whole = builder.fptosi(rows, vector(INT64 if as_long else INT32, width))
    whole = builder.sext(whole, vector(INT64, width))
    if interleaved:
        whole = builder.add(builder.mul(whole, whole.type(width)), whole.type(list(range(width))))
    return [builder.gep(data, [builder.extract_element(whole, INT32(k))]) for k in range(width)]


def _gather(builder: Any, dtype: types.Number, pointers: list[Any]) -> Any:
    elements = [builder.load(pointer) for pointer in pointers]
    if len(elements) == 1:
        return _widen(builder, dtype, elements[0])
    stored = vector(elements[0].type, len(elements))(ir.Undefined)
    for lane, element in enumerate(elements):
        stored = builder.insert_element(stored, element, INT32(lane))
    return _widen(builder, dtype, stored)


def _is_short(builder: Any, table: TableType, length: Any) -> Any:
    return builder.icmp_signed("<=", length, INT64(SHORT_TABLE if table.width > 1 else -(2**63)))


def _chooses(builder: Any, rows: Any, row: Any) -> Any:
    wanted = broadcast(builder, builder.sitofp(row, ELEMENTS["float"]), width_of(rows))
    return builder.fcmp_ordered("==", rows, wanted)


def check_row(context: Any, builder: Any, row: Any, length: Any, cause: str = NO_SUCH_ROW) -> None:
    if not context.enable_boundscheck:
        return
    if row.type == INT64:
        is_outside = builder.icmp_unsigned(">=", row, length)
    else:
        end = broadcast(builder, builder.sitofp(length, ELEMENTS["float"]), width_of(row))
        is_broken = builder.fcmp_unordered("!=", row, intrinsic_call(builder, "floor", row))
        below = builder.fcmp_ordered("<", row, row.type(0.0))
        above = builder.fcmp_ordered(">=", row, end)
        is_outside = any_lane(builder, builder.or_(is_broken, builder.or_(below, above)))
    with cgutils.if_unlikely(builder, is_outside):
        context.call_conv.return_user_exc(builder, IndexError, (cause,))


def _unpacked(context: Any, builder: Any, table: Any, row: Any, *_: Any) -> tuple[Any, Any]:
    """The table's data and length, once the row is known to be in it."""
    data, length = cgutils.unpack_tuple(builder, table, 2)
    check_row(context, builder, row, length)
    return data, length


def _index_type(table: TableType, index: types.Type) -> types.Type | None:
    if isinstance(index, types.Integer):
        return types.int64
    return lanes_type("float", table.width) if fits(index, "float") else None


@infer_global(operator.getitem)
class _GetItem(AbstractTemplate):
    def generic(self, operands: tuple[types.Type, ...], _: Any) -> Any:
        source, index = operands
        if isinstance(source, TableType) and (row := _index_type(source, index)):
            return signature(source.lanes, source, row)
        is_lanes = isinstance(index, LanesType) or (index == types.float64 and _compiling_rules)
        if (
            isinstance(source, types.Array)
            and (source.ndim, source.layout) == (1, "C")
            and is_lanes
        ):
            return signature(index, source, index)
        return None


@infer_global(operator.setitem)
class _SetItem(AbstractTemplate):
    def generic(self, operands: tuple[types.Type, ...], _: Any) -> Any:
        table, index, value = operands
        if isinstance(table, TableType) and (fits(value, table.kind) or value == types.boolean):
            row = _index_type(table, index)
            return row and signature(types.none, table, row, table.lanes)
        return None


@infer_global(len)
class _Length(AbstractTemplate):
    def generic(self, operands: tuple[types.Type, ...], _: Any) -> Any:
        return signature(types.int64, *operands) if isinstance(operands[0], TableType) else None


@overload(sum, strict=False)
def _sum(rows: Any) -> Any:
    def add_up(rows: Any) -> float:
        result = 0.0
        for value in rows:
            result += value
        return result

    return add_up if isinstance(rows, OwnRowsType) else None


@lower_builtin("getiter", OwnRowsType)
def _iterate(context: Any, builder: Any, call: Any, operands: Any) -> Any:
    data, length = cgutils.unpack_tuple(builder, operands[0], 2)
    kind = call.return_type.array_type
    array = context.make_array(kind)(context, builder)
    populate_array(array, data, [length], [INT64(8)], INT64(8), meminfo=None)
    iterate = context.get_function("getiter", signature(call.return_type, kind))
    return iterate(builder, [array._getvalue()])


@lower_builtin(len, TableType)
def _length(context: Any, builder: Any, call: Any, operands: Any) -> Any:
    return builder.extract_value(operands[0], 1)


@lower_builtin(operator.getitem, TableType, types.Integer)
def _get_row(context: Any, builder: Any, call: Any, operands: Any) -> Any:
    data, _ = _unpacked(context, builder, *operands)
    return load_row(builder, call.args[0], data, operands[1])


@lower_builtin(operator.setitem, TableType, types.Integer, types.Any)
def _set_row(context: Any, builder: Any, call: Any, operands: Any) -> None:
    data, _ = _unpacked(context, builder, *operands)
    store_row(builder, call.args[0], data, *operands[1:])


@lower_builtin(operator.getitem, TableType, types.Float)
@lower_builtin(operator.getitem, TableType, LanesType)
def _get_own_row(context: Any, builder: Any, call: Any, operands: Any) -> Any:
    table, rows = call.args[0], operands[1]
    data, length = _unpacked(context, builder, *operands)
    result = cgutils.alloca_once_value(builder, context.get_constant_null(table.lanes))
    with builder.if_else(_is_short(builder, table, length)) as (short, long):
        with short, cgutils.for_range(builder, length) as loop:
            row = load_row(builder, table, data, loop.index)
            chosen = _chooses(builder, rows, loop.index)
            builder.store(builder.select(chosen, row, builder.load(result)), result)
        with long:
            pointers = _lane_pointers(builder, data, rows, interleaved=True)
            builder.store(_gather(builder, table.dtype, pointers), result)
    return builder.load(result)


@lower_builtin(operator.setitem, TableType, types.Float, types.Any)
@lower_builtin(operator.setitem, TableType, LanesType, LanesType)
def _set_own_row(context: Any, builder: Any, call: Any, operands: Any) -> None:
    table, (_, rows, value) = call.args[0], operands
    data, length = _unpacked(context, builder, *operands)
    with builder.if_else(_is_short(builder, table, length)) as (short, long):
        with short, cgutils.for_range(builder, length) as loop:
            row = load_row(builder, table, data, loop.index)
            chosen = _chooses(builder, rows, loop.index)
            store_row(builder, table, data, loop.index, builder.select(chosen, value, row))
        with long:
            stored = _narrow(builder, table.dtype, data.type.pointee, value)
            for lane, pointer in enumerate(_lane_pointers(builder, data, rows, interleaved=True)):
                own = stored if table.width == 1 else builder.extract_element(stored, INT32(lane))
                builder.store(own, pointer)


@lower_builtin(operator.getitem, types.Array, types.Float)
@lower_builtin(operator.getitem, types.Array, LanesType)
def _get_own_element(context: Any, builder: Any, call: Any, operands: Any) -> Any:
    array = context.make_array(call.args[0])(context, builder, operands[0])
    check_row(context, builder, operands[1], array.nitems)
    pointers = _lane_pointers(builder, array.data, operands[1], interleaved=False)
    return _gather(builder, call.args[0].dtype, pointers)
