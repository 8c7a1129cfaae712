"""The summary of a generalized linear model."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from polyformula.models.generalized.families import Family
from polyformula.models.printing import (
    call_heading,
    model_digits,
    omitted_note,
    singularities_heading,
)
from polyformula.models.summary_table import ModelSummary
from polyformula.text.numbers import format_number, format_numbers

if TYPE_CHECKING:
    from polyformula.models.generalized.fit import GeneralizedModel


class GeneralizedSummary(ModelSummary):
    _COMPONENTS = (
        *ModelSummary._COMPONENTS,
        *("family", "deviance", "aic", "df_residual", "null_deviance", "df_null", "iter"),
        *("deviance_resid", "dispersion", "cov_scaled"),
    )

    fit: "GeneralizedModel"
    family: Family

    def __init__(self, fit: "GeneralizedModel", dispersion: float | None):
        super().__init__(fit, *fit.scale(dispersion))
        self.family, self.iter, self.aic = fit.family, fit.iter, fit.aic
        self.deviance, self.null_deviance = fit.deviance, fit.null_deviance
        self.df_residual, self.df_null = fit.df_residual, fit.df_null

    @property
    def deviance_resid(self) -> pd.Series:
        return self.fit.frame.by_row(self.fit.residual_array("deviance"))

    @property
    def cov_scaled(self) -> pd.DataFrame:
        return self.cov_unscaled * self.dispersion

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        text = call_heading(fit)
        if fit.names:
            text += singularities_heading(fit.is_aliased).lstrip()
            text += self.table_text(digits, signif_stars)
        else:
            text += "No Coefficients\n"
        dispersion = "NaN" if math.isnan(self.dispersion) else format_number(self.dispersion)
        deviances = format_numbers([self.null_deviance, self.deviance], max(5, digits + 1))
        width = len(str(max(self.df_null, self.df_residual)))
        return (
            f"{text}\n(Dispersion parameter for {self.family.family} family taken to be "
            f"{dispersion})\n\n"
            f"    Null deviance: {deviances[0]}  on {self.df_null:{width}}  degrees of freedom\n"
            f"Residual deviance: {deviances[1]}  on {self.df_residual:{width}}  degrees of "
            "freedom\n"
            f"{omitted_note(fit)}AIC: {format_number(self.aic, max(4, digits + 1))}\n\n"
            f"Number of Fisher Scoring iterations: {self.iter}\n\n"
        )
