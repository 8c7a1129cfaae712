"""Find the table among a file's first rows. A first line that names the columns is the header."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from polyformula.data.files.numerals import decimal_marks, is_number, respelt
from polyformula.data.files.settings import Reading
from polyformula.data.stray_cells import MISSING_MARK
from polyformula.errors import PolyformulaError, departs_from_r, warn

_YEAR = re.compile(r"(?:19|20)\d\d")


class Row(NamedTuple):
    line: int  # where it ends, from 1
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    def at(self, places: Sequence[int]) -> list[str]:
        return [self.cells[place] if place < len(self.cells) else "" for place in places]


@dataclass(frozen=True)
class Layout:
    header: Row | None
    rows: list[Row]  # the first rows of data
    settings: Reading
    has_title: bool = False

    @cached_property
    def has_labels(self) -> bool:
        """R writes no name for a first column of row labels."""
        named = len(self.header.cells) if self.header else -2
        widths = {len(row.cells) for row in self.rows if row.filled}
        is_wider = widths == {named + 1}
        is_filled = is_wider and any(row.cells[-1] for row in self.rows)
        if is_wider and not is_filled:
            departs_from_r("Each row ends in a separator, for which R shifts the columns by one.")
        return is_wider and is_filled

    @cached_property
    def width(self) -> int:
        """Of the table, whose rows may run on with empty cells."""
        if self.header:
            return len(self.header.cells) + self.has_labels
        return max(len(self.settings.col_names or ()), *(len(row.cells) for row in self.rows), 1)

    @cached_property
    def samples(self) -> list[list[str]]:
        """Each column's first cells that are not missing."""
        columns = zip(*(row.at(range(self.width)) for row in [Row(0, []), *self.rows]))
        return [[cell for cell in column if cell not in self.settings.absent] for column in columns]

    @cached_property
    def shown_marks(self) -> str:
        """The decimal marks that some column proves. Between commas, a comma proves nothing."""
        shown = {decimal_marks(sample) for sample in self.samples}
        return "".join(mark for mark in ".," if mark in shown and mark != self.settings.sep)

    @property
    def is_sheet(self) -> bool:
        return self.settings.sep is None

    @property
    def mark(self) -> str:
        return self.settings.stated_mark or self.shown_marks[:1] or "."


def find_layout(source: Iterable[Row], settings: Reading, count: int = 200) -> Layout:
    rows = list(islice((row for row in source if row.filled or not settings.drops_rows), count))
    if not rows:
        after = f" after line {settings.skip}" if settings.skip else ""
        raise PolyformulaError(f"The file is empty{after}.")
    is_short = len(rows[0].cells) + 1 == max(len(row.cells) for row in rows[:5])
    limit = settings.row_limit or None
    if not (is_short if settings.header is None else settings.header):
        return Layout(None, rows[:limit], settings)
    place = _header_place(rows) if settings.searches and settings.skip is None else 0
    return Layout(rows[place], rows[place + 1 :][:limit], settings, place > 0)


def numeric_columns(rows: list[Row]) -> list[int]:
    """The columns that are mostly numbers, judged on later rows, which no title is among."""
    later = rows[len(rows) // 2 :][-20:]
    places = range(max((len(row.cells) for row in later), default=0))
    columns = (list(filter(None, column)) for column in zip(*(row.at(places) for row in later)))
    return [k for k, column in enumerate(columns) if 2 * sum(map(is_number, column)) > len(column)]


def _header_place(rows: list[Row]) -> int:
    """The first row with a word over each column of numbers, if all above it are emptier."""
    numeric, fullest = numeric_columns(rows), rows[0].filled
    named = [place for place in numeric if place] or numeric  # row labels need no name
    if fullest > 1 and all(rows[0].at(named or range(1, len(rows[-1].cells)))):
        return 0
    for place, (above, row) in enumerate(pairwise(rows[:30]), 1):
        has_gap = row.line - "".join(row.cells).count("\n") > above.line + 1
        is_apart = has_gap or (above.filled == 1 and above.cells[0].startswith("#"))
        has_words = all(_is_word(x) or (is_apart and _YEAR.fullmatch(x)) for x in row.at(named))
        if row.filled > fullest and has_words and (named or is_apart):
            return place
        fullest = max(fullest, row.filled)
    return 0


def _is_word(cell: str) -> bool:
    return bool(re.match(r"\W*(?:[^\W\d]|%)", cell)) and not MISSING_MARK.fullmatch(cell)


def check_header(layout: Layout, header: Row) -> None:
    """Warn if the header looks like data, or the first row like a header."""
    numeric, confirm = numeric_columns(layout.rows), f"use skip={header.line - 1}."
    names = header.at(numeric)
    if names and all(map(is_number, names)) and not all(map(_YEAR.fullmatch, names)):
        values = list(map(float, respelt(names, layout.mark)))
        if not (1 < len(names) < layout.width and values == sorted(set(values))):  # such as doses
            warn(
                f"Line {header.line} names the columns, but it holds numbers ({names[0]!r}). If "
                f"the file has no header, use header=False. If this is it, {confirm}"
            )
    elif len(numeric) > 1 and all(_is_word(x) or x == "-" for x in layout.rows[0].at(numeric)):
        line = layout.rows[0].line
        warn(
            f"Line {line} holds text where the rows after it hold numbers. If it is a row of "
            f"units, use skip_lines=[{line}]. If it is the real header, use skip={line - 1}. If "
            f"it is data, {confirm}"
        )
