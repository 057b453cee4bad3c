"""Choose each swept family's best setting from runs that its score will not use."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from socialbandit.harness.entries import Entry
from socialbandit.results import Result


def winners(tried: Result, entries: Sequence[Entry]) -> list[Entry]:
    """Those of the entries that are not swept, or that did best in their family on their problem.

    The entries with settings to be `tuned` are those of `tried`, in its order. Of equals, the first
    wins.
    """
    swept = [place for place, entry in enumerate(entries) if entry.tuned]
    best: dict[tuple[str, str], tuple[float, int]] = {}
    sizes = Counter[tuple[str, str]]()
    for place, record in zip(swept, tried.records, strict=True):
        family = (record.about.problem_key, record.about.family)
        own = (record.costs().mean(), place)
        best[family] = min(best.get(family, own), own)
        sizes[family] += 1
    how = {
        place: {"among": sizes[family], "runs": tried.runs, "seed": tried.seed}
        for family, (_, place) in best.items()
    }
    return [
        dataclasses.replace(entry, tuned=entry.tuned and entry.tuned | how[place])
        for place, entry in enumerate(entries)
        if place in how or not entry.tuned
    ]
