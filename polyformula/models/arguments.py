"""Annotations for the arguments that models and their tests have in common."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Annotated, Any, Literal, Protocol, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from polyformula.calls.arguments import flag, number
from polyformula.errors import PolyformulaError, suggestion


class OtherFrame(Protocol):
    """A frame of Polars, Arrow or the like."""

    @property
    def columns(self) -> Any: ...


def _number_where(holds: Callable[[float], bool], wanted: str) -> Callable[[Any, str], float]:
    def check(given: Any, name: str) -> float:
        if not holds(value := number(given, name)):
            raise PolyformulaError(f"`{name}` must be {wanted}, not {value:g}.")
        return value

    return check


def number_array(given: Any, name: str) -> NDArray[Any]:
    """A copy, of any shape, in which a nested list is a row."""
    try:
        return np.array(given, dtype=float)
    except (TypeError, ValueError):
        raise PolyformulaError(f"`{name}` must be numbers: a vector or a matrix.") from None


USUAL_LEVEL = float("0.95")  # an object of its own, so that `is` tells that none was given
Level: TypeAlias = Annotated[
    float, _number_where(lambda x: 0 < x < 1, "between 0 and 1, such as 0.95")
]
Positive: TypeAlias = Annotated[float, _number_where(lambda x: 0 < x < math.inf, "above 0")]
FromZero: TypeAlias = Annotated[float, _number_where(lambda x: 0 <= x < math.inf, "from 0 up")]
Steps: TypeAlias = Annotated[float, _number_where(lambda x: 1 <= x <= 1e9, "from 1 to 1e9")]
FlagOrText: TypeAlias = Annotated[
    bool | str, lambda given, name: given if isinstance(given, str) else flag(given, name)
]
Interval: TypeAlias = Literal["none", "confidence", "prediction"]
RankDeficient: TypeAlias = Literal["warnif", "simple", "NA", "NAwarn"] | None

# These reach the body as Python has them, so that it can tell how they were written.
Data: TypeAlias = pd.DataFrame | Mapping[str, Any] | OtherFrame | NDArray[Any] | None
Values: TypeAlias = ArrayLike | Sequence[Any]
ByRow: TypeAlias = str | Values | None  # R source in a string, or a vector
Picked: TypeAlias = str | int | Values | None  # by name, or by number from 1
NaAction: TypeAlias = str | Callable[..., Any] | None
ByName: TypeAlias = Mapping[str, Any] | None
# "HC3", a cluster formula such as "~ firm + year", a function of the fit, or a matrix.
Covariance: TypeAlias = str | pd.DataFrame | Values | Callable[..., Any] | None


def places_among(names: Sequence[str], wanted: Any, what: str) -> list[int]:
    """The places of some names, given as themselves or by number from 1; all for None."""
    if wanted is None:
        return list(range(len(names)))
    places = []
    for each in wanted if pd.api.types.is_list_like(wanted) else [wanted]:
        if isinstance(each, str) and each in names:
            places.append(names.index(each))
        elif isinstance(each, Real) and float(each) in range(1, len(names) + 1):
            places.append(int(float(each)) - 1)
        else:
            hint = suggestion(str(each), names) or f" Give a name, or 1 to {len(names)}."
            raise PolyformulaError(f"The model has no {what} {each!r}.{hint}")
    return places
