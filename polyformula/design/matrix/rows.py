"""Rows of a design matrix, made a block at a time: for small fits, large fits and prediction alike.

formulaic's materializer would hold the whole matrix, and costs a millisecond a call.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from polyformula.design.matrix.layout import ColumnLayout, Part, TermColumns
from polyformula.design.matrix.stable_basis import StableBasis
from polyformula.solver.compress import GRAM_FROM_ROWS
from polyformula.solver.double_double import DoubleDouble
from polyformula.solver.orthogonal import Recurrence
from polyformula.solver.rows import BLOCK_ROWS, Block
from polyformula.values.kinds import Floats

_MAX_BLOCK_CELLS = 2**21
_SPARSE_FROM_COLUMNS = 20  # fewer dummies than this are quicker dense


class Inputs(NamedTuple):
    rows: int
    atoms: list[Floats]
    parts: dict[int, Any]  # by variable: a factor's codes, or a Basis


class Design:
    """The solver's `Rows`."""

    def __init__(
        self,
        layout: ColumnLayout,
        matrix_of: Callable[[int, bool], Floats],
        stable: StableBasis | None,
        inputs: Inputs,
    ):
        self.count, self.width, self.inputs = inputs.rows, layout.width, inputs
        self.change = stable.change if stable else None
        self._shapes: Any = layout.shapes
        self._matrix_of = matrix_of
        self._terms = stable.lowering.terms if stable else layout.terms
        self._forms = stable.forms if stable else {}
        self._only_block: list[Block] | None = None
        self._dense_terms = self._terms
        self._sparse_terms: tuple[TermColumns, ...] = ()
        if self.count >= GRAM_FROM_ROWS and self.width > _SPARSE_FROM_COLUMNS:
            self._sparse_terms = tuple(filter(self._is_mostly_zeros, self._terms))
            self._dense_terms = tuple(t for t in self._terms if t not in self._sparse_terms)

    def blocks(self, dense: bool = False, turns: Iterator[int] | None = None) -> Iterable[Block]:
        if self._sparse_terms and not dense:
            return self._blocks(self._dense_terms, self._sparse_terms, turns)
        if self._only_block is None:
            if self._sparse_terms or self.count > _rows_for(self.width):
                return self._blocks(self._terms, (), turns)
            rows, whole = slice(0, self.count), np.empty((self.width, self.count))
            _fill(whole, self._terms, _Pieces(self, rows))
            self._only_block = [Block(rows, whole, None)]
        return self._only_block

    def matrix(self) -> Floats:
        """All rows at once, for those who ask to see them."""
        whole = np.empty((self.width, self.count))
        for block in self.blocks(dense=True):
            whole[:, block.rows] = block.dense
        return whole.T

    def exact_blocks(self) -> Iterator[tuple[slice, DoubleDouble]]:
        for rows in _slices(self.count, max(64, 2**16 // self.width)):
            pieces = _Pieces(self, rows, exact=True)
            products = [reduce(_cross, map(pieces.of, t.parts or (None,))) for t in self._terms]
            yield rows, DoubleDouble.stack(products)

    @property
    def cell_map(self) -> Any:
        return self._cell_map if self._sparse_terms else None

    def _blocks(
        self,
        dense_terms: tuple[TermColumns, ...],
        sparse_terms: tuple[TermColumns, ...],
        turns: Iterator[int] | None,
    ) -> Iterator[Block]:
        width = self.width - sum(term.stop - term.start for term in sparse_terms)
        step = _rows_for(width)
        dense = np.empty((width, min(step, self.count)))
        for rows in _slices(self.count, step, turns):
            if rows.stop - rows.start < dense.shape[1]:
                dense = np.empty((width, rows.stop - rows.start))
            pieces = _Pieces(self, rows)
            _fill(dense, dense_terms, pieces)
            yield Block(rows, dense, self._cells(pieces, rows) if sparse_terms else None)

    def _factors(self, term: TermColumns) -> list[Part]:
        return [part for part in term.parts if self._shapes[part.variable].levels]

    def _is_mostly_zeros(self, term: TermColumns) -> bool:
        levels = [self._shapes[part.variable].levels for part in term.parts]
        columns = math.prod(width for width, count in zip(term.widths, levels) if count)
        return columns >= _SPARSE_FROM_COLUMNS and math.prod(filter(None, levels)) <= 8 * columns

    def _cells(self, pieces: "_Pieces", rows: slice) -> Any:
        """For each sparse term and each of its numeric products, a row's cell and value."""
        places, values, taken = [], [], 0
        for term in self._sparse_terms:
            factors, cell, count = self._factors(term), np.zeros(1, np.int32), 1
            for part in factors:
                cell = cell + self.inputs.parts[part.variable][rows].astype(np.int32) * count
                count *= self._shapes[part.variable].levels
            others = [part for part in term.parts if part not in factors]
            for product in reduce(_cross, map(pieces.of, others or (None,))):
                places.append(cell + taken)
                values.append(product)
                taken += count
        starts = np.arange(0, len(places) * len(cell) + 1, len(places), dtype=np.int32)
        entries = np.column_stack(values).ravel(), np.column_stack(places).ravel(), starts
        return sparse.csr_array(entries, shape=(len(cell), taken))

    @cached_property
    def _cell_map(self) -> Any:
        places = [np.arange(term.start, term.stop) for term in self._dense_terms]
        matrices = [sparse.eye_array(sum(map(len, places)))] if places else []
        for term in self._sparse_terms:
            factors = self._factors(term)
            codings = [sparse.csr_array(self._matrix_of(*part[:2])) for part in reversed(factors)]
            by_product = term.positions([part not in factors for part in term.parts])
            matrices += [reduce(sparse.kron, codings)] * len(by_product)
            places.append(by_product.ravel())
        order = np.argsort(np.concatenate(places))
        return sparse.csr_array(sparse.block_diag(matrices, format="csc")[:, order])

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_only_block": None}


class _Pieces:
    """The variables' own columns on some rows, each made once: as W has them or, if exact, as X."""

    def __init__(self, design: Design, rows: slice, exact: bool = False):
        self._design, self._rows, self._exact = design, rows, exact
        self._made: dict[Part | None, Any] = {}
        self._powers: dict[tuple[int, bool], Any] = {}

    def of(self, part: Part | None) -> Any:
        """Columns by rows; a column of ones for None."""
        piece = self._made.get(part)
        if piece is None:
            monomials = part and self._design._shapes[part.variable].monomials
            if part and monomials:
                piece = self._products(monomials, part.reexpressed)
            else:
                piece = DoubleDouble.of(self._coded(part)) if self._exact else self._coded(part)
            self._made[part] = piece
        return piece

    def _coded(self, part: Part | None) -> Floats:
        design, rows = self._design, self._rows
        if part is None:
            return np.ones((1, rows.stop - rows.start))
        source, levels = design.inputs.parts[part.variable], design._shapes[part.variable].levels
        if not levels:
            return source.rule.columns(*[x[rows] for x in source.inputs])
        codes, marked = source[rows], np.arange(levels, dtype=np.min_scalar_type(-levels))[:, None]
        if part.full:
            return (codes == marked).astype(np.float64)
        matrix = design._matrix_of(part.variable, False)
        if len(codes) > levels**2 + 1000 and np.array_equal(matrix, np.eye(levels)[:, 1:]):
            return (codes == marked[1:]).astype(np.float64)  # twice as quick, for R's default
        return matrix.T.take(codes, axis=1, mode="clip")

    def _products(self, monomials: Any, reexpressed: frozenset[int]) -> Any:
        if len(monomials) == 1 == len(monomials[0]) and not self._exact:
            ((atom, k),) = monomials[0]
            return self._power(atom, k, atom in reexpressed)[None]
        columns = [
            reduce(mul, [self._power(atom, k, atom in reexpressed) for atom, k in monomial])
            for monomial in monomials
        ]
        if self._exact:
            return DoubleDouble.stack(columns)
        return columns[0][None] if len(columns) == 1 else np.array(columns)

    def _power(self, atom: int, power: int, reexpressed: bool) -> Any:
        powers: Any = self._powers.get((atom, reexpressed))
        if powers is None:
            x = self._design.inputs.atoms[atom][self._rows]
            form = self._design._forms[atom] if reexpressed else 0.0
            if self._exact:
                powers = [DoubleDouble.of(x)]
            elif isinstance(form, Recurrence):
                powers = form.rows(x)
            else:
                powers = [x - form if form else x]
            self._powers[atom, reexpressed] = powers
        while len(powers) < power:
            powers.append(powers[-1] * powers[0])
        return powers[power - 1]


def _fill(dense: Floats, terms: tuple[TermColumns, ...], pieces: _Pieces) -> None:
    done = 0
    for start, stop, parts, _ in terms:
        place = slice(done, done := done + stop - start)
        if not parts:
            dense[place].fill(1.0)
        elif len(parts) == 1:
            dense[place] = pieces.of(parts[0])
        else:
            _cross(reduce(_cross, map(pieces.of, parts[:-1])), pieces.of(parts[-1]), dense[place])


def _cross(fast: Any, slow: Any, out: Floats | None = None) -> Any:
    """Every product of a column of each."""
    if out is not None:
        return np.multiply(slow[:, None], fast, out=out.reshape(len(slow), *fast.shape))
    product = slow[:, None] * fast
    return product.reshape(product.shape[0] * product.shape[1], product.shape[2])


def _rows_for(width: int) -> int:
    return min(BLOCK_ROWS, max(width, _MAX_BLOCK_CELLS // (width + 1)))


def _slices(count: int, step: int, turns: Iterator[int] | None = None) -> Iterator[slice]:
    for turn in turns or itertools.count():
        if turn * step >= count:
            return
        yield slice(turn * step, min((turn + 1) * step, count))
