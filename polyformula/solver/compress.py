"""Shrink a tall problem to a small one with the same solution: A = Q'W and b = Q'y.

A Gram matrix is several times quicker than Householder reflections, but squares the condition
number. It is kept only when its own factor shows that little was lost.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from polyformula.solver.rows import (
    Floats,
    Integers,
    Rows,
    cross_products,
    multiply,
    weighted_squares,
)

GRAM_FROM_ROWS = 1000  # with fewer, reflections cost no more

# A Gram matrix costs the variances about log10(inflation) digits. Counts of dummies are exact, and
# a rare baseline level alone inflates the intercept by n / its count, so they get more room.
_MAX_INFLATION = 1e4
_MAX_INFLATION_WITH_CELLS = 1e7
_NEGLIGIBLE_PIVOT = 1e-11


class Compressed(NamedTuple):
    columns: Floats
    response: Floats
    is_triangular: bool
    by_gram: bool


def compress(rows: Rows, response: Floats, weights: Floats | None, tolerance: float) -> Compressed:
    if rows.count >= GRAM_FROM_ROWS and rows.width:
        with np.errstate(all="ignore"):
            compressed = _by_gram(rows, response, weights, tolerance)
        if compressed:
            return compressed
    return _by_reflections(rows, response, weights)


def triangle_of(matrix: Floats) -> Floats:
    """R of a QR factorisation without pivoting. The matrix may be overwritten."""
    size = min(matrix.shape)
    if matrix.size < 4096:
        packed = lapack.dgeqrf(matrix, overwrite_a=True)[0]
    else:  # the recursive form, which is much quicker on tall blocks
        packed = lapack.dgeqrt(min(size, 32), matrix, overwrite_a=True)[0]
    if matrix.shape[1] > 64:
        return np.triu(packed[:size])
    triangle = packed[:size].copy()
    triangle.put(_lower_places(size, matrix.shape[1]), 0.0)
    return triangle


@lru_cache(maxsize=256)
def _lower_places(height: int, width: int) -> Integers:
    return np.flatnonzero(np.tri(height, width, -1))  # np.triu itself takes longer than a small QR


def _by_reflections(rows: Rows, response: Floats, weights: Floats | None) -> Compressed:
    width = rows.width
    triangle: Any = None
    for block in rows.blocks(dense=True):
        stacked = np.empty((width + 1, block.dense.shape[1]))
        stacked[:width], stacked[width] = block.dense, response[block.rows]
        if weights is not None:
            stacked *= np.sqrt(weights[block.rows])
        own = triangle_of(stacked.T)
        triangle = own if triangle is None else triangle_of(np.concatenate((triangle, own)))
    return Compressed(triangle[:width, :width], triangle[:width, width], True, False)


def _by_gram(
    rows: Rows, response: Floats, weights: Floats | None, tolerance: float
) -> Compressed | None:
    gram, moments = cross_products(rows, response, weights)
    norms = np.sqrt(gram.diagonal())
    if not (np.isfinite(norms.sum() + moments.sum()) and norms.any()):
        return None
    if (norms[norms > 0] < 1e-140).any():  # the squares have begun to underflow
        return None
    scales = np.where(norms > 0, norms, 1.0)
    scaled = gram / scales / scales[:, None]

    rank, order = rows.width, np.arange(rows.width)
    try:
        # NumPy's, like the products: SciPy's threads would wait for NumPy's to stop spinning.
        factor = np.linalg.cholesky(scaled).T
        is_triangular = factor.diagonal().min() ** 2 > _NEGLIGIBLE_PIVOT
    except np.linalg.LinAlgError:
        is_triangular = False
    if not is_triangular:
        factor, pivots, rank, _ = lapack.dpstrf(scaled, tol=_NEGLIGIBLE_PIVOT)
        factor, order = np.triu(factor[:rank]), pivots - 1
    inverse = lapack.dtrtri(factor[:, :rank])[0]
    limit = _MAX_INFLATION if rows.cell_map is None else _MAX_INFLATION_WITH_CELLS
    if not np.einsum("ij,ij->i", inverse, inverse).max() <= limit:
        return None

    if rank < rows.width:
        # A Gram matrix cannot tell "aliased" from "nearly": ask the rows themselves, about one
        # irregular mix of all the suspected dependencies.
        mix = 1.5 + np.cos(np.arange(rows.width - rank)) / 2
        null = np.empty(rows.width)
        null[order] = np.concatenate([-inverse @ (factor[:, rank:] @ mix), mix])
        if not weighted_squares(multiply(rows, null / scales), weights) < (tolerance / 100) ** 2:
            return None

    columns = np.empty(factor.shape)
    columns[:, order] = factor * norms[order]
    return Compressed(columns, (moments / scales)[order[:rank]] @ inverse, is_triangular, True)
