"""Tables of counts, and their margins."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, Labelled, ObjectLike, Strings, VectorLike
from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import cell_codes, grouping_factors
from polyformula.functions.frames.making import lettered
from polyformula.functions.numbers.arithmetic import applied
from polyformula.solver.rows import Floats
from polyformula.values.arrays import margin_axes, shape_of
from polyformula.values.coercion import (
    as_codes,
    as_vector,
    is_integer,
    missing,
    present,
    whole_if_complete,
    with_levels,
    with_missing_as_level,
)
from polyformula.values.indexing import as_list
from polyformula.values.kinds import (
    Array,
    Factor,
    List,
    Value,
    Vector,
    along_axes,
    as_array,
    kind_of,
    level_index,
    numbers,
    object_index,
    with_cells,
)
from polyformula.values.limits import check_size


@r_function("table", labelled=True)
def table(
    *factors: ObjectLike,
    exclude: Strings | None = (),
    useNA: Literal["no", "ifany", "always"] = "no",
    dnn: Strings | None = None,
) -> Value:
    """The count of each combination of levels: a Series for one factor, and a DataFrame for two."""
    if len(factors) == 1 and isinstance(factors[0].value, List | pd.DataFrame):
        items = as_list(factors[0].value)
        whole = factors[0].symbol
        counted = [f"{whole}.{k + 1}" for k in range(len(items))] if len(items) > 1 else [whole]
        factors = tuple(map(Labelled, items, items.names or counted))
    if useNA == "no" and exclude != () and None not in (exclude or ()):
        useNA = "ifany"  # what is excluded takes the place of NA
    parts = []
    for given, factor in zip(factors, grouping_factors(List(part.value for part in factors))):
        if useNA == "no" and "NaN" in factor.levels and kind_of(given.value) != "a factor":
            factor = with_levels(factor, [x for x in factor.levels if x != "NaN"])
        absent = missing(factor) if useNA != "no" else np.zeros(0, bool)
        if exclude:
            factor = with_levels(factor, [x for x in factor.levels if x not in exclude])
        if useNA == "always" or absent.any():
            whole = with_missing_as_level(factor)  # but what is excluded stays out
            factor = with_cells(whole, np.where(absent, whole.codes, factor.codes))
        parts.append(factor)
    return tabled(parts, dnn or [part.symbol for part in factors])


def tabled(factors: Sequence[Factor], names: Sequence[str], weights: Floats | None = None) -> Array:
    """The count, or the sum of the weights, in each cell."""
    if len({len(factor) for factor in factors}) != 1 or len(names) != len(factors):
        raise PolyformulaError("A table needs one or more vectors of the same length.")
    shape = tuple(len(factor.levels) for factor in factors)
    counts = np.bincount(cell_codes(factors) + 1, weights, math.prod(shape) + 1)[1:]
    return Array(counts, shape, tuple(map(level_index, factors, names)), True)


@r_function("tabulate", spreads_frames=False, reach=Reach.SUMMARY)
def tabulate(bin: VectorLike, nbins: int | None = None) -> Value:
    """How often each of 1, 2, ... occurs."""
    values = present(numbers(as_codes(bin, "tabulate()")), True)
    size = int(max(1, values.max(initial=1)) if nbins is None else nbins)
    check_size(size, "tabulate()")
    return np.bincount(values.clip(0, size + 1).astype(np.intp), minlength=size + 1)[1 : size + 1]


@r_function("as.table")
def as_table(x: ArrayLike) -> Value:
    """A matrix or a named vector as a table."""
    array = as_array(x)
    return replace(array, labels=lettered(array), is_table=True)


def _totals(x: Any, margin: Vector | None) -> tuple[Floats, list[int]]:
    axes = [] if margin is None else margin_axes(x, margin)
    values = numbers(x)
    return values.sum(tuple(k for k in range(values.ndim) if k not in axes), keepdims=True), axes


@r_function("proportions", "prop.table", spreads_frames=False)
def proportions(x: ArrayLike, margin: VectorLike | None = None) -> Value:
    """Each cell's share of the whole, or of its row (`margin` 1) or its column (2)."""
    totals = np.broadcast_to(_totals(x, margin)[0], numbers(x).shape)
    return applied(np.divide, x, totals.ravel("F"))


@r_function("marginSums", "margin.table")
def marginSums(x: ArrayLike, margin: VectorLike | None = None) -> Value:
    """The sum of each row (`margin` 1) or column (2), or of the whole."""
    totals, axes = _totals(x, margin)
    data = np.moveaxis(totals, axes, range(len(axes))).ravel("F")
    data = whole_if_complete(data) if is_integer(as_vector(x)) else data
    return along_axes(x, axes, data) if axes else data


@r_function("addmargins", package="stats")
def addmargins(A: ArrayLike, margin: VectorLike | None = None) -> Value:
    """The table with its sums along the edges."""
    axes = margin_axes(A, np.arange(len(shape_of(A) or ())) + 1.0 if margin is None else margin)
    values, labels = numbers(A), list(A.labels)
    for axis in axes:
        own = [""] * A.shape[axis] if labels[axis] is None else labels[axis]
        values = np.concatenate([values, values.sum(axis, keepdims=True)], axis)
        labels[axis] = object_index([*own, "Sum"], getattr(own, "name", None))
    return Array(values.ravel("F"), values.shape, tuple(labels), A.is_table)
