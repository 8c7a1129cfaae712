"""R's values as NumPy's and pandas'.

A matrix with names is a DataFrame whose `attrs["class"]` says so, since R indexes a matrix and a
data frame differently. `attrs["unnamed"]` lists the axes whose labels only count, and
`attrs["attributes"]` has any further attributes. A tibble's `attrs["tibble"]` names its groups.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.text.undefined import is_undefined
from polyformula.values.kinds import (
    VALUE_TYPES,
    Array,
    Basis,
    Durations,
    Factor,
    Items,
    List,
    Logical,
    Powers,
    Times,
    cells,
    computed,
    is_matrix,
    stored_text,
    take,
)
from polyformula.values.labels import rows_from_one
from polyformula.values.matrix_columns import FOLDED, SPREADS, MatrixRow, Spread, as_rows, from_rows
from polyformula.values.named_number import NamedInteger, NamedNumber
from polyformula.values.storage import column_array, frame_around, frame_of, series_around
from polyformula.values.time_differences import python_durations
from polyformula.values.times import clock_times, zoned

SHARES_SAFELY = int(pd.__version__.partition(".")[0]) >= 3  # copy on write
_OURS = (*VALUE_TYPES, List, pd.DataFrame)


@dataclass(frozen=True, eq=False)
class Attributes:
    """R drops them from a part of the whole, where pandas keeps `attrs`. So they know its shape."""

    entries: Mapping[str, Any]
    shape: tuple[int, ...]

    def __deepcopy__(self, memo: object) -> "Attributes":
        return self


class Attributed(np.ndarray):
    """An array with R's attributes. Any array that NumPy makes of it has none."""

    attributes: Mapping[str, Any] | None = None


def with_attributes(labelled: pd.DataFrame | pd.Series, entries: Mapping[str, Any]) -> Any:
    """Give a Series or a matrix of our own making the attributes that R prints below it."""
    labelled.attrs["attributes"] = Attributes(entries, labelled.shape)
    return labelled


def attributes_of(labelled: pd.Series | pd.DataFrame) -> Mapping[str, Any] | None:
    kept = labelled.attrs.get("attributes")
    return kept.entries or None if kept and sorted(kept.shape) == sorted(labelled.shape) else None


class ContrastDtype(pd.CategoricalDtype):
    """A Categorical has no attributes, so its dtype carries what `contrasts<-` gave it."""

    contrasts: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return {**cast(dict[str, object], super().__getstate__()), "contrasts": self.contrasts}

    def __setstate__(self, state: Any) -> None:
        self.contrasts = state["contrasts"]
        super().__setstate__(state)  # type: ignore[misc, unused-ignore]


def to_python(value: object) -> Any:
    """An array; a Series or a DataFrame if there are names; a dict for a list with names.

    The result shares no memory with the user's own data. Any other object is returned as it is.
    """
    if isinstance(value, np.ndarray):
        return value if value.flags.writeable else value.copy()
    if not issubclass(type(value), _OURS):
        return value
    if isinstance(value, pd.DataFrame):
        return _flat(value) if FOLDED in value.attrs else value
    if isinstance(value, Array):
        return _from_array(value)
    if isinstance(value, Items):
        return value.values.copy()
    if isinstance(value, Factor):
        if value.is_text:
            return _from_text(value)
        plain = pd.CategoricalDtype(list(value.levels), value.ordered)
        factor = pd.Categorical.from_codes(to_python(value.codes), dtype=plain, validate=False)
        if value.contrasts is not None:
            dtype = ContrastDtype(plain.categories, value.ordered)
            dtype.contrasts = value.contrasts
            # As unpickling does: pandas 2's constructors would make the dtype a plain one.
            factor.__setstate__((dtype, factor.codes.copy(), {}))
        return factor
    if isinstance(value, Logical):
        if value.values.dtype == bool:
            return to_python(value.values)
        truths, absent = value.values == 1, np.isnan(value.values)
        return pd.arrays.BooleanArray(truths, absent) if absent.any() else truths
    if isinstance(value, Powers | Basis):
        return to_python(computed(value))
    if isinstance(value, Times):
        if (np.isinf(value.values) | is_undefined(value.values * 1.0)).any():
            departs_from_r("A date that is NaN or infinite in R is NA here.")
        return clock_times(value) if value.is_date else zoned(value).array
    if isinstance(value, Durations):
        return python_durations(value)
    if isinstance(value, List) and value.names and not value.attributes:
        entries = dict(zip(value.names, value))
        return entries if len(entries) == len(value) and "" not in entries else value
    return value


def as_scalar(value: object) -> Any:
    """As `to_python`, but one number, or one string or truth value without a name, is no array."""
    if isinstance(value, Array) and value.shape == (1,) and _is_named_number(value):
        kind = NamedNumber if cells(value.data).dtype == float else NamedInteger
        return kind(cells(value.data)[0], value.labels[0][0])  # type: ignore[index]
    if not isinstance(value, np.ndarray | Logical | Factor) or len(value) != 1:
        return to_python(value)
    if isinstance(value, Factor):
        is_string = value.is_text and value.codes[0] >= 0
        return value.levels[value.codes[0]] if is_string else to_python(value)
    item = cells(value)[0]  # NumPy's own numbers divide by zero as R's do
    return item if isinstance(value, np.ndarray) else bool(item) if item == item else pd.NA


