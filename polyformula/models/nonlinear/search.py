"""Find the least-squares parameters, and prove that they were found.

SciPy's searches stop for many reasons, so each answer is judged afresh by Bates and Watts's
relative offset, as in R: the part of the residuals that a further step could remove, over the part
that it could not. If one search fails that test, another with differently shaped steps is tried.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from polyformula.calls.function import r_function
from polyformula.models.arguments import FromZero, Positive, Steps
from polyformula.models.nonlinear.curve import Curve, magnitudes
from polyformula.models.nonlinear.parameters import Parameters
from polyformula.solver.factorisation import Factorisation, factorise_columns
from polyformula.solver.rows import inner
from polyformula.values.kinds import Floats, Integers

RANK_TOLERANCE = 1e-8  # well above the error of central differences
_FAR = 1e100  # the residual where the curve is undefined, from which a search backs away
_MAX_POLISHING_STEPS = 30


@r_function("nls.control", package="stats")
def nls_control(
    maxiter: Steps = 1000,
    tol: Positive = 1e-5,
    minFactor: FromZero = 1 / 1024,
    printEval: bool = False,
    warnOnly: bool = False,
    scaleOffset: FromZero = 0,
    nDcentral: bool = False,
) -> dict[str, Any]:
    """How long each of `nls`'s searches may run, and the relative offset that counts as converged.

    The search goes on past `tol` for as long as it gains digits. With `warnOnly`, a fit that has
    not converged is a warning. The rest tune R's own search, and this one has no need of them.
    """
    return locals() | {"maxiter": int(maxiter)}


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
    control: Mapping[str, Any]
    goal: float = 1e-8  # the relative offset at which to stop gaining digits
    starts_near: bool = False  # so near that Gauss-Newton steps alone are worth a try

    @cached_property
    def _floor(self) -> float:
        """With data that lie on the curve the residuals are rounding, and so is any step."""
        size = self.response if self.roots is None else self.response * self.roots
        return 1e-16 * inner(size, size) + 1e-300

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
        qr = factorise_columns(_rows(gradient, moving), -misfits, RANK_TOLERANCE)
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


def _attempts(problem: CurveProblem, start: Floats, free: Integers) -> Iterator[tuple[Floats, int]]:
    from scipy.optimize import least_squares, leastsq

    # A search asks for the gradient where it last asked for the misfits.
    @lru_cache(maxsize=1)
    def traced(part: bytes) -> list[Any]:
        return problem.trace(whole(np.frombuffer(part)))

    def whole(part: Floats) -> Floats:
        values = start.copy()
        values[free] = part
        return values

    def misfits(part: Floats) -> Floats:
        return problem.misfits(traced(part.tobytes()))

    def gradient(part: Floats) -> Floats:
        return _rows(problem.gradient(traced(part.tobytes())), free)

    if problem.starts_near or not len(free):
        yield start, 0
    if not len(free):
        return
    first, limit = start[free], problem.control["maxiter"]
    lower, upper = problem.parameters.lower[free], problem.parameters.upper[free]
    # MINPACK's Levenberg-Marquardt is the quickest, and serves if it ends within the bounds. It is
    # tried with bold first steps, then with cautious ones.
    for factor in (100, 1):
        options: Any = {"ftol": max(problem.goal**2, 1e-14), "xtol": 1e-12, "maxfev": limit}
        part, _, report, *_ = leastsq(
            misfits,
            first,
            Dfun=gradient,
            full_output=True,
            col_deriv=True,
            factor=factor,
            **options,
        )
        if ((lower <= part) & (part <= upper)).all():
            yield whole(part), report["njev"]
    sizes = magnitudes(first)
    for scales in (sizes, 1.0, "jac"):
        options = {"x_scale": scales, "ftol": 1e-14, "xtol": 1e-14, "gtol": None, "max_nfev": limit}
        found = least_squares(misfits, first, lambda x: gradient(x).T, (lower, upper), **options)
        part = found.x
        for bound in (lower, upper):  # which this search nears but never meets
            part = np.where(np.abs(part - bound) < 1e-8 * np.maximum(sizes, abs(part)), bound, part)
        yield whole(part), found.njev


def _rows(gradient: Floats, places: Integers) -> Floats:
    return gradient if len(places) == len(gradient) else gradient[places]


def _polished(
    problem: CurveProblem, point: Candidate, free: Integers, iterations: int
) -> Candidate:
    """Gauss-Newton steps, which gain digits after the sum of squares has stopped falling."""
    bounds, share = (problem.parameters.lower, problem.parameters.upper), 1.0
    for _ in range(min(_MAX_POLISHING_STEPS, problem.control["maxiter"])):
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
