"""Compile a function for given argument types."""

import gc
import hashlib
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numba
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError, UnsupportedBytecodeError

from socialbandit.engine._jit.cache import PACKAGE, file_for, source_digest
from socialbandit.engine._jit.indexing import indexing_by_floats
from socialbandit.engine._jit.machine import UNCOMPILED
from socialbandit.engine._jit.ordinary import copy_of
from socialbandit.engine._jit.pipelines import options_for
from socialbandit.engine.errors import CompileError, place
from socialbandit.engine.uncompiled import entry_of

CAUSE = r"(?:>>>|Unknown attr|Cannot \w+|Untyped global|Invalid use|No conversion|Use of uns).*"
RULES = (
    "Compiled code takes numbers, tables, cells and NumPy arrays, all made in __init__, and works"
    " on tables a row at a time. Anything else belongs in a plain Python agent."
)
logger = logging.getLogger("socialbandit")


class MachineCode(NamedTuple):
    """A compiled function, as Python calls it and as other compiled code does."""

    entry: Callable[..., Any]
    address: int
    dispatcher: Any  # owns the code


_loaded: dict[tuple[Any, ...], MachineCode | str] = {}
"""Each method's code, or why it has none."""


class _AnnounceCompiling(event.Listener):
    def on_start(self, _: event.Event) -> None:
        logger.info("Compiling for this machine. The result is kept, so later runs start at once.")

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def _collecting_later() -> Iterator[None]:
    """Numba makes so many objects that the collector would take a tenth of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def machine_code(function: Any, arguments: tuple[Any, ...], release_gil: bool) -> MachineCode:
    """Compile, or load, a method of the batch whose type is `arguments[0]`."""
    key = (function, arguments, release_gil)
    if key not in _loaded:
        with global_compiler_lock, _collecting_later():
            if key not in _loaded:
                _loaded[key] = _compile(*key)
    if isinstance(code := _loaded[key], str):
        raise CompileError(code)
    return code


def _compile(function: Any, arguments: tuple[Any, ...], release_gil: bool) -> MachineCode | str:
    if UNCOMPILED:
        return MachineCode(*entry_of(function), None)
    # Each specialisation has its own name, and so its own cache file.
    variant = hashlib.sha256(repr((source_digest(), arguments, release_gil)).encode())
    name = f"{function.__qualname__}_{variant.hexdigest()[:16]}"
    file = file_for(function, name) if arguments[0].cacheable else None
    if file and (explanation := file.load_refusal()):
        return explanation
    try:
        copy = copy_of(function, arguments[0].cls)
        copy.__qualname__ = name
        options = options_for(function) | {"nogil": release_gil, "no_cfunc_wrapper": True}
        dispatcher = numba.njit(**options)(copy)
        dispatcher._cache = file or dispatcher._cache
        with event.install_listener("numba:compile", _AnnounceCompiling()), indexing_by_floats():
            entry = dispatcher.compile(arguments)
    except (NumbaError, UnsupportedBytecodeError) as error:
        if not (explanation := _in_brief(str(error))):
            if arguments[0].is_built_in:
                raise
            explanation = f"{error}\n  {RULES}"
        if file:
            file.save_refusal(explanation)
        return explanation
    result = dispatcher.overloads[arguments]
    address = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    return MachineCode(entry, address, dispatcher)


def _in_brief(report: str) -> str | None:
    """The innermost line of a user's code in Numba's long report, and what was wrong there."""
    for at in re.finditer(r'File "(.*)", line (\d+):', report):
        if not Path(at[1]).resolve().is_relative_to(PACKAGE) and "numba" not in Path(at[1]).parts:
            causes = re.findall(CAUSE, report[: at.start()]) or ["it cannot be compiled"]
            return f"{place(at[1], int(at[2]))}\n  {causes[-1].replace('>>>', 'No')}\n  {RULES}"
    return None
