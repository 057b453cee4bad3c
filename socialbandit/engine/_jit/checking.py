"""Machine code for a user's function: it stops at a NaN, and any error says where it arose."""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba.core import cgutils, ir, types
from numba.core.errors import TypingError
from numba.core.ir_utils import get_definition, guard
from numba.core.lowering import Lower

from socialbandit.engine._jit.indexing import INT64, TableType, check_row
from socialbandit.engine._jit.lanes import LanesType, any_lane, fits, intrinsic_call
from socialbandit.engine.errors import NOT_A_NUMBER, is_ours, raise_located

ORDERINGS = (operator.lt, operator.le, operator.gt, operator.ge)
HIDE_NAN = (min, max, int, round, math.floor, math.ceil, np.fmin, np.fmax)


class CheckedLower(Lower):
    """A NaN may pass through arithmetic and `where`, but is never kept and decides nothing."""

    def pre_lower(self) -> None:
        super().pre_lower()
        self.failures: dict[str, list[Any]] = {}
        calls = [each for b in self.blocks.values() for each in b.find_exprs("call")]
        self.tested = {each.args[0].name for each in calls if self.callee(each) is bool}

    def callee(self, call: Any) -> Any:
        return getattr(self.typeof(call.func.name), "typing_key", None)

    def lower_inst(self, inst: Any) -> None:
        blocks = self.builder.function.blocks
        first, known = self.builder.block, len(blocks)
        self.refuse_bad_target(inst)
        for variable in self.must_be_numbers(inst):
            self.refuse_nan(variable)
        if not (is_return := isinstance(inst, ir.Return)):
            super().lower_inst(inst)
        elif self.is_method("choose"):
            self.refuse_bad_choice(inst.value)
        for block in [first, *blocks[known:]]:
            if isinstance(block.terminator, llvm.Ret):
                self.failures.setdefault(inst.loc.filename, []).append((block, inst.loc.line))
        if is_return:
            super().lower_inst(inst)

    def lower_binop(self, result: Any, expression: Any, op: Any) -> Any:
        operands = (expression.lhs, expression.rhs)
        if op in (operator.pow, operator.ipow) and result == types.float64:
            # Numba would multiply out a whole power, and so round unlike lanes and unlike Python.
            return intrinsic_call(
                self.builder, "pow", *(self._cast_var(x, result) for x in operands)
            )
        return super().lower_binop(result, expression, op)

    def must_be_numbers(self, inst: Any) -> list[Any]:
        if isinstance(inst, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
            is_local = isinstance(self.typeof(inst.target.name), types.Array | types.List)
            return [] if is_local else [inst.value]
        if isinstance(inst, ir.Return) and self.is_method("decide"):
            return [inst.value]
        value = inst.value if isinstance(inst, ir.Assign) else None
        if not isinstance(value, ir.Expr):
            return []
        if value.op == "binop" and value.fn in ORDERINGS and inst.target.name in self.tested:
            return [value.lhs, value.rhs]
        if value.op == "call" and self.keeps_or_hides(value):
            return [*value.args, *(variable for _, variable in value.kws)]
        return []

    def keeps_or_hides(self, call: Any) -> bool:
        """Our own code has no checks for NaN, so what it may store is checked as it goes in."""
        callee = self.callee(call)
        if isinstance(callee, tuple):
            return is_ours(callee[1])
        given = [self.typeof(each.name) for each in call.args]
        if any(isinstance(each, TableType) or hasattr(each, "slots") for each in given):
            return hasattr(callee, "__code__") and is_ours(callee)
        return any(callee is each for each in HIDE_NAN)

    def refuse_nan(self, variable: Any) -> None:
        kind = self.typeof(variable.name)
        if not fits(kind, "float") or isinstance(kind, types.Integer):
            return
        builder, value = self.builder, self.loadvar(variable.name)
        with (
            cgutils.if_unlikely(
                builder, any_lane(builder, builder.fcmp_unordered("uno", value, value))
            ),
            builder.if_then(cgutils.is_null(builder, self.own("tolerates_nan") or INT64(0))),
        ):
            self.call_conv.return_user_exc(builder, FloatingPointError, (NOT_A_NUMBER,))

    def refuse_bad_choice(self, variable: Any) -> None:
        if (options := self.own("options")) is None:
            return
        builder, kind, value = self.builder, self.typeof(variable.name), self.loadvar(variable.name)
        if isinstance(kind, types.Optional):
            is_missing = builder.not_(self.context.make_helper(builder, kind, value).valid)
            with cgutils.if_unlikely(builder, is_missing):
                self.call_conv.return_user_exc(builder, TypeError, ("it returned no option",))
        if not isinstance(kind, LanesType | types.NoneType):
            value = self.context.cast(builder, value, kind, types.float64)
        elif kind == types.none:
            raise TypingError("Cannot end without returning an option", variable.loc)
        check_row(self.context, builder, value, options, "it chose something that is not an option")

    def is_method(self, name: str) -> bool:
        cls = getattr(next(iter(self.fndesc.argtypes), None), "cls", None)
        theirs = getattr(getattr(cls, name, None), "__code__", None)
        code = self.func_ir.func_id.code
        return theirs is not None and all(
            getattr(theirs, part) == getattr(code, part)
            for part in ("co_filename", "co_firstlineno", "co_linetable")
        )

    def own(self, name: str) -> Any:
        """The value of an attribute of `self`, if it has one."""
        batch = next(iter(self.fndesc.argtypes), None)
        if name not in getattr(batch, "fields", ()):
            return None
        get = self.context.get_getattr(batch, name)
        return get(self.context, self.builder, batch, self.fnargs[0], name)

    def refuse_bad_target(self, inst: Any) -> None:
        if isinstance(inst, ir.SetAttr):
            field = getattr(self.typeof(inst.target.name), "fields", {}).get(inst.attr)
            if field and field.kind not in ("cell", "counter"):
                advice = "assign its rows" if field.kind == "table" else "make it with runs.cell()"
                raise TypingError(f"Cannot assign {inst.attr!r}: {advice}", inst.loc)
        elif isinstance(inst, ir.SetItem | ir.StaticSetItem) and self.is_shared(inst.target):
            raise TypingError(
                "Cannot write to a NumPy array, which all runs share: use setup.table()", inst.loc
            )

    def is_shared(self, variable: Any) -> bool:
        source = guard(get_definition, self.func_ir, variable)
        if not (isinstance(self.typeof(variable.name), types.Array) and hasattr(source, "op")):
            return False
        if source.op in ("getitem", "static_getitem"):
            return self.is_shared(source.value)
        return source.op == "getattr" and hasattr(self.typeof(source.value.name), "slots")

    def post_lower(self) -> None:
        for file, exits in self.failures.items():
            self.locate(file, exits)
        super().post_lower()

    def locate(self, file: str, exits: list[Any]) -> None:
        """Send every exit by error through `raise_located`, in Python."""
        handler = self.function.append_basic_block("locate")
        builder, convention = llvm.IRBuilder(handler), self.call_conv
        code, line = builder.phi(self.function.ftype.return_type), builder.phi(INT64)
        for block, number in exits:
            code.add_incoming(block.instructions.pop().return_value, block)
            line.add_incoming(INT64(number), block)
            block.terminator = None
            llvm.IRBuilder(block).branch(handler)
        details = builder.load(convention._get_excinfo_argument(self.function))
        python = self.context.get_python_api(builder)
        lock = python.gil_ensure()
        convention.raise_error(
            builder, python, convention._get_return_status(builder, code, details)
        )
        parts = [cgutils.alloca_once(builder, python.pyobj) for _ in range(3)]
        for name in ("PyErr_Fetch", "PyErr_NormalizeException"):
            kind = llvm.FunctionType(llvm.VoidType(), [each.type for each in parts])
            builder.call(python._get_function(kind, name), parts)
        fetched = [builder.load(each) for each in parts]
        callee, name = (
            python.unserialize(python.serialize_object(x)) for x in (raise_located, file)
        )
        arguments = [fetched[1], name, python.long_from_longlong(line)]
        python.call_function_objargs(callee, arguments)
        for each in (*fetched, callee, *arguments[1:]):
            python.decref(each)
        python.gil_release(lock)
        convention.return_exc(builder)
