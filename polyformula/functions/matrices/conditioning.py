"""The size of a matrix, and how near it is to singular."""

import math
from typing import Literal, TypeAlias

import numpy as np
from scipy.linalg import solve_triangular

from polyformula.calls.arguments import ArrayLike, ObjectLike, as_value
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.matrices.algebra import as_numbers, solve
from polyformula.functions.matrices.qr import qr
from polyformula.values.kinds import Floats, is_matrix

NormType: TypeAlias = Literal["O", "o", "1", "I", "i", "F", "f", "E", "e", "M", "m", "2"]


@r_function("norm")
def norm(x: ArrayLike, type: NormType = "O") -> float:
    """The largest sum of sizes in a column ("O") or a row ("I"), or the largest size ("M").

    "F" is the root of the sum of squares, and "2" the largest singular value.
    """
    if not is_matrix(x) and type != "2":
        raise PolyformulaError('norm() of a vector needs type="2".')
    return _norm(as_numbers(x)[0], type)


def _norm(values: Floats, type: str) -> float:
    orders = {"O": 1, "1": 1, "I": math.inf, "2": 2}
    if type.upper() == "M":
        return float(np.abs(values).max())
    return float(np.linalg.norm(values, orders.get(type.upper())))


@r_function("kappa", pairs=False)
def kappa(
    z: ObjectLike, exact: bool = False, norm: NormType | None = None, *, inv_z: ArrayLike = None
) -> float:
    """The condition number of a matrix or a fit's design. As in R, it is rough unless `exact`."""
    is_fit = hasattr(z, "factorisation")
    values = np.asarray(qr(z)["qr"]) if is_fit else as_numbers(as_value(z, "z"))[0]
    values = np.triu(values[: values.shape[1]]) if is_fit else values
    if exact and norm in (None, "2"):
        sizes = np.linalg.svd(values, compute_uv=False)
        return float(sizes[0] / sizes[-1])
    if exact:
        inverse = solve(values) if inv_z is None else as_numbers(inv_z)[0]
        return _norm(values, str(norm)) * _norm(inverse, str(norm))
    if norm not in (None, "O", "1"):
        raise PolyformulaError("This `norm` needs exact=True.")
    if not is_fit:
        values = np.asarray(qr(values if len(values) >= values.shape[1] else values.T)["qr"])
    return _estimated(np.triu(values[: values.shape[1]]))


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
    return float(_norm(triangle, "O") * growth)
