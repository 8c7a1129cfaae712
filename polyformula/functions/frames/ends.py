"""The ends of any data: head and tail."""

from dataclasses import replace
from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from polyformula.calls.arguments import as_object
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report
from polyformula.values.coercion import numbers_like
from polyformula.values.indexing import with_integers, with_row_names
from polyformula.values.kinds import VALUE_TYPES, List, is_matrix, object_index, take
from polyformula.values.labels import like

_Kept = TypeVar("_Kept", bound="pd.DataFrame | pd.Series | ExtensionArray | np.ndarray | list[Any]")


@overload
def head(x: AnovaTable, n: float = 6) -> AnovaTable: ...  # type: ignore[overload-overlap]
@overload
def head(x: Report, n: float = 6) -> pd.DataFrame: ...
@overload
def head(x: _Kept, n: float = 6) -> _Kept: ...
@r_function("head", reach=Reach.POSITION, package="utils")
def head(x: Any, n: float = 6) -> Any:
    """The first `n` rows or elements; all but the last `-n` if `n` is negative.

    >>> head(dataset("cars"), 2)
       speed  dist
    1    4.0   2.0
    2    4.0  10.0
    >>> head([1, 2, 3, 4], -1)
    [1, 2, 3]
    """
    return _end(x, n, is_tail=False)


@overload
def tail(x: AnovaTable, n: float = 6) -> AnovaTable: ...  # type: ignore[overload-overlap]
@overload
def tail(x: Report, n: float = 6) -> pd.DataFrame: ...
@overload
def tail(x: _Kept, n: float = 6) -> _Kept: ...
@r_function("tail", reach=Reach.POSITION, package="utils")
def tail(x: Any, n: float = 6) -> Any:
    """The last `n` rows or elements; all but the first `-n` if `n` is negative.

    >>> tail(dataset("cars"), 2)
        speed   dist
    49   24.0  120.0
    50   25.0   85.0
    """
    return _end(x, n, is_tail=True)


def _end(x: object, n: float, is_tail: bool) -> Any:
    if x is None:
        return None
    if isinstance(x, AnovaTable) and "data.frame" in x.R_CLASS:
        return AnovaTable.of(x.heading, _end(x.to_frame(), n, is_tail))
    is_own = isinstance(x, pd.DataFrame | pd.Series | ExtensionArray) or type(x) is list
    is_marked = getattr(x, "attrs", None) or getattr(x, "element_names", None) is not None
    is_unnamed = isinstance(x, pd.Series) and "unnamed" in x.attrs
    value = x if is_unnamed or (is_own and not is_marked) else as_object(x, "x")
    if not isinstance(value, (*VALUE_TYPES, list, pd.DataFrame, pd.Series, ExtensionArray)):
        raise PolyformulaError(
            f"head() and tail() take a vector or a frame, not {type(x).__name__}."
        )
    size = len(value)
    kept = int(min(n, size) if n >= 0 else max(size + n, 0))
    rows = slice(size - kept, size) if is_tail else slice(kept)
    if isinstance(value, List):
        return value.picked(range(size)[rows])
    if is_matrix(value) and value.labels[0] is None and is_tail:  # R numbers a tail
        counted = (f"[{k + 1},]".rjust(len(f"[{size},]")) for k in range(size)[rows])
        return replace(take(value, rows), labels=(object_index(counted), value.labels[1]))
    if isinstance(value, np.ndarray):
        return numbers_like(value[rows], value)
    if isinstance(value, pd.DataFrame | pd.Series):
        part = value.iloc[rows].copy()  # writing to it leaves the data alone
        part.attrs.pop("attributes", None)
        if isinstance(part, pd.DataFrame) and isinstance(value, pd.DataFrame):
            part = like(with_integers(part, value), value)
        return with_row_names(part)
    return value[rows].copy() if isinstance(value, list | ExtensionArray) else take(value, rows)
