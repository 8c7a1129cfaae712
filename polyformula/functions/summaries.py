"""R's functions that reduce a column to a number or a few."""

from collections.abc import Callable
from typing import Any

import numpy as np

from polyformula.calls.arguments import flag, number
from polyformula.errors import PolyformulaError
from polyformula.functions.order_statistics import QUARTILES, checked_quantiles, quantiles
from polyformula.values.coercion import as_floats, as_vector, combined, missing, text_of
from polyformula.values.kinds import Factor, Floats, Matrix, Times, Value, take
from polyformula.values.recycling import recycled

_MIDDLE = np.array([0.5])


def _present(x: Value | None, na_rm: object) -> Any:
    vector = as_vector(x)
    return take(vector, ~missing(vector)) if flag(na_rm, "na.rm") else vector


def _located(statistic: Callable[[Floats], Any], x: Value | None, na_rm: object) -> Value:
    """A statistic that is in the units of `x`, so that a date gives a date."""
    vector = _present(x, na_rm)
    if isinstance(vector, Times):
        return Times(np.atleast_1d(statistic(vector.values)), vector.is_date)
    return np.atleast_1d(statistic(as_floats(vector)))


def average(values: Floats) -> float:
    # R adds in extended precision too, and a last bit decides tests such as x > mean(x).
    return float(values.sum(dtype=np.longdouble) / len(values))


def _middle(values: Floats) -> float:
    return np.nan if np.isnan(values).any() else quantiles(values, _MIDDLE).item()


def mean(x: Value, trim: object = 0, na_rm: object = False) -> Value:
    share = number(trim, "trim")

    def trimmed(values: Floats) -> float:
        if share <= 0 or np.isnan(values).any():
            return average(values)
        if share >= 0.5:
            return _middle(values)
        dropped = int(len(values) * share)
        return average(np.sort(values)[dropped : len(values) - dropped])

    return _located(trimmed, x, na_rm)


def weighted_mean(x: Value, w: Value, *, na_rm: object = False) -> Floats:
    values, weights = np.broadcast_arrays(*recycled(as_floats(x), as_floats(w)))
    kept = (weights != 0) & ~(np.isnan(values) & flag(na_rm, "na.rm"))
    return np.array([average(values[kept] * weights[kept])]) / average(weights[kept])


def median(x: Value, na_rm: object = False) -> Value:
    return _located(_middle, x, na_rm)


def var(x: Value, y: Value | None = None, na_rm: object = False) -> Floats:
    if any(isinstance(v, Matrix) and v.values.shape[1] > 1 for v in (x, y)):
        raise PolyformulaError("var() takes vectors here, not a matrix of several columns.")
    first, second = as_floats(x), as_floats(x if y is None else y)
    if len(first) != len(second):
        raise PolyformulaError(f"var() was given {len(first)} and {len(second)} values.")
    if flag(na_rm, "na.rm"):
        complete = ~(np.isnan(first) | np.isnan(second))
        first, second = first[complete], second[complete]
    products = (first - average(first)) * (second - average(second))
    return np.array([products.sum(dtype=np.longdouble) / max(len(first) - 1, 0)], dtype=np.float64)


def sd(x: Value, na_rm: object = False) -> Floats:
    return np.sqrt(var(as_floats(x), na_rm=na_rm))


def extremes(ends: slice, *values: Value | None, na_rm: object = False) -> Value:
    """The part `ends` of the pair of the least and the greatest value."""
    vector = _present(combined(values), na_rm)
    if not isinstance(vector, Factor):
        return _located(lambda x: [x.min(initial=np.inf), x.max(initial=-np.inf)][ends], vector, 0)
    if not (vector.ordered or vector.is_text) or not len(vector):
        raise PolyformulaError("Only an ordered factor has a least and a greatest level.")
    least = vector.codes.argmin()
    return take(vector, [least, vector.codes.argmax() if vector.codes[least] >= 0 else least][ends])


def accumulated(operation: Any, *values: Value | None, na_rm: object = False) -> Floats:
    """sum() or prod()."""
    terms = as_floats(_present(combined(values), na_rm))
    return np.array([operation.reduce(terms, dtype=np.longdouble)], dtype=np.float64)


def quantile(
    x: Value,
    probs: Value = QUARTILES,
    na_rm: object = False,
    names: object = True,
    type: object = 7,
) -> Value:
    flag(names, "names")  # Vectors in a formula have no names either way.
    return checked_quantiles(x, probs, na_rm, type)


def interquartile_range(x: Value, na_rm: object = False, type: object = 7) -> Floats:
    return np.diff(as_floats(checked_quantiles(x, QUARTILES[1::2], na_rm, type)))


def mad(
    x: Value, center: Value | None = None, constant: object = 1.4826, na_rm: object = False
) -> Floats:
    values = as_floats(_present(x, na_rm))
    middle = _middle(values) if center is None else number(center, "center")
    return np.array([number(constant, "constant") * _middle(np.abs(values - middle))])


def length(x: Value | None) -> Value:
    return np.array([len(as_vector(x))])


def nlevels(x: Value) -> Value:
    return np.array([len(x.levels) if isinstance(x, Factor) else 0])


def levels(x: Value) -> Value | None:
    return text_of(x.levels) if isinstance(x, Factor) else None
