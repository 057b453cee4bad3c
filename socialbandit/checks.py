"""Checks of arguments. Each error names the argument, its value and what is allowed."""

import difflib
import importlib
import math
import numbers
import reprlib
from collections.abc import Collection, Iterable
from types import ModuleType
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Choice = TypeVar("Choice")
Range = tuple[float, float]

UNIT = (0.0, 1.0)

MOST_OPTIONS = 10**6
MOST_ROUNDS = 10**12
MOST_RUNS = 10**7


def whole(name: str, value: Any, low: int = 1, high: int | None = None) -> int:
    """A whole number in [low, high]. `1e6` counts as one."""
    if type(value) is int and low <= value and (high is None or value <= high):
        return value
    allowed = f"at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a whole number {allowed}, not {reprlib.repr(value)}")
    number: Any = value
    if not (number % 1 == 0 and low <= number <= (math.inf if high is None else high)):
        raise ValueError(f"{name} must be a whole number {allowed}, not {value}")
    return int(number)


def seed(value: Any) -> int:
    return whole("seed", value, 0, 2**64 - 1)


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, ends: str = "[]"
) -> float:
    """A finite number between `low` and `high`; `ends` says which of them are included."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be {_interval(low, high, ends)}, not {reprlib.repr(value)}")
    result = float(value)
    excluded = (ends[0] == "(" and result == low) or (ends[1] == ")" and result == high)
    if excluded or not (math.isfinite(result) and low <= result <= high):
        raise ValueError(f"{name} must be {_interval(low, high, ends)}, not {value}")
    return result


def probability(name: str, value: Any) -> float:
    return number(name, value, 0, 1)


def positive(name: str, value: Any) -> float:
    return number(name, value, 0, ends="(]")


def _interval(low: float, high: float, ends: str = "[]") -> str:
    if math.isinf(low) and math.isinf(high):
        return "a finite number"
    if math.isinf(high):
        return f"a finite number {'above' if ends[0] == '(' else 'of at least'} {low:g}"
    return f"a number in {ends[0]}{low:g}, {high:g}{ends[1]}"


def floats(value: Any) -> NDArray[np.float64]:
    """A private copy, with NaN for whatever is masked."""
    if isinstance(value, np.ndarray) and hasattr(value, "filled"):
        value = np.ma.filled(value.astype(np.float64), np.nan)
    return np.array(value, np.float64, order="C")


def array(
    name: str,
    value: Any,
    ndim: int,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    blanks: bool = False,
) -> NDArray[np.float64]:
    """A private copy of a non-empty array of finite numbers in [low, high], and perhaps NaN."""
    shape = {1: "a list of numbers", 2: "a table of numbers, with rows of equal length"}
    wanted = shape.get(ndim, f"an array of {ndim} dimensions")
    try:
        result = floats(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be {wanted}, not {reprlib.repr(value)}") from None
    if result.size == 0:
        raise ValueError(f"{name} is empty: it needs at least one option")
    if result.ndim != ndim:
        raise ValueError(f"{name} must be {wanted}, not an array of shape {result.shape}")
    bad = ~(np.isfinite(result) & (result >= low) & (result <= high))
    if blanks:
        bad &= ~np.isnan(result)
    if bad.any():
        place = np.argwhere(bad)[0]
        where = ", ".join(map(str, place))
        raise ValueError(f"{name}[{where}] must be {_interval(low, high)}, not {result[*place]}")
    return result


def vector(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf
) -> tuple[float, ...]:
    """One number for each option."""
    values = array(name, value, 1, low, high)
    whole(f"the length of {name}", len(values), 1, MOST_OPTIONS)
    return tuple(values.tolist())


def distribution(name: str, value: Any) -> tuple[float, ...]:
    shares = vector(name, value, 0, 1)
    if abs(sum(shares) - 1) > 1e-6:
        raise ValueError(f"{name} must sum to 1, not to {sum(shares):g}")
    return shares


def reward_range(value: Any, name: str = "reward_range", largest: float = math.inf) -> Range:
    ends = vector(name, value, -largest, largest)
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise ValueError(f"{name} must be (low, high) with low below high, not {value}")
    return ends[0], ends[1]


def one_of(name: str, value: Choice, allowed: Collection[Any]) -> Choice:
    if not any(value == each for each in allowed):
        raise ValueError(unknown(name, value, allowed))
    return value


def unknown(what: str, value: Any, allowed: Iterable[Any]) -> str:
    """The message for a name that is not among those allowed, with the nearest one."""
    names = [str(each) for each in allowed]
    nearest = difflib.get_close_matches(str(value).lower(), names, n=1, cutoff=0.6)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
    return f"unknown {what} {value!r}.{hint} {choices}"


def extra(module: str, name: str) -> ModuleType:
    """Import a module that comes with one of our optional extras."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module} is not installed. In the socialbandit folder, run: pip install '.[{name}]'"
        ) from error
