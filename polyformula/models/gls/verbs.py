"""`gls`, `lme` and `intervals`, as the user calls them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.errors import PolyformulaError, departs_from_r, match_choice
from polyformula.models.arguments import ByName, ByRow, Data, Level, NaAction
from polyformula.models.gls import prints, tables
from polyformula.models.gls.fit import StructuredModel
from polyformula.models.linear.fit import LinearModel
from polyformula.models.mixed.small_samples import Satterthwaite
from polyformula.models.protocols.model import needs
from polyformula.models.protocols.prediction import NewData
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import read_call
from polyformula.reports.report import name_list
from polyformula.reports.source import Source
from polyformula.solver.rows import Floats
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call

Method: TypeAlias = Literal["REML", "ML"] | None
NlmeFit: TypeAlias = Annotated[StructuredModel, needs(StructuredModel, "a fit from lme() or gls()")]
_LABELS = "These have the rows' labels, where nlme gives them their groups' and a caption."


@r_function("gls", package="nlme", pairs=False)
def gls(
    model: str,
    data: Data = None,
    correlation: str | None = None,
    weights: str | None = None,
    subset: ByRow = None,
    method: Method = None,
    na_action: NaAction = None,
    *,
    env: ByName = None,
) -> "GeneralizedSquares":
    """Fit a linear model whose errors are correlated, or have unequal variances.

    Parameters
    ----------
    correlation
        `corAR1`, `corCAR1` or `corCompSymm`.
    weights
        `varIdent`, `varPower`, `varExp` or `varFixed`.
    method
        "REML" (the default) or "ML".
    na_action
        As in R, a missing value is an error unless this is `na_omit` or `na_exclude`.

    Examples
    --------
    >>> fit = gls("Employed ~ GNP", data=dataset("longley"), correlation=corAR1(form="~ Year"))
    >>> coef(fit).round(2).tolist()
    [51.83, 0.03]
    """
    specification = read_call(
        "gls", Caller(), model, env, data=data, correlation=correlation, weights=weights,
        subset=subset, method=method, na_action=na_action,
    )  # fmt: skip
    return GeneralizedSquares.fit(specification)


@r_function("lme", package="nlme", pairs=False)
def lme(
    fixed: str,
    data: Data = None,
    random: str | Mapping[str, str] = "~1",
    correlation: str | None = None,
    weights: str | None = None,
    subset: ByRow = None,
    method: Method = None,
    na_action: NaAction = None,
    *,
    contrasts: ByName = None,
    env: ByName = None,
) -> "NestedModel":
    """Fit a linear model with random effects for nested groups. Most arguments are as in `gls`.

    Parameters
    ----------
    random
        Such as "~ 1 | g" or "~ x | a/b"; or the effects of each group, from the outermost, as in
        `{"a": "~ x", "b": "~ 1"}`.

    Examples
    --------
    >>> fit = lme("distance ~ age", data=dataset("Orthodont"), random="~ 1 | Subject")
    >>> fixef(fit).round(2).tolist()
    [16.76, 0.66]
    """
    specification = read_call(
        "lme", Caller(), fixed, env, data=data, random=random, correlation=correlation,
        weights=weights, subset=subset, method=method, na_action=na_action, contrasts=contrasts,
    )  # fmt: skip
    return NestedModel.fit(specification)


@r_function("intervals", package="nlme")
def intervals(
    object: NlmeFit, level: Level = 0.95, which: Literal["all", "var-cov", "fixed", "coef"] = "all"
) -> tables.ParameterIntervals:
    """Approximate intervals for the coefficients, variances and correlations of `lme` or `gls`."""
    return tables.intervals_of(object, level, which)


class GeneralizedSquares(StructuredModel):
    R_CLASS: tuple[str, ...] = ("gls",)
    FITTER = "gls"
    _COMPONENTS = name_list("coefficients sigma logLik call terms fitted residuals")

    @property
    def call(self) -> Source:
        call, settings = self.specification.call, self.specification.settings
        function, first = ("lme.formula", "fixed") if self.random.terms else ("gls", "model")
        parts = [
            parse(given) if isinstance(given := settings.get(name), str) and "~" in given else x
            for name, x in self.specification.spelling.items()
        ]
        return Source.of(Call(function, tuple(parts), (first, *call.keywords[1:])))

    @r_method
    def residuals_method(self, type: str | None = None) -> pd.Series:
        departs_from_r(_LABELS)
        return self.frame.by_row(self.residual_array(type))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return prints.brief_text(self, digits)

    @r_method
    def summary(self, correlation: bool = True) -> prints.StructuredSummary:  # type: ignore[override]
        """The criteria, the structure of the errors, and the table of coefficients."""
        return prints.StructuredSummary(self)

    @r_method
    def compare(self, fits: Sequence[Any], labels: Sequence[str], test: bool = True) -> Any:
        def like_this(fit: Any) -> Any:
            """An `lm` has a restricted likelihood too."""
            is_plain = isinstance(fit, LinearModel) and fit.frame.weights is None
            is_wanted = is_plain and self.is_restricted
            return StructuredModel(fit.specification, fit.frame) if is_wanted else fit

        return tables.comparison(list(map(like_this, fits)), labels, test)

    def with_only(self, positions: Sequence[int]) -> Self:
        if self.is_restricted:
            raise PolyformulaError('REML does not compare fixed effects. Fit with method="ML".')
        return super().with_only(positions)

    def draws(self, nsim: int, re_form: object) -> Floats:
        raise PolyformulaError("simulate() takes a fit from lmer(), but not from lme() or gls().")

    @r_method
    def anova(self, type: Literal["sequential", "marginal"] = "sequential") -> Any:
        """F tests of the terms: each after those before it, or after all others."""
        return tables.term_tests(self, type)

    @r_method
    def predict(object, newdata: Data = None, level: int | None = None) -> pd.Series:  # type: ignore[override]
        """Predict with the effects of the first `level` groups; with none for 0."""
        new, terms = NewData(object, newdata), object.random.terms
        if not 0 <= (level or 0) <= len(terms):
            raise PolyformulaError(f"`level` must be from 0 to {len(terms)}.")
        departs_from_r(_LABELS)
        return new.labelled(object.predicted(new, terms[:level], False))


@dataclass(frozen=True, eq=False)
class Containment(Uncertainty):
    """A function has the least degrees of freedom of the coefficients that it involves."""

    change: Floats
    each: Floats

    def df_of(self, functions: Floats) -> Floats:
        sizes = np.abs(functions @ self.change)
        is_used = sizes > 1e-9 * np.abs(functions) @ np.abs(self.change)
        return np.where(is_used, self.each, self.each.max()).min(axis=1)

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        return float(self.df_of(functions).min()), 1.0


class NestedModel(GeneralizedSquares):
    R_CLASS = ("lme",)
    FITTER = "lme"
    _COMPONENTS = name_list("sigma logLik call terms")

    @cached_property
    def containment(self) -> Floats:
        """Pinheiro and Bates's df: those of the outermost level within which a term is constant."""
        columns, assign, terms = self.written_design().matrix().T, self.assign, self.random.terms
        depths = np.zeros(assign.max() + 1, int)
        for depth, term in enumerate(terms, 1):
            any_row = np.zeros(len(term.levels), int)
            any_row[term.codes] = np.arange(len(term.codes))
            spreads = np.abs(columns - columns[:, any_row[term.codes]]).max(axis=1)
            depths[assign[spreads > 1e-8 * np.ptp(columns, axis=1)]] = depth
        sizes = [self.terms.intercept, *(len(term.levels) for term in terms), self.frame.count]
        spent = depths[assign[(assign > 0) & ~self.is_aliased]]
        df = np.diff(sizes) - np.bincount(spent, minlength=len(terms) + 1)
        df[-1] += not self.terms.intercept
        return np.where(assign > 0, df[depths[assign]], df.max()).astype(float)

    def _by_containment(self, each: Floats, **notes: str) -> Uncertainty:
        change = self.stable_of(np.eye(len(each)))
        roots = self.root, self.stable_root
        return Containment(*roots, self.test_variance, math.nan, change, each, **notes)  # type: ignore[arg-type]

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return self._by_containment(self.containment)

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        return replace(super().uncertainty_for_tests(test), scale=self.dispersion)

    def uncertainty_for_means(self, options: dict[str, Any]) -> Uncertainty:
        modes = ("containment", "satterthwaite", "appx-satterthwaite")
        if match_choice(options.pop("mode", modes[0]), modes, "mode") != modes[0]:
            remark = "Degrees-of-freedom method: appx-satterthwaite"
            return replace(Satterthwaite.of(self), scale=self.test_variance, remark=remark)
        each = np.where(self.assign > 0, self.containment, len(self.random.terms[0].levels) - 1)
        return self._by_containment(each, remark="Degrees-of-freedom method: containment")

    def wald_layout(self, test: str) -> tuple[str, tuple[str, ...]]:
        return "tests", (test, "Df")

    @r_method
    def vcov_method(self, complete: bool | None = None) -> pd.DataFrame:
        return self.under(self.uncertainty_for_tests(None)).covariance()

    @r_method
    def fitted_method(self, level: int | None = None) -> pd.Series:
        return self.predict(None, level)

    @r_method
    def ranef(self) -> Any:
        frames = {prints.group_name(x, True): self.effects_frame([x]) for x in self.random.terms}
        return prints.LevelEffects(frames, "group") if len(frames) > 1 else frames.popitem()[1]

    @r_method
    def coef_method(self) -> pd.DataFrame:
        inner = self.random.terms[-1]
        rows = np.unique(inner.codes, return_index=True)[1]
        frames = (self.effects_frame([x]).iloc[x.codes[rows]] for x in self.random.terms)
        effects = pd.concat([x.set_axis(list(inner.levels)) for x in frames], axis=1)
        return self.with_fixed(effects, [*self.fixef().index, *effects])

    def variances(self) -> prints.LevelVariances:
        return prints.LevelVariances(self)
