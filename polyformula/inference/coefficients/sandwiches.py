"""Covariances of the coefficients that allow for unequal variances and clusters.

The models compute them, as `vcov=` does. These functions give them as R's matrices.
"""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import match_choice, quietly
from polyformula.inference.diagnostics.influence import by_weighted_row
from polyformula.models.arguments import ByName, ByRow, Data
from polyformula.models.covariances import kind_of_covariance, with_kind
from polyformula.models.protocols.factorised import LinearFit
from polyformula.models.protocols.model import generic
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.scored import Scored
from polyformula.models.protocols.scores import FitWithScores, WhiteType, WithScores
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.text.undefined import undefined_as_nan


@r_function("vcovHC", package="sandwich")
@generic
def vcovHC(x: FitWithScores, type: str | None = None, **options: Any) -> pd.DataFrame:
    """The heteroscedasticity-consistent covariance of an `lm` or `glm` fit's coefficients.

    Aliased coefficients and rows of zero weight are left out. `type` is "HC3" by default, or "HC0"
    to "HC5", or "const", which is always the usual `vcov`.
    """
    return as_matrix(x, x.white(match_choice(type or "HC3", get_args(WhiteType), "type")))


@r_function("sandwich", package="sandwich")
def sandwich(x: FitWithScores, *, adjust: bool = False) -> pd.DataFrame:
    """`vcovHC` of type "HC0" or, with `adjust`, "HC1"."""
    return as_matrix(x, x.white("HC1" if adjust else "HC0"))


@r_function("hccm", package="car")
def hccm(
    model: LinearFit, type: Literal["hc3", "hc0", "hc1", "hc2", "hc4"] = "hc3"
) -> pd.DataFrame:
    """car's name for `vcovHC` of an `lm` fit."""
    return vcovHC(model, type.upper())


@r_function("vcovCL", package="sandwich")
def vcovCL(
    x: FitWithScores,
    cluster: ByRow | Data = None,
    type: Literal["HC", "HC0", "HC1", "HC2", "HC3"] | None = None,
    *,
    fix: bool = False,
    cadjust: bool = True,
    multi0: bool = False,
    data: Data = None,
    env: ByName = None,
) -> pd.DataFrame:
    """The clustered covariance of an `lm` or `glm` fit's coefficients.

    Parameters
    ----------
    cluster
        A vector, a formula such as "~ firm + year", or a frame or dict of up to 8 vectors. Rows
        that the fit dropped are dropped from it too.
    type
        By default "HC1" for `lm`, and "HC0" for `aov` and `glm`. With `cadjust=False`, "HC3" is the
        jackknife of the clusters, which sandwich's is not under weights or for a `glm`.
    fix
        Sets negative eigenvalues to zero.
    multi0
        With several ways, the overlap of them all is the plain HC0.
    """
    found = x.clustered(cluster, Caller(), type, cadjust, multi0, data, env)
    covariance = as_matrix(x, found)
    if fix and found.negative:
        values, vectors = np.linalg.eigh(covariance)
        covariance[:] = (vectors * values.clip(0)) @ vectors.T
    return with_kind(covariance, found.name)


@r_function("estfun", package="sandwich")
def estfun(x: FitWithScores) -> pd.DataFrame:
    """Each row's score: its part in the derivative of the criterion by each coefficient."""
    scores = np.linalg.solve(x.root[x.kept].T, x.score_basis() * x.score_residuals).T
    return by_weighted_row(x, scores / _dispersion(x), x.name_index().take(x.kept))  # type: ignore[arg-type]


@r_function("bread", package="sandwich")
def bread(x: FitWithScores) -> pd.DataFrame:
    """The inverse of the mean derivative of the scores."""
    return x.kept_matrix(x.root[x.kept] @ x.root[x.kept].T * x.observations * _dispersion(x))


@r_function("meat", package="sandwich")
def meat(x: FitWithScores, adjust: bool = False) -> pd.DataFrame:
    """The mean product of the scores; with `adjust`, over the residual degrees of freedom."""
    scores = estfun(x).dropna().to_numpy()
    return x.kept_matrix(scores.T @ scores / (x.df_residual if adjust else x.observations))


def _dispersion(fit: WithScores) -> float:
    """What sandwich divides the scores of a `glm` by. It cancels in a covariance."""
    if not isinstance(fit, Scored) or fit.family.has_known_dispersion or fit.family.fits_dispersion:
        return 1.0
    weights = fit.weights
    return float(np.square(fit.working_residuals * weights).sum() / np.sum(weights))  # type: ignore[arg-type]


def as_matrix(fit: Parametric, found: Uncertainty) -> pd.DataFrame:
    matrix = undefined_as_nan(found.products(found.root[fit.kept]))
    return with_kind(fit.kept_matrix(matrix), found.name)


def kind_of_errors(fit: Parametric, covariance: object, errors: pd.Series) -> str:
    """A name for the standard errors of a matrix: its maker's, or that of errors they equal."""
    if isinstance(covariance, str):
        return fit.with_errors(covariance).uncertainty.name
    if (kind := kind_of_covariance(covariance)) != "Custom":
        return kind
    errors = errors.dropna()
    if isinstance(fit, WithScores) and len(errors) == fit.rank and fit.rank and fit.df_residual:
        for type in ("const", "HC1", "HC3", "HC0", "HC2"):
            with quietly():
                known = vcovHC(fit, type)
            if np.allclose(np.diag(known), errors**2, 1e-9, 0):
                return str(known.attrs["kind"][0])
    return "Custom"
