"""Polynomials that are orthogonal over a set of points, by their three-term recurrence.

    p[0] = 1,   p[k + 1] = ((x - centre - shifts[k]) p[k] - scales[k - 1] p[k - 1]) / scales[k]

formulaic's `poly` finds the same basis, but holds it whole and takes five times as long.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from polyformula.solver.rows import BLOCK_ROWS, Floats, gram_of

SAMPLE_SIZE = 2048
# Irregular steps, so that a design that repeats is not sampled at one phase.
_SAMPLE_PLACES = np.arange(SAMPLE_SIZE) * 0.6180339887498949 % 1


@dataclass(slots=True, eq=False)
class Recurrence:
    """Each polynomial has mean square 1 over the points, up to the degree that they support."""

    centre: float
    shifts: tuple[float, ...]
    scales: tuple[float, ...]
    supported: int  # beyond this degree the points hold no new information

    def values(self, x: Floats, first: float = 1.0) -> Floats:
        """`first` times p[1], p[2] and so on at x, one a row."""
        if len(x) == 1:  # as in leave-one-out; a number is ten times as quick as an array
            return np.array(self.rows(x.item(), first))[:, None]
        return np.array(self.rows(x, first))

    def rows(self, x: Any, first: float = 1.0) -> list[Any]:
        centred, shift = x - self.centre, self.shifts[0]
        rows = [first, (centred - shift if shift else centred) * (first / self.scales[0])]
        for shift, last_scale, scale in zip(self.shifts[1:], self.scales, self.scales[1:]):
            row = centred - shift
            row *= rows[-1]
            row -= last_scale * rows[-2]
            row *= 1 / scale
            rows.append(row)
        return rows[1:]

    def in_powers(self) -> list[list[float]]:
        """The coefficients of p[0], p[1] and so on, each from the constant up."""
        table = [[], [1.0]]
        for shift, scale, last_scale in zip(self.shifts, self.scales, (0.0, *self.scales)):
            root = self.centre + shift
            raised, same, before = [0.0, *table[-1]], [*table[-1], 0.0], [*table[-2], 0.0, 0.0]
            table.append(
                [(a - root * b - last_scale * c) / scale for a, b, c in zip(raised, same, before)]
            )
        return table[1:]


def approximate_recurrence(x: Floats, degree: int) -> Recurrence:
    """Polynomials that are orthogonal over a sample of x that includes its extremes."""
    if len(x) > SAMPLE_SIZE:
        places = (_SAMPLE_PLACES * len(x)).astype(np.intp)
        x = x[np.append(places, (x.argmin(), x.argmax()))]
    return _stieltjes(x, degree)


def exact_recurrence(x: Floats, degree: int) -> Recurrence:
    """Polynomials that are orthogonal over all of x."""
    rough = approximate_recurrence(x, degree)
    if len(x) <= SAMPLE_SIZE:
        return rough
    corrected = _corrected(rough, x) if rough.supported == degree else None
    return corrected or _stieltjes(x, degree)


def _stieltjes(x: Floats, degree: int) -> Recurrence:
    """It calls BLAS itself: on few points, NumPy's operators take four times as long."""
    count = len(x)
    (before := np.empty(count)).fill(1.0)
    centre = blas.ddot(x, before) / count
    centred = x - centre
    # Far from zero, or over very many points, the mean is rounded too coarsely to centre by.
    is_rough = abs(centre) > 50 * abs(centred.item(0)) or count > 2 * SAMPLE_SIZE
    shift = blas.ddot(centred, before) / count if is_rough else 0.0
    following = centred - shift if shift else centred.copy()
    shifts: list[float] = []
    scales: list[float] = []
    negligible = 1e-13 * abs(centre)
    while negligible < (scale := math.sqrt(blas.ddot(following, following) / count)) < math.inf:
        shifts.append(shift)
        scales.append(scale)
        if len(scales) == degree:
            break
        negligible = max(negligible, 1e-7 * scales[0])
        current = blas.dscal(1 / scale, following)
        following = centred * current
        shift = blas.ddot(following, current) / count
        following = blas.daxpy(current, following, count, -shift)
        following = blas.daxpy(before, following, count, -scale)
        before = current
    # Normalising what is only rounding would make a column of noise. Any other polynomials of the
    # right degrees serve instead: they are aliased, and at an ordinary size.
    supported, filler = len(scales), scales[0] if scales else abs(centre) or 1.0
    for _ in range(supported, degree):
        shifts.append(filler / 3)
        scales.append(filler)
    return Recurrence(centre, tuple(shifts), tuple(scales), supported)


def _corrected(rough: Recurrence, x: Floats) -> Recurrence | None:
    """One pass gives the Gram matrix of the rough basis, and its factor the true recurrence."""
    degree = len(rough.scales)
    gram = np.zeros((degree + 1, degree + 1))
    for start in range(0, len(x), BLOCK_ROWS):
        values = rough.values(x[start : start + BLOCK_ROWS])
        gram[0, 1:] += values.sum(axis=1)
        gram[1:, 1:] += gram_of(values)
    gram[0, 0] = len(x)
    factor, failed = lapack.dpotrf(gram)
    pivots = factor.diagonal()
    if failed or not (pivots**2 > gram.diagonal() / 100).all():
        return None
    moves = np.array(rough.scales) * factor.diagonal(1) / pivots[:-1]
    shifts = rough.shifts + np.diff(moves, prepend=0.0)
    scales = rough.scales * pivots[1:] / pivots[:-1]
    return Recurrence(rough.centre, tuple(shifts.tolist()), tuple(scales.tolist()), degree)
