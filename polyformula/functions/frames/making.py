"""R's data.frame and expand.grid."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, as_object, as_value
from polyformula.calls.function import body_of
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.text.strings import valid_names
from polyformula.syntax.deparse import deparse_lines
from polyformula.values.arrays import shape_of
from polyformula.values.coercion import as_factor, as_vector, strings_of, text_of, with_levels
from polyformula.values.from_python import columns_of, value_of
from polyformula.values.indexing import positions_within
from polyformula.values.kinds import (
    AS_IS,
    VALUE_TYPES,
    Array,
    Factor,
    List,
    Vector,
    cells,
    is_matrix,
    kind_of,
    names_of,
    object_index,
    with_cells,
)
from polyformula.values.labels import (
    check_labels_agree,
    further_attributes,
    labels_of,
    row_labels_from,
    rows_from_one,
    unique_names,
)
from polyformula.values.limits import check_size
from polyformula.values.recycling import in_columns, stretched
from polyformula.values.replacement import as_column
from polyformula.values.to_python import new_frame, to_python

_NOT_SUPPORTED = ("check.rows", "fix.empty.names")  # R's own arguments, and so no columns


@r_function_returning[pd.DataFrame]("data.frame", labelled=True, keeps_ints=True).with_any_keywords
def data_frame(
    *columns: Any, row_names: Any = ..., check_names: bool = False, stringsAsFactors: bool = False
) -> pd.DataFrame:
    """A DataFrame made as R's data.frame makes one, with rows labelled from 1.

    Columns are given by name, or as variables, matrices, dicts or frames. Shorter ones are recycled
    if they fit a whole number of times, and None is a missing value. The first Series or frame
    lends its labels to the rows, as a named vector does. Column names are kept as given, unless
    `check_names`. `row_names` gives other labels, or the column that holds them; None counts.

    >>> data_frame(x=[1, 2, None, 4], group=["a", "b"], dose=5)
         x group  dose
    1  1.0     a     5
    2  2.0     b     5
    3  NaN     a     5
    4  4.0     b     5
    """
    for name in (x.name for x in columns if x.name.replace("_", ".") in _NOT_SUPPORTED):
        raise PolyformulaError(f"data.frame() does not support `{name}`.")
    if all(part.value is None for part in columns):  # R's way to start a frame that is to grow
        columns = ()
    frame = frame_from([part._replace(value=_read(part)) for part in columns], stringsAsFactors)
    names = labels_of(frame.columns)
    if check_names:
        frame.columns = names = valid_names(names)
    for name in (name for name, uses in Counter(names).items() if uses > 1):
        raise PolyformulaError(f"The column '{name}' is given twice.")
    if row_names is ... or row_names is None:
        return frame if row_names else frame.set_axis(rows_from_one(len(frame)))
    if np.isscalar(row_names) and len(frame) != 1:
        value = as_value(row_names, "row_names")
        (place,) = positions_within(value, len(names), frame.columns, "column")
        row_names = frame.pop(frame.columns[place]).tolist()
    return frame.set_axis(row_labels_from(row_names, len(frame)))


def _read(part: Labelled, keeps_int: bool = True) -> Any:
    if part.value is None or (keeps_int and isinstance(part.value, int)):
        return value_of([np.nan if part.value is None else part.value], part.name)
    return as_object(part.value, part.name or "a column")


def frame_from(parts: Sequence[Labelled], as_factors: bool = False) -> pd.DataFrame:
    """Vectors, matrices, lists and frames side by side."""
    spread = []
    for part in parts:
        converts = as_factors and not isinstance(part.value, pd.DataFrame)
        for name, x, labels in _spread(part):
            spread.append((name, as_factor(x) if converts and isinstance(x, Factor) else x, labels))
    tables = (x for x, *_ in parts if shape_of(x))  # which have rows even without columns
    count = max(len(x) for _, x, _ in spread) if spread else max(map(len, tables), default=0)
    for name, vector, _ in spread:
        if len(vector) != count and (not len(vector) or count % len(vector)):
            longest = next(key for key, other, _ in spread if len(other) == count)
            raise PolyformulaError(
                f"The columns have different lengths: '{longest}' has {count} values and '{name}' "
                f"has {len(vector)}. Give each column the same number of rows."
            )
    # The first labels that do more than count are taken, and dropped if their part is recycled.
    offered = (x for *_, x in spread if x is not None and x.is_unique and not _counts_from_one(x))
    first = next(offered, ())
    rows = first.rename(None) if isinstance(first, pd.Index) and len(first) == count else None
    rows = rows_from_one(count) if rows is None else rows
    return new_frame([x[0] for x in spread], [stretched(x, count) for _, x, _ in spread], rows)


def _counts_from_one(labels: pd.Index) -> bool:
    return isinstance(labels, pd.RangeIndex) and labels.equals(rows_from_one(len(labels)))


def _spread(part: Labelled) -> list[Any]:
    """The name, the values and the row labels of each column that an argument gives."""
    value, written = part.value, not part.name and part.written and deparse_lines(part.written)[0]
    if isinstance(value, Array) and value.is_table:
        value = table_rows(value)
    if further_attributes(value).get("class") is AS_IS:
        return [(part.symbol or written, as_column(value), None)]
    own: list[tuple[str, Vector, pd.Index | None]]
    if isinstance(value, pd.DataFrame):
        own = [(name, x, value.index) for name, x in zip(value.columns, columns_of(value))]
    elif isinstance(value, List):
        items = [Labelled(x, name) for x, name in zip(value, value.tags)]
        check_labels_agree(value, (item.name for item in items))
        own = [x for item in items for x in _spread(item._replace(value=_read(item, False)))]
    elif is_matrix(value):
        counted = [f"{'X' * (not part.name)}{k + 1}" for k in range(value.shape[1])]
        names: Any = value.names or ([part.name or written] if len(counted) == 1 else counted)
        names = [name or f"V{k}" for k, name in enumerate(names, 1)] if value.names else names
        rows = value.labels[0]
        if rows is not None and not rows.is_unique:
            rows = object_index(valid_names(labels_of(rows)))
        own = [(name, x, rows) for name, x in zip(names, matrix_columns(value))]
    elif not isinstance(value, VALUE_TYPES):
        raise PolyformulaError(
            f"Column '{part.name}' is a {type(value).__name__}. Give it as a list."
        )
    elif not (part.name or written):
        raise PolyformulaError("data_frame() needs a name for each column: x=[1, 2].")
    else:
        return [(part.symbol or written, as_vector(value), names_of(value))]
    is_prefixed = part.name and len(own) > 1
    return [(f"{part.name}.{name}", *rest) for name, *rest in own] if is_prefixed else own


def matrix_columns(x: Array) -> list[Vector]:
    return in_columns(x.data, *x.shape)


def lettered(array: Array) -> tuple[pd.Index, ...]:
    """Its labels, with A, B, ... along a dimension that has none."""
    letters = (itertools.islice(itertools.cycle(ascii_uppercase), size) for size in array.shape)
    pairs = zip(array.labels, letters)
    return tuple(object_index(unique_names(x, "")) if own is None else own for own, x in pairs)


def table_rows(table: Array, response: str = "Freq", as_factors: bool = True) -> pd.DataFrame:
    """A table as a row for each cell."""
    ways = [Labelled(text_of(labels_of(x)), str(x.name or "")) for x in lettered(table)]
    grid = body_of(expand_grid)(*ways, stringsAsFactors=as_factors)
    if not len(grid):  # R drops an empty dimension, and miscounts the names of the others
        departs_from_r("An empty table keeps a column for each dimension, where R's loses some.")
    return grid.assign(**{response: to_python(table.data)})


@r_function_returning[pd.DataFrame](
    "expand.grid", labelled=True, keeps_ints=True, pairs=False
).with_any_keywords
def expand_grid(
    *columns: Any, KEEP_OUT_ATTRS: bool = False, stringsAsFactors: bool = True
) -> pd.DataFrame:
    """Every combination of the values, with the first column changing fastest.

    Text becomes a factor whose levels are in the order given, as in R.

    >>> expand_grid(dose=[1, 2], diet=["low", "high"])
       dose  diet
    1     1   low
    2     2   low
    3     1  high
    4     2  high
    """
    if KEEP_OUT_ATTRS or any(part.value is None for part in columns):
        raise PolyformulaError("expand.grid() takes no NULL, and keeps no attribute 'out.attrs'.")
    given = [part._replace(value=_read(part)) for part in columns]
    if len(given) == 1 and isinstance(items := given[0].value, List):
        given = list(map(Labelled, items, items.tags))
    vectors: list[Any] = [as_vector(as_value(part.value, part.name)) for part in given]
    count, repeats = math.prod(map(len, vectors)), 1
    check_size(count, "expand.grid()", unit="combinations")
    for place, vector in enumerate(vectors):
        if stringsAsFactors and kind_of(vector) == "text":
            levels = [x for x in dict.fromkeys(strings_of(vector)) if x is not None]
            vector = replace(with_levels(vector, levels), is_text=False)
        vectors[place] = stretched(with_cells(vector, cells(vector).repeat(repeats)), count)
        repeats *= len(vector)
    return new_frame([part.name or f"Var{k}" for k, part in enumerate(given, 1)], vectors)
