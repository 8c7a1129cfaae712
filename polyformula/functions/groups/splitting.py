"""Splitting data into groups, and a function of each."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, ObjectLike, VectorLike, as_object, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import Learned, Reach, body_of, r_function
from polyformula.calls.registry import FunctionLike
from polyformula.errors import PolyformulaError, RError, departs_from_r
from polyformula.functions.factors.crossing import cell_codes, crossed, grouping_factors
from polyformula.functions.factors.levels import Recoding, learned_factor
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.groups.applying import ignores_names, simplified
from polyformula.functions.numbers.logic import NA
from polyformula.functions.statistics.summaries import mean
from polyformula.functions.vectors.attributes import NROW
from polyformula.functions.vectors.ordering import order
from polyformula.options import current
from polyformula.reports.report import LOSES_CLASS, Report
from polyformula.solver.rows import Integers
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import variable_names
from polyformula.values.arrays import transposed
from polyformula.values.coercion import (
    as_factor,
    as_vector,
    bare,
    combined,
    strings_of,
    text_of,
    with_levels,
    without_unused,
)
from polyformula.values.from_python import columns_of, from_python, listed
from polyformula.values.indexing import as_list, length_of, picked, subscript, with_integers
from polyformula.values.kinds import (
    VALUE_TYPES,
    Array,
    Durations,
    Factor,
    Items,
    List,
    Times,
    Value,
    Vector,
    is_list_matrix,
    is_matrix,
    kind_of,
    level_index,
    take,
    without_names,
)
from polyformula.values.labels import like
from polyformula.values.printing import printed
from polyformula.values.recycling import stretched
from polyformula.values.replacement import as_column, replaced
from polyformula.values.to_python import new_frame, to_python


def group_rows(factors: Sequence[Factor], count: int) -> list[Integers]:
    """The rows of each combination of levels, with the first factor varying fastest."""
    if not factors or any(len(factor) != count for factor in factors):
        raise PolyformulaError(f"The groups need one value for each of the {count} rows.")
    size, codes = math.prod(len(factor.levels) for factor in factors), cell_codes(factors) + 1
    order = codes.astype(np.uint16 if size < 2**16 else np.intp).argsort(kind="stable")
    return np.split(order, np.bincount(codes, minlength=size + 1).cumsum())[1:-1]


def _rows_of(x: Any, rows: Integers) -> Any:
    if isinstance(x, pd.DataFrame):
        return to_python(like(with_integers(x.take(rows), x), x))
    is_plain = not (isinstance(x, List) or is_matrix(x))
    return to_python(take(x, rows) if is_plain else subscript(x, rows + 1))


def _group_labels(groups: object, factors: Sequence[Factor]) -> tuple[pd.Index, ...]:
    names: Any = as_list(groups).names if isinstance(groups, List | pd.DataFrame) else None
    return tuple(map(level_index, factors, names or [None] * len(factors)))


def _named_groups(groups: Any, data: Any) -> Any:
    """The variables of a formula such as `~ g + h`, from a frame. Other groups stay as they are."""
    is_text = kind_of(groups) == "text" and len(groups) == 1
    source = strings_of(groups)[0] if is_text else groups
    if not (isinstance(source, str) and source.lstrip().startswith("~")):
        return groups
    if not isinstance(data, pd.DataFrame):
        raise RError("Only a data frame can be grouped by a formula.")
    names = variable_names(node := parse(source))
    if deparse(node).replace("`", "") != "~" + " + ".join(names):
        raise PolyformulaError("The groups must be columns joined by +. Compute any other first.")
    return subscript(data, text_of(names))


@r_function("split")
def split(x: ObjectLike, f: ObjectLike, drop: bool = False, sep: str = ".") -> List:
    """The values or rows of each group, by the name of its level. A frame takes `f="~ g + h"`."""
    size = len(x) if isinstance(x, pd.DataFrame) else length_of(x)
    groups = stretched(crossed(grouping_factors(_named_groups(f, x)), sep), size)
    groups = without_unused(groups) if drop else groups
    return List([_rows_of(x, rows) for rows in group_rows([groups], len(groups))], groups.levels)


@r_function("tapply")
def tapply(
    X: ObjectLike,
    INDEX: ObjectLike,
    FUN: FunctionLike,
    *arguments: Any,
    default: VectorLike = NA,
    simplify: bool = True,
    **named: Any,
) -> Value | List:
    """`FUN` of the values in each group: a Series for one factor, and a matrix for two."""
    INDEX = _named_groups(INDEX, X)
    factors = grouping_factors(INDEX)
    size = len(X) if isinstance(X, pd.DataFrame) else length_of(X)
    groups, labels = group_rows(factors, size), _group_labels(INDEX, factors)
    whole = without_names(X) if ignores_names(FUN) else X
    results = _of_each(whole, groups, lambda part: FUN(part, *arguments, **named))
    if simplify:
        return _arranged(results, labels, default)
    return List(results, crossed(factors).levels)


def _of_each(x: Any, groups: list[Integers], function: Callable[[Any], Any]) -> list[Any]:
    """None for a group that is empty."""
    return [function(_rows_of(x, rows)) if len(rows) else None for rows in groups]


def _arranged(results: list[Any], labels: tuple[pd.Index, ...], empty: Vector = NA) -> Value | List:
    """One result for each cell, or None for an empty one, as an array if all are single values."""
    values = [as_object(result, "the result") for result in results]
    if not all(x is None or (isinstance(x, VALUE_TYPES) and length_of(x) == 1) for x in values):
        return listed(Array(Items.of(results), tuple(map(len, labels)), labels))
    data = combined([bare(as_vector(empty if x is None else x), "R") for x in values])
    return Array(data, tuple(map(len, labels)), labels) if results or len(labels) > 1 else data


@r_function("ave", reach=Reach.ROW, package="stats")
def ave(x: ArrayLike, *groups: VectorLike, FUN: FunctionLike = mean) -> Learned:
    """For each value, the mean of its group, or another `FUN` of that group."""
    factors = list(map(as_factor, groups or [np.zeros(length_of(x))]))
    rows = [part for part in group_rows(factors, length_of(x)) if len(part)]
    results = [as_vector(as_value(each, "FUN")) for each in _of_each(as_vector(x), rows, FUN)]
    spread = combined([stretched(result, len(part)) for result, part in zip(results, rows)])
    value = replaced(x, (np.concatenate([np.zeros(0, int), *rows]) + 1,), spread)
    by_group = combined(results) if all(len(result) == 1 for result in results) else None
    firsts = [part[0] for part in rows]
    keys = [take(factor, firsts) for factor in factors]
    return Learned(value, groups or (x,), partial(_of_group, keys, by_group, bool(groups)))


def _of_group(
    keys: list[Factor], values: Vector | None, is_grouped: bool, *groups: Value
) -> Vector:
    """New rows get what their group had in the fit."""
    if values is None:
        raise PolyformulaError(
            "This cannot be computed for new data: it depends on the other rows."
        )
    if not is_grouped:
        return stretched(values, len(groups[0]))
    names = text_of(list(map("\0".join, zip(*map(strings_of, keys)))))
    cell = crossed([as_factor(group) for group in groups], "\0")
    return picked(values, Recoding(names.levels, names.levels, False)(cell).codes)


@r_function("reorder", reach=Reach.ROW, package="stats")
def reorder(
    x: VectorLike,
    X: VectorLike,
    FUN: FunctionLike = mean,
    *arguments: Any,
    decreasing: bool = False,
    **named: Any,
) -> Learned:
    """The factor with its levels in the order of the mean, or another `FUN`, of `X` in each."""
    factor = as_factor(x)
    scores = body_of(tapply)(X, factor, FUN, *arguments, **named)
    places = order(as_vector(as_value(scores, "FUN")), decreasing=decreasing) - 1
    return learned_factor(x, with_levels(factor, [factor.levels[k] for k in places]))


@r_function("by")
def by(
    data: ObjectLike, INDICES: ObjectLike, FUN: FunctionLike, *arguments: Any, **named: Any
) -> "ByGroup":
    """`FUN` of the rows of each group, printed under the group's name."""
    is_converted, INDICES = is_matrix(data), _named_groups(INDICES, data)
    data = as_object(as_data_frame(data), "data") if is_converted else data
    factors = grouping_factors(INDICES)
    labels = _group_labels(INDICES, factors)
    if not isinstance(INDICES, List | pd.DataFrame):
        written = deparse(Caller().spell(INDICES, 1, "INDICES", "INDICES"))
        labels = (labels[0].rename("INDICES" if is_converted else written),)
    groups = group_rows(factors, NROW(data))
    return ByGroup(_of_each(data, groups, lambda part: FUN(part, *arguments, **named)), labels)


