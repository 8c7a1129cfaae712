"""From a file to a frame: its cells, their names and types, and the rows' labels."""

import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_value
from polyformula.data.files.columns import CLASSES, converted
from polyformula.data.files.delimited import (
    large_file_start,
    plain_text,
    text_rows,
    well_formed,
    with_separator,
)
from polyformula.data.files.footers import may_be_footer, rows_of_data
from polyformula.data.files.layout import Layout, Row, check_header, find_layout
from polyformula.data.files.numerals import decimal_marks, is_number, two_ways
from polyformula.data.files.settings import Reading
from polyformula.data.files.sources import ZIP, FileLike, contents, decoded, source_name
from polyformula.data.files.workbook import sheet_rows
from polyformula.errors import PolyformulaError, suggestion, warn
from polyformula.text.progress import progress
from polyformula.values.coercion import as_vector, strings_of
from polyformula.values.from_python import column_of
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import Factor, names_of, numbers
from polyformula.values.labels import (
    labels_of,
    row_labels_from,
    rows_from_one,
    syntactic_name,
    unique_names,
)
from polyformula.values.limits import check_size
from polyformula.values.to_python import new_frame

_MOST_FOOTER_LINES = 20


class Table:
    """A file's layout, and then its cells."""

    def __init__(self, file: FileLike, settings: Reading):
        start = large_file_start(file, settings)
        data: Any = start or contents(file)
        self.path, self.text, self.sheet = file if start else None, "", []
        if data[:4] == ZIP:
            rows = sheet_rows(data, settings.sheet, bool(settings.strip_white))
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
        rows = self.sheet or text_rows(text, settings, bool(settings.strip_white))
        body = list(islice(self._body(rows), settings.row_limit))
        frame = pd.DataFrame(body, columns=range(layout.width), dtype=object)
        has_footer = settings.searches and settings.nrows is None
        return frame.iloc[: rows_of_data(frame, layout.mark)] if has_footer else frame

    def _at_once(self, text: str, path: Any, as_text: set[int]) -> pd.DataFrame | None:
        frame = well_formed(text, path, self.layout, as_text) if text else None
        if frame is None or frame.empty or (self.layout.settings.drops_rows and _is_untidy(frame)):
            return None
        return frame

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
            if not all(may_be_footer(row) and len(row) <= layout.width for row in rows):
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
        return frame if rows_of_data(cells, layout.mark, len(frame)) == len(frame) else None

    def _body(self, rows: Iterable[Row]) -> Iterator[list[str]]:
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
            yield cells[:width] + [""] * (width - len(cells))


def _has_line_breaks(frame: pd.DataFrame) -> bool:
    return any(x.str.contains("\n").any() for _, x in frame.items() if x.dtype.kind not in "if")


def _is_untidy(frame: pd.DataFrame) -> bool:
    """Whether it may have empty rows or a footer."""
    empty = np.arange(len(frame))
    for _, column in sorted(frame.items(), key=lambda item: item[1].dtype.kind not in "if"):
        left = column.iloc[empty] if len(empty) < len(frame) else column
        is_blank = left.isna() if left.dtype.kind in "if" else left.str.strip() == ""
        empty = empty[is_blank.to_numpy(bool)]
    return len(empty) > 0 or may_be_footer(frame.iloc[-1].tolist())


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)  # to let go of what filled it
        raise PolyformulaError("There is not enough memory to read the file.") from None


def read_frame(file: FileLike, settings: Reading) -> pd.DataFrame:
    with within_memory():  # as a decorator, it would be blamed for the warnings
        return _read_frame(file, settings)


def _read_frame(file: FileLike, settings: Reading) -> pd.DataFrame:
    table = Table(file, settings)
    layout, names = table.layout, _names(table.layout)
    classes = _classes(names, settings.colClasses)
    if settings.date_format and not {"Date", "POSIXct"} & set(classes):
        raise PolyformulaError('date_format is for columns such as colClasses={"day": "Date"}.')
    if layout.has_labels:
        classes[0] = "character"
    cells = table.cells({place for place, wanted in enumerate(classes) if wanted})
    cells.index = rows_from_one(len(cells))
    if settings.searches:
        _check_doubts(names, classes, layout, settings)
    if layout.header and (layout.has_title or table.sheet):  # the margins of a page are no columns
        blank = [k for k, name in enumerate(layout.header.cells) if not name]
        margins = [k for k in blank if (cells[k].isna() | (cells[k] == "")).all()]
        classes = ["NULL" if k in margins else wanted for k, wanted in enumerate(classes)]
    factors = _factor_places(names, settings)
    columns = {
        place: converted(names[place], cells[place], wanted, layout, place in factors)
        for place, wanted in enumerate(classes)
        if wanted != "NULL"
    }
    frame = new_frame([names[k] for k in columns], columns.values(), cells.index)
    if settings.row_names is ...:
        return _with_labels(frame, 1) if layout.has_labels else frame
    return frame if settings.row_names is None else _with_labels(frame, settings.row_names)


