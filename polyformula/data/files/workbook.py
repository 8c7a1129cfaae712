"""A sheet of an .xlsx workbook as cells of text, each of which remembers its type."""

import datetime
import io
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import Any

from polyformula.data.files.layout import Row
from polyformula.data.files.sources import import_extra
from polyformula.errors import PolyformulaError, warn
from polyformula.values.limits import check_size

MAX_CELLS = 20_000_000
_MERGED_DOWN = re.compile(r'<(?:\w+:)?mergeCell ref="([A-Z]+)(\d+):\1(\d+)"')


class TextCell(str):
    """A cell stored as text, even if it looks like a number."""


class DateCell(str):
    """A cell stored as a date or a time."""


def sheet_rows(data: bytes, sheet: Any, strip: bool = False, unmerges: bool = False) -> list[Row]:
    """The rows that hold anything, all of one length. By default, those of the first table.

    If it `unmerges`, a cell below the header that is merged down stands in each of its rows.
    """
    # Not through pandas, which turns an error such as #DIV/0! into a missing value unannounced.
    openpyxl = import_extra("openpyxl", "excel")
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            rows = list(_filled_rows(chosen := _chosen(book.worksheets, sheet), strip))
            merged = _merged_down(chosen) if unmerges else []
    except (PolyformulaError, Warning):
        raise
    except Exception as error:  # A damaged workbook fails anywhere in the ZIP or XML readers.
        raise PolyformulaError(
            f"The file is damaged, or is not an .xlsx workbook ({error}). "
            "Save it again as .xlsx or .csv."
        ) from error
    places = range(max((len(row.cells) for row in rows), default=0))
    rows, lines = [Row(row.line, row.at(places)) for row in rows], [row.line for row in rows]
    header = next((row.line for row in rows if row.filled > 1), 0)
    for column, top, bottom in (each for each in merged if each[1] > header):
        block = rows[bisect_left(lines, top) : bisect_right(lines, bottom)]
        for row in (x for x in block if block[0].line == top and column in places):
            row.cells[column] = block[0].cells[column]
    return rows


def _merged_down(sheet: Any) -> list[tuple[int, int, int]]:
    """The column from 0, and the first and last line. A read-only sheet keeps no list of them."""
    from openpyxl.utils import column_index_from_string

    with sheet._get_source() as source:
        found = _MERGED_DOWN.findall(source.read().decode())
    return [(column_index_from_string(x) - 1, int(top), int(bottom)) for x, top, bottom in found]


def _chosen(sheets: list[Any], wanted: Any) -> Any:
    for number, sheet in enumerate(sheets, 1):
        if wanted in (number, sheet.title):
            return sheet
    if wanted is not None:
        names = ", ".join(repr(sheet.title) for sheet in sheets)
        raise PolyformulaError(f"There is no sheet {wanted!r}. Counting from 1, they are {names}.")
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    starts = {sheet: list(islice(_filled_rows(sheet), 20)) for sheet in visible}
    tables = [x for x, rows in starts.items() if sum(row.filled > 1 for row in rows) > 2]
    if len(tables) > 1:
        warn(
            f"The workbook has tables on {len(tables)} sheets, and the first was read. Use "
            f'sheet="{tables[0].title}" to confirm this, or name another.'
        )
    return tables[0] if tables else max(starts, key=lambda sheet: len(starts[sheet]))


def _filled_rows(sheet: Any, strip: bool = False) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs store a wrong size.
    width, visited = 1, 0
    for line, values in enumerate(sheet.values, 1):
        visited += len(values) or 1
        if values.count(None) < len(values):
            last = next(k for k in range(len(values), 0, -1) if values[k - 1] is not None)
            width = max(width, last)
            visited = max(visited, line * width)
            yield Row(line, [_text(value, strip) for value in values[:last]])
        check_size(visited, f"Sheet '{sheet.title}', from A1 to its last cell,", MAX_CELLS, "cells")


def _text(value: object, strip: bool) -> str:
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if isinstance(value, int | float):
        return repr(value).removesuffix(".0")
    kind = DateCell if isinstance(value, datetime.date) else TextCell
    return kind(str(value).strip(" \t") if strip else value)
