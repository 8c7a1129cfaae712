"""What leaving out each row would do to the fit, and which rows stand out for it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.function import Reach, r_function, r_method
from polyformula.errors import PolyformulaError
from polyformula.functions.text.strings import valid_names
from polyformula.inference.diagnostics.influence import (
    GivenInfluence,
    Influence,
    by_weighted_row,
    influence_of,
    ratio,
)
from polyformula.models.protocols.factorised import Factorised, FactorisedFit
from polyformula.models.protocols.scored import Scored
from polyformula.models.tails import critical_value, two_sided_p
from polyformula.options import current
from polyformula.reports.report import ListReport, name_list
from polyformula.reports.source import Source
from polyformula.syntax.deparse import deparse_lines
from polyformula.text.abbreviation import abbreviated
from polyformula.text.layout import grid
from polyformula.text.numbers import (
    format_number,
    format_numbers,
    model_digits,
    round_decimals,
    signif,
)
from polyformula.values.kinds import Floats
from polyformula.values.labels import labels_of
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame


@r_function("dffits", reach=Reach.SUMMARY, package="stats")
def dffits(model: FactorisedFit, infl: GivenInfluence = None) -> pd.Series:
    """How far each row moves its own fitted value, in standard errors."""
    return by_weighted_row(model, _fit_changes(influence_of(model, infl)))


@r_function("dfbeta", reach=Reach.SUMMARY, package="stats")
def dfbeta(model: FactorisedFit, infl: GivenInfluence = None) -> pd.DataFrame:
    """How far each row moves each coefficient that is not aliased."""
    changes = _coefficient_changes(influence_of(model, infl))
    return by_weighted_row(model, changes, _kept_names(model), 0.0)


@r_function("dfbetas", reach=Reach.SUMMARY, package="stats")
def dfbetas(model: FactorisedFit, infl: GivenInfluence = None) -> pd.DataFrame:
    """How far each row moves each coefficient that is not aliased, in standard errors."""
    changes = _scaled_changes(influence_of(model, infl))
    return by_weighted_row(model, changes, _kept_names(model), 0.0)


@r_function("covratio", reach=Reach.SUMMARY, package="stats")
def covratio(model: FactorisedFit, infl: GivenInfluence = None) -> pd.Series:
    """The determinant of the coefficients' covariance without each row, over that with it."""
    return by_weighted_row(model, _covariance_ratios(influence_of(model, infl)))


class RowInfluence(ListReport):
    _COMPONENTS = name_list("hat coefficients? sigma wt_res? dev_res? pear_res?")

    coefficients = wt_res = dev_res = pear_res = None

    def __init__(self, fit: Factorised, with_coefficients: bool, **residuals: Floats):
        found, unchanged = Influence(fit), math.sqrt(ratio(fit.deviance, fit.df_residual))
        self.hat = by_weighted_row(fit, found.hat, excluded=0.0)
        self.sigma = by_weighted_row(fit, found.sigma, excluded=unchanged)
        if with_coefficients:
            self.coefficients = by_weighted_row(
                fit, _coefficient_changes(found), _kept_names(fit), 0.0
            )
        vars(self).update({name: by_weighted_row(fit, x) for name, x in residuals.items()})

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: x for name, x in self.as_value().items() if x.ndim == 1})


@r_function("lm.influence", package="stats")
def lm_influence(model: FactorisedFit, do_coef: bool = True) -> RowInfluence:
    """Each row's `.hat` and, without that row, `.sigma` and the change in `.coefficients`."""
    return RowInfluence(model, do_coef, wt_res=model.residual_array("deviance"))


@r_function("influence", package="stats")
def influence(model: FactorisedFit, do_coef: bool = True) -> RowInfluence:
    """As `lm_influence`, but for a `glm` the residuals are `.dev_res` and `.pear_res`."""
    if not isinstance(model, Scored):
        return lm_influence(model, do_coef)
    deviance, pearson = map(model.residual_array, ("deviance", "pearson"))
    return RowInfluence(model, do_coef, dev_res=deviance, pear_res=pearson)


def _kept_names(fit: Factorised) -> pd.Index:
    return fit.name_index().take(fit.kept)


def _fit_changes(influence: Influence) -> Floats:
    return ratio(influence.residuals * np.sqrt(influence.hat), influence.sigma * influence.slack)


def _coefficient_changes(influence: Influence) -> Floats:
    fit = influence.fit
    pulls = np.nan_to_num(influence.residuals / influence.slack)  # R has 0 at a leverage of 1
    changes = np.empty((fit.rank, len(pulls)))
    for rows, part in fit.score_blocks():
        changes[:, rows] = fit.root[fit.kept] @ part * pulls[rows]
    return changes.T


def _scaled_changes(influence: Influence) -> Floats:
    changes = _coefficient_changes(influence)
    changes /= influence.fit.unscaled_errors[influence.fit.kept]
    return ratio(changes, influence.sigma[:, None])


def _covariance_ratios(influence: Influence) -> Floats:
    fit = influence.fit
    variances = ratio(influence.sigma**2 * fit.df_residual, fit.deviance)
    return ratio(variances**fit.rank, influence.slack)


