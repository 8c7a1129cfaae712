"""R's functions for factors, in Python.

A factor is a Categorical whose levels are strings. It has no index, so it can be assigned to a
column of any frame of the same length.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from polyformula.calls.arguments import flag
from polyformula.errors import PolyformulaError
from polyformula.functions.intervals import intervals_for
from polyformula.functions.levels import (
    crossed,
    generated_levels,
    relabelled,
    relabelling,
    with_first_level,
)
from polyformula.values.coercion import as_factor, text_of
from polyformula.values.convert import from_python, to_python, value_of
from polyformula.values.kinds import Factor

__all__ = ["cut", "factor", "gl", "interaction", "levels", "ordered", "relevel"]


def factor(
    x: Any,
    levels: Any = None,
    labels: Any = None,
    exclude: Any = (),
    ordered: bool | None = None,
) -> pd.Categorical:
    """Values as a factor. The levels are the distinct values in sorted order, unless given.

    A value that is not among the `levels`, or is in `exclude`, becomes missing. `labels` renames
    the levels, and equal labels merge them.

    >>> rprint(factor([1, 1, 0], labels=["automatic", "manual"]))
    [1] manual    manual    automatic
    Levels: automatic manual
    """
    if exclude is None:
        raise PolyformulaError(
            "A Categorical cannot have NA as a level. Give the missing values a name first, "
            'as in x.fillna("unknown"), or write addNA(x) in the formula.'
        )
    source = as_factor(value_of(x, "x"))
    kept, names = relabelling(
        source,
        from_python(levels, "levels"),
        from_python(labels, "labels"),
        value_of(exclude, "exclude"),
    )
    is_ordered = source.ordered if ordered is None else flag(ordered, "ordered")
    return to_python(relabelled(source, kept, names, is_ordered))


def ordered(x: Any, levels: Any = None, labels: Any = None, exclude: Any = ()) -> pd.Categorical:
    """A factor whose levels have an order. A model gives it polynomial contrasts.

    >>> rprint(ordered(["low", "high"], levels=["low", "high"]))
    [1] low  high
    Levels: low < high
    """
    return factor(x, levels, labels, exclude, ordered=True)


def relevel(x: Any, ref: str | int) -> pd.Categorical:
    """The factor with `ref` as its first level, the baseline. A number is a position from 1.

    >>> rprint(levels(relevel(dataset("PlantGrowth")["group"], ref="trt2")))
    [1] "trt2" "ctrl" "trt1"
    """
    return to_python(with_first_level(value_of(x, "x"), value_of(ref, "ref")))


def levels(x: Any) -> Any:
    """The levels of a factor, or those that a model gives a column of text; else None.

    >>> rprint(levels(dataset("warpbreaks")["tension"]))
    [1] "L" "M" "H"
    """
    value = value_of(x, "x")
    return to_python(text_of(value.levels)) if isinstance(value, Factor) else None


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """The interval that each number falls in, as a factor.

    `breaks` gives the ends of the intervals, or how many equal ones to make. With `labels=False`
    the result is an array of interval numbers, from 1.

    >>> rprint(cut([1, 5, 10], [0, 5, 10]))
    [1] (0,5]  (0,5]  (5,10]
    Levels: (0,5] (5,10]
    >>> cut(seq(1, 6), breaks=3, labels=False)
    array([1, 1, 2, 2, 3, 3])
    """
    values, edges, names = (
        value_of(x, "x"),
        value_of(breaks, "breaks"),
        from_python(labels, "labels"),
    )
    intervals = intervals_for(values, edges, names, include_lowest, right, dig_lab, ordered_result)
    return to_python(intervals(values))


def interaction(
    *factors: Any, drop: bool = False, sep: str = ".", lex_order: bool = False
) -> pd.Categorical:
    """One factor with a level for each combination of the given factors, or of a frame's columns.

    >>> rprint(interaction(["a", "b"], ["x", "y"]))
    [1] a.x b.y
    Levels: a.x b.x a.y b.y
    """
    if len(factors) == 1 and isinstance(factors[0], pd.DataFrame | Mapping):
        factors = tuple(column for _, column in factors[0].items())
    parts = [as_factor(value_of(each, "factors")) for each in factors]
    return to_python(crossed(parts, drop, sep, lex_order))


def gl(
    n: int, k: int, length: int | None = None, labels: Any = None, ordered: bool = False
) -> pd.Categorical:
    """A factor of `n` levels, each `k` times in turn, repeated to `length`.

    >>> rprint(gl(2, 3, labels=["ctl", "trt"]))
    [1] ctl ctl ctl trt trt trt
    Levels: ctl trt
    """
    return to_python(generated_levels(n, k, length, from_python(labels, "labels"), ordered))
