"""Penalised least squares by elimination, which every evaluation of a mixed model's criterion is.

With random effects b = Λu, the problem is to minimise |y - Xβ - ZΛu|² + |u|². It needs only the
cross-products of [Z X y], and their Cholesky factor gives the determinants of the likelihood too
(Bates, Mächler, Bolker and Walker, 2015).

The factor is made in two stages. The *chain* is the longest run of terms that are each nested in
the next. Levels of one of its terms share no row, so an effect is eliminated for all of them at
once, and what that leaves is summed into the levels of the next term. The other, *crossed*, terms
then join the *border*, [X y], in one dense matrix.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from polyformula.solver.rows import Floats, Integers

_DENSE_FROM_SHARE = 0.1  # of cells that are not zero, from which BLAS beats a sparse product
_DENSE_UP_TO_WORK = 1e7
_MOST_PAIRS = 2e7  # that are listed once, at 12 bytes each


class Levels(NamedTuple):
    """A term: each row's level, the number of levels, and its effects' places among all terms'."""

    codes: Integers
    size: int
    effects: range


class _Cells:
    """Where the levels of a term of the chain meet the crossed columns, in order of both."""

    def __init__(self, keys: Integers, size: int, width: int):
        self.levels, self.places = np.divmod(keys, width or 1)
        self.shape, self.starts = (size, width), np.searchsorted(self.levels, np.arange(size + 1))
        is_few = len(keys) < _DENSE_FROM_SHARE * size * width
        self.is_sparse = is_few and size * width**2 > _DENSE_UP_TO_WORK

    def matrix(self, values: Floats) -> Any:
        if self.is_sparse:
            return sparse.csr_array((values, self.places, self.starts), self.shape)
        matrix = np.zeros(self.shape)
        matrix[self.levels, self.places] = values
        return matrix

    @cached_property
    def _pairs(self) -> tuple[Any, Any, Any]:
        """Of each cell with those of its level, up to itself: the other cell, and their place."""
        counts = np.arange(len(self.levels)) - self.starts[self.levels] + 1
        ends = np.append(0, counts.cumsum())
        others = np.arange(ends[-1]) + np.repeat(self.starts[self.levels] - ends[:-1], counts)
        places = np.repeat(self.places * self.shape[1], counts) + self.places[others]
        return others, places.astype(np.int32), ends.astype(np.int32)

    def squared(self, matrix: Any) -> Any:
        """M'M, or its lower triangle. SciPy would find the pairs anew, at five times the cost."""
        if not self.is_sparse or np.square(np.diff(self.starts)).sum() > 2 * _MOST_PAIRS:
            return matrix.T @ matrix
        (others, *pattern), values, width = self._pairs, matrix.data, self.shape[1]
        pairs = sparse.csc_array((values[others], *pattern), (width**2, len(values)))
        return (pairs @ values).reshape(width, width)


class _Step(NamedTuple):
    """The elimination of one effect of the chain."""

    effect: int
    size: int
    parents: Integers | None  # each level's in the next term, if that has other levels
    cells: _Cells
    merged: Integers  # each cell's in the next step


class Products(NamedTuple):
    front: Floats  # chain's effects by (chain's effects, border) by the chain's finest levels
    cells: Floats  # chain's effects by the cells that they share with crossed effects
    dense: Floats  # of the crossed effects and the border; only its lower triangle counts


def sums_by(codes: Integers, size: int, values: Floats) -> Floats:
    """Sums by level, along the last axis."""
    rows = [np.bincount(codes, row, size) for row in values.reshape(-1, len(codes))]
    return np.array(rows).reshape(*values.shape[:-1], size)


def parents_of(inner: Integers, size: int, outer: Integers) -> Integers | None:
    """From two codes for each row, the outer level of each inner one; None unless they nest."""
    parents = np.zeros(size, np.intp)
    parents[inner] = outer
    return parents if np.array_equal(parents[inner], outer) else None


def split_terms(terms: Sequence[Levels]) -> tuple[list[Levels], list[Levels]]:
    """The chain that leaves the fewest crossed columns, and the terms that it leaves."""
    by_size = sorted(terms, key=lambda term: -term.size)
    chains = [[term] for term in by_size]
    for place, chain in enumerate(chains):
        for term in by_size[place + 1 :]:
            if parents_of(*chain[-1][:2], term.codes) is not None:
                chain.append(term)
    best = max(chains, key=column_count, default=[])
    return best, [term for term in terms if not any(term is each for each in best)]


def column_count(terms: Sequence[Levels]) -> int:
    return sum(term.size * len(term.effects) for term in terms)


