"""dplyr's functions of vectors."""

from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, ObjectLike, VectorLike, as_object, as_value, count
from polyformula.calls.function import Reach, body_of, r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, refuse_in_formula
from polyformula.functions.factors.crossing import row_codes
from polyformula.functions.numbers.logic import NA, truth
from polyformula.functions.vectors.ordering import rank
from polyformula.values.cells import class_of
from polyformula.values.coercion import (
    as_text,
    as_vector,
    combined,
    is_integer,
    missing,
    present,
    sort_keys,
    strings_of,
    text_of,
    whole_if_complete,
    with_levels,
)
from polyformula.values.from_python import columns_of
from polyformula.values.indexing import picked
from polyformula.values.kinds import (
    Factor,
    Items,
    List,
    Logical,
    Value,
    Vector,
    cells,
    kind_of,
    numbers,
)
from polyformula.values.recycling import stretched
from polyformula.values.to_python import as_scalar, to_python


def vector_of(given: object, name: str) -> Vector:
    """A column's worth of values. A matrix of one column, as `scale` gives, counts."""
    value = np.array([given]) if type(given) is int else as_object(given, name)
    if isinstance(value, pd.DataFrame):
        raise PolyformulaError(f"'{name}' would be a data frame. Put it in list().")
    if isinstance(value, List):
        return Items.of(value)
    value = as_value(value, name)
    if len(getattr(value, "shape", ())) > 1 and value.shape[1] != 1:
        raise PolyformulaError(f"'{name}' would be a matrix. Make a column at a time.")
    return as_vector(value)


def recycled_to(size: int, vector: Vector, name: str) -> Vector:
    """Unlike base R, the tidyverse repeats only a single value."""
    if len(vector) not in (1, size):
        raise PolyformulaError(f"'{name}' has {len(vector)} values, but must have {size} or 1.")
    return stretched(vector, size)


def common_size(vectors: Sequence[Sized]) -> int:
    return next((len(x) for x in vectors if len(x) != 1), 1)


def stacked(vectors: Sequence[Vector], name: str) -> Vector:
    """End to end. A bare NA takes the others' kind, and a factor beside text is text."""
    if len(vectors) == 1:
        return vectors[0]
    if {*map(type, vectors)} in ({np.ndarray}, {Logical}):
        return combined(vectors)
    is_blank = [isinstance(x, Logical) and missing(x).all() for x in vectors]
    known = [x for x, blank in zip(vectors, is_blank) if not blank] or vectors
    kinds = set(map(kind_of, known))
    if len(kinds) > 1 and kinds not in ({"text", "a factor"}, {"logical", "numeric"}):
        raise PolyformulaError(f"'{name}' would mix {' and '.join(sorted(kinds))}.")
    parts = [picked(known[0], np.full(len(x), -1)) if b else x for x, b in zip(vectors, is_blank)]
    result = combined([as_text(x) for x in parts] if "text" in kinds else parts)
    is_ordered = all(getattr(x, "ordered", False) for x in known)
    return replace(result, ordered=True) if is_ordered else result  # type: ignore[type-var]


def _first_true(masks: Sequence[Any], values: Sequence[Vector], name: str) -> Vector:
    """For each row, the value of the first mask that holds there, or else the last value."""
    size = common_size([*masks, *values])
    for each in (x for x in (*masks, *values) if len(x) != size):
        recycled_to(size, each, name)
    starts = np.cumsum([0, *map(len, values)])
    places = [start + np.arange(len(x)) for start, x in zip(starts, values)]
    return picked(stacked(values, name), np.select(masks, places[:-1], places[-1]))


@r_function("case_when", package="dplyr", pairs=False)
def case_when(*cases: tuple[Any, Any], default: VectorLike = NA) -> Value:
    """The value of the first `(condition, value)` whose condition is true, and not missing.

    >>> from polyformula import r
    >>> x = r.c(1, 5, r.NA)
    >>> r.case_when((x < 2, "low"), (x < 9, "high"), default="unknown").tolist()
    ['low', 'high', 'unknown']
    """
    if not cases or not all(isinstance(case, tuple) and len(case) == 2 for case in cases):
        raise PolyformulaError("case_when() takes pairs of a condition and a value.")
    masks = [truth(vector_of(test, "a condition")) == 1 for test, _ in cases]
    values = [as_vector(as_value(value, "a value")) for _, value in cases]
    return _first_true(masks, [*values, default], "case_when()")


@r_function("if_else", package="dplyr", reach=Reach.ROW, pairs=False)
def if_else(
    condition: VectorLike, true: VectorLike, false: VectorLike, missing: VectorLike = NA
) -> Value:
    """As `ifelse`, but factors and dates keep their kind."""
    masks = [truth(condition) == side for side in (1, 0)]
    return _first_true(masks, [true, false, missing], "if_else()")


