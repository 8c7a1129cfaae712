"""Covariances of the coefficients that allow for unequal variances, clusters and autocorrelation.

Each is root @ meat @ root.T, with the meat summed by statsmodels from scores in the fit's
orthonormal basis. There the bread is the identity, and raw powers lose no digits.
"""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import count
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, quietly, warn
from polyformula.functions.factors.crossing import row_codes
from polyformula.inference.diagnostics.influence import Influence
from polyformula.inference.fit_arguments import row_order, variables_beside
from polyformula.inference.projection import Projection
from polyformula.models.arguments import ByName, ByRow, Data
from polyformula.models.protocols.factorised import Factorised, FactorisedFit, LinearFit
from polyformula.models.protocols.parametric import Parametric
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.coercion import sort_keys
from polyformula.values.kinds import Floats, Integers

_Type: TypeAlias = Literal["HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"]
_SINGULAR = 1e-10


@r_function("vcovHC", package="sandwich")
def vcovHC(x: FactorisedFit, type: _Type = "HC3") -> pd.DataFrame:
    """The heteroscedasticity-consistent covariance of an `lm` or `glm` fit's coefficients.

    Aliased coefficients and rows of zero weight are left out. "const" is always the usual `vcov`.
    """
    fit = _with_residuals(x, "vcovHC")
    if type == "const":
        return _covariance(fit, np.eye(fit.rank) * fit.dispersion, "Classical")
    return _covariance(fit, white_meat(fit, type), "HC0" if type == "HC" else type)


@r_function("hccm", package="car")
def hccm(
    model: LinearFit, type: Literal["hc3", "hc0", "hc1", "hc2", "hc4"] = "hc3"
) -> pd.DataFrame:
    """car's name for `vcovHC` of an `lm` fit."""
    return vcovHC(model, type.upper())  # type: ignore[arg-type]


def white_meat(fit: Factorised, type: str) -> Any:
    from statsmodels.stats.sandwich_covariance import S_white_simple

    residuals = _residuals(fit) * np.sqrt(_inflation(fit, type))
    blocks = Projection.of(fit, fit.solving_weights).blocks()
    return sum(S_white_simple((part * residuals[rows]).T) for rows, part in blocks)


def _inflation(fit: Factorised, type: str) -> Any:
    """What each squared residual is multiplied by."""
    if type in ("HC", "HC0", "HC1"):
        return fit.observations / fit.df_residual if type == "HC1" else 1.0
    hat = np.nan_to_num(Influence(fit).hat)
    if hat.max() == 1:
        warn(
            f"{type} covariances are undefined, since row {fit.frame.labels[hat.argmax()]} has a "
            'hat value of 1. Use type="HC1".'
        )
        return np.nan
    relative = hat * fit.observations / max(fit.rank, 1)
    match type:
        case "HC4":
            power = np.minimum(relative, 4)
        case "HC4m":
            power = np.minimum(relative, 1) + np.minimum(relative, 1.5)
        case "HC5":
            power = np.minimum(relative, max(4, 0.7 * relative.max())) / 2
        case _:
            power = 1 if type == "HC2" else 2
    return (1 - hat) ** -power


