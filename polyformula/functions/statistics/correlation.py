"""Variances, covariances and correlations."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.linalg

from polyformula.calls.arguments import ArrayLike, Numbers, ObjectLike, as_value
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.coercion import as_floats, as_vector, has_missing, present
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, Value, is_matrix, kind_of, matrix_of, numbers
from polyformula.values.recycling import shaped
from polyformula.values.to_python import to_python

Completeness = Literal[
    "everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs"
]
Method = Literal["pearson", "kendall", "spearman"]


@r_function("cor", reach=Reach.SUMMARY, package="stats", evaluates=("y", "x"))
def cor(
    x: ObjectLike,
    y: ObjectLike = None,
    use: Completeness = "everything",
    method: Method = "pearson",
) -> float | Floats | pd.DataFrame:
    """The correlation of two vectors, or a matrix of those between columns.

    A missing value gives a missing correlation, unless `use` is "complete.obs" (drop its row
    everywhere) or "pairwise.complete.obs" (drop its row for each pair of columns).

    >>> cars = dataset("cars")
    >>> round(cor(cars["speed"], cars["dist"]), 4)
    0.8069
    >>> cor(cars, method="spearman").round(2)
           speed  dist
    speed   1.00  0.83
    dist    0.83  1.00
    """
    result = _between("cor", partial(_correlations, method), x, y, use)
    if y is None and use != "pairwise.complete.obs":
        has_rows = len(x) > 1 if use == "everything" else not np.isnan(numbers(result)).all()
        np.fill_diagonal(numbers(result), 1 if has_rows else np.nan)
    return to_python(result)


@r_function("cov", reach=Reach.SUMMARY, package="stats", evaluates=("y", "x"))
def cov(
    x: ObjectLike,
    y: ObjectLike = None,
    use: Completeness = "everything",
    method: Literal["pearson", "spearman"] = "pearson",
) -> Any:
    """The covariance of two vectors, or a matrix of those between columns. See `cor`."""
    if method == "pearson":
        return _between("cov", _covariances, x, y, use)
    from scipy.stats import rankdata

    return _between("cov", lambda *x: _covariances(*(rankdata(k, axis=1) for k in x)), x, y, use)


@r_function("var", reach=Reach.SUMMARY, package="stats", evaluates=("x", "y"))
def var(
    x: ObjectLike, y: ObjectLike = None, na_rm: bool = False, use: Completeness | None = None
) -> Any:
    """The variance of a vector, which divides by n - 1; otherwise as `cov`."""
    second = x if y is None and not (is_matrix(x) or isinstance(x, pd.DataFrame)) else y
    return _between(
        "var", _covariances, x, second, use or ("na.or.complete" if na_rm else "everything")
    )


@r_function("sd", reach=Reach.SUMMARY, package="stats")
def sd(x: Numbers, na_rm: bool = False) -> float:
    """The standard deviation, which divides by n - 1."""
    values = present(x, na_rm)[None]
    return math.sqrt(_covariances(values, values).item())


def _between(function: str, measure: Callable[..., Floats], x: Any, y: Any, use: str) -> Any:
    is_same = y is None or y is x
    x, y = (z if z is None else _numeric(z, name) for z, name in ((x, "x"), (y, "y")))
    if y is None and not is_matrix(x):
        raise PolyformulaError(f"{function}() needs both x and y, or a frame or matrix as x.")
    left = _columns(x)
    right = left if is_same else _columns(y)
    if left.shape[1] != right.shape[1]:
        raise PolyformulaError(f"x has {left.shape[1]} rows and y has {right.shape[1]}.")
    if use == "everything" or not (has_missing(left) or has_missing(right)):
        result = measure(left, right)
    elif use == "all.obs":
        raise PolyformulaError(f'{function}() found missing values. Choose use="complete.obs".')
    elif use == "pairwise.complete.obs":
        result = _pairwise(measure, left, right)
    else:
        left, right = _complete(left, right)
        if use == "complete.obs" and not left.size:
            raise PolyformulaError(f"{function}() found no row without a missing value.")
        result = measure(left, right)
    if not (is_matrix(x) or is_matrix(y)):
        return result.item()
    rows, columns = (z.labels[1] if is_matrix(z) else None for z in (x, x if y is None else y))
    return matrix_of(result, columns, rows)


def _numeric(given: object, name: str) -> Any:
    value = value_of(given, name) if isinstance(given, pd.DataFrame) else as_value(given, name)
    if isinstance(as_vector(value), Factor):
        raise PolyformulaError(f"'{name}' must be numeric, but it is {kind_of(as_vector(value))}.")
    return value


def _columns(value: Any) -> Floats:
    return numbers(value).T if is_matrix(value) else as_floats(value)[None]


def _complete(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    complete = ~(np.isnan(left).any(axis=0) | np.isnan(right).any(axis=0))
    kept = left.compress(complete, 1)
    return kept, kept if right is left else right.compress(complete, 1)


def _pairwise(measure: Callable[..., Floats], left: Floats, right: Floats) -> Floats:
    result = np.empty((len(left), len(right)))
    for i, j in np.ndindex(result.shape):
        if right is left and j < i:
            result[i, j] = result[j, i]
        else:
            known = (left[i] == left[i]) & (right[j] == right[j])
            result[i, j] = measure(left[i][known][None], right[j][known][None]).item()
    return result


def _centred(rows: Floats) -> Floats:
    # Less its first value, a constant row is exactly zero, however its mean would round.
    centred = rows - rows[:, :1]
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


def _covariances(left: Floats, right: Floats) -> Floats:
    """Of each row of `left` with each of `right`."""
    if left.shape[1] < 2:
        return np.full((len(left), len(right)), np.nan)
    centred = _centred(left)
    found = centred @ (centred if right is left else _centred(right)).T / (left.shape[1] - 1)
    return _marked(found, left, right)


def _marked(found: Floats, left: Floats, right: Floats) -> Floats:
    """With NaN where an infinite value left no result, unless a missing one makes that NA."""
    if not has_missing(found):
        return found
    is_missing, is_infinite = (
        test(left).any(axis=1, keepdims=True) | test(right).any(axis=1)
        for test in (np.isnan, np.isinf)
    )
    is_undefined = is_infinite & ~is_missing
    return np.where(is_undefined, undefined_as_nan(found), np.where(found == found, found, np.nan))


def _correlations(method: str, left: Floats, right: Floats) -> Floats:
    if left.shape[1] < 2:
        return np.full((len(left), len(right)), np.nan)
    units = _unit_rows(left, method)
    others = units if right is left else _unit_rows(right, method)
    if method != "kendall":
        return _marked((units @ others.T).clip(-1, 1), left, right)
    from scipy.stats import kendalltau

    return np.array([[kendalltau(a, b).statistic for b in right] for a in left])


def _unit_rows(rows: Floats, method: str) -> Floats:
    """Each row centred and of length 1; NaN if it is constant or has a missing value."""
    if method == "spearman":
        from scipy.stats import rankdata

        rows = rankdata(rows, axis=1)
    centred = _centred(rows)
    lengths = np.array([[scipy.linalg.norm(row, check_finite=False)] for row in centred])
    if not lengths.all():
        warn("The standard deviation is zero for a column, so its correlations are missing.")
    centred /= lengths
    return centred


@r_function("cov2cor", package="stats")
def cov2cor(V: ArrayLike) -> Value:
    """The correlations of a covariance matrix."""
    if not is_matrix(V) or len(set(V.shape)) > 1:
        raise PolyformulaError("cov2cor() needs a square matrix.")
    deviations = np.sqrt(numbers(V).diagonal())
    correlations = numbers(V) / np.outer(deviations, deviations)
    np.fill_diagonal(correlations, 1)
    return shaped(correlations.ravel("F"), V)
