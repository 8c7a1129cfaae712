"""Several models side by side."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.coefficients.coeftest import Covariance, coeftest
from polyformula.interop.tidy import coefficient_columns, fit_statistics
from polyformula.models.protocols.parametric import FitWithCoefficients, Parametric
from polyformula.models.protocols.summary import model_digits
from polyformula.options import current
from polyformula.reports import export
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse
from polyformula.text.coefficients import stars, stars_legend
from polyformula.text.numbers import format_number
from polyformula.text.strings import escaped

_ESTIMATES = ("estimate", "std.error", "p.value")
_STATISTICS = {
    "nobs": "Observations",
    "r.squared": "R-squared",
    "adj.r.squared": "Adjusted R-squared",
    "sigma": "Residual std. error",
    "logLik": "Log-likelihood",
    "AIC": "AIC",
    "BIC": "BIC",
}


@r_function("model_table")
def model_table(
    *fits: FitWithCoefficients,
    names: Sequence[str] | None = None,
    digits: int | None = None,
    vcov: Covariance = None,
    omit: str | Sequence[str] | None = None,
) -> "ModelTable":
    """Models side by side: estimates with R's stars, standard errors below, then fit statistics.

    An aliased coefficient is NA; one that a model lacks is blank. The exports give the same cells,
    and `.to_frame()` the unrounded numbers.

    Parameters
    ----------
    names
        Of the columns; by default, the variables that hold the models.
    vcov
        As in `coeftest`: one function, or a list with a matrix, a function or None for each model.
    omit
        Regular expressions. A coefficient is left out if one matches any part of its name.
    """
    if not fits:
        raise PolyformulaError("model_table() needs at least one fitted model.")
    if digits is not None and digits not in range(1, 23):
        raise PolyformulaError(f"`digits` must be a whole number from 1 to 22, not {digits!r}.")
    if names is None:
        caller, names = Caller(), []
        for place, fit in enumerate(fits):
            names.append(caller.variable_name(fit, place, None) or f"Model {place + 1}")
    elif not pd.api.types.is_list_like(names) or len(names := list(names)) != len(fits):
        raise PolyformulaError(f"`names` must be a list of {len(fits)} names, one a model.")
    if not isinstance(vcov, list | tuple):
        vcov = [vcov] * len(fits) if vcov is None or callable(vcov) else [vcov]
    if len(vcov) != len(fits):
        raise PolyformulaError(
            f"`vcov` must be a function such as vcovHC, or a list of {len(fits)}: a matrix, a "
            "function or None for each model."
        )
    patterns = _patterns(omit)
    columns = [_column(str(name), *pair, patterns) for name, pair in zip(names, zip(fits, vcov))]
    return ModelTable(columns, digits)


def _patterns(omit: Any) -> list[re.Pattern[str]]:
    given = [] if omit is None else omit if pd.api.types.is_list_like(omit) else [omit]
    try:
        return [re.compile(each) for each in given]
    except (re.error, TypeError) as error:
        raise PolyformulaError(
            f"`omit` must be a regular expression or a list of them: {error}. To match a name as "
            "it stands, use re.escape(name)."
        ) from None


@dataclass(frozen=True)
class _Column:
    name: str
    response: str
    # Two coefficients of a model may share a name, so each is keyed with its count so far.
    coefficients: dict[tuple[str, int], Sequence[float]]
    statistics: dict[str, float]
    has_supplied_errors: bool


def _column(name: str, fit: Parametric, vcov: Any, omit: list[re.Pattern[str]]) -> _Column:
    rows = _keyed_rows(coefficient_columns(fit))
    if vcov is not None:
        # The matrix may lack some coefficients, such as the aliased ones.
        rows = {key: (row[0], math.nan, math.nan) for key, row in rows.items()}
        rows |= _keyed_rows(coefficient_columns(coeftest(fit, vcov)))
    rows = {key: row for key, row in rows.items() if not any(x.search(key[0]) for x in omit)}
    response = deparse(fit.formula.node.arguments[0])  # type: ignore[union-attr]
    statistics = {key: x for key, x in fit_statistics(fit).items() if x == x}
    return _Column(name, response, rows, statistics, vcov is not None)


def _keyed_rows(table: dict[str, Any]) -> dict[tuple[str, int], Sequence[float]]:
    counts: dict[str, Iterator[int]] = defaultdict(itertools.count)
    keys = [(term, next(counts[term])) for term in table["term"]]
    return dict(zip(keys, zip(*(table[key].tolist() for key in _ESTIMATES))))


@dataclass(frozen=True, repr=False, eq=False)
class ModelTable(Report):
    columns: list[_Column]
    digits: int | None

    def to_frame(self) -> pd.DataFrame:
        """A column a model, and a row for each term and statistic."""
        blank = [float("nan")] * 3
        labels = []
        rows: list[tuple[float, ...]] = []
        for key in self._terms():
            labels += [(key[0], each) for each in _ESTIMATES]
            rows += zip(*(column.coefficients.get(key, blank) for column in self.columns))
        for name in self._statistics():
            labels.append(("", name))
            rows.append(tuple(column.statistics.get(name, blank[0]) for column in self.columns))
        index = pd.MultiIndex.from_tuples(labels, names=["term", "statistic"])
        return pd.DataFrame(rows, index, [column.name for column in self.columns], dtype=float)

    def to_markdown(self) -> str:
        return export.markdown(self._cells())

    def to_latex(self) -> str:
        return export.latex(self._cells())

    def to_html(self) -> str:
        return export.html(self._cells())

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        from tabulate import tabulate

        starred = current().show_signif_stars if signif_stars is None else signif_stars
        above, below = self._coefficient_rows(digits, starred), self._statistic_rows(digits)
        header = ["", *(column.name for column in self.columns)]
        header, *rows = [list(map(escaped, row)) for row in (header, *above, *below)]
        lines = tabulate(rows, header, "simple", disable_numparse=True).splitlines()
        lines.insert(2 + len(above), lines[1])
        supplied = [escaped(column.name) for column in self.columns if column.has_supplied_errors]
        note = f"Note: Standard errors supplied for {', '.join(supplied)}.\n" if supplied else ""
        return "\n".join(lines) + "\n" + (stars_legend() if starred else "") + note

    def _terms(self) -> list[tuple[str, int]]:
        return list(dict.fromkeys(key for column in self.columns for key in column.coefficients))

    def _statistics(self) -> list[str]:
        return [name for name in _STATISTICS if any(name in c.statistics for c in self.columns)]

    def _cells(self) -> pd.DataFrame:
        rows = self._coefficient_rows(None, current().show_signif_stars)
        rows += self._statistic_rows(None)
        marks = ["supplied" * column.has_supplied_errors for column in self.columns]
        if any(marks):  # an exported table has no notes
            rows.append(["Standard errors", *marks])
        return pd.DataFrame(rows, columns=["", *(column.name for column in self.columns)])

    def _number(self, value: float, digits: int | None) -> str:
        return format_number(value, model_digits(digits or self.digits))

    def _coefficient_rows(self, digits: int | None, starred: bool) -> list[list[str]]:
        rows = []
        for key in self._terms():
            estimates, errors = [key[0]], [""]
            for column in self.columns:
                estimate = error = ""
                if key in column.coefficients:
                    value, deviation, p = column.coefficients[key]
                    estimate = f"{self._number(value, digits)} {stars(p) * starred}".strip()
                    error = f"({self._number(deviation, digits)})" if value == value else ""
                estimates.append(estimate)
                errors.append(error)
            rows += [estimates, errors]
        return rows

    def _statistic_rows(self, digits: int | None) -> list[list[str]]:
        responses = [column.response for column in self.columns]
        rows = [["Response", *responses]] if len(set(responses)) > 1 else []
        for name in self._statistics():
            values = [column.statistics.get(name) for column in self.columns]
            cells = ["" if x is None else self._statistic(name, x, digits) for x in values]
            rows.append([_STATISTICS[name], *cells])
        return rows

    def _statistic(self, name: str, value: float, digits: int | None) -> str:
        if name == "nobs":
            return f"{value:.0f}"
        # Only differences between these mean anything, so their decimals count at any size.
        return f"{value:.2f}" if name in ("logLik", "AIC", "BIC") else self._number(value, digits)
