"""`aov`: a linear model that prints as an analysis of variance."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import refuse_unknown
from polyformula.models.distributions import f_p
from polyformula.models.linear.anova import sequential_sums
from polyformula.models.linear.fit import LinearModel, lm, required_linear
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.printing import model_digits, omitted_note
from polyformula.models.specification import Specification, specify
from polyformula.options import current
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Call
from polyformula.syntax.underline import error_at
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, zapsmall
from polyformula.text.strings import padded
from polyformula.text.undefined import undefined_as_nan


@r_function("aov", pairs=False)
def aov(
    formula: str | LinearModel,
    data: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    env: Mapping[str, Any] | None = None,
    **for_lm: Any,
) -> "VarianceModel":
    """Fit an analysis of variance. The result works wherever an `lm` fit does.

    It takes `lm`'s arguments, such as `subset` and `weights`. Its summary has sequential sums of
    squares; see `Anova` for types II and III. `Error()` strata are not supported. An `lm` fit may
    stand for the formula, and brings its own data and arguments.

    >>> fit = aov("weight ~ group", data=dataset("PlantGrowth"))
    >>> summary(fit)["F value"].round(3).to_dict()
    {'group': 4.846, 'Residuals': nan}
    """
    refuse_unknown(for_lm.keys() - set(LinearModel.ARGUMENTS), lm, "aov")
    arguments = {
        "data": (data, 1),
        "contrasts": (contrasts, None),
        **{name: (value, None) for name, value in for_lm.items()},  # R shows these as they came
    }
    caller = Caller()
    if not isinstance(formula, LinearModel):
        return VarianceModel.fit(specify("aov", caller, formula, arguments, env))
    spelling = {"formula": caller.spell(formula, 0, "formula", "fit")}
    inherited = replace(formula.specification, function="aov", spelling=spelling)
    given = {name: pair for name, pair in arguments.items() if pair[0] is not None}
    return VarianceModel.fit(inherited.amended(caller, None, given, env))


@r_function("summary.lm")
def summary_lm(object: LinearModel) -> LinearSummary:
    """The summary that `lm` would give, with its table of coefficients, for an `aov` fit.

    >>> fit = aov("weight ~ group", data=dataset("PlantGrowth"))
    >>> coef(summary_lm(fit))["Estimate"].round(3).to_dict()
    {'(Intercept)': 5.032, 'grouptrt1': -0.371, 'grouptrt2': 0.494}
    """
    return LinearSummary(required_linear(object, "summary_lm"))


class VarianceModel(LinearModel):
    @classmethod
    def fit(cls, specification: Specification) -> Self:
        for variable in specification.terms().variables:
            if isinstance(variable, Call) and variable.function == "Error":
                raise error_at(
                    variable,
                    "Error() strata are not supported. For a balanced design, the tests within "
                    "subjects are those of a model with the subject as its first factor.",
                )
        return super().fit(specification)

    def summary(self) -> "VarianceSummary":
        labels, df, sums = self._sources()
        columns: dict[str, Any] = {"Df": df, "Sum Sq": sums, "Mean Sq": sums / df}
        if self.df_residual:
            with np.errstate(all="ignore"):
                statistics = (sums / df / self.dispersion)[:-1]
            p_values = f_p(statistics, df[:-1], self.df_residual)
            columns["F value"] = np.append(undefined_as_nan(statistics), np.nan)
            columns["Pr(>F)"] = np.append(undefined_as_nan(p_values), np.nan)
        return VarianceSummary("", labels, columns, self.terms.intercept, self._omitted_line())

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        labels, df, sums = self._sources()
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

    def _sources(self) -> tuple[list[str], Any, Any]:
        labels, df, sums = sequential_sums(self)
        if not self.df_residual:
            return labels, df, sums
        labels = [*labels, "Residuals"]
        return labels, np.append(df, self.df_residual), np.append(sums, self.deviance)

    def _is_orthogonal(self) -> bool:
        factors = self.solution.factors
        triangle = np.abs(factors.columns @ factors.inverse_change)
        diagonal = triangle[:, factors.kept].trace()
        return bool(triangle.sum() - diagonal <= sys.float_info.epsilon**0.5 * diagonal)

    def _omitted_line(self) -> str:
        return omitted_note(self).lstrip(" (").replace(")", "")


@dataclass(frozen=True, repr=False, eq=False)
class VarianceSummary(AnovaTable):
    has_intercept: bool
    footnote: str

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        # R leaves room for the intercept's line, which it does not show.
        names = padded([*self.row_names, "(Intercept)" * self.has_intercept], right=False)[:-1]
        table = AnovaTable(self.heading, names, self.columns)
        return table.render(model_digits(digits), signif_stars) + self.footnote
