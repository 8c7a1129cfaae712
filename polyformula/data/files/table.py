"""A file's table as cells: all at once if it is tidy, and otherwise row by row."""

import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from polyformula.data.files import footers
from polyformula.data.files.delimited import (
    large_file_start,
    plain_text,
    text_rows,
    well_formed,
    with_separator,
)
from polyformula.data.files.layout import Row, find_layout
from polyformula.data.files.settings import Reading
from polyformula.data.files.sources import ZIP, FileLike, contents, decoded, source_name
from polyformula.data.files.workbook import sheet_rows
from polyformula.errors import PolyformulaError
from polyformula.text.progress import progress
from polyformula.values.limits import check_size

_MOST_FOOTER_LINES = 20


class Table:
    """A file's layout, and then its cells."""

    def __init__(self, file: FileLike, settings: Reading):
        start = large_file_start(file, settings)
        data: Any = start or contents(file)
        self.path, self.text, self.sheet = file if start else None, "", []
        self.coded: dict[Any, Any] = {}  # each column of text as codes, if it was read at once
        if data[:4] == ZIP:
            rows = sheet_rows(data, settings.sheet, bool(settings.strip_white), unmerges=True)
            settings, first = replace(settings, sep=None), settings.skip or 0
            self.sheet = [x for x in rows if x.line > first and x.line not in settings.skip_lines]
        elif settings.sheet is not None or data[:4] == b"\xd0\xcf\x11\xe0":
            raise PolyformulaError(f"{source_name(file)} is not an .xlsx workbook. Save it as one.")
        else:
            self.text = plain_text(decoded(data, settings.charset), settings.skip)
        check_size(lines := self.text.count("\n"), "The file", unit="lines")
        if settings.sep is None and data[:4] != ZIP:
            settings = with_separator(self.text, settings)
        self.layout = find_layout(self.sheet or text_rows(self.text, settings), settings)
        check_size(lines * self.layout.width, "The file", unit="cells")

    def cells(self, as_text: set[int]) -> pd.DataFrame:
        """Columns of numbers or of text."""
        layout, settings = self.layout, self.layout.settings
        if (frame := self._at_once(self.text, self.path, as_text)) is not None:
            return frame
        text = plain_text(decoded(contents(self.path)), settings.skip) if self.path else self.text
        is_trimmed = settings.drops_rows and settings.sep and text
        if is_trimmed and (frame := self._trimmed(text, as_text)) is not None:
            return frame
        self.coded = {}
        rows = self.sheet or text_rows(text, settings, bool(settings.strip_white))
        body = list(islice(self._body(rows), settings.row_limit))
        frame = pd.DataFrame([x.cells for x in body], columns=range(layout.width), dtype=object)
        if not self._drops_summaries:
            return frame
        frame = footers.without_subtotals(frame, [row.line for row in body], layout.mark)
        return frame.iloc[: footers.rows_of_data(frame, layout.mark)]

    @property
    def _drops_summaries(self) -> bool:
        return self.layout.settings.searches and self.layout.settings.nrows is None

    def _at_once(self, text: str, path: Any, as_text: set[int]) -> pd.DataFrame | None:
        frame = well_formed(text, path, self.layout, as_text) if text else None
        if frame is None or frame.empty or (self.layout.settings.drops_rows and _is_untidy(frame)):
            return None
        self.coded = {k: pd.factorize(x) for k, x in frame.items() if x.dtype.kind not in "if"}
        has_labels = any(footers.subtotal_labels(texts) for _, texts in self.coded.values())
        has_subtotals = has_labels and footers.subtotal_rows(frame, self.layout.mark)[0]
        return None if self._drops_summaries and has_subtotals else frame

    def _trimmed(self, text: str, as_text: set[int]) -> pd.DataFrame | None:
        """At once, for a table that is tidy but for rows of bare separators and a footer."""
        layout, settings = self.layout, self.layout.settings
        text, emptied = re.subn(rf"\n[{re.escape(settings.sep or '')} \t]+(?=\n|\Z)", "\n", text)
        above, *lines = text.rstrip("\n").rsplit("\n", _MOST_FOOTER_LINES)
        footer: list[list[str]] = []
        # The layout must not have taken a footer for data.
        count = above.count("\n")
        has_footer = settings.nrows is None and all(x.line <= count for x in layout.rows)
        while lines and has_footer and '"' not in re.sub('"[^"]*"', "", lines[-1]):
            rows = [row.cells for row in text_rows(lines[-1], settings, bool(settings.strip_white))]
            if not all(footers.may_be_footer(row) and len(row) <= layout.width for row in rows):
                break
            footer[:0], _ = [row + [""] * (layout.width - len(row)) for row in rows], lines.pop()
        if not (emptied or footer) or (footer and not settings.fill):
            return None
        frame = self._at_once("\n".join([above, *lines]), None, as_text)
        if frame is None or (emptied and '"' in text and _has_line_breaks(frame)):
            return None
        if not footer:
            return frame
        cells = pd.concat([frame.astype(object), pd.DataFrame(footer, dtype=object)])
        return frame if footers.rows_of_data(cells, layout.mark, len(frame)) == len(frame) else None

    def _body(self, rows: Iterable[Row]) -> Iterator[Row]:
        header, width, settings = self.layout.header, self.layout.width, self.layout.settings
        above = header.line if header else 0
        for line, cells in progress(rows, "Reading"):
            if line <= above or (settings.drops_rows and not "".join(cells).strip()):
                continue
            is_short = len(cells) < width and not settings.fill
            if is_short or "".join(cells[width:]).strip():
                advice = "use fill=True" if is_short else "skip= for lines above the header"
                raise PolyformulaError(
                    f"Line {line} has {len(cells)} cells, but the table has {width} columns. Put "
                    f"a cell that holds the separator in quotes, give the right sep=, or {advice}."
                )
            yield Row(line, cells[:width] + [""] * (width - len(cells)))


def _has_line_breaks(frame: pd.DataFrame) -> bool:
    return any(x.str.contains("\n").any() for _, x in frame.items() if x.dtype.kind not in "if")


def _is_untidy(frame: pd.DataFrame) -> bool:
    """Whether it may have empty rows or a footer."""
    is_empty = np.ones(len(frame), bool)
    for _, column in sorted(frame.items(), key=lambda item: item[1].dtype.kind not in "if"):
        if is_empty.any():
            is_blank = column.isna() if column.dtype.kind in "if" else column.str.strip() == ""
            is_empty &= is_blank.to_numpy(bool)
    return bool(is_empty.any()) or footers.may_be_footer([x.iat[-1] for _, x in frame.items()])


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # to let go of what filled it
        raise PolyformulaError("There is not enough memory to read the file.") from None
