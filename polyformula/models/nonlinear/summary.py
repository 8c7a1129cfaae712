"""The summary of a nonlinear model."""

from typing import Any

import numpy as np

from polyformula.models.protocols.summary import ModelSummary
from polyformula.reports.report import name_list
from polyformula.reports.source import wrapped
from polyformula.text.numbers import model_digits


class NonlinearSummary(ModelSummary):
    R_CLASS = ("summary.nls",)
    _COMPONENTS = name_list(
        "formula residuals sigma df cov_unscaled call na_action? coefficients parameters"
    )

    fit: Any  # a NonlinearModel, which imports this
    formula = property(lambda self: self.fit.formula)
    parameters = ModelSummary.coefficients

    @property
    def df(self) -> np.ndarray:
        """The number of parameters, and the residual degrees of freedom."""
        return super().df[:2]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        return (
            f"\nFormula: {wrapped(fit.specification.formula)}\n\n"
            f"{self.table_text('Parameters', digits, signif_stars)}{self.sigma_line(digits)}"
            f"{self.correlation_text(digits, 'Parameter Estimates')}"
            f"{fit.closing_lines(digits)}{fit.omitted_note()}\n"
        )
