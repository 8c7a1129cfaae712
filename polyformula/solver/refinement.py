"""Recover the digits that cancellation takes, by iterative refinement in double-double.

Going back from stable to written coefficients can cancel, and so can a nearly perfect fit. When an
error estimate says so, the residuals and X'r are computed again from the exact powers of the data,
and the factorisation corrects the coefficients (Bjorck 1967, on the seminormal equations).
"""

import math
from itertools import repeat
from operator import mul

import numpy as np

from polyformula.solver.double_double import DoubleDouble
from polyformula.solver.factorisation import Factorisation
from polyformula.solver.rows import Floats, Rows, weighted_squares

# A result is refined if its relative error may exceed this many roundings: 13 digits, and 12 in a
# large fit, where refining costs ten times the fit.
_SMALL_FIT_LOSS = 500.0
_LARGE_FIT_LOSS = 5000.0
_LARGE_FIT_CELLS = 20_000
_MAX_STEPS = 8


def loses_digits(
    count: int,
    qr: Factorisation,
    stable: Floats,
    written: Floats,
    unscaled_errors: Floats,
    rss: float,
) -> bool:
    """Whether the coefficients or the residuals are much less precise than the data.

    `unscaled_errors` holds the lengths of the rows of `qr.root`.
    """
    is_large = count * len(stable) > _LARGE_FIT_CELLS
    allowed = _LARGE_FIT_LOSS if is_large else _SMALL_FIT_LOSS
    row_size = math.hypot(*map(mul, stable.tolist(), qr.norms.tolist())) / math.sqrt(count)
    sigma = math.sqrt(rss / count)
    if row_size > allowed * math.sqrt(rss) and count > qr.rank:
        return True
    spread = row_size + sigma * math.sqrt(qr.inflation())
    mapped = repeat(0) if qr.change is None else abs(qr.change.matrix).dot(abs(stable)).tolist()
    # A loop, since on a few numbers NumPy's calls would take a fifth of the time of the fit.
    for size, error, more in zip(map(abs, written.tolist()), unscaled_errors.tolist(), mapped):
        if is_large:  # among many coefficients, some are far below their standard errors by chance
            size = min(max(sigma * error, size), 1e4 * size)
        if error and error * spread + more > allowed * size:  # the error is 0 where aliased
            return True
    return False


def refine(
    rows: Rows, response: Floats, weights: Floats | None, root: Floats, start: Floats
) -> tuple[Floats, Floats] | None:
    """Coefficients and residuals to full precision, or None if X is beyond even double-double."""
    coefficients, exact_root = DoubleDouble.of(start), DoubleDouble.of(root)
    previous = math.inf
    for _ in range(_MAX_STEPS):
        residuals, gradient, magnitude = _exact_pass(rows, response, weights, coefficients)
        step = (exact_root * gradient[:, None]).sum(0).high
        coefficients = coefficients + DoubleDouble.of(root @ step)
        size, misfit = math.sqrt(step @ step), math.sqrt(weighted_squares(residuals, weights))
        resolution = 1e-30 * magnitude
        if not 0 < resolution < math.inf:  # the squares are out of range
            return None
        if misfit <= resolution:  # a perfect fit: report zeros, not the noise of double-double
            is_zero = np.abs(coefficients.high) <= resolution * np.linalg.norm(root, axis=1)
            exact = np.zeros(rows.count) if weights is None else residuals * (weights == 0)
            return np.where(is_zero, 0.0, coefficients.high), exact
        if size <= 1e-14 * misfit or (size <= resolution and size < 1e-3 * misfit):
            return coefficients.high, residuals
        if not size < previous / 10:
            return None
        previous = size
    return None


def _exact_pass(
    rows: Rows, response: Floats, weights: Floats | None, coefficients: DoubleDouble
) -> tuple[Floats, DoubleDouble, float]:
    """The residuals r, the weighted X'r, and the length of the terms that cancel in r."""
    residuals = np.empty(rows.count)
    gradient = DoubleDouble.of(np.zeros(rows.width))
    squares = 0.0
    for part, columns in rows.exact_blocks():
        terms = columns * coefficients[:, None]
        left = DoubleDouble.of(response[part]) - terms.sum(0)
        residuals[part] = left.high
        block_weights = None if weights is None else weights[part]
        squares += weighted_squares(np.abs(terms.high).sum(0), block_weights)
        if block_weights is not None:
            left = left * DoubleDouble.of(block_weights)
        gradient = gradient + (columns * left).sum(1)
    return residuals, gradient, math.sqrt(squares)
