"""Absorbing effects: what least squares on the dummies of some factors leaves of other columns.

The factor with the most levels is taken out by its means. The effects of the others then solve a
system made from the factors' cross-table: exactly if they are few, and otherwise by conjugate
gradients. No dummy is ever formed, so memory stays in proportion to the rows.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Floats, Integers

_SOLVED_UP_TO = 1000  # levels
_NEGLIGIBLE = 1e-9  # a share of a column's length, below which what is left is rounding noise


class Absorber:
    """For factors that are coded from 0, with no unused level and no weight of zero."""

    def __init__(self, factors: Sequence[Integers], weights: Floats | None = None):
        self.factors, self.weights = factors, weights
        self.totals = [np.bincount(codes, weights).astype(float) for codes in factors]
        self.sizes = list(map(len, self.totals))
        self.first, *self.rest = sorted(range(len(factors)), key=lambda k: -self.sizes[k])

    def absorb(self, columns: Floats) -> list[Floats]:
        """Change columns by rows in place. For each factor, give its effects on each column."""
        effects = [np.empty((len(columns), size)) for size in self.sizes]
        ends, totals = np.cumsum([self.sizes[k] for k in self.rest]), self.totals[self.first]
        for place, column in enumerate(columns):
            level, length = column.mean(), column @ column
            column -= level
            weighted = column if self.weights is None else column * self.weights
            sums = [np.bincount(codes, weighted) for codes in self.factors]
            means = sums[self.first] / totals
            if self.rest:
                target = np.concatenate([sums[k] for k in self.rest]) - self._crossed.T @ means
                found = self._solve(target, np.sqrt(weighted @ column))
                means -= self._crossed @ found / totals
                for k, part in zip(self.rest, np.split(found, ends)):
                    effects[k][place] = part
            effects[self.first][place] = means
            for codes, each in zip(self.factors, effects):
                column -= each[place].take(codes, mode="clip")
            effects[self.first][place] += level
            if column @ column < _NEGLIGIBLE**2 * length:
                column[:] = 0
        return effects

    def _table(self, one: int, other: int) -> Any:
        rows, columns = self.factors[one], self.factors[other]
        height, width = shape = self.sizes[one], self.sizes[other]
        if height * width <= 4 * len(rows):
            cells = np.bincount(rows * width + columns, self.weights, height * width)
            return cells.reshape(shape).astype(float)
        weights = np.ones(len(rows)) if self.weights is None else self.weights
        return sparse.coo_array((weights, (rows, columns)), shape)

    @cached_property
    def _crossed(self) -> Any:
        tables = [self._table(self.first, k) for k in self.rest]
        return tables[0] if len(tables) == 1 else sparse.hstack(list(map(sparse.coo_array, tables)))

    @cached_property
    def _among(self) -> Any:
        """The cross-products of the other factors' dummies."""
        own = {k: sparse.diags_array(self.totals[k]) for k in self.rest}
        blocks = [
            [own[i] if i == j else sparse.coo_array(self._table(i, j)) for j in own] for i in own
        ]
        return sparse.block_array(blocks, format="csr")

    @cached_property
    def _triangle(self) -> tuple[Floats, Integers]:
        """Cholesky's factor for the levels that are not redundant, each scaled by its weight."""
        shared = self._crossed.T @ (sparse.diags_array(1 / self.totals[self.first]) @ self._crossed)
        scales = np.sqrt(self._among.diagonal())
        system = np.asarray(self._among.toarray() - shared) / scales / scales[:, None]
        factor, order, rank, _ = lapack.dpstrf(system, tol=1e-12)
        kept = order[: rank * (system.diagonal().max() > 1e-12)] - 1
        return factor[: len(kept), : len(kept)] * scales[kept], kept

    def _solve(self, target: Floats, length: float) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        crossed, totals, found = self._crossed, self.totals[self.first], np.zeros(len(target))
        if len(target) <= _SOLVED_UP_TO:
            triangle, kept = self._triangle
            found[kept] = solve_triangular(triangle, solve_triangular(triangle, target[kept], "T"))
            return found
        scales, turned = self._among.diagonal() ** -0.5, crossed.T

        def times(x: Floats) -> Floats:
            return scales * (self._among @ (x := x * scales) - turned @ (crossed @ x / totals))

        system = LinearOperator((len(target),) * 2, times, dtype=float)
        found, failed = cg(system, target * scales, rtol=0, atol=1e-13 * length + 1e-300)
        if failed:
            raise PolyformulaError("The effects are too loosely connected to be absorbed.")
        return found * scales

    def groups(self, other: int) -> tuple[Integers, Integers]:
        """The connected set of each level of the first factor that was given, and of another."""
        from scipy.sparse.csgraph import connected_components

        table = sparse.coo_array(self._table(0, other))
        labels = connected_components(sparse.block_array([[None, table], [table.T, None]]))[1]
        return labels[: self.sizes[0]], labels[self.sizes[0] :]


def without_singletons(factors: Sequence[Integers], is_kept: np.ndarray) -> Any:
    """The mask, less each row that is or becomes alone in a level: its effect fits it exactly."""
    while True:
        is_all, before = is_kept.all(), is_kept
        for codes in factors:
            is_alone = np.bincount(codes, None if is_all else is_kept) == 1
            is_kept = is_kept & ~is_alone[codes] if is_alone.any() else is_kept
        if is_kept is before:
            return is_kept
