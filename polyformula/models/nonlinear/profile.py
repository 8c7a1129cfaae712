"""Confidence intervals from the profile t statistic (Bates and Watts 1988, section 6.1).

A bound is where the sum of squares, with that parameter held and the others fitted again, has risen
by t squared times the residual variance. R interpolates between a few such fits; here it is solved.
"""

import math
from dataclasses import replace

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.models.nonlinear.search import CurveProblem, search
from polyformula.values.kinds import Floats

_MAX_STEPS = 12


class _Lost(Exception):
    """The other parameters could not be fitted."""


def profile_bound(
    problem: CurveProblem, estimates: Floats, place: int, reach: float, rss: float, rise: float
) -> float:
    """Where the sum of squares is `rss + rise`, which is near `reach` from the estimate; or NaN."""
    from scipy.optimize import brentq

    # At this goal the sum of squares is right to ten digits.
    problem = replace(problem, goal=1e-5, starts_near=True)
    free = np.delete(np.arange(len(estimates)), place)
    lower, upper = problem.parameters.lower[place], problem.parameters.upper[place]
    known = {estimates[place]: (estimates, -1.0)}

    def excess(value: float) -> float:
        if value not in known:
            near, *others = sorted(known, key=lambda other: abs(other - value))
            start = known[near][0].copy()
            if others and (value - near) * (value - others[0]) < 0:
                start += (known[others[0]][0] - start) * (value - near) / (others[0] - near)
            start[place] = value
            point = search(problem, start, free)
            if not problem.has_converged(point):
                raise _Lost
            if point.rss < rss - 1e-3 * rise:
                raise PolyformulaError(
                    "Profiling found a better fit, so the model is at a local minimum. Refit with "
                    f"`start` near {point.values.tolist()}."
                )
            miss = math.sqrt(max(point.rss - rss, 0) / rise) - 1
            known[value] = point.values, miss if abs(miss) > 1e-8 else 0.0  # brentq stops at 0
        return known[value][1]

    inner, step = estimates[place], 0.55 * reach
    for _ in range(_MAX_STEPS):
        outer = min(max(inner + step, lower), upper)
        try:
            if excess(outer) >= 0:
                return brentq(excess, inner, outer, xtol=1e-7 * abs(reach))
        except _Lost:
            step /= 3
        else:
            inner, step = outer, 1.5 * step
    return math.nan
