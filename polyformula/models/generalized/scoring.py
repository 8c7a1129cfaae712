"""Fisher scoring, or iteratively reweighted least squares, with R's steps and stopping rule.

R prints standard errors from the weights of its last step, and not from those at the estimates, so
only the same sequence of steps gives the same print.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.generalized.outcomes import Outcomes
from polyformula.solver.compress import compress
from polyformula.solver.factorisation import Factorisation, factorise, factorise_columns
from polyformula.solver.rows import Rows, multiply
from polyformula.values.kinds import Floats

# R's, for glm. lm's would drop the columns of rows whose weights are on their way to zero.
RANK_TOLERANCE = 1e-11
_MAX_HALVINGS = 60


@r_function("glm.control")
def glm_control(epsilon: float = 1e-8, maxit: int = 25) -> dict[str, Any]:
    """When `glm` stops: once the deviance changes by a share of `epsilon`, or after `maxit` steps.

    >>> glm("am ~ wt", binomial, dataset("mtcars"), control=glm_control(epsilon=0.01)).iter
    4
    """
    if not (isinstance(epsilon, Real) and epsilon > 0):
        raise PolyformulaError(f"`epsilon` must be a number above 0, not {epsilon!r}.")
    if not (isinstance(maxit, Real) and 1 <= maxit < math.inf):
        raise PolyformulaError(f"`maxit` must be a number from 1 up, not {maxit!r}.")
    return {"epsilon": epsilon, "maxit": int(maxit)}


def read_control(settings: Mapping[str, Any]) -> dict[str, Any]:
    control = settings.get("control", {})
    if not isinstance(control, Mapping):
        raise PolyformulaError('`control` must be a dict, such as {"maxit": 50}.')
    direct = {name: settings[name] for name in ("epsilon", "maxit") if name in settings}
    return glm_control(**{**control, **direct})


class Point(NamedTuple):
    working: Floats | None  # the coefficients of W; None at a start that is given as means
    eta: Floats
    means: Floats
    deviance: float  # NaN where the family does not allow these means


class Scored(NamedTuple):
    point: Point
    factors: Factorisation  # of the last step, as are the weights
    weights: Floats
    iterations: int
    converged: bool
    was_halved: bool  # the last step, to keep the means possible


@dataclass(frozen=True, eq=False)
class Problem:
    rows: Rows
    outcomes: Outcomes
    offset: Floats | None
    control: Mapping[str, Any]
    basis: Floats | None = None  # if given, the model has only the columns W @ basis

    def at(self, working: Floats | None, eta: Floats | None = None) -> Point:
        """The fit with these coefficients, or else with this linear predictor."""
        if eta is None:
            eta = multiply(self.rows, working)  # type: ignore[arg-type]
            if self.offset is not None:
                eta += self.offset
        family = self.outcomes.family
        means = family.linkinv(eta)
        deviance = self.outcomes.deviance(means) if family.allows(eta, means) else math.nan
        return Point(working, eta, means, deviance)

    def regress(self, eta: Floats, weights: Floats | None) -> tuple[Factorisation, Floats]:
        """The coefficients whose linear predictor is nearest to `eta`."""
        target = eta if self.offset is None else eta - self.offset
        if self.basis is None:
            factors = factorise(self.rows, target, weights, RANK_TOLERANCE)
            return factors, factors.whitener.dot(factors.effects)
        whole = compress(self.rows, target, weights, RANK_TOLERANCE)
        factors = factorise_columns((whole.columns @ self.basis).T, whole.response, RANK_TOLERANCE)
        return factors, self.basis @ factors.whitener.dot(factors.effects)

    def has_converged(self, before: float, after: float) -> bool:
        # R adds 0.1 whatever the units, and so stops at once on a response that is very small.
        floor = min(0.1, 1000 * self.outcomes.total_deviance) or 0.1
        return abs(after - before) < self.control["epsilon"] * (abs(after) + floor)


def score(problem: Problem, start: Point | None = None) -> Scored:
    """Fit from this point, or else from R's own start."""
    outcomes, family = problem.outcomes, problem.outcomes.family
    with np.errstate(all="ignore"):
        point = start or _usual_start(problem)
        if not math.isfinite(point.deviance):
            raise _no_fit("`start` gives means that the family does not allow")
        for iterations in range(1, problem.control["maxit"] + 1):  # noqa: B007
            slopes = family.mu_eta(point.eta)
            weights = outcomes.weighted(slopes * slopes / family.variance(point.means))
            target = point.eta + (outcomes.values - point.means) / slopes
            if not math.isfinite(weights.dot(target)):
                raise _no_fit("The fit diverged")
            factors, working = problem.regress(target, weights)
            before, point = point, problem.at(working)
            was_halved = not math.isfinite(point.deviance)
            if was_halved:
                point = _halved(problem, point, before)
            converged = problem.has_converged(before.deviance, point.deviance)
            if converged:
                break
    return Scored(point, factors, weights, iterations, converged, was_halved)


def _usual_start(problem: Problem) -> Point:
    eta = problem.outcomes.family.linkfun(problem.outcomes.starting_means())
    point = problem.at(None, eta)
    return point if math.isfinite(point.deviance + eta.sum()) else _level(problem)


def _level(problem: Problem) -> Point:
    """The fit nearest to a constant mean: a way on where R asks for starting values."""
    outcomes = problem.outcomes
    eta = outcomes.family.linkfun(np.full(problem.rows.count, outcomes.mean))
    if math.isfinite(eta[0]):
        point = problem.at(problem.regress(eta, outcomes.weights)[1])
        if math.isfinite(point.deviance):
            return point
    raise _no_fit("No coefficients were found whose means the family and link allow")


def _halved(problem: Problem, point: Point, before: Point) -> Point:
    """Go back by halves towards the last fit, until the means are possible."""
    anchor: Any = _level(problem).working if before.working is None else before.working
    for _ in range(_MAX_HALVINGS):
        point = problem.at((point.working + anchor) / 2)
        if math.isfinite(point.deviance):
            return point
    raise _no_fit("The fit left the range that the family and link allow")


def _no_fit(cause: str) -> PolyformulaError:
    return PolyformulaError(f"{cause}. Try other values in `start=`, or another link.")
