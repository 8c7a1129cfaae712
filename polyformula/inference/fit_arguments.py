"""What tests take beside a fit: a formula in its place, and more variables for its rows."""

from typing import Any, TypeAlias

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError
from polyformula.models.linear.fit import LinearModel
from polyformula.models.protocols.factorised import Factorised, factorised
from polyformula.models.specification import parse_formula, specify
from polyformula.syntax.deparse import deparse
from polyformula.values.coercion import missing, sort_keys
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Integers, Value, take
from polyformula.values.labels import checked_labels

_ROUNDING = 1e-13


FitOrFormula: TypeAlias = Factorised | str


def fit_and_name(
    function: str, caller: Caller, given: Any, data: Any, env: Any, weights: Any = None
) -> tuple[Factorised, str]:
    """The least-squares fit that was given or that a formula describes, and its name."""
    fit: Factorised
    if isinstance(given, str):
        arguments = {"data": (data, None), "weights": (weights, None)}
        fit = LinearModel.fit(specify("lm", caller, given, arguments, env))
        name = fit.specification.spelling["formula"]
    elif weights is not None:
        raise PolyformulaError("A fit keeps its own weights. Give its formula to use others.")
    else:
        fit, name = factorised(given, "formula"), caller.spell(given, 0, "formula", "fit")
    if not fit.family.is_least_squares:
        raise PolyformulaError(
            f"{function}() is for least squares. R would ignore the family, and answer for the "
            "lm() of the same formula: give that fit if you mean it."
        )
    require_residuals(fit, function)
    return fit, deparse(name)


def require_residuals(fit: Factorised, function: str) -> None:
    if not fit.df_residual or abs(fit.working_residuals).max() <= _ROUNDING * np.ptp(fit.response):
        raise PolyformulaError(f"The fit is perfect, so {function}() has no residuals to test.")


def frame_beside(
    fit: Factorised, formula: str, caller: Caller, argument: str, data: Any = None, env: Any = None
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
    fit: Factorised, given: Any, caller: Caller, argument: str, data: Any = None, env: Any = None
) -> list[Value]:
    """On the fit's rows: the variables of a formula, or one vector."""
    if isinstance(given, str):
        return frame_beside(fit, given, caller, argument, data, env).values
    value = value_of(given, argument)
    value = take(value, rows_used(fit.frame, given, len(value), argument))
    if missing(value).any():
        raise _has_missing(argument)
    return [value]


def rows_used(frame: ModelFrame, given: Any, length: int, argument: str) -> Any:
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
    fit: Factorised, order_by: Any, caller: Caller, data: Any, env: Any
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


def _other_length(frame: ModelFrame, argument: str, length: int) -> PolyformulaError:
    return PolyformulaError(
        f"`{argument}` has {length} values, but the fit's data has {frame.source_count} rows."
    )


def _has_missing(argument: str) -> PolyformulaError:
    return PolyformulaError(
        f"`{argument}` has missing values in rows that the fit uses. Refit without those rows."
    )
