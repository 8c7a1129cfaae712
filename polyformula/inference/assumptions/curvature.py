"""The tests that go with `residualPlots`: whether a predictor's square improves the fit."""

import math
from collections.abc import Sequence

import numpy as np

from polyformula.errors import departs_from_r, quietly
from polyformula.inference.fit_arguments import require_residuals
from polyformula.inference.projection import Projection
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.scored import Scored
from polyformula.models.tails import chisq_p, two_sided_p
from polyformula.models.update import refit
from polyformula.reports.anova_table import AnovaTable
from polyformula.syntax.tree import Call, Name, Number
from polyformula.values.kinds import Floats, computed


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
