"""The user's data as named columns, each converted and copied the first time that it is read."""

import re
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.values.coercion import as_vector, same_values
from polyformula.values.from_python import owned, private_value, spread_matrix
from polyformula.values.kinds import Value
from polyformula.values.labels import checked_labels, is_marked_matrix
from polyformula.values.matrix_columns import spreads_of
from polyformula.values.recycling import stretched
from polyformula.values.storage import column_array, place_of, snapshot
from polyformula.values.to_python import new_frame, to_python

# Arrow stores a pandas index as such a column, which must not become a predictor through `.`.
_STORED_INDEX = re.compile(r"__index_level_\d+__")


class Columns:
    """A dict of columns. A pickle of it holds only the columns that were read."""

    def __init__(self, source: Any, labels: pd.Index | None = None, rows: int | None = None):
        self._source = source
        self._read: dict[str, Value] = {}
        self.labels = labels  # None for rows labelled from 1
        self.rows = rows  # None for a dict, whose entries may differ in length

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self._keys()))

    def _keys(self) -> Any:
        return self._source

    def detach(self) -> None:
        """Before these are kept: see that later edits of the user's data cannot reach it."""

    def original(self) -> Any:
        """The user's own frame, edits and all, if it still exists."""
        return None

    def is_still(self, now: "Columns") -> bool:
        """Whether `now` is known to be this very data, without a look at its values."""
        return now is self

    def frame(self) -> pd.DataFrame:
        """All the columns as pandas has them."""
        self.expect(self.names)
        columns = [as_vector(self.column(name)) for name in self.names]
        count = max(map(len, columns), default=0)
        for name, column in zip(self.names, columns):
            if len(column) not in (1, count):
                raise PolyformulaError(f"'{name}' in the data is not a column of {count} values.")
        return new_frame(self.names, [stretched(x, count) for x in columns], self.labels)

    def expect(self, names: Iterable[str]) -> None:
        """Hear which names are about to be looked up, so that a lazy frame can run just once."""

    def column(self, name: str) -> Value | None:
        """The column of that name, or None if there is none."""
        if name in self._read:
            return self._read[name]
        if (given := self._fetch(name)) is None:
            if (matrix := self._matrix(name)) is not None:
                return self._read.setdefault(name, matrix)
            if name.isidentifier() or name not in self.names:
                return None
            given = self._fetch(list(self._keys())[self.names.index(name)])  # labelled by a number
        return None if given is None else self._read.setdefault(name, private_value(given, name))

    def _matrix(self, name: str) -> Value | None:
        """The matrix that several columns stand for."""
        return None

    def _fetch(self, key: Any) -> Any:
        """The column as its library has it, or None."""
        column = self._source.get(key)
        if not isinstance(column, pd.Index):  # whose values are the column, and label nothing
            labels = checked_labels(column, key, self.labels)
            is_matrix = isinstance(column, pd.DataFrame) and is_marked_matrix(column)
            self.labels = self.labels if is_matrix else labels  # as in R, it lends none
        return column

    def __reduce__(self) -> tuple[Any, ...]:
        return Columns, (self._read, self.labels), {"_read": self._read}


class PandasColumns(Columns):
    def __init__(self, frame: pd.DataFrame):
        labels = frame.index
        super().__init__(frame, labels, len(labels))
        self._original: weakref.ref[pd.DataFrame] | None = None

    def _keys(self) -> Any:
        return self._source.columns

    @cached_property
    def names(self) -> tuple[str, ...]:
        wholes = {x: name for name, each in spreads_of(self._source).items() for x in each.parts}
        own = tuple(map(str, self._keys()))
        return tuple(dict.fromkeys(wholes.get(x, x) for x in own)) if wholes else own

    def _matrix(self, name: str) -> Value | None:
        spread = spreads_of(self._source).get(name)
        return None if spread is None else owned(spread_matrix(self._source, spread))

    def detach(self) -> None:
        if self._original is None:
            self._original, self._kept = weakref.ref(self._source), snapshot(self._source)
            del self._source

    @cached_property
    def _source(self) -> Any:
        return self._kept()

    def original(self) -> Any:
        return self._original and self._original()

    def frame(self) -> pd.DataFrame:
        frame = self._source.copy()
        for name, value in self._read.items():  # before pandas 3, edits in place reach `_source`
            if name in frame and not same_values(value, private_value(frame[name], name)):
                frame[name] = to_python(value)
        return frame

    def _fetch(self, key: Any) -> Any:
        if (place := place_of(self._source.columns, key)) is None:
            return None
        if not isinstance(place, int):
            raise PolyformulaError(f"The data has several columns named '{key}'. Rename them.")
        return column_array(self._source, place)


