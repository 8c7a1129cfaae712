"""R's indexing, replacement and operators, for Python. Positions count from 1.

pandas pairs values by label, counts from 0 and skips what is missing. These follow R's rules.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    Labelled,
    ObjectLike,
    Strings,
    VectorLike,
    as_object,
    as_value,
    number,
)
from polyformula.calls.effects import Effect
from polyformula.calls.function import Reach, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, RError, silently
from polyformula.functions.vectors.sequences import colon
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.syntax.tree import Name
from polyformula.values.coercion import (
    as_text,
    as_vector,
    has_missing,
    is_integer,
    missing,
    strings_of,
)
from polyformula.values.from_python import SCALARS
from polyformula.values.indexing import as_list, element, member, positions_within, subscript
from polyformula.values.integers import Integer, is_double
from polyformula.values.kinds import (
    FEW_VALUES,
    FLOAT,
    VALUE_TYPES,
    Durations,
    Factor,
    Logical,
    Times,
    Value,
    kind_of,
    numbers,
)
from polyformula.values.named_number import NamedNumber
from polyformula.values.replacement import element_replaced, replaced
from polyformula.values.storage import column_array, series_around, series_array
from polyformula.values.tibbles import NotPorted
from polyformula.values.to_python import as_scalar, to_python

T = TypeVar("T")
_ALL = slice(None)
_NOT_A_TRUTH = "missing value where TRUE/FALSE needed"
_EXACT = frozenset(["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!="])
_WHOLE_NUMBERS = frozenset([int, Integer, np.int64])
_OWN_NUMBERS = frozenset([int, Integer, float])  # Python's, and not NumPy's
_FLOATS = frozenset([float, np.float64])
_STORED_TEXT = (pd.arrays.StringArray, pd.arrays.ArrowStringArray)


@r_function("[", pairs=False, present=lambda result, x: as_scalar(result))
def bracket(x: ObjectLike, *indexes: ObjectLike, drop: bool | None = None) -> Value:
    return subscript(x, *indexes, drop=drop)


@dataclass(slots=True)
class _Indexer:
    x: Any
    drop: bool | None = None

    def __getitem__(self, key: Any) -> Any:
        keys = key if type(key) is tuple else (key,)
        if self.drop is None and (found := _plain_numbers(self.x, keys)) is not None:
            return found
        if self.drop is None and (found := _one_string(self.x, keys)) is not None:
            return found
        if isinstance(self.x, Report):
            return self._of_report(keys)
        return self._part(keys)

    def _part(self, keys: tuple[Any, ...]) -> Any:
        result = subscript(as_object(self.x, "x"), *map(_index, keys), drop=self.drop)
        is_one = type(result) is not pd.DataFrame and all(isinstance(k, SCALARS) for k in keys)
        return as_scalar(result) if is_one else to_python(result)

    def _of_report(self, keys: tuple[Any, ...]) -> Any:
        _refuse_source(self.x)
        by_rows = getattr(type(self.x), "frame_of_rows" if keys[1:] else "rows", None)
        by_rows = by_rows or getattr(type(self.x), "rows", None)  # of marginal means
        if by_rows and all(map(_is_blank, keys[1:])):
            return by_rows(self.x, positions_within(_index(keys[0]), len(self.x.grid), None, "row"))
        result = self._part(keys)
        if isinstance(self.x, AnovaTable) and isinstance(result, pd.DataFrame):
            heading = self.x.heading * (len(keys) == 2 and _is_blank(keys[1]))
            return AnovaTable.of(heading, result)
        return result


def _refuse_source(x: Any) -> None:
    """It is a string too, and would be indexed as one."""
    if isinstance(x, Source):
        raise PolyformulaError(
            "A formula or a call has only numbered parts here, which are read by [[ ]]."
        )


def _plain_numbers(x: Any, keys: tuple[Any, ...]) -> Any:
    """A short way to what loops ask for most: a cell, a row or a column of floats. Or else None."""
    if place := _among_doubles(x, keys):
        part = x[place]
        return part.copy() if type(part) is np.ndarray else part
    if (found := _as_found(keys)) and (place := _among_doubles(x, found)):
        return np.array([x[place]])
    if type(x) is pd.Series and (place := _among_doubles(held := series_array(x), keys)):
        if not _is_named_vector(x):
            return held[place] if x.attrs.get("unnamed") and "attributes" not in x.attrs else None
        name = x.index[place[0]]
        return NamedNumber(held[place], name) if isinstance(name, str | Integral) else None
    if type(x) is pd.DataFrame and len(keys) == 2:
        return _of_matrix(x, keys) if x.attrs.get("class") == "matrix" else _cell(x, *keys)
    return None


def _as_found(keys: tuple[Any, ...]) -> tuple[Any, ...]:
    """One index that is a vector of one position, as `which` gives, as that position. Or empty."""
    is_vector = len(keys) == 1 and type(keys[0]) is np.ndarray and keys[0].shape == (1,)
    return (keys[0][0],) if is_vector and keys[0].dtype == np.int64 else ()


def _is_named_vector(x: Any) -> bool:
    """Whether it is a Series with no marks but those that pandas has passed on from a tibble."""
    return type(x) is pd.Series and x.attrs.keys() <= {"tibble"}


def _one_string(x: Any, keys: tuple[Any, ...]) -> Any:
    """As `_plain_numbers`. To code all the text for each element would make a loop quadratic."""
    held = series_array(x) if _is_named_vector(x) else x
    is_text = held.dtype == object if type(held) is np.ndarray else isinstance(held, _STORED_TEXT)
    if not is_text or held.ndim != len(keys) or not (place := _index_within(held.shape, keys)):
        return None
    if type(string := held[place[0]]) is not str or held.ndim > 1:
        return None
    if held is x:
        return string
    name = x.index[place[0] : place[0] + 1]
    return (
        None if name.nlevels > 1 or name.name else series_around(np.array([string], object), name)
    )


def _cell(frame: pd.DataFrame, row: Any, column: Any) -> Any:
    if type(column) is str and column in frame.columns:
        place = frame.columns.get_loc(column)
        column = place + 1 if type(place) is int and column else None
    if type(row) not in _WHOLE_NUMBERS or type(column) not in _WHOLE_NUMBERS or frame.attrs:
        return None  # a tibble's cell is a tibble
    is_within = 1 <= row <= len(frame.index) and 1 <= column <= len(frame.columns)
    cell = frame.iat[row - 1, column - 1] if is_within else None
    is_float = type(cell) is np.float64
    return cell if is_float and _among_doubles(column_array(frame, column - 1), (row,)) else None


def _among_doubles(x: Any, keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """As `_numpy_index`, but not within integers that have an NA. A long array is not searched."""
    if not (place := _numpy_index(x, keys)) or x.size > 1000:
        return place
    has_fraction = _ALL not in place and x.item(place) % 1 > 0
    return place if has_fraction or not is_integer(x.ravel("K")) else None


def _of_matrix(matrix: pd.DataFrame, keys: tuple[Any, ...]) -> Any:
    """With names for its columns alone, as `cbind` gives, even a cell has a name."""
    has_row_names, names = "unnamed" not in matrix.attrs, matrix.columns
    is_known = has_row_names or _has_only_column_names(matrix)
    if not is_known or len(names) < 2 or not (place := _among_doubles(held := matrix.values, keys)):
        return None
    if _ALL not in place:
        return held[place] if has_row_names else NamedNumber(held[place], names[place[1]])
    if place[1] is _ALL and names.name is None:
        return series_around(held[place].copy(), names.view())
    return None if has_row_names or place[1] is _ALL or len(held) < 2 else held[place].copy()


def _has_only_column_names(matrix: pd.DataFrame) -> bool:
    return matrix.attrs.get("unnamed") == (0,) and matrix.index.dtype.kind == "i"


def _numpy_index(x: Any, keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """NumPy's index for a cell, a row or a column within an array of floats. Or else None."""
    is_floats = type(x) is np.ndarray and x.ndim == len(keys) and x.dtype == FLOAT
    return _index_within(x.shape, keys) if is_floats else None


