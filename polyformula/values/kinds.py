"""R's kinds of value, as its functions compute with them. None is ever changed in place.

Numbers are plain one-dimensional arrays: float64 with NaN for NA, or int64. A scalar is a vector of
length one, and NULL is None. A data frame stays a DataFrame.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, reduce
from operator import mul
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeGuard

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Floats as Floats
from polyformula.solver.rows import Integers as Integers
from polyformula.values.storage import index_around

FLOAT = np.dtype(float)  # NumPy would look it up anew at each mention of `float`
SECONDS_A_DAY = 86400
# Up to this many values, Python's own sets and dicts are quicker than a call to pandas.
FEW_VALUES = 200
# NA as a level of a factor, or as a name. pandas allows no missing category.
NA_LEVEL = "<NA>"
AS_IS = ("AsIs",)  # the class that I() gives
TIME_UNITS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 7 * 86400}


@dataclass(frozen=True, slots=True, eq=False)
class _Measured:
    values: NDArray[Any]

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, slots=True, eq=False)
class Logical(_Measured):
    """Booleans or, where some may be NA, the floats 0, 1 and NaN."""


@dataclass(frozen=True, slots=True, eq=False)
class Times(_Measured):
    """Seconds since 1970. Without a zone they are R's Date, and count as days."""

    zone: Any = None

    @property
    def is_date(self) -> bool:
        return self.zone is None


@dataclass(frozen=True, slots=True, eq=False)
class Durations(_Measured):
    """R's difftime: amounts of one of the `TIME_UNITS`."""

    unit: str = "days"

    def in_unit(self, unit: str) -> "Durations":
        if unit == self.unit:
            return self
        return Durations(self.values * TIME_UNITS[self.unit] / TIME_UNITS[unit], unit)


@dataclass(frozen=True, slots=True, eq=False)
class Items(_Measured):
    """A list where a vector could stand: as a frame's column, or as the cells of a matrix.

    Its objects hold a scalar as a tuple of one, and NULL as an empty tuple. So no part of it can be
    taken for a vector of numbers or text.
    """

    @classmethod
    def of(cls, items: Sequence[Any]) -> "Items":
        held = (() if x is None else (x,) if pd.api.types.is_scalar(x) else x for x in items)
        return cls(np.fromiter(held, object, len(items)))

    def as_list(self, names: Sequence[str] | None = None) -> "List":
        items = ((*x, None)[0] if type(x) is tuple and len(x) <= 1 else x for x in self.values)
        return List(items, names)


@dataclass(frozen=True, slots=True, eq=False)
class Factor:
    """A factor or, with `is_text`, a character vector: its distinct strings, in no order.

    Text from pandas stays `stored` as it was until its codes or levels are read: a column of names
    is often only counted or moved, and coding a million of them takes a quarter of a second.
    """

    codes: Integers  # -1 for NA
    levels: tuple[str, ...]
    ordered: bool = False
    is_text: bool = False
    contrasts: "str | Array | None" = None  # a name such as "contr.sum", or a matrix
    stored: Any = field(default=None, init=False)

    @classmethod
    def storing(cls, strings: Any) -> "Factor":
        """The text of an array of pandas' `str` dtype, which it takes over."""
        text = cls(np.zeros(0, int), (), is_text=True)
        object.__setattr__(text, "stored", strings)
        for name in ("codes", "levels"):
            object.__delattr__(text, name)
        return text

    if not TYPE_CHECKING:  # or mypy would accept any attribute

        def __getattr__(self, name: str) -> Any:
            if name in ("codes", "levels") and (strings := self.stored) is not None:
                self.__init__(*coded_strings(strings), is_text=True)
            return object.__getattribute__(self, name)

    def __len__(self) -> int:
        return len(self.codes if self.stored is None else self.stored)


def coded_strings(strings: Any) -> tuple[Integers, tuple[str, ...]]:
    codes, distinct = pd.factorize(strings if len(strings) > FEW_VALUES else np.asarray(strings))
    return codes, tuple(map(str, np.asarray(distinct).tolist()))


def stored_text(value: object) -> Any:
    """The pandas array of text that has not been coded. None for any other value."""
    return value.stored if isinstance(value, Factor) else None


Vector: TypeAlias = NDArray[Any] | Logical | Times | Durations | Factor | Items


