"""Tables for terminals, notebooks, papers and spreadsheets."""

import csv
import html
import io
import math
import re
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from socialbandit.display.markup import latex, markdown

CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
NOTE_WIDTH = 96


def printable(text: Any) -> str:
    """The text, with characters that a terminal would obey written as escapes."""
    return CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], str(text))


def number(value: float | None, digits: int = 4) -> str:
    """About `digits` significant digits; a dash for no value."""
    if value is None or math.isnan(value):
        return "-"
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value + 0.0:.{digits}g}"


@dataclass(frozen=True)
class TextTable:
    """Prints as aligned text, and as HTML in a notebook. The first `left` columns are words."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    left: int = 1
    bold: Collection[tuple[int, int]] = ()
    """The row and column of each cell that stands out, where the format can show it."""
    breaks: Collection[int] = ()
    """The rows that start a new group."""

    def __str__(self) -> str:
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for place, column in enumerate(self.columns):
            table.add_column(
                Text(printable(column)), justify="left" if place < self.left else "right"
            )
        for index, row in enumerate(self.rows):
            if index in self.breaks:
                table.add_row()
            table.add_row(*(Text(printable(cell)) for cell in row))
        text = io.StringIO()
        Console(file=text, width=10_000, color_system=None, force_jupyter=False).print(table)
        body = "\n".join(line.rstrip() for line in text.getvalue().splitlines())
        notes = "\n".join(textwrap.fill(printable(note), NOTE_WIDTH) for note in self.notes)
        return "\n\n".join(filter(None, (printable(self.title), body, notes)))

    __repr__ = __str__

    def _cells(self, escape: Callable[[str, bool], str], bold: str) -> list[list[str]]:
        """The heading, then each row. `escape` is told whether the cell is a number."""
        return [
            [
                (bold if (index, place) in self.bold else "%s")
                % escape(printable(cell), index >= 0 and place >= self.left)
                for place, cell in enumerate(row)
            ]
            for index, row in enumerate([self.columns, *self.rows], -1)
        ]

    @property
    def _notes_on_bold(self) -> list[str]:
        return [*self.notes] + ["Bold marks the best, and any that tie with it."] * bool(self.bold)

    def to_latex(self) -> str:
        """A `table`, with the title and notes as its caption. It needs the package booktabs."""
        heading, *rows = self._cells(latex, r"{\bfseries\boldmath %s}")
        sides = "".join("lr"[place >= self.left] for place in range(len(heading)))
        caption = " ".join([self.title + "."] * bool(self.title) + self._notes_on_bold)
        lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{latex(printable(caption))}}}"]
        lines.append(r"\smallskip")
        lines += [rf"\begin{{tabular}}{{{sides}}}", r"\toprule", " & ".join(heading) + r" \\"]
        for index, row in enumerate(rows):
            lines += [r"\midrule"] * (index == 0 or index in self.breaks)
            lines.append(" & ".join(row) + r" \\")
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}"])

    def to_markdown(self) -> str:
        """The title, a table as GitHub reads it, and the notes."""
        heading, *rows = self._cells(lambda text, _: markdown(text), "**%s**")
        sides = [":--" if place < self.left else "--:" for place in range(len(heading))]
        body = "\n".join(f"| {' | '.join(row)} |" for row in (heading, sides, *rows))
        title, *notes = (markdown(printable(each)) for each in (self.title, *self._notes_on_bold))
        return "\n\n".join(filter(None, (title, body, *notes)))

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            sides = ["left"] * self.left + ["right"] * len(cells)
            items = (
                f'<{tag} style="text-align:{side}">{cell}</{tag}>'
                for cell, side in zip(cells, sides, strict=False)
            )
            return f"<tr>{''.join(items)}</tr>"

        heading, *body = self._cells(lambda text, _: html.escape(text), "<strong>%s</strong>")
        rows = "".join(line("td", row) for row in body)
        notes = "".join(f"<p><small>{html.escape(note)}</small></p>" for note in self.notes)
        return (
            f"<table><caption>{html.escape(self.title)}</caption>"
            f"<thead>{line('th', heading)}</thead><tbody>{rows}</tbody></table>{notes}"
        )


class ShownAsTable(ABC):
    """A result that prints as its table, in a terminal and in a notebook."""

    @abstractmethod
    def table(self) -> TextTable: ...

    def __repr__(self) -> str:
        return str(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()


def as_csv(records: Iterable[Mapping[str, Any]]) -> str:
    """CSV in which no text is a formula to a spreadsheet."""

    def safe(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        return ("'" if value.lstrip().startswith(tuple("=+-@")) else "") + printable(value)

    rows = list(records)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(safe, columns))
    writer.writerows([safe(row.get(key)) for key in columns] for row in rows)
    return text.getvalue()
