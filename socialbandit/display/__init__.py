"""Tables and figures in one style. Users' text stays text in all of them."""

from socialbandit.display.figures import PALETTE, drawing, line_style, literal
from socialbandit.display.tables import ShownAsTable, TextTable, as_csv, number, printable

__all__ = [
    "PALETTE",
    "ShownAsTable",
    "TextTable",
    "as_csv",
    "drawing",
    "line_style",
    "literal",
    "number",
    "printable",
]
