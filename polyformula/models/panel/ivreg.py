"""AER's `ivreg`: two-stage least squares."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.terms.terms import Special
from polyformula.errors import departs_from_r
from polyformula.models.arguments import ByName, ByRow, Covariance, Data, NaAction
from polyformula.models.panel.two_stage import TwoStage, wald_words
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.quartiles import quartile_lines
from polyformula.models.specification import Specification, read_call
from polyformula.reports.report import name_list
from polyformula.solver.rows import Floats
from polyformula.text.coefficients import coefficient_table, stars_legend
from polyformula.text.numbers import format_c, format_number, model_digits, significant


@r_function("ivreg", package="AER", pairs=False)
def ivreg(
    formula: str,
    data: Data = None,
    subset: ByRow = None,
    na_action: NaAction = None,
    weights: ByRow = None,
    offset: ByRow = None,
    env: ByName = None,
) -> "InstrumentedModel":
    """Fit `y ~ regressors | instruments` by two-stage least squares, as the AER package does.

    An exogenous regressor is listed among the instruments too, and a dot there stands for all the
    regressors. `summary(fit, diagnostics=True)` tests for weak instruments, for endogeneity
    (Wu-Hausman) and for instruments that disagree (Sargan).

    Examples
    --------
    >>> coef(ivreg("mpg ~ wt + hp | disp + qsec + hp", data=dataset("mtcars"))).round(3).tolist()
    [36.766, -3.627, -0.034]
    """
    specification = read_call(
        "ivreg", Caller(), formula, env, data=data, subset=subset, na_action=na_action,
        weights=weights, offset=offset,
    )  # fmt: skip
    return InstrumentedModel.fit(specification)


class InstrumentedModel(TwoStage):
    R_CLASS = ("ivreg",)
    ACCEPTS, HAS_NORMAL_INTERVALS = Special.PARTS, True
    _COMPONENTS = (*TwoStage._COMPONENTS, "n", "nobs", "sigma", "formula")

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.read_parts()
        self.solve()
        if frame.offset is not None:
            departs_from_r("The residuals and the errors count the offset, which R's leave out.")
        self.n, self.sigma = frame.count, self.dispersion**0.5

    @property
    def leverages(self) -> Floats:
        if (weights := self.frame.weights) is not None:
            departs_from_r("R's hat values for ivreg leave out the weights.")
        roots = 1 if weights is None else np.sqrt(weights)
        return (self.score_basis() * (self.root.T @ self.x)).sum(axis=0) * roots

    @r_method
    def summary(
        self, vcov: Covariance = None, df: float | None = None, diagnostics: bool = False
    ) -> "InstrumentedSummary":
        """As in R, the diagnostics follow `vcov` unless that is a matrix. `df` may be infinite."""
        fit = self.with_errors(vcov)
        if df is not None:
            fit = fit.under(replace(fit.uncertainty, df=df if df > 0 else math.inf))
        errors = vcov if callable(vcov) or isinstance(vcov, str) else None
        tests = self.diagnostics(errors) if diagnostics else None
        return InstrumentedSummary(fit, tests, isinstance(vcov, str))  # R names no other kind


class InstrumentedSummary(ModelSummary):
    R_CLASS = ("summary.ivreg",)
    _COMPONENTS = name_list(
        "call terms residuals coefficients sigma df r_squared adj_r_squared vcov diagnostics?"
    )

    def __init__(self, fit: Any, diagnostics: pd.DataFrame | None, names_errors: bool):
        super().__init__(fit)
        self._names_errors = names_errors
        self.diagnostics, self.vcov, self._test = diagnostics, fit.covariance(), fit.slopes_test()
        self.r_squared, self.adj_r_squared = fit.explained_share(fit.terms.intercept)
        if diagnostics is not None:
            diagnostics.attrs["class"] = "matrix"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits, test, tests = self.fit, model_digits(digits), self._test, self.diagnostics
        spread = quartile_lines(fit.weighted_residuals, digits)
        table, kind = self.coefficients, fit.uncertainty.name
        text = coefficient_table(table.index, table, table, digits, signif_stars)
        if tests is not None:
            more = coefficient_table(tests.index, tests, tests, digits, signif_stars, (0, 1))
            legend = stars_legend() * (stars_legend() in text + more)
            text, more = (x.removesuffix(legend) for x in (text, more))
            text += f"\nDiagnostic tests:\n{more}{legend}"
        df = format_number(fit.uncertainty.df)
        text = (
            f"{fit.call_heading()}Residuals:\n{spread}\nCoefficients:\n{text}\n"
            + f"Standard errors: {kind}\n" * self._names_errors
            + f"Residual standard error: {significant(self.sigma, digits)} on {df} degrees of "
            f"freedom\nMultiple R-Squared: {format_c(self.r_squared, digits)},\t"
            f"Adjusted R-squared: {format_c(self.adj_r_squared, digits)} \n"
        )
        if test:
            value, sizes, p = wald_words(test, fit.uncertainty.df, digits)
            text += f"Wald test: {format_c(value, digits)} on {sizes} DF,  p-value: {p} \n"
        return text + "\n"
