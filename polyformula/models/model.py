"""What every kind of fitted model has, and the methods that the verbs call."""

import math
from abc import abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd

from polyformula.calls.arguments import flag
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import Blueprint
from polyformula.design.matrix.codings import FactorCoding
from polyformula.design.matrix.rows import Design
from polyformula.design.terms.rewrite import update_formula
from polyformula.design.terms.terms import Terms
from polyformula.errors import PolyformulaError, match_choice, suggestion
from polyformula.models.components import Components
from polyformula.models.distributions import critical_value
from polyformula.models.specification import Specification
from polyformula.models.statsmodels_result import statsmodels_result
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.solver.least_squares import Solution
from polyformula.syntax.tree import Call
from polyformula.text.numbers import percent_labels
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats, object_index
from polyformula.values.to_python import matrix_frame


class Model(Components):
    """A fit. Its arrays are private to it: each pandas component is a fresh copy."""

    _COMPONENTS: tuple[str, ...] = (
        *("coefficients", "residuals", "fitted_values", "rank", "df_residual", "weights"),
        *("offset", "call", "model", "na_action", "data"),
    )

    ARGUMENTS: tuple[str, ...]  # those that `update` may change

    specification: Specification
    frame: ModelFrame
    solution: Solution
    response: Floats
    deviance: float

    @classmethod
    @abstractmethod
    def fit(cls, specification: Specification) -> Self: ...

    @abstractmethod
    def summary(self) -> Report: ...

    @abstractmethod
    def anova(self, *others: "Model") -> AnovaTable: ...

    @abstractmethod
    def predict(self, newdata: Any = None) -> Any: ...

    @abstractmethod
    def log_likelihood(self) -> tuple[float, int]:
        """Its value, and the number of parameters that it counts."""

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """Of the coefficients."""

    @property
    def formula(self) -> Source:
        return Source.of(self.terms.formula)

    def updated_formula(self, change: Call) -> Call:
        return update_formula(self.terms.formula, change)

    @property
    def terms(self) -> Terms:
        return self.frame.terms

    @property
    def call(self) -> Source:
        return Source.of(self.specification.call)

    @property
    def rank(self) -> int:
        return len(self.solution.factors.kept)

    @property
    def observations(self) -> int:
        """The rows that count: those with weight."""
        return self.frame.count - self.frame.weightless

    @property
    def has_weight(self) -> Any:
        """A mask of the rows that count."""
        if self.observations == self.frame.count:
            return np.ones(self.frame.count, bool)
        return np.asarray(getattr(self, "prior_weights", self.frame.weights)) > 0

    @property
    def counted(self) -> Any:
        """An index of the rows that count, which copies nothing if all do."""
        return slice(None) if self.observations == self.frame.count else self.has_weight

    @property
    def df_residual(self) -> int:
        return self.observations - self.rank

    @property
    def df_tests(self) -> float:
        """The degrees of freedom of t; infinite where the dispersion is known."""
        return self.df_residual

    @property
    def dispersion(self) -> float:
        df = self.df_residual
        return self.deviance / df if df else math.nan

    @property
    def is_aliased(self) -> Any:
        mask = np.ones(len(self.solution.coefficients), bool)
        mask[self.solution.factors.kept] = False
        return mask

    @property
    def estimates(self) -> Floats:
        """The coefficients as an array, with NaN where aliased."""
        return np.where(self.is_aliased, np.nan, self.solution.coefficients)

    @property
    def fitted_array(self) -> Floats:
        return self.response - self.solution.residuals

    def residual_array(self, type: str | None = None) -> Floats:
        kinds = ("working", "response", "deviance", "pearson")
        weights, residuals = self.frame.weights, self.solution.residuals
        if match_choice(type or "working", kinds, "type") in kinds[:2] or weights is None:
            return residuals
        return residuals * np.sqrt(weights)

    def name_index(self) -> pd.Index:
        return object_index(self.names)

    @property
    def coefficients(self) -> pd.Series:
        return pd.Series(self.estimates, self.name_index(), copy=False)

    @property
    def residuals(self) -> pd.Series:
        return self.frame.by_row(self.residual_array("working"), pad=False)

    @property
    def fitted_values(self) -> pd.Series:
        return self.frame.by_row(self.fitted_array, pad=False)

    @property
    def weights(self) -> Floats | None:
        return None if self.frame.weights is None else self.frame.weights.copy()

    @property
    def offset(self) -> Floats | None:
        return None if self.frame.offset is None else self.frame.offset.copy()

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self.frame.to_frame()

    @property
    def data(self) -> pd.DataFrame | None:
        """The data as it was at the fit."""
        data = self.specification.scope.data
        return None if data is None else data.frame()

    @property
    def na_action(self) -> pd.Index:
        """The labels of the rows that were dropped for missing values."""
        labels, complete = self.frame.labels_at(self.frame.chosen), self.frame.complete
        return labels[:0] if complete is None else labels[~complete]

    def covariance(self, dispersion: float | None = None) -> Floats:
        """Of the coefficients, with NaN in the rows and columns of aliased ones."""
        root, aliased = self.solution.factors.root, self.is_aliased
        matrix = undefined_as_nan(root @ root.T * (dispersion or self.dispersion))
        matrix[aliased] = matrix[:, aliased] = np.nan
        return matrix

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        return self.wald_intervals(parm, level, self.df_tests)

    def wald_intervals(self, parm: Any, level: float, df: float) -> pd.DataFrame:
        half = critical_value(level, df) * math.sqrt(self.dispersion) * self.solution.spreads
        bounds = undefined_as_nan(self.solution.coefficients[:, None] + half[:, None] * (-1, 1))
        bounds[self.is_aliased] = np.nan
        return self.interval_table(bounds[self.places_of(parm)], parm, level)

    def interval_table(self, bounds: Floats, parm: Any, level: float) -> pd.DataFrame:
        names = self.name_index() if parm is None else self.name_index().take(self.places_of(parm))
        headers = object_index(percent_labels([(1 - level) / 2, (1 + level) / 2]))
        return matrix_frame(bounds.T, names, headers)

    def places_of(self, parm: Any) -> list[int]:
        """Where the coefficients stand that `parm` gives by name, or by number from 1."""
        return places_among(self.names, parm, "coefficient")

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients.to_frame("Estimate")


