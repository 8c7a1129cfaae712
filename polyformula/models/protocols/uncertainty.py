"""`Uncertainty`: the answer to the one question that inference asks of a model.

For some linear functions of the coefficients: what is their covariance, and what are the degrees of
freedom of each and of all together? A sandwich is another answer, and so are Satterthwaite's and
Kenward and Roger's methods.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.solver.rows import Floats, row_lengths


class WaldTest(NamedTuple):
    chisq: float
    f: float
    count: int  # type: ignore[assignment]  # of equations
    df: float
    p: float  # of F


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The covariance is `scale * root @ root.T`. Functions are rows in stable coordinates."""

    root: Floats  # a row a coefficient; zero where aliased
    stable_root: Floats
    scale: float
    df: float  # infinite for normal theory; NaN if `df_of` must be asked
    _: KW_ONLY
    name: str = ""  # of errors that are not the usual ones
    remark: str = ""  # on the degrees of freedom, for the notes under marginal means
    # Clustering in several ways can leave negative eigenvalues. These first columns subtract.
    negative: int = 0

    def df_of(self, functions: Floats) -> Floats:
        return np.full(len(functions), float(self.df))

    def joint_df(self, functions: Floats) -> tuple[float, float]:
        """The denominator's degrees of freedom, and a factor for the F statistic."""
        return self.df, 1.0

    def loadings(self, functions: Floats) -> Floats:
        """A root of the functions' covariance."""
        return functions @ self.stable_root * math.sqrt(self.scale)

    def errors_of(self, functions: Floats) -> Floats:
        return self.lengths(self.loadings(functions))

    @property
    def errors(self) -> Floats:
        """Of the coefficients."""
        return self.lengths(self.root) * math.sqrt(self.scale)

    def lengths(self, rows: Floats) -> Floats:
        """The roots of the diagonal of `products`."""
        if not self.negative:
            return row_lengths(rows)
        with np.errstate(invalid="ignore"):
            return np.sqrt(np.einsum("ij,ij->i", self._signed(rows), rows))

    def products(self, rows: Floats) -> Floats:
        """The covariance of which these rows, from `root` or `loadings`, are a root."""
        return self._signed(rows) @ rows.T

    def _signed(self, rows: Floats) -> Floats:
        return rows * np.where(np.arange(rows.shape[1]) < self.negative, -1.0, 1.0)

    def chisq(self, functions: Floats, departures: Floats) -> float:
        """Wald's statistic, for functions of the coefficients as they are written."""
        root = functions @ self.root
        if not np.isfinite(root).all():
            raise PolyformulaError(f'{self.name} errors are undefined for this fit. Use "HC1".')
        return quadratic_form(root, self.negative, departures) / self.scale


def quadratic_form(root: Floats, negative: int, departures: Floats) -> float:
    """Chi-squared from a root of the departures' covariance, which is formed only if it must be."""
    if negative:
        root, negative = signed_root(root @ root.T - 2 * root[:, :negative] @ root[:, :negative].T)
    triangle: Any = np.linalg.qr(root.T, mode="r")
    if negative or len(triangle) < len(departures) or not triangle.diagonal().all():
        raise PolyformulaError(
            "The covariance matrix is singular, or not positive definite, for this hypothesis."
        )
    standardised = np.linalg.solve(triangle.T, departures)
    return float(standardised @ standardised)


def signed_root(matrix: Floats) -> tuple[Floats, int]:
    """A root of a symmetric matrix, and how many of its first columns subtract.

    Clustered covariances are often singular, which rules out a Cholesky factor.
    """
    if not np.isfinite(matrix).all():
        return np.full(matrix.shape, np.nan), 0
    scales = np.sqrt(np.abs(matrix.diagonal()))
    scales[scales == 0] = 1.0
    values, vectors = np.linalg.eigh(matrix / scales / scales[:, None])
    sizes = np.abs(values)
    real = (values < -1e-8) | (values > len(values) * np.finfo(float).eps * sizes.max(initial=0))
    root = scales[:, None] * vectors[:, real] * np.sqrt(sizes[real])
    return root, int(np.count_nonzero(values[real] < 0))
