"""What the solver asks of a design, and the passes that it makes over the rows.

A design has two sets of columns with the same span. X is the one that the user wrote, and whose
coefficients are reported. W = X T is a *stable*, well-conditioned set (centred, with raw powers
replaced by orthogonal ones), in which everything is computed. Neither is ever held whole.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyformula.solver.double_double import DoubleDouble

# For the reader: NumPy's stubs lose track of dtypes too often for mypy to check them.
Floats: TypeAlias = NDArray[Any]
Integers: TypeAlias = NDArray[Any]

BLOCK_ROWS = 32768  # long enough to hide Python's overhead, short enough to stay in cache

# OpenBLAS shares a longer dot product among threads. They gain nothing on so little work, take ten
# times as long on a busy machine, and spin on afterwards in the way of SciPy's own OpenBLAS.
_LONGEST_BLAS_DOT = 10_000


class Block(NamedTuple):
    """Some rows of W. Dummies of a large factor come as sparse indicators of their cells."""

    rows: slice
    dense: Floats  # columns by rows, so that each column is contiguous
    cells: Any  # a sparse array of rows by cells, or None


@dataclass(frozen=True, slots=True, eq=False)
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

    def blocks(self, dense: bool = False) -> Iterable[Block]:
        """W, without cells if `dense`. A block is read-only, and valid until the next is made."""

    def exact_blocks(self) -> Iterable[tuple[slice, DoubleDouble]]:
        """X, columns by rows, with its powers and products in twice the precision."""


def cross_products(rows: Rows, response: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """W'W and W'y, weighted."""
    gram: Any = 0.0
    mixed: Any = 0.0
    among_cells: Any = 0
    moments: Any = 0.0
    for block in rows.blocks():
        dense, cells, y = block.dense, block.cells, response[block.rows]
        if weights is not None:
            roots = np.sqrt(weights[block.rows])
            dense, y = dense * roots, y * roots
            cells = None if cells is None else sparse.diags_array(roots) @ cells
        gram += gram_of(dense)
        moments += _transposed_product(dense, cells, y)
        if cells is not None:
            mixed += cells.T @ dense.T
            among_cells += cells.T @ cells
    if rows.cell_map is None:
        return gram, moments
    whole = sparse.block_array([[gram, mixed.T], [mixed, among_cells]], format="csr")
    return (rows.cell_map.T @ whole @ rows.cell_map).toarray(), rows.cell_map.T @ moments


def gram_of(columns: Floats) -> Floats:
    """The products of each pair of columns, which are given as rows."""
    width = len(columns)
    if width > 12:
        return columns @ columns.T
    gram = np.empty((width, width))  # BLAS's matrix product is slow on so few
    for k in range(width):
        gram[k, k:] = gram[k:, k] = _transposed_product(columns[k:], None, columns[k])
    return gram


def multiply(rows: Rows, stable: Floats) -> Floats:
    """W times a vector."""
    vector = stable if rows.cell_map is None else rows.cell_map @ stable
    product = np.empty(rows.count)
    for block in rows.blocks():
        _product(block, vector, product[block.rows])
    return product


def residuals_and_gradient(
    rows: Rows, stable: Floats, response: Floats, weights: Floats | None
) -> tuple[Floats, Floats]:
    """The residuals r = y - W b and the weighted W'r, in one pass."""
    vector = stable if rows.cell_map is None else rows.cell_map @ stable
    residuals = np.empty(rows.count)
    gradient: Any = 0.0
    for block in rows.blocks():
        part = _product(block, vector, residuals[block.rows])
        np.subtract(response[block.rows], part, out=part)
        weighted = part if weights is None else part * weights[block.rows]
        gradient += _transposed_product(block.dense, block.cells, weighted)
    return residuals, gradient if rows.cell_map is None else rows.cell_map.T @ gradient


def squared_lengths(rows: Rows, matrix: Floats) -> Floats:
    """The sum of squares of each row of W @ matrix: leverages, or variances of predictions."""
    return product_and_lengths(rows, None, matrix)[1]


def product_and_lengths(rows: Rows, stable: Floats | None, matrix: Floats) -> tuple[Floats, Floats]:
    """`multiply`, if there is a vector, and `squared_lengths` in one pass."""
    product, lengths = np.empty(0 if stable is None else rows.count), np.empty(rows.count)
    for block in rows.blocks(dense=True):
        if stable is not None:
            _product(block, stable, product[block.rows])
        turned = matrix.T @ block.dense
        np.einsum("ij,ij->j", turned, turned, out=lengths[block.rows])
    return product, lengths


def weighted_squares(values: Floats, weights: Floats | None) -> float:
    return inner(values, values if weights is None else values * weights)


def inner(first: Floats, second: Floats) -> float:
    if len(first) <= _LONGEST_BLAS_DOT:
        return float(first.dot(second))
    return float(np.einsum("i,i", first, second))


def _product(block: Block, vector: Floats, out: Floats) -> Floats:
    split = len(block.dense)
    vector[:split].dot(block.dense, out=out)
    if block.cells is not None:
        out += block.cells @ vector[split:]
    return out


def _transposed_product(dense: Floats, cells: Any, vector: Floats) -> Floats:
    product = np.array([inner(dense[0], vector)]) if len(dense) == 1 else dense.dot(vector)
    return product if cells is None else np.concatenate([product, vector @ cells])
