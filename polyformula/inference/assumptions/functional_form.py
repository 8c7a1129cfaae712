"""Whether a model has the right shape: Ramsey's RESET, and the tests of `residualPlots`."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, departs_from_r, quietly
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name, require_residuals
from polyformula.inference.htest import HypothesisTest
from polyformula.inference.projection import Projection
from polyformula.inference.samples.reading import sample_values
from polyformula.models.arguments import ByName, Data, Values
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.scored import Scored
from polyformula.models.tails import chisq_p, f_p, two_sided_p
from polyformula.models.update import refit
from polyformula.reports.anova_table import AnovaTable
from polyformula.syntax.tree import Call, Name, Number
from polyformula.values.kinds import Factor, Floats, computed, numbers


@r_function("resettest", "reset", package="lmtest")
def resettest(
    formula: FitOrFormula,
    power: Values = (2, 3),
    type: Literal["fitted", "regressor", "princomp"] = "fitted",
    data: Data = None,
    *,
    env: ByName = None,
) -> HypothesisTest[pd.Series]:
    """Ramsey's RESET of a fit or a formula: an F test of adding powers to the model.

    Unlike lmtest, it honours weights and offsets, and gives no degrees of freedom to aliased
    columns, such as the square of a logical.

    Parameters
    ----------
    power, type
        Of the "fitted" values, of each numeric "regressor", or of their first "princomp".
    """
    powers = np.unique(sample_values(power, "power"))
    if not (len(powers) and powers[0] >= 1 and (powers % 1 == 0).all()):
        raise PolyformulaError("`power` must be positive whole numbers, such as [2, 3].")
    fit, name = fit_and_name("resettest", Caller(), formula, data, env)
    residuals = fit.working_residuals
    bases, in_model = (fit.target - residuals)[None], True
    if type != "fitted":
        bases, in_model = _regressors(fit)
    if type == "princomp":
        bases = np.linalg.eigh(np.atleast_2d(np.cov(bases[:, fit.counted])))[1][:, -1:].T @ bases
    # lmtest centres only the fitted values. With every lower power present, centring the others
    # changes nothing but the digits that survive.
    is_harmless = in_model and powers[-1] == np.count_nonzero(powers > 1) + 1
    if fit.terms.intercept and (type == "fitted" or is_harmless):
        bases = bases - bases[:, fit.counted].mean(axis=1, keepdims=True)
    bases = bases * fit.has_weight
    bases = bases / np.maximum(abs(bases).max(axis=1, keepdims=True), np.finfo(float).tiny)
    projection = Projection.of(fit, fit.frame.weights)
    extra = np.vstack([abs(bases) ** k * (np.sign(bases) if k % 2 else 1) for k in powers])
    explained, rss, df1 = projection.extended(residuals, extra)
    df2 = fit.observations - projection.rank - df1
    if not (df1 and df2 and fit.terms.terms):
        cause = "leave no residual degrees of freedom" if not df2 else "add nothing to the model"
        raise PolyformulaError(f"The powers {cause}, so there is nothing to test.")
    if df1 < len(extra) and type == "regressor":
        departs_from_r("Powers that add no column take no degrees of freedom; lmtest counts them.")
    statistic = explained / df1 / (rss / df2)
    p = float(f_p(statistic, df1, df2))
    return HypothesisTest("RESET test", name, {"RESET": statistic}, p, {"df1": df1, "df2": df2})


def _regressors(fit: Factorised) -> tuple[Floats, bool]:
    """The columns of the numeric variables, and whether each is a term by itself."""
    numeric = [k for k in fit.blueprint.codings if not isinstance(fit.frame.values[k], Factor)]
    if not numeric:
        raise PolyformulaError('The model has no numeric predictor. Use type="fitted".')
    columns = np.vstack([numbers(fit.frame.values[k]).T for k in numeric])
    return columns, all((k,) in fit.terms.terms for k in numeric)


def curvature_tests(fit: Factorised, terms: Sequence[int], with_tukey: bool) -> AnovaTable:
    """t tests, or for a glm those of deviance, of main effects. Only plain numbers have one."""
    require_residuals(fit, "residualPlots")
    if fit.frame.weights is not None or isinstance(fit, Scored) and fit.dispersion != 1:
        departs_from_r("These tests honour the fit's weights and dispersion; car's do not.")
    rows = {}
    for term in terms:
        (variable,), label = fit.terms.terms[term], fit.terms.labels[term]
        value = computed(fit.frame.values[variable])
        if not isinstance(value, np.ndarray):
            rows[label] = math.nan, math.nan
        elif isinstance(fit, Scored):
            square = Call("^", (Call("(", (fit.terms.variables[variable],)), Number(2)))
            change = Call("~", (Call("+", (Name("."), Call("I", (square,)))),))
            with quietly():
                larger = refit(fit, fit.updated_formula(change))
            fall = max(fit.deviance - larger.deviance, 0) if larger.rank > fit.rank else math.nan
            rows[label] = fall, chisq_p(fall / fit.dispersion, 1)
        else:
            rows[label] = (t := _t_of_square(fit, value)), two_sided_p(t, fit.df_residual - 1)
    if with_tukey and not isinstance(fit, Scored):
        rows["Tukey test"] = (t := _t_of_square(fit, fit.fitted_array)), two_sided_p(t, math.inf)
    statistics, p = np.reshape([*rows.values()], (-1, 2)).T
    return AnovaTable("", list(rows), {"Test stat": statistics, "Pr(>|Test stat|)": p})


def _t_of_square(fit: Factorised, x: Floats) -> float:
    may_centre = fit.terms.intercept and fit.frame.offset is None
    square = (x - x.mean() * may_centre) ** 2
    (new,) = Projection.of(fit, fit.solving_weights).residuals(square[None])
    if (size := np.linalg.norm(new)) <= 1e-7 * np.linalg.norm(square) or fit.df_residual < 2:
        return math.nan
    effect = new @ fit.weighted_residuals / size
    return effect / np.sqrt((fit.deviance - effect**2) / (fit.df_residual - 1))