@r_function("coalesce", package="dplyr", reach=Reach.ROW, pairs=False)
def coalesce(x: VectorLike, *others: VectorLike) -> Value:
    """For each row, the first of the values that is not missing."""
    return _first_true([~missing(each) for each in (x, *others)], [x, *others, NA], "coalesce()")


@r_function("replace_na", package="tidyr", reach=Reach.ROW, pairs=False)
def replace_na(data: ObjectLike, replace: ObjectLike) -> Value | pd.DataFrame:
    """The vector with another value for the missing ones; or a frame, with a list of them."""
    if not isinstance(data, pd.DataFrame):
        return _filled(as_vector(data), as_vector(replace))
    frame = data.copy()
    for name, value in zip(replace.names, replace):
        if name in frame:
            old, new = vector_of(frame[name], name), as_vector(as_value(value, name))
            frame[name] = to_python(_filled(old, new))
    return frame


def _filled(data: Vector, replace: Vector) -> Vector:
    """A factor stays one, and so do integers."""
    filled: Any = body_of(coalesce)(data, replace) if missing(data).any() else data
    if isinstance(data, np.ndarray) and is_integer(data) and not (filled % 1 > 0).any():
        return whole_if_complete(numbers(filled))
    if not isinstance(data, Factor) or data.is_text or kind_of(filled) != "text":
        return filled
    if strings_of(replace)[0] not in data.levels:
        raise PolyformulaError(f"'{strings_of(replace)[0]}' is not a level of the factor.")
    return Factor(with_levels(as_text(filled), data.levels).codes, data.levels, data.ordered)


@r_function("recoded", "dplyr::recode", package="dplyr", pairs=False)
def recoded(
    x: VectorLike, new: dict[str, Any], default: VectorLike = None, missing: VectorLike = NA
) -> Value:
    """dplyr's `recode`. Other values stay if they are of the new ones' kind, or else are NA."""
    values = [vector_of(value, str(old)) for old, value in new.items()]
    is_factor, kind = kind_of(x) == "a factor", kind_of(values[0] if values else x)
    old = text_of(x.levels) if is_factor else x
    if default is None:
        default = old if {*map(class_of, values)} <= {class_of(old)} else NA
    texts = as_text(old)
    masks = [texts.codes == (texts.levels + (key,)).index(key) for key in map(str, new)]
    if isinstance(x, np.ndarray):
        masks = [x == pd.to_numeric(key, "coerce") for key in map(str, new)]
    found: Any = _first_true([*masks, texts.codes < 0], [*values, missing, default], "recode()")
    if not is_factor or kind != "text":
        return picked(found, x.codes) if is_factor else found
    levels = [*dict.fromkeys(level for level in strings_of(found) if level is not None)]
    return Factor(picked(with_levels(found, levels), x.codes).codes, tuple(levels), x.ordered)  # type: ignore[union-attr]


def _shifted(x: Vector, steps: int, default: Vector | None, order_by: Vector | None) -> Vector:
    refuse_in_formula(
        "lag() does not shift a column in R's lm(): the model would use it unshifted. "
        "Make the lagged column first, as in d['x_lag'] = d['x'].shift(1)."
    )
    order = np.arange(len(x))
    if order_by is not None:
        order = sort_keys(by_code_point(order_by)).argsort(kind="stable")
    places = order.argsort() - steps
    pool = x if default is None else stacked([x, default], "default")
    return picked(pool, np.append(order, len(x))[np.where(places < 0, -1, places.clip(0, len(x)))])


@r_function("lag", package="dplyr", reach=Reach.ROW, pairs=False)
def lag(
    x: VectorLike, n: int = 1, default: VectorLike = None, order_by: VectorLike | None = None
) -> Value:
    """The value `n` rows before. A formula may not call it, since base R's does not shift."""
    return _shifted(x, count(n, "n"), default, order_by)


@r_function("lead", package="dplyr", pairs=False)
def lead(
    x: VectorLike, n: int = 1, default: VectorLike = None, order_by: VectorLike | None = None
) -> Value:
    """The value `n` rows after."""
    return _shifted(x, -count(n, "n"), default, order_by)


@r_function("desc", package="dplyr", reach=Reach.POSITION)
def desc(x: VectorLike) -> Value:
    """Numbers that sort in the opposite order."""
    if not isinstance(x, Factor):
        return -sort_keys(x)
    places = body_of(rank)(x, "keep", "min") if x.is_text else sort_keys(x) + 1
    return whole_if_complete(-numbers(places))


