"""Confidence intervals from the profile likelihood (Venables and Ripley 2002, section 7.3).

One coefficient is held at each point of a grid while the others are fitted again. The bounds are
where the signed root of the rise in deviance meets the normal quantiles. R reads them off a spline
through the grid, which moves their fourth digit, so the grid and the spline here are the same.
"""

import math
from dataclasses import replace

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.interpolation import cubic_spline
from polyformula.models.generalized.scoring import Iterate, ScoringProblem, fisher_scoring
from polyformula.models.protocols.scored import Scored
from polyformula.models.tails import critical_value
from polyformula.solver.rows import multiply
from polyformula.values.kinds import Floats

_STEPS_TO_REACH = 5  # if the deviance were quadratic
_MAX_STEPS = 9


def profile_bounds(fit: Scored, problem: ScoringProblem, place: int, level: float) -> Floats:
    df = math.inf if fit.family.is_fixed_by_mean else max(1, fit.frame.count - len(fit.names))
    shifts, roots = _profile(fit, problem, place, critical_value(1 - (1 - level) / 4, df))
    grid = np.linspace(shifts[0], shifts[-1], 3 * len(shifts))
    curve, cutoff = cubic_spline(shifts, roots)(grid), critical_value(level, math.inf)
    order = np.argsort(curve)
    found = np.interp([-cutoff, cutoff], curve[order], grid[order], np.nan, np.nan)
    return fit.estimates[place] + fit.unscaled_errors[place] * math.sqrt(fit.dispersion) * found


def _profile(fit: Scored, problem: ScoringProblem, place: int, reach: float) -> Floats:
    """The coefficient's shifts in standard errors, in order, and the signed root at each."""
    qr = fit.factorisation
    # In the orthonormal basis, one direction moves this coefficient and the others leave it be.
    along = qr.root[place] / fit.unscaled_errors[place]
    across = np.linalg.qr(along[:, None], mode="complete")[0][:, 1:]
    move = multiply(fit.design, qr.whitener @ along) * math.sqrt(fit.dispersion)
    others = replace(problem, basis=qr.whitener @ across)
    points = [(0.0, 0.0)]
    for sign in (-1, 1):
        point = Iterate(None, fit.eta, fit.fitted_array, fit.deviance)
        for step in range(1, _MAX_STEPS + 1):
            shift = sign * step * reach / _STEPS_TO_REACH
            held = replace(others, offset=fit.eta + shift * move)
            try:
                point = fisher_scoring(held, point._replace(stable=None)).point
            except PolyformulaError:  # the coefficient has left the range that the link allows
                break
            rise = (point.deviance - fit.deviance) / fit.dispersion
            if rise < -1e-3:
                raise PolyformulaError(
                    "Profiling found a better fit, so the model had not converged. Raise `maxit`."
                )
            points.append((shift, sign * math.sqrt(max(rise, 0))))
            if rise >= reach**2:
                break
    return np.array(sorted(points)).T
