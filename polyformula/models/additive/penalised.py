"""A cubic smoothing spline on arrays, in the basis of B-splines (Green and Silverman 1994).

R searches for the smoothing parameter to a loose tolerance, and reports the last fit that it tried.
To give its digits, the search here takes the same steps: Brent's, from the same interval.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline
from scipy.linalg import lapack

from polyformula.errors import RError
from polyformula.solver.rows import Floats

_GOLDEN = (3 - math.sqrt(5)) / 2
_THIRD = 0.333  # as R has it in the integral of the penalty


def knot_count(distinct: int) -> int:
    """R's rule: all of up to 49 values, and slowly more after that."""
    if distinct < 50 or distinct >= 3200:
        return distinct if distinct < 50 else int(200 + (distinct - 3200) ** 0.2)
    ends = np.log([50, 100, 140, 200]) / math.log(2)
    return int(2 ** np.interp(distinct, [50, 200, 800, 3200], ends) - 1e-12)


class Factored(NamedTuple):
    lam: float
    factor: Floats  # Cholesky's, as four bands


class SplineSmoother:
    """For distinct, rising x. The curve is a straight line beyond them."""

    def __init__(self, x: Floats, count: int):
        self.low, self.range = x[0], x[-1] - x[0]
        unit = (x - self.low) / self.range
        inner = unit[np.arange(count) * (len(x) - 1) // (count - 1)]
        self.knots = np.concatenate([[0, 0, 0], inner, [1, 1, 1]])
        self.basis = sparse.csr_array(BSpline.design_matrix(unit, self.knots, 3))
        # Second derivatives are straight lines between the knots.
        bends = sparse.eye_array(count + 2)
        for degree in (3, 2):
            size = count + degree - 2
            widths = self.knots[4 : 4 + size] - self.knots[4 - degree : 4 - degree + size]
            steps = [-degree / widths, degree / widths]
            bends = sparse.diags_array(steps, offsets=[0, 1], shape=(size, size + 1)) @ bends
        bends = sparse.csr_array(bends)
        left, rise, gaps = bends[:-1], bends[1:] - bends[:-1], sparse.diags_array(np.diff(inner))
        mixed = left.T @ gaps @ rise / 2
        squares = left.T @ gaps @ left + mixed + mixed.T + _THIRD * rise.T @ gaps @ rise
        self.penalty = _bands(squares)

    def weigh(self, weights: Floats) -> None:
        self.weighted = sparse.csr_array(self.basis.T * weights)
        self.gram = _bands(self.weighted @ self.basis)
        self.ratio = float(self.gram[0, 2:-3].sum() / self.penalty[0, 2:-3].sum())

    def lambda_at(self, spar: float) -> float:
        return self.ratio * 256 ** (3 * spar - 1)

    def factored(self, lam: float) -> Factored:
        factor, failed = lapack.dpbtrf(self.gram + lam * self.penalty, lower=1)
        if failed:
            raise RError("The spline cannot be solved with this much or this little smoothing.")
        return Factored(lam, factor)

    def coefficients(self, system: Factored, y: Floats) -> Floats:
        return lapack.dpbtrs(system.factor, self.weighted @ y, lower=1)[0]

    def df(self, system: Factored) -> float:
        products = _inverse_bands(system.factor) * self.gram
        return float(2 * products.sum() - products[0].sum())

    def variances(self, system: Factored) -> Any:
        """At each x. Times its weight, that is its leverage."""
        bands, first = _inverse_bands(system.factor), self.basis.indices[::4]
        values = self.basis.data.reshape(-1, 4).T
        return sum(
            (1 + (i < j)) * values[i] * values[j] * bands[j - i, first + i]
            for i in range(4)
            for j in range(i, 4)
        )

    def values(self, coefficients: Floats, x: Floats, derivative: int = 0) -> Floats:
        curve, unit = BSpline(self.knots, coefficients, 3), (x - self.low) / self.range
        inside = np.clip(unit, 0, 1)
        found = curve(inside, derivative)
        if derivative == 0:
            return found + curve(inside, 1) * (unit - inside)
        return found * ((unit == inside) | (derivative == 1)) / self.range**derivative


def _bands(matrix: sparse.sparray) -> Floats:
    return np.array([np.append(matrix.diagonal(k), np.zeros(k)) for k in range(4)])


def _inverse_bands(factor: Floats) -> Floats:
    """The same four bands of the inverse, from the last row up (Hutchinson and de Hoog 1985)."""
    rows = []
    aa = ab = ac = bb = bc = cc = 0.0  # the inverse among the three rows below
    ratios = np.vstack([factor[0] ** -2, -factor[1:] / factor[0]]).T
    for own, a, b, c in ratios[::-1].tolist():
        one = a * aa + b * ab + c * ac
        two = a * ab + b * bb + c * bc
        three = a * ac + b * bc + c * cc
        own += a * one + b * two + c * three
        rows.append((own, one, two, three))
        aa, ab, ac, bb, bc, cc = own, one, two, aa, ab, bb
    return np.array(rows[::-1]).T


class Minimum(NamedTuple):
    best: float
    last: float
    value: float
    steps: int


def brent_minimum(criterion: Callable[[float], float], low: float, high: float) -> Minimum:
    """Brent's search. SciPy's takes another least step, which shows in the digits of lambda."""
    a, b = low, high
    u = x = w = v = a + _GOLDEN * (b - a)
    fx = fw = fv = criterion(x)
    step = earlier = 0.0
    for steps in range(1, 502):  # noqa: B007
        middle, near = (a + b) / 2, 2e-8 * abs(x) + 1e-4 / 3
        if abs(x - middle) <= 2 * near - (b - a) / 2:
            break
        r, q = (x - w) * (fx - fv), (x - v) * (fx - fw)
        jump = ((x - w) * r - (x - v) * q) / (2 * (q - r)) if q != r else math.nan
        if near < abs(earlier) > 2 * abs(jump) and a < x + jump < b:
            is_at_end = min(x + jump - a, b - x - jump) < 2 * near
            earlier, step = step, math.copysign(near, middle - x) if is_at_end else jump
        else:
            earlier = (a if x >= middle else b) - x
            step = _GOLDEN * earlier
        u = x + math.copysign(max(abs(step), near), step)
        fu = criterion(u)
        if fu <= fx:
            a, b = (x, b) if u >= x else (a, x)
            v, fv, w, fw, x, fx = w, fw, x, fx, u, fu
        else:
            a, b = (u, b) if u < x else (a, u)
            if fu <= fw or w == x:
                v, fv, w, fw = w, fw, u, fu
            elif fu <= fv or v in (x, w):
                v, fv = u, fu
    return Minimum(x, u, fx, steps)
