"""`anova` and `intervals` of a fit from `gls` or `lme`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.errors import RError
from polyformula.models.gls.fit import StructuredModel
from polyformula.models.gls.prints import group_name, zapped
from polyformula.models.mixed.effects import deviations_and_correlations
from polyformula.models.mixed.small_samples import delta_method
from polyformula.models.mixed.summary import criteria_of
from polyformula.models.mixed.tables import check_same_rows, sequential_effects, warn_if_restricted
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.list_of import stacked
from polyformula.reports.report import ListReport
from polyformula.solver.rows import Floats
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, round_decimals
from polyformula.values.kinds import object_index
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame

_BOUNDS = ("lower", "est.", "upper")


class PlainTests(AnovaTable):
    """With no stars, and p-values to four places."""

    R_CLASS = ("anova.lme", "data.frame")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        columns = []
        for name, values in self.columns.items():
            known, cells = pd.notna(values), np.full(len(values), "", object)
            shown = np.asarray(values)[known]
            if name == "p-value":
                rounded = round_decimals(shown, 4)
                cells[known] = np.where(rounded, format_numbers(rounded), "<.0001")
            else:
                cells[known] = shown if name == "Test" else zapped(shown, digits)
            columns.append(cells.tolist())
        return self.heading + grid(self.row_names, self.columns, columns)


def term_tests(fit: StructuredModel, kind: str) -> PlainTests:
    assign = fit.assign[fit.kept]
    terms, firsts, counts = np.unique(assign, return_index=True, return_counts=True)
    if kind == "sequential":
        f = np.bincount(assign, sequential_effects(fit) ** 2)[terms] / counts / fit.test_variance
    else:
        f = np.array([fit.wald(np.eye(fit.rank)[assign == term]).f for term in terms])
    df = np.broadcast_to(fit.coefficient_df(), fit.rank)[firsts]
    heading = "" if fit.random.terms else f"Denom. DF: {fit.df_residual} \n"
    columns = {"numDF": counts} | ({} if heading else {"denDF": df})
    labels = [("(Intercept)", *fit.terms.labels)[term] for term in terms]
    return PlainTests(heading, labels, columns | {"F-value": f, "p-value": f_p(f, counts, df)})


def comparison(fits: Sequence[Any], labels: Sequence[str], is_tested: bool) -> PlainTests:
    check_same_rows(fits)
    warn_if_restricted(fits)
    counts = np.array([fit.log_likelihood()[1] for fit in fits])
    criteria = np.array([criteria_of(fit) for fit in fits]).T
    columns = {"Model": np.arange(len(fits)) + 1, "df": counts}
    columns |= zip(("AIC", "BIC", "logLik"), criteria)
    df, ratios = (np.abs(np.diff(x, prepend=np.nan)) for x in (counts, criteria[-1]))
    if is_tested and (df > 0).any():
        ratios = np.where(df > 0, ratios, np.nan)
        columns["Test"] = np.array([f"{k} vs {k + 1}" if x > 0 else "" for k, x in enumerate(df)])
        columns |= {"L.Ratio": ratios, "p-value": chisq_p(ratios, df)}
    return PlainTests("", list(labels), columns)


@dataclass(frozen=True, repr=False, eq=False)
class ParameterIntervals(ListReport):
    parts: dict[str, tuple[str, Any]]  # each with its heading
    level: float

    def components(self) -> list[str]:
        return list(self.parts)

    def component(self, name: str) -> Any:
        part = self.parts[name][1]
        return part.iloc[0] if name == "sigma" else part

    def to_frame(self) -> pd.DataFrame:
        tables = {name: part for name, (_, part) in self.parts.items()}
        return stacked(tables.pop("reStruct", {}) | tables, "part")

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        text = f"Approximate {format_number(100 * self.level)}% confidence intervals\n"
        for name, (heading, part) in self.parts.items():
            levels = part.items() if name == "reStruct" else ()
            body = "".join(f"  Level: {x} \n{printed(y, digits)}" for x, y in levels)
            text += f"\n {heading}:\n{body or printed(self.component(name), digits)}"
        return text


def intervals_of(fit: StructuredModel, level: float, which: str) -> ParameterIntervals:
    parts: dict[str, tuple[str, Any]] = {}
    is_mixed = bool(fit.random.terms)
    if which != "var-cov":
        scale = fit.dispersion if is_mixed else fit.test_variance
        own = fit.under(replace(fit.uncertainty, scale=scale))
        bounds = own.wald_intervals(list(fit.kept), level)
        table = _table(np.insert(bounds.to_numpy().T, 1, fit.fixef(), axis=0), bounds.index)
        name, heading = ("fixed", "Fixed effects") if is_mixed else ("coef", "Coefficients")
        parts[name] = heading, table
    if which in ("all", "var-cov"):
        parts |= _variance_intervals(fit, level)
    return ParameterIntervals(parts, level)


def _table(bounds: Floats, names: Any) -> pd.DataFrame:
    return matrix_frame(bounds, object_index(names), object_index(_BOUNDS))


def _variance_intervals(fit: StructuredModel, level: float) -> dict[str, tuple[str, Any]]:
    """Wald's, on scales with no bounds: logs of standard deviations, and Fisher's z."""
    random, point = fit.random, fit.found.point
    parts: dict[str, tuple[str, Any]] = {}

    def unbounded(parameters: Floats, evaluation: object, variance: float) -> Floats:
        root, values = random.written_root(parameters), []
        for term in random.terms:
            own = root[term.effects, term.effects]
            deviations, correlations = deviations_and_correlations(variance * own @ own.T)
            values += [np.log(deviations), np.arctanh(correlations[np.triu_indices(len(own), 1)])]
        return np.hstack([*values, parameters[len(random.is_diagonal) :], math.log(variance) / 2])

    moves = np.zeros(0) if any(map(fit.is_singular, random.terms)) else delta_method(fit, unbounded)
    if len(moves) <= len(point):
        raise RError(
            'The variances have no intervals, since the fit is singular. Give which="fixed".',
            "cannot get confidence intervals on var-cov components",
        )
    half = special.ndtri((1 + level) / 2) * np.linalg.norm(moves, axis=0)
    bounds, start = unbounded(point, None, fit.dispersion) + np.outer([-1, 0, 1], half), 0
    for term in random.terms:
        count, pairs = len(term.names), list(combinations(term.names, 2))
        own = bounds[:, start : (start := start + count + len(pairs))]
        names = [f"sd({x})" for x in term.names] + [f"cor({x},{y})" for x, y in pairs]
        table = pd.DataFrame([*np.exp(own.T[:count]), *np.tanh(own.T[count:])], names, _BOUNDS)
        parts.setdefault("reStruct", ("Random Effects", {}))[1][group_name(term, True)] = table
    for part, own in reversed(fit.criterion.split(bounds.T)):
        if len(own):
            table = _table(part.natural(own.T), part.names[-len(own) :])
            is_spread = part is fit.spread
            heading = "Variance function" if is_spread else "Correlation structure"
            parts["varStruct" if is_spread else "corStruct"] = heading, table
    sigma = np.exp(bounds[:, -1:])
    if not len(point):  # then it is exact
        tails = [(1 - level) / 2, (1 + level) / 2]
        sigma[::2, 0] = sigma[1] * np.sqrt(fit.bic_count / special.chdtri(fit.bic_count, tails))
    heading = f"{'Within-group' if random.terms else 'Residual'} standard error"
    return parts | {"sigma": (heading, _table(sigma, ["sigma"]))}
