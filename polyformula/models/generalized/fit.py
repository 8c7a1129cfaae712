"""A generalized linear model, fitted by maximum likelihood."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from polyformula.design.frame import ModelFrame
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.models.generalized.anova import compare_deviances, sequential_deviance
from polyformula.models.generalized.families import as_family
from polyformula.models.generalized.outcomes import read_outcomes
from polyformula.models.generalized.prediction import predict_generalized
from polyformula.models.generalized.profile import profile_bounds
from polyformula.models.generalized.scoring import RANK_TOLERANCE, Problem, read_control, score
from polyformula.models.generalized.separation import diverging_columns
from polyformula.models.generalized.summary import GeneralizedSummary
from polyformula.models.linear.fit import normal_log_likelihood, solve_best
from polyformula.models.model import DesignModel, Model
from polyformula.models.printing import (
    coefficient_listing,
    model_digits,
    omitted_note,
    significant,
)
from polyformula.models.specification import Specification
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.solver.least_squares import solution_from
from polyformula.solver.rows import weighted_squares
from polyformula.text.undefined import NOT_A_NUMBER, undefined_as_nan
from polyformula.values.from_python import optional_value
from polyformula.values.kinds import Floats, Integers, numbers


class GeneralizedModel(DesignModel):
    """`solution` is the last scoring step, with the working residuals at the estimates."""

    _COMPONENTS = (
        *DesignModel._COMPONENTS,
        *("family", "linear_predictors", "deviance", "aic", "null_deviance", "iter"),
        *("prior_weights", "df_null", "y", "converged", "boundary"),
    )

    ARGUMENTS = (
        *("family", "data", "weights", "subset", "na_action", "start", "offset", "control"),
        *("singular_ok", "contrasts", "maxit", "epsilon"),
    )

    eta: Floats  # the linear predictor
    _working_weights: Floats | None

    def __init__(self, specification: Specification, frame: ModelFrame):
        self.specification, self.frame = specification, frame
        settings = specification.settings
        self.family = as_family(settings.get("family", "gaussian"))
        self.outcomes = read_outcomes(frame, self.family)
        self.response = self.outcomes.values
        self.blueprint, self.design = learn(frame, settings.get("contrasts"))
        working = self.blueprint.working
        if self.family.is_least_squares or (working and working.may_not_suit(frame.weights)):
            self.blueprint, self.design, self.solution = solve_best(
                self.blueprint, self.design, frame, self.response, RANK_TOLERANCE
            )
        self.problem = Problem(self.design, self.outcomes, frame.offset, read_control(settings))
        start = self._working_start(settings.get("start"))
        if self.family.is_least_squares:
            self._adopt_least_squares()
        else:
            self._score(start)
        self.iter *= bool(self.names)
        self.check_solution()

    @classmethod
    def fit(cls, specification: Specification) -> Self:
        return cls(specification, specification.frame())

    def _working_start(self, given: Any) -> Floats | None:
        if given is None:
            return None
        start = numbers(optional_value(given, "start")).ravel()  # type: ignore[arg-type]
        if len(start) != self.design.width or not np.isfinite(start).all():
            raise PolyformulaError(f"`start` needs a number for each of: {', '.join(self.names)}.")
        return start if self.design.change is None else self.design.change.inverse() @ start

    def _adopt_least_squares(self) -> None:
        """R takes one step to the answer, and a second to see that it stays."""
        self.eta = self._means = self.response - self.solution.residuals
        self.deviance, self._working_weights = self.solution.rss, self.frame.weights
        self.iter = 1 if self.problem.has_converged(0.0, self.deviance) else 2
        self.converged, self.boundary = True, False

    def _score(self, start: Floats | None) -> None:
        with np.errstate(all="ignore"):
            scored = score(self.problem, None if start is None else self.problem.at(start))
        working: Any
        working, self.eta, self._means, self.deviance = scored.point
        self._working_weights, self.iter = scored.weights, scored.iterations
        self.converged, self.boundary = scored.converged, scored.was_halved
        residuals = (self.response - self._means) / self.family.mu_eta(self.eta)
        factors, rss = scored.factors, weighted_squares(residuals, scored.weights)
        self.solution = solution_from(factors, working, residuals, rss)
        if self.boundary:
            self.solution.coefficients = factors.root @ (factors.columns @ working)
            warn(
                "The fit stopped at the edge of the means that the family allows, so its standard "
                "errors and tests are unreliable. Try the family's default link."
            )
        diverging = [self.names[k] for k in diverging_columns(self.problem, scored, residuals)]
        listed = ", ".join(diverging[:8]) + " and others" * (len(diverging) > 8)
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
            is_rate = self.family.distribution == "poisson"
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

    def deviance_of(self, columns: Sequence[int] | Integers) -> tuple[float, int]:
        """The deviance and the rank of the fit on these columns of X alone."""
        factors, columns = self.solution.factors, np.asarray(columns, np.intp)
        part = factors.submodel(columns)
        rank = len(part.kept)
        if rank == self.rank:
            return self.deviance, rank
        if self.family.is_least_squares:
            return self.deviance + part.unexplained, rank
        if not rank:
            with np.errstate(all="ignore"):
                means = self.family.linkinv(self.problem.at(np.zeros(self.design.width)).eta)
                deviance = self.outcomes.deviance(means)
            # With no columns the means may be 0, and a count is then impossible.
            is_impossible = self.family.distribution == "poisson" and not means.any()
            return math.inf if is_impossible else float(undefined_as_nan(deviance)), 0
        scored = score(replace(self.problem, basis=factors.basis_of(columns[part.kept])))
        if not scored.converged:
            warn("The fit with fewer terms did not converge. Raise `maxit`.")
        return scored.point.deviance, rank

    @cached_property
    def null_deviance(self) -> float:
        if self.terms.intercept and self.frame.offset is None:
            return self.outcomes.total_deviance
        return self.deviance_of(range(self.terms.intercept))[0]

    @property
    def df_null(self) -> int:
        return self.observations - self.terms.intercept

    @cached_property
    def observations(self) -> int:
        weights = self.outcomes.weights
        return self.frame.count if weights is None else int(np.count_nonzero(weights))

    @property
    def df_tests(self) -> float:
        return math.inf if self.family.has_known_dispersion else self.df_residual

    @property
    def dispersion(self) -> float:
        """1 for the binomial and Poisson families; otherwise from Pearson's statistic."""
        if self.family.has_known_dispersion:
            return 1.0
        return self.solution.rss / self.df_residual if self.df_residual else NOT_A_NUMBER

    def scale(self, dispersion: float | None) -> tuple[float, float]:
        """The dispersion to use, which the user may have given, and its degrees of freedom."""
        if dispersion is None:
            return self.dispersion, self.df_tests
        if not (isinstance(dispersion, Real) and dispersion > 0):
            raise PolyformulaError(f"`dispersion` must be a number above 0, not {dispersion!r}.")
        return float(dispersion), math.inf

    @cached_property
    def aic(self) -> float:
        value, parameters = self.log_likelihood()
        return 2 * (parameters - value)

    def log_likelihood(self) -> tuple[float, int]:
        if self.family.family == "gaussian":
            return normal_log_likelihood(self), self.rank + 1
        if self.family.family.startswith("quasi"):
            return math.nan, self.rank
        value = self.outcomes.log_likelihood(self._means, self.deviance)
        return value, self.rank + (not self.family.has_known_dispersion)

    def step_criterion(self, scale: float = 0, k: float = 2) -> float:
        return self.aic + (k - 2) * (self.frame.count - self.df_residual)

    @property
    def solving_weights(self) -> Floats | None:
        return self._working_weights

    @property
    def weights(self) -> Floats:
        """The working weights, as in R. Those that were given are `prior_weights`."""
        return self._or_ones(self._working_weights).copy()

    @property
    def prior_weights(self) -> pd.Series:
        return self.frame.by_row(self._or_ones(self.outcomes.weights), pad=False)

    def _or_ones(self, weights: Floats | None) -> Floats:
        return np.ones(self.frame.count) if weights is None else weights

    @property
    def y(self) -> pd.Series:
        return self.frame.by_row(self.response, pad=False)

    @property
    def linear_predictors(self) -> pd.Series:
        return self.frame.by_row(self.eta, pad=False)

    @property
    def fitted_array(self) -> Floats:
        return self._means

    def residual_array(self, type: str | None = None) -> Floats:
        kinds = ("deviance", "pearson", "working", "response")
        match match_choice(type or "deviance", kinds, "type"):
            case "deviance" if self.df_residual:
                return self.outcomes.deviance_residuals(self._means)
            case "deviance":
                return np.zeros(self.frame.count)
            case "pearson":
                precisions = self.outcomes.weighted(1 / self.family.variance(self._means))
                return (self.response - self._means) * np.sqrt(precisions)
            case "working":
                return self.solution.residuals
        return self.response - self._means

    def summary(self, dispersion: float | None = None) -> GeneralizedSummary:
        return GeneralizedSummary(self, dispersion)

    def anova(
        self, *others: Model, dispersion: float | None = None, test: str | bool | None = None
    ) -> AnovaTable:
        if others:
            return compare_deviances((self, *others), dispersion, test)
        return sequential_deviance(self, dispersion, test)

    predict = predict_generalized

    def confint(self, parm: Any = None, level: float = 0.95) -> Any:
        """Profile intervals. As in R, those of a lone coefficient are a Series."""
        table = self.interval_table(profile_bounds(self, self.places_of(parm), level), parm, level)
        return table.iloc[0].rename(None) if len(table) == 1 else table

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        digits = model_digits(digits)
        listing = "No coefficients\n\n"
        if self.names:
            listing = f"Coefficients:\n{coefficient_listing(self, digits)}"
        aic = "NA" if self.family.family.startswith("quasi") else significant(self.aic, digits)
        return (
            f"\nCall:  {wrapped(self.specification.call)}\n\n{listing}\n"
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual\n"
            f"{omitted_note(self)}Null Deviance:\t    {significant(self.null_deviance, digits)} \n"
            f"Residual Deviance: {significant(self.deviance, digits)} \tAIC: {aic}\n"
        )
