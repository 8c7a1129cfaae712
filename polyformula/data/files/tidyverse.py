"""The readers of readr and readxl, with their own rules for names and types.

Names stay as written, cells are trimmed, every number is a double, and ISO dates are dates. The
result is a tibble.
"""

import io
import math
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Strings, flag
from polyformula.calls.function import defined, r_function
from polyformula.data.files.frame import by_column
from polyformula.data.files.numerals import decimal_marks, plain_numbers, respelt
from polyformula.data.files.settings import Reading
from polyformula.data.files.sources import READS, FileLike, contents, decoded
from polyformula.data.files.table import Table, within_memory
from polyformula.data.files.workbook import MAX_CELLS, DateCell, TextCell, sheet_rows
from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.functions.tidyverse.groups import told_apart
from polyformula.values.coercion import as_vector, missing, strings_of, text_of, whole_if_complete
from polyformula.values.from_python import from_python
from polyformula.values.kinds import (
    Factor,
    Logical,
    Times,
    Value,
    Vector,
    names_of,
    take,
    with_names,
)
from polyformula.values.labels import rows_from_one
from polyformula.values.limits import check_size
from polyformula.values.tibbles import tibble_of
from polyformula.values.times import from_moments
from polyformula.values.to_python import new_frame

_LETTERS = {"character": "c", "text": "c", "double": "d", "numeric": "d", "number": "n"}
_LETTERS |= {"integer": "i", "logical": "l", "factor": "f", "date": "T", "guess": "?"}
_LETTERS |= {"skip": "_", "-": "_"} | {letter: letter for letter in "cdnilfDT?_"}
_TRUTHS = dict.fromkeys(["TRUE", "True", "true", "T", "t"], 1.0)
_TRUTHS |= dict.fromkeys(["FALSE", "False", "false", "F", "f"], 0.0)
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[-+]\d\d:?\d*)?)?")
_CODE = re.compile(r"\s*-?0\d")
# Any such cell, in the whole text. It starts with the 0, since that is quickest to search for.
_ANY_CODE = re.compile(r"0(?<![\w.:/]0)(?<!\d-0)\d+(?![\d:/-])")
_SHEET_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")


@r_function("readr::read_delim", package="readr", **READS)
def read_delim(
    file: FileLike,
    delim: str | None = None,
    quote: str = '"',
    *,
    col_names: ArrayLike = True,
    col_types: ArrayLike = None,
    na: Strings = ("", "NA"),
    comment: str = "",
    trim_ws: bool = False,
    skip: int = 0,
    n_max: float = math.inf,
    escape_double: bool = True,
    guess_max: float = math.inf,
    progress: bool = False,
    show_col_types: bool = False,
    decimal_mark: str = ".",
) -> pd.DataFrame:
    """readr's reader of delimited text. Types are guessed from all rows, and not announced.

    A doubled quotation mark is always read as one, whatever `escape_double` says.
    """
    names = _given_names(col_names)
    settings = Reading(header=names is None, sep=delim, quote=quote, dec=decimal_mark, skip=skip)
    settings = replace(settings, na_strings=na, comment_char=comment, strip_white=trim_ws)
    settings = replace(settings, nrows=int(n_max) if math.isfinite(n_max) else -1)
    with within_memory():
        is_literal = isinstance(file, str) and "\n" in file
        table = Table(io.StringIO(str(file) if is_literal else decoded(contents(file))), settings)
        layout = table.layout
        if layout.has_labels:
            raise PolyformulaError("The header is one cell short. read_table() of base R reads it.")
        names = _names(layout.header and layout.header.cells, names, layout.width, "X")
        types = _types(col_types, names)
        as_text = {k for k, letter in enumerate(types) if letter != "?"}
        if _ANY_CODE.search(table.text):
            texts = table.cells(set(range(layout.width)))
            as_text |= {k for k in range(layout.width) if texts[k].str.match(_CODE.pattern).any()}
        cells = table.cells(as_text)
        return _frame(cells, names, types, settings.na_strings, trim_ws, decimal_mark)


