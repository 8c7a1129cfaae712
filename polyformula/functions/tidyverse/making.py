"""Tibbles from vectors, grids and other frames, and what becomes of row names."""

import math
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import FrameLike, Labelled, ObjectLike, as_object
from polyformula.calls.function import body_of, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.tidyverse.groups import (
    Groups,
    column_in,
    first_rows,
    grouped,
    told_apart,
    vectors_of,
)
from polyformula.functions.tidyverse.vectors import common_size, recycled_to, stacked, vector_of
from polyformula.syntax.grammar import is_plain_name
from polyformula.values.coercion import missing, strings_of, text_of
from polyformula.values.indexing import as_list
from polyformula.values.kinds import Factor, List, Vector, kind_of, take
from polyformula.values.labels import labels_of, row_labels_from, rows_from_one
from polyformula.values.limits import check_size
from polyformula.values.tibbles import NotPorted
from polyformula.values.to_python import new_frame, to_python

# A value or, if it needs the columns before it, a function of them.
NewColumn: TypeAlias = Annotated[Labelled, None]


def tibble_from(columns: dict[str, Vector]) -> pd.DataFrame:
    size = common_size(list(columns.values()))
    return grouped(new_frame(columns, [recycled_to(size, x, k) for k, x in columns.items()]))


def _spliced(name: str, value: Any) -> dict[str, Vector]:
    """A frame brings its own columns, unless it was given a real name."""
    if isinstance(as_object(value, name), pd.DataFrame) and not is_plain_name(name):
        return vectors_of(value)
    return {} if value is None else {name: vector_of(value, name)}


@r_function("tibble", "tibble::data_frame", package="tibble", labelled=True, pairs=False)
def tibble(*columns: NewColumn) -> pd.DataFrame:
    """A frame that prints as a tibble. A function computes a column from those before it.

    >>> from polyformula import r
    >>> rprint(r.tibble(x=[1.5, 200], twice=lambda d: 2 * d["x"]))
    # A tibble: 2 × 2
          x twice
      <dbl> <dbl>
    1   1.5     3
    2 200     400
    """
    made: dict[str, Vector] = {}
    for column in columns:
        value = column.value(*Groups(tibble_from(made))) if callable(column.value) else column.value
        made |= _spliced(column.name if isinstance(value, pd.DataFrame) else column.symbol, value)
    if "" in made:
        raise PolyformulaError("Each column needs a name.")
    return tibble_from(made)


@r_function("tribble", package="tibble", pairs=False)
def tribble(names: list[str], *rows: list[object]) -> pd.DataFrame:
    """A tibble from the names of its columns, and then its rows."""
    cells = zip(*rows, strict=True)
    columns = [[vector_of(float(x) if type(x) is int else x, "a cell") for x in xs] for xs in cells]
    if any(len(x) != 1 for column in columns for x in column):
        raise PolyformulaError("Each cell of a tribble() must be one value.")
    return tibble_from({name: stacked(x, name) for name, x in zip(names, columns, strict=True)})


@r_function("as_tibble", "as.tibble", "tbl_df", package="tibble")
def as_tibble_(x: ObjectLike, *, rownames: str | None = None) -> pd.DataFrame:
    """A frame that prints as a tibble. Row names are dropped, or become the column `rownames`."""
    if isinstance(x, List):
        return body_of(tibble)(*map(Labelled, x, x.names or [""] * len(x)))
    is_table = getattr(x, "is_table", False)
    if not is_table and kind_of(x) not in ("a matrix", "a data frame"):
        return tibble_from({"value": vector_of(x, "x")})
    frame = as_data_frame(x, responseName="n", stringsAsFactors=False)
    return grouped(frame if rownames is None else body_of(rownames_to_column)(frame, rownames))


def _with_first(frame: pd.DataFrame, name: str, values: Vector) -> pd.DataFrame:
    if name in frame:
        raise PolyformulaError(f"There is already a column named '{name}'.")
    result = frame.set_axis(rows_from_one(len(frame)))
    result.insert(0, name, to_python(values))
    return result


@r_function("rownames_to_column", package="tibble")
def rownames_to_column(_data: FrameLike, var: str = "rowname") -> pd.DataFrame:
    """The frame with its row names as a first column."""
    return _with_first(_data, var, text_of(labels_of(_data.index)))


@r_function("rowid_to_column", package="tibble")
def rowid_to_column(_data: FrameLike, var: str = "rowid") -> pd.DataFrame:
    """The frame with the numbers of its rows as a first column."""
    return _with_first(_data, var, np.arange(1, len(_data) + 1))


@r_function("column_to_rownames", package="tibble")
def column_to_rownames(_data: FrameLike, var: str = "rowname") -> pd.DataFrame:
    """A plain frame whose rows are named by this column."""
    labels = row_labels_from(strings_of(column_in(_data, var)), len(_data))
    return as_data_frame(_data).drop(columns=var).set_axis(labels)


@r_function("enframe", package="tibble")
def enframe(x: ObjectLike, name: str | None = "name", value: str = "value") -> pd.DataFrame:
    """A vector or a list as a tibble of its names, or places, and its values."""
    names = as_list(x).names
    keys = text_of(names) if names else np.arange(1, len(as_list(x)) + 1)
    return tibble_from(({name: keys} if name else {}) | {value: vector_of(x, value)})


@r_function("tidyr::expand_grid", package="tidyr", labelled=True, pairs=False)
def expand_grid(*columns: NewColumn) -> pd.DataFrame:
    """Every combination of the values or rows, with the last changing fastest."""
    parts = [body_of(tibble)(column) for column in columns]
    check_size(math.prod(map(len, parts)), "This grid", unit="combinations")
    places = np.indices([len(part) for part in parts]).reshape(len(parts), -1)
    names = told_apart([name for part in parts for name in part.columns])
    vectors = (take(x, k) for part, k in zip(parts, places) for x in vectors_of(part).values())
    return tibble_from(dict(zip(names, vectors)))


@r_function("crossing", package="tidyr", labelled=True, pairs=False)
def crossing(*columns: NewColumn) -> pd.DataFrame:
    """As tidyr's `expand_grid`, of the sorted distinct values. A factor gives all its levels."""
    parts = []
    for column in columns:
        part = body_of(tibble)(column)
        x = column_in(part, part.columns[0])
        if isinstance(x, Factor) and not x.is_text and part.shape[1] == 1:
            codes = np.append(np.arange(len(x.levels)), [-1] * missing(x).any().item()).astype(int)
            part = tibble_from({part.columns[0]: Factor(codes, x.levels, x.ordered)})
        firsts = first_rows(row_codes([*vectors_of(part).values()], len(part), sort=True))
        parts.append(Labelled(part.take(firsts), ""))
    return body_of(expand_grid)(*parts)


@r_function("not_ported", package="polyformula")
def not_ported(line: int) -> NotPorted:
    """What stands for a column that a gap at this line would have made. Reading it is an error."""
    return NotPorted(line)