class DesignModel(Model):
    """A model that is linear in the columns of a design matrix: lm, aov and glm."""

    _COMPONENTS = (*Model._COMPONENTS, "assign", "xlevels")

    blueprint: Blueprint
    design: Design

    @property
    def names(self) -> list[str]:
        return self.blueprint.names

    def name_index(self) -> pd.Index:
        return self.blueprint.name_index().view()

    @property
    def assign(self) -> Any:
        """Each coefficient's term, from 1; 0 for the intercept."""
        return self.blueprint.layout.assign.copy()

    @property
    def xlevels(self) -> dict[str, list[str]]:
        return {
            self.terms.variable_labels[variable]: list(coding.levels)
            for variable, coding in self.blueprint.codings.items()
            if isinstance(coding, FactorCoding) and coding.kind != "logical"
        }

    @property
    def solving_weights(self) -> Floats | None:
        """The weights of the least-squares problem that `solution` solves."""
        return self.frame.weights

    def check_solution(self) -> None:
        if not math.isfinite(self.deviance):
            raise PolyformulaError(
                "The model's values are too large to compute with. Rescale them."
            )
        if self.deviance < 1e-300 and 0 < np.abs(self.response).max() < 1e-140:
            raise PolyformulaError("The response is too small to compute with. Rescale it.")
        singular_ok = flag(self.specification.settings.get("singular_ok", True), "singular_ok")
        if not singular_ok and self.is_aliased.any():
            name = self.names[self.is_aliased.argmax()]
            raise PolyformulaError(f"The fit is singular: {name} depends on the columns before it.")

    def written_design(self) -> Design:
        """R's own design matrix, where `design` has the solver's working columns."""
        return self.blueprint.as_written().design(self.design.inputs)

    to_statsmodels = statsmodels_result

    @abstractmethod
    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        """The AIC that `extractAIC` and `step` use."""


def places_among(names: Any, wanted: Any, what: str) -> list[int]:
    """The places of some names, given as themselves or by number from 1; all for None."""
    if wanted is None:
        return list(range(len(names)))
    places = []
    for each in [wanted] if np.ndim(wanted) == 0 else wanted:
        if isinstance(each, str) and each in names:
            places.append(names.index(each))
        elif not isinstance(each, str) and each in range(1, len(names) + 1):
            places.append(int(each) - 1)
        else:
            hint = suggestion(str(each), names) or f" Give a name, or 1 to {len(names)}."
            raise PolyformulaError(f"The model has no {what} {each!r}.{hint}")
    return places


def required_model(fit: object, function: str) -> Model:
    if not isinstance(fit, Model):
        raise PolyformulaError(f"{function}() needs a fitted model, not {type(fit).__name__}.")
    return fit


def required_design(fit: object, function: str) -> DesignModel:
    if not isinstance(fit, DesignModel):
        raise PolyformulaError(
            f"{function}() needs a model from lm(), aov() or glm(), not {type(fit).__name__}."
        )
    return fit
