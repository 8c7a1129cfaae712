"""Draws of correlated normal vectors."""

import math
from typing import Literal

import numpy as np
import pandas as pd
import scipy.linalg

from polyformula.calls.arguments import ArrayLike, count
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError, RError
from polyformula.functions.matrices.algebra import square
from polyformula.functions.matrices.spectra import has_signs_of_r
from polyformula.functions.random.distributions import rnorm
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats, Value, matrix_of, names_of, with_names


def _axes(covariance: Floats, size: int, tol: float) -> tuple[Floats, Floats]:
    """The eigenvectors, from the longest axis, and the standard deviation along each."""
    if len(covariance) != size:
        raise RError(f"There are {size} means, but the covariance has {len(covariance)} rows.")
    variances, vectors = scipy.linalg.eigh(covariance, driver="evr")
    if variances[0] < -tol * abs(variances[-1]):
        raise PolyformulaError("The covariance matrix is not positive definite.")
    return vectors[:, ::-1], np.sqrt(variances[::-1].clip(0))


@r_function_returning[np.ndarray | pd.Series | pd.DataFrame](
    "mvrnorm", package="MASS", pairs=False, effects=Effect.DRAWS
)
def mvrnorm(
    n: int = 1,
    mu: ArrayLike = None,
    Sigma: ArrayLike = None,
    tol: float = 1e-6,
    empirical: bool = False,
) -> Value:
    """`n` rows of normal draws with means `mu` and covariance `Sigma`: the ones MASS gives.

    From three variables on, rounding in `Sigma` changes R's draws altogether. So it must then be
    diagonal, or of typed numbers and at most 32 variables. `rmvnorm` takes any covariance.
    With `empirical`, the draws have exactly these means and this covariance.
    """
    means, (covariance, (names, _)) = as_floats(mu), square(Sigma, "mvrnorm")
    vectors, lengths = _axes(covariance, len(means), tol)
    if not has_signs_of_r(covariance):
        raise PolyformulaError(
            "For this `Sigma`, R's draws depend on its last bits, so they cannot be repeated. "
            "r.rmvnorm(n, mu, Sigma) draws from the same distribution."
        )
    draws = rnorm(count(n, "n", len(means) + 1 if empirical else 1) * len(means)).reshape(-1, n).T
    if empirical:
        draws -= draws.mean(axis=0)
        draws = draws @ np.linalg.svd(draws, False)[2].T
        draws /= draws.std(axis=0, ddof=1)
    draws = means + draws @ (vectors * lengths).T
    names = names if names_of(mu) is None else names_of(mu)
    return with_names(draws[0], names) if n == 1 else matrix_of(draws, names)


@r_function("rmvnorm", package="mvtnorm", pairs=False, effects=Effect.DRAWS)
def rmvnorm(
    n: int,
    mean: ArrayLike = None,
    sigma: ArrayLike = None,
    method: Literal["eigen", "svd"] = "eigen",
) -> Value:
    """`n` rows of normal draws with this mean and covariance: the ones mvtnorm gives."""
    means = as_floats(mean)
    covariance = np.eye(len(means)) if sigma is None else square(sigma, "rmvnorm")[0]
    means = np.zeros(len(covariance)) if mean is None else means
    if not np.allclose(covariance, covariance.T, 1.5e-8, 1.5e-8 * np.abs(covariance).mean()):
        raise RError("`sigma` must be symmetric.", in_r="sigma must be a symmetric matrix")
    vectors, lengths = _axes(covariance, len(means), math.sqrt(math.ulp(1)))
    draws = rnorm(count(n, "n") * len(means)).reshape(n, len(means))
    return matrix_of(means + draws @ (vectors * lengths) @ vectors.T, names_of(mean))
