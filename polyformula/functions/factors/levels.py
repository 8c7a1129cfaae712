"""R's functions that make factors. Each learns its levels, so that new rows are coded alike.

In Python a factor is a Categorical whose levels are strings. It has no index, so it can be assigned
to a column of any frame of the same length.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    ArrayLike,
    ObjectLike,
    Strings,
    VectorLike,
    as_value,
    count,
    number,
    text,
)
from polyformula.calls.function import Learned, Reach, body_of, r_function
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, departs_from_r, suggestion, warn
from polyformula.values.coercion import (
    as_factor,
    labelled,
    level_codes,
    missing,
    recoded,
    strings_of,
    text_of,
    used_levels,
    with_levels,
    with_missing_as_level,
    without_unused,
)
from polyformula.values.from_python import columns_of
from polyformula.values.integers import Integer
from polyformula.values.kinds import (
    NA_LEVEL,
    Array,
    Factor,
    List,
    Logical,
    Value,
    kind_of,
    numbers,
    without_names,
)
from polyformula.values.labels import like
from polyformula.values.limits import MAX_LEVELS, check_size
from polyformula.values.to_python import new_frame, to_python

_NOT_GIVEN: Any = np.empty(0)


@dataclass(frozen=True, eq=False)
class Recoding:
    """Which values a factor was made from, and the label that each got."""

    kept: Sequence[str]
    labels: Sequence[str]
    ordered: bool
    dropped: Sequence[str] | None = ()  # the values that become NA; None for all others
    contrasts: str | Array | None = None

    def __call__(self, x: Value) -> Factor:
        if isinstance(x, Logical) and all(map(str.isdigit, self.kept)):  # R matches it as numbers
            x = numbers(x)
        source = with_missing_as_level(as_factor(x)) if NA_LEVEL in self.kept else as_factor(x)
        if self.dropped is not None:
            codes = level_codes(source.levels, [*self.kept, *self.dropped])
            for level in (source.levels[used] for used in used_levels(source) if codes[used] < 0):
                raise PolyformulaError(
                    f"The new level '{level}' was not in the data that the model was fitted to."
                    + suggestion(level, self.kept)
                )
        same = source.levels == tuple(self.kept)
        result = labelled((source if same else with_levels(source, self.kept)).codes, self.labels)
        return replace(result, ordered=self.ordered, contrasts=self.contrasts)


def recoding_to(result: Factor) -> Recoding:
    """The recoding that keeps each value as its own label."""
    return Recoding(result.levels, result.levels, result.ordered, contrasts=result.contrasts)


def learned_factor(x: Value, result: Factor) -> Learned:
    return Learned(result, (x,), recoding_to(result))


def required_factor(x: object, function: str) -> Factor:
    if not isinstance(x, Factor):
        raise PolyformulaError(
            f"{function}() needs a factor, not {kind_of(x)}. Use factor() first."
        )
    return as_factor(x)


def _named_as_given(result: Any, x: Any) -> Any:
    """A factor keeps a vector's names, which only R's functions see. A column has none."""
    made = to_python(result.value if isinstance(result, Learned) else result)
    is_named = isinstance(x, pd.Series) and x.name is None and not x.attrs.get("unnamed")
    if isinstance(made, pd.Categorical):
        vars(made)["element_names"] = x.index if is_named else getattr(x, "element_names", None)
    return made


_OF_EACH: dict[str, Any] = {"reach": Reach.ROW, "present": _named_as_given}


@r_function_returning[pd.Categorical]("factor", pairs=False, **_OF_EACH)
def factor(
    x: VectorLike,
    levels: Strings | None = None,
    labels: Strings | None = None,
    exclude: ArrayLike = _NOT_GIVEN,
    ordered: bool | None = None,
) -> Learned:
    """Values as a factor. The levels are the distinct values in sorted order, unless given.

    A value that is not among the `levels`, or is in `exclude`, becomes missing. `labels` renames
    the levels, and equal labels merge them. With an `exclude` that lacks NA, such as None, the
    missing values are a level. pandas shows it as "<NA>".

    >>> rprint(factor([1, 1, 0], labels=["automatic", "manual"]))
    [1] manual    manual    automatic
    Levels: automatic manual
    """
    source = as_factor(x)
    if source is not x and levels is labels is ordered is None and exclude is _NOT_GIVEN:
        return learned_factor(x, source)
    dropped = [NA_LEVEL] if exclude is _NOT_GIVEN else _with_na_level(strings_of(exclude))
    if NA_LEVEL not in dropped:
        source = with_missing_as_level(source)
    given = without_unused(source).levels if levels is None else _with_na_level(levels)
    kept = [level for level in given if level not in dropped]
    for level in (level for level, uses in Counter(kept).items() if uses > 1):
        raise PolyformulaError(f"The level '{level}' is given twice in 'levels'.")
    names = kept if labels is None else _with_na_level(labels)
    if len(names) == 1 != len(kept):
        names = [f"{names[0]}{place + 1}" for place in range(len(kept))]
    if len(names) != len(kept):
        raise PolyformulaError(
            f"There are {len(names)} labels for {len(kept)} levels. Give one label for each level."
        )
    recoding = Recoding(kept, names, source.ordered if ordered is None else ordered, None)
    replay = replace(recoding, dropped=dropped) if levels is None else recoding
    return Learned(recoding(source if levels is None else x), (x,), replay)


def _with_na_level(strings: Sequence[str | None]) -> list[str]:
    return [NA_LEVEL if string is None else string for string in strings]


@r_function_returning[pd.Categorical]("ordered", pairs=False, **_OF_EACH)
def ordered(
    x: VectorLike,
    levels: Strings | None = None,
    labels: Strings | None = None,
    exclude: ArrayLike = _NOT_GIVEN,
) -> Learned:
    """A factor whose levels have an order. A model gives it polynomial contrasts.

    >>> rprint(ordered(["low", "high"], levels=["low", "high"]))
    [1] low  high
    Levels: low < high
    """
    return body_of(factor)(x, levels, labels, exclude, ordered=True)


@r_function("as.factor", **_OF_EACH)
def as_factor_(x: VectorLike) -> Learned:
    """As `factor`, but a factor stays as it is."""
    return learned_factor(x, as_factor(x))


@r_function("as.ordered", **_OF_EACH)
def as_ordered(x: VectorLike) -> Learned:
    """As `ordered`, but an ordered factor stays as it is."""
    return learned_factor(x, x) if isinstance(x, Factor) and x.ordered else body_of(ordered)(x)


@r_function_returning[pd.Categorical]("relevel", package="stats", pairs=False, **_OF_EACH)
def relevel(x: VectorLike, ref: VectorLike) -> Learned:
    """The factor with `ref` as its first level, the baseline. A number is a position from 1.

    >>> rprint(levels(relevel(dataset("PlantGrowth")["group"], ref="trt2")))
    [1] "trt2" "ctrl" "trt1"
    """
    source = required_factor(x, "relevel")
    if source.ordered:
        raise PolyformulaError(
            "relevel() is only for unordered factors. Use factor(x, ordered = FALSE) first."
        )
    if isinstance(ref, Factor):
        first = text(ref, "ref")
        if first not in source.levels:
            raise PolyformulaError(
                f"'{first}' is not an existing level.{suggestion(first, source.levels)}"
            )
    elif 1 <= (place := number(ref, "ref")) < len(source.levels) + 1:
        first = source.levels[int(place) - 1]
    else:
        raise PolyformulaError(
            f"ref = {place:g} is a position, and there are {len(source.levels)} levels. "
            f'For the level of that name, write ref = "{place:g}".'
        )
    return learned_factor(x, with_levels(source, list(dict.fromkeys([first, *source.levels]))))


@r_function("droplevels", **_OF_EACH)
def droplevels(x: ObjectLike) -> Learned | Any:
    """A factor, or each factor of a data frame, without the levels that do not occur."""
    if isinstance(x, pd.DataFrame):
        columns = [_dropped(v) if kind_of(v) == "a factor" else v for v in columns_of(x)]
        return like(new_frame(x.columns, columns, x.index), x)
    return learned_factor(x, _dropped(required_factor(without_names(x), "droplevels")))


def _dropped(factor: Any) -> Factor:
    return replace(without_unused(factor), contrasts=None)


@r_function("addNA", **_OF_EACH)
def addNA(x: VectorLike, ifany: bool = False) -> Learned:
    """A factor in which missing values are a level. pandas shows it as "<NA>"."""
    source = as_factor(x)
    is_needless = ifany and not missing(source).any()
    return learned_factor(x, source if is_needless else with_missing_as_level(source))


@r_function_returning[np.ndarray | None]("levels", reach=Reach.SUMMARY)
def levels(x: ObjectLike) -> Value | None:
    """The levels of a factor, or those that a model gives a column of text; else None.

    >>> rprint(levels(dataset("warpbreaks")["tension"]))
    [1] "L" "M" "H"
    """
    if not isinstance(without_names(x), Factor):
        return None
    return text_of([None if level == NA_LEVEL else level for level in as_factor(x).levels])


@r_function("nlevels", reach=Reach.SUMMARY)
def nlevels(x: ObjectLike) -> int:
    """The number of a factor's levels; 0 for any other value."""
    return Integer(len(without_names(x).levels) if kind_of(x) == "a factor" else 0)


