"""Short ways to read and write a cell, a row or a column, as loops do at each turn.

Each gives None for what it is not sure of, and R's general rules in `values/` then decide.
"""

from collections.abc import Callable
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from polyformula.text.undefined import is_integer_na
from polyformula.values.coercion import has_missing, is_integer, seems_integer
from polyformula.values.integers import Integer
from polyformula.values.kinds import FEW_VALUES, FLOAT
from polyformula.values.named_number import NamedNumber
from polyformula.values.storage import column_array, place_of, series_around, series_array

ALL = slice(None)
WHOLE_NUMBERS = frozenset([int, Integer, np.int64])
FLOATS = frozenset([float, np.float64])
_STORED_TEXT = (pd.arrays.StringArray, pd.arrays.ArrowStringArray)


def plain_part(x: Any, keys: tuple[Any, ...]) -> Any:
    """What loops ask for most: a cell, a row or a column of floats, or a string. Or else None."""
    if type(x) is pd.DataFrame:
        read = _of_matrix if x.attrs.get("class") == "matrix" else _cell
        return read(x, keys) if len(keys) == 2 else None
    if place := _among_doubles(x, keys):
        part = x[place]
        return part.copy() if type(part) is np.ndarray else part
    if (found := _as_found(keys)) and (place := _among_doubles(x, found)):
        return np.array([x[place]])
    if type(x) is pd.Series and (place := _among_doubles(held := series_array(x), keys)):
        if not is_named_vector(x):
            return held[place] if x.attrs.get("unnamed") and "attributes" not in x.attrs else None
        name = x.index[place[0]]
        return NamedNumber(held[place], name) if isinstance(name, str | Integral) else None
    return _one_string(x, keys)


def _as_found(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """One index that is a vector of one position, as `which` gives, as that position. Or empty."""
    is_vector = len(keys) == 1 and type(keys[0]) is np.ndarray and keys[0].shape == (1,)
    return (keys[0][0],) if is_vector and keys[0].dtype == np.int64 else ()


def is_named_vector(x: Any) -> bool:
    """Whether it is a Series with no marks but those that pandas has passed on from a tibble."""
    return type(x) is pd.Series and x.attrs.keys() <= {"tibble"}


def _one_string(x: Any, keys: tuple[Any, ...]) -> Any:
    """To code all the text for each element would make a loop quadratic."""
    held = series_array(x) if is_named_vector(x) else x
    is_text = held.dtype == object if type(held) is np.ndarray else isinstance(held, _STORED_TEXT)
    if not is_text or held.ndim != len(keys) or not (place := _index_within(held.shape, keys)):
        return None
    if type(string := held[place[0]]) is not str or held.ndim > 1:
        return None
    if held.dtype == object and not {*map(type, held[:FEW_VALUES])} <= {str, type(None)}:
        return None  # it is a list, or may be
    if held is x:
        return string
    name = x.index[place[0] : place[0] + 1]
    is_plain = name.nlevels == 1 and name.name is None
    return series_around(np.array([string], object), name) if is_plain else None


def _cell(frame: pd.DataFrame, keys: tuple[Any, ...]) -> Any:
    row, column = keys
    if type(column) is str:
        place = place_of(frame.columns, column)
        column = place + 1 if type(place) is int and column else None
    if type(row) not in WHOLE_NUMBERS or type(column) not in WHOLE_NUMBERS or frame.attrs:
        return None  # a tibble's cell is a tibble
    held: Any = column_array(frame, column - 1) if 1 <= column <= len(frame.columns) else None
    return held[place] if (place := _among_doubles(held, (row,))) else None


def _among_doubles(x: Any, keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """As `_numpy_index`, but not within integers that have an NA."""
    if not (place := _numpy_index(x, keys)):
        return None
    has_fraction = ALL not in place and x.item(place) % 1 > 0
    return place if has_fraction or not seems_integer(x) else None


def _of_matrix(matrix: pd.DataFrame, keys: tuple[Any, ...]) -> Any:
    """With names for its columns alone, as `cbind` gives, even a cell has a name."""
    has_row_names, names = "unnamed" not in matrix.attrs, matrix.columns
    is_known = has_row_names or has_only_column_names(matrix)
    if not is_known or len(names) < 2 or not (place := _among_doubles(held := matrix.values, keys)):
        return None
    if ALL not in place:
        return held[place] if has_row_names else NamedNumber(held[place], names[place[1]])
    if place[1] is ALL and names.name is None:
        return series_around(held[place].copy(), names.view())
    return None if has_row_names or place[1] is ALL or len(held) < 2 else held[place].copy()


def has_only_column_names(x: Any) -> bool:
    """Whether it is a matrix such as `cbind` gives, whose parts and products are NumPy's own."""
    if not isinstance(x, pd.DataFrame) or x.attrs.get("unnamed") != (0,):
        return False
    return x.index.dtype.kind == "i" and (not len(x.index) or x.index[0] >= 0)


def _numpy_index(x: Any, keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """NumPy's index for a cell, a row or a column within an array of floats. Or else None."""
    is_floats = type(x) is np.ndarray and x.ndim == len(keys) and x.dtype == FLOAT
    return _index_within(x.shape, keys) if is_floats else None


def _index_within(shape: tuple[int, ...], keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    place: tuple[Any, ...] = ()
    for key in keys:
        if (type(key) in WHOLE_NUMBERS or type(key) in FLOATS) and 1 <= key <= shape[len(place)]:
            place += (int(key) - 1,)
        elif len(shape) == 2 and ALL not in place and (key is ... or is_blank(key)):
            place += (ALL,)
        else:
            return None
    return place


def is_blank(key: Any) -> bool:
    return type(key) is slice and key == ALL


def wrapping(wrapper: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *x, **named: None if named or len(x) != 1 else wrapper(x[0])


def put_plain_numbers(
    x: Any = None, *indexes: Any, value: Any = None, copy: Any = True, **others: Any
) -> Any:
    """A short way for loops that fill an array of floats. Or else None."""
    new = series_array(value) if type(value) is pd.Series else value
    place = place_within(x, indexes, new) or place_within(x, _as_found(indexes), new)
    if others or type(copy) is not bool or not place:
        return None
    x = x.copy("K") if copy or not x.flags.writeable else x
    x[place] = new.reshape(x[place].shape) if type(new) is np.ndarray else new
    return x


def place_within(x: Any, indexes: tuple[Any, ...], value: Any) -> tuple[Any, ...] | None:
    """NumPy's index, if `put` would just be its own assignment to a cell, a row or a column."""
    if not (place := _numpy_index(x, indexes)):
        return None
    if seems_integer(x):  # they stay integers only if one is put in, and an NA is left to say so
        is_counted = type(value) in (Integer, np.int64) and abs(value) < 2**31
        is_last = all(k is ALL or k == size - 1 for k, size in zip(place, x.shape))
        return place if is_counted and not is_last and is_integer(x.flat[-1:]) else None
    if type(value) is np.ndarray and value.ndim:
        fits = value.dtype == float and value.size == len(value) == x[place].size
    else:
        fits = isinstance(value, float) or type(value) in WHOLE_NUMBERS and abs(value) < 2**53
    # The mark of an integer's NA would make the other values out to be integers.
    has_nan = fits and (has_missing(value) if type(value) is np.ndarray else value != value)
    return place if fits and not (has_nan and is_integer_na(np.ravel(value)).any()) else None
