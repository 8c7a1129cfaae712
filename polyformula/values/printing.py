"""rprint: Python's, NumPy's and pandas' values as R prints their counterparts."""

import datetime
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.options import checked, current
from polyformula.reports.report import Report
from polyformula.text.layout import grid, named_vector, plain_vector
from polyformula.text.strings import all_escaped, display_width, escaped, quoted
from polyformula.values.cells import cells_of, duration_values, kind_of, label, labels_of

__all__ = ["rprint"]

# R's default for its max.print option.
MAX_PRINT = 99_999
# What R keeps free in the line of levels, for their count, "Levels:" and the dots.
_LEVELS_MARGIN = 15

_SCALARS = (str, int, float, np.generic, datetime.date, datetime.timedelta, type(pd.NA))
_ARRAYS = (np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)
_SYNTACTIC_NAME = re.compile(r"([^\W\d_]|\.(?!\d))[\w.]*")


def rprint(x: object, digits: int | None = None, signif_stars: bool | None = None) -> None:
    """Print a result, a number, a vector, a data frame or a dict as R does.

    A Series prints as a named vector, categorical data as a factor, and a dict as a list.
    None in a list, and NaN, print as NA. Like R, it stops after 99,999 entries.

    >>> rprint([1.5, None, 3])
    [1] 1.5  NA 3.0
    >>> rprint(2 / 3, digits=3)
    [1] 0.667
    """
    if digits is not None:
        digits = checked("digits", digits)
    if signif_stars is not None:
        signif_stars = checked("signif_stars", signif_stars)
    print(printed(x, digits, signif_stars), end="")


def printed(
    x: Any, digits: int | None = None, signif_stars: bool | None = None, path: str = ""
) -> str:
    """The text that `rprint` writes. `path` is the place of `x` within a list, as in "$a$b"."""
    if isinstance(x, Report):
        return x.render(digits, signif_stars)
    if x is None:
        return "NULL\n"
    if isinstance(x, pd.DataFrame):
        return _frame(x, digits)
    if isinstance(x, pd.Series):
        return _vector(x, digits, x.index)
    if isinstance(x, _ARRAYS):
        return _array(x, digits)
    if isinstance(x, range):
        return _array(np.arange(x.start, x.stop, x.step), digits)
    if isinstance(x, Mapping):
        return _list(map(_tag, x), x.values(), digits, signif_stars, path)
    if isinstance(x, _SCALARS):
        x = [x]
    if not isinstance(x, list | tuple):
        return f"{x}\n"
    if _is_vector(x):
        return _vector(pd.Series(x, dtype=object), digits)
    tags = (f"[[{place + 1}]]" for place in range(len(x)))
    return _list(tags, x, digits, signif_stars, path)


def _is_vector(items: list | tuple) -> bool:
    """Whether the items are single values of one kind. R would hold any others in a list."""
    if not items or not all(item is None or isinstance(item, _SCALARS) for item in items):
        return False
    values = pd.Series(items, dtype=object).dropna()
    return kind_of(values) != "character" or all(isinstance(item, str) for item in values)


def _tag(key: object) -> str:
    name = escaped(label(key))
    return f"${name}" if _SYNTACTIC_NAME.fullmatch(name) else f"$`{name}`"


def _list(
    tags: Iterable[str], items: Iterable, digits: int | None, signif_stars: bool | None, path: str
) -> str:
    parts = [
        f"{path}{tag}\n{printed(item, digits, signif_stars, path + tag)}\n"
        for tag, item in zip(tags, items)
    ]
    return "".join(parts) or "list()\n"


def _array(array: Any, digits: int | None) -> str:
    if array.ndim > 2:
        raise PolyformulaError(
            f"rprint shows vectors and matrices, not an array of {array.ndim} dimensions. "
            "Print one slice at a time, such as x[0]."
        )
    if array.ndim == 2:
        return _matrix(pd.DataFrame(array), digits)
    return _vector(pd.Series(array if array.ndim else array.reshape(1)), digits)


