"""R's read.csv, and one way in to every kind of data file."""

import os
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import pandas as pd

from polyformula.data.files.columns import Conversion
from polyformula.data.files.delimited import split_text
from polyformula.data.files.r_data import load, readRDS
from polyformula.data.files.sources import Source, contents
from polyformula.data.files.spreadsheet import sheet_grid
from polyformula.data.files.table import Layout, frame_from
from polyformula.errors import PolyformulaError, refuse_unknown

__all__ = ["read_csv"]


def read_csv(
    file: Source,
    header: bool = True,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    *,
    comment_char: str = "",
    row_names: int | str | Sequence[Any] | None = None,
    col_names: Sequence[str] | None = None,
    na_strings: str | Sequence[str] = "NA",
    colClasses: str | Sequence[str | None] | dict[str, str] | None = None,
    nrows: int | None = None,
    skip: int | None = None,
    check_names: bool = True,
    stringsAsFactors: bool = False,
    fileEncoding: str | None = None,
    encoding: str | None = None,
    thousands: str | None = None,
    date_format: str | None = None,
    skip_lines: Sequence[int] = (),
    **unknown: Any,
) -> pd.DataFrame:
    """Read a table from a path, a URL or an open file, as R's read.csv does.

    Column names are made as R makes them, rows are labelled from 1, and only `na_strings` and
    empty numbers are missing. Left as None, `sep`, `dec` and `skip` are found from the file, and
    rows of totals or notes below the data are left out unless `nrows` is given. Where the file is
    ambiguous, the message names the argument that settles it. `sep=""` splits at white space.

    Beyond R's arguments: `thousands` is the mark that groups digits, `date_format` the spelling
    of dates, and `skip_lines` lists lines to leave out, counted from 1. A path that ends in .xlsx
    is read from the workbook's first table.

    >>> import io
    >>> read_csv(io.StringIO("Trial 3\\n\\nSepal Length;Group\\n5,1;None\\n4,9;low\\n"))
       Sepal.Length Group
    1           5.1  None
    2           4.9   low
    """
    refuse_unknown(unknown, read_csv)
    if header not in (True, False):
        raise PolyformulaError("header is True or False. For lines above the header, use skip=.")
    for name, mark in {"sep": sep, "quote": quote, "comment_char": comment_char}.items():
        if mark is not None and not _is_mark(mark):
            raise PolyformulaError(f'{name} must be one ASCII character or "", not {mark!r}.')
    if dec not in (None, ".", ",") or thousands not in (None, ".", ",", " ", "'"):
        raise PolyformulaError('dec is "." or ",". thousands is one of those, " " or "\'".')
    if dec is not None and dec == thousands:
        raise PolyformulaError("dec and thousands must differ.")
    skip = _row_count("skip", skip)
    nrows = None if nrows == -1 else _row_count("nrows", nrows)
    marks = tuple(str(mark).strip() for mark in _listed(na_strings))

    if _suffix(file) == ".xlsx":
        grid, marks = sheet_grid(file, skip or 0), (*marks, "")
    else:
        text = contents(file, (fileEncoding or encoding or "utf-8-sig").replace("-BOM", "-sig"))
        grid = split_text(text, sep, quote, comment_char, skip or 0)
    lines = [_row_count("skip_lines", line) or 0 for line in _listed(skip_lines)]
    return frame_from(
        grid,
        Layout(bool(header), row_names, col_names, nrows, skip, lines, check_names),
        Conversion(dec, thousands, marks, colClasses or {}, date_format, stringsAsFactors),
    )


def read_data_file(path: str | os.PathLike[str], **options: Any) -> pd.DataFrame:
    """The one table in a text, .xlsx, .rds or .RData file. `options` are those of `read_csv`."""
    suffix = _suffix(path)
    if suffix not in (".rds", ".rdata", ".rda"):
        return read_csv(path, **options)
    if options:
        raise PolyformulaError(f"'{next(iter(options))}' does not apply to a file saved by R.")
    objects = {"": readRDS(path)} if suffix == ".rds" else load(path)
    frames = [name for name, value in objects.items() if isinstance(value, pd.DataFrame)]
    if not frames:
        raise PolyformulaError(f"'{path}' holds no data frame.")
    if len(frames) > 1:
        raise PolyformulaError(
            f"'{path}' holds several data frames: {', '.join(frames)}. Save the one you want with "
            f'saveRDS() in R, or choose it in Python: load("{path}")["{frames[0]}"].'
        )
    return objects[frames[0]]


def _suffix(file: Source) -> str:
    if not isinstance(file, str | os.PathLike):
        return ""
    suffix = os.path.splitext(file)[1].lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise PolyformulaError(f"Cannot read {suffix} files. Save '{file}' as .xlsx or .csv.")
    return suffix


def _is_mark(mark: Any) -> bool:
    return isinstance(mark, str) and len(mark) <= 1 and mark.isascii() and mark not in ("\n", "\r")


def _listed(values: Any) -> list[Any]:
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _row_count(name: str, value: Any) -> int | None:
    if value is None:
        return None
    if not (isinstance(value, Integral | float) and 0 <= float(value) < 2**62 and value % 1 == 0):
        raise PolyformulaError(f"{name} must be a whole number, 0 or more, not {value!r}.")
    return int(value)
