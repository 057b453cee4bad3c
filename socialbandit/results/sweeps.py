"""Regret at the horizon against one swept setting, or as a heat map over two."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from socialbandit import checks
from socialbandit.display import drawing, line_style, literal, number
from socialbandit.display.figures import TooCrowdedError, keep_visible
from socialbandit.files import PathLike
from socialbandit.results.panels import legend
from socialbandit.results.record import Record
from socialbandit.results.statistics import Estimate
from socialbandit.results.summary import kind_name
from socialbandit.settings import shortened, spell

MOST_LINES, MOST_MAPS, MOST_TICKS = 32, 12, 12


def swept_settings(records: Sequence[Record]) -> list[str]:
    """The settings that take more than one value, in the order in which they were given."""
    values: dict[str, set[str]] = {}
    for record in records:
        for setting, value in record.about.swept.items():
            values.setdefault(setting, set()).add(repr(value))
    return [setting for setting in values if len(values[setting]) > 1]


def plot(
    records: Sequence[Record], settings: Sequence[str], path: PathLike | None, kind: str | None
) -> Any:
    swept = swept_settings(records)
    if not swept:
        raise ValueError("this result has no sweep: use plot")
    if not settings:
        together = [s for s in swept if any({s, swept[0]} <= r.about.swept.keys() for r in records)]
        settings = together[:2]
    for setting in settings:
        checks.one_of("swept setting", setting, swept)
    series: dict[str, list[Record]] = {}
    for record in records:
        others = {key: value for key, value in record.about.swept.items() if key not in settings}
        if len(settings) == 1 or all(setting in record.about.swept for setting in settings):
            series.setdefault(spell(others | {"name": record.about.family}), []).append(record)
    if not series:
        raise ValueError(f"nothing is swept over both {' and '.join(settings)}")
    if len(series) > (MOST_LINES if len(settings) == 1 else MOST_MAPS):
        raise TooCrowdedError("too many curves for one plot: use select first")
    kinds = {record.kind(kind) for record in records}
    kind = kinds.pop() if len(kinds) == 1 else "dynamic"
    if len(settings) == 1:
        with drawing(path, (8.2, max(4.2, 0.25 * len(series)))) as figure:
            _lines(figure.subplots(), series, settings[0], kind)
        return figure
    with drawing(path, (7, 4.2 * len(series))) as figure:
        for axes, title in zip(
            figure.subplots(len(series), squeeze=False)[:, 0], series, strict=True
        ):
            _heat_map(axes, series[title], settings, kind)
            axes.set_title(literal(title))
    return figure


def _values(records: Sequence[Record], setting: str) -> list[Any]:
    found = {
        repr(r.about.swept[setting]): r.about.swept[setting]
        for r in records
        if setting in r.about.swept
    }
    return sorted(found.values()) if _are_numbers(found.values()) else list(found.values())


def _are_numbers(values: Any) -> bool:
    return all(type(value) in (int, float) for value in values)


def _name_ticks(axis: Any, values: list[Any]) -> None:
    step = -(-len(values) // MOST_TICKS)
    names = [textwrap.fill(literal(spell(value)), 16) for value in shortened(values)]
    axis.set_ticks(range(len(values))[::step], names[::step])


def _lines(axes: Any, series: dict[str, list[Record]], setting: str, kind: str) -> None:
    values = _values([record for records in series.values() for record in records], setting)
    numeric, lines = _are_numbers(values), []
    for index, (label, records) in enumerate(series.items()):
        style = line_style(index) | {"label": textwrap.fill(literal(label), 40)}
        estimates = np.array([Estimate.of(record.series(kind).finals) for record in records])
        if setting not in records[0].about.swept:  # the same at every value
            axes.axhline(estimates[0, 0], **style | {"linestyle": "--"})
            if np.isfinite(estimates).all():
                axes.axhspan(*estimates[0, 1:], color=style["color"], alpha=0.2, lw=0)
            continue
        own = [record.about.swept[setting] for record in records]
        x = np.array(own if numeric else [values.index(value) for value in own])
        mean, low, _ = estimates[np.argsort(x)].T
        look = {"marker": "o", "markersize": 4, "capsize": 2} | style
        lines.append(axes.errorbar(np.sort(x), mean, mean - low, **look)[0])
    if not numeric:
        _name_ticks(axes.xaxis, values)
    elif values[0] > 0 and values[-1] >= 30 * values[0] and np.median(values) < values[-1] / 3:
        axes.set_xscale("log")
    keep_visible(axes, lines)
    axes.set(xlabel=literal(setting), ylabel=f"{kind_name(kind)} at the horizon")
    legend(axes)


def _heat_map(axes: Any, records: list[Record], settings: Sequence[str], kind: str) -> None:
    columns, rows = (_values(records, setting) for setting in settings)
    grid = np.full((len(rows), len(columns)), np.nan)
    for record in records:
        x, y = (record.about.swept[setting] for setting in settings)
        grid[rows.index(y), columns.index(x)] = record.series(kind).finals.mean()
    image = axes.imshow(grid, origin="lower", aspect="auto", cmap="viridis")
    axes.figure.colorbar(image, label=f"mean {kind_name(kind)} at the horizon")
    if max(grid.shape) <= MOST_TICKS:
        for (y, x), value in np.ndenumerate(grid):
            ink = "black" if image.norm(value) > 0.6 else "white"
            axes.text(x, y, number(value, 3), ha="center", va="center", color=ink, fontsize=8)
    _name_ticks(axes.xaxis, columns)
    _name_ticks(axes.yaxis, rows)
    axes.set(xlabel=literal(settings[0]), ylabel=literal(settings[1]))
    axes.grid(False)
