"""R's indexing, replacement and operators, for Python. Positions count from 1.

pandas pairs values by label, counts from 0 and skips what is missing. These follow R's rules.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, ObjectLike, VectorLike, as_object, number
from polyformula.calls.function import Reach, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError
from polyformula.functions.vectors.sequences import colon
from polyformula.syntax.tree import Name
from polyformula.values.coercion import as_text, missing
from polyformula.values.from_python import SCALARS
from polyformula.values.indexing import as_list, element, member, subscript
from polyformula.values.kinds import VALUE_TYPES, Factor, Logical, Value, kind_of, without_names
from polyformula.values.replacement import element_replaced, replaced
from polyformula.values.to_python import as_scalar, to_python

_ALL = slice(None)
_WHOLE_NUMBERS = frozenset([int, np.int64])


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
        result = subscript(as_object(self.x, "x"), *map(_index, keys), drop=self.drop)
        is_one = all(isinstance(k, SCALARS) for k in keys)
        return as_scalar(result) if is_one else to_python(result)


def _plain_numbers(x: Any, keys: tuple[Any, ...]) -> Any:
    """A short way to what loops ask for most: a part that has no names in R. Or else None."""
    if isinstance(x, pd.DataFrame) and len(keys) == 2 and type(keys[0]) in _WHOLE_NUMBERS:
        row, column = keys
        if type(column) is str and column in x.columns:
            place = x.columns.get_loc(column)
            column = place + 1 if type(place) is int and column else None
        # One cell of a matrix with only one set of names would keep its name.
        if type(column) in _WHOLE_NUMBERS and "unnamed" not in x.attrs:
            is_within = 1 <= row <= len(x.index) and 1 <= column <= len(x.columns)
            cell = x.iat[row - 1, column - 1] if is_within else None
            return cell if type(cell) is np.float64 else None
    elif place := _numpy_index(x, keys):
        part = x[place]
        return part.copy() if type(part) is np.ndarray else part
    return None


def _numpy_index(x: Any, keys: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """NumPy's index for a cell, a row or a column within an array of floats. Or else None."""
    if type(x) is not np.ndarray or x.ndim != len(keys) or x.dtype != float:
        return None
    place: tuple[Any, ...] = ()
    for key, size in zip(keys, x.shape):
        if type(key) in _WHOLE_NUMBERS and 1 <= key <= size:
            place += (int(key) - 1,)
        elif x.ndim == 2 and _ALL not in place and (key is ... or _is_blank(key)):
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


@r_function("at", shortcut=lambda *x, **named: None if named or len(x) != 1 else _Indexer(*x))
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
    place = None if others or type(copy) is not bool else _numpy_index(x, indexes)
    new = value.values if isinstance(value, pd.Series) else value
    if not (place and _fits(new, x[place])):
        return None
    x = x.copy("K") if copy or not x.flags.writeable else x
    x[place] = new if type(new) is not np.ndarray or _ALL in place else new[0]
    return x


@r_function("put", "[<-", pairs=False, shortcut=_put_plain_numbers)
def put(x: Any, *indexes: Any, value: Any, copy: bool = True) -> Value:
    """R's `x[...] <- value`: a changed copy, which grows as needed. `...` is the blank index.

    With `copy=False`, `x` itself may be changed and returned, which is quicker for a long vector.

    >>> from polyformula import r
    >>> r.put([1, 2], 4, value=9).tolist()
    [1.0, 2.0, nan, 9.0]
    """
    places = [as_object(index, "indexes") for index in indexes]
    return replaced(as_object(x, "x"), places or [...], as_object(value, "value"))


def _fits(value: Any, part: Any) -> bool:
    if type(value) is np.ndarray:
        return value.dtype == float and value.shape == (part.size,)
    return isinstance(value, (float, np.int64)) or type(value) is int and abs(value) < 2**53


@r_function("replace", reach=Reach.POSITION)
def replace_(x: ObjectLike, list: ObjectLike, values: ObjectLike) -> Value:
    """A copy of `x` with `values` at the places `list`."""
    return replaced(x, (list,), values)


@r_function("element", "[[", "getElement", pairs=False)
def element_(x: Any, *indexes: ObjectLike) -> Any:
    """R's `x[[...]]`: one element of a vector or a list, or a column, without names."""
    by_name = hasattr(x, "components") and kind_of(indexes[0]) == "text"
    whole = x if by_name else as_object(x, "x")
    found = element(whole, *indexes)
    return as_scalar(found) if isinstance(whole, VALUE_TYPES) or len(indexes) > 1 else found


@r_function("member", "$")
def member_(x: Any, name: str) -> Any:
    """R's `x$name`: a column, an item of a list or a component of a result; None if absent."""
    return member(x if hasattr(x, "components") else as_object(x, "x"), name)


@r_function("put.element", "[[<-", "$<-", pairs=False)
def put_element(x: ObjectLike, *indexes: ObjectLike, value: Any) -> Value:
    """R's `x[[...]] <- value` and `x$name <- value`: a changed copy. None removes the element."""
    return element_replaced(x, indexes, value)


@r_function("item")
def item(x: VectorLike) -> Any:
    """The one value of a vector as Python's own number, string or truth value."""
    if len(x) != 1 or (isinstance(x, Logical) and missing(x)[0]):
        raise PolyformulaError(
            f"One value is needed, but this is {'NA' if len(x) == 1 else len(x)}."
        )
    return as_scalar(as_text(x) if isinstance(x, Factor) else x)


@r_function("items")
def items(x: ObjectLike) -> list[Any]:
    """What R's `for` goes through: the elements of a vector or a list, or a frame's columns."""
    is_factor = isinstance(without_names(x), Factor)
    return list(as_list(as_text(x) if is_factor else x))


@r_function("by.position")
def by_position(x: Any) -> Any:
    """A Series, a frame or a matrix marked to pair by position, whatever its row labels say."""
    if isinstance(x, pd.Series | pd.DataFrame):
        x = x.copy(deep=False)
        x.attrs["by_position"] = True
    return x


@r_function("named")
def named(name: str, value: Any, variable: bool = False) -> Labelled:
    """An argument with any name, which may come before unnamed ones: `c(named("a", 1), 2)`.

    With `variable`, it is as if R had a variable of that name, which names only a vector.
    """
    return Labelled(value, "", Name(name)) if variable else Labelled(value, name)


def _operator(name: str) -> Callable[..., Any]:
    return lambda self, *other: required_function(name).door(self.x, *other)


@dataclass(frozen=True, slots=True, eq=False)
class _Operand:
    x: Any

    __add__, __sub__, __mul__, __truediv__ = map(_operator, "+-*/")
    __pow__, __mod__, __floordiv__, __matmul__ = map(_operator, ["^", "%%", "%/%", "%*%"])
    __lt__, __le__, __gt__, __ge__ = map(_operator, ["<", "<=", ">", ">="])
    __eq__, __ne__ = map(_operator, ["==", "!="])
    __and__, __or__, __invert__, __neg__ = map(_operator, "&|!-")


@r_function("each")
def each(x: Any) -> Any:
    """R's rules for the next operator: `each(x) - y`, `each(x) > 2`, `each(X) @ b`, `~each(x)`.

    Values pair by position and recycle, matrices fill by column, and a comparison with NA is NA.

    >>> from polyformula import r
    >>> rprint(r.each([1, None, 3]) > 2)
    [1] FALSE    NA  TRUE
    """
    return _Operand(x)
