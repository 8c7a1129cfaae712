"""Weighted least squares: factorise, take residuals, and refine where digits were lost."""

import math
from dataclasses import dataclass

import numpy as np

from polyformula.solver.factorisation import TOLERANCE, Factorisation, factorise
from polyformula.solver.refinement import loses_digits, refine
from polyformula.solver.rows import Floats, Rows, multiply, residuals_and_gradient, weighted_squares


@dataclass(eq=False, slots=True)
class Solution:
    factors: Factorisation
    working: Floats  # coefficients of W, with which to predict
    coefficients: Floats  # of X; zero where aliased
    spreads: Floats  # standard errors if the residual variance were 1; zero where aliased
    residuals: Floats  # not weighted
    rss: float


def solve(
    rows: Rows,
    response: Floats,
    weights: Floats | None = None,
    tolerance: float = TOLERANCE,
    centre: float = 0.0,
) -> Solution:
    """If the first column is all ones, a `centre` near the response saves digits."""
    centred = response - centre if centre else response
    factors = factorise(rows, centred, weights, tolerance)
    working, residuals, rss = _fit_working(rows, factors, centred, weights)

    solution = solution_from(factors, working, residuals, rss)
    if centre:
        solution.coefficients[0] += centre
    count = rows.count if weights is None else int(np.count_nonzero(weights))
    if loses_digits(count, factors, working, solution.coefficients, solution.spreads, rss):
        with np.errstate(all="ignore"):
            refined = refine(rows, response, weights, factors.root, solution.coefficients)
        if refined:
            solution.coefficients, solution.residuals = refined
            solution.rss = weighted_squares(solution.residuals, weights)
            # Predictions use the working coefficients, so those must give the refined fit too.
            _, gradient = residuals_and_gradient(rows, working, centred - refined[1], weights)
            working += factors.whitener @ (gradient @ factors.whitener)
    if centre:
        working[0] += centre
        factors.effects[0] += centre * factors.columns[0, 0]
    if count == factors.rank:
        solution.residuals[slice(None) if weights is None else weights > 0] = 0.0
        solution.rss = 0.0
    return solution


def solution_from(
    factors: Factorisation, working: Floats, residuals: Floats, rss: float
) -> Solution:
    spreads = np.hypot.reduce(factors.root, 1)
    return Solution(factors, working, factors.root.dot(factors.effects), spreads, residuals, rss)


def _fit_working(
    rows: Rows, factors: Factorisation, response: Floats, weights: Floats | None
) -> tuple[Floats, Floats, float]:
    working = factors.whitener.dot(factors.effects)
    if not factors.by_gram:
        residuals = response - multiply(rows, working)
        return working, residuals, weighted_squares(residuals, weights)
    for _ in range(2):
        residuals, gradient = residuals_and_gradient(rows, working, response, weights)
        rss = weighted_squares(residuals, weights)
        # One correction wins back what the Gram matrix cost the coefficients. It is seldom large
        # enough to show in the residuals.
        step = gradient @ factors.whitener
        factors.effects += step
        working += factors.whitener @ step
        if math.sqrt(step @ step) <= 1e-12 * math.sqrt(rss):
            break
    return working, residuals, rss
