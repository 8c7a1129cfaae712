"""Find the least-squares parameters where R's search fails, and prove that they were found.

SciPy's searches stop for many reasons, so each answer is judged afresh by Bates and Watts's
relative offset, as in R: the part of the residuals that a further step could remove, over the part
that it could not. If one search fails that test, another with differently shaped steps is tried.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from polyformula.errors import departs_from_r
from polyformula.models.nonlinear.curve import Curve, magnitudes
from polyformula.models.nonlinear.gauss_newton import Control
from polyformula.models.nonlinear.parameters import Parameters
from polyformula.solver.factorisation import Factorisation, factorise_columns
from polyformula.solver.rows import inner
from polyformula.values.kinds import Floats, Integers

RANK_TOLERANCE = 1e-8  # well above the error of central differences
_FAR = 1e100  # the residual where the curve is undefined, from which a search backs away
_MAX_POLISHING_STEPS = 30


class Candidate(NamedTuple):
    values: Floats  # of all the parameters
    rss: float
    qr: Factorisation  # of the gradient by the `moving` parameters
    moving: Integers  # the free parameters that no bound holds back
    offset: float
    iterations: int = 0

    @property
    def step(self) -> Floats:
        """Gauss and Newton's, in the `moving` parameters."""
        return self.qr.whitener.dot(self.qr.effects)

    @property
    def is_singular(self) -> bool:
        return self.qr.rank < len(self.moving)


@dataclass(frozen=True, eq=False)
class CurveProblem:
    curve: Curve
    parameters: Parameters
    response: Floats
    roots: Floats | None  # of the weights
    control: Control
    goal: float = 1e-8  # the relative offset at which to stop gaining digits
    starts_near: bool = False  # so near that Gauss-Newton steps alone are worth a try

    @cached_property
    def _floor(self) -> float:
        """With data that lie on the curve the residuals are rounding, and so is any step."""
        size = self.response if self.roots is None else self.response * self.roots
        given = (len(size) - len(self.parameters.start)) * self.control["scaleOffset"] ** 2
        return max(1e-16 * inner(size, size) + 1e-300, given)

    def trace(self, values: Floats) -> list[Any]:
        return self.curve.trace(values, [each.value for each in self.curve.inputs])

    def fitted(self, values: Floats) -> Floats:
        return self.trace(values)[-1]

    def misfits(self, trace: list[Any]) -> Floats:
        """Weighted, and with the sign whose derivative is `gradient`."""
        misfits = trace[-1] - self.response
        if self.roots is not None:
            misfits *= self.roots
        return misfits if inner(misfits, misfits) < _FAR**2 else np.full(len(misfits), _FAR)

    def gradient(self, trace: list[Any]) -> Floats:
        gradient = self.curve.gradient(trace, len(self.response), undefined=0.0)
        if self.roots is not None:
            gradient *= self.roots
        return gradient

    def judge(self, values: Floats, free: Integers) -> Candidate:
        trace = self.trace(values)
        misfits, gradient = self.misfits(trace), self.gradient(trace)
        edge = np.where(gradient.dot(misfits) > 0, self.parameters.lower, self.parameters.upper)
        rss, moving = inner(misfits, misfits), free[values[free] != edge[free]]
        qr = factorise_columns(gradient[moving], -misfits, RANK_TOLERANCE)
        removable = float(qr.effects.dot(qr.effects))
        offset = math.sqrt(removable / max(rss - removable, self._floor))
        return Candidate(values, rss, qr, moving, offset if rss < _FAR**2 else math.inf)

    def has_converged(self, point: Candidate) -> bool:
        if point.is_singular or not point.offset <= self.control["tol"]:
            return False
        # Where the curve has gone flat in a parameter, the offset is small but the step is vast.
        sizes = np.maximum(np.abs(point.values), magnitudes(self.parameters.start))[point.moving]
        return bool((np.abs(point.step) <= sizes).all())


def search(problem: CurveProblem, start: Floats, free: Integers) -> Candidate:
    """The first point that has converged or, if none does, the one that fits best."""
    failed = []
    for values, iterations in _attempts(problem, start, free):
        point = _polished(problem, problem.judge(values, free), free, iterations)
        if problem.has_converged(point):
            return point
        failed.append(point)
    return min(failed, key=lambda point: point.rss)


def refined(problem: CurveProblem, values: Floats, may_move: bool) -> Candidate | None:
    """Where R stopped, or further if that lacks six digits. None if it is no minimum after all."""
    stop = problem.judge(values, np.arange(len(values)))
    best = _polished(problem, stop, stop.moving, 0)
    if stop.is_singular or not problem.has_converged(best):
        return None
    first, last = ([x.values, np.linalg.norm(x.qr.root, axis=1)] for x in (stop, best))
    if not may_move or np.allclose(first, last, 9e-7, 0):
        return stop
    departs_from_r("R stops sooner, so the sixth digit of an estimate may differ.")
    return best


def _attempts(problem: CurveProblem, start: Floats, free: Integers) -> Iterator[tuple[Floats, int]]:
    from scipy.optimize import least_squares

    def whole(part: Floats) -> Floats:
        values = start.copy()
        values[free] = part
        return values

    if problem.starts_near or not len(free):
        yield start, 0
    limit, sizes = int(problem.control["maxiter"]), magnitudes(start[free])
    bounds = problem.parameters.lower[free], problem.parameters.upper[free]
    options: Any = {"ftol": 1e-14, "xtol": 1e-14, "gtol": None}
    options["max_nfev"] = limit if limit < 50 else max(limit, 1000)
    for scales in (sizes, 1.0, "jac") if len(free) else ():
        found = least_squares(
            lambda part: problem.misfits(problem.trace(whole(part))),
            start[free],
            lambda part: problem.gradient(problem.trace(whole(part)))[free].T,
            bounds,
            x_scale=scales,
            **options,
        )
        part = found.x
        for bound in bounds:  # which this search nears but never meets
            part = np.where(np.abs(part - bound) < 1e-8 * np.maximum(sizes, abs(part)), bound, part)
        yield whole(part), found.njev


def _polished(
    problem: CurveProblem, point: Candidate, free: Integers, iterations: int
) -> Candidate:
    """Gauss-Newton steps, which gain digits after the sum of squares has stopped falling."""
    bounds, share = (problem.parameters.lower, problem.parameters.upper), 1.0
    for _ in range(min(_MAX_POLISHING_STEPS, int(problem.control["maxiter"]))):
        if point.offset < min(problem.goal, problem.control["tol"]) or share < 0.1:
            break
        values = point.values.copy()
        values[point.moving] += share * point.step
        trial = problem.judge(values.clip(*bounds), free)
        if trial.offset < point.offset and trial.rss <= point.rss * (1 + 1e-8):
            point, iterations = trial, iterations + 1
        else:
            share /= 2
    return point._replace(iterations=iterations)