def _reader(name: str, delim: str, doc: str, **defaults: Any) -> Callable[..., pd.DataFrame]:
    def read(
        file: FileLike, col_names: Any = True, col_types: Any = None, **others: Any
    ) -> pd.DataFrame:
        others = {"trim_ws": True, **defaults, **others}
        return read_delim(file, delim, col_names=col_names, col_types=col_types, **others)

    return defined(read, f"readr::{name}", doc, package="readr", **READS)


read_csv = _reader("read_csv", ",", "readr's reader of commas.")
read_tsv = _reader("read_tsv", "\t", "readr's reader of tabs.")
read_csv2 = _reader("read_csv2", ";", "readr's reader of semicolons.", decimal_mark=",")
read_table = _reader("read_table", "", "readr's reader of white space.", na="NA")


@r_function("read_excel", "read_xlsx", package="readxl", **READS)
def read_excel(
    path: FileLike,
    sheet: int | str | None = None,
    range: str | None = None,
    col_names: ArrayLike = True,
    col_types: ArrayLike = None,
    na: Strings = ("",),
    trim_ws: bool = True,
    skip: int = 0,
    n_max: float = math.inf,
    guess_max: float = math.inf,
) -> pd.DataFrame:
    """readxl's reader of an .xlsx workbook's sheet, or of a `range` such as "B2:D10" in it."""
    title, _, corners = (range or "").rpartition("!")
    rows = sheet_rows(contents(path), title.strip("'") or (1 if sheet is None else sheet), trim_ws)
    cells = pd.DataFrame([row.cells for row in rows], [row.line for row in rows], dtype=object)
    names = _given_names(col_names)
    cells = _within(cells, corners, skip)
    header, cells = (None, cells) if names is not None else (list(cells.iloc[0]), cells.iloc[1:])
    cells = cells.iloc[: int(n_max) if 0 <= n_max < math.inf and not range else None]
    names, absent = _names(header, names, cells.shape[1], "..."), [*na, "", *_SHEET_ERRORS]
    types = _types(col_types, names)
    for place, (_, column) in enumerate(cells.items()):
        kinds = set(map(type, column[~column.isin(absent)]))
        if types[place] == "?" and kinds & {TextCell, DateCell}:
            types[place] = "T" if kinds == {DateCell} else "c"
    return _frame(cells, names, types, absent, False, ".")


def _within(cells: pd.DataFrame, corners: str, skip: int) -> pd.DataFrame:
    """The rectangle between two corners, or else the smallest around all that is filled."""
    from openpyxl.utils import range_boundaries

    filled = cells.where(cells != "").loc[skip + 1 :].dropna(how="all").dropna(how="all", axis=1)
    left = top = right = bottom = 0
    if re.fullmatch(r"\$?[A-Z]{1,3}\$?\d+:\$?[A-Z]{1,3}\$?\d+", corners):
        left, top, right, bottom = range_boundaries(corners)
    elif filled.size and not corners:
        (left, right), (top, bottom) = filled.columns.to_numpy()[[0, -1]] + 1, filled.index[[0, -1]]
    if not (0 < left <= right and 0 < top <= bottom):
        raise PolyformulaError(
            f'range is like "B2:D10", not {corners!r}.' if corners else "The sheet is empty."
        )
    check_size((bottom - top + 1) * (right - left + 1), "This range", MAX_CELLS, "cells")
    rows, columns = range(top, bottom + 1), range(left - 1, right)
    return cells.reindex(index=rows, columns=columns, fill_value="")


def _given_names(col_names: object) -> list[str] | None:
    """None if the file has a header."""
    if isinstance(value := as_vector(from_python(col_names)), Factor):
        return strings_of(value)
    return None if flag(value, "col_names") else []


def _names(header: list[str] | None, given: list[str] | None, count: int, stem: str) -> list[str]:
    """A blank or repeated name gets its column's number."""
    names = list(map(str, header or given or []))
    if len(names) > count:
        raise PolyformulaError(f"col_names has {len(names)} names for {count} columns.")
    return told_apart(names + [f"{stem}{place + 1}" for place in range(len(names), count)])


def _types(col_types: Any, names: list[str]) -> list[str]:
    """A letter for each column, from readr's string of them, readxl's words, or a dict."""
    given = strings_of(col_types)
    if len(given) == 1 and names_of(col_types) is None:
        text = given[0] or ""
        col_types = text_of(given * len(names) if text[1:] and text in _LETTERS else list(text))
    given = by_column(col_types, names, "col_types", _LETTERS)
    if len(given) not in (0, len(names)):
        raise PolyformulaError(f"col_types has {len(given)} types for {len(names)} columns.")
    return [_LETTERS[x or "?"] for x in given or "?" * len(names)]


