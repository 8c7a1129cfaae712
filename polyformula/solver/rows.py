"""What the solver asks of a design, and the passes that it makes over the rows.

A design has two sets of columns with the same span. X is the one that the user wrote, and whose
coefficients are reported. W = X T is a *stable*, well-conditioned set (centred, with raw powers
replaced by orthogonal ones), in which everything is computed. Neither is ever held whole.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyformula.solver.double_double import DoubleDouble
from polyformula.solver.threads import on_two_cores

# For the reader: NumPy's stubs lose track of dtypes too often for mypy to check them.
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]
T = TypeVar("T")

BLOCK_ROWS = 32768  # long enough to hide Python's overhead, short enough to stay in cache

# OpenBLAS shares a longer dot product among threads. They gain nothing on so little work, take ten
# times as long on a busy machine, and spin on afterwards in the way of SciPy's own OpenBLAS.
_LONGEST_BLAS_DOT = 10_000
_FEW_COLUMNS = 12  # with more, BLAS's matrix product is quick, and has threads of its own
_SHARED_FROM_ROWS = 4 * BLOCK_ROWS


class Block(NamedTuple):
    """Some rows of W. Dummies of a large factor come as sparse indicators of their cells."""

    rows: slice
    dense: Floats  # columns by rows, so that each column is contiguous
    cells: Any  # a sparse array of rows by cells, or None


@dataclass(slots=True, eq=False)
class BasisChange:
    """How W was made from X."""

    matrix: Floats  # T
    degrees: Integers  # a column of W uses its own of X and columns of lower degree
    is_triangular: bool  # whether those all stand to its left
    # Entries (source, target, multiplier): rounding in the data moves a column of W by up to the
    # sum of multiplier * norm(source) over its entries.
    rounding: tuple[Integers, Integers, Floats]

    def inverse(self) -> Floats:
        # In order of degree T is triangular, so no row exchange mixes its very unequal entries.
        order = np.argsort(self.degrees, kind="stable")
        inverse = np.empty_like(self.matrix)
        inverse[np.ix_(order, order)] = np.linalg.inv(self.matrix[np.ix_(order, order)])
        return inverse

    def noise(self, norms: Floats) -> Floats:
        sources, targets, multipliers = self.rounding
        return np.bincount(targets, multipliers * norms[sources], len(norms))


class Rows(Protocol):
    count: int
    width: int
    change: BasisChange | None  # None if W is X

    @property
    def cell_map(self) -> Any:
        """A sparse array with W = [dense.T, cells] @ cell_map, or None if there are no cells."""

    def blocks(self, dense: bool = False, turns: Iterator[int] | None = None) -> Iterable[Block]:
        """W, without cells if `dense`. A block is read-only, and valid until the next is made.

        `turns` gives the number of each block to make, so that threads can share the work.
        """

    def exact_blocks(self) -> Iterable[tuple[slice, DoubleDouble]]:
        """X, columns by rows, with its powers and products in twice the precision."""


def each_block(work: Callable[[Block], T], rows: Rows, dense: bool = False) -> Iterable[T]:
    """The results in the order of the rows, so that their sum never depends on the threads."""
    if rows.count < _SHARED_FROM_ROWS or rows.width > _FEW_COLUMNS:
        return map(work, rows.blocks(dense))
    turns, found = itertools.count(), dict[int, T]()
    on_two_cores(lambda: found.update((x.rows.start, work(x)) for x in rows.blocks(dense, turns)))
    return [found[start] for start in sorted(found)]


def cross_products(rows: Rows, response: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """W'W and W'y, weighted."""

    def products(block: Block) -> list[Any]:
        dense, cells, y = block.dense, block.cells, response[block.rows]
        if weights is not None:
            roots = np.sqrt(weights[block.rows])
            dense, y = dense * roots, y * roots
            cells = None if cells is None else sparse.diags_array(roots) @ cells
        with_cells = [] if cells is None else [cells.T @ dense.T, cells.T @ cells]
        return [gram_of(dense), _transposed_product(dense, cells, y), *with_cells]

    gram, moments, *with_cells = reduce(
        lambda sums, more: list(map(iadd, sums, more)), each_block(products, rows)
    )
    if rows.cell_map is None:
        return gram, moments
    mixed, among_cells = with_cells
    whole = sparse.block_array([[gram, mixed.T], [mixed, among_cells]], format="csr")
    return (rows.cell_map.T @ whole @ rows.cell_map).toarray(), rows.cell_map.T @ moments


def gram_of(columns: Floats) -> Floats:
    """The products of each pair of columns, which are given as rows."""
    width = len(columns)
    if width > _FEW_COLUMNS:
        return columns @ columns.T
    gram = np.empty((width, width))  # BLAS's matrix product is slow on so few
    for k in range(width):
        gram[k, k:] = gram[k:, k] = _transposed_product(columns[k:], None, columns[k])
    return gram


def multiply(rows: Rows, stable: Floats) -> Floats:
    """W times a vector."""
    if type(blocks := rows.blocks()) is list:  # a small design keeps its one block
        return stable.dot(blocks[0].dense)
    vector = stable if rows.cell_map is None else rows.cell_map @ stable
    product = np.empty(rows.count)
    list(each_block(lambda block: _product(block, vector, product[block.rows]), rows))
    return product


def residuals_and_gradient(
    rows: Rows, stable: Floats, response: Floats, weights: Floats | None
) -> tuple[Floats, Floats]:
    """The residuals r = y - W b and the weighted W'r, in one pass."""
    vector = stable if rows.cell_map is None else rows.cell_map @ stable
    residuals = np.empty(rows.count)

    def gradient_of(block: Block) -> Floats:
        part = _product(block, vector, residuals[block.rows])
        np.subtract(response[block.rows], part, out=part)
        weighted = part if weights is None else part * weights[block.rows]
        return _transposed_product(block.dense, block.cells, weighted)

    gradient: Any = sum(each_block(gradient_of, rows))
    return residuals, gradient if rows.cell_map is None else rows.cell_map.T @ gradient


