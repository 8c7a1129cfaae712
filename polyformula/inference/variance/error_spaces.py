"""Projection on the terms of `Error()`, without the dense design that R factorises.

A term is a sparse matrix: the indicators of its cells, times its numeric variables. The Gram matrix
of several terms falls apart into blocks, in repeated measures one for each subject, so the work
grows with the rows and not with the square of the subjects.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Factor, Floats, Logical, Value, numbers
from polyformula.values.limits import check_columns, check_size

_NEGLIGIBLE_EIGENVALUE = 1e-11  # of a Gram matrix with ones on its diagonal


def projected(
    columns: Floats, terms: Sequence[tuple[int, ...]], values: Sequence[Value]
) -> tuple[Floats, int]:
    """The part of each column that lies in the span of the terms, and the rank of that span."""
    factors = {k for k, value in enumerate(values) if isinstance(value, Factor | Logical)}
    sets = list(map(set, terms))
    widest = [x for x in sets if not any(x < other and other - x <= factors for other in sets)]
    blocks = [block for x in widest for block in _blocks([values[k] for k in x], len(columns))]
    design = sparse.csr_array(sparse.hstack(blocks))
    inverse, rank = _pseudoinverse(sparse.csr_array(design.T @ design))
    return design @ (inverse @ (design.T @ columns)), rank


def _blocks(values: list[Value], count: int) -> list[Any]:
    """Of columns with length one, or zero."""
    cells, products = np.zeros(count, np.int64), [np.ones(count)]
    for value in values:
        if isinstance(value, Factor | Logical):
            factor = as_factor(value)
            cells = pd.factorize(cells * len(factor.levels) + factor.codes)[0]
        else:
            products = [x * y for x in products for y in numbers(value).reshape(count, -1).T]
    lengths = [np.sqrt(np.bincount(cells, x * x))[cells] for x in products]
    return [
        sparse.csr_array((x / np.where(length > 0, length, 1), cells, np.arange(count + 1)))
        for x, length in zip(products, lengths)
    ]


def _pseudoinverse(gram: Any) -> tuple[Any, int]:
    """With its rank. All blocks of one size are decomposed together."""
    owners = connected_components(gram, directed=False)[1]
    sizes = np.bincount(owners)
    check_columns(sizes.max(), " These are the levels of crossed terms in Error().")
    check_size(np.square(sizes).sum(), "Error()")
    order, rank = np.argsort(owners, kind="stable"), 0
    entries = []
    for size in np.unique(sizes):
        members = order[sizes[owners[order]] == size]
        own = sparse.coo_array(gram[members][:, members])
        blocks = np.zeros((len(members) // size, size, size))
        blocks[own.row // size, own.row % size, own.col % size] = own.data
        roots, vectors = np.linalg.eigh(blocks)
        roots[roots < _NEGLIGIBLE_EIGENVALUE] = np.inf
        rank += int(np.isfinite(roots).sum())
        inverses = vectors / roots[:, None] @ vectors.transpose(0, 2, 1)
        rows = np.broadcast_to(members.reshape(-1, size, 1), blocks.shape)
        entries.append((inverses.ravel(), rows.ravel(), rows.transpose(0, 2, 1).ravel()))
    data, *places = map(np.concatenate, zip(*entries))
    return sparse.csr_array((data, tuple(places)), gram.shape), rank
