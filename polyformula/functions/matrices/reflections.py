"""Householder's QR decomposition in the order of LINPACK (Dongarra and others 1979, chapter 9).

It calls BLAS for the same sums as LINPACK does, so even its rounding is R's. That decides the last
line of an `nls` fit's print. Matrices are columns by rows.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import blas

from polyformula.values.kinds import Floats, Integers


class Reflections(NamedTuple):
    packed: Floats  # the triangle and, below it, each mirror's normal but for its first number
    firsts: Floats
    pivot: Integers  # the columns stay in order, but dependent ones move to the end
    rank: int

    @classmethod
    def of(cls, columns: Floats, tolerance: float = 1e-7) -> Self:
        work = np.array(columns, float, order="C")
        limits, rank = tolerance * np.linalg.norm(work, axis=1), len(work)
        pivot, firsts = np.arange(rank), np.zeros(rank)
        for k in range(min(work.shape)):
            while k < rank and blas.dnrm2(work[k, k:]) < (limits[pivot[k]] or tolerance):
                work[k:], pivot[k:] = np.roll(work[k:], -1, 0), np.roll(pivot[k:], -1)
                rank -= 1
            normal = work[k, k:]
            if len(normal) == 1:  # the last row needs no mirror
                firsts[k:] = np.abs(work[k:, k])
            elif length := math.copysign(blas.dnrm2(normal), normal[0]):
                normal *= 1 / length
                normal[0] += 1
                _mirror(work[k + 1 :], normal)
                firsts[k], normal[0] = normal[0], -length
        return cls(work, firsts, pivot, min(rank, work.shape[1]))

    def applied(self, values: Floats, transposed: bool) -> Floats:
        """Q, or its transpose, times a vector or each of several."""
        result = np.array(values, float, order="C", ndmin=2)
        for k in range(min(self.rank, result.shape[1] - 1))[:: 1 if transposed else -1]:
            _mirror(result, np.append(self.firsts[k], self.packed[k, k + 1 :]))
        return result.reshape(np.shape(values))

    def projected(self, values: Floats, within: bool) -> Floats:
        """The part that the columns explain, or the rest."""
        is_kept = (np.arange(self.packed.shape[1]) < self.rank) == within
        return self.applied(np.where(is_kept, self.applied(values, True), 0), False)

    def solved(self, effects: Floats) -> Floats:
        """The coefficients, in the order of `pivot`, of one vector whose `effects` these are."""
        found = effects[: self.rank].copy()
        for k in reversed(range(self.rank)):
            found[k] /= self.packed[k, k]
            blas.daxpy(self.packed[k], found, k, -found[k])
        return found

    def coefficients(self, values: Floats) -> Floats:
        """Of one vector, with NaN for a dependent column."""
        found = np.full(len(self.pivot), np.nan)
        found[self.pivot[: self.rank]] = self.solved(self.applied(values, True))
        return found


def _mirror(rows: Floats, normal: Floats) -> None:
    """Reflect the ends of contiguous rows, in place."""
    for end in rows[:, -len(normal) :]:
        blas.daxpy(normal, end, len(end), -blas.ddot(normal, end) / normal[0])
