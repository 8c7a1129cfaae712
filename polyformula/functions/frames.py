"""R's data.frame, expand.grid, head and tail."""

import math
from collections.abc import Iterable, Mapping, Set
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from polyformula.calls.arguments import MAX_LENGTH
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError

__all__ = ["data_frame", "expand_grid", "head", "tail"]

Column: TypeAlias = np.ndarray | ExtensionArray

_HAS_BLOCK_API = hasattr(pd.api, "internals")  # from pandas 3


def data_frame(
    *tables: Any,
    row_names: Iterable[Any] | None = None,
    **named: Any,
) -> pd.DataFrame:
    """A DataFrame made as R's data.frame makes one, with rows labelled from 1.

    Columns are given by name, or first as variables, dicts or frames. Shorter ones are recycled if
    they fit a whole number of times, and None is a missing value. A Series is taken by position,
    never aligned; the first one with labels of its own lends them to the rows, as a named vector
    does. Column names are kept as given.

    >>> data_frame(x=[1, 2, None, 4], group=["a", "b"], dose=5)
         x group  dose
    1  1.0     a     5
    2  2.0     b     5
    3  NaN     a     5
    4  4.0     b     5
    """
    given = _joined([*tables, named], Caller()) if tables else named
    arrays = {name: _column(name, value) for name, value in given.items()}
    rows = max(map(len, arrays.values()), default=0)
    for name, array in arrays.items():
        if len(array) == rows:
            continue
        if len(array) == 0 or rows % len(array):
            longest = next(key for key, other in arrays.items() if len(other) == rows)
            raise PolyformulaError(
                f"The columns have different lengths: '{longest}' has {rows} values and '{name}' "
                f"has {len(array)}. Give each column the same number of rows."
            )
        arrays[name] = array.take(np.arange(rows) % len(array))
    if row_names is None:
        index = _lent_labels(given.values(), rows)
    else:
        index = row_labels_from(row_names, rows)
    dtypes = {array.dtype for array in arrays.values()}
    if rows <= 10_000 and dtypes in ({np.dtype(float)}, {np.dtype(int)}):
        # Simulations make small frames by the thousand, and from a matrix is five times quicker.
        return matrix_frame(np.array([*arrays.values()]), index, _column_labels(*arrays).view())
    return pd.DataFrame(arrays, index=index, copy=False)


