"""The prints of a fit from `gls` or `lme`, of its summary, and of its random effects.

As in R, a print's `digits` reach only some of its parts. The option reaches all.
"""

import math
from itertools import accumulate, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from polyformula.models.gls.fit import StructuredModel
from polyformula.models.mixed.effects import Variances, deviations_and_correlations, lower_cells
from polyformula.models.mixed.random_design import GroupTerm
from polyformula.models.mixed.summary import correlation_grid, criteria_of, with_df
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.quartiles import quartile_lines
from polyformula.options import current
from polyformula.reports.list_of import ListOf
from polyformula.reports.report import name_list
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Name, Node
from polyformula.text.abbreviation import abbreviated
from polyformula.text.layout import grid, named_vector
from polyformula.text.numbers import format_number, format_numbers, round_decimals, zapsmall
from polyformula.values.kinds import object_index
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame


def zapped(values: Any, digits: int | None) -> list[str]:
    return format_numbers(zapsmall(values, digits or current().digits), digits)


def group_name(term: GroupTerm, is_short: bool = False) -> str:
    return " %in% ".join(map(deparse, term.bar.factors[::-1][: 1 if is_short else None]))


def _heading(fit: StructuredModel) -> str:
    title = "Linear mixed-effects model" if fit.random.terms else "Generalized least squares"
    lines = [f"{title} fit by {'REML' if fit.is_restricted else 'maximum likelihood'}\n"]
    spelling: dict[str, Node] = {} if fit.random.terms else {"model": fit.terms.formula}
    spelling |= {x: y for x, y in fit.specification.spelling.items() if x in ("data", "subset")}
    spelling.setdefault("data", Name("NULL"))
    return "".join(lines + [f"  {name.title()}: {deparse(x)} \n" for name, x in spelling.items()])


def _correlation_columns(names: list[str], correlations: Floats) -> list[list[str]]:
    """With each column's name where its diagonal would be."""
    columns = lower_cells(correlations, 3, False)[:-1]
    return [[name, *column[1:]] for name, column in zip(abbreviated(names, 6), columns)]


def _random_lines(fit: StructuredModel, digits: int | None) -> str:
    parts = []
    for term in fit.random.terms:
        deviations, correlations = deviations_and_correlations(fit.covariance_of(term))
        names, is_last = term.names, term is fit.random.terms[-1]
        rows = names + ["Residual"] * is_last
        values = [*deviations, *[math.sqrt(fit.dispersion)] * is_last]
        text = f" Formula: {deparse(term.bar.effects.formula)} | {group_name(term)}\n"
        if len(names) == 1:
            text += grid(["StdDev:"], rows, [[format_number(x, digits)] for x in values])
        else:
            columns = [x + [""] * is_last for x in _correlation_columns(names, correlations)]
            headers = ["StdDev", "Corr", *[""] * len(columns[1:])]
            text += " Structure: General positive-definite, Log-Cholesky parametrization\n"
            text += grid(rows, headers, [format_numbers(values), *columns], right=False)
        parts.append(text + "\n")
    return "Random effects:\n" * bool(parts) + "".join(parts)


def _structure_lines(fit: StructuredModel, digits: int | None) -> str:
    text = ""
    for part, parameters in reversed(fit.criterion.split(fit.found.point)):
        is_spread, values = part is fit.spread, part.natural(parameters).tolist()
        text += "Variance function:\n Structure" if is_spread else "Correlation Structure"
        text += f": {part.title}\n Formula: {part.structure.formula} \n"
        if values:
            values[:0] = [1.0] * (len(part.names) - len(values))
            cells = format_numbers(values, None if is_spread else digits)
            text += f" Parameter estimate{'s' if is_spread else '(s)'}:\n"
            text += named_vector(part.names, cells)
    return text


def _sizes(fit: StructuredModel, is_brief: bool) -> str:
    terms, count = fit.random.terms, fit.frame.count
    if not terms:
        lines = [
            f"Residual standard error: {format_number(math.sqrt(fit.dispersion))} \n",
            f"Degrees of freedom: {count} total; {fit.df_residual} residual\n",
        ]
        return "".join(lines[::-1] if is_brief else lines)
    sizes = [str(len(term.levels)) for term in terms]
    groups = "\n" + named_vector(map(group_name, terms), sizes) if terms[1:] else f"{sizes[0]} \n"
    return f"Number of Observations: {count}\nNumber of Groups: {groups}"


