"""R's cor()."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import choice
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.order_statistics import ranks
from polyformula.values.convert import value_of
from polyformula.values.kinds import Factor, Floats, Matrix, kind_of, numbers

__all__ = ["cor"]

_USES = ("everything", "all.obs", "complete.obs", "na.or.complete", "pairwise.complete.obs")
_METHODS = ("pearson", "kendall", "spearman")


def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    """The correlation of two vectors, or a table of those between columns.

    `method` is "pearson", "spearman" or "kendall". A missing value gives a missing correlation,
    unless `use` is "complete.obs" (drop its row everywhere) or "pairwise.complete.obs" (drop its
    row for each pair of columns). Rows are paired by position.

    >>> cars = dataset("cars")
    >>> round(cor(cars["speed"], cars["dist"]), 4)
    0.8069
    >>> cor(cars, method="spearman").round(2)
           speed  dist
    speed   1.00  0.83
    dist    0.83  1.00
    """
    use, method = choice(use, "use", _USES), choice(method, "method", _METHODS)
    left, row_names, is_table = _columns(x, "x")
    if y is None and not is_table:
        raise PolyformulaError("cor() needs both x and y, or a frame or matrix as x.")
    right, column_names, is_other_table = (left, row_names, True) if y is None else _columns(y, "y")
    if left.shape[1] != right.shape[1]:
        raise PolyformulaError(f"x has {left.shape[1]} rows and y has {right.shape[1]}.")
    result = _correlations(left, right, use, method)
    if not (is_table or is_other_table):
        return result.item()
    if not (row_names or column_names):
        return result
    rows = row_names or [f"[{place + 1},]" for place in range(len(left))]
    columns = column_names or [f"[,{place + 1}]" for place in range(len(right))]
    return pd.DataFrame(result, index=list(rows), columns=list(columns))


def _columns(given: Any, name: str) -> tuple[Floats, tuple[str, ...] | None, bool]:
    value = value_of(given, name)
    if isinstance(value, Factor):
        raise PolyformulaError(f"'{name}' must be numeric, but it is {kind_of(value)}.")
    if isinstance(value, Matrix):
        return value.values.T, value.names, True
    return numbers(value)[None, :], None, False


def _correlations(left: Floats, right: Floats, use: str, method: str) -> Floats:
    is_square = left is right
    complete = ~(np.isnan(left).any(axis=0) | np.isnan(right).any(axis=0))
    if use == "all.obs" and not complete.all():
        raise PolyformulaError('cor() found missing values. Choose use="complete.obs".')
    if use == "complete.obs" and not complete.any():
        raise PolyformulaError("cor() found no row without a missing value.")
    if use == "pairwise.complete.obs" and not complete.all():
        results = [[_pair(a, b, method) for b in right] for a in left]
        result, has_constant = np.array(results).transpose(2, 0, 1)
    else:
        if use != "everything" and not complete.all():
            left, right = left[:, complete], right[:, complete]
        result, has_constant = _table(left, left if is_square else right, method)
        if is_square and left.shape[1] > 1 and use != "pairwise.complete.obs":
            np.fill_diagonal(result, 1)
    if np.any(has_constant):
        warn("The standard deviation is zero for a column, so its correlations are missing.")
    return result


def _pair(first: Floats, second: Floats, method: str) -> tuple[float, bool]:
    both = ~(np.isnan(first) | np.isnan(second))
    result, has_constant = _table(first[None, both], second[None, both], method)
    return result.item(), has_constant


def _table(left: Floats, right: Floats, method: str) -> tuple[Floats, bool]:
    """The correlation of each row of `left` with each of `right`, and whether one is constant."""
    if left.shape[1] < 2:
        return np.full((len(left), len(right)), np.nan), False
    if method == "kendall":
        from scipy.stats import kendalltau

        result = np.array([[kendalltau(a, b).statistic for b in right] for a in left])
    else:
        units = _unit_rows(left, method)
        result = (units @ (units if right is left else _unit_rows(right, method)).T).clip(-1, 1)
    return result, bool(_is_constant(left).any() or _is_constant(right).any())


def _is_constant(rows: Floats) -> Any:
    return (rows == rows[:, :1]).all(axis=1)


def _unit_rows(rows: Floats, method: str) -> Floats:
    """Each row centred and of length 1; NaN if it is constant or has a missing value."""
    if method == "spearman":
        rows = np.array([row * np.nan if np.isnan(row).any() else ranks(row) for row in rows])
    with np.errstate(all="ignore"):
        # Less its first value, a constant row is exactly zero, however its mean would round.
        centred = rows - rows[:, :1]
        centred -= centred.mean(axis=1, keepdims=True)
        centred /= np.abs(centred).max(axis=1, keepdims=True)
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    return centred
