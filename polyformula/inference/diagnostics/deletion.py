"""What leaving out each row would do to the fit, and which rows stand out for it."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import flag, number
from polyformula.calls.function import Reach, r_function
from polyformula.data.files.names import make_names
from polyformula.errors import PolyformulaError
from polyformula.inference.diagnostics.influence import (
    Influence,
    by_weighted_row,
    influence_of,
    ratio,
)
from polyformula.inference.projection import Projection
from polyformula.models.components import Components
from polyformula.models.distributions import two_sided_p
from polyformula.models.linear.fit import LinearModel
from polyformula.models.model import DesignModel
from polyformula.options import current
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.syntax.deparse import deparse_lines
from polyformula.syntax.tree import Call
from polyformula.text.abbreviation import abbreviated
from polyformula.text.layout import grid
from polyformula.text.numbers import format_number, format_numbers, round_decimals, signif
from polyformula.values.kinds import Floats
from polyformula.values.labels import labels_of
from polyformula.values.printing import printed


@r_function("dffits", reach=Reach.SUMMARY, package="stats")
def dffits(model: DesignModel) -> pd.Series:
    """How far each row moves its own fitted value, in standard errors.

    >>> dffits(lm("dist ~ speed", data=dataset("cars"))).head(2).round(3).tolist()
    [0.095, 0.294]
    """
    return by_weighted_row(model, _fit_changes(influence_of(model, "dffits")))


@r_function("dfbeta", reach=Reach.SUMMARY, package="stats")
def dfbeta(model: DesignModel) -> pd.DataFrame:
    """How far each row moves each coefficient that is not aliased.

    >>> dfbeta(lm("dist ~ speed", data=dataset("cars"))).iloc[0].round(3).tolist()
    [0.644, -0.036]
    """
    changes = _coefficient_changes(influence_of(model, "dfbeta"))
    return by_weighted_row(model, changes, _kept_names(model), 0.0)


@r_function("dfbetas", reach=Reach.SUMMARY, package="stats")
def dfbetas(model: DesignModel) -> pd.DataFrame:
    """How far each row moves each coefficient that is not aliased, in standard errors.

    >>> dfbetas(lm("dist ~ speed", data=dataset("cars"))).iloc[0].round(3).tolist()
    [0.094, -0.086]
    """
    changes = _scaled_changes(influence_of(model, "dfbetas"))
    return by_weighted_row(model, changes, _kept_names(model), 0.0)


@r_function("covratio", reach=Reach.SUMMARY, package="stats")
def covratio(model: DesignModel) -> pd.Series:
    """The determinant of the coefficients' covariance without each row, over that with it.

    >>> covratio(lm("dist ~ speed", data=dataset("cars"))).head(2).round(3).tolist()
    [1.175, 1.146]
    """
    return by_weighted_row(model, _covariance_ratios(influence_of(model, "covratio")))


def _kept_names(fit: DesignModel) -> pd.Index:
    return fit.name_index().take(fit.solution.factors.kept)


def _fit_changes(influence: Influence) -> Floats:
    return ratio(influence.residuals * np.sqrt(influence.hat), influence.sigma * influence.slack)


def _coefficient_changes(influence: Influence) -> Floats:
    fit, factors = influence.fit, influence.fit.solution.factors
    pulls = np.nan_to_num(influence.residuals / influence.slack)  # R has 0 at a leverage of 1
    changes = np.empty((fit.rank, len(pulls)))
    for rows, part in Projection.of(fit, fit.solving_weights).blocks():
        changes[:, rows] = factors.root[factors.kept] @ part * pulls[rows]
    return changes.T


def _scaled_changes(influence: Influence) -> Floats:
    solution = influence.fit.solution
    changes = _coefficient_changes(influence)
    changes /= solution.spreads[solution.factors.kept]
    return ratio(changes, influence.sigma[:, None])


def _covariance_ratios(influence: Influence) -> Floats:
    fit = influence.fit
    variances = ratio(influence.sigma**2 * fit.df_residual, fit.deviance)
    return ratio(variances**fit.rank, influence.slack)


@dataclass(frozen=True, repr=False, eq=False)
class InfluenceMeasures(Components):
    _COMPONENTS = ("infmat", "is_inf", "call")

    infmat: pd.DataFrame
    count: int  # of the rows with any leverage
    call_node: Call

    @property
    def call(self) -> Source:
        return Source.of(self.call_node)

    @cached_property
    def is_inf(self) -> pd.DataFrame:
        rank = self.infmat.shape[1] - 4
        df = self.count - rank
        distances = abs(self.infmat.to_numpy() - [*[0] * rank, 0, 1, 0, 0])
        limits = [*[1] * rank, 3 * math.sqrt(rank / df), 3 * rank / df]
        limits += [special.fdtri(rank, df, 0.5), 3 * rank / self.count]
        return pd.DataFrame(distances > limits, self.infmat.index, self.infmat.columns)

    def summary(self) -> "InfluentialRows":
        marked = self.is_inf.any(axis=1).to_numpy()
        return InfluentialRows(self.infmat.loc[marked], self.count, self.call_node)

    def to_frame(self) -> pd.DataFrame:
        return self.infmat.copy()

    def heading(self, title: str) -> str:
        return f"{title} of\n\t {' '.join(deparse_lines(self.call_node))} :\n"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table = self.infmat.set_axis(make_names(self.infmat.columns.tolist()), axis=1)
        table["inf"] = np.where(self.is_inf.any(axis=1), "*", " ")
        digits = max(3, current().digits - 4) if digits is None else digits
        return f"{self.heading('Influence measures')}\n{printed(table, digits)}"


class InfluentialRows(InfluenceMeasures):
    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        heading, rows = self.heading("Potentially influential observations"), len(self.infmat)
        if not rows:
            return heading + "NONE\nnumeric(0)\n"
        decimals = max(2, current().digits - 5) if digits is None else digits
        numbers = format_numbers(round_decimals(self.infmat.to_numpy().T.ravel(), decimals))
        cells = [x + "_*" * bool(mark) for x, mark in zip(numbers, self.is_inf.to_numpy().T.flat)]
        columns = [cells[start : start + rows] for start in range(0, len(cells), rows)]
        labels = labels_of(self.infmat.index)
        return f"{heading}\n{grid(labels, self.infmat.columns, columns, right=False)}"


@r_function("influence.measures")
def influence_measures(model: DesignModel) -> InfluenceMeasures:
    """dfbetas, dffits, covratio, Cook's distance and leverage in one table, `.infmat`.

    `.is_inf` marks the values past R's cut-offs, and `summary` keeps only the rows with a mark.

    >>> measures = influence_measures(lm("dist ~ speed", data=dataset("cars")))
    >>> summary(measures).to_frame().index.tolist()
    [1, 2, 23, 49, 50]
    """
    influence, rank = influence_of(model, "influence_measures"), model.rank
    count = int(np.count_nonzero(influence.hat > 0))
    if not 0 < rank < count:
        raise PolyformulaError("Influence needs coefficients, and more rows than those.")
    headers = _headers(tuple(model.names[k] for k in model.solution.factors.kept)).view()
    others = _fit_changes(influence), _covariance_ratios(influence), influence.cooks, influence.hat
    values = np.vstack([_scaled_changes(influence).T, *others]).T
    table = by_weighted_row(model, values, headers, [*[0.0] * rank, np.nan, 1.0, np.nan, 0.0])
    return InfluenceMeasures(table, count, model.specification.call)


@lru_cache(maxsize=32)
def _headers(names: tuple[str, ...]) -> pd.Index:
    short = abbreviated(["1_" if name == "(Intercept)" else name for name in names])
    return pd.Index([*("dfb." + x for x in short), "dffit", "cov.r", "cook.d", "hat"], dtype=object)


@dataclass(frozen=True, repr=False, eq=False)
class OutlierTest(Report):
    labels: pd.Index
    columns: Floats
    signif: bool
    cutoff: float

    @property
    def rstudent(self) -> pd.Series:
        return pd.Series(self.columns[0], self.labels, copy=True)

    @property
    def p(self) -> pd.Series:
        return pd.Series(self.columns[1], self.labels, copy=True)

    @property
    def bonf_p(self) -> pd.Series:
        return pd.Series(self.columns[2], self.labels, copy=True)

    def to_frame(self) -> pd.DataFrame:
        headers = ["rstudent", "unadjusted p-value", "Bonferroni p"]
        return pd.DataFrame(self.columns.T, self.labels, headers, copy=True)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table, digits = self.to_frame(), digits or 5
        columns = [
            format_numbers(self.rstudent),
            *(format_numbers(signif(p, digits)) for p in (self.p, self.bonf_p)),
        ]
        heading = (
            f"No Studentized residuals with Bonferroni p < {format_number(self.cutoff)}\n"
            "Largest |rstudent|:\n"
        )
        return heading * (not self.signif) + grid(labels_of(table.index), table.columns, columns)


@r_function("outlierTest")
def outlierTest(
    model: DesignModel, cutoff: float = 0.05, n_max: float = 10, order: bool = True
) -> OutlierTest:
    """car's Bonferroni test of the studentized residuals.

    It lists up to `n_max` rows whose adjusted p-value is within `cutoff`, or else the most extreme
    row. The result has `rstudent`, `p` and `bonf_p`, which is NaN where it would pass 1.

    >>> outlierTest(lm("Ozone ~ Wind + Temp", data=dataset("airquality"))).rstudent.index.tolist()
    [117]
    """
    studentized = influence_of(model, "outlierTest").studentized
    cutoff, n_max = number(cutoff, "cutoff"), number(n_max, "n_max")
    sizes, known = abs(studentized), np.flatnonzero(~np.isnan(studentized))
    if not len(known) or n_max < 1:
        raise PolyformulaError("outlierTest() needs 2 residual degrees of freedom and n_max >= 1.")
    df = model.df_residual - 1 if isinstance(model, LinearModel) else np.inf
    most = int(min(n_max, len(known)))
    rows: Any = known
    if flag(order, "order"):
        rows = known[sizes[known] >= np.partition(sizes[known], -most)[-most]]
        rows = rows[np.argsort(-sizes[rows], kind="stable")]
    rows = rows[two_sided_p(sizes[rows], df) * len(known) <= cutoff][:most]
    is_significant = bool(len(rows))
    if not is_significant:
        rows = known[[sizes[known].argmax()]]
    p, labels = two_sided_p(sizes[rows], df), model.frame.labels.take(rows)
    adjusted = np.where(p * len(known) > 1, np.nan, p * len(known))
    return OutlierTest(labels, np.array([studentized[rows], p, adjusted]), is_significant, cutoff)
