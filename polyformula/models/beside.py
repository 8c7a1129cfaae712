"""More variables for the rows of a fit: clusters, an order, or the terms of a test."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Protocol

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.design.evaluation.scope import Scope
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, departs_from_r
from polyformula.functions.factors.crossing import identifiers
from polyformula.models.arguments import ByName, ByRow, Data
from polyformula.models.specification import Specification, parse_formula
from polyformula.syntax.tree import variable_names
from polyformula.values.coercion import missing, sort_keys, without_unused
from polyformula.values.columns import as_columns
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Factor, Floats, Integers, Value, take
from polyformula.values.labels import checked_labels


class Framed(Protocol):
    """Any model."""

    specification: Specification
    frame: ModelFrame


def frame_beside(
    fit: Framed, formula: str, caller: Caller, argument: str, data: Data = None, env: ByName = None
) -> ModelFrame:
    """The variables of another formula, from the fit's data or from `data`, on the fit's rows."""
    arguments = {} if data is None else {"data": (data, None)}
    node = parse_formula(formula)
    specification = fit.specification.amended(caller, node, arguments, env, node)
    positions = fit.frame.positions
    specification.settings = {} if positions is None else {"subset": positions + 1}
    frame = specification.frame()
    if not frame.values:
        raise PolyformulaError(f'`{argument}` names no variable. Write it as "~ z".')
    if frame.source_count != fit.frame.source_count:
        raise _other_length(fit.frame, argument, frame.source_count)
    if data is not None:
        fit.specification.check_rows(data)
    if frame.omitted:
        raise _has_missing(argument)
    return frame


def variables_beside(
    fit: Framed, given: object, caller: Caller, argument: str, data: Data = None, env: ByName = None
) -> list[Value]:
    """On the fit's rows: the variables of a formula, or one vector."""
    if isinstance(given, str):
        return frame_beside(fit, given, caller, argument, data, env).values
    value = value_of(given, argument)
    _check_order(fit, value, getattr(given, "name", None), caller, argument)
    value = take(value, rows_used(fit.frame, given, len(value), argument))
    if missing(value).any():
        raise _has_missing(argument)
    return [value]


def _check_order(fit: Framed, value: Value, name: Any, caller: Caller, argument: str) -> None:
    """Labels that were reset after a sort agree by chance, so look for signs of the sort."""
    specification = fit.specification
    kept = specification.scope.data
    if kept is None:
        return
    pairs: list[tuple[Any, Any]]
    if name in kept.names:
        pairs = [(kept.column(name), value)]
    else:
        source = specification.sources.get("data", "")
        now = as_columns(Scope(None, caller, specification.scope).present_value(source))
        shared = (
            {*now.names} & {*kept.names} & {*variable_names(fit.frame.terms.formula)} if now else ()
        )
        pairs = [(kept.column(x), now.column(x)) for x in shared if now]
    for before, after in ((sort_keys(x), sort_keys(y)) for x, y in pairs):
        is_same = partial(np.array_equal, equal_nan=True)
        if not is_same(before, after) and is_same(np.sort(before), np.sort(after)):
            raise PolyformulaError(
                f"The data has been put in another order than the fit had, so the rows of "
                f'`{argument}` cannot be paired with its own. Name a column, as in "~ firm", or '
                "fit again."
            )


def rows_used(frame: ModelFrame, given: Any, length: int, argument: str) -> Integers | slice:
    """An index of the fit's rows in a vector for the data's rows, for the fit's or the subset's."""
    if length == frame.source_count:
        labels, rows = frame.source_labels, frame.positions
    elif length == frame.count:
        labels, rows = frame.labels, None
    elif frame.complete is not None and length == len(frame.complete):
        labels, rows = frame.labels_at(frame.chosen), frame.complete
    else:
        raise _other_length(frame, argument, length)
    checked_labels(given, argument, labels)
    return slice(None) if rows is None else rows


def row_order(
    fit: Framed, order_by: ByRow, caller: Caller, data: Data, env: ByName
) -> Integers | slice:
    """An index that puts the fit's rows in the order of `order_by`."""
    if order_by is None:
        return slice(None)
    keys = [
        sort_keys(each) for each in variables_beside(fit, order_by, caller, "order_by", data, env)
    ]
    if len(keys) != 1 or keys[0].size != fit.frame.count:
        raise PolyformulaError('`order_by` must be one variable, as in "~ time".')
    return np.argsort(keys[0].ravel(), kind="stable")


def cluster_keys(
    fit: Framed, cluster: Any, caller: Caller, data: Data = None, env: ByName = None
) -> list[Floats]:
    """For each way of clustering, a value for each of the fit's rows."""
    if cluster is None:
        return [np.arange(fit.frame.count)]
    if isinstance(cluster, pd.DataFrame | Mapping):
        ways = [column for _, column in cluster.items()]
    else:
        is_nested = isinstance(cluster, list | tuple) and cluster and np.ndim(cluster[0])
        ways = cluster if is_nested else [cluster]
    values = [x for way in ways for x in variables_beside(fit, way, caller, "cluster", data, env)]
    if "fixest" not in getattr(fit, "R_CLASS", ()) and any(map(_has_unused_levels, values)):
        departs_from_r("This counts the clusters that occur, where R counts empty levels too.")
    keys = [key for value in values for key in np.atleast_2d(sort_keys(identifiers(value)).T)]
    if not 1 <= len(keys) <= 8:
        raise PolyformulaError(f"`cluster` must have 1 to 8 variables, not {len(keys)}.")
    return keys


def _has_unused_levels(value: Value) -> bool:
    is_factor = isinstance(value, Factor) and not value.is_text
    return is_factor and without_unused(value) is not value  # type: ignore[arg-type]


def _other_length(frame: ModelFrame, argument: str, length: int) -> PolyformulaError:
    return PolyformulaError(
        f"`{argument}` has {length} values, but the fit's data has {frame.source_count} rows."
    )


def _has_missing(argument: str) -> PolyformulaError:
    return PolyformulaError(
        f"`{argument}` has missing values in rows that the fit uses. Refit without those rows."
    )