class ForeignColumns(Columns):
    """A frame of another library, through narwhals. Its rows are labelled from 1."""

    def _keys(self) -> Any:
        return self.names

    @cached_property
    def names(self) -> tuple[str, ...]:
        with _other_library():
            names = self._source.collect_schema().names()
        return tuple(name for name in names if not _STORED_INDEX.fullmatch(name))

    def _fetch(self, key: Any) -> Any:
        return self._source.get_column(key) if key in self.names else None


class LazyColumns(ForeignColumns):
    """A query, which is run for the columns that are needed.

    Two runs may give their rows in different orders, so columns of different runs are never paired.
    """

    def __init__(self, source: Any):
        self._source, self._read, self.labels = source, {}, None
        self._collected: Any = None

    @cached_property
    def rows(self) -> int:  # type: ignore[override]
        if self._collected is None:
            self.expect(self.names[:1])
        return 0 if self._collected is None else len(self._collected)

    def is_still(self, now: Columns) -> bool:
        return isinstance(now, LazyColumns) and now._source.to_native() is self._source.to_native()

    def expect(self, names: Iterable[str]) -> None:
        earlier = [] if self._collected is None else self._collected.columns
        wanted = set(names).difference(earlier)
        further = [name for name in self.names if name in wanted]
        if not further:
            return
        import narwhals as nw

        with _other_library():
            collected = self._source.select(nw.nth([*map(self.names.index, earlier + further)]))
            collected = collected.collect()
        if earlier and not collected[:, earlier].to_native().equals(self._collected.to_native()):
            raise PolyformulaError(
                "The lazy frame gave other rows, or another order, when it was run again for "
                f"'{further[0]}'. Give its .collect() as the data."
            )
        self._collected = collected

    def _fetch(self, key: Any) -> Any:
        self.expect([key])
        return self._collected.get_column(key) if key in self.names else None


def as_columns(data: object) -> Columns | None:
    """`data` as a Columns, or None if it is no kind of table."""
    if isinstance(data, pd.DataFrame):
        return PandasColumns(data)
    if isinstance(data, Columns):
        return data
    if isinstance(data, Mapping):
        return Columns({str(name): column for name, column in data.items()})
    if isinstance(data, np.ndarray) and data.dtype.names:
        return Columns({name: data[name] for name in data.dtype.names})
    return _foreign_table(data) if hasattr(type(data), "columns") else None


def _foreign_table(data: Any) -> Columns | None:
    import narwhals as nw

    with _other_library():
        frame = nw.from_native(data, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return LazyColumns(frame)
    if not isinstance(frame, nw.DataFrame):
        return None
    if frame.implementation.is_pandas_like():
        return as_columns(frame.to_pandas())
    # An Arrow table cannot change, and a Polars clone shares its columns until one is edited.
    own = frame.clone() if frame.implementation.is_polars() else frame
    return ForeignColumns(own, None, len(own))


@contextmanager
def _other_library() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each library has errors of its own.
        raise PolyformulaError(f"The data cannot be read: {error}") from error


def required_columns(data: Any, argument: str) -> Columns:
    table = as_columns(data)
    if table is None:
        raise PolyformulaError(
            f"`{argument}` must be a data frame or a dict of columns, not {type(data).__name__}."
        )
    return table
