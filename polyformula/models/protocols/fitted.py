"""`Fitted`: a model with a value for any row. `Likelihood`: one with a log-likelihood too."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.calls.function import r_method
from polyformula.errors import match_choice
from polyformula.models.arguments import ByRow, Covariance, Data, Interval, Level
from polyformula.models.families.distributions import normal_log_likelihood
from polyformula.models.families.family import gaussian
from polyformula.models.protocols.model import Model, needs
from polyformula.models.protocols.prediction import Estimates, NewData
from polyformula.reports.report import name_list
from polyformula.solver.rows import Floats, weighted_squares
from polyformula.values.columns import Columns
from polyformula.values.integers import Integer


class Fitted(Model):
    """A model sets `response`. It may set any cached property that it has a quicker way to."""

    _COMPONENTS = name_list("residuals fitted_values weights? df_residual") + Model._COMPONENTS
    _EXTRAS = (*Model._EXTRAS, "predict", "offset")

    family = gaussian()

    response: Floats

    @abstractmethod
    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        """For new rows, or for the fit's own."""

    @cached_property
    def fitted_array(self) -> Floats:
        return self.estimate(None, False).values

    @cached_property
    def eta(self) -> Floats:
        """The fitted values on the scale of the link."""
        return self.fitted_array

    @cached_property
    def working_residuals(self) -> Floats:
        return self.response - self.fitted_array

    @cached_property
    def deviance(self) -> float:
        return weighted_squares(self.working_residuals, self.frame.weights)

    @property
    @abstractmethod
    def df_residual(self) -> Any: ...

    @property
    def case_weights(self) -> Floats | None:
        return self.frame.weights

    @property
    def observations(self) -> int:
        """The rows that count: those with weight."""
        weights = self.case_weights
        return Integer(self.frame.count if weights is None else np.count_nonzero(weights))

    @property
    def has_weight(self) -> NDArray[np.bool_]:
        """A mask of the rows that count."""
        weights = self.case_weights
        return np.ones(self.frame.count, bool) if weights is None else weights > 0

    @property
    def counted(self) -> NDArray[np.bool_] | slice:
        """An index of the rows that count, which copies nothing if all do."""
        return slice(None) if self.observations == self.frame.count else self.has_weight

    @property
    def df_tests(self) -> float:
        """The degrees of freedom of t; infinite where the dispersion is known."""
        return math.inf if self.family.has_known_dispersion else self.df_residual

    @property
    def dispersion(self) -> float:
        df = self.df_residual
        return self.deviance / df if df else math.nan

    @property
    def error_scale(self) -> float:
        """What the variances of `estimate` are multiplied by."""
        return self.dispersion

    def df_at(self, table: Columns | None) -> float | Floats:
        """The degrees of freedom of the estimates for some rows."""
        return self.df_tests

    @property
    def weighted_residuals(self) -> Floats:
        """Pearson's: times the roots of the weights."""
        weights, residuals = self.frame.weights, self.working_residuals
        return residuals if weights is None else residuals * np.sqrt(weights)

    def as_named_in_r(self, values: pd.Series, is_own: bool) -> pd.Series:
        """Values for the fit's own rows or for others, marked if R would give them no names."""
        return values

    def residual_array(self, type: str | None = None) -> Floats:
        kinds = ("working", "response", "deviance", "pearson")
        is_plain = match_choice(type or "working", kinds, "type") in kinds[:2]
        return self.working_residuals if is_plain else self.weighted_residuals

    @property
    def residuals(self) -> pd.Series:
        return self.frame.by_row(self.working_residuals, pad=False)

    @property
    def fitted_values(self) -> pd.Series:
        return self.frame.by_row(self.fitted_array, pad=False)

    @property
    def weights(self) -> Floats | None:
        return None if self.frame.weights is None else self.frame.weights.copy()

    @property
    def offset(self) -> Floats | None:
        return None if self.frame.offset is None else self.frame.offset.copy()

    # Each `predict` calls the fit `object`, as R does: `se=True` would also abbreviate `self`.
    @r_method
    def predict(
        object,
        newdata: Data = None,
        se_fit: bool = False,
        *,
        interval: Interval = "none",
        level: Level = 0.95,
        pred_var: ByRow = None,
        weights: ByRow = None,
        vcov: Covariance = None,
    ) -> Any:
        """Predict for new rows or the fit's own; see `polyformula.predict`."""
        new = NewData(object.with_errors(vcov), newdata)
        return new.predicted(se_fit, interval, level, pred_var, weights)

    def to_frame(self) -> pd.DataFrame:
        return self.fitted_values.to_frame("fit")


class Likelihood(Fitted):
    @property
    def bic_count(self) -> int:
        return self.observations

    def log_likelihood(self) -> tuple[float, int]:
        """Its value and its number of parameters; by default, those of normal errors."""
        value = normal_log_likelihood(self.deviance, self.frame.count, self.frame.weights)
        return float(value), self.observations - self.df_residual + 1


with_values = needs(Fitted, "a fitted model")
FitWithValues: TypeAlias = Annotated[Fitted, with_values]
with_likelihood = needs(Likelihood, "a model with a likelihood")
FitWithLikelihood: TypeAlias = Annotated[Likelihood, with_likelihood]