@dataclass(frozen=True, repr=False, eq=False)
class ByGroup(Report):
    results: list[Any]
    labels: tuple[pd.Index, ...]

    def as_value(self) -> Any:
        return to_python(_arranged(self.results, self.labels))

    def with_values(self, values: Any) -> Any:
        if str(getattr(values, "axes", "")) != str(getattr(self.as_value(), "axes", "")):
            departs_from_r(LOSES_CLASS)
            return values
        return replace(self, results=np.ravel(values, order="F").tolist())

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.as_value())

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        whole = _arranged(self.results, self.labels)
        is_simple = not (isinstance(whole, List) or is_list_matrix(whole))
        parts = [
            "".join(f"{axis.name or ''}: {level}\n" for axis, level in zip(self.labels, cell[::-1]))
            + printed(pd.NA if is_simple and result is None else result, digits)
            for cell, result in zip(itertools.product(*self.labels[::-1]), self.results)
        ]
        return ("-" * int(0.75 * current().width) + " \n").join(parts)


def aggregated(
    columns: pd.DataFrame, groups: pd.DataFrame, FUN: Callable[[Any], Any]
) -> pd.DataFrame:
    """A row for each combination that occurs. A result of several values gets several columns."""
    keys = columns_of(groups)
    count, factors = len(columns), list(map(as_factor, keys))
    rows = list(filter(len, group_rows(factors, count))) if keys else [np.arange(count)]
    if not rows:
        raise PolyformulaError("There are no rows to aggregate.")
    firsts = [part[0] for part in rows]
    parts = [take(key, firsts) for key in keys]
    for column in columns_of(columns):
        results = simplified(each := List(_of_each(column, rows, FUN)))
        first = without_names(as_object(each[0], "the result"))
        if isinstance(first, Times | Durations) and kind_of(results) == "numeric":
            results = combined(list(map(from_python, each)))
        parts.append(transposed(results) if is_matrix(results) else as_column(results))
    return new_frame([*groups.columns, *columns.columns], parts)
