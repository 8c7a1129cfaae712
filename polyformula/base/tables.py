"""The user's data as named columns, each converted and copied the first time that it is read."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from polyformula.base.convert import from_python
from polyformula.base.values import Value
from polyformula.errors import PolyformulaError


class Table:
    """A data frame or a dict of columns. A pickle of it holds only the columns that were read."""

    def __init__(self, source: Any, labels: pd.Index | None = None, rows: int | None = None):
        self._source = source
        self._read: dict[str, Value] = {}
        self.labels = labels  # None for rows labelled from 1
        self.rows = rows  # None for a dict, whose entries may differ in length

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self._keys()))

    def _keys(self) -> Any:
        return self._source if self.rows is None else self._source.columns

    def column(self, name: str) -> Value | None:
        """The column of that name, or None if there is none."""
        if name in self._read:
            return self._read[name]
        key: Any = name
        if name not in self._keys():
            if name not in self.names:
                return None
            key = list(self._keys())[self.names.index(name)]  # a column labelled by a number
        value = from_python(self._fetch(key), name)
        if value is not None:
            self._read[name] = value
        return value

    def _fetch(self, key: Any) -> Any:
        column = self._source[key]
        if self.rows is None:
            self.labels = checked_labels(column, key, self.labels)
        elif isinstance(column, pd.DataFrame):
            raise PolyformulaError(f"The data has several columns named '{key}'. Rename them.")
        return column

    def __getstate__(self) -> dict[str, Any]:
        return {"_source": self._read, "_read": self._read, "labels": self.labels, "rows": None}


def as_table(data: Any, keep: bool = True) -> Table | None:
    """`data` as a Table, or None if it is no kind of table.

    If the table is to be kept, later edits of `data` must not reach it.
    """
    if isinstance(data, pd.DataFrame):
        return Table(data.copy(deep=False) if keep else data, data.index, len(data.index))
    if isinstance(data, Table):
        return data
    if isinstance(data, Mapping):
        return Table({str(name): column for name, column in data.items()})
    if isinstance(data, np.ndarray) and data.dtype.names:
        return Table({name: data[name] for name in data.dtype.names})
    return None


def required_table(data: Any, argument: str, keep: bool = True) -> Table:
    table = as_table(data, keep)
    if table is None:
        raise PolyformulaError(
            f"`{argument}` must be a data frame or a dict of columns, not {type(data).__name__}."
        )
    return table


def checked_labels(vector: Any, name: str, labels: pd.Index | None) -> pd.Index | None:
    """The row labels so far, or else the vector's own.

    Vectors pair up by position, as in R, while pandas pairs them by label. Where the two differ,
    either could be meant.
    """
    if not isinstance(vector, pd.Series | pd.DataFrame):
        return labels
    own = vector.index
    if labels is None:
        return own
    if len(own) == len(labels) and not own.equals(labels) and own.isin(labels).all():
        raise PolyformulaError(
            f"'{name}' has the same row labels as the other variables, in another order. Put it in "
            "their order with .loc[], or pass its .to_numpy() to pair the rows by position."
        )
    return labels
