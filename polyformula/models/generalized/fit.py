"""A generalized linear model, fitted by maximum likelihood."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from polyformula.calls.function import r_method
from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, departs_from_r, match_choice, warn
from polyformula.models.arguments import Covariance, Data, Interval, Picked, Positive, RankDeficient
from polyformula.models.families.family import Family, as_family, gaussian
from polyformula.models.families.links import IDENTITY
from polyformula.models.families.outcomes import refusal
from polyformula.models.generalized.anova import compare_deviances, sequential_deviance
from polyformula.models.generalized.profile import profile_bounds
from polyformula.models.generalized.scoring import (
    RANK_TOLERANCE,
    LastStep,
    ScoringProblem,
    fisher_scoring,
    read_control,
)
from polyformula.models.generalized.separation import diverging_columns
from polyformula.models.generalized.summary import GeneralizedSummary
from polyformula.models.protocols.factorised import Misfit
from polyformula.models.protocols.householder import householder
from polyformula.models.protocols.linear_predictor import is_by_term
from polyformula.models.protocols.model import ALREADY_FITTED, OtherFit
from polyformula.models.protocols.prediction import NewData, Prediction
from polyformula.models.protocols.scored import Scored
from polyformula.models.specification import Specification
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import name_list
from polyformula.reports.source import wrapped
from polyformula.solver.least_squares import solution_from
from polyformula.solver.rows import weighted_squares
from polyformula.text.numbers import model_digits, significant
from polyformula.text.undefined import NOT_A_NUMBER, undefined_as_nan
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Floats, Integers, numbers
from polyformula.values.to_python import matrix_frame


class NamedPrediction(Prediction):
    """Even one standard error keeps its row's name."""

    def component(self, name: str) -> Any:
        return self[name]


