"""lmtest's `coeftest`: the table of coefficients under any covariance matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function, r_method
from polyformula.calls.matching import unknown_argument
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Level, Picked, Values, number_array, places_among
from polyformula.models.protocols.parametric import FitWithCoefficients, Parametric, interval_table
from polyformula.models.protocols.summary import coefficient_tests
from polyformula.models.tails import critical_value
from polyformula.reports.report import TableReport
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import model_digits
from polyformula.values.kinds import Floats

Covariance: TypeAlias = pd.DataFrame | Values | Callable[..., Any] | None


@dataclass(frozen=True, repr=False, eq=False)
class CoefficientTests(TableReport):
    R_CLASS = ("coeftest",)
    _EXTRAS = ("confint",)

    table: pd.DataFrame
    df: float

    @r_method
    def confint(self, parm: Picked = None, level: Level = 0.95) -> pd.DataFrame:
        """Intervals from these standard errors."""
        rows = self.table.take(places_among(self.table.index.tolist(), parm, "coefficient"))
        estimates, errors = np.hsplit(rows.to_numpy()[:, :2], 2)
        bounds = estimates + critical_value(level, self.df) * errors * (-1, 1)
        return interval_table(bounds, rows.index, level)

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table, digits = self.table, model_digits(digits, 2)
        rows = coefficient_table(table.index, table, table, digits, signif_stars)
        return f"\n{'z' if self.df == np.inf else 't'} test of coefficients:\n\n{rows}\n"


@r_function("coeftest", pairs=False, package="lmtest")
def coeftest(
    x: FitWithCoefficients, vcov_: Covariance = None, df: float | None = None, **options: Any
) -> CoefficientTests:
    """Tests of the coefficients, with the standard errors of a covariance matrix of your choice.

    Parameters
    ----------
    vcov_
        Or `vcov`: a matrix, or a function such as `vcovHC`, which gets the fit and the `options`.
    df
        As in R, a `glm` gets z tests, and so does 0 or infinity.

    Examples
    --------
    >>> table = coeftest(lm("dist ~ speed", data=dataset("cars")), vcov=vcovHC, type="HC1")
    >>> table["Std. Error"].round(4).tolist()
    [5.6561, 0.4069]
    """
    if callable(vcov_):
        vcov_ = vcov_(x, **options)
    elif options:
        raise unknown_argument("coeftest", next(iter(options)), ["vcov", "df"])
    places, matrix = covariance_among(x, x.covariance() if vcov_ is None else vcov_)
    if df is None:
        df = np.inf if x.is_generalized else x.df_residual
    df = df if df > 0 else np.inf
    names, errors = x.name_index().take(places), np.sqrt(matrix.diagonal())
    table = coefficient_tests(names, x.estimates[places], errors, df)
    table.loc[x.is_aliased[places]] = np.nan
    return CoefficientTests(table, df)


def covariance_among(fit: Parametric, given: Any) -> tuple[list[int], Floats]:
    """Which coefficients a matrix covers, and the matrix, both in the fit's order."""
    matrix = number_array([] if isinstance(given, str) else given, "vcov")
    if matrix.ndim != 2 or len(set(matrix.shape)) != 1:
        raise PolyformulaError("`vcov` must be a square matrix, or a function such as vcovHC.")
    labels = coefficient_labels(given)
    for places in (list(range(len(fit.names))), fit.kept.tolist()):
        if len(places) == len(matrix) and labels in (None, [fit.names[k] for k in places]):
            return places, matrix
    if labels is None or labels != given.index.tolist():
        raise PolyformulaError(
            f"`vcov` must have a row and a column for each of the {len(fit.names)} coefficients."
        )
    order = np.argsort(places := places_among(fit.names, labels, "coefficient"))
    return sorted(places), matrix[np.ix_(order, order)]


def coefficient_labels(given: Any) -> list[str] | None:
    """The names along a Series, or of a frame's columns; None if they only count."""
    labels = given.axes[-1].tolist() if isinstance(given, pd.Series | pd.DataFrame) else []
    return labels if any(isinstance(label, str) for label in labels) else None
