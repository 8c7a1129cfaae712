"""Eigenvalues and singular values, by the LAPACK routines that R calls."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, RError, departs_from_r
from polyformula.functions.matrices.algebra import as_numbers, square
from polyformula.reports.report import ListReport
from polyformula.text.rounding import to_significant
from polyformula.values.kinds import Floats

_MOST_UNBLOCKED = 32  # beyond this, builds of LAPACK round in different orders


def has_signs_of_r(matrix: Floats) -> bool:
    """Whether the eigenvectors of a symmetric matrix are sure to be R's.

    From three columns on, rounding decides their signs. So the matrix must be R's to the last bit,
    as one of typed numbers is, and one from a fit is not.
    """
    if len(matrix) < 3 or not np.tril(matrix, -1).any():
        return True
    is_typed = np.allclose(to_significant(matrix.ravel(), 11), matrix.ravel(), 1e-15, 0)
    return is_typed and len(matrix) <= _MOST_UNBLOCKED


@r_function("eigen")
def eigen(
    x: ArrayLike, symmetric: bool | None = None, only_values: bool = False
) -> "Eigen | dict[str, Any]":
    """The eigenvalues, from the largest, and the eigenvectors. Their signs are arbitrary."""
    matrix = square(x, "eigen")[0]
    if np.allclose(matrix, matrix.T, 1e-13, 0) if symmetric is None else symmetric:
        values, vectors = scipy.linalg.eigh(matrix, driver="evr")
        order = np.arange(len(values))[::-1]
        if not (only_values or has_signs_of_r(matrix)):
            departs_from_r("The eigenvectors may have other signs than R's.")
    else:
        values, vectors = np.linalg.eig(matrix)
        if np.iscomplexobj(values):
            raise PolyformulaError("The eigenvalues are complex numbers, which are not supported.")
        order = np.argsort(-np.abs(values), kind="stable")
    if only_values:
        return {"values": values[order], "vectors": None}
    return Eigen(values[order], vectors[:, order])


@dataclass(frozen=True, repr=False, eq=False)
class Eigen(ListReport):
    R_CLASS = ("eigen",)
    _COMPONENTS = ("values", "vectors")

    values: Floats
    vectors: Floats

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return "eigen() decomposition\n" + super().render(digits)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.vectors.T, self.values)


@r_function("svd")
def svd(x: ArrayLike, nu: int | None = None, nv: int | None = None) -> dict[str, Floats]:
    """The singular values `d`, and `nu` left and `nv` right vectors, `u` and `v`."""
    values = as_numbers(x)[0]
    if not (values.size and np.isfinite(values).all()):
        raise RError("svd() needs finite numbers.", in_r="infinite or missing values in 'x'")
    nu, nv = (min(values.shape) if wanted is None else wanted for wanted in (nu, nv))
    u, d, v = np.linalg.svd(values, max(nu, nv) > min(values.shape))
    return {name: a for name, a in {"d": d, "u": u[:, :nu], "v": v[:nv].T}.items() if a.size}
