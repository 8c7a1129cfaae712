"""R's write.table and write.csv, and readr's writers."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, as_object, as_value, flag
from polyformula.calls.effects import Effect
from polyformula.calls.function import defined, r_function
from polyformula.data.files.sources import FileLike
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.text.output import write_text
from polyformula.text.numbers import number_text
from polyformula.values.coercion import as_vector, missing, strings_of
from polyformula.values.from_python import columns_of
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import VALUE_TYPES, Factor, Times, Vector, is_matrix, names_of
from polyformula.values.labels import labels_of
from polyformula.values.to_python import new_frame

_WRITES = Effect.WRITES | Effect.INVISIBLE
_TO_FILE: dict[str, Any] = {
    "effects": _WRITES,
    "effects_with": {("file", ""): Effect.PRINTS | Effect.INVISIBLE},
}


@r_function("write.table", package="utils", pairs=False, **_TO_FILE)
def write_table(
    x: Any,
    file: FileLike = "",
    append: bool = False,
    quote: object = True,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: Any = True,
    col_names: object = True,
    qmethod: Literal["escape", "double"] = "escape",
    fileEncoding: str = "",
) -> None:
    """Write a table to a file, or print it. Numbers get 15 significant digits, as in R."""
    frame, quoting = as_written_table(x), as_value(quote, "quote")
    places = np.arange(frame.shape[1])
    places = places[positions_within(quoting, len(places), None, "column")]

    inner = '\\"' if qmethod == "escape" else '""'

    def quoted(texts: list[Any], is_quoted: bool = len(places) > 0) -> list[str]:
        if is_quoted:
            texts = [None if x is None else '"' + x.replace('"', inner) + '"' for x in texts]
        return [na if x is None else x for x in texts]

    columns = []
    for place, column in enumerate(columns_of(frame)):
        if isinstance(column, Factor):
            columns.append(quoted(strings_of(column), place in places))
        else:
            columns.append([na if x is None else x.replace(".", dec) for x in _figures(column)])
    rows = _labels(row_names, frame.index, "row_names")
    has_corner = bool(missing(as_value(col_names, "col_names")).all())
    names = _labels(has_corner or col_names, frame.columns, "col_names")
    header = [] if names is None else [quoted([""] * (has_corner and rows is not None) + names)]
    lines = [*header, *zip(*([] if rows is None else [quoted(rows)]), *columns)]
    write_text("".join(sep.join(cells) + eol for cells in lines), file, append, fileEncoding)


def _writer(name: str, sep: str, dec: str, marks: str) -> Callable[..., None]:
    def csv(
        x: Any,
        file: FileLike = "",
        *,
        quote: Any = True,
        eol: str = "\n",
        na: str = "NA",
        row_names: Any = True,
        fileEncoding: str = "",
    ) -> None:
        layout = (quote, sep, eol, na, dec, row_names, pd.NA, "double")
        write_table(x, file, False, *layout, fileEncoding)

    summary = f"`write_table` with {marks}, and a blank name over the row names."
    return defined(csv, name, summary, package="utils", pairs=False, **_TO_FILE)


write_csv = _writer("write.csv", ",", ".", "commas")
write_csv2 = _writer("write.csv2", ";", ",", "semicolons and decimal commas")


@r_function("readr::write_delim", package="readr", effects=_WRITES, pairs=False)
def write_delim(
    x: FrameLike,
    file: FileLike | None = None,
    delim: str = " ",
    na: str = "NA",
    append: bool = False,
    col_names: bool | None = None,
    *,
    path: FileLike | None = None,
) -> pd.DataFrame:
    """Write a frame with no row names, with every digit, and with quotes only where needed."""
    if not (file or path):
        raise PolyformulaError("Give the `file` to write.")
    special = re.compile("[\n\r]|" + re.escape(delim) + '|"' * (delim != "\t"))

    def cells(texts: Iterable[str | None]) -> list[str]:
        doubled = (None if x is None else x.replace('"', '""') for x in texts)
        return [na if x is None else f'"{x}"' if special.search(x) else x for x in doubled]

    header = [cells(labels_of(x.columns))] * (not append if col_names is None else col_names)
    lines = [*header, *zip(*(cells(_exact_texts(column)) for column in columns_of(x)))]
    write_text("".join(delim.join(line) + "\n" for line in lines), file or path, append, "")
    return x


def _readr_writer(name: str, delim: str, marks: str) -> Callable[..., pd.DataFrame]:
    def write(
        x: FrameLike,
        file: FileLike | None = None,
        na: str = "NA",
        append: bool = False,
        col_names: bool | None = None,
        *,
        path: FileLike | None = None,
    ) -> pd.DataFrame:
        return write_delim(x, file, delim, na, append, col_names, path=path)

    summary = f"readr's `write_delim` with {marks}."
    return defined(write, f"readr::{name}", summary, package="readr", effects=_WRITES, pairs=False)


readr_write_csv = _readr_writer("write_csv", ",", "commas")
readr_write_tsv = _readr_writer("write_tsv", "\t", "tabs")


def _exact_texts(column: Vector) -> list[Any]:
    if isinstance(column, Times) and not column.is_date:
        stamps = pd.to_datetime(column.values, unit="s").strftime("%Y-%m-%dT%H:%M:%SZ")
        return [x if isinstance(x, str) else None for x in stamps]
    if not isinstance(column, np.ndarray) or column.dtype.kind != "f":
        return strings_of(column)
    texts = (repr(x).removesuffix(".0").replace("inf", "Inf") for x in column.tolist())
    return [None if x == "nan" else x for x in texts]


def _figures(column: Any) -> list[Any]:
    if not isinstance(column, np.ndarray) or column.dtype.kind != "f":
        return strings_of(column)
    # Python's quicker spelling is R's, except where an exponent may be the shorter.
    values = (column + 0.0).tolist()
    return [
        None if x != x else number_text(x) if "000" in text or "e" in text or "n" in text else text
        for x, text in zip(values, map("%.15g".__mod__, values))
    ]


def as_written_table(x: object) -> pd.DataFrame:
    """A matrix or a two-way table keeps its shape and its row names. A vector is the column x."""
    value = as_object(x, "x")
    if is_matrix(value):
        frame = as_data_frame(replace(value, labels=(None, value.labels[1]), is_table=False))
        return frame if value.labels[0] is None else frame.set_axis(value.labels[0])
    if isinstance(value, VALUE_TYPES) and not getattr(value, "is_table", False):
        return new_frame(["x"], [as_vector(value)], names_of(value))
    return as_data_frame(value)


def _labels(given: object, own: pd.Index, name: str) -> list[str] | None:
    value = as_vector(as_value(given, name))
    if not isinstance(value, Factor):
        return labels_of(own) if flag(value, name) else None
    if len(value) != len(own):
        raise PolyformulaError(f"{name} has {len(value)} names, but {len(own)} are needed.")
    return strings_of(value)