def expand_grid(**columns: Any) -> pd.DataFrame:
    """Every combination of the values, with the first column changing fastest.

    Text becomes a factor whose levels are in the order given, as in R.

    >>> expand_grid(dose=[1, 2], diet=["low", "high"])
       dose  diet
    1     1   low
    2     2   low
    3     1  high
    4     2  high
    """
    arrays = {name: _column(name, value) for name, value in columns.items()}
    count, repeats = math.prod(map(len, arrays.values())), 1
    if count > MAX_LENGTH:
        raise PolyformulaError(f"{count:,} combinations pass the limit of {MAX_LENGTH:,}.")
    for name, array in arrays.items():
        if not isinstance(array, pd.Categorical) and pd.api.types.infer_dtype(array) == "string":
            array = pd.Categorical.from_codes(*pd.factorize(array))
        arrays[name] = array.take(np.arange(count) // repeats % len(array))
        repeats *= len(array)
    return data_frame(arrays)


@lru_cache(maxsize=64, typed=True)
def _column_labels(*names: str) -> pd.Index:
    return pd.Index(names)


def matrix_frame(columns: np.ndarray, index: pd.Index, names: pd.Index) -> pd.DataFrame:
    """A frame around an array of columns by rows, which it takes over unchecked."""
    if not _HAS_BLOCK_API:
        return pd.DataFrame(columns.T, index, names, copy=False)
    # The constructor's checks take a tenth of the time of a small fit.
    blocks = [(columns, np.arange(len(columns)))]
    return pd.api.internals.create_dataframe_from_blocks(blocks, index, names)


def object_index(names: Iterable[str]) -> pd.Index:
    """Labels as Python strings: pandas' own string type takes four times as long to make."""
    return pd.Index(np.array(list(names), dtype=object), dtype=object, copy=False)


def rows_from_one(count: int) -> pd.RangeIndex:
    """R's automatic row names."""
    return pd.RangeIndex(1, count + 1)


def row_labels_from(row_names: Iterable[Any], count: int) -> pd.Index:
    """The user's `row_names` as an index: one for each row, none missing and none repeated."""
    labels = pd.Index(_column("row_names", row_names))
    if len(labels) != count:
        raise PolyformulaError(f"row_names has {len(labels)} labels for {count} rows.")
    if labels.hasnans:
        raise PolyformulaError("row_names has a missing label. Every row needs one.")
    if not labels.is_unique:
        repeated = labels[labels.duplicated()][0]
        raise PolyformulaError(f"row_names repeats '{repeated}'. Each row needs its own label.")
    return labels


def _joined(tables: list[Any], caller: Caller) -> dict[str, Any]:
    columns = {}
    for position, table in enumerate(tables):
        if not isinstance(table, Mapping | pd.DataFrame):
            variable = caller.variable_name(table, position, None)
            if variable is None:
                raise PolyformulaError("data_frame() needs a name for each column: x=[1, 2].")
            table = {variable: table}
        for name, value in table.items():
            if name in columns:
                raise PolyformulaError(f"The column '{name}' is given twice.")
            columns[name] = value
    return columns


def _column(name: str, value: Any) -> Column:
    """A copy of `value` as a one-dimensional array."""
    if isinstance(value, pd.Series | pd.Index):
        value = value.to_numpy() if isinstance(value.dtype, np.dtype) else value.array
    if isinstance(value, ExtensionArray):
        return value.copy()
    if isinstance(value, Set | Mapping):
        raise PolyformulaError(f"Column '{name}' is a {type(value).__name__}. Give it as a list.")
    if np.ma.isMaskedArray(value):
        value = value.tolist()
    elif hasattr(value, "__array__"):
        return _one_dimensional(name, np.array(value))
    items = list(value) if pd.api.types.is_list_like(value) else [value]
    if all(type(item) in (int, float) for item in items):
        return np.array(items)
    if any(pd.api.types.is_list_like(item) for item in items):
        raise PolyformulaError(f"Column '{name}' holds lists. Give each column its own name.")
    items = [None if item is pd.NA else item for item in items]
    if all(item is None for item in items):
        return np.full(len(items), np.nan)
    if pd.api.types.infer_dtype(items) == "boolean" and None in items:
        return pd.array(items, dtype="boolean")
    return _column(name, pd.Series(items))


def _one_dimensional(name: str, array: np.ndarray) -> np.ndarray:
    if array.ndim > 1 and array.size != len(array):
        raise PolyformulaError(
            f"Column '{name}' is a matrix of shape {array.shape}. "
            "Give each of its columns its own name."
        )
    return array.reshape(-1)


def _lent_labels(values: Iterable[Any], rows: int) -> pd.Index:
    for value in values:
        if isinstance(value, pd.Series) and len(value) == rows:
            index = value.index
            # pandas' default index stands for a vector without names.
            unnamed = isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1
            if not unnamed and index.is_unique:
                return index.copy()
    return rows_from_one(rows)


def head(x: Any, n: int = 6) -> Any:
    """The first `n` rows or elements; all but the last `-n` if `n` is negative.

    >>> head(dataset("cars"), 2)
       speed  dist
    1    4.0   2.0
    2    4.0  10.0
    >>> head([1, 2, 3, 4], -1)
    [1, 2, 3]
    """
    return _rows(x, slice(0, _kept("head", x, n)))


def tail(x: Any, n: int = 6) -> Any:
    """The last `n` rows or elements; all but the first `-n` if `n` is negative.

    >>> tail(dataset("cars"), 2)
        speed   dist
    49   24.0  120.0
    50   25.0   85.0
    """
    kept = _kept("tail", x, n)
    return _rows(x, slice(len(x) - kept, None))


def _kept(function: str, x: Any, n: float) -> int:
    if (
        not pd.api.types.is_list_like(x)
        or isinstance(x, Set | Mapping)
        or not hasattr(x, "__len__")
    ):
        raise PolyformulaError(
            f"{function}() takes a frame, a Series, an array or a list, not {type(x).__name__}."
        )
    if not isinstance(n, Real) or n != n:
        raise PolyformulaError(f"{function}() needs one number of rows as n, not {n!r}.")
    return int(min(n, len(x)) if n >= 0 else max(len(x) + n, 0))


def _rows(x: Any, rows: slice) -> Any:
    # A copy, so that writing to the result never changes the user's data.
    part = x.iloc[rows] if isinstance(x, pd.DataFrame | pd.Series) else x[rows]
    return part.copy() if hasattr(part, "copy") else part