@dataclass(frozen=True, slots=True, eq=False)
class Array:
    """A vector with names, a matrix or a table."""

    data: Vector  # with the first index varying fastest
    shape: tuple[int, ...]
    labels: tuple[pd.Index | None, ...]  # along each dimension; an Index's name is the dimension's
    is_table: bool = False
    attributes: Mapping[str, Any] | None = None  # any others, such as a model matrix's "assign"

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        """For Python, which is given an array of three or more dimensions as it is."""
        return np.array(numbers(self), dtype)

    @property
    def names(self) -> tuple[str, ...] | None:
        """Of a matrix's columns."""
        own = self.labels[-1]
        return None if own is None else tuple(NA_LEVEL if x is None else str(x) for x in own)


@dataclass(frozen=True, slots=True, eq=False)
class Powers:
    """Products of whole powers of some vectors, left unmultiplied.

    Rounding x^10 to a double loses what a raw polynomial fit needs, so the design gets x itself.
    """

    inputs: tuple[Floats, ...]
    exponents: tuple[tuple[int, ...], ...]  # a column's power of each input
    names: tuple[str, ...] | None = None  # None for a vector, such as x^2

    def __len__(self) -> int:
        return len(self.inputs[0])


class BasisRule(Protocol):
    """What a polynomial or a spline learned from the data. It pickles."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def is_curved(self) -> bool:
        """Whether predictions far beyond the data deserve a warning."""

    def columns(self, *inputs: Floats) -> Floats:
        """The basis at the inputs, one row of the result a column. NaN gives NaN."""


@dataclass(slots=True, eq=False)
class Basis:
    """A matrix that is made a block of rows at a time, and so is never held whole."""

    inputs: tuple[Floats, ...]
    rule: BasisRule

    def __len__(self) -> int:
        return len(self.inputs[0])


Value: TypeAlias = Vector | Array | Powers | Basis
VALUE_TYPES = (np.ndarray, Factor, Logical, Array, Powers, Basis, Times, Durations, Items)


class ClassWithPrint(tuple[str, ...]):
    """A named vector's class with its own layout. Arithmetic keeps it, and indexing drops it."""

    layout: Callable[["Array", int | None], str]


class List(list[Any]):
    """R's list of Python's values, where a dict will not do: names are absent, blank or repeated.

    A plain Python list of numbers or strings stands for a vector.
    """

    attributes: Mapping[str, Any] | None = None

    def __init__(self, items: Iterable[Any] = (), names: Sequence[str] | None = None):
        super().__init__(items)
        self.names = list(names) if names is not None and any(names) else None

    @property
    def tags(self) -> list[str]:
        """A name for each item, blank where it has none."""
        return self.names or [""] * len(self)

    def picked(self, places: Iterable[int]) -> "List":
        """The items at these places, with NULL for a place that does not exist."""
        known = [k if 0 <= k < len(self) else None for k in places]
        part = List(None if k is None else self[k] for k in known)
        if self.names is not None:
            part.names = [NA_LEVEL if k is None else self.names[k] for k in known]
        return part


def object_index(names: Iterable[Any], name: str | None = None) -> pd.Index:
    """Labels as Python strings: pandas' own string type takes four times as long to make."""
    labels = list(names)
    return index_around(np.fromiter(labels, object, len(labels)), name)


def level_index(factor: Factor, name: str | None = None) -> pd.Index:
    """A factor's levels as the labels along a table."""
    return object_index((None if x == NA_LEVEL else x for x in factor.levels), name)


def with_names(data: Vector, names: Iterable[Any] | None) -> Vector | Array:
    """A named vector; the plain one if there are no names."""
    if names is None:
        return data
    index = names if isinstance(names, pd.Index) else object_index(names)
    return Array(data, (len(data),), (index if index.name is None else index.rename(None),))


def with_attribute(value: Any, name: str, entry: Any) -> Any:
    """A vector, an array or a list with one more of its further attributes; None takes one away."""
    entries = {**(getattr(value, "attributes", None) or {}), name: entry}
    attributes = {key: x for key, x in entries.items() if x is not None} or None
    if isinstance(value, List):
        value = List(value, value.names)
        value.attributes = attributes
        return value
    return replace(as_array(value), attributes=attributes)


def as_array(value: Any) -> Array:
    """A plain vector as an array of one dimension. An array stays."""
    return value if isinstance(value, Array) else Array(value, (len(value),), (None,))


def along_axes(x: Array, axes: Sequence[int], data: Vector) -> Array:
    """An array of the data, with only these dimensions of `x` and their labels."""
    shape, labels = tuple(x.shape[k] for k in axes), tuple(x.labels[k] for k in axes)
    return Array(data, shape, labels, x.is_table)


