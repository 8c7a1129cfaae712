"""Leverages, and the residuals and distances that follow from them, with no refitting.

As in R, rows of zero weight are left out of each result. Rows that `na_exclude` dropped come back
as NA, or as 0 where the result is a leverage or a change in the coefficients.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.function import Reach, r_function
from polyformula.errors import PolyformulaError, match_choice
from polyformula.models.protocols.factorised import Factorised, FactorisedFit, LinearFit
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.scored import Scored
from polyformula.reports.report import ListReport
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.kinds import Floats

GivenInfluence: TypeAlias = ListReport | None


@dataclass(eq=False)
class Influence:
    """Arrays over a fit's rows, each made on first use. Rows of zero weight are NaN."""

    fit: Factorised

    @cached_property
    def hat(self) -> Floats:
        return self.fit.leverages

    @cached_property
    def slack(self) -> Floats:
        """1 - hat, and NaN where that is 0."""
        return np.where(self.hat == 1, np.nan, 1 - self.hat)

    @cached_property
    def residuals(self) -> Floats:
        """Weighted residuals, or a glm's deviance residuals."""
        return self.fit.residual_array("deviance")

    @cached_property
    def sigma(self) -> Floats:
        """The residual standard error without each row."""
        if self.fit.df_residual < 2:
            return np.full(len(self.hat), np.nan)
        lost = np.where(self.hat == 1, 0.0, self.residuals**2 / self.slack)
        with np.errstate(invalid="ignore"):
            variances = (self.fit.deviance - lost) / (self.fit.df_residual - 1)
            return np.where(variances < 0, NOT_A_NUMBER, np.sqrt(variances))

    @cached_property
    def standardized(self) -> Floats:
        return ratio(self.residuals, np.sqrt(self.fit.dispersion * self.slack))

    @cached_property
    def standardized_pearson(self) -> Floats:
        return ratio(self.fit.residual_array("pearson"), np.sqrt(self.fit.dispersion * self.slack))

    @cached_property
    def studentized(self) -> Floats:
        if not isinstance(self.fit, Scored):
            return ratio(self.residuals, self.sigma * np.sqrt(self.slack))
        # Williams' (1987) one-step approximation to the change in deviance.
        extra = self.hat * self.fit.residual_array("pearson") ** 2 / self.slack
        signed = np.sign(self.residuals) * np.sqrt(self.residuals**2 + extra)
        return ratio(signed, 1.0 if self.fit.family.is_fixed_by_mean else self.sigma)

    @cached_property
    def cooks(self) -> Floats:
        return ratio(self.standardized_pearson**2 * self.hat, self.slack * self.fit.rank)


def influence_of(fit: Factorised, infl: GivenInfluence) -> Influence:
    """R takes `infl` to save time. Here it may only be the fit's own."""
    found = Influence(fit)
    for name in () if infl is None else ("hat", "sigma"):
        given = np.asarray(getattr(infl, name) if hasattr(infl, "hat") else (), np.float64)
        own = np.asarray(by_weighted_row(fit, getattr(found, name)))
        if given.shape != own.shape or (np.abs(given - own) > 1e-10 * np.abs(own)).any():
            raise PolyformulaError("`infl` must be the influence() of this fit. Leave it out.")
    return found


def ratio(top: Any, bottom: Any) -> Floats:
    """The quotient, and R's NaN where it is not finite."""
    with np.errstate(all="ignore"):
        quotient = np.divide(top, bottom)
    return np.where(np.isfinite(quotient), quotient, NOT_A_NUMBER)


def by_weighted_row(
    fit: Factorised,
    values: Floats,
    columns: list[str] | pd.Index | None = None,
    excluded: Any = math.nan,
) -> Any:
    """Labelled values, less the rows of zero weight, with `excluded` where na_exclude pads."""
    frame = fit.frame
    labelled = NewData(fit, None).labelled(values, columns)
    shown = None if fit.observations == frame.count else fit.has_weight
    if len(labelled) > frame.count:
        labelled.loc[~frame.complete] = excluded
        if shown is not None:
            padded = ~frame.complete
            padded[frame.complete] = shown
            shown = padded
    return labelled if shown is None else labelled.loc[shown]


@r_function("hatvalues", reach=Reach.SUMMARY, package="stats")
def hatvalues(model: FactorisedFit, infl: GivenInfluence = None) -> pd.Series:
    """The leverage of each row: the diagonal of the hat matrix, which is never formed.

    Here and in the other influence measures, rows of zero weight are left out. A row of leverage 1
    is fitted exactly whatever its response, so its standardized residuals and distances are NaN.
    """
    return by_weighted_row(model, influence_of(model, infl).hat, excluded=0.0)


@r_function("rstandard", reach=Reach.SUMMARY, package="stats")
def rstandard(
    model: FactorisedFit, infl: GivenInfluence = None, *, type: str | None = None
) -> pd.Series:
    """Residuals divided by their standard errors.

    For `lm`, `type="predictive"` gives leave-one-out prediction errors instead. For `glm`, `type`
    is "deviance" (the default) or "pearson".
    """
    influence = influence_of(model, infl)
    kinds = ("deviance", "pearson") if isinstance(model, Scored) else ("sd.1", "predictive")
    kind = match_choice(type or kinds[0], kinds, "type")
    if kind == "predictive":
        return by_weighted_row(model, ratio(influence.residuals, influence.slack))
    values = influence.standardized_pearson if kind == "pearson" else influence.standardized
    return by_weighted_row(model, values)


@r_function("rstudent", reach=Reach.SUMMARY, package="stats")
def rstudent(model: FactorisedFit, infl: GivenInfluence = None) -> pd.Series:
    """Residuals standardized by the residual standard error of the fit without their own row."""
    return by_weighted_row(model, influence_of(model, infl).studentized)


@r_function("cooks.distance", reach=Reach.SUMMARY, package="stats")
def cooks_distance(model: FactorisedFit, infl: GivenInfluence = None) -> pd.Series:
    """Cook's distance: how far all the fitted values move when a row is left out."""
    return by_weighted_row(model, influence_of(model, infl).cooks)


@r_function("stdres", package="MASS")
def stdres(object: LinearFit) -> pd.Series:
    """The standardised residuals, as from `rstandard`."""
    return rstandard(object)


@r_function("studres", package="MASS")
def studres(object: LinearFit) -> pd.Series:
    """The studentised residuals, as from `rstudent`."""
    return rstudent(object)
