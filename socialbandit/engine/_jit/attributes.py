"""How compiled code sees a `Batch`: a pointer to a header of 64-bit slots, one header a group.

The slots hold the batch's constants and the addresses of its arrays. They never change, so
LLVM reads each one once, and a call from Python passes one integer however large the state is.
"""

import hashlib
import inspect
import operator
from functools import cache
from typing import Any, NamedTuple

from llvmlite import ir
from numba import from_dtype
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array

from socialbandit.engine._jit.fingerprint import Fingerprint
from socialbandit.engine._jit.indexing import INT64, OwnRowsType, TableType, load_row, store_row
from socialbandit.engine._jit.machine import CACHE_LINE
from socialbandit.engine._jit.pipelines import compiled

HEADER = INT64.as_pointer()
NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64}


class Field(NamedTuple):
    """One attribute of a batch: its kind, what that kind needs to know, and its first slot."""

    name: str
    kind: str
    detail: Any
    slot: int


class BatchType(types.Type):
    """Numba's view of a `Batch`: its class, which supplies the methods, and its fields."""

    def __init__(
        self, cls: type, fields: tuple[Field, ...], slots: int, users: Fingerprint | None
    ) -> None:
        self.cls, self.slots, self.is_users = cls, slots, users is not None
        self.fields = {field.name: field for field in fields}
        nested = [field.detail for field in fields if field.kind == "batch"]
        self.is_built_in: bool = not users and all(each.is_built_in for each in nested)
        is_lasting = not users or users.is_lasting
        self.cacheable: bool = is_lasting and all(each.cacheable for each in nested)
        identity = repr((cls.__module__, cls.__qualname__, fields, users))
        super().__init__(f"{cls.__name__}_{hashlib.sha256(identity.encode()).hexdigest()[:16]}")
        _by_name.setdefault(self.name, self)

    def __reduce__(self) -> tuple[Any, ...]:
        """By name, so that loading cached code never rebuilds a user's class."""
        return _named, (self.name,)


_by_name: dict[str, BatchType] = {}


def _named(name: str) -> BatchType:
    return _by_name[name]


@cache
def batch_type(
    cls: type, fields: tuple[tuple[Any, ...], ...], slots: int, users: Fingerprint | None
) -> BatchType:
    for owner in cls.__mro__:
        for function in filter(inspect.isfunction, vars(owner).values()):
            _method_template(function)  # now, because Numba reads its registries as it starts
    return BatchType(cls, tuple(Field(*each) for each in fields), slots, users)


@cache
def _method_template(function: Any) -> type[AbstractTemplate]:
    """Make `batch.name(...)` a call of this function, with the batch as its first argument."""
    compiled(function)

    class Template(AbstractTemplate):
        key = (BatchType, function)

        def generic(self, arguments: tuple[types.Type, ...], keywords: Any) -> Any:
            callee = self.context.resolve_value_type(function)
            return callee.get_call_type(self.context, (self.this, *arguments), keywords).as_method()

    @lower_builtin(Template.key, BatchType, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, call: Any, operands: Any) -> Any:
        callee = context.typing_context.resolve_value_type(function)
        call = callee.get_call_type(context.typing_context, call.args, {})
        return context.get_function(callee, call)(builder, operands)

    return Template


@register_model(BatchType)
class _BatchModel(models.PrimitiveModel):
    def __init__(self, manager: Any, batch: BatchType) -> None:
        super().__init__(manager, batch, HEADER)


@unbox(BatchType)
def _from_address(batch: BatchType, address: Any, c: Any) -> NativeValue:
    return NativeValue(c.builder.bitcast(c.pyapi.long_as_voidptr(address), HEADER))


def _table_type(field: Field) -> TableType:
    dtype, width = field.detail
    cls = OwnRowsType if (dtype, width) == (float, 1) else TableType
    return cls(from_dtype(dtype), width)


def _type_of(field: Field) -> types.Type:
    match field.kind:
        case "table":
            return _table_type(field)
        case "cell":
            return _table_type(field).lanes
        case "counter" | "fixed":
            return types.int64
        case "array":
            return types.Array(from_dtype(field.detail[0]), field.detail[1], "C")
        case "constant":
            return NUMBERS[field.detail]
    return field.detail  # a nested batch's type


@infer_getattr
class _Attributes(AttributeTemplate):
    key = BatchType

    def generic_resolve(self, batch: BatchType, name: str) -> types.Type | None:
        if name in batch.fields:
            return _type_of(batch.fields[name])
        if inspect.isfunction(function := inspect.getattr_static(batch.cls, name, None)):
            return types.BoundFunction(_method_template(function), batch)
        return None


def _slot(builder: Any, header: Any, index: int, content: ir.Type = INT64) -> Any:
    value = builder.load(builder.bitcast(builder.gep(header, [INT64(index)]), content.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _data(context: Any, builder: Any, header: Any, field: Field) -> Any:
    element = context.get_data_type(from_dtype(field.detail[0]))
    return _slot(builder, header, field.slot, element.as_pointer())


@lower_getattr_generic(BatchType)
def _get(context: Any, builder: Any, batch: BatchType, header: Any, name: str) -> Any:
    # Every method comes here. Unless it is told, LLVM spills vectors across cache lines.
    builder.function.attributes.alignstack = CACHE_LINE
    builder.function.attributes.add("nounwind")  # llvmlite writes the alignment only after another
    field = batch.fields[name]
    result = _type_of(field)
    if field.kind == "fixed":
        return INT64(field.detail)
    if field.kind in ("constant", "batch"):
        model = context.data_model_manager[result]
        return model.from_data(builder, _slot(builder, header, field.slot, model.get_data_type()))
    data = _data(context, builder, header, field)
    if field.kind == "counter":
        return builder.load(data)
    if field.kind == "cell":
        return load_row(builder, _table_type(field), data, INT64(0))
    if field.kind == "table":
        return cgutils.make_anonymous_struct(
            builder, [data, _slot(builder, header, field.slot + 1)]
        )
    shape = [_slot(builder, header, field.slot + 1 + axis) for axis in range(result.ndim)]
    strides = [INT64(field.detail[0].itemsize)]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(result)(context, builder)
    return populate_array(array, data, shape, strides, strides[-1], meminfo=None)._getvalue()


@lower_setattr_generic(BatchType)
def _set(context: Any, builder: Any, call: Any, operands: Any, name: str) -> None:
    field = call.args[0].fields[name]
    if field.kind not in ("cell", "counter"):
        raise TypeError(f"compiled code cannot assign {name!r}: make it with runs.cell()")
    data = _data(context, builder, operands[0], field)
    value = context.cast(builder, operands[1], call.args[1], _type_of(field))
    if field.kind == "counter":
        builder.store(value, data)
    else:
        store_row(builder, _table_type(field), data, INT64(0), value)


@infer_global(operator.getitem)
class _LaterGroup(AbstractTemplate):
    """`batch[k]` is the group `k` places on: how a rule reaches its several copies of another."""

    def generic(self, operands: tuple[types.Type, ...], _: Any) -> Any:
        batch, index = operands
        if isinstance(batch, BatchType) and isinstance(index, types.Integer):
            return signature(batch, batch, types.int64)
        return None


@lower_builtin(operator.getitem, BatchType, types.Integer)
def _later_group(context: Any, builder: Any, call: Any, operands: Any) -> Any:
    return builder.gep(operands[0], [builder.mul(operands[1], INT64(call.args[0].slots))])
