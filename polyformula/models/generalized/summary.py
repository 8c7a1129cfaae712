"""The summary of a generalized linear model."""

import math

import pandas as pd

from polyformula.models.protocols.scored import Scored
from polyformula.models.protocols.summary import ModelSummary
from polyformula.reports.report import name_list
from polyformula.text.numbers import format_number, format_numbers, model_digits


class GeneralizedSummary(ModelSummary):
    R_CLASS: tuple[str, ...] = ("summary.glm",)
    _REPLACEABLE = ("coefficients",)
    _COMPONENTS = name_list(
        "call terms family deviance aic contrasts df_residual null_deviance df_null iter "
        "na_action? deviance_resid coefficients aliased dispersion df cov_unscaled cov_scaled"
    )

    fit: Scored
    contrasts = property(lambda self: self.fit.contrasts)

    def __init__(self, fit: Scored, dispersion: float | None):
        super().__init__(fit, dispersion)
        self.family, self.iter, self.aic = fit.family, fit.iter, fit.aic
        self.deviance, self.null_deviance = fit.deviance, fit.null_deviance
        self.df_residual, self.df_null = fit.df_residual, fit.df_null

    @property
    def deviance_resid(self) -> pd.Series:
        return self.fit.frame.by_row(self.fit.residual_array("deviance"))

    @property
    def cov_scaled(self) -> pd.DataFrame:
        return self.fit.covariance().iloc[self.fit.kept, self.fit.kept]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        text = "No Coefficients\n"
        if fit.names:
            text = self.table_text("Coefficients", digits, signif_stars)
        dispersion = "NaN" if math.isnan(self.dispersion) else format_number(self.dispersion)
        deviances = format_numbers([self.null_deviance, self.deviance], max(5, digits + 1))
        width = len(str(max(self.df_null, self.df_residual)))
        return (
            f"{fit.call_heading()}{text}\n(Dispersion parameter for {self.family.family} family "
            f"taken to be {dispersion})\n\n"
            f"    Null deviance: {deviances[0]}  on {self.df_null:{width}}  degrees of freedom\n"
            f"Residual deviance: {deviances[1]}  on {self.df_residual:{width}}  degrees of "
            "freedom\n"
            f"{fit.omitted_note()}AIC: {format_number(self.aic, max(4, digits + 1))}\n\n"
            f"Number of Fisher Scoring iterations: {self.iter}\n{self.correlation_text(digits)}\n"
        )