def _is_named_number(one: Array) -> bool:
    (labels,), is_plain = one.labels, not (one.is_table or one.attributes)
    return is_plain and labels is not None and labels.name is None and type(one.data) is np.ndarray


def _from_text(text: Factor) -> Any:
    if (stored := text.stored) is not None and not stored.isna().all():
        return stored.to_numpy(object, copy=True, na_value=None)
    strings = np.array([*text.levels, None], dtype=object).take(text.codes)
    # Only a typed array can say that it is text when every element is missing.
    return pd.array(strings, "string") if text.codes.max(initial=-1) < 0 < len(text) else strings


def _from_array(array: Array) -> Any:
    data, named = to_python(array.data), [x is not None for x in array.labels]
    if isinstance(array.data, Items) and len(named) == 1:
        return to_python(array.data.as_list(array.names))
    if not any(named):
        data = data if len(named) == 1 else np.asarray(data).reshape(array.shape, order="F")
        if array.attributes and isinstance(data, np.ndarray):
            marked = data.view(Attributed)
            marked.attributes = array.attributes
            return marked
        return array if array.attributes else data
    if len(named) == 1:
        result = series_around(data, array.labels[0].view())  # type: ignore[union-attr]
        if array.is_table or result.index.name is not None:  # R prints the dimension's name
            result.attrs["class"] = "table" if array.is_table else "array"
        return with_attributes(result, array.attributes) if array.attributes else result
    if len(named) > 2:
        return array  # pandas has no counterpart
    rows, columns = (
        pd.RangeIndex(n) if x is None else x.view() for n, x in zip(array.shape, array.labels)
    )
    matrix = matrix_frame(np.asarray(data).reshape(array.shape[::-1]), rows, columns)
    if array.is_table:
        matrix.attrs["class"] = "table"
    if not all(named):
        matrix.attrs["unnamed"] = (named.index(False),)
    return with_attributes(matrix, array.attributes) if array.attributes else matrix


def _flat(folded: pd.DataFrame) -> pd.DataFrame:
    """The frame with a column for each column of a matrix."""
    names, arrays, spreads = list[Any](), list[Any](), dict(folded.attrs.get(SPREADS, {}))
    for place, name in enumerate(folded.columns):
        array = column_array(folded, place)
        if not (len(array) and isinstance(array[0], MatrixRow)):
            names.append(name)
            arrays.append(array)
            continue
        matrix = from_rows(np.asarray(array), name)
        spreads[name] = Spread.of(name, matrix, folded.index)
        for k, part in enumerate(spreads[name].parts):
            if part in folded:
                raise PolyformulaError(
                    f"This matrix would replace the column '{part}'. Rename one."
                )
            names.append(part)
            arrays.append(to_python(take(matrix.data, slice(k * len(array), (k + 1) * len(array)))))
    frame = pd.DataFrame(dict(enumerate(arrays)), folded.index).set_axis(names, axis=1)
    frame.attrs = {k: x for k, x in folded.attrs.items() if k != FOLDED} | {SPREADS: spreads}
    return frame


def column_for(value: object) -> Any:
    """What pandas holds for a column."""
    if (strings := stored_text(value)) is not None:
        return strings.copy()
    if is_matrix(value) and not value.shape[1]:
        raise PolyformulaError("A column cannot hold a matrix that has no columns.")
    if isinstance(value, Array):
        is_wide = is_matrix(value) and value.shape[1] > 1
        return as_rows(value) if is_wide else to_python(value.data)
    return to_python(value)


def note_column(frame: pd.DataFrame, name: Any, value: Any) -> None:
    """Record on a frame of our own making whether the column that it was just given is a matrix."""
    if name in (spreads := frame.attrs.get(SPREADS, {})):
        frame.attrs[SPREADS] = {key: spread for key, spread in spreads.items() if key != name}
    if is_matrix(value) and value.shape[1] > 1:
        frame.attrs[FOLDED] = True
    elif is_matrix(value):
        frame.attrs[SPREADS] = spreads | {name: Spread.of(name, value, frame.index)}


def matrix_frame(columns: NDArray[Any], index: pd.Index, names: pd.Index) -> pd.DataFrame:
    """As `frame_around`, marked as R's matrix."""
    frame = frame_around(columns, index, names)
    frame.attrs["class"] = "matrix"
    return frame


def new_frame(
    names: Iterable[Any], columns: Iterable[Any], rows: pd.Index | None = None
) -> pd.DataFrame:
    """A data frame of vectors of one length, with rows labelled from 1 unless `rows` are given."""
    columns = list(columns)
    arrays = list(map(column_for, columns))
    index = rows_from_one(len(arrays[0]) if arrays else 0) if rows is None else rows
    labels = names if isinstance(names, pd.Index) else _column_labels(*names).view()
    if len(index) <= 10_000 and {x.dtype for x in arrays} in ({np.dtype(float)}, {np.dtype(int)}):
        # Simulations make small frames by the thousand, and from a matrix is five times quicker.
        frame = frame_around(np.array(arrays), index, labels)
    else:
        frame = frame_of(arrays, index, labels)
    for place, column in enumerate(columns):
        if type(column) is Array:
            note_column(frame, labels[place], column)
    return frame


@lru_cache(maxsize=64, typed=True)
def _column_labels(*names: str) -> pd.Index:
    return pd.Index(names)
