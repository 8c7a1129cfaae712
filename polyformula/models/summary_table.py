"""What the summaries of all models share: estimates, their standard errors and their tests."""

import math

import numpy as np
import pandas as pd

from polyformula.models.components import Components
from polyformula.models.distributions import two_sided_p
from polyformula.models.model import Model
from polyformula.reports.source import Source
from polyformula.text.coefficients import coefficient_table
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats
from polyformula.values.to_python import matrix_frame

_HEADERS = {
    letter: pd.Index(
        ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"], dtype=object
    )
    for letter in "tz"
}


class ModelSummary(Components):
    _COMPONENTS: tuple[str, ...] = (
        "call",
        "coefficients",
        "aliased",
        "cov_unscaled",
        "df",
        "na_action",
    )

    def __init__(self, fit: Model, dispersion: float, df_tests: float):
        self.fit, self.dispersion, self._df_tests = fit, dispersion, df_tests
        self._headers = _HEADERS["z" if df_tests == np.inf else "t"]

    @property
    def call(self) -> Source:
        return self.fit.call

    @property
    def na_action(self) -> pd.Index:
        return self.fit.na_action

    @property
    def aliased(self) -> pd.Series:
        return pd.Series(self.fit.is_aliased, self.fit.name_index())

    @property
    def df(self) -> np.ndarray:
        """The rank, the residual degrees of freedom and the number of coefficients."""
        return np.array([self.fit.rank, self.fit.df_residual, len(self.fit.names)])

    @property
    def coefficients(self) -> pd.DataFrame:
        """The table, without the rows of aliased coefficients."""
        return matrix_frame(self._tests(), self._kept_names(), self._headers.view())

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        factors = self.fit.solution.factors
        root = factors.root[factors.kept]
        return pd.DataFrame(root @ root.T, self._kept_names(), self._kept_names(), copy=False)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self._all_rows(), self.fit.name_index(), self._headers.view())

    def table_text(self, digits: int, signif_stars: bool | None) -> str:
        rows = self._all_rows()
        return coefficient_table(self.fit.names, self._headers.tolist(), rows, digits, signif_stars)

    def _kept_names(self) -> pd.Index:
        names, kept = self.fit.name_index(), self.fit.solution.factors.kept
        return names if len(kept) == len(names) else names.take(kept)

    def _tests(self) -> Floats:
        """The table's columns, one a row."""
        if self.dispersion > 0:
            return self._ratios()
        with np.errstate(all="ignore"):
            return undefined_as_nan(self._ratios())

    def _ratios(self) -> Floats:
        solution = self.fit.solution
        estimates = solution.coefficients[solution.factors.kept]
        errors = solution.spreads[solution.factors.kept] * math.sqrt(self.dispersion)
        statistics = estimates / errors
        return np.array([estimates, errors, statistics, two_sided_p(statistics, self._df_tests)])

    def _all_rows(self) -> Floats:
        rows = np.full((len(self.fit.names), 4), np.nan)
        rows[self.fit.solution.factors.kept] = self._tests().T
        return rows
