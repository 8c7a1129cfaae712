"""R's read.csv, read.table and readLines."""

import io
import re
from collections.abc import Callable
from typing import Any

import pandas as pd

from polyformula.calls.arguments import Numbers, Strings
from polyformula.calls.function import defined, r_function
from polyformula.data.files.frame import read_frame
from polyformula.data.files.settings import Reading
from polyformula.data.files.sources import READS, FileLike, contents, decoded
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import text_of
from polyformula.values.kinds import Value


@r_function("read.csv", package="utils", **READS)
def read_csv(
    file: FileLike | None = None,
    header: bool = True,
    sep: str | None = None,
    quote: str = '"',
    dec: str | None = None,
    fill: bool = True,
    comment_char: str = "",
    *,
    row_names: Any = ...,
    col_names: Strings | None = None,
    as_is: Any = None,
    na_strings: Strings = ("NA",),
    colClasses: Any = None,
    nrows: int | None = None,
    skip: int | None = None,
    check_names: bool = True,
    strip_white: bool | None = None,
    stringsAsFactors: bool = False,
    fileEncoding: str | None = None,
    encoding: str | None = None,
    text: Strings | None = None,
    thousands: str | None = None,
    date_format: str | None = None,
    skip_lines: Numbers = (),
    sheet: int | str | None = None,
) -> pd.DataFrame:
    """Read a table of text, or a sheet of a workbook.

    Unlike R's, it looks for the separator, the decimal mark and the header, and leaves out empty
    rows and totals. Give `skip=0` and `nrows=-1` to keep every row, as R does.

    Parameters
    ----------
    file : path, URL or open file
        It may be compressed. Give `text` instead to read from a string.
    sep, dec, skip : optional
        Found from the file unless given. `sep=""` splits at white space.
    nrows : int, optional
        How many rows to read, or -1 for all. Without it, totals, subtotals and notes are left out.
    colClasses : str, list or dict, optional
        "character", "factor", "numeric", "integer", "logical", "Date", "POSIXct" or "NULL".
    thousands, date_format, skip_lines, sheet : optional
        Not in R: the mark that groups digits, the spelling of dates, lines to leave out (from 1),
        and a workbook's sheet by name or from 1. The other arguments are as in R.

    Returns
    -------
    DataFrame
        With names made as R makes them, and rows labelled from 1.

    Examples
    --------
    >>> read_csv(text="Trial 3\\n\\nSepal Length;Group\\n5,1;None\\n4,9;low\\n")
       Sepal.Length Group
    1           5.1  None
    2           4.9   low
    """
    source = _source(file, text)
    settings = Reading(
        searches=True,
        header=header,
        sep=sep,
        quote=quote,
        dec=dec,
        fill=fill,
        comment_char=comment_char,
        row_names=row_names,
        col_names=col_names,
        as_is=as_is,
        na_strings=na_strings,
        colClasses=colClasses,
        nrows=nrows,
        skip=skip,
        check_names=check_names,
        strip_white=strip_white,
        stringsAsFactors=stringsAsFactors,
        fileEncoding=fileEncoding,
        encoding=encoding,
        thousands=thousands,
        date_format=date_format,
        skip_lines=skip_lines,
        sheet=sheet,
    )
    return read_frame(source, settings)


@r_function("read.table", package="utils", **READS)
def read_table(
    file: FileLike | None = None,
    header: bool | None = None,
    sep: str = "",
    quote: str = "\"'",
    dec: str = ".",
    *,
    row_names: Any = ...,
    col_names: Strings | None = None,
    as_is: Any = None,
    na_strings: Strings = ("NA",),
    colClasses: Any = None,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    fill: bool = False,
    strip_white: bool = False,
    comment_char: str = "#",
    stringsAsFactors: bool = False,
    fileEncoding: str | None = None,
    encoding: str | None = None,
    text: Strings | None = None,
) -> pd.DataFrame:
    """Read a table by R's rules alone. It has a header if the first line is one cell short."""
    source = _source(file, text)
    settings = Reading(
        header=header,
        sep=sep,
        quote=quote,
        dec=dec,
        row_names=row_names,
        col_names=col_names,
        as_is=as_is,
        na_strings=na_strings,
        colClasses=colClasses,
        nrows=nrows,
        skip=skip,
        check_names=check_names,
        fill=fill,
        strip_white=strip_white,
        comment_char=comment_char,
        stringsAsFactors=stringsAsFactors,
        fileEncoding=fileEncoding,
        encoding=encoding,
    )
    return read_frame(source, settings)


def _reader(name: str, separator: str, mark: str, marks: str) -> Callable[..., pd.DataFrame]:
    def read(
        file: FileLike | None = None,
        header: bool = True,
        sep: str = separator,
        quote: str = '"',
        dec: str = mark,
        fill: bool = True,
        comment_char: str = "",
        **others: Any,
    ) -> pd.DataFrame:
        others |= {"fill": fill, "comment_char": comment_char}
        return read_table(file, header, sep, quote, dec, **others)

    return defined(read, name, f"`read_table` with a header{marks}.", package="utils", **READS)


read_delim = _reader("read.delim", "\t", ".", " and tabs")
read_delim2 = _reader("read.delim2", "\t", ",", ", tabs and decimal commas")
read_csv2 = _reader("read.csv2", ";", ",", ", semicolons and decimal commas")


def _source(file: FileLike | None, text: Strings | None) -> FileLike:
    if (file is None) == (text is None):
        raise PolyformulaError("Give either a file to read or its text=.")
    return io.StringIO("\n".join(x or "" for x in text or ())) if file is None else file


@r_function("readLines", **READS)
def readLines(con: FileLike, n: int = -1, *, warn: bool = True, encoding: str = "") -> Value:
    """The first `n` lines of a file, or all of them."""
    text = decoded(contents(con), "" if encoding == "unknown" else encoding)
    *lines, last = re.split("\r\n|\r|\n", text.removeprefix("\ufeff"))
    return text_of([*lines, *[last] * bool(last)][: None if n < 0 else n])