def _vector(values: pd.Series, digits: int | None, names: pd.Index | None = None) -> str:
    kind = kind_of(values)
    if kind == "factor":
        return _factor(values)
    if values.empty:
        return f"{kind}(0)\n" if names is None else f"named {kind}(0)\n"
    heading = ""
    if kind == "duration":
        amounts, unit = duration_values(values)
        if len(amounts) == 1:
            return f"Time difference of {cells_of(values, digits)[0]}\n"
        values, heading = pd.Series(amounts), f"Time differences in {unit}\n"
    shown, note = _cut_off(values)
    is_text = kind in ("character", "date")
    cells = _quoted_cells(shown) if is_text else _bare_cells(shown, digits)
    if names is None:
        return heading + plain_vector(cells, right=not is_text) + note
    return heading + named_vector(labels_of(names[: len(cells)]), cells) + note


def _factor(values: pd.Series) -> str:
    shown, note = _cut_off(values)
    body = plain_vector(_bare_cells(shown), right=False) if len(values) else "factor()\n"
    levels = all_escaped(labels_of(values.cat.categories))
    separator = " < " if values.cat.ordered else " "
    room = current().width - _LEVELS_MARGIN
    ends = np.cumsum([display_width(level) + len(separator) for level in levels])
    if len(levels) <= 1 or ends[-1] <= room:
        return f"{body}{note}Levels: {separator.join(levels)}\n"
    fitting = int(np.searchsorted(ends, room, side="right"))
    kept = [*levels[: max(1, fitting - 1)], "...", *(levels[-1:] if fitting > 1 else [])]
    return f"{body}{note}{len(levels)} Levels: {separator.join(kept)}\n"


def _matrix(matrix: pd.DataFrame, digits: int | None) -> str:
    if matrix.shape == (0, 0):
        return "<0 x 0 matrix>\n"
    rows, note = _rows_shown(*matrix.shape)
    # R sizes the labels for one row more than there are.
    label_width = len(f"[{len(matrix) + 1},]")
    row_names = [f"[{row + 1},]".rjust(label_width) for row in range(rows)]
    is_text = kind_of(pd.Series(matrix.iloc[:rows].to_numpy().ravel())) in ("character", "date")
    columns = [
        _quoted_cells(column) if is_text else _bare_cells(column, digits)
        for _, column in matrix.iloc[:rows].items()
    ]
    names = [f"[,{place + 1}]" for place in range(len(columns))]
    if not rows:
        return " " * label_width + grid([], names, columns)
    return grid(row_names, names, columns, right=not is_text) + note


def _frame(frame: pd.DataFrame, digits: int | None) -> str:
    if not len(frame.columns):
        return f"data frame with 0 columns and {len(frame)} row{'s' * (len(frame) != 1)}\n"
    names = labels_of(frame.columns)
    if not len(frame):
        listed = plain_vector(all_escaped(names), right=False)
        return listed + "<0 rows> (or 0-length row.names)\n"
    rows, note = _rows_shown(*frame.shape)
    shown = frame.iloc[:rows]
    columns = [_bare_cells(column, digits) for _, column in shown.items()]
    return grid(labels_of(shown.index), names, columns) + note


def _bare_cells(values: pd.Series, digits: int | None = None) -> list[str]:
    return all_escaped(["<NA>" if cell is None else cell for cell in cells_of(values, digits)])


def _quoted_cells(values: pd.Series) -> list[str]:
    return ["NA" if cell is None else quoted(cell) for cell in cells_of(values)]


def _cut_off(values: pd.Series) -> tuple[pd.Series, str]:
    if len(values) <= MAX_PRINT + 1:
        return values, ""
    return values.iloc[:MAX_PRINT], _omission(f"{len(values) - MAX_PRINT} entries")


def _rows_shown(rows: int, columns: int) -> tuple[int, str]:
    shown = min(rows, max(1, MAX_PRINT // max(1, columns)))
    left = rows - shown
    return shown, _omission(f"{left} row{'s' * (left > 1)}") if left else ""


def _omission(what: str) -> str:
    return f""" [ reached 'max' / getOption("max.print") -- omitted {what} ]\n"""
