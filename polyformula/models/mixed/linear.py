"""`lmer`: a linear mixed model."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function, r_method
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, departs_from_r, match_choice, quietly
from polyformula.functions.random.distributions import rnorm
from polyformula.models.arguments import ByName, ByRow, Data, NaAction
from polyformula.models.mixed import tables
from polyformula.models.mixed.intervals import theta_of
from polyformula.models.mixed.model import MixedModel
from polyformula.models.mixed.normal import NormalCriterion, first_guess, with_exact_zeros
from polyformula.models.mixed.search import search_until_settled
from polyformula.models.mixed.small_samples import KenwardRoger, Satterthwaite
from polyformula.models.mixed.summary import MixedSummary
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification, arguments_of, read_call, specify
from polyformula.reports.anova_table import AnovaTable
from polyformula.solver.rows import Floats

Ddf: TypeAlias = Literal["Satterthwaite", "Kenward-Roger", "lme4"] | None
_MEANS_METHODS = ("kenward-roger", "satterthwaite", "asymptotic")
_MEANS_EXACT_UP_TO = 3000  # rows, as in emmeans


@r_function("lmer", package="lme4", pairs=False)
def lmer(
    formula: str,
    data: Data = None,
    REML: bool | None = None,
    control: ByName = None,
    *,
    subset: ByRow = None,
    weights: ByRow = None,
    na_action: NaAction = None,
    offset: ByRow = None,
    contrasts: ByName = None,
    ddf: Ddf = None,
    env: ByName = None,
) -> "LinearMixedModel":
    """Fit a linear model with random effects for groups. Most arguments are as in `lm`.

    Terms that are crossed with the largest may have 8,000 effects. Nested ones have no limit.

    Parameters
    ----------
    formula
        `(1 | g)` gives each level of g an intercept, `(x | g)` a slope too, and `(x || g)` leaves
        out their correlation. `a/b` is a, and b within a.
    REML
        False fits by maximum likelihood.
    control
        See `lmerControl`.
    ddf
        "Satterthwaite" or "Kenward-Roger" adds degrees of freedom and p-values to `summary`,
        `anova` and `drop1`, as lmerTest does. Each of those takes it too.

    Examples
    --------
    >>> fit = lmer("Reaction ~ Days + (Days | Subject)", data=dataset("sleepstudy"))
    >>> fixef(fit).round(2).tolist()
    [251.41, 10.47]
    """
    specification = read_call(
        "lmer", Caller(), formula, env, data=data, REML=REML, control=control, subset=subset,
        weights=weights, na_action=na_action, offset=offset, contrasts=contrasts, ddf=ddf,
    )  # fmt: skip
    return LinearMixedModel.fit(specification)


@r_function("lmerTest::lmer", package="lmerTest", pairs=False)
def lmerTest_lmer(
    formula: str, data: Data = None, *, env: ByName = None, **arguments: Any
) -> "LinearMixedModel":
    """`lmer` with `ddf="Satterthwaite"`, as it is after R's `library(lmerTest)`."""
    checked = arguments_of("lmer", {"ddf": "Satterthwaite"} | arguments)
    specification = specify("lmer", Caller(), formula, {"data": (data, 1), **checked}, env)
    return LinearMixedModel.fit(specification)


