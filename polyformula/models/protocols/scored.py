"""`Scored`: a model fitted by Fisher's scoring, and so judged by its deviance."""

import math
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any

from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.statsmodels_result import generalized_result
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.solver.rows import Floats, Integers


class Scored(Factorised):
    """The factorisation is of the last step. A model sets `iter`, the number of steps."""

    iter: int

    @property
    @abstractmethod
    def null_deviance(self) -> float: ...

    @abstractmethod
    def score(self, small: Integers, large: Integers) -> float:
        """Rao's statistic for the `large` columns, at the fit on the `small` ones."""

    @abstractmethod
    def score_at(self, residuals: Floats, weights: Floats | None, columns: Any = None) -> float:
        """The same, at the working residuals and weights of a smaller fit."""

    @property
    def df_null(self) -> int:
        return self.observations - self.terms.intercept

    @cached_property
    def aic(self) -> float:
        value, parameters = self.log_likelihood()
        return 2 * (parameters - value)

    def scale(self, dispersion: float | None) -> tuple[float, float]:
        """The dispersion to use, which the user may have given, and its degrees of freedom."""
        return (self.dispersion, self.df_tests) if dispersion is None else (dispersion, math.inf)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        """lmtest and car take even an estimated dispersion as known, unless asked for F."""
        return replace(self.uncertainty, df=self.df_residual if test == "F" else math.inf)

    def uncertainty_for_means(self, options: dict[str, Any]) -> Uncertainty:
        """emmeans gives a quasi family z tests too."""
        return self.uncertainty_for_tests(
            "F" if self.family.family in ("gaussian", "Gamma") else None
        )

    to_statsmodels = generalized_result
