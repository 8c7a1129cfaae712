"""Matrices: making them, and their algebra."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, ObjectLike, VectorLike, as_value, count
from polyformula.calls.function import Reach, r_function
from polyformula.errors import IN_FORMULA, PolyformulaError, doubt
from polyformula.functions.numbers.arithmetic import operand
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.coercion import as_text, as_vector, has_missing, strings_of
from polyformula.values.indexing import as_list
from polyformula.values.kinds import (
    Array,
    Factor,
    Logical,
    Value,
    cells,
    is_matrix,
    kind_of,
    matrix_of,
    names_of,
    numbers,
    object_index,
    with_cells,
    with_names,
)
from polyformula.values.limits import check_size
from polyformula.values.recycling import filled


@r_function("matrix", reach=Reach.POSITION)
def matrix(
    data: VectorLike = None,
    nrow: int | None = None,
    ncol: int | None = None,
    byrow: bool = False,
    dimnames: ObjectLike = None,
) -> Value:
    """A matrix filled column by column, or row by row, with the data repeated as needed."""
    data = Logical(np.array([np.nan])) if data is None or not len(data) else data
    columns = None if ncol is None else count(ncol, "ncol")
    rows = -(-len(data) // (columns or 1)) if nrow is None else count(nrow, "nrow")
    columns = -(-len(data) // max(rows, 1)) if columns is None else columns
    check_size(rows * columns, "matrix()")
    if len(data) > rows * columns > 0:
        doubt(f"The matrix has room for only {rows * columns} of the {len(data)} values.")
    held = filled(cells(data), rows * columns)
    held = held.reshape(rows, columns).ravel("F") if byrow else held
    data = with_cells(as_text(data) if isinstance(data, Factor) else data, held)
    return Array(data, (rows, columns), dimension_labels(dimnames, (rows, columns)))


def dimension_labels(dimnames: Any, shape: tuple[int, ...]) -> tuple[pd.Index | None, ...]:
    """R's list of names for each dimension, checked against their lengths."""
    items = as_list(dimnames)
    labels: list[Any] = [None] * len(shape)
    for axis, (item, size) in enumerate(zip(items, shape)):
        names = strings_of(as_value(item, "dimnames"))
        if names and len(names) != size:
            raise PolyformulaError(f"There are {len(names)} names for a dimension of {size}.")
        labels[axis] = (
            object_index(names, items.names[axis] if items.names else None) if names else None
        )
    return tuple(labels)


@r_function("as.matrix", reach=Reach.ROW)
def as_matrix(x: ArrayLike) -> Value:
    """A frame as a matrix, which is text if any column is; a vector as one column."""
    if is_matrix(x) or (isinstance(x, Logical) and IN_FORMULA.get()):
        return x
    vector = as_vector(x)
    return Array(
        as_text(vector) if isinstance(vector, Factor) else vector,
        (len(vector), 1),
        (names_of(x), None),
    )


@r_function("%*%", reach=Reach.ROW, recycles=False, pairs=False)
def matrix_product(x: ArrayLike, y: ArrayLike) -> Value:
    left, right = (numbers(z) if is_matrix(z) else operand(as_vector(z)) for z in (x, y))
    # A vector serves as a row or as a column, whichever fits.
    if left.ndim == 1:
        left = left[None, :] if len(left) == len(right) else left[:, None]
    if right.ndim == 1:
        right = right[:, None] if len(right) == left.shape[1] else right[None, :]
    if left.shape[1] != len(right):
        raise PolyformulaError(
            f"%*% cannot multiply {left.shape[1]} columns by {len(right)} rows. They must match."
        )
    check_size(len(left) * right.shape[1], "%*%")
    rows, columns = (z.labels[k] if is_matrix(z) else None for k, z in enumerate((x, y)))
    return matrix_of((right.T @ left.T).T, columns, rows)


def _margin(name: str, axis: int, is_mean: bool) -> Callable[..., Any]:
    def function(x: ArrayLike, na_rm: bool = False) -> Value:
        if not is_matrix(x):
            raise PolyformulaError(
                f"A matrix such as cbind(a, b) is needed, but this is {kind_of(x)}."
            )
        values, counts = numbers(x), x.shape[1 - axis]
        if na_rm and has_missing(values):
            values, counts = np.where(np.isnan(values), 0, values), (values == values).sum(1 - axis)
        totals = values.sum(1 - axis)
        means = np.where(counts, totals / counts, NOT_A_NUMBER) if is_mean else totals
        labels = x.labels[axis]
        return with_names(means, None if labels is None else labels.rename(None))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The {'mean' if is_mean else 'sum'} of each {('row', 'column')[axis]}."
    return r_function(name, reach=(Reach.ROW, Reach.SUMMARY)[axis])(function)


rowSums = _margin("rowSums", 0, False)
rowMeans = _margin("rowMeans", 0, True)
colSums = _margin("colSums", 1, False)
colMeans = _margin("colMeans", 1, True)