class LinearMixedModel(MixedModel):
    FITTER, optimizer = "lmer", "nloptwrap"
    R_CLASS = property(lambda self: ("lmerModLmerTest" if self.ddf else "lmerMod",))

    def __init__(self, specification: Specification, frame: ModelFrame, near: Floats | None = None):
        super().__init__(specification, frame)
        random, settings = self.random, specification.settings
        random.check_sizes(frame.count, has_residual=True)
        problem = self.normal_problem()
        self.is_restricted = settings.get("REML", True) and self.rank > 0
        self.ddf = None if settings.get("ddf") == "lme4" else settings.get("ddf")
        criterion = NormalCriterion(random, *problem, self.is_restricted)
        if near is None:
            found = criterion.search_as_lme4(first_guess(random, self.response), self.limit)
        else:
            found = search_until_settled(criterion, near, random.scales)
            found = with_exact_zeros(criterion, found, random)
        self.adopt_normal(criterion, found)
        method = "REML" if self.is_restricted else "maximum likelihood "
        self.title = f"Linear mixed model fit by {method}"

    @cached_property
    def _by_other_criterion(self) -> Self:
        settings = self.specification.settings | {"REML": not self.is_restricted}
        with quietly():
            other = replace(self.specification, settings=settings)
            return type(self)(other, self.frame, self.found.point)

    @property
    def by_likelihood(self) -> Self:
        return self._by_other_criterion if self.is_restricted else self

    @property
    def by_reml(self) -> Self:
        return self if self.is_restricted else self._by_other_criterion

    @cached_property
    def uncertainty(self) -> Uncertainty:
        """Satterthwaite's unless `ddf` says otherwise: `tidy` and bands should not be too sure."""
        return self.kenward_roger if self.ddf == "Kenward-Roger" else self.satterthwaite

    satterthwaite = cached_property(Satterthwaite.of)

    @cached_property
    def kenward_roger(self) -> KenwardRoger:
        adjusted = KenwardRoger.of(self.by_reml)
        return adjusted if self.is_restricted else adjusted.beside(self.by_reml, self)

    def by_method(self, ddf: str | None) -> Self:
        """The fit with its `ddf` changed, if one is given."""
        ddf = ddf or self.ddf
        if ddf == "Kenward-Roger" and not self.is_restricted:
            raise PolyformulaError("Kenward-Roger's method needs a fit by REML.")
        fit = self.under(self.kenward_roger if ddf == "Kenward-Roger" else self.satterthwaite)
        fit.ddf = None if ddf == "lme4" else ddf
        return fit

    def uncertainty_for_tests(self, test: str | None) -> Uncertainty:
        if test == "F":
            return self.by_method("Kenward-Roger").uncertainty
        remark = "Degrees-of-freedom method: asymptotic"
        return Uncertainty(self.root, self.stable_root, self.dispersion, math.inf, remark=remark)

    def uncertainty_for_means(self, options: dict[str, Any]) -> Uncertainty:
        given = str(options.pop("lmer_df", options.pop("mode", "kenward-roger"))).lower()
        method = match_choice(given, _MEANS_METHODS, "lmer_df")
        limits = [options.pop(x, _MEANS_EXACT_UP_TO) for x in ("pbkrtest_limit", "lmerTest_limit")]
        if method == "kenward-roger" and self.frame.count <= limits[0]:
            return self.kenward_roger
        is_exact = method != "asymptotic" and self.frame.count <= limits[1]
        return self.satterthwaite if is_exact else self.uncertainty_for_tests(None)

    def wald_layout(self, test: str) -> tuple[str, tuple[str, ...]]:
        if test == "F":
            return "Wald F tests with Kenward-Roger df", ("F", "Df", "Df.res")
        return "Wald chisquare tests", ("Chisq", "Df")

    @r_method
    def summary(self, correlation: bool | None = None, ddf: Ddf = None) -> MixedSummary:  # type: ignore[override]
        """The variances and the table of fixed effects, with the correlations of up to 12."""
        return MixedSummary(self.by_method(ddf), correlation)

    @r_method
    def anova(self, type: int | str | None = None, ddf: Ddf = None) -> AnovaTable:
        """With `ddf`, F tests of `type` 3 (the default), 2 or 1. Without, the terms in sequence."""
        fit = self.by_method(ddf or self.ddf or (None if type is None else "Satterthwaite"))
        if not fit.ddf:
            return tables.sequential_table(fit)
        return tables.f_table(fit, 3 if type is None else type)

    @r_method
    def drop1_method(self, labels: Any, test: str, k: float, ddf: Ddf = None) -> AnovaTable:
        fit = self.by_method(ddf)
        return tables.f_deletions(fit, labels) if fit.ddf else super().drop1_method(labels, test, k)

    def responses_about(self, eta: Floats) -> Floats:
        if (weights := self.frame.weights) is not None:
            departs_from_r("The draws allow for the weights, which R's do not.")
        spread = np.sqrt(self.dispersion / (1 if weights is None else weights))
        return eta + spread * np.asarray(rnorm(eta.size)).reshape(eta.shape)

    def deviance_function(self, place: int, is_held: bool) -> tuple[Callable[[Floats], float], int]:
        if is_held and self.frame.weights is not None:
            departs_from_r("With weights, R's profile of a coefficient is far too narrow.")
        count, row = len(self.found.point), self.plain.root[self.kept[place]] if is_held else None

        def deviance(values: Floats) -> float:
            sigma, further = max(values[count], 1e-100), 0.0
            evaluation = self.criterion.at(theta_of(self, values, sigma))
            if row is not None:  # the other coefficients are at their best, in closed form
                triangle, own = evaluation.factor.border, row @ self.basis_root
                along = np.linalg.solve(triangle[:-1, :-1].T, row)
                error = math.sqrt(own @ own * self.dispersion)
                held = row @ self.factor.solution[0] + values[-1] * error
                further = (held - along @ triangle[:-1, -1]) ** 2 / (along @ along)
            return evaluation.deviance(sigma**2, further)

        return deviance, int(is_held)
