"""lmtest's `coeftest`: the table of coefficients under any covariance matrix."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function, r_method
from polyformula.calls.matching import unknown_argument
from polyformula.models.arguments import Covariance, Level, Picked, places_among
from polyformula.models.covariances import covariance_among
from polyformula.models.protocols.digest import Digest
from polyformula.models.protocols.parametric import (
    FitWithCoefficients,
    Parametric,
    coefficient_tests,
    interval_table,
)
from polyformula.models.tails import critical_value, is_normal
from polyformula.reports.report import TableReport
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import model_digits
from polyformula.values.kinds import Floats


@dataclass(frozen=True, repr=False, eq=False)
class CoefficientTests(TableReport, Digest):
    R_CLASS = ("coeftest",)
    _EXTRAS = ("confint",)

    table: pd.DataFrame
    df: float | Floats
    fit: Parametric

    df_residual = property(lambda self: self.df)

    @r_method
    def coef_method(self) -> pd.Series:
        return self.table["Estimate"].rename(None)

    @r_method
    def confint(self, parm: Picked = None, level: Level = 0.95) -> pd.DataFrame:
        """Intervals from these standard errors."""
        places = places_among(self.table.index.tolist(), parm, "coefficient")
        estimates, errors = self.table.to_numpy().T[:2]
        bounds = estimates + np.outer((-1, 1), critical_value(level, self.df) * errors)
        return interval_table(bounds.T[places], self.table.index.take(places), level)

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def with_values(self, table: pd.DataFrame) -> "CoefficientTests":
        return replace(self, table=table)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table, digits = self.table, model_digits(digits, 2)
        rows = coefficient_table(table.index, table, table, digits, signif_stars)
        return f"\n{'z' if is_normal(self.df) else 't'} test of coefficients:\n\n{rows}\n"


@r_function("coeftest", pairs=False, package="lmtest")
def coeftest(
    x: FitWithCoefficients, vcov_: Covariance = None, df: float | None = None, **options: Any
) -> CoefficientTests:
    """Tests of the coefficients, with the standard errors of a covariance matrix of your choice.

    Parameters
    ----------
    vcov_
        Or `vcov`, as in `summary`. A function such as `vcovHC` gets the fit and the `options`.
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
    fit = x.with_errors(vcov_) if isinstance(vcov_, str) else x
    fit = fit.under(fit.uncertainty_for_tests(None))
    if vcov_ is None or isinstance(vcov_, str):
        places = list(range(len(x.names))) if vcov_ is None else x.kept.tolist()
        errors = fit.uncertainty.errors[places]
    else:  # as in R, a matrix may cover only some of the coefficients
        places, matrix = covariance_among(x.names, x.kept, vcov_)
        errors = np.sqrt(matrix.diagonal())
    own = fit.df_of(lambda: fit.to_stable(np.eye(len(x.names))[places])) if df is None else df
    own = own if np.all(own > 0) else np.inf
    table = coefficient_tests(x.name_index().take(places), x.estimates[places], errors, own)
    table.loc[x.is_aliased[places]] = np.nan
    return CoefficientTests(table, own, x)


@r_function("coefci", package="lmtest", pairs=False)
def coefci(
    x: FitWithCoefficients,
    parm: Picked = None,
    level: Level = 0.95,
    vcov_: Covariance = None,
    df: float | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The intervals that go with `coeftest`, whose arguments these are."""
    return coeftest(x, vcov_, df, **options).confint(parm, level)
