"""R's cut() and findInterval(): numbers as the intervals that they fall in."""

from functools import partial
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Numbers, VectorLike, count
from polyformula.calls.function import Learned, Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.text.numbers import break_labels
from polyformula.text.undefined import INTEGER_NA
from polyformula.values.coercion import (
    as_floats,
    has_missing,
    labelled,
    strings_of,
    whole_if_complete,
)
from polyformula.values.kinds import Floats, Logical, Times, Value, kind_of
from polyformula.values.limits import MAX_LEVELS, check_size

# Up to here, comparing with each break in turn is quicker than a binary search.
_FEW_BREAKS = 30


def _in_intervals(breaks: Floats, right: bool, closed: bool, coding: Any, x: Value) -> Value:
    """`coding` makes a factor of the intervals' codes. Without it they are numbered from 1."""
    codes = _places(_numbers_to_cut(x), breaks, closed, right) - 1
    codes[codes == len(breaks) - 1] = -1
    return coding(codes) if coding else whole_if_complete(np.where(codes < 0, np.nan, codes + 1.0))


def _places(values: Floats, breaks: Floats, closed: bool, left_open: bool) -> np.ndarray:
    """How many of the sorted breaks each value has reached; none for NA."""
    if len(breaks) > _FEW_BREAKS or len(values) < 1000:
        places = breaks.searchsorted(values, side="left" if left_open else "right")
        places[np.isnan(values)] = 0
    else:
        places = np.zeros(len(values), dtype=np.int8)
        for edge in breaks:
            places += values > edge if left_open else values >= edge
    if closed:  # the outer end that would be open
        places[values == breaks[0 if left_open else -1]] = 1 if left_open else len(breaks) - 1
    return places


@overload
def cut(
    x: VectorLike,
    breaks: Numbers,
    labels: Literal[False],
    include_lowest: bool = False,
    right: bool = True,
) -> np.ndarray: ...
@overload
def cut(
    x: VectorLike,
    breaks: Numbers,
    labels: ArrayLike = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> pd.Categorical: ...
@r_function("cut", reach=Reach.ROW, pairs=False)
def cut(
    x: VectorLike,
    breaks: Numbers,
    labels: ArrayLike = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Learned:
    """The interval that each number falls in, as a factor.

    `breaks` gives the ends of the intervals, or how many equal ones to make. With `labels=False`
    the result is an array of interval numbers, from 1.

    >>> rprint(cut([1, 5, 10], [0, 5, 10]))
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    >>> cut(seq(1, 6), breaks=3, labels=False)
    array([1, 1, 2, 2, 3, 3])
    """
    values, edges = _numbers_to_cut(x), breaks
    check_size(len(edges), "cut()", MAX_LEVELS, "intervals")
    if len(edges) == 1:
        edges = _even_breaks(values, count(edges, "breaks", least=2))
    edges = np.sort(edges[~np.isnan(edges)])
    if len(edges) < 2:
        raise PolyformulaError("cut() needs two or more breaks, or a number of intervals.")
    if (edges[1:] == edges[:-1]).any():
        raise PolyformulaError("'breaks' are not unique. Write unique() around them.")
    names: tuple[str, ...] | None
    if labels is None:
        names = _interval_labels(edges, count(dig_lab, "dig.lab"), right, include_lowest)
    elif isinstance(labels, Logical) and labels.values.tolist() == [0]:
        names = None
    else:
        names = tuple("NA" if label is None else label for label in strings_of(labels))
        if len(names) != len(edges) - 1:
            raise PolyformulaError(
                f"cut() has {len(edges) - 1} intervals but {len(names)} labels. Give one for each."
            )
    coding = names and partial(labelled, labels=names, ordered=ordered_result)
    intervals = partial(_in_intervals, edges, right, include_lowest, coding)
    return Learned(intervals(x), (x,), intervals)


@r_function("findInterval", reach=Reach.ROW, pairs=False)
def findInterval(
    x: Numbers,
    vec: Numbers,
    rightmost_closed: bool = False,
    all_inside: bool = False,
    left_open: bool = False,
) -> Learned:
    """How many of the sorted values of `vec` each number has reached."""
    if not len(vec) or has_missing(vec) or (vec[1:] < vec[:-1]).any():
        raise PolyformulaError("'vec' must be sorted from small to large, without NA.")
    locate = partial(_interval_numbers, vec, rightmost_closed, all_inside, left_open)
    return Learned(locate(x), (x,), locate)


def _interval_numbers(breaks: Floats, closed: bool, inside: bool, left_open: bool, x: Value) -> Any:
    values = as_floats(x)
    places = _places(values, breaks, closed, left_open).astype(np.int64)
    places = places.clip(1, len(breaks) - 1) if inside else places
    return np.where(np.isnan(values), INTEGER_NA, places) if has_missing(values) else places


def _interval_labels(breaks: Floats, digits: int, right: bool, closed: bool) -> tuple[str, ...]:
    ends = break_labels(breaks.tolist(), digits)
    if len(set(ends)) < len(ends):
        return tuple(f"Range_{place}" for place in range(1, len(ends)))
    labels = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in zip(ends, ends[1:])]
    if closed:
        outer = 0 if right else -1
        labels[outer] = f"[{labels[outer][1:-1]}]"
    return tuple(labels)


def _even_breaks(values: Floats, intervals: int) -> Floats:
    """Equal steps over the range, with the ends moved out by a thousandth of it."""
    check_size(intervals, "cut()", MAX_LEVELS, "intervals")
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not np.isfinite(high - low):
        raise PolyformulaError("cut() needs finite numbers to divide their range. Give the breaks.")
    margin = (high - low or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, intervals + 1)
    breaks = low + np.arange(intervals + 1) * ((high - low) / intervals)
    breaks[0], breaks[-1] = low - margin, high + margin
    return breaks


def _numbers_to_cut(x: Value) -> Floats:
    if kind_of(x) not in ("numeric", "a matrix"):
        advice = " Write as.numeric() around it." if isinstance(x, Times | Logical) else ""
        raise PolyformulaError(f"cut() needs numbers, but this is {kind_of(x)}.{advice}")
    return as_floats(x)
