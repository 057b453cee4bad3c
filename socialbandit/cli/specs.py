"""Read a problem or a policy from one argument: `name:setting=value,setting=value`."""

import importlib
import json
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

from socialbandit import policies, problems
from socialbandit.data import resolve_files
from socialbandit.harness.comparison import checked_problem
from socialbandit.settings import Catalogue

IMPORT_PATH = re.compile(r"(?P<module>[^=]+?):(?P<name>[A-Za-z_]\w*)(?::(?P<settings>.*))?")
NESTED = re.compile(r"(?P<name>[A-Za-z][\w-]*)\((?P<settings>.*)\)")


def problem(spec: str) -> problems.Problem:
    """A built-in problem, or the user's own as `module:name` or `path/to/file.py:name`."""
    if not (path := names_own_problem(spec)):
        return problems.catalogue.build(resolve_files(description(spec)))
    found = _import(path["module"], path["name"])
    return checked_problem(found(**settings(path["settings"] or "")) if callable(found) else found)


def names_own_problem(spec: str) -> re.Match[str] | None:
    path = IMPORT_PATH.fullmatch(spec)
    return path if path and path["module"] not in problems.catalogue else None


def policy(spec: str, catalogue: Catalogue[Any] = policies.catalogue) -> Any:
    """A built-in policy, or the user's own as `module:Class` or `path/to/file.py:Class`."""
    found = unmade_policy(spec, catalogue)
    return found() if isinstance(found, partial) else found


def unmade_policy(spec: str, catalogue: Catalogue[Any] = policies.catalogue) -> Any:
    """As `policy`, but a user's class stays a `partial`, so that its arguments are not lost."""
    path = IMPORT_PATH.fullmatch(spec)
    if path and path["module"] not in catalogue:
        found = _import(path["module"], path["name"])
        if not callable(found):
            return found
        make = partial(found, **settings(path["settings"] or ""))
        return make if isinstance(found, type) else make()
    return catalogue.build(resolve_files(description(spec)))


def entrants(policy_specs: list[str] | None, model_files: list[str] | None = None) -> list[Any]:
    """What --policy and --model name."""
    found = [policy(spec) for spec in policy_specs or ()]
    if model_files:
        from socialbandit.sb3 import Trained

        found += map(Trained, model_files)
    return found


def description(spec: str) -> dict[str, Any]:
    name, _, given = spec.partition(":")
    return settings(given) | {"name": name.strip()}


def settings(text: str) -> dict[str, Any]:
    """A value may be a list with or without brackets, or `name(setting=value)`."""
    values: dict[str, str] = {}
    key = None
    for part in _split(text):
        if assignment := re.fullmatch(r"\s*([\w-]+)\s*=(.*)", part):
            key = assignment[1].replace("-", "_")
            if key in values:
                raise ValueError(f"the setting {key!r} is given twice in {text!r}")
            values[key] = assignment[2]
        elif key is None:
            raise ValueError(f"expected setting=value, not {part!r}")
        else:
            values[key] += "," + part
    return {key: value(given) for key, given in values.items()}


def value(text: str) -> Any:
    text = text.strip()
    if len(parts := _split(text)) > 1:
        return [value(part) for part in parts]
    if text.startswith("[") and text.endswith("]"):
        return [value(part) for part in _split(text[1:-1])]
    if nested := NESTED.fullmatch(text):
        return settings(nested["settings"]) | {"name": nested["name"]}
    for parse in (int, float, lambda word: json.loads(word.lower().replace("none", "null"))):
        try:
            return parse(text)
        except ValueError:
            continue
    return text


def listed(text: str) -> Any:
    """A list, with or without its brackets."""
    return value(f"[{text.strip().removeprefix('[').removesuffix(']')}]")


def _split(text: str) -> list[str]:
    """At the commas that are outside all brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "[(") - (character in "])")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part for part in parts if part.strip()]


def _import(module: str, name: str) -> Any:
    import cloudpickle

    file = Path(module)
    sys.path.insert(0, str(file.resolve().parent) if file.suffix == ".py" else "")
    try:
        imported = importlib.import_module(file.stem if file.suffix == ".py" else module)
        found = getattr(imported, name)
    except Exception as error:
        raise ImportError(
            f"cannot load {module}:{name}: {type(error).__name__}: {error}"
        ) from error
    if file.suffix == ".py" and Path(imported.__file__ or "").resolve() != file.resolve():
        raise ImportError(
            f"cannot load {file}: {imported.__file__} has the same name, so rename one"
        )
    if not module.startswith("socialbandit"):
        cloudpickle.register_pickle_by_value(imported)  # workers elsewhere do not have the file
    return found