@r_function("vcovCL", package="sandwich")
def vcovCL(
    x: FactorisedFit,
    cluster: ByRow | Data = None,
    type: Literal["HC", "HC0", "HC1", "HC2", "HC3"] | None = None,
    *,
    fix: bool = False,
    cadjust: bool = True,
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
    """
    from statsmodels.stats.sandwich_covariance import S_crosssection

    fit = _with_residuals(x, "vcovCL")
    by = cluster.strip("~ ") if isinstance(cluster, str) else getattr(cluster, "name", None)
    kind = "Clustered" + f" by {by}" * bool(by) + f" ({type})" * bool(type)
    type = type or ("HC1" if fit.R_CLASS[0] == "lm" else "HC0")
    rows = fit.counted
    keys = [key[rows] for key in _cluster_keys(fit, cluster, Caller(), data, env)]
    basis = Projection.of(fit, fit.solving_weights).basis()[:, rows]
    residuals, meat = _residuals(fit)[rows], np.zeros((fit.rank, fit.rank))
    # Several ways of clustering combine by inclusion and exclusion.
    for size in range(1, len(keys) + 1):
        for chosen in combinations(keys, size):
            codes = row_codes(chosen, len(residuals))
            groups = codes.max() + 1
            if groups < 2:
                raise PolyformulaError("`cluster` must have at least 2 clusters.")
            factor = groups / (groups - 1) if cadjust else 1.0
            adjusted = residuals
            if type in ("HC2", "HC3"):
                adjusted = _adjusted(basis, residuals, codes, 0.5 if type == "HC2" else 1.0)
                factor *= (groups - 1) / groups
            meat -= (-1) ** size * factor * S_crosssection((basis * adjusted).T, codes)
    if type == "HC1":
        meat *= (fit.observations - 1) / fit.df_residual
    covariance = _covariance(fit, meat, kind)
    if fix and np.isfinite(meat).all() and np.linalg.eigvalsh(meat)[0] < 0:
        values, vectors = np.linalg.eigh(covariance)
        covariance[:] = (vectors * values.clip(0)) @ vectors.T
        _name(covariance, kind)
    return covariance


def _cluster_keys(
    fit: Factorised, cluster: Any, caller: Caller, data: Any, env: Any
) -> list[Floats]:
    if cluster is None:
        return [np.arange(fit.frame.count)]
    if isinstance(cluster, pd.DataFrame | Mapping):
        ways = [column for _, column in cluster.items()]
    else:
        is_nested = isinstance(cluster, list | tuple) and cluster and np.ndim(cluster[0])
        ways = cluster if is_nested else [cluster]
    values = [x for way in ways for x in variables_beside(fit, way, caller, "cluster", data, env)]
    keys = [key for value in values for key in np.atleast_2d(sort_keys(value).T)]
    if not 1 <= len(keys) <= 8:
        raise PolyformulaError(f"`cluster` must have 1 to 8 variables, not {len(keys)}.")
    return keys


def _adjusted(basis: Floats, residuals: Floats, codes: Integers, power: float) -> Floats:
    """Each cluster's residuals times (I - H)^-power, with H its block of the hat matrix.

    The thin SVD of the cluster's rows of the basis gives that without forming H.
    """
    order, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
    starts, adjusted = np.cumsum(sizes) - sizes, residuals.copy()
    for size in np.unique(sizes):
        rows = order[starts[sizes == size, None] + np.arange(size)]
        vectors, roots, _ = np.linalg.svd(basis.T[rows], full_matrices=False)
        slack = 1 - roots**2
        if slack.min() < _SINGULAR:
            warn(
                "HC2 and HC3 covariances are undefined, since one cluster alone decides a "
                'coefficient. Use type="HC1".'
            )
            return residuals * np.nan
        along = np.einsum("gik,gi->gk", vectors, residuals[rows]) * (slack**-power - 1)
        adjusted[rows] += np.einsum("gik,gk->gi", vectors, along)
    return adjusted


@r_function("NeweyWest", package="sandwich")
def NeweyWest(
    x: FactorisedFit,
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

    fit = _with_residuals(x, "NeweyWest")
    if prewhite not in (0, 1):
        raise PolyformulaError("`prewhite` must be True or False: higher orders are not supported.")
    order = row_order(fit, order_by, Caller(), data, env)
    scores = (Projection.of(fit, fit.solving_weights).basis() * _residuals(fit)).T[order]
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
    return _covariance(fit, factor * colouring.T @ meat @ colouring, f"Newey-West (lag {lag})")


def _chosen_lag(fit: Factorised, scores: Floats, prewhite: bool) -> int:
    """Newey and West (1994), on the sum of the slopes' scores."""
    kept, rows = fit.kept, fit.observations
    slopes = kept[1:] if fit.terms.intercept and fit.rank > 1 else kept
    series = scores @ fit.factorisation.written[:, slopes].sum(axis=1)
    if not series.any():
        return 0
    lags = np.arange(1, int((3 if prewhite else 4) * (rows / 100) ** (2 / 9)) + 1)
    products = np.array([series[k:] @ series[:-k] for k in lags])
    slope = 2 * (lags @ products) / (series @ series + 2 * products.sum())
    return math.floor(1.1447 * (slope**2 * rows) ** (1 / 3))


def _with_residuals(fit: Factorised, function: str) -> Factorised:
    if not (fit.df_residual and fit.rank):
        raise PolyformulaError(f"{function}() needs coefficients, and more rows than those.")
    return fit


def _residuals(fit: Factorised) -> Floats:
    """Those that turn rows of the weighted basis into scores."""
    residuals, weights = fit.working_residuals, fit.solving_weights
    return residuals if weights is None else residuals * np.sqrt(weights)


def _covariance(fit: Factorised, meat: Any, kind: str) -> pd.DataFrame:
    root = fit.root[fit.kept]
    return _name(fit.kept_matrix(undefined_as_nan(root @ meat @ root.T)), kind)


def _name(covariance: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Arithmetic keeps `attrs`, so the trace is there to tell whether the name still holds."""
    covariance.attrs["kind"] = kind, str(np.trace(covariance.to_numpy()))
    return covariance


def kind_of_errors(fit: Parametric, covariance: Any, errors: pd.Series) -> str:
    """A name for the standard errors of a matrix: its maker's, or that of errors they equal."""
    kind, trace = getattr(covariance, "attrs", {}).get("kind", ("", ""))
    if trace == str(np.trace(np.asarray(covariance, float))):
        return str(kind)
    errors = errors.dropna()
    if isinstance(fit, Factorised) and len(errors) == fit.rank and fit.rank and fit.df_residual:
        for type in ("const", "HC1", "HC3", "HC0", "HC2"):
            with quietly():
                known = vcovHC(fit, type)
            if np.allclose(np.diag(known), errors**2, 1e-9, 0):
                return str(known.attrs["kind"][0])
    return "Custom"
