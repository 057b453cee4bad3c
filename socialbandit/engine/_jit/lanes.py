"""Numba's types for `Lanes`, `Mask` and `Bits`, and their operators."""

import operator
from collections.abc import Callable, Iterable
from typing import Any, Literal

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast, models, register_model

Kind = Literal["float", "mask", "bits"]
ELEMENTS = {"float": ir.DoubleType(), "mask": ir.IntType(1), "bits": ir.IntType(64)}
PLAIN = {"float": types.float64, "mask": types.boolean, "bits": types.uint64}


class LanesType(types.Type):
    """Numba's view of `Lanes`, `Mask` and `Bits`."""

    def __init__(self, kind: Kind, width: int) -> None:
        self.kind, self.width = kind, width
        super().__init__(f"Lanes({kind}x{width})")

    def unify(self, context: Any, other: types.Type) -> types.Type | None:
        # Lets a variable start as `0.0` or `True` and go on as lanes.
        return self if fits(other, self.kind) else None


def lanes_type(kind: Kind, width: int) -> types.Type:
    """One lane is a plain number, on which all of Python works. Bits keep their own arithmetic."""
    return PLAIN[kind] if width == 1 and kind != "bits" else LanesType(kind, width)


def fits(given: types.Type, kind: Kind) -> bool:
    """Whether a value of the given type can stand for lanes of this kind."""
    if isinstance(given, LanesType):
        return given.kind == kind
    plain: Any = {
        "float": (types.Float, types.Integer),
        "mask": types.Boolean,
        "bits": types.Integer,
    }
    return isinstance(given, plain[kind])


def widest(kind: Kind, operands: Iterable[types.Type]) -> types.Type:
    """Lanes of this kind if any operand is lanes, or else the plain number."""
    widths = [operand.width for operand in operands if isinstance(operand, LanesType)]
    return lanes_type(kind, widths[0]) if widths else PLAIN[kind]


def vector(element: ir.Type, width: int) -> ir.Type:
    # One lane is a scalar, so that LLVM is free to vectorise loops over the options instead.
    return element if width == 1 else ir.VectorType(element, width)


def width_of(value: ir.Value) -> int:
    return value.type.count if isinstance(value.type, ir.VectorType) else 1


def broadcast(builder: ir.IRBuilder, value: ir.Value, width: int) -> ir.Value:
    if width == 1:
        return value
    empty = ir.VectorType(value.type, width)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), width)(None))


def intrinsic_call(builder: Any, name: str, *operands: Any) -> Any:
    result, width = operands[0].type, width_of(operands[0])
    suffix = "f64" if width == 1 else f"v{width}f64"
    function_type = ir.FunctionType(result, [result] * len(operands))
    function = cgutils.get_or_insert_function(
        builder.module, function_type, f"llvm.{name}.{suffix}"
    )
    return builder.call(function, operands)


def any_lane(builder: Any, condition: Any) -> Any:
    packed = ir.IntType(width_of(condition))
    return builder.icmp_unsigned("!=", builder.bitcast(condition, packed), packed(0))


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        super().__init__(manager, lanes, vector(ELEMENTS[lanes.kind], lanes.width))


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def _spread(context: Any, builder: Any, plain: types.Type, lanes: LanesType, value: Any) -> Any:
    return broadcast(builder, context.cast(builder, value, plain, PLAIN[lanes.kind]), lanes.width)


@lower_cast(LanesType, LanesType)
def _count(context: Any, builder: Any, mask: LanesType, lanes: LanesType, value: Any) -> Any:
    return builder.uitofp(value, vector(ELEMENTS["float"], lanes.width))


def _define(op: Any, kinds: tuple[Kind, ...], emit: Callable[..., Any], compares: bool) -> None:
    @infer_global(op)
    class Typing(AbstractTemplate):
        def generic(self, operands: tuple[types.Type, ...], _: Any) -> Any:
            lanes = next((each for each in operands if isinstance(each, LanesType)), None)
            if lanes and lanes.kind in kinds and all(fits(each, lanes.kind) for each in operands):
                result = lanes_type("mask", lanes.width) if compares else lanes
                return signature(result, *[lanes] * len(operands))
            masks = sum(fits(each, "mask") for each in operands)
            floats = sum(fits(each, "float") for each in operands)
            if lanes and op in (operator.mul, operator.imul) and masks == floats == 1:
                return signature(*[LanesType("float", lanes.width)] * 3)
            return None

    @lower_builtin(op, LanesType, types.VarArg(LanesType))
    def lower(context: Any, builder: Any, call: Any, operands: Any) -> Any:
        return emit(context, builder, call.args[0].kind, *operands)


def _arithmetic(name: str, **instructions: str) -> None:
    def emit(context: Any, builder: Any, kind: Kind, *operands: Any) -> Any:
        return getattr(builder, instructions[kind])(*operands)

    for op in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__", None)):
        if op:
            _define(op, tuple(instructions), emit, compares=False)  # type: ignore[arg-type]


def _comparison(name: str, symbol: str) -> None:
    def emit(context: Any, builder: Any, kind: Kind, left: Any, right: Any) -> Any:
        if kind == "bits":
            return builder.icmp_unsigned(symbol, left, right)
        compare = builder.fcmp_unordered if symbol == "!=" else builder.fcmp_ordered
        return compare(symbol, left, right)

    _define(getattr(operator, name), ("float", "bits"), emit, compares=True)


def _lane_by_lane(op: Any, in_place: Any) -> None:
    def emit(context: Any, builder: Any, kind: Kind, left: Any, right: Any) -> Any:
        scalar = context.get_function(op, signature(*[types.float64] * 3))
        for lane in map(ir.IntType(32), range(width_of(left))):
            value = scalar(builder, [builder.extract_element(x, lane) for x in (left, right)])
            left = builder.insert_element(left, value, lane)
        return left

    for each in (op, in_place):
        _define(each, ("float",), emit, compares=False)


def _function(op: Any, name: str) -> None:
    def emit(context: Any, builder: Any, kind: Kind, *operands: Any) -> Any:
        return intrinsic_call(builder, name, *operands)

    _define(op, ("float",), emit, compares=False)


_lane_by_lane(operator.mod, operator.imod)
_lane_by_lane(operator.floordiv, operator.ifloordiv)
_function(operator.pow, "pow")
_function(operator.ipow, "pow")
_function(abs, "fabs")
_arithmetic("add", float="fadd", bits="add")
_arithmetic("sub", float="fsub")
_arithmetic("mul", float="fmul", bits="mul")
_arithmetic("truediv", float="fdiv")
_arithmetic("neg", float="fneg")
_arithmetic("and", mask="and_")
_arithmetic("or", mask="or_")
_arithmetic("xor", mask="xor", bits="xor")
_arithmetic("invert", mask="not_")
_arithmetic("rshift", bits="lshr")
_comparison("lt", "<")
_comparison("le", "<=")
_comparison("gt", ">")
_comparison("ge", ">=")
_comparison("eq", "==")
_comparison("ne", "!=")
