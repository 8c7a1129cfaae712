"""Covariances of the coefficients that allow for unequal variances, clusters and autocorrelation.

The models compute them, as `vcov=` does. These functions give them as R's matrices.
"""

import math
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from polyformula.calls.arguments import count
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, quietly
from polyformula.models.arguments import ByName, ByRow, Data
from polyformula.models.beside import row_order
from polyformula.models.covariances import kind_of_covariance, with_kind
from polyformula.models.protocols.factorised import LinearFit
from polyformula.models.protocols.model import generic
from polyformula.models.protocols.parametric import Parametric
from polyformula.models.protocols.scores import FitWithScores, WhiteType, WithScores
from polyformula.models.protocols.uncertainty import Uncertainty
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats


@r_function("vcovHC", package="sandwich")
@generic
def vcovHC(x: FitWithScores, type: str | None = None, **options: Any) -> pd.DataFrame:
    """The heteroscedasticity-consistent covariance of an `lm` or `glm` fit's coefficients.

    Aliased coefficients and rows of zero weight are left out. `type` is "HC3" by default, or "HC0"
    to "HC5", or "const", which is always the usual `vcov`.
    """
    return _covariance(x, x.white(match_choice(type or "HC3", get_args(WhiteType), "type")))


@r_function("sandwich", package="sandwich")
def sandwich(x: FitWithScores, *, adjust: bool = False) -> pd.DataFrame:
    """`vcovHC` of type "HC0" or, with `adjust`, "HC1"."""
    return _covariance(x, x.white("HC1" if adjust else "HC0"))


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
    covariance = _covariance(x, found)
    if fix and found.negative:
        values, vectors = np.linalg.eigh(covariance)
        covariance[:] = (vectors * values.clip(0)) @ vectors.T
    return with_kind(covariance, found.name)


@r_function("NeweyWest", package="sandwich")
def NeweyWest(
    x: FitWithScores,
    lag: int | None = None,
    order_by: ByRow = None,
    prewhite: float = True,
    adjust: bool = False,
    *,
    data: Data = None,
    env: ByName = None,
) -> pd.DataFrame:
    """Newey and West's covariance of the coefficients, for autocorrelated errors.

    Parameters
    ----------
    lag
        By default, chosen by their 1994 rule.
    prewhite
        Whether the scores are first filtered by a first-order autoregression.
    adjust
        Multiplies by n / (n - k).
    """
    from statsmodels.stats.sandwich_covariance import S_hac_simple

    fit = x
    fit.check_residuals()
    if prewhite not in (0, 1):
        raise PolyformulaError("`prewhite` must be True or False: higher orders are not supported.")
    order = row_order(fit, order_by, Caller(), data, env)
    scores = (fit.score_basis() * fit.score_residuals).T[order]
    if fit.observations < fit.frame.count:
        scores = scores[fit.has_weight[order]]
    colouring = np.eye(fit.rank)
    if prewhite:
        earlier, later = scores[:-1], scores[1:]
        carried = np.linalg.lstsq(earlier.T @ earlier, earlier.T @ later, rcond=None)[0]
        scores, colouring = later - earlier @ carried, np.linalg.inv(colouring - carried)
    lag = _chosen_lag(fit, scores, bool(prewhite)) if lag is None else count(lag, "lag")
    reach = min(lag, len(scores) - 1)
    meat = S_hac_simple(scores, reach, lambda last: 1 - np.arange(last + 1) / (lag + 1))
    factor = fit.observations / fit.df_residual if adjust else 1.0
    meat = factor * colouring.T @ meat @ colouring
    return _covariance(fit, fit.uncertainty_from_meat(meat, f"Newey-West (lag {lag})"))


def _chosen_lag(fit: WithScores, scores: Floats, prewhite: bool) -> int:
    """Newey and West (1994), on the sum of the slopes' scores."""
    kept, rows = fit.kept, fit.observations
    is_slope = np.arange(fit.rank) >= (fit.terms.intercept and fit.rank > 1)
    series = scores @ np.linalg.solve(fit.root[kept], is_slope)
    if not series.any():
        return 0
    lags = np.arange(1, int((3 if prewhite else 4) * (rows / 100) ** (2 / 9)) + 1)
    products = np.array([series[k:] @ series[:-k] for k in lags])
    slope = 2 * (lags @ products) / (series @ series + 2 * products.sum())
    return math.floor(1.1447 * (slope**2 * rows) ** (1 / 3))


def _covariance(fit: Parametric, found: Uncertainty) -> pd.DataFrame:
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