class EliminationPlan:
    """The order of work, which depends only on the rows' levels."""

    def __init__(self, chain: list[Levels], crossed: list[Levels]):
        self.chain, self.crossed, self.width = chain, crossed, column_count(crossed)
        self.chained = np.array([effect for term in chain for effect in term.effects], np.intp)
        is_whole = not crossed and (np.diff(self.chained) > 0).all()
        self._chain_block: Any = ... if is_whole else np.ix_(self.chained, self.chained)
        self.spans: dict[int, slice] = {}  # of each crossed effect's columns
        columns, start = [], 0
        for term in crossed:
            for effect in term.effects:
                columns.append(term.codes + start)
                self.spans[effect] = slice(start, start := start + term.size)
        self._columns = np.array(columns, np.intp)
        keys = (chain[0].codes * self.width + self._columns).ravel() if crossed else self._columns
        keys, self._cell_of_row = np.unique(keys, return_inverse=True)
        self.steps: list[_Step] = []
        for term, outer in zip(chain, [*chain[1:], None]):
            is_same = outer is None or outer.codes is term.codes
            parents = None if outer is None or is_same else parents_of(*term[:2], outer.codes)
            cells = _Cells(keys, term.size, self.width)
            above = keys if parents is None else parents[cells.levels] * self.width + cells.places
            keys, merged = np.unique(above, return_inverse=True)
            for effect in term.effects:
                moves = parents if effect == term.effects[-1] else None
                self.steps.append(_Step(effect, term.size, moves, cells, merged))

    def products(self, effects: Floats, border: Floats, weights: Floats | None) -> Products:
        """Both arrays have a row for each column of the design. The border ends in the response."""
        weighted = border if weights is None else border * weights
        dense = np.zeros((self.width + len(border),) * 2)
        dense[self.width :, self.width :] = weighted @ border.T
        if not self.chain:
            return Products(np.zeros((0, 0, 0)), np.zeros((0, 0)), dense)
        (codes, size, _), own = self.chain[0], effects[self.chained]
        front = np.empty((len(own), len(own) + len(border), size))
        left = own if weights is None else own * weights
        for row, values in zip(front, left):
            for place, column in enumerate((*own, *border)):
                row[place] = np.bincount(codes, values * column, size)
        if not self.crossed:
            return Products(front, np.zeros((len(own), 0)), dense)
        others, width = effects[list(self.spans)], self.width
        shared = (left[:, None] * others).reshape(len(own), -1)
        cells = sums_by(self._cell_of_row, len(self.steps[0].cells.levels), shared)
        for columns, values in zip(self._columns, others):
            dense[width:, :width] += sums_by(columns, width, weighted * values)
            pairs = others * (values if weights is None else values * weights)
            np.add.at(dense.ravel(), (columns * len(dense) + self._columns).ravel(), pairs.ravel())
        return Products(front, cells, dense)

    def factorise(self, products: Products, root: Floats) -> "Cholesky":
        """`root` is Λ for one level of every term, in blocks along its diagonal."""
        front, cells, dense, width = *products[:2], products.dense.copy(), self.width
        count, scaling = len(front), root[self._chain_block].T
        # NumPy's BLAS would wake its threads to scale by one number, and they would hinder SciPy's.
        scaled = np.multiply if count == 1 else np.matmul
        if count:
            front = scaled(scaling, front.reshape(count, -1)).reshape(front.shape)
            front[:, :count] = scaled(scaling, front[:, :count])
        cells = scaled(scaling, cells) if width else cells
        rows, links, corner = [], [], dense[width:, width:]
        for step, following in zip(self.steps, [*self.steps[1:], None]):
            row, count = front[0], len(front)
            row[0] += 1
            row *= 1 / np.sqrt(row[0])
            rows.append(row)
            corner -= row[count:].dot(row[count:].T)
            if width:
                shared = cells[0] / row[0, step.cells.levels]
                links.append(link := step.cells.matrix(shared))
                dense[:width, :width] -= step.cells.squared(link)
                dense[width:, :width] -= row[count:] @ link
                cells = cells[1:] - row[1:count, step.cells.levels] * shared
            if following:
                front = front[1:, 1:] - row[1:count, None] * row[1:]
            if following and step.parents is not None:
                front = sums_by(step.parents, following.size, front)
                cells = sums_by(step.merged, step.merged.max() + 1, cells) if width else cells
        if width:
            self._scale_crossed(dense, root)
        triangle, failed = lapack.dpotrf(dense.T, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError
        return Cholesky(self, root, rows, links, triangle)

    def _scale_crossed(self, dense: Floats, root: Floats) -> None:
        """Make it Λ'AΛ + I."""
        if len(self.spans) > len(self.crossed):  # a term's effects mix, so both triangles count
            dense[:] = np.tril(dense) + np.tril(dense, -1).T
        for _, size, effects in self.crossed:
            span = slice(self.spans[effects[0]].start, self.spans[effects[-1]].stop)
            block = root[effects.start : effects.stop, effects.start : effects.stop].T
            if len(block) == 1:
                dense[span] *= block.item()
                dense[:, span] *= block.item()
                continue
            dense[span] = (block @ dense[span].reshape(len(block), -1)).reshape(-1, len(dense))
            columns = dense[:, span].reshape(len(dense), len(block), size)
            dense[:, span] = (block @ columns).reshape(len(dense), -1)
        dense[np.diag_indices(self.width)] += 1

    def crossed_root(self, root: Floats) -> Any:
        """Λ of the crossed columns."""
        blocks = [sparse.kron(root[np.ix_(own, own)], sparse.eye(n)) for _, n, own in self.crossed]
        return sparse.csr_array(sparse.block_diag(blocks))


@dataclass(eq=False)
class Cholesky:
    """The Cholesky factor at one Λ."""

    plan: EliminationPlan
    root: Floats
    rows: list[Floats]  # for each step: the pivot, the later effects of the chain, and the border
    links: list[Any]  # for each step: its rows in the crossed columns, before Λ scales those
    triangle: Floats  # of the crossed columns and the border

    @property
    def random_log_determinant(self) -> float:
        """Of V, the response's covariance over σ², but for any weights."""
        pivots = [self.triangle.diagonal()[: self.plan.width], *(row[0] for row in self.rows)]
        return 2 * float(np.log(np.concatenate(pivots)).sum())

    @property
    def fixed_log_determinant(self) -> float:
        """Of X'V⁻¹X."""
        return 2 * sum(map(math.log, self.triangle.diagonal()[self.plan.width : -1].tolist()))

    @property
    def border(self) -> Floats:
        """The triangle of [X y]'V⁻¹[X y]."""
        return self.triangle[self.plan.width :, self.plan.width :]

    @cached_property
    def solution(self) -> tuple[Floats, list[Floats]]:
        """β, and u: for each effect, a value for each level."""
        plan, triangle = self.plan, self.triangle
        known = triangle[:-1, -1]
        known = lapack.dtrtrs(triangle[:-1, :-1], known)[0] if len(known) else known
        modes = {effect: known[span] for effect, span in plan.spans.items()}
        crossed = [b.ravel() for b in self.effects_of(plan.crossed, modes)]
        above: list[Floats] = []
        for place, (step, row) in reversed(list(enumerate(zip(plan.steps, self.rows)))):
            if step.parents is not None:
                above = [u[step.parents] for u in above]
            rest = row[-1] - known[plan.width :] @ row[len(above) + 1 : -1]
            rest -= sum(weights * u for weights, u in zip(row[1:], above))
            if crossed:
                rest -= self.links[place] @ np.concatenate(crossed)
            modes[step.effect] = rest / row[0]
            above.insert(0, modes[step.effect])
        return known[plan.width :], [modes[effect] for effect in range(len(modes))]

    def effects_of(self, terms: Sequence[Levels], modes: Any) -> list[Floats]:
        """b = Λu: for each term, its effects by its levels."""
        blocks = (self.root[own.start : own.stop, own.start : own.stop] for *_, own in terms)
        return [block @ [modes[k] for k in term.effects] for block, term in zip(blocks, terms)]

    def inverse_root(self) -> list[Any]:
        """Sparse rows for each effect, of a T with TT' = (Λ'Z'ZΛ + I)⁻¹."""
        plan, width = self.plan, self.plan.width
        total, start = column_count([*plan.chain, *plan.crossed]), width
        crossed = sparse.csr_array(np.linalg.inv(self.triangle[:width, :width]))
        crossed.resize(width, total)
        found = {effect: crossed[span] for effect, span in plan.spans.items()}
        above: list[Any] = []
        for place, (step, row) in reversed(list(enumerate(zip(plan.steps, self.rows)))):
            if step.parents is not None:
                above = [rows[step.parents] for rows in above]
            rest = sparse.eye_array(step.size, total, k=start, format="csr")
            start += step.size
            for weights, rows in zip(row[1:], above):
                rest -= sparse.diags_array(weights) @ rows
            if width:
                rest -= sparse.csr_array(self.links[place]) @ plan.crossed_root(self.root) @ crossed
            found[step.effect] = sparse.diags_array(1 / row[0]) @ rest
            above.insert(0, found[step.effect])
        return [found[effect] for effect in range(len(found))]
