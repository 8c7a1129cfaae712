"""What the summaries of all models share: estimates, their standard errors and their tests."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.models.protocols.parametric import Parametric
from polyformula.reports.report import Report, name_list
from polyformula.solver.rows import Integers
from polyformula.text.coefficients import coefficient_table
from polyformula.text.layout import grid
from polyformula.text.numbers import (
    fixed_rounded,
    model_digits,
    significant,
)
from polyformula.text.strings import padded
from polyformula.text.undefined import NOT_A_NUMBER


class ModelSummary(Report):
    _COMPONENTS = name_list("call residuals coefficients aliased sigma df cov_unscaled na_action?")

    def __init__(self, fit: Parametric, dispersion: float | None = None):
        dispersion = fit.dispersion if dispersion is None else dispersion
        self.fit, self.dispersion = fit, dispersion
        self.sigma: float = math.sqrt(dispersion) if dispersion == dispersion else NOT_A_NUMBER

    call = property(lambda self: self.fit.call)
    terms = property(lambda self: self.fit.terms)
    na_action = property(lambda self: self.fit.na_action)

    correlation: pd.DataFrame | None = None

    def correlated(self, is_wanted: bool) -> Self:
        """With the `correlation` of the estimates, if that is wanted."""
        if is_wanted:
            own = self.fit.uncertainty
            root = own.root[self.fit.kept]
            self.correlation = self.fit.kept_matrix(own.products(root / own.lengths(root)[:, None]))
        return self

    def components(self) -> Iterable[str]:
        return [*super().components(), *{"correlation"} & vars(self).keys()]

    def component(self, name: str) -> Any:
        return self.fit.component(name) if name == "na.action" else super().component(name)

    @property
    def residuals(self) -> pd.Series:
        """Times the square roots of any weights."""
        return self.fit.frame.by_row(self.fit.weighted_residuals, pad=False)

    @property
    def aliased(self) -> pd.Series:
        return pd.Series(self.fit.is_aliased, self.fit.name_index())

    @property
    def df(self) -> Integers:
        """The rank, the residual degrees of freedom and the number of coefficients."""
        return np.array([self.fit.rank, self.fit.df_residual, len(self.fit.names)])

    @property
    def coefficients(self) -> pd.DataFrame:
        """The table, without the rows of aliased coefficients."""
        own = self._assigned.get("coefficients")
        return self.fit.coefficient_tests() if own is None else pd.DataFrame(own).copy()

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        root = self.fit.root[self.fit.kept]
        return self.fit.kept_matrix(root @ root.T)

    def to_frame(self) -> pd.DataFrame:
        table, names = self.coefficients, self.fit.name_index()
        if "coefficients" in self._assigned:  # its rows may have been renamed
            if len(table) != len(self.fit.kept):
                raise PolyformulaError("The table must keep a row for each coefficient.")
            renamed = np.array(names, object)
            renamed[self.fit.kept] = table.index
            names = pd.Index(renamed)
        return table.set_axis(self.fit.kept).reindex(range(len(names))).set_axis(names)

    def table_text(self, title: str, digits: int, signif_stars: bool | None) -> str:
        table, count = self.to_frame(), self.fit.is_aliased.sum()
        note = f" ({count} not defined because of singularities)" if count else ""
        rows = coefficient_table(
            list(table.index), list(table), table.to_numpy(), digits, signif_stars
        )
        kind = self.fit.uncertainty.name
        return f"{title}:{note}\n{rows}" + f"\nStandard errors: {kind}\n" * bool(kind)

    def correlation_text(self, digits: int, title: str = "Coefficients") -> str:
        if self.correlation is None or len(names := self.correlation.index) < 2:
            return ""
        cells = padded(fixed_rounded(self.correlation.to_numpy().flat, 2))
        lower = np.reshape(cells, (len(names), -1))[:, :-1]
        columns = [[""] * k + column[k + 1 :] for k, column in enumerate(lower.T.tolist())]
        return f"\nCorrelation of {title}:\n{grid(names[1:], names[:-1], columns, right=False)}"

    def sigma_line(self, digits: int) -> str:
        sigma, df = significant(self.sigma, digits), self.fit.df_residual
        return f"\nResidual standard error: {sigma} on {df} degrees of freedom\n"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits = self.fit, model_digits(digits)
        table = self.table_text("Coefficients", digits, signif_stars)
        return f"{fit.call_heading()}{table}{self.sigma_line(digits)}{fit.omitted_note()}\n"