@r_function_returning[pd.Categorical]("gl", reach=Reach.POSITION)
def gl(
    n: int, k: int, length: int | None = None, labels: Strings | None = None, ordered: bool = False
) -> Value:
    """A factor of `n` levels, each `k` times in turn, repeated to `length`.

    >>> rprint(gl(2, 3, labels=["ctl", "trt"]))
    [1] ctl ctl ctl trt trt trt
    Levels: ctl trt
    """
    every = count(n, "n", least=1) * count(k, "k", least=1)
    size = every if length is None else count(length, "length")
    check_size(n, "gl()", MAX_LEVELS, "levels")
    check_size(size, "gl()")
    names = range(1, n + 1) if labels is None else labels
    if len(names) < n:
        raise PolyformulaError(f"gl() has {len(names)} labels for {n} levels.")
    codes = np.arange(size, dtype=np.int32) // min(k, size or 1) % n
    return labelled(codes, list(map(str, names)), ordered)


@r_function("levels<-", pairs=False, present=_named_as_given)
def set_levels(x: VectorLike, *, value: ObjectLike) -> Value:
    """The factor with its levels renamed in order, or by a dict of old names. Equal ones merge."""
    if kind_of(x) != "a factor":
        warn(f"This is {kind_of(x)}, which has no levels to rename. Use factor() first.")
        departs_from_r("This is no factor, so it gets no levels. R keeps them, to no other effect.")
        return x
    if isinstance(value, List):
        renamed = {
            old: new
            for new, olds in zip(value.names or (), value)
            for old in strings_of(as_value(olds, "value"))
        }
        order = list(value.names or ())
        names = [renamed.get(level, level if level in order else None) for level in x.levels]
    else:
        order = names = strings_of(as_value(value, "value"))
    if len(names) < len(x.levels):
        raise PolyformulaError(f"There are {len(names)} names for {len(x.levels)} levels.")
    levels = [name for name in dict.fromkeys(order) if name is not None]
    codes = recoded(x.codes, (-1 if name is None else levels.index(name) for name in names))
    contrasts = x.contrasts if len(levels) == len(x.levels) else None
    return Factor(codes, tuple(levels), x.ordered, contrasts=contrasts)
