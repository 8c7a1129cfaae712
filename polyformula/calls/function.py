"""What an entry of the function table says, so that `predict` can replay it on new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from polyformula.values.kinds import Value


class Reach(Enum):
    """Which rows of its arguments each row of a function's result depends on."""

    ROW = auto()  # its own row, like log: computed again on new rows
    SUMMARY = auto()  # all rows, like mean: the result is kept from the fit
    POSITION = auto()  # the order or the company of the rows, like rank: refused on new rows


@dataclass(frozen=True, slots=True, eq=False)
class Learned:
    """Returned in place of a value by a function that learns from the data, like `scale`."""

    value: Value
    inputs: tuple[Value, ...]  # the very argument objects that have a value a row
    replay: Callable[..., Value]  # gives the value for new inputs; it must pickle


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    """An R function. The signature of `compute` is R's, with `_` for `.` and `*args` for `...`."""

    compute: Callable[..., Any]
    reach: Reach = Reach.ROW
    package: str = "base"
    takes_pending: bool = False  # gets Powers and Basis arguments as they are, not computed
    quoted: tuple[str, ...] = ()  # parameters where a bare function name stands for its text
    takes_model: bool = False  # its argument is a fitted model
    recycles: bool = True  # pairs a constant vector with the rows, so cannot replay with one
