"""The summary and the effects of a fit from `plm`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.functions.statistics.quantiles import quantiles
from polyformula.models.panel.random_effects import shrinkage
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import wrapped
from polyformula.text.coefficients import coefficient_table
from polyformula.text.layout import named_vector
from polyformula.text.numbers import (
    format_number,
    format_numbers,
    format_pvalues,
    model_digits,
    round_decimals,
    significant,
)
from polyformula.values.printing import printed

_TITLES = {
    "within": "Within Model",
    "random": "Random Effect Model \n   (Swamy-Arora's transformation)",
    "between": "Between Model",
    "fd": "First-Difference Model",
}
_SPREAD = ["Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max."]


@dataclass(repr=False, eq=False)
class PanelEffects(Report):
    """`.to_frame()` gives the numbers."""

    values: pd.Series

    def as_value(self) -> pd.Series:
        return self.values.copy()

    def to_frame(self) -> pd.DataFrame:
        return self.values.to_frame("Estimate")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.values, model_digits(digits, 2))


class PanelSummary(ModelSummary):
    R_CLASS = ("summary.plm", "plm", "panelmodel")
    _COMPONENTS = name_list("coefficients residuals call r_squared df")

    fit: Any

    def __init__(self, fit: Any, errors: str, df: int):
        super().__init__(fit)
        self._errors, self._df = errors, df
        self.r_squared = pd.Series(fit.explained_share(fit.terms.intercept), ["rsq", "adjrsq"])

    @property
    def coefficients(self) -> pd.DataFrame:
        return self.fit.coefficient_tests().rename(columns=lambda x: x.replace(" value", "-value"))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, digits, table = self.fit, model_digits(digits, 2), self.coefficients
        ways = "Twoways effects" if fit.effect == "twoways" else f"Oneway ({fit.effect}) effect"
        text = "Pooling Model\n" if fit.kind == "pooling" else f"{ways} {_TITLES[fit.kind]}\n"
        if fit.z is not None:
            note = "   (Balestra-Varadharajan-Krishnakumar's transformation)\n"
            text += "Instrumental variable estimation\n" + note * (fit.kind != "within")
        if self._errors:
            text += f"\nNote: Coefficient variance-covariance matrix supplied: {self._errors}\n"
        text += f"\nCall:\n{wrapped(fit.specification.call)}\n\n{fit.panel.render()}"
        if fit.kind in ("fd", "between"):
            text += f"Observations used in estimation: {fit.frame.count}\n"
        text += f"\nEffects:\n{self._variances()}" if fit.kind == "random" else ""
        spread = _spread(fit.weighted_residuals)
        if abs(spread["Mean"]) < 1e-10 * max(1, np.ptp(spread.to_numpy())):
            del spread["Mean"]
        cells = format_numbers(spread, 3 if "Mean" in spread else digits)
        text += f"\nResiduals:\n{named_vector(spread.index, cells)}"
        lost = int(fit._varies.sum()) - fit.rank
        text += "\nCoefficients:" + f" ({lost} dropped because of singularities)" * bool(lost)
        text += "\n" + coefficient_table(table.index, table, table, digits, signif_stars)
        sums = np.square(fit.target - fit.target.mean()).sum(), fit.deviance, *self.r_squared
        text += (
            "\nTotal Sum of Squares:    {}\nResidual Sum of Squares: {}\nR-Squared:      {}\n"
            "Adj. R-Squared: {}\n".format(*(significant(x, digits) for x in sums))
        )
        if not (test := fit.slopes_test()):
            return text
        name, value, df = "F-statistic", test.f, f" and {self._df}"
        p = f_p(test.f, test.count, self._df)
        if test.df == np.inf:
            name, value, df, p = "Chisq", test.chisq, "", chisq_p(test.chisq, test.count)
        (shown,) = format_pvalues([p], digits)
        return f"{text}{name}: {significant(value, 6)} on {test.count}{df} DF, p-value: {shown}\n"

    def _variances(self) -> str:
        fit, values = self.fit, self.fit.variances
        names = ["individual", "time"] if fit.effect == "twoways" else [fit.effect]
        numbers = np.transpose([values, np.sqrt(values), round_decimals(values / values.sum(), 3)])
        rows, headers = ["idiosyncratic", *names], ["var", "std.dev", "share"]
        text = coefficient_table(rows, headers, numbers, 4, has_p=False)
        codes = [fit.index[name == "time"].codes for name in names]
        sizes = [np.bincount(x)[x] * ratio for x, ratio in zip(codes, values[1:] / values[0])]
        thetas = {name: shrinkage(1, x) for name, x in zip(("id", "time"), sizes)}
        if len(sizes) > 1:
            thetas["total"] = sum(thetas.values()) - shrinkage(1, np.add(*sizes))
        if fit.panel.balanced:
            cells = (
                format_number(x[0], 4) + f" ({k})" * (len(sizes) > 1) for k, x in thetas.items()
            )
            return f"{text}theta: {' '.join(cells)}\n"
        table = pd.DataFrame({name: _spread(x) for name, x in thetas.items()}).T
        return f"{text}theta:\n{printed(table) if len(sizes) > 1 else printed(table.iloc[0], 4)}"


def _spread(values: Any) -> pd.Series:
    return pd.Series(np.insert(quantiles(values, np.linspace(0, 1, 5)), 3, values.mean()), _SPREAD)