def matrix_of(values: NDArray[Any], columns: Any = None, rows: Any = None) -> Array:
    """A matrix of numbers, from an array of rows by columns, with any names for them."""
    labels = (x if isinstance(x, pd.Index | None) else object_index(x) for x in (rows, columns))
    return Array(values.ravel("F"), values.shape, tuple(labels))


def contrasts_of(factor: Factor) -> "str | Array | None":
    """What `contrasts<-` gave a factor: a name, or a matrix with the levels along its rows."""
    if not isinstance(given := factor.contrasts, Array):
        return given
    return matrix_of(numbers(given).copy(), given.labels[1], factor.levels)


def is_matrix(value: object) -> TypeGuard[Array]:
    return isinstance(value, Array) and len(value.shape) == 2


def is_list_matrix(value: object) -> TypeGuard[Array]:
    """Whether it is a list with dimensions."""
    return isinstance(value, Array) and isinstance(value.data, Items)


def names_of(value: object) -> pd.Index | None:
    """The names of a vector's elements."""
    return value.labels[0] if isinstance(value, Array) and len(value.shape) == 1 else None


# A method that a class may have, or else None. Python is slow to find that it has none.
class_member: Callable[[type, str], Any] = lru_cache(1024)(lambda x, name: getattr(x, name, None))


def without_names(value: object) -> Any:
    """A named vector as a plain one. Any other value stays."""
    return value.data if isinstance(value, Array) and len(value.shape) == 1 else value


def kind_of(value: object) -> str:
    """The kind of a value, in the words that messages use."""
    value = without_names(value)
    if isinstance(value, Factor):
        return "text" if value.is_text else "a factor"
    if isinstance(value, Logical):
        return "logical"
    if isinstance(value, Times):
        return "a date"
    if isinstance(value, Array | Basis) or (isinstance(value, Powers) and value.names):
        return "a matrix"
    if isinstance(value, np.ndarray | Powers | Durations):
        return "numeric"
    if isinstance(value, pd.DataFrame | List | Items):
        return "a data frame" if isinstance(value, pd.DataFrame) else "a list"
    return "NULL" if value is None else "a function" if callable(value) else "not a vector"


def computed(value: object) -> Any:
    """The value with any pending powers or basis worked out."""
    if isinstance(value, Basis):
        return matrix_of(value.rule.columns(*value.inputs).T, value.rule.names)
    if isinstance(value, Powers):
        columns = [
            reduce(mul, [x**power if power != 1 else x for x, power in zip(value.inputs, powers)])
            for powers in value.exponents
        ]
        return matrix_of(np.array(columns).T, value.names) if value.names else columns[0]
    return value


def numbers(value: Value) -> Floats:
    """A value as floats for arithmetic: two-dimensional if it is a matrix."""
    if isinstance(value, np.ndarray):
        return value if value.dtype is FLOAT else value.astype(FLOAT, copy=False)
    if isinstance(value, Logical | Durations):
        return numbers(value.values)
    if isinstance(value, Times):
        return value.values / SECONDS_A_DAY if value.is_date else value.values
    if isinstance(value, Array):
        return numbers(value.data).reshape(value.shape, order="F")
    if isinstance(value, Powers | Basis):
        return numbers(computed(value))
    raise PolyformulaError(f"Numbers are needed here, but this is {kind_of(value)}.")


def cells(vector: Any) -> NDArray[Any]:
    """The array that holds a vector's elements."""
    if isinstance(vector, np.ndarray):
        return vector
    return vector.codes if isinstance(vector, Factor) else vector.values


def with_cells(vector: Any, new: NDArray[Any]) -> Any:
    """A vector of the same kind, with other `cells`."""
    if isinstance(vector, np.ndarray):
        return new
    if isinstance(vector, Factor):
        return Factor(new, vector.levels, vector.ordered, vector.is_text, vector.contrasts)
    return replace(vector, values=new)


def take(value: Value, rows: Any) -> Any:
    """The given rows of a value; `rows` is a NumPy index."""
    if isinstance(value, np.ndarray):
        return value[rows]
    if isinstance(value, Basis):
        return Basis(tuple([x[rows] for x in value.inputs]), value.rule)
    if isinstance(value, Powers):
        return Powers(tuple([x[rows] for x in value.inputs]), value.exponents, value.names)
    if (strings := stored_text(value)) is not None:
        return Factor.storing(strings[rows])
    if not isinstance(value, Array):
        return with_cells(value, cells(value)[rows])
    part = cells(value.data).reshape(value.shape, order="F")[rows]
    first, *others = value.labels
    labels = (None if first is None else first[rows], *others)
    return Array(with_cells(value.data, part.ravel("F")), part.shape, labels, value.is_table)
