"""Errors in a user's own rule, which name its file and line."""

import linecache
from typing import Any

NOT_A_NUMBER = "this gave or used NaN: look for 0/0, inf - inf, or the root of a negative number"
NO_SUCH_ROW = "the index is out of range, or is not a whole number"


class CompileError(TypeError):
    """A user's rule cannot be compiled, at this width at least."""


def is_ours(code: Any) -> bool:
    """Of a class or a function."""
    return (code.__module__ or "").startswith("socialbandit.")


def place(file: str, line: int) -> str:
    return f"{file}, line {line}: {linecache.getline(file, line).strip()}".removesuffix(": ")


def raise_located(error: BaseException, file: str, line: int) -> None:
    """Raise the error again, with the innermost of the user's lines that it has come through."""
    if isinstance(error, Exception) and not hasattr(error, "line_of_rule"):
        error.args = (f"{place(file, line)}\n  {error}",)
        vars(error)["line_of_rule"] = line
    raise error
