"""lmtest's `coeftest`: the table of coefficients under any covariance matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import number
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, refuse_unknown, suggestion
from polyformula.models.distributions import critical_value, two_sided_p
from polyformula.models.linear.fit import LinearModel
from polyformula.models.model import DesignModel, Model, places_among, required_model
from polyformula.options import current
from polyformula.reports.report import Report
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import percent_labels
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats


@dataclass(frozen=True, repr=False, eq=False)
class CoefficientTests(Report):
    """`table["Std. Error"]` gives a column as a Series."""

    names: list[str]
    values: Floats
    df: float

    @property
    def _letter(self) -> str:
        return "z" if self.df == np.inf else "t"

    @property
    def _headers(self) -> list[str]:
        return ["Estimate", "Std. Error", f"{self._letter} value", f"Pr(>|{self._letter}|)"]

    def __getitem__(self, name: str) -> pd.Series:
        if name not in self._headers:
            hint = suggestion(str(name), self._headers) or f" It has {self._headers}."
            raise PolyformulaError(f"The table has no column {name!r}.{hint}")
        return self.to_frame()[name]

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals from these standard errors."""
        places = places_among(self.names, parm, "coefficient")
        half = critical_value(level, self.df) * self.values[places, 1:2]
        headers = percent_labels([(1 - level) / 2, (1 + level) / 2])
        names = [self.names[place] for place in places]
        return pd.DataFrame(self.values[places, :1] + half * (-1, 1), names, headers)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.names, self._headers, copy=True)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = max(3, current().digits - 2) if digits is None else digits
        table = coefficient_table(self.names, self._headers, self.values, digits, signif_stars)
        return f"\n{self._letter} test of coefficients:\n\n{table}\n"


@r_function("coeftest", pairs=False)
def coeftest(
    x: Model, vcov_: Any = None, df: float | None = None, *, vcov: Any = None, **options: Any
) -> CoefficientTests:
    """Tests of the coefficients, with the standard errors of a covariance matrix of your choice.

    `vcov` is a matrix, or a function such as `vcovHC`, which gets the fit and any other arguments.
    As in R, a `glm` gets z tests, and so does `df=0` or infinity. `confint` takes the result.

    >>> table = coeftest(lm("dist ~ speed", data=dataset("cars")), vcov=vcovHC, type="HC1")
    >>> table["Std. Error"].round(4).tolist()
    [5.6561, 0.4069]
    """
    fit = required_model(x, "coeftest")
    given = one_covariance(vcov_, vcov)
    if callable(given):
        given = given(fit, **options)
    else:
        refuse_unknown(options, coeftest)
    places, variances = _variances(fit, fit.covariance() if given is None else given)
    if df is None:
        is_generalized = isinstance(fit, DesignModel) and not isinstance(fit, LinearModel)
        df = np.inf if is_generalized else fit.df_residual
    df = df if number(df, "df") > 0 else np.inf
    estimates = fit.estimates[places]
    with np.errstate(all="ignore"):
        errors = np.sqrt(variances)
        statistics = estimates / errors
    values = undefined_as_nan(
        np.array([estimates, errors, statistics, two_sided_p(statistics, df)])
    )
    values[:, np.isnan(estimates)] = np.nan
    return CoefficientTests([fit.names[place] for place in places], values.T, df)


def one_covariance(vcov_: Any, vcov: Any) -> Any:
    """R's argument is `vcov.`, and most people leave out its dot."""
    if vcov is not None and vcov_ is not None:
        raise PolyformulaError("There are two covariance matrices. Give `vcov` once.")
    return vcov_ if vcov is None else vcov


def _variances(fit: Model, covariance: Any) -> tuple[list[int], Floats]:
    """Which coefficients a matrix covers, in the fit's order, and its diagonal for them."""
    if np.ndim(covariance) != 2 or len(set(np.shape(covariance))) != 1:
        raise PolyformulaError("`vcov` must be a square matrix, or a function such as vcovHC.")
    diagonal = np.asarray(covariance, float).diagonal()
    labels = None
    if isinstance(covariance, pd.DataFrame) and not isinstance(covariance.index, pd.RangeIndex):
        labels = covariance.index.tolist()
    for places in (list(range(len(fit.names))), fit.solution.factors.kept.tolist()):
        if len(places) == len(diagonal) and labels in (None, [fit.names[k] for k in places]):
            return places, diagonal
    if labels is None or labels != covariance.columns.tolist():
        raise PolyformulaError(
            f"`vcov` must have a row and a column for each of the {len(fit.names)} coefficients."
        )
    places = places_among(fit.names, labels, "coefficient")
    return sorted(places), diagonal[np.argsort(places)]
