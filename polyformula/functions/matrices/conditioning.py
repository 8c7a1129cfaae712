"""`kappa`: how near a matrix is to singular."""

import math

import numpy as np
from scipy.linalg import solve_triangular

from polyformula.calls.arguments import ObjectLike, as_value
from polyformula.calls.function import r_function
from polyformula.functions.matrices.algebra import as_numbers
from polyformula.functions.matrices.qr import qr
from polyformula.values.kinds import Floats


@r_function("kappa", pairs=False)
def kappa(z: ObjectLike, exact: bool = False) -> float:
    """The condition number of a matrix or a fit's design. As in R, it is rough unless `exact`."""
    if not hasattr(z, "factorisation"):
        values = as_numbers(as_value(z, "z"))[0]
        z = values if len(values) >= values.shape[1] else values.T
    packed = np.asarray(qr(z)["qr"])
    triangle = np.triu(packed[: packed.shape[1]])
    return float(np.linalg.cond(triangle)) if exact else _estimated(triangle)


def _estimated(triangle: Floats) -> float:
    """Cline, Moler, Stewart and Wilkinson (1979): solve for signs that make the solution grow."""
    if not triangle.diagonal().all():
        return math.inf
    sums, solution = np.zeros((2, len(triangle)))
    for k, row in enumerate(triangle):
        tops = np.array([1, -1]) * (-1 if sums[k] > 0 else 1) - sums[k]
        ahead = sums[k + 1 :] + np.outer(tops / row[k], row[k + 1 :])
        best = np.argmax(np.abs(tops) + np.abs(ahead).sum(axis=1))
        solution[k], sums[k + 1 :] = tops[best] / row[k], ahead[best]
    growth = np.abs(solve_triangular(triangle, solution)).sum() / np.abs(solution).sum()
    return float(np.linalg.norm(triangle, 1) * growth)