class GeneralizedModel(Scored):
    """The factorisation is of the last scoring step; the residuals are at the estimates."""

    R_CLASS: tuple[str, ...] = ("glm", "lm")
    _COMPONENTS = name_list(
        "coefficients residuals fitted_values effects R rank qr family linear_predictors deviance "
        "aic null_deviance iter weights prior_weights df_residual df_null y converged boundary "
        "model na_action? x? call formula terms data offset control method contrasts xlevels"
    )

    SUMMARY = GeneralizedSummary
    method = "glm.fit"

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        settings = specification.settings
        self.family = family = self._first_family()
        self.outcomes = outcomes = family.distribution.read(frame, family.is_quasi)
        is_narrower = family.functions.limits == (0, 1) != family.distribution.limits
        if is_narrower and not 0 < outcomes.mean < 1:
            raise refusal(frame, f"The {family.link} link needs a response between 0 and 1.")
        self.response, self.control = outcomes.values, read_control(settings)
        self.blueprint, self.design = learn(frame, settings.get("contrasts"))
        stable = self.blueprint.stable
        if family.is_least_squares or (stable and stable.may_not_suit(frame.weights)):
            self.solve_best(RANK_TOLERANCE)
        problem = ScoringProblem(self.design, family, outcomes, 0, frame.offset, dict(self.control))
        self.problem = problem.of_family(family)
        start = self._stable_start(settings.get("start"))
        if family.is_least_squares:
            # R takes one step to the answer, and a second to see that it stays.
            self._working_response, self.converged, self.boundary = self.response, True, False
            self.iter = 1 if self.problem.has_converged(0.0, self.deviance) else 2
        else:
            self._iterate(start)
        if self.problem.total_deviance < 1e-7 and not family.is_least_squares:
            departs_from_r("On so small a response, R stops before the fit has converged.")
        self.iter *= bool(self.names)
        self.check_solution()

    @classmethod
    def fit(cls, specification: Specification | None = None, **options: object) -> Self:
        if specification is None:
            raise PolyformulaError(ALREADY_FITTED)
        return super().fit(specification)

    def _first_family(self) -> Family:
        return as_family(self.specification.settings.get("family", gaussian))

    def _last_step(self, start: Floats | None) -> LastStep:
        return fisher_scoring(self.problem, None if start is None else self.problem.at(start))

    def _stable_start(self, given: object) -> Floats | None:
        if given is None:
            return None
        start = numbers(value_of(given, "start")).ravel()
        if len(start) != self.design.width or not np.isfinite(start).all():
            raise PolyformulaError(f"`start` needs a number for each of: {', '.join(self.names)}.")
        return self.stable_of(start)

    def _iterate(self, start: Floats | None) -> None:
        last = self._last_step(start)
        stable: Any
        stable, self.eta, self.fitted_array, self.deviance = last.point
        qr, self.solving_weights, self._working_response = last.qr, last.weights, last.target
        self.iter, self.converged, self.boundary = last.iterations, last.converged, last.was_halved
        residuals = (self.response - self.fitted_array) / self.family.mu_eta(self.eta)
        self.adopt(solution_from(qr, stable, residuals, math.nan))
        if self.boundary:
            self.estimates = qr.root @ (qr.columns @ stable)
            warn(
                "The fit stopped at the edge of the means that the family allows, so its standard "
                "errors and tests are unreliable. Try the family's default link."
            )
        diverging = [self.names[k] for k in diverging_columns(self.problem, last, residuals)]
        listed = ", ".join(diverging[:8]) + " and others" * (len(diverging) > 8)
        if diverging or not self.converged:
            departs_from_r("Rounding steers a fit that does not settle, so R's may differ.")
        if self.converged and self._is_worse_than_the_mean():
            self.converged = False
            warn(
                "The fit diverged: it is worse than one with no predictors, so its estimates mean "
                "nothing. Try other values in `start`, or another link."
            )
        elif not self.converged:
            cause = f" If that does not help, separation leaves no finite estimate of {listed}."
            warn(
                f"The fit did not converge in {self.iter} iterations. Raise `maxit`, or give "
                f"`start`.{cause * bool(diverging)}"
            )
        elif diverging:
            is_rate = self.family.distribution.limits[1] > 1
            limit = "rates go to 0" if is_rate else "probabilities go to 0 or 1"
            warn(
                f"There is separation, or very nearly: some fitted {limit}, so the estimates and "
                f"tests of {listed} mean nothing. Merge sparse levels or drop a predictor; tests "
                "by anova() still serve."
            )

    def _is_worse_than_the_mean(self) -> bool:
        """Steps that overshoot can stick where the link is flat, which R takes for convergence."""
        has_mean = self.terms.intercept and self.frame.offset is None
        return bool(has_mean and self.deviance > 1.01 * self.null_deviance + 1e-6)

    def misfit_of(self, columns: Sequence[int] | Integers) -> Misfit:
        if self.family.is_least_squares:
            return super().misfit_of(columns)
        problem: Any = self._within(np.asarray(columns, np.intp))
        if (rank := problem.basis.shape[1]) == self.rank:
            return Misfit(self.deviance, rank)
        if not rank:
            distribution = self.family.distribution
            means = self.family.linkinv(self.problem.at(np.zeros(self.design.width)).eta)
            # With no columns the means may be 0, and a count is then impossible.
            if distribution.is_discrete and not means.any():
                return Misfit(math.inf, 0)
            return Misfit(float(undefined_as_nan(distribution.deviance(self.outcomes, means))), 0)
        last = fisher_scoring(problem)
        if not last.converged:
            warn("The fit with fewer terms did not converge. Raise `maxit`.")
        return Misfit(last.point.deviance, rank)

    def score(self, small: Integers, large: Integers) -> float:
        eta = self.problem.at(np.zeros(self.design.width)).eta
        weights, target = self.problem.linearised(eta, self.family.linkinv(eta))
        if (within := self._within(small)).basis.size:  # type: ignore[union-attr]
            last = fisher_scoring(within)
            eta, weights = last.point.eta, last.weights
            target = self.problem.linearised(eta, last.point.means)[1]
        return self.score_at(target - eta, weights, large)

    def score_at(self, residuals: Floats, weights: Floats | None, columns: Any = None) -> float:
        problem = self.problem if columns is None else self._within(columns)
        effects = replace(problem, offset=None).regress(residuals, weights)[0].effects
        return float(effects @ effects)

    def _within(self, columns: Integers) -> ScoringProblem:
        qr = self.factorisation
        return replace(self.problem, basis=qr.basis_of(columns[qr.submodel(columns).kept]))

    @cached_property
    def null_deviance(self) -> float:
        if self.terms.intercept and self.frame.offset is None:
            return self.problem.total_deviance
        with np.errstate(all="ignore"):
            return self.misfit_of(range(self.terms.intercept)).deviance

    @property
    def case_weights(self) -> Floats | None:
        return self.outcomes.weights

    @cached_property
    def dispersion(self) -> float:
        """1 for the binomial and Poisson families; otherwise from Pearson's statistic."""
        if self.family.has_known_dispersion:
            return 1.0
        pearson = weighted_squares(self.working_residuals, self.solving_weights)
        return pearson / self.df_residual if self.df_residual else NOT_A_NUMBER

    def _with_choices(self, dispersion: float | None, vcov: Covariance) -> Self:
        if dispersion is None:
            return self.with_errors(vcov)
        if vcov is not None:
            raise PolyformulaError("Give `dispersion` or `vcov`, not both.")
        return self.under(replace(self.uncertainty, scale=dispersion, df=math.inf))

    def log_likelihood(self) -> tuple[float, int]:
        if self.family.is_quasi:
            return math.nan, self.rank + 1
        if self.frame.weightless:
            departs_from_r("Rows of zero weight do not count in the likelihood; in R they may.")
        likelihood = self.family.distribution.log_likelihood
        with np.errstate(all="ignore"):
            value = likelihood(self.outcomes, self.fitted_array, self.deviance)
        return value, self.rank + (not self.family.distribution.is_discrete)

    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        return self.aic + (k - 2) * (self.frame.count - self.df_residual)

    @property
    def weights(self) -> Floats:
        """The working weights, as in R. Those that were given are `prior_weights`."""
        weights = self.solving_weights
        return np.ones(self.frame.count) if weights is None else weights.copy()

    @property
    def prior_weights(self) -> pd.Series:
        return self.frame.by_row(self.outcomes.all_weights, pad=False)

    def component(self, name: str) -> Any:
        value = super().component(name)
        return self.frame.by_row(value, pad=False) if name == "weights" else value

    @property
    def effects(self) -> pd.Series:
        return householder(self, self._working_response - (self.response - self.target))[1]

    @property
    def R(self) -> pd.DataFrame:
        """The triangle of `qr`."""
        packed = self.qr["qr"]
        names = packed.columns
        return matrix_frame(np.triu(packed[: len(names)]).T, names[: len(packed)], names)

    @property
    def y(self) -> pd.Series:
        return self.frame.by_row(self.response, pad=False)

    @property
    def linear_predictors(self) -> pd.Series:
        return self.frame.by_row(self.eta, pad=False)

    def residual_array(self, type: str | None = None) -> Floats:
        kinds = ("deviance", "pearson", "working", "response")
        kind, means = match_choice(type or "deviance", kinds, "type"), self.fitted_array
        if kind == "deviance":
            residuals = self.family.distribution.deviance_residuals(self.outcomes, means)
            return residuals if self.df_residual else np.zeros(len(means))
        if kind == "pearson":
            precisions = self.outcomes.weighted(1 / self.family.variance(means))
            return (self.response - means) * np.sqrt(precisions)
        return self.working_residuals if kind == "working" else self.response - means

    @r_method
    def summary(
        self,
        dispersion: Positive | None = None,
        correlation: bool = False,
        *,
        vcov: Covariance = None,
    ) -> GeneralizedSummary:
        """The table of coefficients, and the deviances."""
        fit = self._with_choices(dispersion, vcov)
        return self.SUMMARY(fit, dispersion).correlated(correlation)

    @r_method
    def anova(
        self, *others: OtherFit, dispersion: Positive | None = None, test: str | bool | None = None
    ) -> AnovaTable:
        """Test the terms in sequence, or compare fits; see `polyformula.anova`."""
        if others:
            return compare_deviances((self, *others), dispersion, test)
        return sequential_deviance(self, dispersion, test)

    @r_method
    def predict(  # type: ignore[override]
        object,
        newdata: Data = None,
        type: Literal["link", "response", "terms"] = "link",
        se_fit: bool = False,
        dispersion: Positive | None = None,
        terms: Picked = None,
        *,
        rankdeficient: RankDeficient = None,
        interval: Interval = "none",
        vcov: Covariance = None,
    ) -> pd.Series | pd.DataFrame | Prediction:
        """Predict for new rows or the fit's own; see `polyformula.predict`."""
        if interval != "none":
            raise PolyformulaError(
                'predict() has no intervals for a glm. Ask for type="link" and se_fit=True, and '
                "pass fit - 1.96 * se_fit and fit + 1.96 * se_fit through family.linkinv()."
            )
        fit, sigma = object._with_choices(dispersion, vcov), math.sqrt(object.scale(dispersion)[0])
        new = NewData(fit, newdata, rankdeficient)
        if is_by_term(type, terms):
            found = fit.by_term(new, terms, se_fit)
            return (
                replace(found, df=None, residual_scale=sigma)
                if isinstance(found, Prediction)
                else found
            )
        link = object.family.functions if type == "response" else IDENTITY
        eta, variances, _ = new.estimates(se_fit)
        values = new.labelled(link.inverse(eta))
        if variances is None:
            return values
        errors = np.sqrt(variances * fit.error_scale) * np.abs(link.slope(eta))
        kind = NamedPrediction if type == "response" else Prediction
        return kind(values, new.labelled(errors), None, sigma)

    def intervals(self, places: list[int], level: float) -> Any:
        return self.profiled(lambda k: profile_bounds(self, self.problem, k, level), places, level)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = model_digits(digits)
        listing = "No coefficients\n\n"
        if self.names:
            listing = f"Coefficients:\n{self.coefficient_listing(digits)}"
        aic = "NA" if self.family.is_quasi else significant(self.aic, digits)
        return (
            f"\nCall:  {wrapped(self.specification.call)}\n\n{listing}\n"
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual\n"
            f"{self.omitted_note()}Null Deviance:\t    {significant(self.null_deviance, digits)} \n"
            f"Residual Deviance: {significant(self.deviance, digits)} \tAIC: {aic}\n"
        )
