"""Sample quantiles, as R defines them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Numbers, VectorLike, count
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.text.numbers import format_numbers
from polyformula.values.coercion import (
    as_floats,
    has_missing,
    is_integer,
    present,
    whole_if_complete,
)
from polyformula.values.kinds import (
    Durations,
    Floats,
    Logical,
    Times,
    Value,
    Vector,
    names_of,
    numbers,
    with_cells,
    with_names,
)
from polyformula.values.limits import check_size
from polyformula.values.to_python import as_scalar, to_python

_QUARTILES = np.linspace(0, 1, 5)
# From this many probabilities on, R gives their names a common number of decimals.
_MANY_NAMES = 100

# Hyndman and Fan (1996): the continuous types put the kth value at (k - a) / (n + 1 - a - b).
_PLOTTING_POSITIONS = {
    4: (0, 1),
    5: (1 / 2, 1 / 2),
    6: (0, 0),
    7: (1, 1),
    8: (1 / 3, 1 / 3),
    9: (3 / 8, 3 / 8),
}
_EPSILON = float(np.finfo(float).eps)


def quantiles(values: Floats, probabilities: Floats, kind: int = 7) -> Floats:
    """Quantiles of R's type `kind`, for values and probabilities without NA."""
    size = len(values)
    if not size:
        return np.full(len(probabilities), np.nan)
    fuzz = 0 if kind == 7 else 4 * _EPSILON
    if kind <= 3:
        places = size * probabilities - (0.5 if kind == 3 else 0)
        below = np.floor(places * (1 + fuzz))
        beyond = places != below if kind == 3 else places > below
        share = np.where(beyond, 1.0, below % 2 if kind == 3 else (kind - 1) / 2)
    else:
        a, b = _PLOTTING_POSITIONS[kind]
        places = a + probabilities * (size + 1 - a - b)
        below = np.floor(places * (1 + fuzz))
        share = np.where(places - below < fuzz, 0, places - below)
    low, high = np.sort(values).take(below.astype(np.intp) + [[-1], [0]], mode="clip")
    # Mixing would turn an infinite neighbour with no share into NaN.
    with np.errstate(invalid="ignore"):
        mixed = (1 - share) * low + share * high
    return np.where((share == 0) | (low == high), low, np.where(share == 1, high, mixed))


@r_function("quantile", reach=Reach.SUMMARY, package="stats", pairs=False)
def quantile(
    x: VectorLike,
    probs: Numbers = _QUARTILES,
    na_rm: bool = False,
    names: bool = True,
    type: int = 7,
    digits: int = 7,
) -> pd.Series | Floats:
    """Sample quantiles by any of R's nine definitions: a Series, or an array if not `names`.

    >>> quantile(dataset("cars")["dist"], [0.25, 0.75]).to_dict()
    {'25%': 26.0, '75%': 56.0}
    """
    values = x.values if isinstance(x, Times) else numbers(x)
    if has_missing(values):
        if not na_rm:
            raise PolyformulaError("quantile() found missing values. Set na.rm to leave them out.")
        values = values[~np.isnan(values)]
    if (np.abs(probs - 0.5) > 0.5 + 100 * _EPSILON).any():
        raise PolyformulaError("'probs' must lie between 0 and 1.")
    if not 1 <= type <= 9:
        raise PolyformulaError(f"'type' must be from 1 to 9, not {type}.")
    result: Any = quantiles(values, np.nan_to_num(probs).clip(0, 1), type)
    result[np.isnan(probs)] = np.nan
    result = with_cells(x, result) if isinstance(x, Times) else result
    shown, percents = min(count(digits, "digits", least=1), 22), 100 * probs
    if len(percents) >= _MANY_NAMES:
        labels = [cell.strip() for cell in format_numbers(percents, shown)]
    else:
        labels = [format_numbers([percent], shown, scipen=999)[0] for percent in percents]
    labels = [f"{label}%" * (label != "NA") for label in labels]
    return to_python(with_names(result, labels if names else None))


def middle(values: Floats) -> float:
    return np.nan if has_missing(values) else quantiles(values, _QUARTILES[2:3]).item()


@r_function("median", reach=Reach.SUMMARY, package="stats")
def median(x: VectorLike, na_rm: bool = False) -> float:
    """The middle value."""
    found = located(middle, values := present(x, na_rm))
    if not is_integer(values) or (len(values) % 2 == 0 and found == found):
        return found
    own = np.array([found])  # the middle value, or NA, is of their own type
    return as_scalar(Logical(own) if isinstance(values, Logical) else whole_if_complete(own))


@r_function("IQR", reach=Reach.SUMMARY, package="stats")
def IQR(x: Numbers, na_rm: bool = False, type: int = 7) -> float:
    """The distance between the quartiles."""
    low, high = quantile(x, [0.25, 0.75], na_rm, False, type).tolist()
    return high - low


@r_function("mad", reach=Reach.SUMMARY, package="stats")
def mad(
    x: Numbers,
    center: float | None = None,
    constant: float = 1.4826,
    na_rm: bool = False,
    low: bool = False,
    high: bool = False,
) -> float:
    """The median distance from the median, scaled to estimate a normal standard deviation.

    `low` or `high` takes that one of the two middle distances, and not their mean.
    """
    values = present(x, na_rm)
    distances = np.abs(values - (middle(values) if center is None else center))
    if low and high:
        raise PolyformulaError("`low` and `high` cannot both be true.")
    if (low or high) and len(values) and len(values) % 2 == 0:
        distances = np.append(distances, np.inf if high else 0)
    return constant * middle(distances)


def located(statistic: Callable[[Floats], float], x: Vector) -> Any:
    """A statistic that is in the units of `x`, so that dates give a date."""
    if isinstance(x, Times | Durations):
        return to_python(with_cells(x, np.array([statistic(x.values)])))
    return statistic(numbers(x))


@r_function("fivenum", reach=Reach.SUMMARY, package="stats")
def fivenum(x: ArrayLike, na_rm: bool = True) -> Value:
    """Tukey's five numbers: the extremes, the hinges and the median."""
    values, names = as_floats(x), names_of(x)
    size, order = np.count_nonzero(values == values), values.argsort(kind="stable")
    if not size or size < len(values) and not na_rm:
        return np.full(5, np.nan)
    hinge = (size + 3) // 2 / 2
    places = np.array([1, hinge, (size + 1) / 2, size + 1 - hinge, size]) - 1
    low, high = order[np.floor(places).astype(int)], order[np.ceil(places).astype(int)]
    return with_names((values[low] + values[high]) / 2, None if names is None else names[low])


@r_function("ppoints", package="stats")
def ppoints(n: Numbers, a: float | None = None) -> Floats:
    """The probabilities of a Q-Q plot of `n` values, or of as many as `n` has."""
    size = len(n) if len(n) != 1 else count(n, "n")
    check_size(size, "ppoints()")
    shift = (3 / 8 if size <= 10 else 1 / 2) if a is None else a
    return (np.arange(1, size + 1) - shift) / (size + 1 - 2 * shift)
