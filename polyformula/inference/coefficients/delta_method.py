"""`deltaMethod`: the standard error of a function of the coefficients."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, Strings
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope, outside_variables
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import (
    ByName,
    Covariance,
    Level,
    Picked,
    number_array,
    places_among,
)
from polyformula.models.nonlinear.curve import compile_curve
from polyformula.models.protocols.parametric import (
    FitWithCoefficients,
    Parametric,
    interval_table,
    with_coefficients,
)
from polyformula.models.tails import critical_value, two_sided_p
from polyformula.reports.report import TableReport
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import variable_names
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import format_numbers, model_digits
from polyformula.values.kinds import object_index
from polyformula.values.to_python import matrix_frame


@r_function("deltaMethod", pairs=False, package="car")
def deltaMethod(
    object: Parametric | pd.Series | Mapping[str, float],
    g_: str,
    vcov_: Covariance = None,
    *,
    func: str | None = None,
    parameterNames: Strings | None = None,
    constants: ByName = None,
    level: Level = 0.95,
    rhs: float | None = None,
) -> "DeltaTable":
    """Estimate a function of the coefficients, with a standard error and a normal interval.

    Parameters
    ----------
    object, vcov_
        A fit, and perhaps another covariance such as `hccm`; or named estimates, and theirs.
    g_, func
        An R expression in the coefficients, and its label.
    parameterNames
        Plainer names for the coefficients, in order. Otherwise write a name such as `I(x^2)`
        between backticks.
    rhs
        A value to test against.

    Examples
    --------
    >>> fit = lm("mpg ~ wt + hp", data=dataset("mtcars"))
    >>> deltaMethod(fit, "wt / hp")["SE"].round(3).tolist()
    [50.097]
    """
    if isinstance(object, pd.Series | Mapping):
        names, values = list(map(str, object.keys())), [x for _, x in object.items()]
        estimates = number_array(values, "object").ravel()
        matrix = number_array(vcov_, "vcov_")
    else:
        fit = with_coefficients(object, "object").with_errors(vcov_)
        names, matrix = fit.names, fit.covariance().to_numpy()
        estimates = np.where(fit.is_aliased, np.nan, fit.estimates)
    names = [name.replace("(Intercept)", "Intercept") for name in map(str, parameterNames or names)]
    if matrix.shape != (len(names),) * 2 or len(estimates) != len(names):
        raise PolyformulaError(f"`vcov_` and the names must be of all {len(estimates)} estimates.")
    node = parse(g_.replace("(Intercept)", "Intercept"))
    used = [place for place, name in enumerate(names) if name in variable_names(node)]
    if not used or np.isnan(estimates[used]).any():
        raise PolyformulaError(
            f"`g_` must be a function of coefficients that are not aliased: {', '.join(names)}."
        )
    ranges = {names[place]: range(k, k + 1) for k, place in enumerate(used)}
    scope = Scope(None, outside_variables(constants, Caller()))
    curve = compile_curve(node, ranges, estimates[used], Evaluator(scope))
    trace = curve.trace(estimates[used], [each.value for each in curve.inputs])
    if len(trace[-1]) != 1:
        raise PolyformulaError(f"`g_` must give one number, not {len(trace[-1])}.")
    (estimate,), gradient = trace[-1], curve.gradient(trace, 1).ravel()
    error = np.sqrt(gradient @ matrix[np.ix_(used, used)] @ gradient)
    bounds = estimate + error * critical_value(level, math.inf) * np.array([[-1, 1]])
    ends = interval_table(bounds, pd.Index([func or deparse(node)]), level)
    columns = {"Estimate": estimate, "SE": error, **ends}
    if rhs is not None:
        z = (estimate - rhs) / error
        columns |= {"Hypothesis": rhs, "z value": z, "Pr(>|z|)": two_sided_p(z, math.inf)}
    return DeltaTable(pd.DataFrame(columns))


@r_function("dose.p", pairs=False, package="MASS")
def dose_p(obj: FitWithCoefficients, cf: Picked = (1, 2), p: Numbers = (0.5,)) -> pd.DataFrame:
    """The dose at which the chance is `p`, by the intercept and the slope that `cf` picks."""
    if len(places := places_among(obj.names, cf, "coefficient")) != 2:
        raise PolyformulaError("`cf` must pick an intercept and a slope.")
    intercept, slope = obj.coefficients.iloc[places]
    doses = (obj.family.linkfun(np.array(p)) - intercept) / slope
    gradients = np.column_stack([np.ones(len(doses)), doses]) / slope
    errors = np.sqrt((gradients @ obj.covariance().iloc[places, places] * gradients).sum(axis=1))
    labels = object_index(f"p = {x}:" for x in format_numbers(p))
    return matrix_frame(np.array([doses, errors]), labels, object_index(["Dose", "SE"]))


@dataclass(frozen=True, repr=False, eq=False)
class DeltaTable(TableReport):
    R_CLASS = ("deltaMethod", "data.frame")

    table: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table, has_p = self.table, "z value" in self.table
        last, digits = table.shape[1] - 1 - has_p, model_digits(digits, 2)
        return coefficient_table(
            table.index, table, table, digits, signif_stars, range(last), [last], has_p=has_p
        )
