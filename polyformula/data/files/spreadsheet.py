"""The cells of an .xlsx workbook as text, so that it is read as a text file is."""

import datetime
import io
import re
import warnings
from typing import Any

import numpy as np

from polyformula.data.files.grid import Grid
from polyformula.data.files.sources import Source, contents, import_extra, source_name
from polyformula.errors import PolyformulaError, warn


def sheet_grid(file: Source, skip: int) -> Grid:
    """The first sheet that holds a table, after its first `skip` rows."""
    sheets = _sheets(file)
    tables = [name for name, rows in sheets.items() if _is_table(rows)]
    name = tables[0] if tables else max(sheets, key=lambda name: len(sheets[name]))
    if len(tables) > 1:
        warn(
            f"The workbook has tables on {len(tables)} sheets; '{name}' was read. To read another, "
            "move it to the front or save it as CSV."
        )
    rows = sheets[name][skip:]
    cells = np.full((len(rows), max(map(len, rows), default=0)), "", object)
    for place, row in enumerate(rows):
        cells[place, : len(row)] = [_text(value) for value in row]
    return Grid(cells, np.arange(len(rows)) + skip + 1)


def _sheets(file: Source) -> dict[str, list[tuple[Any, ...]]]:
    # Not through pandas, which turns an error such as #DIV/0! into a missing value unannounced.
    openpyxl = import_extra("openpyxl", "excel")
    data = io.BytesIO(contents(file))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
            book = openpyxl.load_workbook(data, read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # Some programs store a wrong size.
            return {sheet.title: list(sheet.values) for sheet in visible} or {"": []}
    except Exception as error:  # A damaged workbook fails anywhere in the ZIP or XML readers.
        raise PolyformulaError(
            f"{source_name(file)} is empty, damaged or not an .xlsx workbook ({error}). "
            "Save it again as .xlsx or .csv."
        ) from error


def _is_table(rows: list[tuple[Any, ...]]) -> bool:
    """Whether the sheet has more than notes: several rows of several cells."""
    return sum(len(row) - row.count(None) > 1 for row in rows) > 2


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # A fourth decimal shows that 1.234 is not a thousand and more.
        return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(value).removesuffix(".0"))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds")
    return str(value)
