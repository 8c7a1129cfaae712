"""aggregate and xtabs, which take a formula."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, as_object, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import body_of, r_function
from polyformula.calls.registry import FunctionLike
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.design.terms.terms import expand, sides
from polyformula.design.verbs import within
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import frame_from
from polyformula.functions.frames.missing import na_omit, na_pass
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.groups.splitting import aggregated
from polyformula.functions.groups.tables import tabled
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, variable_names
from polyformula.values.coercion import (
    as_factor,
    as_vector,
    bare,
    combined,
    is_integer,
    whole_if_complete,
)
from polyformula.values.columns import required_columns
from polyformula.values.from_python import columns_of
from polyformula.values.indexing import as_list
from polyformula.values.kinds import Factor, List, Value, cells, numbers
from polyformula.values.labels import check_labels_agree
from polyformula.values.recycling import stretched


def _frame_of(
    formula: str, data: Any, caller: Caller, subset: object, na_action: Callable[[Any], Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The columns of the left side, and those of the right."""
    scope, node = (
        Scope(None if data is None else required_columns(data, "data"), caller, formula=formula),
        parse(formula),
    )
    response, right = sides(node)
    columns = scope.data.names if scope.data else ()
    if response == Name("."):
        response = Call("cbind", tuple(Name(x) for x in columns if x not in variable_names(right)))
    parts = (
        response.arguments
        if isinstance(response, Call) and response.function == "cbind"
        else (response,) * (response is not None)
    )
    terms = expand(Call("~", (right,) if response is None else (response, right)), columns)
    nodes: list[Any] = [*parts, *terms.variables[response is not None :]]
    evaluator, keywords = Evaluator(scope), getattr(response, "keywords", ())
    values = [as_vector(evaluator.vector(each).value) for each in nodes]
    for place, value in enumerate(values[: len(parts)] if len(parts) > 1 else ()):
        values[place] = bare(value, "cbind()")
    names = [
        (key or getattr(x, "name", None) or deparse(x))
        for key, x in zip([*keywords, *[None] * len(nodes)], nodes)
    ]
    frame = frame_from(list(map(Labelled, values, names)))
    if subset is not None:
        frame = body_of(within.subset)(
            frame, evaluator.vector(parse(subset)).value if isinstance(subset, str) else subset
        )
    frame = na_action(frame)
    return frame.iloc[:, : len(parts)], frame.iloc[:, len(parts) :]


@r_function("aggregate", package="stats")
def aggregate(
    x: object,
    by: object = None,
    FUN: FunctionLike = None,
    *arguments: Any,
    data: Any = None,
    subset: Any = None,
    na_action: FunctionLike | None = na_omit,
    **named: Any,
) -> pd.DataFrame:
    """`FUN` of each column in each group, as a data frame.

    Give a formula and its data, as in `aggregate("y ~ g", data=d, FUN=r.mean)`, which first drops
    the rows with missing values; or a vector or a frame, and a dict of groups as `by`.
    """
    if isinstance(by, str) and not isinstance(x, str):
        x, by = by, x
    if FUN is None and callable(by):  # the data came by name
        by, FUN = None, by
    for name in named.keys() & {"drop", "simplify"}:  # R's own, which `FUN` must not be given
        if named.pop(name) is not True:
            raise PolyformulaError(f"aggregate() supports only {name} = TRUE.")
    if FUN is None:
        raise PolyformulaError("aggregate() needs its argument `FUN`.")
    if isinstance(x, str):
        columns, groups = _frame_of(
            x, by if data is None else data, Caller(), subset, na_action or na_pass
        )
    else:
        if not isinstance(keys := as_object(by, "by"), List | pd.DataFrame):
            raise PolyformulaError('`by` must be a list of groups, such as {"g": d["g"]}.')
        items = as_list(keys)
        names = [name or f"Group.{k}" for k, name in enumerate(items.tags, 1)]
        check_labels_agree([x, *items], ["x", *names])
        groups = frame_from(
            [Labelled(as_vector(as_value(item, name)), name) for item, name in zip(items, names)]
        )
        columns = as_data_frame(x)
    return aggregated(columns, groups, lambda values: FUN(values, *arguments, **named))


@r_function("xtabs", package="stats")
def xtabs(formula: str = "~ .", data: Any = None, subset: Any = None) -> Value:
    """A `table` of the factors on the right of a formula; with a left side, of its sums."""
    counts, groups = _frame_of(
        formula, as_data_frame(data) if data is not None else None, Caller(), subset, na_pass
    )
    factors, names = list(map(as_factor, columns_of(groups))), list(groups.columns)
    weights = combined(columns_of(counts)) if (width := counts.shape[1]) else None
    if width > 1:  # the columns of the left side are one more dimension
        side = Factor(np.arange(width).repeat(len(counts)), tuple(counts.columns))
        factors, names = [*(stretched(x, len(side)) for x in factors), side], [*names, ""]
    table = tabled(factors, names, None if weights is None else numbers(weights))
    return (
        replace(table, data=whole_if_complete(cells(table.data))) if is_integer(weights) else table
    )
