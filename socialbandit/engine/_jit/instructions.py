"""The LLVM instructions of each function in `engine.primitives`."""

import struct
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba.core import types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from socialbandit.engine._jit.lanes import (
    ELEMENTS,
    Kind,
    any_lane,
    fits,
    intrinsic_call,
    vector,
    widest,
    width_of,
)

Function = TypeVar("Function", bound=Callable[..., Any])
MANTISSA_BITS = 52
WHOLE_BITS = 32  # adding 2**32 to a number leaves it 20 binary places
_INSTRUCTIONS: dict[str, tuple[Any, ...]] = {}


def _primitive(*takes: Kind, gives: Kind | types.Type) -> Callable[[Function], Function]:
    def define(emit: Function) -> Function:
        _INSTRUCTIONS[emit.__name__] = emit, takes, gives
        return emit

    return define


def primitive(function: Function, *constants: Any) -> Function:
    """In compiled code, a call of this function becomes the instructions that have its name."""
    emit, takes, gives = _INSTRUCTIONS[function.__name__]

    class Typing(AbstractTemplate):
        key = function

        def generic(self, operands: tuple[types.Type, ...], _: Any) -> Any:
            if len(operands) != len(takes) or not all(map(fits, operands, takes)):
                return None
            result = widest(cast(Kind, gives), operands) if isinstance(gives, str) else gives
            return signature(result, *[widest(kind, operands) for kind in takes])

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(
        lambda context, builder, call, operands: emit(builder, *operands, *constants)
    )
    return function


def _as(builder: Any, kind: Kind, value: Any) -> Any:
    return builder.bitcast(value, vector(ELEMENTS[kind], width_of(value)))


def _word(number: float) -> int:
    return int.from_bytes(struct.pack("<d", number), "little")


@_primitive("mask", "float", "float", gives="float")
def where(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return builder.select(condition, if_true, if_false)


@_primitive("mask", "bits", "bits", gives="bits")
def where_bits(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return builder.select(condition, if_true, if_false)


@_primitive("mask", gives=types.boolean)
def in_any_run(builder: Any, condition: Any) -> Any:
    return any_lane(builder, condition)


@_primitive("float", gives=types.float64)
def sum_over_runs(builder: Any, values: Any) -> Any:
    while (width := width_of(values)) > 1:
        indices = ir.VectorType(ir.IntType(32), width // 2)
        low, high = (indices(list(range(at, at + width // 2))) for at in (0, width // 2))
        values = builder.fadd(*(builder.shuffle_vector(values, values, at) for at in (low, high)))
    is_vector = isinstance(values.type, ir.VectorType)
    return builder.extract_element(values, ir.IntType(32)(0)) if is_vector else values


@_primitive("float", "float", gives="float")
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_primitive("float", "float", gives="float")
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_primitive("float", "float", gives="float")
def running_maximum(builder: Any, so_far: Any, value: Any) -> Any:
    any_order = ("nnan", "nsz")
    return builder.select(
        builder.fcmp_ordered(">", value, so_far, flags=any_order), value, so_far, flags=any_order
    )


@_primitive("float", "float", gives="float")
def running_sum(builder: Any, so_far: Any, whole: Any) -> Any:
    return builder.fadd(so_far, whole, flags=("reassoc", "nsz"))


@_primitive("float", gives="float")
def absolute(builder: Any, x: Any) -> Any:
    return intrinsic_call(builder, "fabs", x)


@_primitive("float", gives="float")
def sqrt(builder: Any, x: Any) -> Any:
    return intrinsic_call(builder, "sqrt", x)


@_primitive("float", gives="float")
def floor(builder: Any, x: Any) -> Any:
    return intrinsic_call(builder, "floor", x)


@_primitive("float", "float", "float", gives="float")
def fma(builder: Any, x: Any, y: Any, z: Any) -> Any:
    return intrinsic_call(builder, "fmuladd", x, y, z)


@_primitive("float", gives="float")
def power_of_two(builder: Any, exponent: Any) -> Any:
    biased = _as(builder, "bits", builder.fadd(exponent, exponent.type(2.0**WHOLE_BITS + 1023)))
    return _as(builder, "float", builder.shl(biased, biased.type(WHOLE_BITS)))


@_primitive("float", gives="float")
def binary_exponent(builder: Any, x: Any) -> Any:
    word = _as(builder, "bits", x)
    biased = builder.lshr(word, word.type(MANTISSA_BITS))
    shifted = _as(builder, "float", builder.or_(biased, word.type(_word(2.0**MANTISSA_BITS))))
    return builder.fsub(shifted, x.type(2.0**MANTISSA_BITS + 1023))


@_primitive("float", gives="bits")
def to_bits(builder: Any, x: Any) -> Any:
    return _as(builder, "bits", builder.fadd(x, x.type(2.0**MANTISSA_BITS)))


@_primitive("float", "bits", gives="mask")
def has_bit(builder: Any, x: Any, place: Any) -> Any:
    bit = builder.and_(to_bits(builder, x), builder.shl(place.type(1), place))
    return builder.icmp_unsigned("!=", bit, bit.type(0))


@_primitive("bits", gives="float")
def to_unit_interval(builder: Any, word: Any) -> Any:
    mantissa = builder.lshr(word, word.type(64 - MANTISSA_BITS))
    from_one_to_two = _as(builder, "float", builder.or_(mantissa, word.type(_word(1.0))))
    return builder.fsub(from_one_to_two, from_one_to_two.type(1 - 2.0**-53))


@_primitive("float", gives="float")
def polynomial(builder: Any, x: Any, coefficients: Sequence[float]) -> Any:
    return horner(coefficients, x, builder.fmul(x, x), partial(fma, builder), x.type)


def horner(coefficients: Sequence[float], x: Any, square: Any, fma: Any, constant: Any) -> Any:
    """Even and odd powers apart make two short chains of dependent instructions."""

    def chain(terms: Sequence[float]) -> Any:
        total = constant(terms[-1])
        for term in terms[-2::-1]:
            total = fma(total, square, constant(term))
        return total

    return fma(chain(coefficients[1::2]), x, chain(coefficients[::2]))
