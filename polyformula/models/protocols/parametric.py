"""`Parametric`: a model with coefficients, their covariance, and a gradient by them.

A model may compute in *stable* coordinates, a well-conditioned linear map of its coefficients.
Gradients, and the linear functions whose variance or estimability is asked, are in those.
"""

import copy
import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.calls.function import r_method
from polyformula.errors import PolyformulaError, silently, warn
from polyformula.models.arguments import Covariance, Level, Picked, places_among
from polyformula.models.covariances import covariance_among, kind_of_covariance
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.prediction import Estimates
from polyformula.models.protocols.uncertainty import Uncertainty, WaldTest, signed_root
from polyformula.models.tails import critical_value, f_p, is_normal, two_sided_p
from polyformula.solver.rows import Floats, Integers
from polyformula.text.layout import named_vector
from polyformula.text.numbers import format_numbers, model_digits, percent_labels
from polyformula.text.progress import progress
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.columns import Columns
from polyformula.values.integers import Integer
from polyformula.values.kinds import object_index
from polyformula.values.storage import picked_index, series_around, viewed
from polyformula.values.to_python import matrix_frame

# Made once: an Index takes a tenth of the time of a small fit.
_HEADERS = {x: object_index(["Estimate", "Std. Error", f"{x} value", f"Pr(>|{x}|)"]) for x in "tz"}
_MOST_INFLATION = 1e10  # beyond it, a covariance matrix holds under 6 digits of a combination


