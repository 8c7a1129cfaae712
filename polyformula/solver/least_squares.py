"""Weighted least squares: factorise, take residuals, and refine where digits were lost."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from polyformula.solver import compress
from polyformula.solver.factorisation import TOLERANCE, Factorisation, factorise
from polyformula.solver.refinement import loses_digits, refine
from polyformula.solver.rows import (
    Floats,
    Rows,
    multiply,
    residuals_and_gradient,
    row_lengths,
    weighted_squares,
)


@dataclass(eq=False, slots=True)
class Solution:
    qr: Factorisation
    stable: Floats  # coefficients of W, with which to predict
    coefficients: Floats  # of X; zero where aliased
    unscaled_errors: Floats  # standard errors if the residual variance were 1; zero where aliased
    residuals: Floats  # not weighted
    rss: float


@dataclass(slots=True)
class _Centred:
    """A long vector less its centre, a block at a time: new memory takes longer than the sums."""

    values: Floats
    centre: float

    def __getitem__(self, rows: Any) -> Floats:
        return self.values[rows] - self.centre


def solve(
    rows: Rows,
    response: Floats,
    weights: Floats | None = None,
    tolerance: float = TOLERANCE,
    centre: float = 0.0,
    known: Factorisation | None = None,
) -> Solution:
    """If the first column is all ones, a `centre` near the response saves digits.

    `known` is the factorisation of the same rows and weights, made for another response.
    """
    centred: Any = _Centred(response, centre) if centre else response
    if rows.count < compress.GRAM_FROM_ROWS:
        centred = centred[:]  # a short one is centred once, and not at each pass
    if known is None:
        qr = factorise(rows, centred, weights, tolerance)
    else:  # products with the rows lose digits as a Gram matrix does, and are corrected alike
        moments = residuals_and_gradient(rows, np.zeros(rows.width), centred, weights)[1]
        qr = replace(known, effects=moments @ known.whitener, by_gram=True)
    stable, residuals, rss = _fit_stable(rows, qr, centred, weights)

    solution = solution_from(qr, stable, residuals, rss)
    if centre:
        solution.coefficients[0] += centre
    count = rows.count if weights is None else int(np.count_nonzero(weights))
    if loses_digits(count, qr, stable, solution.coefficients, solution.unscaled_errors, rss):
        with np.errstate(all="ignore"):
            refined = refine(rows, response, weights, qr.root, solution.coefficients)
        if refined:
            solution.coefficients, solution.residuals = refined
            solution.rss = weighted_squares(solution.residuals, weights)
            # Predictions use the stable coefficients, so those must give the refined fit too.
            _, gradient = residuals_and_gradient(rows, stable, centred[:] - refined[1], weights)
            stable += qr.whitener @ (gradient @ qr.whitener)
    if centre:
        stable[0] += centre
        qr.effects[0] += centre * qr.columns.item(0)
    if count == qr.rank:
        solution.residuals[slice(None) if weights is None else weights > 0] = 0.0
        solution.rss = 0.0
    return solution


def solution_from(qr: Factorisation, stable: Floats, residuals: Floats, rss: float) -> Solution:
    unscaled_errors = qr.stable_errors if qr.change is None else row_lengths(qr.root)
    return Solution(qr, stable, qr.root.dot(qr.effects), unscaled_errors, residuals, rss)


def _fit_stable(
    rows: Rows, qr: Factorisation, response: Floats, weights: Floats | None
) -> tuple[Floats, Floats, float]:
    stable = qr.whitener.dot(qr.effects)
    if not qr.by_gram:
        residuals = response[:] - multiply(rows, stable)
        return stable, residuals, weighted_squares(residuals, weights)
    for _ in range(2):
        residuals, gradient = residuals_and_gradient(rows, stable, response, weights)
        rss = weighted_squares(residuals, weights)
        # One correction wins back what the Gram matrix cost the coefficients. It is seldom large
        # enough to show in the residuals.
        step = gradient @ qr.whitener
        qr.effects += step
        stable += qr.whitener @ step
        if math.sqrt(step @ step) <= 1e-12 * math.sqrt(rss):
            break
    return stable, residuals, rss
