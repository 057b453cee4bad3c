"""What problems and policies have in common: a name, checked settings, and a catalogue."""

import dataclasses
import hashlib
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from socialbandit import checks

LONGEST_LISTED = 1000


class Settings:
    """The base of a frozen dataclass of settings."""

    name: ClassVar[str]
    """As the command line spells it. By default `SocialGroup` is `social-group`."""

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", cls.__name__).lower()

    def __new__(cls, *_: Any, **given: Any) -> Self:
        allowed = _keywords(cast(type, cls))
        for key in given:
            if allowed is not None and key not in allowed:
                raise TypeError(f"{cls.name}: {checks.unknown('setting', key, allowed)}")
        return super().__new__(cls)

    def _check(self, field: str, check: Callable[..., Any], *limits: Any, **options: Any) -> None:
        """Replace a field by its checked form. None passes only where it is the default."""
        value = getattr(self, field)
        if value is not None or getattr(type(self), field, ...) is not None:
            object.__setattr__(self, field, check(field, value, *limits, **options))

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Each setting's default; `...` where it has none."""
        parameters = inspect.signature(cls.__init__).parameters
        return {
            key: ...
            if parameters[key].default is inspect.Parameter.empty
            else parameters[key].default
            for key in _keywords(cast(type, cls)) or ()
        }

    def settings(self) -> dict[str, Any]:
        """The name and the settings as JSON data. A large array appears as its hash.

        A keyword-only setting is left out while it has its default, so that adding one does not
        change the identity of stored results.
        """
        state = _public_state(self)
        fields: dict[str, dataclasses.Field[Any]] = getattr(self, "__dataclass_fields__", {})
        for key, field in fields.items():
            has_default = field.kw_only and field.default is not dataclasses.MISSING
            if has_default and state.get(key, ...) == as_data(field.default):
                del state[key]
        return {"name": self.name} | state


@cache
def _keywords(cls: Any) -> tuple[str, ...] | None:
    if cls.__init__ is object.__init__:
        return ()
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    return None if takes_any else tuple(each.name for each in parameters)


def _public_state(thing: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(thing):
        state = {field.name: getattr(thing, field.name) for field in dataclasses.fields(thing)}
    else:
        state = getattr(thing, "__dict__", {})
    return {key: as_data(value) for key, value in state.items() if not key.startswith("_")}


def describe(thing: Any) -> dict[str, Any]:
    """The settings of a problem or of any policy, a user's own object included."""
    if isinstance(thing, Settings):
        return thing.settings()
    name = getattr(thing, "name", None)
    fallback = thing.__name__ if isinstance(thing, type) else type(thing).__name__
    return _public_state(thing) | {"name": name if isinstance(name, str) else fallback}


def describe_code(code: Any) -> dict[str, Any]:
    """The name of a user's function, class or object, and the values that it was given."""
    if isinstance(code, partial):
        given = {"arguments": code.args or None} | code.keywords
        return describe_code(code.func) | {key: as_data(value) for key, value in given.items()}
    if not inspect.isfunction(code):
        return {"name": code.__name__} if isinstance(code, type) else describe(code)
    parameters = inspect.signature(code).parameters.values()
    given = {each.name: each.default for each in parameters if each.default is not each.empty}
    given |= inspect.getclosurevars(code).nonlocals
    name = code.__name__.replace("<lambda>", f"lambda-on-line-{code.__code__.co_firstlineno}")
    return {key: as_data(value) for key, value in given.items()} | {"name": name}


def as_data(value: Any) -> Any:
    """A setting's value in the types that JSON has."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Settings):
        return value.settings()
    if isinstance(value, np.ndarray | np.generic):
        if value.size <= LONGEST_LISTED:
            return as_data(value.tolist())
        digest = hashlib.sha256(np.ascontiguousarray(value).data).hexdigest()
        return {"shape": list(value.shape), "sha256": digest}
    if isinstance(value, tuple | list):
        if len(value) <= LONGEST_LISTED:
            return [as_data(each) for each in value]
        return {"shape": [len(value)], "sha256": hashlib.sha256(repr(value).encode()).hexdigest()}
    return f"<{type(value).__name__}>"


def spell(value: Any) -> str:
    """A setting, given as data, in a few characters for a label."""
    if isinstance(value, dict):
        if "name" not in value:
            return f"<{'×'.join(map(str, value.get('shape', '')))}>"
        given = [f"{k}={spell(v)}" for k, v in value.items() if k != "name" and v is not None]
        return str(value["name"]) + (f"({', '.join(given)})" if given else "")
    if isinstance(value, list):
        shown = [spell(each) for each in shortened(value[:6])] + ["…"] * (len(value) > 6)
        return f"[{', '.join(shown)}]"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def shortened(values: list[Any]) -> list[Any]:
    """Long floats to four significant figures, or as many as keep them apart and off 1."""

    def cut(value: Any, digits: int) -> Any:
        return float(f"{value:.{digits}g}") if isinstance(value, float) else value

    # A float of a few figures was typed so, and stays whole.
    is_long = [cut(value, 6) != cut(value, 10) for value in values]
    if not any(is_long):
        return values
    for digits in range(4, 11):
        short = [cut(v, digits if long else 10) for v, long in zip(values, is_long, strict=True)]
        if len({repr(v) for v in [1.0, *short]}) == len({repr(cut(v, 10)) for v in [1.0, *values]}):
            break
    return short


Entry = TypeVar("Entry", bound=Settings)


class Catalogue(dict[str, type[Entry]], Generic[Entry]):
    """The built-in problems, or policies, by name."""

    def __init__(self, what: str, base: type[Any], exports: Iterable[Any]) -> None:
        concrete = (each for each in exports if dataclasses.is_dataclass(each))
        super().__init__({cls.name: cls for cls in concrete if issubclass(cls, base)})  # type: ignore[arg-type, misc, union-attr]
        self.what = what

    def find(self, name: Any) -> type[Entry]:
        """The class with this name, in any letter case, with or without hyphens."""
        for known, cls in self.items():
            if _plain(str(name)) in (_plain(known), _plain(cls.__name__)):
                return cls
        raise ValueError(checks.unknown(self.what, name, self))

    def build(self, description: str | Mapping[str, Any]) -> Entry:
        """From a name, or from a mapping with the name and any settings."""
        given = {"name": description} if isinstance(description, str) else dict(description)
        if "name" not in given:
            raise ValueError(f"a {self.what} needs a name. Choose from: {', '.join(self)}.")
        cls = self.find(given.pop("name"))
        missing = [
            key for key, value in cls.defaults().items() if value is ... and key not in given
        ]
        if missing and given.keys() <= cls.defaults().keys():
            raise TypeError(f"{cls.name} needs the setting {missing[0]!r}")
        return cls(**given)


def _plain(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower())
