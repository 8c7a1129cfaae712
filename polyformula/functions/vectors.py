"""R's functions that build, reorder and bind vectors."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import check_size, choice, count, flag
from polyformula.errors import PolyformulaError
from polyformula.functions.order_statistics import TIES, ranks
from polyformula.values.coercion import as_floats, as_vector, by_level, combined, missing
from polyformula.values.kinds import Factor, Floats, Logical, Matrix, Value, kind_of, numbers, take
from polyformula.values.recycling import filled


def c(*values: Value | None, labels_: tuple[str, ...] = ()) -> Value | None:
    # Asking for the labels lets values have names, which a formula has no use for.
    parts = [part for part in values if part is not None]
    check_size(sum(map(len, parts)), "c()")
    return combined(parts) if parts else None


def seq_len(length_out: Value) -> Value:
    size = count(length_out, "length.out")
    check_size(size, "seq_len()")
    return np.arange(1, size + 1, dtype=np.int64)


def _sort_keys(x: Value) -> Floats:
    return by_level(x, range(len(x.levels))) if isinstance(x, Factor) else as_floats(x)


def unique(x: Value) -> Value:
    return take(as_vector(x), ~pd.Index(_sort_keys(x)).duplicated())


def sort(x: Value, decreasing: object = False) -> Value:
    keys = _sort_keys(x)
    order = keys.argsort()[: len(keys) - np.isnan(keys).sum()]
    return take(as_vector(x), order[::-1] if flag(decreasing, "decreasing") else order)


def rev(x: Value) -> Value:
    return take(as_vector(x), np.arange(len(as_vector(x)))[::-1])


def rank(x: Value, na_last: object = True, ties_method: object = "average") -> Floats:
    keys = _sort_keys(x)
    absent, result = np.isnan(keys), keys.copy()
    result[~absent] = ranks(keys[~absent], choice(ties_method, "ties.method", TIES))
    if isinstance(na_last, Factor):
        choice(na_last, "na.last", ["keep"])
        return result
    gaps, is_last = absent.sum(), flag(na_last, "na.last")
    result[absent] = np.arange(1, gaps + 1) + (len(keys) - gaps if is_last else -gaps)
    return result if is_last else result + gaps


def cumulative(operation: Any, x: Value) -> Floats:
    return operation.accumulate(as_floats(x))


def diff(x: Value, lag: object = 1, differences: object = 1) -> Floats:
    values, step = as_floats(x), count(lag, "lag", least=1)
    if isinstance(x, Matrix) and x.values.shape[1] > 1:
        raise PolyformulaError("diff() takes a vector here, not a matrix of several columns.")
    repeats = count(differences, "differences", least=1)
    if repeats * step >= len(values):
        return values[:0]
    for _ in range(repeats):
        values = values[step:] - values[:-step]
    return values


def which(x: Value) -> Value:
    if not isinstance(x, Logical):
        raise PolyformulaError(f"which() needs TRUE and FALSE, but this is {kind_of(x)}.")
    return np.flatnonzero(x.values == 1) + 1


def lag(*values: Value, **named: Value) -> Value:
    raise PolyformulaError(
        "lag() does not shift a column in R's lm(): the model would use it unshifted. "
        "Make the lagged column first, as in d['x_lag'] = d['x'].shift(1)."
    )


def cbind(*values: Value | None, labels_: tuple[str, ...]) -> Matrix:
    parts = [(value, label) for value, label in zip(values, labels_) if value is not None]
    if not parts:
        raise PolyformulaError("cbind() needs at least one column.")
    rows = max(len(value) for value, _ in parts)
    columns: list[Floats] = []
    names: list[str] = []
    for value, label in parts:
        if not isinstance(value, Matrix):
            columns.append(numbers(value))
            names.append(label)
        elif len(value) == rows:
            columns += list(value.values.T)
            names += value.names or [""] * value.values.shape[1]
        else:
            raise PolyformulaError(f"cbind() was given {len(value)} rows beside {rows}.")
    check_size(rows * len(columns), "cbind()")
    stacked = np.array([x if len(x) == rows else filled(x, (rows,)) for x in columns])
    return Matrix(stacked.T, tuple(names) if any(names) else None)


def matrix(data: Value, nrow: object = None, ncol: object = None, byrow: object = False) -> Matrix:
    values = as_floats(data)
    columns = None if ncol is None else count(ncol, "ncol", least=1)
    rows = -(-len(values) // (columns or 1)) if nrow is None else count(nrow, "nrow", least=1)
    columns = columns or -(-len(values) // max(rows, 1))
    check_size(rows * columns, "matrix()")
    if flag(byrow, "byrow"):
        return Matrix(filled(values, (columns, rows)).T)
    return Matrix(filled(values, (rows, columns)))


def across_row(mean: bool, x: Value, na_rm: object = False) -> Floats:
    """rowMeans() or rowSums()."""
    if not isinstance(x, Matrix):
        raise PolyformulaError(f"A matrix such as cbind(a, b) is needed, but this is {kind_of(x)}.")
    counted = ~(missing(x) & flag(na_rm, "na.rm"))
    totals = np.where(counted, x.values, 0).sum(axis=1)
    return totals / counted.sum(axis=1) if mean else totals