def by_code_point(x: Any) -> Any:
    """Text as a factor in dplyr's order, which has every capital before any small letter."""
    is_text = kind_of(x) == "text"
    return replace(with_levels(x, sorted(x.levels)), is_text=False) if is_text else x


def ranks(x: Vector, ties: str) -> Vector:
    """Whole numbers from 1, and none for a missing value."""
    return whole_if_complete(numbers(body_of(rank)(by_code_point(x), "keep", ties)))


@r_function("min_rank", package="dplyr", reach=Reach.POSITION)
def min_rank(x: VectorLike) -> Value:
    """The rank of each value. Ties share the lowest, and a missing value has none."""
    return ranks(x, "min")


@r_function("dense_rank", package="dplyr", reach=Reach.POSITION)
def dense_rank(x: VectorLike) -> Value:
    """As `min_rank`, with no gaps after ties."""
    return picked(np.arange(1, len(x) + 1), pd.factorize(numbers(ranks(x, "min")), sort=True)[0])


@r_function("percent_rank", package="dplyr", reach=Reach.POSITION)
def percent_rank(x: VectorLike) -> Value:
    """The share of the other values that are less than each."""
    others = np.array([(~missing(x)).sum() - 1])
    return required_function("/").body(numbers(ranks(x, "min")) - 1, others)


@r_function("ntile", package="dplyr", reach=Reach.POSITION)
def ntile(x: VectorLike, n: int) -> Value:
    """Which of `n` nearly equal groups each value falls in, by rank. Larger groups come first."""
    size, extra = divmod(int((~missing(x)).sum()), count(n, "n", least=1))
    tiles = np.arange(1, n + 1).repeat(size + (np.arange(n) < extra))
    return picked(tiles, np.nan_to_num(numbers(ranks(x, "first"))).astype(int) - 1)


@r_function("n_distinct", package="dplyr", pairs=False)
def n_distinct(*vectors: ObjectLike, na_rm: bool = False) -> int:
    """The number of distinct values, or of combinations, or of a frame's rows."""
    parts = (columns_of(x) if isinstance(x, pd.DataFrame) else [x] for x in vectors)
    x, *others = (vector_of(column, "x") for part in parts for column in part)
    if others:
        is_dropped = np.any([missing(each) & na_rm for each in (x, *others)], 0)
        x = row_codes([x, *others], len(x))[~is_dropped]
    absent = missing(x)
    return len(set(cells(x)[~absent].tolist())) + (not na_rm and bool(absent.any()))


@r_function("nth", package="dplyr", pairs=False)
def nth(x: ObjectLike, n: int, *, default: VectorLike = None, na_rm: bool = False) -> Value:
    """The value at a place from 1, or from the end if it is negative."""
    vector = present(vector_of(x, "x"), na_rm)
    if default is not None and abs(n) > len(vector):
        return as_scalar(default)
    place = n - 1 if n >= 0 else len(vector) + n
    found = picked(vector, np.array([place]))
    return found.as_list()[0] if isinstance(found, Items) else as_scalar(found)


@r_function("first", package="dplyr", pairs=False)
def first(x: ObjectLike, *, default: VectorLike = None, na_rm: bool = False) -> Value:
    """The first value."""
    return body_of(nth)(x, 1, default=default, na_rm=na_rm)


@r_function("last", package="dplyr", pairs=False)
def last(x: ObjectLike, *, default: VectorLike = None, na_rm: bool = False) -> Value:
    """The last value."""
    return body_of(nth)(x, -1, default=default, na_rm=na_rm)


@r_function("between", package="dplyr", reach=Reach.ROW, pairs=False)
def between(x: VectorLike, left: VectorLike, right: VectorLike) -> Value:
    """Whether each value lies within the bounds, or on one."""
    at_most, both = required_function("<=").body, required_function("&").body
    return both(at_most(left, x), at_most(x, right))


@r_function("near", package="dplyr", reach=Reach.ROW, pairs=False)
def near(x: Numbers, y: Numbers, tol: float = 2**-26) -> Value:
    """Whether the numbers differ by less than `tol`."""
    return required_function("<").body(np.abs(x - y), np.array([tol]))


@r_function("na_if", package="dplyr", reach=Reach.ROW, pairs=False)
def na_if(x: VectorLike, y: VectorLike) -> Value:
    """The vector with NA where it equals `y`."""
    is_equal = truth(required_function("==").body(x, y)) == 1
    return picked(x, np.where(is_equal, -1, np.arange(len(x))))


@r_function("cummean", package="dplyr", reach=Reach.POSITION)
def cummean(x: Numbers) -> Value:
    """The mean of the values so far."""
    return x.cumsum() / np.arange(1, len(x) + 1)