def _check_doubts(names: list[str], classes: list[Any], layout: Layout, given: Reading) -> None:
    sep, labels = layout.settings.sep, layout.samples[0]
    if layout.header and given.skip is None:
        check_header(layout, layout.header)
    if sep == ";" != given.sep and not (given.stated_mark or layout.shown_marks):
        for name, wanted, sample in zip(names, classes, layout.samples):
            if not wanted and "." in "".join(sample) and decimal_marks(sample) == ".,":
                warn(two_ways(name, max(sample, key=lambda x: "." in x), "has decimal points"))
    if layout.has_labels and given.row_names is ... and sep == "," and all(map(is_number, labels)):
        warn(
            "The header has one cell fewer than the rows, so the first column is taken as row "
            'labels. Use row_names=1 to confirm this, or sep=";" if the commas are decimal marks.'
        )


def _names(layout: Layout) -> list[str]:
    settings, count = layout.settings, layout.width - layout.has_labels
    names = layout.header.cells if layout.header else [f"V{k + 1}" for k in range(count)]
    names = list(names if settings.col_names is None else settings.col_names)
    if len(names) != count or None in names:
        raise PolyformulaError(f"col_names has {len(names)} names for {count} columns.")
    names = ["row.names"] * layout.has_labels + [x.strip() if layout.is_sheet else x for x in names]
    if settings.check_names:
        made = list(map(syntactic_name, names))
        # Names that were valid as they stood have the first claim.
        order = sorted(range(len(names)), key=lambda place: made[place] != names[place])
        for place, name in zip(order, unique_names([made[k] for k in order])):
            names[place] = name
    return names


def _classes(names: list[str], given: Any) -> list[str | None]:
    value = as_value(given, "colClasses")
    classes, keys = strings_of(value), names_of(value)
    for wanted in set(classes) - {None, "NULL", *CLASSES}:
        raise PolyformulaError(f"colClasses takes {', '.join(CLASSES)}; not {wanted!r}.")
    if keys is not None:
        by_place = dict(zip((place_of(x, names, "colClasses") for x in labels_of(keys)), classes))
        return list(map(by_place.get, range(len(names))))
    if len(classes) > len(names):
        raise PolyformulaError(f"colClasses has {len(classes)} entries for {len(names)} columns.")
    return list(islice(cycle(classes or [None]), len(names)))


def place_of(name: str, names: list[str], argument: str) -> int:
    if name not in names:
        raise PolyformulaError(
            f"{argument} names '{name}', which is not a column.{suggestion(name, names)}"
        )
    return names.index(name)


def _factor_places(names: list[str], settings: Reading) -> set[int]:
    kept = not settings.stringsAsFactors if settings.as_is is None else settings.as_is
    places = positions_within(as_value(kept, "as_is"), len(names), pd.Index(names), "column")
    return set(range(len(names))) - set(np.arange(len(names))[places].tolist())


def _with_labels(frame: pd.DataFrame, row_names: Any) -> pd.DataFrame:
    value, names = as_vector(as_value(row_names, "row_names")), list(frame.columns)
    labels = strings_of(value)
    if len(labels) == 1:
        is_name = isinstance(value, Factor)
        place = place_of(labels[0], names, "row_names") if is_name else numbers(value)[0] - 1
        if place not in range(len(names)):
            raise PolyformulaError(f"row_names counts the columns from 1 to {len(names)}.")
        labels = strings_of(column_of(frame, int(place)))
        frame = frame.loc[:, np.arange(len(names)) != place].copy()
    return frame.set_axis(row_index(labels, len(frame)))


def row_index(labels: list[Any], count: int) -> pd.Index:
    """Row names as an index, of integers if that is what they spell."""
    if all(re.fullmatch("0|[1-9][0-9]{0,17}", label or "") for label in labels):
        labels = list(map(int, labels))
    is_count = labels == list(range(1, count + 1))
    return rows_from_one(count) if is_count else row_labels_from(labels, count)
