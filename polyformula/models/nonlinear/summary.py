"""The summary of a nonlinear model."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from polyformula.models.printing import model_digits, omitted_note, significant
from polyformula.models.summary_table import ModelSummary
from polyformula.reports.source import Source, wrapped

if TYPE_CHECKING:
    from polyformula.models.nonlinear.fit import NonlinearModel


class NonlinearSummary(ModelSummary):
    _COMPONENTS = (*ModelSummary._COMPONENTS, "formula", "residuals", "sigma", "parameters")

    fit: "NonlinearModel"

    def __init__(self, fit: "NonlinearModel"):
        super().__init__(fit, fit.dispersion, fit.df_residual)
        self.sigma = math.sqrt(fit.dispersion)

    @property
    def formula(self) -> Source:
        return self.fit.formula

    @property
    def df(self) -> np.ndarray:
        """The number of parameters, and the residual degrees of freedom."""
        return super().df[:2]

    @property
    def parameters(self) -> pd.DataFrame:
        return self.coefficients

    @property
    def residuals(self) -> pd.Series:
        """Times the square roots of any weights."""
        return self.fit.frame.by_row(self.fit.weighted_residuals, pad=False)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        return (
            f"\nFormula: {wrapped(fit.specification.formula)}\n\n"
            f"Parameters:\n{self.table_text(digits, signif_stars)}\n"
            f"Residual standard error: {significant(self.sigma, digits)} on {fit.df_residual} "
            f"degrees of freedom\n{fit.closing_lines(digits)}{omitted_note(fit)}\n"
        )
