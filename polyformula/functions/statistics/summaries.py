"""R's functions that reduce a vector to a number or two."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from polyformula.calls.arguments import Numbers, ObjectLike, VectorLike
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError, doubt, silently, warn
from polyformula.functions.numbers.arithmetic import precision_for
from polyformula.functions.statistics.quantiles import located, middle
from polyformula.text.undefined import INTEGER_NA, NOT_A_NUMBER, is_undefined
from polyformula.values.coercion import (
    as_doubles,
    as_vector,
    combined,
    has_missing,
    is_integer,
    pooled,
    present,
    sort_keys,
    text_of,
    whole_if_complete,
)
from polyformula.values.kinds import (
    VALUE_TYPES,
    Durations,
    Factor,
    Floats,
    Logical,
    Times,
    Value,
    Vector,
    cells,
    kind_of,
    numbers,
    take,
)
from polyformula.values.to_python import as_scalar


def total(values: Floats) -> Any:
    found = np.add.reduce(values, None, precision_for(values))
    # The first NA or NaN prevails. Without one, infinities have cancelled.
    return found if found == found else np.append(values[np.isnan(values)], NOT_A_NUMBER)[0]


def average(values: Floats) -> float:
    return float(total(values) / len(values)) if len(values) else NOT_A_NUMBER


def _of_complete(statistic: Callable[[Floats], Any], *kinds: type) -> Callable[..., Any]:
    """A short way for loops, which ask for a statistic of a bare vector of finite numbers."""
    dtypes = list(map(np.dtype, kinds))

    def shortcut(*given: Any, **named: object) -> Any:
        if named or len(given) != 1 or type(x := given[0]) is not np.ndarray:
            return None
        if x.dtype not in dtypes or x.size not in x.shape[:1] or has_missing(x):
            return None
        found = silently(statistic, numbers(x.ravel()))
        return found if math.isfinite(found) else None

    return shortcut


@r_function("mean", reach=Reach.SUMMARY, shortcut=_of_complete(average, float, np.int64))
def mean(x: ObjectLike, trim: float = 0, na_rm: bool = False) -> float:
    """The mean, after dropping the share `trim` from each end; NA if a value is, unless `na_rm`."""
    if not isinstance(x, VALUE_TYPES) or isinstance(as_vector(x), Factor):
        doubt(f"mean() needs numbers, but this is {kind_of(x)}.")
        return math.nan

    def trimmed(values: Floats) -> float:
        if has_missing(values):  # NA prevails over NaN
            return float(as_doubles(values)[np.argmax(2 * np.isnan(values) - is_undefined(values))])
        if trim <= 0:
            return average(values)
        if trim >= 0.5:
            return middle(values)
        dropped = int(len(values) * trim)
        return average(np.sort(values)[dropped : len(values) - dropped])

    return located(trimmed, present(as_vector(x), na_rm))


@r_function("weighted.mean", reach=Reach.SUMMARY, package="stats")
def weighted_mean(x: Numbers, w: Numbers = None, *, na_rm: bool = False) -> float:
    """The mean with weights `w`."""
    if w is None:
        return mean(x, na_rm=na_rm)
    if len(w) != len(x):
        raise PolyformulaError(f"'x' has {len(x)} values, but 'w' has {len(w)}.")
    if has_missing(x) or not w.all():
        kept = (w != 0) & ~(np.isnan(x) & na_rm)
        x, w = as_doubles(x[kept]), w[kept]
    return float(total(x * w) / total(w)) if len(w) else NOT_A_NUMBER


def _double_total(values: Floats) -> np.float64:
    return np.float64(total(values))


@r_function("sum", reach=Reach.SUMMARY, pairs=False, shortcut=_of_complete(_double_total, float))
def sum_(*values: VectorLike, na_rm: bool = False) -> float:
    """The sum of all the values."""
    terms = pooled(values, na_rm)
    if is_integer(terms) and not has_missing(cells(terms)):
        is_mask = isinstance(terms, Logical)
        return np.int64(np.count_nonzero(terms.values)) if is_mask else terms.sum()  # type: ignore[return-value]
    if is_integer(terms):
        return INTEGER_NA
    if isinstance(terms, Durations):
        return located(total, terms)
    return _double_total(numbers(terms))


@r_function("prod", reach=Reach.SUMMARY, pairs=False)
def prod(*values: VectorLike, na_rm: bool = False) -> float:
    """The product of all the values."""
    return float(numbers(pooled(values, na_rm)).prod())


@r_function("min", reach=Reach.SUMMARY, pairs=False)
def min_(*values: VectorLike, na_rm: bool = False) -> float:
    """The least of all the values."""
    return as_scalar(_extreme(np.argmin, pooled(values, na_rm)))


@r_function("max", reach=Reach.SUMMARY, pairs=False)
def max_(*values: VectorLike, na_rm: bool = False) -> float:
    """The greatest of all the values."""
    return as_scalar(_extreme(np.argmax, pooled(values, na_rm)))


@r_function("range", reach=Reach.SUMMARY, pairs=False)
def range_(*values: VectorLike, na_rm: bool = False, finite: bool = False) -> Value:
    """The least and the greatest of all the values."""
    vector = pooled(values, na_rm or finite)
    if finite and isinstance(vector, np.ndarray):
        vector = vector[np.isfinite(vector)]
    return combined([_extreme(np.argmin, vector), _extreme(np.argmax, vector)])


def _extreme(find: Callable[[Any], Any], vector: Vector) -> Vector:
    if kind_of(vector) == "text" and not len(vector):
        return text_of([None])
    if isinstance(vector, Factor) and not (len(vector) and (vector.ordered or vector.is_text)):
        raise PolyformulaError("Only an ordered factor has a least and a greatest level.")
    if not len(vector) and isinstance(vector, Times | Durations):
        raise PolyformulaError("There are no dates to take the least or greatest of.")
    if not len(vector):
        warn("There are no values, so the least is Inf and the greatest is -Inf.")
        return np.array([np.inf if find is np.argmin else -np.inf])
    keys = sort_keys(vector)
    if keys[place := find(keys)] != keys[place]:  # NumPy finds a NaN first, and NA prevails
        place = np.argmax(2 * np.isnan(keys) - is_undefined(keys))
    found = take(vector, [place])
    return whole_if_complete(numbers(found)) if isinstance(found, Logical) else found