class Parametric(Fitted):
    """A model sets `estimates` and `root`. The defaults suit one with no aliased coefficient."""

    _COMPONENTS = ("coefficients", "rank", *Fitted._COMPONENTS)
    _EXTRAS = (*Fitted._EXTRAS, "confint")

    USUAL_TEST = "F"  # of `linearHypothesis` and `waldtest`, where there are residual df
    SHOWS_ALIASED = True  # in `coef`, `vcov` and `confint`

    estimates: Floats  # zero where aliased
    root: Floats  # root @ root.T is their usual covariance, if the dispersion were 1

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

    def undetermined(self, functions: Floats) -> NDArray[np.bool_]:
        """A mask of the linear functions, one a row, that the fit cannot estimate."""
        return np.zeros(len(functions), bool)

    @property
    def null_space(self) -> Floats:
        """Columns along which the stable coefficients can move and leave the fit as it is."""
        return np.zeros((len(self.names), 0))

    def to_stable(self, functions: Floats) -> Floats:
        """Functions of the coefficients as they are written, in the stable coordinates."""
        return functions

    def stable_of(self, coefficients: Floats) -> Floats:
        """Coefficients, or columns of them, in the stable coordinates."""
        return coefficients

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.root, self.stable_root, self.dispersion, self.df_tests)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        """For a Wald test by "F", by "Chisq", or by what suits the model."""
        return self.uncertainty

    def uncertainty_for_means(self, options: dict[str, Any]) -> Uncertainty:
        """For `emmeans`. A model takes its own options out of the others."""
        return self.uncertainty

    def wald_layout(self, test: str) -> tuple[str, tuple[str, ...]]:
        """What `Anova` calls the model's Wald tests, and its columns before the p-value."""
        return "tests", ("Df", test)

    def with_errors(self, choice: Covariance) -> Self:
        return self if choice is None else self.under(self.chosen_uncertainty(choice))

    def under(self, uncertainty: Uncertainty) -> Self:
        """The same fit, with another answer for inference."""
        result = copy.copy(self)
        result.uncertainty = uncertainty
        return result

    def chosen_uncertainty(self, choice: object) -> Uncertainty:
        """That of a function or a matrix. A model with scores also takes names and clusters."""
        if isinstance(choice, str):
            raise PolyformulaError(
                f"For a fit from {self.specification.function}(), `vcov` must be a matrix."
            )
        given = choice(self) if callable(choice) else choice
        places, matrix = covariance_among(self.names, self.kept, given)
        used = np.isin(places, self.kept)
        matrix = matrix[np.ix_(used, used)]
        if len(matrix) != self.rank or not np.isfinite(matrix).all():
            raise PolyformulaError(
                f"`vcov` must be a {self.rank} by {self.rank} matrix of numbers."
            )
        sizes = np.sqrt(np.abs(matrix.diagonal()))
        if (np.abs(matrix - matrix.T) > 1e-6 * np.outer(sizes, sizes)).any():
            raise PolyformulaError("`vcov` must be symmetric.")
        root = self.root[self.kept]
        directions = root / np.hypot.reduce(root, 1)[:, None]
        if self.rank and np.linalg.svd(directions, compute_uv=False)[-1] ** -2 > _MOST_INFLATION:
            warn(
                "The columns are so collinear that rounding in a covariance matrix can spoil what "
                'combines several coefficients. Give `vcov` as a name such as "HC3" or a formula '
                "of clusters, centre the predictors, or use poly()."
            )
        return self.uncertainty_of(matrix, kind_of_covariance(given), self.df_tests)

    def uncertainty_of(self, matrix: Floats, name: str, df: float) -> Uncertainty:
        """From the covariance of the coefficients that are not aliased."""
        part, negative = signed_root(matrix)
        root = np.zeros((len(self.names), part.shape[1]))
        root[self.kept] = part
        return Uncertainty(root, self.stable_of(root), 1.0, df, name=name, negative=negative)

    @property
    def error_scale(self) -> float:
        return self.uncertainty.scale

    def df_of(self, functions: Callable[[], Floats]) -> float | Floats:
        """One number if that serves for all, and then the functions are not made."""
        df = self.uncertainty.df
        return self.uncertainty.df_of(functions()) if math.isnan(df) else df

    def df_at(self, table: Columns | None) -> float | Floats:
        return self.df_of(lambda: self.linearised(table)[1])

    def coefficient_df(self) -> float | Floats:
        """Of those that are not aliased."""
        return self.df_of(lambda: self.to_stable(np.eye(len(self.names))[self.kept]))

    def coefficient_tests(self) -> pd.DataFrame:
        """The table of those that are not aliased."""
        names, estimates, errors = self.name_index(), self.estimates, self.uncertainty.errors
        if len(self.kept) < len(estimates):
            names, estimates, errors = names[self.kept], estimates[self.kept], errors[self.kept]
        return coefficient_tests(names, estimates, errors, self.coefficient_df())

    def wald(self, functions: Floats, rhs: float | Floats = 0.0) -> WaldTest:
        """A joint test. The functions have a column for each coefficient, or each kept one."""
        if functions.shape[1] < len(self.names):
            functions = functions @ np.eye(len(self.names))[self.kept]
        count = len(functions)
        chisq = self.uncertainty.chisq(functions, functions @ self.estimates - rhs)
        df, factor = self.uncertainty.joint_df(self.to_stable(functions))
        f = factor * chisq / count
        return WaldTest(chisq, f, count, df, float(f_p(f, count, df)))

    def standard_errors(self, functions: Floats) -> Floats:
        return self.uncertainty.errors_of(functions)

    def estimate(self, table: Columns | None, with_variances: bool) -> Estimates:
        values, gradients = self.linearised(table)
        own = self.uncertainty
        variances = own.lengths(gradients @ own.stable_root) ** 2 if with_variances else None
        return Estimates(values, variances, self.undetermined(gradients))

    @property
    def rank(self) -> int:
        return Integer(len(self.kept))

    @property
    def df_residual(self) -> int:
        return Integer(int(self.observations) - len(self.kept))

    @property
    def is_aliased(self) -> NDArray[np.bool_]:
        return np.bincount(self.kept, minlength=len(self.estimates)) == 0

    def name_index(self) -> pd.Index:
        return object_index(self.names)

    @property
    def coefficients(self) -> pd.Series:
        """With NaN where aliased."""
        return series_around(self._blanked(self.estimates), self.name_index())

    def _blanked(self, values: Floats) -> Floats:
        is_whole = len(self.kept) == len(self.estimates)
        return values.copy() if is_whole else np.where(self.is_aliased, np.nan, values)

    def covariance(self) -> pd.DataFrame:
        """With NaN in the rows and columns of aliased coefficients."""
        own = self.uncertainty
        matrix = undefined_as_nan(own.products(own.root) * own.scale)
        return matrix_frame(
            self._blanked(self._blanked(matrix).T), self.name_index(), self.name_index()
        )

    def kept_matrix(self, matrix: Floats) -> pd.DataFrame:
        """R's matrix, with a row and a column for each coefficient that is not aliased."""
        names = self.name_index().take(self.kept)
        return matrix_frame(matrix.T, names, names.view())

    @r_method
    def confint(
        self, parm: Picked = None, level: Level = 0.95, *, vcov: Covariance = None
    ) -> pd.DataFrame:
        """Confidence intervals; see `polyformula.confint`."""
        fit, places = self.with_errors(vcov), places_among(self.names, parm, "coefficient")
        if parm is None and not self.SHOWS_ALIASED:
            places = self.kept.tolist()
        # A profile knows only the model's own errors.
        return (fit.wald_intervals if fit.uncertainty.name else fit.intervals)(places, level)

    def intervals(self, places: list[int], level: float) -> pd.DataFrame:
        return self.wald_intervals(places, level)

    def profiled(
        self, bounds_of: Callable[[int], Any], places: list[int], level: float
    ) -> pd.DataFrame | pd.Series:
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

    def wald_intervals(
        self, places: list[int], level: float, df: float | None = None
    ) -> pd.DataFrame:
        half = self.uncertainty.errors
        half[self.kept] *= critical_value(level, df or self.coefficient_df())
        bounds = self._blanked(undefined_as_nan(self.estimates + np.outer((-1, 1), half)))
        rows = np.array(places, np.intp)
        return interval_table(bounds.T[rows], picked_index(self.name_index(), rows), level)

    def coefficient_listing(self, digits: int | None) -> str:
        cells = format_numbers(self._blanked(self.estimates), model_digits(digits))
        return named_vector(self.names, cells, gap=2)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        if not self.names:
            return self.call_heading() + "No coefficients\n\n"
        return f"{self.call_heading()}Coefficients:\n{self.coefficient_listing(digits)}\n"

    def to_frame(self) -> pd.DataFrame:
        return self.coefficients.to_frame("Estimate")


def coefficient_tests(
    names: pd.Index, estimates: Floats, errors: Floats, df: float | Floats
) -> pd.DataFrame:
    """R's matrix of estimates, standard errors, t or z values, and p-values."""
    statistics = silently(np.divide, estimates, errors)
    columns = np.array([estimates, errors, statistics, two_sided_p(statistics, df)])
    if math.isnan(sum(columns[3].tolist())):  # any NaN reaches its p-value
        columns = undefined_as_nan(columns)
    headers = viewed(_HEADERS["z" if is_normal(df) else "t"])
    return matrix_frame(columns, names, headers)


def interval_table(bounds: Floats, names: pd.Index, level: float) -> pd.DataFrame:
    headers = percent_labels([(1 - level) / 2, (1 + level) / 2])
    return matrix_frame(bounds.T, names, object_index(headers))


with_coefficients = needs(Parametric, "a fitted model with coefficients")
FitWithCoefficients: TypeAlias = Annotated[Parametric, with_coefficients]
