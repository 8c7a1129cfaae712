"""The summary of a linear model."""

import math

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError, departs_from_r, warn
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.quartiles import quartile_lines
from polyformula.models.tails import f_p
from polyformula.reports.report import name_list
from polyformula.text.layout import named_vector
from polyformula.text.numbers import (
    format_c,
    format_number,
    format_numbers,
    format_pvalues,
    model_digits,
)
from polyformula.text.undefined import NOT_A_NUMBER


class LinearSummary(ModelSummary):
    R_CLASS = ("summary.lm",)
    _COMPONENTS = name_list(
        "call terms weights? residuals coefficients aliased sigma df r_squared adj_r_squared "
        "fstatistic? cov_unscaled na_action?"
    )
    _REPLACEABLE = ("coefficients",)

    weights = property(lambda self: self.fit.weights)

    def __init__(self, fit: Factorised):
        rss, df, variance = fit.deviance, int(fit.df_residual), fit.dispersion
        super().__init__(fit, variance)
        effects, explained = fit.factorisation.effects, fit.explained
        count, intercept = df + len(effects), int(fit.terms.intercept)
        self.r_squared: float = 0.0
        self.adj_r_squared: float = 0.0
        self._df_model = len(effects) - intercept

        # Variation this small beside the response itself is the rounding of the data.
        noise = 1e-30 * (float(effects.dot(effects)) + rss)
        is_constant = explained + rss <= noise
        if is_constant and count > 1:
            warn("The response is constant, so R-squared and the tests are undefined.")
        elif df and variance * count < noise:
            warn("This is an essentially perfect fit: the summary may be unreliable.")
        if is_constant or df and variance * count < noise:
            departs_from_r("Of a perfect fit, R's errors and tests are its own rounding noise.")
        if is_constant and self._df_model:
            self.r_squared = self.adj_r_squared = self._f = NOT_A_NUMBER
        elif self._df_model:
            self.r_squared = explained / (explained + rss)
            self.adj_r_squared = self._f = NOT_A_NUMBER
            if df:
                total_variance = (explained + rss) / (count - intercept)
                self.adj_r_squared = 1 - variance / total_variance
                self._f = explained / self._df_model / variance if rss else math.inf
                if fit.uncertainty.name:
                    self._f = _wald_f(fit)

    @property
    def fstatistic(self) -> pd.Series | None:
        if not self._df_model:
            return None
        values = [self._f, self._df_model, self.fit.df_residual]
        return pd.Series(values, ["value", "numdf", "dendf"], dtype=float)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        text = f"{fit.call_heading()}{self._residual_lines(digits)}\n"
        if fit.names:
            text += self.table_text("Coefficients", digits, signif_stars)
            text += self.sigma_line(digits) + fit.omitted_note()
        else:
            text += "No Coefficients\n" + self.sigma_line(digits)
        if self._df_model:
            p_value = float(f_p(self._f, self._df_model, fit.df_residual))
            shown = "NA" if math.isnan(p_value) else format_pvalues([p_value], digits)[0]
            text += (
                f"Multiple R-squared:  {format_c(self.r_squared, digits)},\t"
                f"Adjusted R-squared:  {format_c(self.adj_r_squared, digits)} \n"
                f"F-statistic: {format_c(self._f, digits)} on {format_number(self._df_model)} and "
                f"{format_number(fit.df_residual)} DF,  p-value: {shown}\n"
            )
        return f"{text}{self.correlation_text(digits)}\n"

    def _residual_lines(self, digits: int) -> str:
        fit, weights = self.fit, self.fit.frame.weights
        heading = "Weighted " * bool(weights is not None and np.ptp(weights)) + "Residuals:\n"
        if not fit.df_residual:
            return f"{heading}ALL {fit.rank} residuals are 0: no residual degrees of freedom!\n"
        residuals = fit.weighted_residuals
        if fit.df_residual <= 5:
            return heading + named_vector(fit.frame.labels, format_numbers(residuals, digits))
        return heading + quartile_lines(residuals, digits, zapped_to=digits + 1)


def _wald_f(fit: Factorised) -> float:
    """Of all but the intercept. With fewer clusters than those, there is none."""
    try:
        return fit.wald(np.eye(fit.rank)[int(fit.terms.intercept) :]).f
    except PolyformulaError:
        return NOT_A_NUMBER