@dataclass(frozen=True, repr=False, eq=False)
class InfluenceMeasures(ListReport):
    R_CLASS = ("infl",)
    _COMPONENTS = ("infmat", "is_inf", "call")
    _EXTRAS = ("summary",)

    infmat: pd.DataFrame
    count: int  # of the rows with any leverage
    call: Source

    @cached_property
    def is_inf(self) -> pd.DataFrame:
        rank = self.infmat.shape[1] - 4
        df = self.count - rank
        distances = abs(self.infmat.to_numpy() - [*[0] * rank, 0, 1, 0, 0])
        limits = [*[1] * rank, 3 * math.sqrt(rank / df), 3 * rank / df]
        limits += [special.fdtri(rank, df, 0.5), 3 * rank / self.count]
        return matrix_frame((distances > limits).T, *self.infmat.axes)

    @r_method
    def summary(self) -> "InfluentialRows":
        marked = self.is_inf.any(axis=1).to_numpy()
        return InfluentialRows(self.infmat.loc[marked], self.count, self.call)

    def to_frame(self) -> pd.DataFrame:
        return self.infmat.copy()

    def heading(self, title: str) -> str:
        return f"{title} of\n\t {' '.join(deparse_lines(self.call.node))} :\n"

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        names = valid_names(list(self.infmat.columns))
        table = pd.DataFrame(self.infmat.to_numpy(), self.infmat.index, names)
        table["inf"] = np.where(self.is_inf.any(axis=1), "*", " ")
        return f"{self.heading('Influence measures')}\n{printed(table, model_digits(digits, 4))}"


class InfluentialRows(InfluenceMeasures):
    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        heading, rows = self.heading("Potentially influential observations"), len(self.infmat)
        if not rows:
            return heading + "NONE\nnumeric(0)\n"
        decimals = max(2, current().digits - 5) if digits is None else digits
        numbers = format_numbers(round_decimals(self.infmat.to_numpy().T.ravel(), decimals))
        cells = [x + "_*" * bool(mark) for x, mark in zip(numbers, self.is_inf.to_numpy().T.flat)]
        columns = np.reshape(cells, (-1, rows)).tolist()
        labels = labels_of(self.infmat.index)
        return f"{heading}\n{grid(labels, self.infmat.columns, columns, right=False)}"


@r_function("influence.measures", package="stats")
def influence_measures(model: FactorisedFit) -> InfluenceMeasures:
    """dfbetas, dffits, covratio, Cook's distance and leverage in one table, `.infmat`.

    `.is_inf` marks the values past R's cut-offs, and `summary` keeps only the rows with a mark.
    """
    influence, rank = Influence(model), model.rank
    count = int(np.count_nonzero(influence.hat > 0))
    if not 0 < rank < count:
        raise PolyformulaError("Influence needs coefficients, and more rows than those.")
    short = abbreviated(["1_" if name == "(Intercept)" else name for name in _kept_names(model)])
    headers = [*("dfb." + name for name in short), "dffit", "cov.r", "cook.d", "hat"]
    others = _fit_changes(influence), _covariance_ratios(influence), influence.cooks, influence.hat
    values = np.vstack([_scaled_changes(influence).T, *others]).T
    table = by_weighted_row(model, values, headers, [*[0.0] * rank, np.nan, 1.0, np.nan, 0.0])
    return InfluenceMeasures(table, count, model.call)


@dataclass(frozen=True, repr=False, eq=False)
class OutlierTest(ListReport):
    R_CLASS = ("outlierTest",)
    _COMPONENTS = name_list("rstudent p bonf_p signif cutoff")

    rstudent: pd.Series
    p: pd.Series
    bonf_p: pd.Series
    signif: bool
    cutoff: float

    def to_frame(self) -> pd.DataFrame:
        headers = ["rstudent", "unadjusted p-value", "Bonferroni p"]
        return pd.DataFrame(
            np.transpose([self.rstudent, self.p, self.bonf_p]), self.p.index, headers
        )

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


@r_function("outlierTest", package="car")
def outlierTest(
    model: FactorisedFit, cutoff: float = 0.05, n_max: float = 10, order: bool = True
) -> OutlierTest:
    """car's Bonferroni test of the studentized residuals.

    It lists up to `n_max` rows whose adjusted p-value is within `cutoff`, or else the most extreme
    row. The result has `rstudent`, `p` and `bonf_p`, which is NaN where it would pass 1.
    """
    studentized = Influence(model).studentized
    sizes, known = abs(studentized), np.flatnonzero(~np.isnan(studentized))
    if not len(known) or n_max < 1:
        raise PolyformulaError("outlierTest() needs 2 residual degrees of freedom and n_max >= 1.")
    df = np.inf if model.R_CLASS[0] == "glm" else model.df_residual - 1  # glm_nb gets t, as in car
    rows = known[sizes[known] >= critical_value(1 - min(cutoff / len(known), 1), df)]
    if order:
        rows = rows[np.argsort(-sizes[rows], kind="stable")]
    rows = rows[: int(min(n_max, len(known)))]
    is_significant = bool(len(rows))
    if not is_significant:
        rows = known[[sizes[known].argmax()]]
    p, labels = two_sided_p(sizes[rows], df), model.frame.labels.take(rows)
    adjusted = np.where(p * len(known) > 1, np.nan, p * len(known))
    t, p_values, bonferroni = (pd.Series(x, labels) for x in (studentized[rows], p, adjusted))
    return OutlierTest(t, p_values, bonferroni, is_significant, cutoff)
