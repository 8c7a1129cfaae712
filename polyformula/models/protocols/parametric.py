"""`Parametric`: a model with coefficients, their covariance, and a gradient by them.

A model may compute in *stable* coordinates, a well-conditioned linear map of its coefficients.
Gradients, and the linear functions whose variance or estimability is asked, are in those.
"""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.function import r_method
from polyformula.errors import PolyformulaError, warn
from polyformula.models.arguments import Level, Picked, places_among
from polyformula.models.protocols.fitted import Estimates, Fitted
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.tails import critical_value
from polyformula.solver.rows import Floats, Integers
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_numbers, model_digits, percent_labels
from polyformula.text.progress import progress
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.columns import Columns
from polyformula.values.kinds import object_index
from polyformula.values.to_python import matrix_frame


class Parametric(Fitted):
    """A model sets `estimates` and `root`. The defaults suit one with no aliased coefficient."""

    _COMPONENTS = ("coefficients", "rank", *Fitted._COMPONENTS)
    _EXTRAS = (*Fitted._EXTRAS, "confint")

    estimates: Floats  # zero where aliased
    root: Floats  # root @ root.T is their covariance, if the dispersion were 1

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """Of the coefficients."""

    @abstractmethod
    def linearised(self, table: Columns | None) -> tuple[Floats, Floats]:
        """The values of new rows or of the fit's own, and their gradients: a row for each."""

    @cached_property
    def kept(self) -> Integers:
        """The coefficients that are not aliased."""
        return np.arange(len(self.estimates))

    @cached_property
    def stable_root(self) -> Floats:
        return self.root

    @cached_property
    def unscaled_errors(self) -> Floats:
        return np.hypot.reduce(self.root, 1)

    def undetermined(self, functions: Floats) -> Any:
        """A mask of the linear functions, one a row, that the fit cannot estimate."""
        return np.zeros(len(functions), bool)

    def standard_errors(self, functions: Floats) -> Floats:
        return np.linalg.norm(functions @ self.stable_root, axis=1) * math.sqrt(self.dispersion)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        values, gradients = self.linearised(table)
        variances = np.square(gradients @ self.stable_root).sum(axis=1) if with_variances else None
        return Estimates(values, variances, self.undetermined(gradients))

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def df_residual(self) -> int:
        return self.observations - len(self.kept)

    @property
    def is_aliased(self) -> Any:
        return np.bincount(self.kept, minlength=len(self.estimates)) == 0

    def name_index(self) -> pd.Index:
        return object_index(self.names)

    @property
    def coefficients(self) -> pd.Series:
        """With NaN where aliased."""
        return pd.Series(self._blanked(self.estimates), self.name_index(), copy=False)

    def _blanked(self, values: Floats) -> Floats:
        is_whole = len(self.kept) == len(self.estimates)
        return values.copy() if is_whole else np.where(self.is_aliased, np.nan, values)

    def covariance(self) -> pd.DataFrame:
        """With NaN in the rows and columns of aliased coefficients."""
        matrix = undefined_as_nan(self.root @ self.root.T * self.dispersion)
        return matrix_frame(
            self._blanked(self._blanked(matrix).T), self.name_index(), self.name_index()
        )

    def kept_matrix(self, matrix: Floats) -> pd.DataFrame:
        """R's matrix, with a row and a column for each coefficient that is not aliased."""
        names = self.name_index().take(self.kept)
        return matrix_frame(matrix.T, names, names.view())

    @r_method
    def summary(self) -> ModelSummary:
        """The table of coefficients, and what else R reports."""
        return ModelSummary(self, self.dispersion, self.df_tests)

    @r_method
    def confint(self, parm: Picked = None, level: Level = 0.95) -> pd.DataFrame:
        """Confidence intervals; see `polyformula.confint`."""
        return self.intervals(places_among(self.names, parm, "coefficient"), level)

    def intervals(self, places: list[int], level: float) -> pd.DataFrame:
        return self.wald_intervals(places, level, self.df_tests)

    def profiled(self, bounds_of: Callable[[int], Any], places: list[int], level: float) -> Any:
        """Intervals made one at a time. As in R, those of a lone coefficient are a Series."""
        if not self.dispersion > 0:
            raise PolyformulaError("The fit leaves no residual variation, so it has no intervals.")
        bounds = np.full((len(places), 2), np.nan)
        for row, place in enumerate(progress(places, "confint")):
            if not self.is_aliased[place]:
                bounds[row] = bounds_of(place)
                if np.isnan(bounds[row]).any():
                    warn(f"The profile of {self.names[place]} is too flat to give both bounds.")
        table = interval_table(bounds, self.name_index().take(places), level)
        return pd.Series(bounds[0], table.columns) if len(table) == 1 else table

    def wald_intervals(self, places: list[int], level: float, df: float) -> pd.DataFrame:
        half = critical_value(level, df) * math.sqrt(self.dispersion) * self.unscaled_errors
        bounds = self._blanked(undefined_as_nan(self.estimates + np.outer((-1, 1), half)))
        return interval_table(bounds.T[places], self.name_index().take(places), level)

    def coefficient_listing(self, digits: int | None) -> str:
        cells = format_numbers(self._blanked(self.estimates), model_digits(digits))
        return named_vector(self.names, cells, gap=2)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if not self.names:
            return self.call_heading() + "No coefficients\n\n"
        return f"{self.call_heading()}Coefficients:\n{self.coefficient_listing(digits)}\n"

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients.to_frame("Estimate")


def interval_table(bounds: Floats, names: pd.Index, level: float) -> pd.DataFrame:
    headers = percent_labels([(1 - level) / 2, (1 + level) / 2])
    return matrix_frame(bounds.T, names, object_index(headers))


with_coefficients = needs(Parametric, "a fitted model with coefficients")
FitWithCoefficients: TypeAlias = Annotated[Parametric, with_coefficients]
