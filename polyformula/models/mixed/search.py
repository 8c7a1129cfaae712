"""The search for a criterion's least value, and the check that it was found."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import nlopt
import numpy as np

from polyformula.solver.rows import Floats

Objective: TypeAlias = Callable[[Floats], float]
MAX_EVALUATIONS = 100_000
NEGLIGIBLE = 5e-5  # a fall in deviance that is not worth leaving R's digits for
IMPOSSIBLE = 1e30  # BOBYQA cannot interpolate an infinity


class Optimum(NamedTuple):
    value: float
    point: Floats
    is_converged: bool = True


def bobyqa(
    objective: Objective,
    start: Floats,
    steps: Floats | None = None,
    tolerance: float = 1e-6,
    lower: Any = -math.inf,
    upper: Any = math.inf,
    limit: int = MAX_EVALUATIONS,
) -> Optimum:
    """Powell's method, down to `tolerance` of the first `steps`; without those, as in lme4."""
    best, calls = Optimum(math.inf, start), 0

    def tracked(point: Floats, gradient: Floats | None = None) -> float:
        nonlocal best, calls
        calls += 1
        if (value := _value(objective, point)) < best.value:
            best = Optimum(value, point.copy())
        return value

    if not len(start):
        return Optimum(tracked(start), start)
    search = nlopt.opt(nlopt.LN_BOBYQA, len(start))
    search.set_min_objective(tracked)
    search.set_lower_bounds(lower)
    search.set_upper_bounds(upper)
    search.set_maxeval(limit)
    if steps is None:
        search.set_xtol_rel(1e-4)
        search.set_xtol_abs(1e-8)
        search.set_ftol_abs(1e-8)
    else:
        search.set_initial_step(steps)
        search.set_xtol_abs(steps * tolerance)
    with suppress(nlopt.RoundoffLimited):
        search.optimize(start)
    return best._replace(is_converged=calls < limit and best.value < IMPOSSIBLE)


def quasi_newton(objective: Objective, start: Floats, scales: Floats, limit: int) -> Optimum:
    """With gradients by differences."""
    from scipy.optimize import minimize

    steps, settings = scales / 10, {"ftol": 1e-8, "eps": 1e-5, "maxiter": limit // len(start)}
    end = minimize(
        lambda x: _value(objective, start + x * steps), 0 * start, method="SLSQP", options=settings
    )
    return Optimum(end.fun, start + end.x * steps, end.success)


def _value(objective: Objective, point: Floats) -> float:
    try:
        value = float(objective(point))
    except np.linalg.LinAlgError:
        return IMPOSSIBLE
    return value if value < IMPOSSIBLE else IMPOSSIBLE


def derivatives(function: Callable[[Floats], Any], point: Floats, steps: Floats) -> tuple[Any, Any]:
    """The gradient and the Hessian by central differences. The values may be arrays."""
    moves, middle = np.diag(steps), np.asarray(function(point))
    ups, downs = (np.array([function(point + sign * x) for x in moves]) for sign in (1, -1))
    bends = ups + downs - 2 * middle
    hessian = np.zeros((len(point), *bends.shape))
    hessian[np.diag_indices(len(point))] = bends
    for i, j in combinations(range(len(point)), 2):
        both = function(point + moves[i] + moves[j]) + function(point - moves[i] - moves[j])
        hessian[i, j] = hessian[j, i] = (both - 2 * middle - bends[i] - bends[j]) / 2
    return ((ups - downs).T / (2 * steps)).T, (hessian.T / np.outer(steps, steps)).T


def extrapolated(function: Callable[[Floats], Any], point: Floats, steps: Floats) -> list[Any]:
    """As `derivatives`, with Richardson's correction."""
    wide, narrow = derivatives(function, point, steps), derivatives(function, point, steps / 2)
    return [(4 * near - far) / 3 for far, near in zip(wide, narrow)]


def is_least(objective: Objective, point: Floats, scales: Floats) -> bool:
    """Whether the criterion bends up all round, and Newton's step would gain nothing."""
    try:
        gradient, hessian = derivatives(objective, point, 1e-3 * scales)
        step = np.linalg.solve(np.linalg.cholesky(hessian), gradient)
    except np.linalg.LinAlgError:
        return False
    return bool(step @ step / 2 < NEGLIGIBLE / 2)


def search_until_settled(
    objective: Objective,
    start: Floats,
    scales: Callable[[Floats], Floats],
    limit: int = MAX_EVALUATIONS,
    tolerance: float = 1e-6,
) -> Optimum:
    """Search with no bounds, and again from the answer, until that gains nothing."""
    found = Optimum(math.inf, start)
    for _ in range(8):
        before, steps = found.value, scales(found.point) / 4
        found = bobyqa(objective, found.point, steps, tolerance, limit=limit)
        if not found.is_converged or before - found.value < NEGLIGIBLE / 10:
            return found
        if is_least(objective, found.point, scales(found.point)):
            return found
    return found._replace(is_converged=False)
