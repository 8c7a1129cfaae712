"""Absorbing effects: what least squares on the dummies of some factors leaves of other columns.

The factor with the most levels is taken out by its means. The effects of the others then solve a
system made from the factors' cross-table: exactly if they are few, and otherwise by conjugate
gradients. No dummy is ever formed, so memory stays in proportion to the rows.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise, product
from operator import call
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Floats, Integers, inner
from polyformula.solver.threads import on_two_cores

_SOLVED_UP_TO = 1000  # levels
_NEGLIGIBLE = 1e-9  # a share of a column's length, below which what is left is rounding noise
_BLOCK = 65_536  # rows; fewer are not worth a second thread


class Absorber:
    """For factors that are coded from 0, with no unused level and no weight of zero."""

    def __init__(self, factors: Sequence[Integers], weights: Floats | None = None):
        self.factors, self.weights, self.count = factors, weights, len(factors[0])
        self.totals = self._shared(lambda codes: np.bincount(codes, weights) * 1.0, factors)
        self.sizes = list(map(len, self.totals))
        self.first, *self.rest = sorted(range(len(factors)), key=lambda k: -self.sizes[k])

    def _shared(self, work: Callable[[Any], Any], tasks: Iterable[Any]) -> list[Any]:
        if self.count <= _BLOCK:
            return list(map(work, tasks))
        queue, found = enumerate(list(tasks)), dict[int, Any]()
        on_two_cores(lambda: found.update((place, work(task)) for place, task in queue))
        return [found[place] for place in sorted(found)]

    def absorb(self, columns: Sequence[Floats] | Floats) -> list[Floats]:
        """Change each column in place. For each factor, give its effects on each column."""
        tasks = [self._prepare, *(partial(self._centre, column) for column in columns)]
        levels, squares, weighted_squares, *sums = zip(*self._shared(call, tasks)[1:])
        effects = self._effects(list(map(np.array, sums)), np.sqrt(weighted_squares))

        def subtract(task: tuple[int, int]) -> float:
            place, rows = task[0], slice(task[1], task[1] + _BLOCK)
            part = columns[place][rows]
            for codes, each in zip(self.factors, effects):
                part -= each[place].take(codes[rows], mode="clip")
            return inner(part, part)

        left = self._shared(subtract, product(range(len(columns)), range(0, self.count, _BLOCK)))
        whole = squares + self.count * np.square(levels)
        is_noise = np.reshape(left, (len(columns), -1)).sum(axis=1) < _NEGLIGIBLE**2 * whole
        for place in np.flatnonzero(is_noise).tolist():
            columns[place][:] = 0
        effects[self.first] += np.array(levels)[:, None]
        return effects

    def _centre(self, column: Floats) -> list[float | Floats]:
        """Take out the mean. Give it, the plain and weighted squares, and each factor's sums."""
        column -= (level := column.mean())
        squares = inner(column, column)
        weighted = column if self.weights is None else column * self.weights
        sums = (np.bincount(codes, weighted) for codes in self.factors)
        return [level, squares, squares if weighted is column else inner(column, weighted), *sums]

    def _effects(self, sums: list[Floats], lengths: Floats) -> list[Floats]:
        """In place of the sums, which are columns by levels."""
        totals, means = self.totals[self.first], sums[self.first]
        means /= totals
        if self.rest:
            crossed = self._crossed
            targets = np.hstack([sums[k] for k in self.rest]).T - crossed.T @ means.T
            is_few = len(targets) <= _SOLVED_UP_TO
            found = self._solve(targets) if is_few else self._search(targets, lengths)
            means -= (crossed @ found).T / totals
            ends = np.cumsum([self.sizes[k] for k in self.rest])
            for k, part in zip(self.rest, np.split(found, ends)):
                sums[k][:] = part.T
        return sums

    def _table(self, one: int, other: int) -> sparse.coo_array:
        """It has an entry for each row. Merging those of a cell would cost more than it saves."""
        weights = np.ones(self.count) if self.weights is None else self.weights
        places = self.factors[one], self.factors[other]
        return sparse.coo_array((weights, places), (self.sizes[one], self.sizes[other]))

    def _prepare(self) -> None:
        """The cross-products of the other factors' dummies: with the first's, and among them."""
        if not self.rest:
            return
        own = {k: sparse.diags_array(self.totals[k]) for k in self.rest}
        blocks = [[own[i] if i == j else self._table(i, j) for j in own] for i in own]
        self._among = sparse.block_array(blocks, format="csr")
        tables = [self._table(self.first, k) for k in self.rest]
        self._crossed = table = tables[0] if len(tables) == 1 else sparse.hstack(tables)
        if table.shape[1] <= _SOLVED_UP_TO:
            self._crossed = table.toarray() if np.prod(table.shape) <= 4 * self.count else table
            halved = self._crossed * self.totals[self.first][:, None] ** -0.5
            self._system = np.asarray(self._among.toarray() - halved.T @ halved)
        else:  # in order of the first factor, so that the search reads its levels in turn
            table.has_canonical_format = True  # or SciPy would sort and merge each level's entries
            self._crossed = table.tocsr()

    def _solve(self, targets: Floats) -> Floats:
        """For the levels that a pivoted Cholesky factor finds are not redundant."""
        scales, found = np.sqrt(self._among.diagonal()), np.zeros(targets.shape)
        system = self._system / scales / scales[:, None]
        _, order, rank, _ = lapack.dpstrf(system, tol=1e-12)
        kept = order[: rank * (system.diagonal().max() > 1e-12)] - 1
        found[kept] = np.linalg.solve(self._system[np.ix_(kept, kept)], targets[kept])
        return found

    def _search(self, targets: Floats, lengths: Floats) -> Floats:
        """The columns go together. Each thread takes half of the first factor's levels."""
        from scipy.sparse.linalg import LinearOperator, cg

        table, totals = self._crossed, self.totals[self.first][:, None]
        ends = 0, int(np.searchsorted(table.indptr, table.nnz // 2)), len(totals)
        halves = [(_some_rows(table, *span), totals[slice(*span)]) for span in pairwise(ends)]
        scales, lengths = self._among.diagonal()[:, None] ** -0.5, np.where(lengths, lengths, 1)

        def explained(x: Floats, half: tuple[Any, Floats]) -> Floats:
            means = half[0] @ x
            means /= half[1]
            return half[0].T @ means

        def times(flat: Floats) -> Floats:
            x = flat.reshape(targets.shape) * scales
            shares = self._shared(partial(explained, x), halves)
            return (scales * (self._among @ x - np.add(*shares))).ravel()

        system = LinearOperator((targets.size,) * 2, times, dtype=float)
        found, failed = cg(system, (targets * scales / lengths).ravel(), rtol=0, atol=1e-13)
        if failed:
            raise PolyformulaError("The effects are too loosely connected to be absorbed.")
        return found.reshape(targets.shape) * scales * lengths

    def groups(self, other: int) -> tuple[Integers, Integers]:
        """The connected set of each level of the first factor that was given, and of another."""
        from scipy.sparse.csgraph import connected_components

        table = self._table(0, other)
        labels = connected_components(sparse.block_array([[None, table], [table.T, None]]))[1]
        return labels[: self.sizes[0]], labels[self.sizes[0] :]


def _some_rows(table: sparse.csr_array, start: int, stop: int) -> sparse.csr_array:
    """`table[start:stop]` would take as long as two steps of the search."""
    starts = table.indptr[start : stop + 1]
    own, shape = slice(starts[0], starts[-1]), (stop - start, table.shape[1])
    return sparse.csr_array((table.data[own], table.indices[own], starts - starts[0]), shape)


def without_singletons(factors: Sequence[Integers], is_kept: np.ndarray) -> np.ndarray:
    """The mask, less each row that is or becomes alone in a level: its effect fits it exactly."""
    while True:
        is_all, before = is_kept.all(), is_kept
        for codes in factors:
            is_alone = np.bincount(codes, None if is_all else is_kept) == 1
            is_kept = is_kept & ~is_alone[codes] if is_alone.any() else is_kept
        if is_kept is before:
            return is_kept