def squared_lengths(rows: Rows, matrix: Floats) -> Floats:
    """The sum of squares of each row of W @ matrix: leverages, or variances of predictions."""
    return product_and_lengths(rows, None, matrix)[1]


def product_and_lengths(rows: Rows, stable: Floats | None, matrix: Floats) -> tuple[Floats, Floats]:
    """`multiply`, if there is a vector, and `squared_lengths` in one pass."""
    product, lengths = np.empty(0 if stable is None else rows.count), np.empty(rows.count)

    def fill(block: Block) -> None:
        if stable is not None:
            _product(block, stable, product[block.rows])
        turned = matrix.T @ block.dense
        np.einsum("ij,ij->j", turned, turned, out=lengths[block.rows])

    list(each_block(fill, rows, dense=True))
    return product, lengths


def row_lengths(matrix: Floats) -> Floats:
    """Euclidean, and safe from overflow. On a few numbers, Python's are the quicker."""
    if matrix.size > 100:
        return np.hypot.reduce(matrix, 1)
    return np.array(list(itertools.starmap(math.hypot, matrix.tolist())))


def weighted_squares(values: Floats, weights: Floats | None) -> float:
    return inner(values, values if weights is None else values * weights)


def inner(first: Floats, second: Floats) -> float:
    if len(first) <= _LONGEST_BLAS_DOT:
        return float(first.dot(second))
    return float(np.einsum("i,i", first, second))


def _product(block: Block, vector: Floats, out: Floats) -> Floats:
    if block.cells is None:
        return vector.dot(block.dense, out)
    split = len(block.dense)
    vector[:split].dot(block.dense, out)
    out += block.cells @ vector[split:]
    return out


def _transposed_product(dense: Floats, cells: Any, vector: Floats) -> Floats:
    product = np.array([inner(dense[0], vector)]) if len(dense) == 1 else dense.dot(vector)
    return product if cells is None else np.concatenate([product, vector @ cells])