def brief_text(fit: StructuredModel, digits: int | None) -> str:
    value = format_number(fit.log_likelihood()[0])
    text = f"{_heading(fit)}  Log-{'restricted-' * fit.is_restricted}likelihood: {value}\n"
    text += f"  Fixed: {deparse(fit.terms.formula)} \n" if fit.random.terms else "\nCoefficients:\n"
    text += f"{printed(fit.fixef(), digits)}\n{_random_lines(fit, digits)}"
    return text + _structure_lines(fit, digits) + _sizes(fit, is_brief=True)


class StructuredSummary(ModelSummary):
    R_CLASS = property(lambda self: (f"summary.{self.fit.R_CLASS[0]}", *self.fit.R_CLASS))
    _COMPONENTS = name_list("tTable sigma logLik AIC BIC call residuals")

    fit: StructuredModel

    logLik = property(lambda self: self.fit.log_likelihood()[0])
    AIC = property(lambda self: criteria_of(self.fit)[0])
    BIC = property(lambda self: criteria_of(self.fit)[1])

    @property
    def tTable(self) -> pd.DataFrame:
        table = with_df(self.fit)
        table.columns = ["Value", "Std.Error", "DF", "t-value", "p-value"]
        return table if self.fit.random.terms else table.drop(columns="DF")

    coefficients = tTable

    def to_frame(self) -> pd.DataFrame:
        return self.tTable

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        fit, table, is_mixed = self.fit, self.tTable, bool(self.fit.random.terms)
        digits = digits if is_mixed else None
        criteria = ([format_number(x, digits)] for x in criteria_of(fit))
        text = _heading(fit) + grid([" "], ("AIC", "BIC", "logLik"), criteria)
        details = _random_lines(fit, digits) + _structure_lines(fit, digits)
        text += "\n" * bool(details) + details
        formula = deparse(fit.terms.formula)
        text += f"Fixed effects:  {formula} \n" if is_mixed else "\nCoefficients:\n"
        cells = [zapped(table[name], None) for name in table.columns[:-1]]
        cells.append(format_numbers(round_decimals(table["p-value"], 4)))
        text += grid(table.index, table.columns, cells)
        if fit.rank > 1:
            text += "\n" * (not is_mixed) + f" Correlation: \n{correlation_grid(fit, 1000, False)}"
        text += f"\nStandardized {'Within-Group Residuals' if is_mixed else 'residuals'}:\n"
        text += quartile_lines(fit.weighted_residuals, digits, ("Min", "Q1", "Med", "Q3", "Max"))
        return f"{text}\n{_sizes(fit, is_brief=False)}"


class LevelEffects(ListOf):
    """`result["g"]` has a row for each level of g."""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        titles = accumulate(self.parts, lambda outer, inner: f"{inner} %in% {outer}")
        pairs = zip(titles, self.parts.values())
        return "\n".join(f"Level: {title} \n{printed(x, digits)}" for title, x in pairs)


class LevelVariances(Variances):
    """As lme4's `VarCorr`, in nlme's layout."""

    R_CLASS = ("VarCorr.lme",)

    def __init__(self, fit: StructuredModel):
        super().__init__(fit)
        self.titles = [
            (f"{group_name(x, True)} =", f"pdLogChol({deparse(x.bar.effects.formula)[1:]})")
            for x in fit.random.terms
        ]

    def _cells(self, digits: int | None = None) -> pd.DataFrame:
        terms, width = list(self.terms.values()), max(len(x) for x, _ in self.terms.values())
        numbers = zip(*(format_numbers(x, digits) for x in (self.variances, self.variances**0.5)))
        rows: list[Any] = []
        for title, (names, matrix) in zip(self.titles, terms):
            columns = _correlation_columns(names, deviations_and_correlations(matrix)[1])
            rows += [title] * (len(terms) > 1)
            rows += [(x, *next(numbers), *(y[k] for y in columns)) for k, x in enumerate(names)]
        stub, *cells = zip_longest(*rows, ("Residual", *next(numbers)), fillvalue="")
        headers = ["Variance", "StdDev", "Corr", *[""] * width][: width + 1]
        return matrix_frame(np.array(cells, object), object_index(stub), object_index(headers))

    as_value: Any = _cells  # in R it is a matrix of text

    def render(
        self, digits: int | None = None, signif_stars: bool | None = None, comp: Any = ()
    ) -> str:
        table = self._cells(digits)
        text = grid(table.index, table.columns, table.to_numpy().T.tolist(), right=False)
        return f"{' '.join(self.titles[0])} \n" * (len(self.terms) == 1) + text