def _frame(
    cells: pd.DataFrame, names: list[str], types: list[str], na: Any, trim: bool, mark: str
) -> pd.DataFrame:
    columns: dict[str, Vector] = {}
    for name, letter, (_, column) in zip(names, types, cells.items()):
        if column.dtype.kind in "if":
            values = column.to_numpy(float)
            columns[name] = Logical(values) if column.isna().all() else values
        elif letter != "_":
            codes, distinct = pd.factorize(column)
            texts = [text.strip() if trim else str(text) for text in distinct.tolist()]
            texts = [None if text in na else text for text in texts]
            columns[name] = take(_typed(name, texts, letter, mark), codes)
    return tibble_of(new_frame(columns, columns.values(), rows_from_one(len(cells))))


def _guessed(texts: list[str], mark: str) -> str:
    if all(text in _TRUTHS for text in texts):
        return "l"
    if plain_numbers(texts, mark) is not None or mark in decimal_marks(texts):
        return "c" if any(map(_CODE.match, texts)) else "n"
    if decimal_marks(texts):
        departs_from_r("Numbers with the other decimal mark stay text, where readr drops the mark.")
    if all(map(_DATE.fullmatch, texts)):
        if max(map(len, texts)) == 10:
            return "D"
        return "c" if np.isnan(_times(texts, "T").values).any() else "T"
    return "c"


def _typed(name: str, texts: list[Any], letter: str, mark: str) -> Vector:
    """A cell that is not of the type that was asked for becomes NA, with a warning."""
    trimmed = [(text or "").strip() for text in texts]
    letter = _guessed(list(filter(None, trimmed)), mark) if letter == "?" else letter
    if letter in "cf":  # the levels come in the order of their first rows
        return replace(text_of(texts), is_text=letter == "c")
    found: Any = _times(trimmed, letter) if letter in "DT" else _numbers(trimmed, letter, mark)
    for text in (x for x, is_lost in zip(trimmed, missing(found)) if is_lost):
        if text not in ("", "NaN"):
            warn(f"Column '{name}' holds {text!r}, which is not of its type and became NA.")
            break
    return found


def _times(texts: list[str], letter: str) -> Times:
    """One that is impossible, such as 30 February, is NA."""
    whole = [x if _DATE.fullmatch(x if letter == "T" else f"{x} 00:00") else "" for x in texts]
    moments = pd.to_datetime(whole, format="ISO8601", errors="coerce", utc=True)
    return from_moments(moments if letter == "T" else moments.tz_localize(None))


def _numbers(texts: list[str], letter: str, mark: str) -> Vector:
    values = np.array([_number(text, letter, mark) for text in texts], float)
    if letter == "l":
        return Logical(values)
    return whole_if_complete(values) if letter == "i" else values


def _number(text: str, letter: str, mark: str) -> float:
    if letter == "l":
        return (_TRUTHS | {"0": 0.0, "1": 1.0}).get(text, math.nan)
    if letter == "n":  # less any currency sign or unit
        text = respelt([re.sub(r"^[^-\d.,]+(?=[-\d.,])|(?<=\d)\D+$", "", text)], mark)[0]
    try:
        return float(int(text) if letter == "i" else text.replace("_", "?").replace(mark, "."))
    except ValueError:
        return math.nan


@r_function("cols", package="readr", labelled=True, pairs=False)
def cols(*types: Any) -> Value | None:
    """readr's `col_types` by name, each from a function such as `col_double`."""
    names = [each.name for each in types]
    if {"", ".default", "_default"}.intersection(names):
        raise PolyformulaError("cols() takes a type for each column by its name, and no default.")
    return with_names(text_of([each.value for each in types]), names) if types else None


def _define_type(name: str) -> None:
    defined(lambda: _LETTERS[name], f"col_{name}", "A type for `cols`.", package="readr")


for _name in ("character", "double", "number", "integer", "logical", "factor", "guess", "skip"):
    _define_type(_name)
