"""R's kinds of vector, as formulas compute with them. None is ever changed in place.

Numbers are plain one-dimensional arrays: float64 with NaN for NA, or int64. A scalar is a vector of
length one, and NULL is None.
"""

from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Floats as Floats
from polyformula.solver.rows import Integers as Integers

SECONDS_A_DAY = 86400


@dataclass(frozen=True, slots=True, eq=False)
class Logical:
    values: Floats  # 0, 1 or NaN

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, slots=True, eq=False)
class Times:
    """A Date, which counts as days, or a date-time, which counts as seconds."""

    values: Floats  # seconds since 1970, for both
    is_date: bool

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, slots=True, eq=False)
class Matrix:
    values: Floats  # rows by columns
    names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)


@dataclass(frozen=True, slots=True, eq=False)
class Factor:
    """A factor or, with `is_text`, a character vector whose distinct strings are sorted."""

    codes: Integers  # -1 for NA
    levels: tuple[str, ...]
    ordered: bool = False
    is_text: bool = False
    contrasts: "str | Matrix | None" = None  # set by C(): a name such as "contr.sum", or a matrix

    def __len__(self) -> int:
        return len(self.codes)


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


@dataclass(frozen=True, slots=True, eq=False)
class Basis:
    """A matrix that is made a block of rows at a time, and so is never held whole."""

    inputs: tuple[Floats, ...]
    rule: BasisRule

    def __len__(self) -> int:
        return len(self.inputs[0])


Value: TypeAlias = NDArray[Any] | Logical | Times | Matrix | Factor | Powers | Basis


def kind_of(value: object) -> str:
    """The kind of a value, in the words that messages use."""
    if isinstance(value, Factor):
        return "text" if value.is_text else "a factor"
    if isinstance(value, Logical):
        return "logical"
    if isinstance(value, Times):
        return "a date"
    if isinstance(value, Matrix | Basis) or (isinstance(value, Powers) and value.names):
        return "a matrix"
    if isinstance(value, np.ndarray | Powers):
        return "numeric"
    return "NULL" if value is None else "not a vector"


def computed(value: Value) -> NDArray[Any] | Logical | Times | Matrix | Factor:
    """The value with any pending powers or basis worked out."""
    if isinstance(value, Basis):
        return Matrix(value.rule.columns(*value.inputs).T, value.rule.names)
    if isinstance(value, Powers):
        columns = [
            np.prod([x**power for x, power in zip(value.inputs, powers)], axis=0)
            for powers in value.exponents
        ]
        return Matrix(np.array(columns).T, value.names) if value.names else columns[0]
    return value


def numbers(value: Value) -> Floats:
    """A value as floats for arithmetic: two-dimensional if it is a matrix."""
    if isinstance(value, np.ndarray):
        return value if value.dtype == np.float64 else value.astype(np.float64)
    if isinstance(value, Logical | Matrix):
        return value.values
    if isinstance(value, Times):
        return value.values / SECONDS_A_DAY if value.is_date else value.values
    if isinstance(value, Powers | Basis):
        return numbers(computed(value))
    raise PolyformulaError(f"Numbers are needed here, but this is {kind_of(value)}.")


def take(value: Value, rows: Any) -> Value:
    """The given rows of a value; `rows` is a NumPy index."""
    if isinstance(value, np.ndarray):
        return value[rows]
    if isinstance(value, Factor):
        return replace(value, codes=value.codes[rows])
    if isinstance(value, Powers | Basis):
        return replace(value, inputs=tuple(x[rows] for x in value.inputs))
    return replace(value, values=value.values[rows])


def same_values(first: Value, second: Value) -> bool:
    if isinstance(first, Factor) and isinstance(second, Factor):
        return first.levels == second.levels and np.array_equal(first.codes, second.codes)
    return kind_of(first) == kind_of(second) and np.array_equal(
        numbers(first), numbers(second), equal_nan=True
    )