def _index_within(shape: tuple[int, ...], keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    place: tuple[Any, ...] = ()
    for key in keys:
        if (type(key) in _WHOLE_NUMBERS or type(key) in _FLOATS) and 1 <= key <= shape[len(place)]:
            place += (int(key) - 1,)
        elif len(shape) == 2 and _ALL not in place and (key is ... or _is_blank(key)):
            place += (_ALL,)
        else:
            return None
    return place


def _is_blank(key: Any) -> bool:
    return type(key) is slice and key == _ALL


def _index(key: Any) -> Any:
    if type(key) is not slice:
        return as_object(key, "the index")
    if key == _ALL:
        return ...
    if None in (key.start, key.stop) or key.step is not None:
        raise PolyformulaError("In R's indexes, a:b includes both ends, so give both and no step.")
    return colon(number(key.start, "the start"), number(key.stop, "the end"))


def _wrapping(wrapper: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda *x, **named: None if named or len(x) != 1 else wrapper(x[0])


@r_function("at", package="polyformula", shortcut=_wrapping(_Indexer))
def at(x: Any, drop: bool | None = None) -> _Indexer:
    """R's `x[...]`, written `at(x)[...]`.

    Positions count from 1, a negative one leaves an element out, and `2:4` includes both ends.
    `:` alone is R's blank index.

    >>> from polyformula import r
    >>> r.at([10, 20, 30])[-1].tolist()
    [20, 30]
    >>> r.at(dataset("cars"))[2:3, "dist"].tolist()
    [10.0, 4.0]
    """
    return _Indexer(x, drop)


def _put_plain_numbers(
    x: Any = None, *indexes: Any, value: Any = None, copy: Any = True, **others: Any
) -> Any:
    """A short way for loops that fill an array of floats. Or else None."""
    new = series_array(value) if type(value) is pd.Series else value
    place = place_within(x, indexes, new) or place_within(x, _as_found(indexes), new)
    if others or type(copy) is not bool or not place:
        return None
    if copy and is_integer(x.ravel("K")):  # with an NA. What is put in may make it doubles.
        return None
    x = x.copy("K") if copy or not x.flags.writeable else x
    x[place] = new.reshape(x[place].shape) if type(new) is np.ndarray else new
    return x


@r_function("put", "[<-", pairs=False, shortcut=_put_plain_numbers)
def put(x: Any, *indexes: Any, value: Any, copy: bool = True) -> Value:
    """R's `x[...] <- value`: a changed copy, which grows as needed. `...` is the blank index.

    With `copy=False`, `x` itself may be changed and returned, which is quicker for a long vector.

    >>> from polyformula import r
    >>> r.put([1, 2], 4, value=9).tolist()
    [1.0, 2.0, nan, 9.0]
    """
    _refuse_source(x)
    places = [as_object(index, "indexes") for index in indexes]
    return replaced(as_object(x, "x"), places or [...], as_object(value, "value"))


def place_within(x: Any, indexes: tuple[Any, ...], value: Any) -> tuple[Any, ...] | None:
    """NumPy's index, if `put` would just be its own assignment to a cell, a row or a column."""
    place = _numpy_index(x, indexes)
    if place and type(value) is np.ndarray and value.ndim:
        return place if value.dtype == float and value.size == len(value) == x[place].size else None
    if isinstance(value, float) and value != value and is_integer(np.array([value])):
        return None  # its mark would make the others out to be integers
    is_exact = isinstance(value, float) or type(value) in _WHOLE_NUMBERS and abs(value) < 2**53
    return place if is_exact else None


@r_function("replace", reach=Reach.POSITION)
def replace_(x: ObjectLike, list: ObjectLike, values: ObjectLike) -> Value:
    """A copy of `x` with `values` at the places `list`."""
    return replaced(x, (list,), values)


@r_function("element", "[[", "getElement", pairs=False)
def element_(x: Any, *indexes: ObjectLike) -> Any:
    """R's `x[[...]]`: one element of a vector or a list, or a column, without names."""
    if hasattr(x, "parts_in_r") and kind_of(indexes[0]) == "numeric":
        return element(as_list(x), *indexes)
    _refuse_source(x)
    by_name = hasattr(x, "components") and kind_of(indexes[0]) == "text"
    whole = x if by_name else as_object(x, "x")
    found = element(whole, *indexes)
    return as_scalar(found) if isinstance(whole, VALUE_TYPES) or len(indexes) > 1 else found


@r_function("member", "$")
def member_(x: Any, name: str) -> Any:
    """R's `x$name`: a column, an item of a list or a component of a result; None if absent."""
    if isinstance(x, Exception) and name == "message":
        return required_function("conditionMessage").call_from_python(x)
    return member(x if hasattr(x, "components") else as_object(x, "x"), name)


@r_function("put.element", "[[<-", "$<-", pairs=False)
def put_element(x: ObjectLike, *indexes: ObjectLike, value: Any) -> Value:
    """R's `x[[...]] <- value` and `x$name <- value`: a changed copy. None removes the element."""
    _refuse_source(x)
    if isinstance(value, NotPorted):  # a gap costs one column of a frame, or else the whole
        lost: Any = value
        is_frame = isinstance(x, pd.DataFrame)
        return x.assign(**{strings_of(indexes[0])[0]: np.full(len(x), lost)}) if is_frame else lost
    return element_replaced(x, indexes, value)


def _plain_truth(x: object = None, na: object = None, *others: object, **named: object) -> Any:
    return x if type(x) is bool and not (others or named) else None


@r_function("item", package="polyformula", shortcut=_plain_truth)
def item(x: VectorLike, na: bool | None = None) -> Any:
    """The one value of a vector as Python's own number, string or truth value; `na` for an NA."""
    if len(x) == 1 and missing(x)[0] and na is not None:
        return na
    if len(x) != 1 or (isinstance(x, Logical) and missing(x)[0]):
        found, in_r = ("NA", _NOT_A_TRUTH) if len(x) == 1 else (len(x), None)
        raise RError(f"One value is needed, but this is {found}.", in_r)
    return as_scalar(as_text(x) if isinstance(x, Factor) else x)


@r_function("items", package="polyformula")
def items(x: ObjectLike) -> list[Any]:
    """What R's `for` goes through: the elements of a vector or a list, or a frame's columns."""
    vector = as_vector(x) if isinstance(x, VALUE_TYPES) else x
    if isinstance(vector, Times | Durations):  # a loop drops their class
        vector = numbers(vector)
    return list(as_list(as_text(vector) if isinstance(vector, Factor) else vector))


@r_function("case_of", package="polyformula", pairs=False)
def case_of(x: VectorLike, names: Strings = ()) -> str | int | None:
    """The case that R's `switch` takes. A number is a place among the cases' `names`."""
    if len(x) != 1:
        raise RError(f"switch() needs one value, but this is {len(x)}.")
    if kind_of(x) == "text":
        return strings_of(x)[0] or "NA"
    place = (x.codes + 1 if isinstance(x, Factor) else numbers(x))[0]
    if not names:
        return int(place) if place == place else None
    if not 1 <= place < len(names) + 1 and "" in names:
        raise PolyformulaError(f"switch() has no case {place:g}.")
    return names[int(place) - 1] if 1 <= place < len(names) + 1 else None


def _truth(x: Any) -> Any:
    return bool(item(x) != 0) if not missing(as_vector(as_value(x, "x"))).all() else pd.NA


@r_function("and_then", package="polyformula", pairs=False)
def and_then(x: Any, y: Callable[[], Any]) -> Any:
    """R's `x && y`: True, False or NA. `y` is a function, which is called only if it is needed."""
    return False if (left := _truth(x)) is False else left & _truth(y())


@r_function("or_else", package="polyformula", pairs=False)
def or_else(x: Any, y: Callable[[], Any]) -> Any:
    """R's `x || y`, as `and_then` is `&&`."""
    return True if (left := _truth(x)) is True else left | _truth(y())


@r_function("colon", package="polyformula", pairs=False)
def colon_(from_: Any, to: Any) -> Any:
    """R's `from:to`, which between two factors is their interaction."""
    return required_function(":").call_from_python(from_, to)


@r_function("random_seed", package="polyformula", effects=Effect.READS)
def random_seed() -> Any:
    """R's `.Random.seed`."""
    return required_function(".Random.seed").call_from_python()


@r_function("set_random_seed", package="polyformula", effects=Effect.SETS)
def set_random_seed(value: Any) -> None:
    """R's `.Random.seed <- value`."""
    required_function(".Random.seed<-").call_from_python(value)


@r_function("shown_as", package="polyformula", pairs=False, present=lambda value, _: value)
def shown_as(value: T, source: str) -> T:
    """The value itself, which a printed call shows as this R source."""
    return value


@r_function("by.position", package="polyformula")
def by_position(x: Any) -> Any:
    """A Series, a frame or a matrix marked to pair by position, whatever its row labels say."""
    if isinstance(x, pd.Series | pd.DataFrame):
        x = x.copy(deep=False)
        x.attrs["by_position"] = True
    return x


@r_function("named", package="polyformula")
def named(name: str, value: Any, variable: bool = False) -> Labelled:
    """An argument with any name, which may come before unnamed ones: `c(named("a", 1), 2)`.

    With `variable`, it is as if R had a variable of that name, which names only a vector.
    """
    return Labelled(value, "", Name(name)) if variable else Labelled(value, name)


def _of_single_numbers(name: str, own: Callable[..., Any], a: Any, b: Any = None) -> Any:
    """A short way for loops: where Python's arithmetic is R's, and meets no NaN. Or else None."""
    if name not in _EXACT or not (_is_number(a) and _is_number(b)) or (name == "/" and b == 0):
        return None
    result = own(float(a), float(b))
    if type(result) is bool:
        return result if a == a and b == b else None
    if result != result or not (is_double(a) or is_double(b)):
        return None
    is_own = type(a) in _OWN_NUMBERS and type(b) in _OWN_NUMBERS
    return _in_python(result, name, a, b) if is_own else np.float64(result)


def _is_number(x: Any) -> bool:
    return type(x) in _FLOATS or type(x) in _WHOLE_NUMBERS and abs(x) < 2**31


def _in_python(result: float, name: str, a: Any, b: Any = None) -> float:
    """Python's own numbers give one of its own, just as its operators would."""
    is_whole = float not in (type(a), type(b)) and name != "/" and abs(result) < 100_000
    return int(result) if is_whole and result % 1 == 0 else float(result)


def _of_plain_numbers(name: str, own: Callable[..., Any], a: Any, b: Any = None) -> Any:
    """As `_of_single_numbers`, for NumPy's."""
    if name == "%*%":  # it drops the names of a vector, and of the columns on its left
        if type(a) is pd.DataFrame and a.attrs.get("class") == "matrix":
            a = a.values if _has_only_column_names(a) else a
        a = series_array(a) if type(a) is pd.Series else a
        b = series_array(b) if type(b) is pd.Series else b
    left, right = _floats(a, b), _floats(b, a)
    if left is None or right is None or name not in ("+", "-", "*", "/", "^", "%*%"):
        return None
    if name == "%*%":
        left = left[None] if left.ndim == 1 else left
        if left.ndim != 2 or right.shape[:1] != left.shape[1:] or len(right) == 1:
            return None
        right = right.reshape(len(right), -1)
    elif left.ndim and right.ndim and left.shape != right.shape:
        if left.ndim == right.ndim or len(left) != len(right):
            return None
        left, right = (x if x.ndim == 2 else x[:, None] for x in (left, right))  # down each column
    result = silently(own, left, right)
    return None if has_missing(result) else result


def _of_words(name: str, own: Callable[..., Any], a: Any, b: Any = None) -> Any:
    """As `_of_single_numbers`, for whether text is a word. A number may have two spellings."""
    if name not in ("==", "!="):
        return None
    is_many = type(a) is np.ndarray and a.ndim == 1 and 1 < len(a) <= FEW_VALUES
    if is_many and _is_named_vector(b) and len(held := series_array(b)) == 1:
        b = None if isinstance(held, pd.Categorical) else held[0]  # one name is too few to be kept
    is_text = {*map(type, a)} == {str} if is_many else type(a) is str
    return own(a, b) if is_text and type(b) is str and b[:1].isalpha() else None


def _floats(x: Any, other: Any) -> Any:
    if type(x) is np.ndarray:
        return x if x.dtype == FLOAT and x.ndim in (1, 2) else None
    loses_name = type(x) is NamedNumber and type(other) is np.ndarray and other.ndim == 2
    is_beside_double = type(x) is Integer and type(other) is not Integer
    return np.float64(float(x)) if is_double(x) or loses_name or is_beside_double else None


def _operator(name: str, own: Callable[..., Any]) -> Callable[..., Any]:
    def operate(self: "_Operand", *other: Any) -> Any:
        x = self.x
        result = _of_single_numbers(name, own, x, *other)
        if result is not None:
            return result
        operands = x, *other
        if (result := _of_plain_numbers(name, own, *operands)) is None:
            if (result := _of_words(name, own, *operands)) is not None:
                return result
            if type(x).__module__.startswith(("plotnine", "polyformula.plots.grammar")):
                return own(*operands)
            result = required_function(name).call_from_python(*operands)
        elif type(result) is np.ndarray:
            return result
        if type(result) in (np.float64, np.int64):
            return _single_result(result, name, operands)
        column = next((x for x in operands if type(x) is pd.Series), None)
        if column is None or column.dtype.kind != "O" or column.dtype != "category" or column.attrs:
            return result
        # R drops a factor's names, but a frame's column keeps its rows.
        is_bare = not isinstance(result, pd.Series) and np.shape(result) == column.shape
        return pd.Series(result, column.index) if is_bare else result

    return operate


def _single_result(result: Any, name: str, operands: tuple[Any, ...]) -> Any:
    for report in (x for x in operands if hasattr(type(x), "with_values")):
        return report.with_values(result)
    kinds = set(map(type, operands))
    if kinds == {Integer} and type(result) is np.int64:
        return Integer(result)
    return _in_python(result, name, *operands) if kinds <= _OWN_NUMBERS else result


@dataclass(slots=True, eq=False)
class _Operand:
    x: Any

    __add__, __sub__ = _operator("+", operator.add), _operator("-", operator.sub)
    __mul__, __truediv__ = _operator("*", operator.mul), _operator("/", operator.truediv)
    __pow__, __matmul__ = _operator("^", operator.pow), _operator("%*%", operator.matmul)
    __mod__, __floordiv__ = _operator("%%", operator.mod), _operator("%/%", operator.floordiv)
    __lt__, __le__ = _operator("<", operator.lt), _operator("<=", operator.le)
    __gt__, __ge__ = _operator(">", operator.gt), _operator(">=", operator.ge)
    __eq__, __ne__ = _operator("==", operator.eq), _operator("!=", operator.ne)
    __and__, __or__ = _operator("&", operator.and_), _operator("|", operator.or_)
    __invert__, __neg__ = _operator("!", operator.invert), _operator("-", operator.neg)
    __pos__ = _operator("+", operator.pos)


@r_function("each", package="polyformula", shortcut=_wrapping(_Operand))
def each(x: Any) -> Any:
    """R's rules for the next operator: `each(x) - y`, `each(x) > 2`, `each(X) @ b`, `~each(x)`.

    Values pair by position and recycle, matrices fill by column, and a comparison with NA is NA.

    >>> from polyformula import r
    >>> rprint(r.each([1, None, 3]) > 2)
    [1] FALSE    NA  TRUE
    """
    return _Operand(x)
