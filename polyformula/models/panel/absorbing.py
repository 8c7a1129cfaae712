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
        levels, lengths = columns.mean(axis=1), [column @ column for column in columns]
        columns -= levels[:, None]
        weighted = columns if self.weights is None else columns * self.weights
        effects: list[Floats] = [
            np.reshape([np.bincount(codes, each) for each in weighted], (len(columns), size))
            for codes, size in zip(self.factors, self.sizes)
        ]  # sums, until they are solved for
        totals, means = self.totals[self.first], effects[self.first]
        means /= totals
        if self.rest:
            targets = np.hstack([effects[k] for k in self.rest]).T - self._crossed.T @ means.T
            found = self._solve(targets, np.sqrt([x @ y for x, y in zip(weighted, columns)]))
            means -= (self._crossed @ found).T / totals
            ends = np.cumsum([self.sizes[k] for k in self.rest])
            for k, part in zip(self.rest, np.split(found, ends)):
                effects[k][:] = part.T
        for place, column in enumerate(columns):
            for codes, each in zip(self.factors, effects):
                column -= each[place].take(codes, mode="clip")
            if column @ column < _NEGLIGIBLE**2 * lengths[place]:
                column[:] = 0
        means += levels[:, None]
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

    def _solve(self, targets: Floats, lengths: Floats) -> Floats:
        """For levels by columns. They go together, so that each step reads the table once."""
        from scipy.sparse.linalg import LinearOperator, cg

        crossed, totals = self._crossed, self.totals[self.first][:, None]
        if len(targets) <= _SOLVED_UP_TO:
            (triangle, kept), found = self._triangle, np.zeros(targets.shape)
            found[kept] = solve_triangular(triangle, solve_triangular(triangle, targets[kept], "T"))
            return found
        scales, turned = self._among.diagonal()[:, None] ** -0.5, crossed.T
        lengths = np.where(lengths > 0, lengths, 1)

        def times(flat: Floats) -> Floats:
            x = flat.reshape(targets.shape) * scales
            return (scales * (self._among @ x - turned @ (crossed @ x / totals))).ravel()

        system = LinearOperator((targets.size,) * 2, times, dtype=float)
        found, failed = cg(system, (targets * scales / lengths).ravel(), rtol=0, atol=1e-13)
        if failed:
            raise PolyformulaError("The effects are too loosely connected to be absorbed.")
        return found.reshape(targets.shape) * scales * lengths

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
