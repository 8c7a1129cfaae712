"""`glmer`: a generalized linear mixed model."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.frame import ModelFrame
from polyformula.errors import PolyformulaError, warn
from polyformula.functions.random.distributions import rbinom, rpois
from polyformula.models.arguments import ByName, ByRow, Data, NaAction
from polyformula.models.families.family import FamilyLike, as_family
from polyformula.models.families.outcomes import are_whole, refusal
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.mixed.intervals import theta_of
from polyformula.models.mixed.laplace import LaplaceCriterion
from polyformula.models.mixed.model import MixedModel
from polyformula.models.mixed.normal import with_exact_zeros
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.models.specification import Specification, read_call
from polyformula.solver.rows import Floats

MAX_POINTS = 100
# Below both, lme4's standard errors allow for the uncertainty in θ, unless the fit is singular.
_HESSIAN_ROWS, _HESSIAN_PARAMETERS = 10_000, 20
_SEPARATED_FROM = 100  # a standard error of the linear predictor


@r_function("glmer", package="lme4", pairs=False)
def glmer(
    formula: str,
    data: Data = None,
    family: FamilyLike = None,
    control: ByName = None,
    *,
    nAGQ: int | None = None,
    subset: ByRow = None,
    weights: ByRow = None,
    na_action: NaAction = None,
    offset: ByRow = None,
    contrasts: ByName = None,
    env: ByName = None,
) -> "GeneralizedMixedModel":
    """Fit a binomial or Poisson model with random effects. Arguments are as in `lmer` and `glm`.

    Parameters
    ----------
    nAGQ
        The points of the rule that integrates each group's effect out. 1 is Laplace's method, and 0
        a quicker and rougher form of it. Up to 100 need a model with one random effect.

    Examples
    --------
    >>> formula = "cbind(incidence, size - incidence) ~ period + (1 | herd)"
    >>> fixef(glmer(formula, data=dataset("cbpp"), family=binomial)).round(2).tolist()
    [-1.4, -0.99, -1.13, -1.58]
    """
    specification = read_call(
        "glmer", Caller(), formula, env, data=data, family=family, control=control, nAGQ=nAGQ,
        subset=subset, weights=weights, na_action=na_action, offset=offset, contrasts=contrasts,
    )  # fmt: skip
    return GeneralizedMixedModel.fit(specification)


class GeneralizedMixedModel(MixedModel):
    R_CLASS = ("glmerMod",)
    FITTER, optimizer = "glmer", "Nelder_Mead"

    def __init__(self, specification: Specification, frame: ModelFrame):
        super().__init__(specification, frame)
        self.family = family = as_family(specification.settings.get("family", "gaussian"))
        self.points, random = specification.settings.get("nAGQ", 1), self.random
        if not family.is_fixed_by_mean:
            raise PolyformulaError(
                f"glmer() fits the binomial and poisson families, not {family.family}. For normal "
                "errors use lmer(); for extra spread, add (1 | id) with a level for each row."
            )
        if not 0 <= self.points <= (MAX_POINTS if len(random.effects) == 1 else 1):
            raise PolyformulaError(
                f"`nAGQ` must be 0 or 1 or, for a model with one random effect, up to {MAX_POINTS}."
            )
        random.check_sizes(frame.count, has_residual=False)
        self.outcomes = outcomes = family.distribution.read(frame, False)
        self.response = outcomes.values
        if not np.ptp(self.response):
            raise refusal(frame, "The response is constant.")
        basis = self.start_from(outcomes.start, outcomes.weights)
        offset = np.zeros(1) if frame.offset is None else frame.offset
        criterion = LaplaceCriterion(random, basis, offset, family, outcomes, self.points)
        found, size = criterion.search(self.limit), len(random.is_diagonal)
        found, self.laplace = with_exact_zeros(criterion, found, random), criterion
        theta, self.shift = found.point[:size], found.point[size:]
        self._modes = modes = criterion.modes(theta, self.shift if self.points else None)
        self.eta, self.fitted_array = modes.eta, modes.means
        self.working_residuals = (self.response - modes.means) / family.mu_eta(modes.eta)
        self.deviance = family.distribution.deviance(outcomes, modes.means)
        if self.points <= 1:  # as in lme4, quadrature leaves out the saturated model's likelihood
            likelihood = family.distribution.log_likelihood(outcomes, modes.means, self.deviance)
            found = found._replace(value=found.value - self.deviance - 2 * likelihood)
        factor = criterion.factor_at(modes.factor.root, *modes[1:3], basis, offset)
        self.adopt(found._replace(point=theta), factor, self.shift)
        self.modes = modes.factor.effects_of(random.levels, modes.factor.solution[1])
        if np.square(self.basis_root.T @ basis).sum(axis=0).max() > _SEPARATED_FROM**2:
            warn(
                "Some fitted means are at the end of their range, so a coefficient has no finite "
                "estimate. Drop or merge the predictor whose standard error is huge."
            )
        rule = f"Adaptive Gauss-Hermite Quadrature, nAGQ = {self.points}"
        rule = "Laplace Approximation" if self.points == 1 else rule
        self.title = f"Generalized linear mixed model fit by maximum likelihood ({rule})"

    case_weights = property(lambda self: self.outcomes.weights)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        root = self.basis_root
        is_small = self.frame.count < _HESSIAN_ROWS and self.parameter_count < _HESSIAN_PARAMETERS
        if self.points and is_small and not any(map(self.is_singular, self.random.terms)):
            point = np.concatenate([self.found.point, self.shift])
            root = self.laplace.covariance_root(point, self.factor, self._modes.steps)
        return Uncertainty(self.plain.root @ root, self.plain.stable_root @ root, 1.0, math.inf)

    def wald_layout(self, test: str) -> tuple[str, tuple[str, ...]]:
        return "Wald chisquare tests", ("Chisq", "Df")

    residual_array: Any = GeneralizedModel.residual_array
    weighted_residuals = property(lambda self: self.residual_array("pearson"))

    def responses_about(self, eta: Floats) -> Floats:
        means, trials = self.family.linkinv(eta.ravel()), self.outcomes.all_weights
        if self.family.family == "poisson":
            return np.reshape(rpois(eta.size, means), eta.shape) * 1.0
        if not are_whole(trials):
            raise PolyformulaError("Simulation needs a whole number of trials.")
        successes = np.reshape(rbinom(eta.size, np.rint(trials), means), eta.shape)
        return successes / np.maximum(trials, 1)

    def deviance_function(self, place: int, is_held: bool) -> tuple[Callable[[Floats], float], int]:
        if not self.points:
            raise PolyformulaError('A fit with nAGQ=0 has no profile. Use method="Wald".')
        # Turned so that only the first move changes the coefficient.
        own: Any = self.root[self.kept[place : place + 1]].T
        turn, length = np.linalg.qr(own, mode="complete")
        axes, count = self.basis_root @ turn * np.sign(length.sum()), len(self.found.point)

        def deviance(values: Floats) -> float:
            shift = self.shift + axes @ values[count:]
            return self.laplace(np.concatenate([theta_of(self, values, 1), shift]))

        return deviance, self.rank
