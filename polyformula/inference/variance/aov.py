"""`aov`: a linear model that prints as an analysis of variance."""

import sys
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.models.arguments import ByName, Data
from polyformula.models.linear.anova import sequential_columns
from polyformula.models.linear.fit import LinearModel
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.protocols.factorised import LinearFit
from polyformula.models.protocols.summary import model_digits
from polyformula.models.specification import Specification, arguments_of, specify
from polyformula.options import current
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Call
from polyformula.syntax.underline import error_at
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, zapsmall
from polyformula.text.strings import padded
from polyformula.values.kinds import List


@r_function("aov", pairs=False)
def aov(
    formula: str | LinearModel,
    data: Data = None,
    *,
    contrasts: ByName = None,
    env: ByName = None,
    **for_lm: Any,
) -> "AovModel":
    """Fit an analysis of variance. The result works wherever an `lm` fit does.

    Its summary has sequential sums of squares; see `Anova` for types II and III.

    Parameters
    ----------
    formula
        Without `Error()` strata. An `lm` fit may stand for it, with its own data and arguments.
    **for_lm
        `lm`'s arguments, such as `subset` and `weights`.
    """
    # R shows the arguments for lm in the order in which they came.
    arguments = {"data": (data, 1), "contrasts": (contrasts, None), **arguments_of("lm", for_lm)}
    caller = Caller()
    if not isinstance(formula, LinearModel):
        return AovModel.fit(specify("aov", caller, formula, arguments, env))
    spelling = {"formula": caller.spell(formula, 0, "formula", "fit")}
    inherited = replace(
        formula.specification, function="aov", formula=formula.terms.formula, spelling=spelling
    )
    given = {name: pair for name, pair in arguments.items() if pair[0] is not None}
    return AovModel.fit(inherited.amended(caller, None, given, env))


@r_function("summary.lm")
def summary_lm(object: LinearFit) -> LinearSummary:
    """The summary that `lm` would give, with its table of coefficients, for an `aov` fit."""
    return LinearSummary(object)


class AovModel(LinearModel):
    R_CLASS = ("aov", "lm")

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        for variable in specification.terms().variables:
            if isinstance(variable, Call) and variable.function == "Error":
                raise error_at(
                    variable,
                    "Error() strata are not supported. Leaving Error() out is no substitute: it "
                    "tests every term by one variance, where each stratum has its own.",
                )
        return super().fit(specification)

    @r_method
    def summary(self) -> "AovSummary":  # type: ignore[override]
        """The table of sequential sums of squares."""
        labels, columns = sequential_columns(self)
        if not self.df_residual:  # then there is no line for the residuals, and no test
            labels, columns = labels[:-1], {name: columns[name][:-1] for name in list(columns)[:3]}
        return AovSummary("", labels, columns, self.terms.intercept, self._omitted_line())

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.summary()
        labels, df, sums = table.row_names, table.columns["Df"], table.columns["Sum Sq"]
        cells = zip(
            format_numbers(zapsmall(sums, digits or current().digits), digits), format_numbers(df)
        )
        text = f"Call:\n   {wrapped(self.specification.call)}\n\nTerms:\n"
        text += grid(["Sum of Squares", "Deg. of Freedom"], labels, cells) + "\n"
        if self.df_residual:
            text += f"Residual standard error: {format_number(self.dispersion**0.5, digits)}\n"
        if self.rank > self.terms.intercept:
            if aliased := len(self.names) - self.rank:
                text += f"{aliased} out of {len(self.names)} effects not estimable\n"
            verdict = "are balanced" if self._is_orthogonal() else "may be unbalanced"
            text += f"Estimated effects {verdict}\n"
        return text + self._omitted_line()

    def _is_orthogonal(self) -> bool:
        triangle = np.abs(self.factorisation.written)
        diagonal = triangle[:, self.kept].trace()
        return bool(triangle.sum() - diagonal <= sys.float_info.epsilon**0.5 * diagonal)

    def _omitted_line(self) -> str:
        return self.omitted_note().lstrip(" (").replace(")", "")


@dataclass(frozen=True, repr=False, eq=False)
class AovSummary(AnovaTable):
    R_CLASS = ("summary.aov", "listof")

    has_intercept: bool
    footnote: str

    def as_value(self) -> List:
        """In R it is a list of one table, whose row names leave room for the intercept's."""
        names = padded([*self.row_names, "(Intercept)" * self.has_intercept], right=False)[:-1]
        return List([AnovaTable(self.heading, names, self.columns)])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.as_value()[0].render(model_digits(digits), signif_stars) + self.footnote
