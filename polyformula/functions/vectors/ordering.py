"""R's functions that reorder a vector, or find places in it."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import (
    ArrayLike,
    Numbers,
    ObjectLike,
    VectorLike,
    as_value,
    choice,
    flag,
)
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Integers
from polyformula.values.coercion import (
    as_floats,
    as_vector,
    has_missing,
    pooled,
    sort_keys,
    whole_if_complete,
    with_nan_apart,
    without_contrasts,
)
from polyformula.values.from_python import columns_of
from polyformula.values.indexing import length_of, picked_labels, subscript
from polyformula.values.kinds import (
    Array,
    Factor,
    Items,
    List,
    Logical,
    Value,
    Vector,
    cells,
    is_matrix,
    kind_of,
    matrix_of,
    names_of,
    stored_text,
    take,
    with_cells,
    with_names,
)
from polyformula.values.to_python import as_scalar, to_python


@r_function("order", reach=Reach.POSITION, gives_index=True)
def order(*keys: VectorLike, na_last: Any = True, decreasing: Numbers = (0,)) -> Value:
    """The positions, from 1, that sort the first vector. Further ones break ties.

    Missing values come last, or first if not `na_last`, or are left out if it is NA.
    """
    if len({len(key) for key in keys}) != 1:
        raise PolyformulaError("order() needs one or more vectors of the same length.")
    signs = np.resize(decreasing, len(keys))
    ranks = [-sort_keys(key) if down else sort_keys(key) for key, down in zip(keys, signs)]
    if pd.isna(na_last):
        places = np.lexsort(ranks[::-1])
        return places[~np.any([np.isnan(x) for x in ranks], axis=0)[places]] + 1
    if not flag(na_last, "na.last"):
        ranks = [part for x in ranks for part in (~np.isnan(x), x)]
    return np.lexsort(ranks[::-1]) + 1


@r_function("sort", reach=Reach.POSITION)
def sort(x: ArrayLike, decreasing: bool = False, na_last: Any = None) -> Value | None:
    """The values in order, with their names. Missing ones go, unless `na_last` is given."""
    if isinstance(x, np.ndarray) and na_last is None:
        ordered = np.sort(pooled([x], has_missing(x)))
        return ordered[::-1] if decreasing else ordered
    return subscript(x, order(as_vector(x), na_last=na_last, decreasing=decreasing))


@r_function("rev", reach=Reach.POSITION)
def rev(x: ObjectLike) -> Value:
    """The elements in reverse order."""
    if isinstance(x, np.ndarray):
        return x[::-1]
    return subscript(x, np.arange(length_of(x), 0, -1))


@r_function("rank", reach=Reach.POSITION)
def rank(
    x: ArrayLike,
    na_last: bool | str = True,
    ties_method: Literal["average", "first", "last", "max", "min"] = "average",
) -> Value:
    """The rank of each value, from 1. With `na_last="keep"`, missing values stay missing."""
    from scipy.stats import rankdata

    keys = sort_keys(x)
    absent, result = np.isnan(keys), np.full(len(keys), np.nan)
    step = -1 if ties_method == "last" else 1
    method = "ordinal" if ties_method in ("first", "last") else ties_method
    result[~absent] = rankdata(keys[~absent][::step], method)[::step]
    if isinstance(na_last, str):
        choice(na_last, "na.last", ["keep"])
    elif flag(na_last, "na.last"):
        result[absent] = np.arange(len(keys) - absent.sum(), len(keys)) + 1
    else:
        result += absent.sum()
        result[absent] = np.arange(absent.sum()) + 1
    return with_names(result if method == "average" else whole_if_complete(result), names_of(x))


@r_function("duplicated", reach=Reach.POSITION, gives_index=True)
def duplicated(x: ObjectLike, fromLast: bool = False) -> Value:
    """Whether each element, or each row, equals an earlier one."""
    if isinstance(x, pd.DataFrame):
        rows = pd.DataFrame(dict(enumerate(map(_keys, columns_of(to_python(x))))), copy=False)
    else:
        held = _keys(as_vector(as_value(x, "x")))
        rows = pd.DataFrame(held.reshape(x.shape if is_matrix(x) else -1, order="F"), copy=False)
    repeats = Logical(rows.duplicated(keep="last" if fromLast else "first").to_numpy())
    return with_names(repeats, x.labels[0] if is_matrix(x) else None)


def _keys(vector: Vector) -> np.ndarray:
    if isinstance(vector, Items):
        raise PolyformulaError("The items of a list cannot be compared. Use unlist() first.")
    return cells(with_nan_apart(vector))


@r_function("unique", reach=Reach.SUMMARY)
def unique(x: ObjectLike) -> Value | None:
    """The distinct elements or rows, in the order of their first appearance."""
    if isinstance(x, pd.DataFrame) or (is_matrix(x) and not x.is_table):
        return subscript(x, Logical(~np.asarray(duplicated(x))), ..., drop=False)
    vector = Items.of(x) if isinstance(x, List) else without_contrasts(as_vector(as_value(x, "x")))
    if (strings := stored_text(vector)) is not None:
        return Factor.storing(strings.unique())
    if (keys := _keys(vector)) is not cells(vector):
        return take(vector, ~pd.Index(keys).duplicated())
    return x if x is None else with_cells(vector, pd.unique(keys))


@r_function("which", reach=Reach.POSITION, gives_index=True)
def which(x: ArrayLike, arr_ind: bool = False) -> Value:
    """The positions, from 1, of the true values; with `arr_ind`, their rows and columns."""
    vector = as_vector(x)
    if not isinstance(vector, Logical):
        raise PolyformulaError(f"which() needs TRUE and FALSE, but this is {kind_of(vector)}.")
    places = (vector.values if vector.values.dtype == bool else vector.values == 1).nonzero()[0]
    if arr_ind and is_matrix(x):
        columns, rows = np.divmod(places, len(x))
        labels = picked_labels(x.labels[0], rows)
        return matrix_of(np.column_stack([rows, columns]) + 1, ["row", "col"], labels)
    return _named_places(x, places)


@r_function("which.max", spreads_frames=False, reach=Reach.SUMMARY, gives_index=True)
def which_max(x: ArrayLike) -> Value:
    """The position, from 1, of the first greatest value, with its name."""
    return _place_of(np.fmax, x)


@r_function("which.min", spreads_frames=False, reach=Reach.SUMMARY, gives_index=True)
def which_min(x: ArrayLike) -> Value:
    """The position, from 1, of the first least value, with its name."""
    return _place_of(np.fmin, x)


def _place_of(extreme: np.ufunc, x: Any) -> Any:
    values = as_floats(x)
    found = _named_places(x, np.flatnonzero(values == extreme.reduce(values, initial=np.nan))[:1])
    return found if isinstance(found, Array) else as_scalar(found)


def _named_places(x: Any, places: Integers) -> Value:
    return with_names(places + 1, picked_labels(names_of(x), places))
