"""The same fit, made again by statsmodels and checked against ours."""

import copy
import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.models.families.distributions import BINOMIAL
from polyformula.models.families.links import statsmodels_link

_ROUNDING = 1e-6
# R's standard errors use the weights of the step before the last, and statsmodels steps on.
_STOPPING = 1e-2
_ILL_CONDITIONED = (
    "statsmodels cannot reproduce this fit: the columns are too ill-conditioned for its "
    "arithmetic. Centre and scale the predictors, or use poly(x, degree) in place of raw powers."
)


def least_squares_result(fit: Any) -> Any:
    """The same fit as a statsmodels OLS or WLS result, with R's column names and row labels.

    Aliased columns and rows of zero weight are left out, and an offset is subtracted from the
    response. It is an error if statsmodels' own arithmetic misses this fit in the sixth digit.

    Examples
    --------
    >>> result = lm("dist ~ speed", data=dataset("cars")).to_statsmodels()
    >>> result.params.round(3).to_dict()
    {'(Intercept)': -17.579, 'speed': 3.932}
    """
    return _result(fit, _least_squares)


def generalized_result(fit: Any) -> Any:
    """The same fit as a statsmodels GLM result, with R's column names and row labels.

    Aliased columns and rows of zero weight are left out. It is an error if statsmodels, which
    iterates further, misses this fit by 1%.
    """
    return _result(fit, _generalized)


def _result(fit: Any, make: Callable[[Any, pd.DataFrame, Any], Any]) -> Any:
    if not fit.rank or not fit.df_residual:
        raise PolyformulaError(
            "to_statsmodels() needs a fit with coefficients and with residual degrees of freedom."
        )
    kept, rows = fit.kept, fit.counted
    design = pd.DataFrame(
        fit.written_design().matrix()[rows][:, kept],
        fit.frame.labels[rows].copy(),
        [fit.names[column] for column in kept],
    )
    # statsmodels warns of what the checks here turn into errors.
    with warnings.catch_warnings(action="ignore"):
        return make(fit, design, rows)


def _least_squares(fit: Any, design: pd.DataFrame, rows: np.ndarray | slice) -> Any:
    name = fit.terms.variable_labels[0] + " - offset" * (fit.frame.offset is not None)
    response = pd.Series(fit.target[rows], design.index, name=name, copy=True)
    result = _solved(fit, response, design, rows)
    if not _agrees(fit, result, _ROUNDING):
        raise PolyformulaError(_ILL_CONDITIONED)
    return result


def _solved(fit: Any, response: Any, design: pd.DataFrame, rows: np.ndarray | slice) -> Any:
    from statsmodels.regression.linear_model import OLS, WLS

    # Left to itself, statsmodels finds an intercept in 0 + factor, and gives another R-squared.
    settings = {"hasconst": bool(fit.terms.intercept)}
    if fit.solving_weights is None:
        return OLS(response, design, **settings).fit()
    return WLS(response, design, fit.solving_weights[rows], **settings).fit()


def _generalized(fit: Any, design: pd.DataFrame, rows: np.ndarray | slice) -> Any:
    from statsmodels.genmod.generalized_linear_model import GLM

    name, own = fit.terms.variable_labels[0], fit.family
    response: Any = pd.Series(fit.response[rows], design.index, name=name, copy=True)
    if not _inverts_alike(fit, _solved(fit, response, design, rows), _ROUNDING):
        raise PolyformulaError(_ILL_CONDITIONED)
    weights = None if fit.case_weights is None else fit.case_weights[rows]
    if own.distribution is BINOMIAL and not own.is_quasi and weights is not None:
        # Only from counts does statsmodels get the likelihood of several trials right.
        shares = pd.DataFrame({"successes": response, "failures": 1 - response.to_numpy()})
        response, weights = shares * weights[:, None], None
    family = copy.copy(own.distribution.statsmodels)
    family.link = statsmodels_link(own.link)
    offset = None if fit.frame.offset is None else fit.frame.offset[rows].copy()
    model = GLM(response, design, family, offset, var_weights=weights)
    start, is_known = fit.estimates[fit.kept], own.has_known_dispersion
    try:
        result = model.fit(start, scale=None if is_known else "X2", use_t=not is_known)
    except ValueError:
        result = None
    if result is None or not _agrees(fit, result, _STOPPING):
        raise PolyformulaError(
            "statsmodels cannot reproduce this fit: its iterations lead elsewhere. Look for "
            "separation, or fit again with a smaller `epsilon`."
        )
    return result


def _inverts_alike(fit: Any, result: Any, tolerance: float) -> bool:
    errors = fit.unscaled_errors[fit.kept]
    theirs = np.sqrt(np.diag(result.normalized_cov_params))
    return result.df_resid == fit.df_residual and np.allclose(theirs, errors, tolerance, 0)


def _agrees(fit: Any, result: Any, tolerance: float) -> bool:
    sigma = math.sqrt(fit.dispersion)
    estimates, errors = fit.estimates[fit.kept], fit.unscaled_errors[fit.kept]
    # A perfect fit has no standard errors to judge by, only the rounding of its response.
    noise = 1e-12 * float(np.linalg.norm(fit.factorisation.effects))
    allowed = tolerance * (np.abs(estimates) + errors * sigma) + noise * errors
    return (
        _inverts_alike(fit, result, tolerance)
        and bool((np.abs(np.asarray(result.params) - estimates) <= allowed).all())
        and math.isclose(math.sqrt(result.scale), sigma, rel_tol=tolerance, abs_tol=noise)
    )
