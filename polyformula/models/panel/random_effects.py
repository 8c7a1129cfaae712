"""Random effects in a panel: Swamy and Arora's variances, and the transformation that they give.

The variances make the residual sums of squares of the within and the between fits equal to their
expectations, which holds for unbalanced panels too (Baltagi and Chang 1994).
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from polyformula.errors import PolyformulaError
from polyformula.models.panel.absorbing import Absorber
from polyformula.solver.factorisation import TOLERANCE, factorise_columns
from polyformula.solver.rows import Floats, Integers


def dummies(codes: Integers) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def group_means(columns: Floats, codes: Integers) -> Floats:
    return columns @ dummies(codes) / np.bincount(codes)


def variances(y: Floats, x: Floats, factors: Sequence[Integers]) -> Floats:
    """Of the idiosyncratic errors, and then of each factor's effects."""

    def fitted(columns: Floats) -> tuple[float, Floats]:
        basis = factorise_columns(columns[1:], columns[0], TOLERANCE).root.T @ columns[1:]
        return float(np.square(columns[0] - basis @ columns[0] @ basis).sum()), basis

    both, absorber = np.vstack([y, x]), Absorber(factors)
    absorber.absorb(within := both.copy())
    squares, basis = fitted(within)
    df = len(y) - len(basis) - sum(absorber.sizes) + len(factors) - 1
    system, sums = [[df, *[0] * len(factors)]], [squares]
    for codes, counts in zip(factors, absorber.totals):
        squares, basis = fitted(group_means(both, codes) * np.sqrt(counts))
        tables = [sparse.diags_array(counts**-0.5) @ dummies(codes).T @ dummies(x) for x in factors]
        traces = [x.power(2).sum() - np.square(basis @ x).sum() for x in tables]
        system, sums = [*system, [len(counts) - len(basis), *traces]], [*sums, squares]
    if min(row[0] for row in system) <= 0 or not sums[0]:
        raise PolyformulaError("Random effects need more individuals and periods than regressors.")
    return np.maximum(np.linalg.solve(system, sums), 0)


def shrinkage(ratio: float, counts: Floats) -> Floats:
    """Theta: the share of a group's mean that is taken out, given the ratio of the variances."""
    return 1 - (1 + ratio * counts) ** -0.5


def whitened(columns: Floats, factors: Sequence[Integers], ratios: Floats) -> Floats:
    """The columns under a transformation that leaves their errors independent."""
    first, counts = dummies(factors[0]), np.bincount(factors[0])
    shares = shrinkage(ratios[0], counts) / counts

    def partly_centred(x: Floats) -> Floats:
        return x - (x @ first * shares) @ first.T

    columns = partly_centred(columns)
    if len(factors) == 1:
        return columns
    second = dummies(factors[1])
    table = first.T @ second
    shared = table.T @ sparse.diags_array(2 * shares - shares**2 * counts) @ table
    values, vectors = np.linalg.eigh((second.T @ second - shared).toarray())
    core = vectors * (shrinkage(ratios[1], values) / values) @ vectors.T
    return columns - partly_centred(partly_centred(columns) @ second @ core @ second.T)
