"""stargazer's layout of text: centred cells, of which some span several columns."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Any

import numpy as np
import pandas as pd

from polyformula.interop.tables.paper_table import Format, PaperTable
from polyformula.interop.tables.sheet import Cell, Sheet, Stars
from polyformula.text.numbers import format_number, round_decimals
from polyformula.text.strings import display_width, escaped

NEGLIGIBLE = 1.5e-8
_MARKUP = re.compile(r"[$^]")  # stargazer makes its text from LaTeX


@dataclass(frozen=True)
class TableRow:
    cells: Sequence[Any]
    spans: Sequence[int] = ()  # the columns that each cell takes; by default one
    side: str = "^"  # of the cells after the first

    def places(self) -> list[slice]:
        ends = list(accumulate(self.spans or [1] * len(self.cells)))
        return list(map(slice, [0, *ends], ends))

    def spread(self) -> list[Any]:
        return [x for x, k in zip(self.cells, self.places()) for _ in range(k.start, k.stop)]


def runs(values: Sequence[Any]) -> TableRow:
    """After a blank stub, a cell for each run of equal values."""
    cells, spans = zip(("", 1), *((x, len(list(run))) for x, run in groupby(values)))
    return TableRow(cells, spans)


def starred_number(x: float, decimals: int, extra: int) -> str:
    """With commas, at most 7 digits, and up to `extra` more decimals if it would round to 0."""
    if not math.isfinite(x):
        return ""
    for places in range(decimals, decimals + extra + 1):
        if (size := round_decimals([abs(x)], places)[0]) or abs(x) < NEGLIGIBLE:
            break
    return "-" * bool(x < 0) + f"{float(f'{size:.7g}') if size < 1e7 else round(size):,.{places}f}"


@dataclass(frozen=True, repr=False, eq=False)
class StarredTable(PaperTable):
    title: str
    label: str
    head: Sequence[TableRow]
    sections: Sequence[Sequence[TableRow]]
    notes: Sequence[str]
    stars: Stars = ()
    caption: str = ""  # over the models
    models: int = 0

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([list(map(_text, row.cells)) for rows in self.sections for row in rows])

    def sheet(self) -> Sheet:
        head = [row.spread() for row in self.head] or [[""] * (self.models + 1)]
        body = [[row.cells for row in rows if any(row.cells)] for rows in self.sections]
        notes = [self.caption] * (self.caption not in ("", "Dependent variable:")) + [*self.notes]
        return Sheet(head[0], [head[1:], *body], self.title, self.label, notes, self.stars[::-1])

    def formatted(self, format: Format) -> str:
        return self.render() if format == "text" else super().formatted(format)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        """Among the rows, a string is a rule of that character."""
        rows: list[TableRow | str] = ["="]
        if self.caption:
            rows += [TableRow(["", self.caption], [1, self.models]), " -"]
        rows += [*self.head, "-", *self.sections[0]]
        if self.models:
            below = self.sections[1]
            legend = "; ".join(f"{mark}p<{format_number(limit)}" for limit, mark in self.stars)
            notes = zip(["Note:", *[""] * len(self.notes)], [*filter(None, [legend]), *self.notes])
            rows += ["-" if below else "=", *below, "="]
            rows += [TableRow(x, [1, self.models], ">") for x in notes]
        else:
            count = len(self.head[0].cells)
            rows += ["-", *(TableRow([note], [count]) for note in self.notes)]
        filled = [row for row in rows if isinstance(row, TableRow)]
        cells = [x for row in filled for x in zip(row.places(), row.cells)]
        widths = np.zeros(max(place.stop for place, _ in cells), int)
        for place, cell in sorted(cells, key=lambda x: x[0].stop - x[0].start > 1):
            for turn in range(display_width(_text(cell)) - widths[place].sum()):
                widths[place][turn % len(widths[place])] += 1
        lines = ["", *[_text(self.title)] * bool(self.title), *(_line(row, widths) for row in rows)]
        return "\n".join(lines) + "\n"


def _text(cell: Cell) -> str:
    return escaped(_MARKUP.sub("", cell)) if isinstance(cell, str) else cell.text + cell.stars


def _line(row: TableRow | str, widths: np.ndarray) -> str:
    if isinstance(row, str):
        indent = " " * (widths[0] + 1) * (len(row) - 1)
        return indent.ljust(widths.sum() + len(widths) - 1, row[-1])
    texts = []
    for place, cell in zip(row.places(), map(_text, row.cells)):
        spare = widths[place].sum() + len(widths[place]) - 1 - display_width(cell)
        before = 0 if not place.start else spare if row.side == ">" else spare // 2
        texts.append(" " * before + cell + " " * (spare - before))
    return " ".join(texts)
