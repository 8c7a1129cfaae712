"""One factorisation of a design, which answers for the model and for every part of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import mul

import numpy as np
from scipy.linalg import lu

from polyformula.solver.compress import Compressed, compress, triangle_of
from polyformula.solver.rank import Selection, select_columns
from polyformula.solver.rows import BasisChange, Floats, Integers, Rows, row_lengths

TOLERANCE = 1e-7


@dataclass(eq=False)
class Factorisation:
    """With Q an orthonormal basis of the weighted model, built from X's columns left to right."""

    kept: Integers  # the columns of X that are not aliased; one a column of Q
    effects: Floats  # Q'y: the squares are the sequential sums of squares
    columns: Floats  # Q'W
    whitener: Floats  # Q = W @ whitener
    root: Floats  # Q = X @ root, with zeros for aliased columns; root @ root.T inverts X'X
    null: Floats  # W @ null = 0, one column an aliased column
    norms: Floats  # of W's columns
    stable_errors: Floats  # the lengths of the whitener's rows
    change: BasisChange | None
    tolerance: float
    by_gram: bool

    @property
    def rank(self) -> int:
        return len(self.kept)

    @cached_property
    def inverse_change(self) -> Floats:
        """X = W @ inverse_change."""
        return np.eye(len(self.norms)) if self.change is None else self.change.inverse()

    @property
    def written(self) -> Floats:
        """Q'X."""
        return self.columns @ self.inverse_change

    def inflation(self) -> float:
        """The sum of the variance inflation factors of W: about its squared condition number."""
        length = math.hypot(*map(mul, self.stable_errors.tolist(), self.norms.tolist()))
        return length * length

    def basis_of(self, columns: Sequence[int] | Integers) -> Floats:
        """A matrix B such that W @ B is well conditioned, and spans these columns of X."""
        return _mixing(self.inverse_change[:, columns], self.norms)

    def submodel(self, columns: Sequence[int] | Integers) -> Selection:
        """The fit on these columns of X alone, in this order, without a pass over the rows.

        Its residual sum of squares is the whole model's plus `unexplained`; `kept` counts within
        `columns`.
        """
        if self.change is None or not len(columns):
            part, floors = self.columns[:, columns], self.tolerance * self.norms[columns]
            return select_columns(part, self.effects, floors, None, False)
        mixing = self.basis_of(columns)
        floors = self.tolerance * self.norms @ np.abs(mixing)
        noise = self.change.noise(self.norms) @ np.abs(mixing)
        return select_columns(self.columns @ mixing, self.effects, floors, noise, False)


def factorise(
    rows: Rows, response: Floats, weights: Floats | None, tolerance: float = TOLERANCE
) -> Factorisation:
    """Factorise in one pass over the rows. The stable coefficients are whitener @ effects."""
    small = compress(rows, response, weights, tolerance)
    return factorise_compressed(small, rows.change, tolerance)


def factorise_columns(columns: Floats, response: Floats, tolerance: float) -> Factorisation:
    """Factorise a matrix that is held whole, columns by rows, with any weights already in it."""
    width = len(columns)
    triangle = triangle_of(np.concatenate([columns, response[None]]).T)[:width]
    small = Compressed(triangle[:, :width], triangle[:, width], True, False)
    return factorise_compressed(small, None, tolerance)


def factorise_compressed(
    small: Compressed, change: BasisChange | None, tolerance: float = TOLERANCE
) -> Factorisation:
    norms = row_lengths(small.columns.T)
    columns, floors = small.columns, tolerance * norms
    noise = None if change is None else change.noise(norms)
    mixing = None
    if change is not None and not change.is_triangular:
        mixing = _mixing(change.inverse(), norms)
        columns, floors = columns @ mixing, floors @ np.abs(mixing)
        noise = change.noise(norms) @ np.abs(mixing)
    found = select_columns(
        columns, small.response, floors, noise, small.is_triangular and mixing is None
    )

    width, rank = len(norms), len(found.kept)
    whitener, null, stable_columns = found.inverse, np.zeros((width, width - rank)), found.columns
    if rank < width:
        aliased = np.setdiff1d(np.arange(width), found.kept)
        whitener = np.zeros((width, rank))
        whitener[found.kept] = found.inverse
        null[found.kept] = -found.inverse @ found.columns[:, aliased]
        null[aliased] = np.eye(width - rank)
    if mixing is not None:
        whitener, null = mixing @ whitener, mixing @ null
        stable_columns = np.linalg.solve(mixing.T, found.columns.T).T

    root = whitener if change is None else change.matrix.dot(whitener)
    if change is not None and rank < width:
        # A kept column of W may draw on an aliased one of X: trade that for kept ones.
        written_null = change.matrix @ null
        # The rows are in the units of X's columns, which would mislead the pivoting.
        scaled = change.matrix[aliased] / np.where(norms > 0, norms, 1.0)
        sizes = np.hypot.reduce(scaled, 1, keepdims=True)
        trade = np.linalg.solve(written_null[aliased] / sizes, root[aliased] / sizes)
        whitener, root = whitener - null @ trade, root - written_null @ trade
        root[aliased] = 0.0
    parts = found.kept, found.effects, stable_columns, whitener, root, null
    return Factorisation(*parts, norms, row_lengths(whitener), change, tolerance, small.by_gram)


def _mixing(written: Floats, norms: Floats) -> Floats:
    """Tame combinations of W's columns whose first k span what the first k of W @ written do.

    They matter when a power stands before a lower one, as in `I(x^2) + x`. Elimination, unlike
    reflection, keeps the tiny entries of `written` apart from its huge ones.
    """
    scales = np.where(norms > 0, norms, 1.0)[:, None]
    return lu(written * scales, permute_l=True, check_finite=False)[0] / scales
