"""Fisher scoring, or iteratively reweighted least squares, with R's steps and stopping rule.

R prints standard errors from the weights of its last step, and not from those at the estimates, so
only the same sequence of steps gives the same print.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Positive, Steps
from polyformula.models.families.family import Family
from polyformula.models.families.outcomes import Outcomes
from polyformula.models.specification import control_of
from polyformula.solver.compress import compress
from polyformula.solver.factorisation import Factorisation, factorise, factorise_columns
from polyformula.solver.rows import Rows, inner, multiply
from polyformula.values.kinds import Floats

# R's, for glm. lm's would drop the columns of rows whose weights are on their way to zero.
RANK_TOLERANCE = 1e-11
_MAX_HALVINGS = 60


@r_function("glm.control", package="stats")
def glm_control(epsilon: Positive = 1e-8, maxit: Steps = 25, trace: bool = False) -> dict[str, Any]:
    """When `glm` stops: at a relative change in deviance of `epsilon`, or after `maxit` steps."""
    if trace:
        raise PolyformulaError("The steps are not traced. The fit's `.iter` has their number.")
    return {"epsilon": epsilon, "maxit": int(maxit), "trace": trace}


def read_control(settings: Mapping[str, Any]) -> dict[str, Any]:
    direct = {name: settings[name] for name in ("epsilon", "maxit", "trace") if name in settings}
    return glm_control(**control_of(settings) | direct)


class Iterate(NamedTuple):
    stable: Floats | None  # the coefficients of W; None at a start that is given as means
    eta: Floats
    means: Floats
    deviance: float  # NaN where the family does not allow these means


class LastStep(NamedTuple):
    point: Iterate
    qr: Factorisation  # of the last step, as are the weights and the working response
    weights: Floats
    target: Floats
    iterations: int
    converged: bool
    was_halved: bool  # the last step, to keep the means possible


@dataclass(frozen=True, eq=False)
class ScoringProblem:
    rows: Rows
    family: Family
    outcomes: Outcomes
    total_deviance: float  # about the mean
    offset: Floats | None
    control: Mapping[str, Any]
    basis: Floats | None = None  # if given, the model has only the columns W @ basis

    def of_family(self, family: Family) -> "ScoringProblem":
        total = family.distribution.deviance(self.outcomes, np.float64(self.outcomes.mean))
        total = max(total, 0.0) if math.isfinite(total) else 0.0
        return replace(self, family=family, total_deviance=total)

    def at(self, stable: Floats | None, eta: Floats | None = None) -> Iterate:
        """The fit with these coefficients, or else with this linear predictor."""
        if eta is None:
            eta = multiply(self.rows, stable)  # type: ignore[arg-type]
            if self.offset is not None:
                eta += self.offset
        family = self.family
        means = family.linkinv(eta)
        deviance = math.nan
        if family.allows(eta, means):
            deviance = family.distribution.deviance(self.outcomes, means)
        return Iterate(stable, eta, means, deviance)

    def linearised(self, eta: Floats, means: Floats) -> tuple[Floats, Floats]:
        """The working weights and the working response."""
        slopes = self.family.mu_eta(eta)
        weights = self.outcomes.weighted(slopes * slopes / self.family.variance(means))
        return weights, eta + (self.outcomes.values - means) / slopes

    def regress(self, eta: Floats, weights: Floats | None) -> tuple[Factorisation, Floats]:
        """The coefficients whose linear predictor is nearest to `eta`."""
        target = eta if self.offset is None else eta - self.offset
        if self.basis is None:
            qr = factorise(self.rows, target, weights, RANK_TOLERANCE)
            return qr, qr.whitener.dot(qr.effects)
        whole = compress(self.rows, target, weights, RANK_TOLERANCE)
        qr = factorise_columns((whole.columns @ self.basis).T, whole.response, RANK_TOLERANCE)
        return qr, self.basis @ qr.whitener.dot(qr.effects)

    def has_converged(self, before: float, after: float) -> bool:
        # R adds 0.1 whatever the units, and so stops at once on a response that is very small.
        floor = min(0.1, 1000 * self.total_deviance) or 0.1
        return abs(after - before) < self.control["epsilon"] * (abs(after) + floor)


def fisher_scoring(problem: ScoringProblem, start: Iterate | None = None) -> LastStep:
    """Fit from this point, or else from R's own start."""
    point = start or _usual_start(problem)
    if not math.isfinite(point.deviance):
        raise _no_fit("`start` gives means that the family does not allow")
    for iterations in range(1, problem.control["maxit"] + 1):  # noqa: B007
        weights, target = problem.linearised(point.eta, point.means)
        if not math.isfinite(inner(weights, target)):
            raise _no_fit("The fit diverged")
        qr, stable = problem.regress(target, weights)
        before, point = point, problem.at(stable)
        was_halved = not math.isfinite(point.deviance)
        if was_halved:
            point = _halved(problem, point, before)
        converged = problem.has_converged(before.deviance, point.deviance)
        if converged:
            break
    return LastStep(point, qr, weights, target, iterations, converged, was_halved)


def _usual_start(problem: ScoringProblem) -> Iterate:
    eta = problem.family.linkfun(problem.outcomes.start)
    point = problem.at(None, eta)
    return point if math.isfinite(point.deviance + eta.sum()) else _level(problem)


def _level(problem: ScoringProblem) -> Iterate:
    """The fit nearest to a constant mean: a way on where R asks for starting values."""
    outcomes = problem.outcomes
    eta = problem.family.linkfun(np.full(problem.rows.count, outcomes.mean))
    if math.isfinite(eta[0]):
        point = problem.at(problem.regress(eta, outcomes.weights)[1])
        if math.isfinite(point.deviance):
            return point
    raise _no_fit("No coefficients were found whose means the family and link allow")


def _halved(problem: ScoringProblem, point: Iterate, before: Iterate) -> Iterate:
    """Go back by halves towards the last fit, until the means are possible."""
    anchor: Any = _level(problem).stable if before.stable is None else before.stable
    for _ in range(_MAX_HALVINGS):
        point = problem.at((point.stable + anchor) / 2)
        if math.isfinite(point.deviance):
            return point
    raise _no_fit("The fit left the range that the family and link allow")


def _no_fit(cause: str) -> PolyformulaError:
    return PolyformulaError(f"{cause}. Try other values in `start=`, or another link.")
