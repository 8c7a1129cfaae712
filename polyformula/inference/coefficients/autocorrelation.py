"""Covariances that allow for autocorrelated errors (Andrews 1991; Newey and West 1987, 1994).

Each sums the products of the scores at each lag, weighted by a kernel of the lag over a bandwidth.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.arguments import count, number
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.coefficients.sandwiches import as_matrix
from polyformula.models.arguments import ByName, ByRow, Data
from polyformula.models.beside import row_order
from polyformula.models.protocols.scores import FitWithScores, WithScores
from polyformula.values.kinds import Floats

KernelName: TypeAlias = Literal["Quadratic Spectral", "Bartlett", "Parzen"]


class _Kernel(NamedTuple):
    weights: Callable[[Floats], Floats]
    order: int  # of its smoothness at zero
    constant: float  # of the best bandwidth
    rate: float  # at which Newey and West let the lags grow with the rows


def _spectral(x: Floats) -> Floats:
    return np.where(x > 0, 3 * special.spherical_jn(1, z := 1.2 * math.pi * x) / z, 1)


def _parzen(x: Floats) -> Floats:
    return np.where(x < 0.5, 1 - 6 * x**2 + 6 * x**3, 2 * (1 - x).clip(0) ** 3)


_KERNELS = {
    "Quadratic Spectral": _Kernel(_spectral, 2, 1.3221, 2 / 25),
    "Bartlett": _Kernel(lambda x: (1 - x).clip(0), 1, 1.1447, 2 / 9),
    "Parzen": _Kernel(_parzen, 2, 2.6614, 4 / 25),
}


class _Scores:
    """A fit's scores in the order of time, less any first-order autoregression."""

    def __init__(
        self, fit: WithScores, order_by: ByRow, prewhite: float, data: Data, env: ByName = None
    ):
        fit.check_residuals()
        if prewhite not in (0, 1):
            raise PolyformulaError("`prewhite` must be True or False: no higher order is offered.")
        order = row_order(fit, order_by, Caller(), data, env)
        rows = (fit.score_basis() * fit.score_residuals).T[order][fit.has_weight[order]]
        self.fit, self.rows, self.colouring = fit, rows, np.eye(fit.rank)
        if prewhite:
            earlier, later = rows[:-1], rows[1:]
            carried = np.linalg.lstsq(earlier.T @ earlier, earlier.T @ later, rcond=None)[0]
            self.rows = later - earlier @ carried
            self.colouring = np.linalg.inv(self.colouring - carried)

    def of_slopes(self) -> Floats:
        fit = self.fit
        columns = np.linalg.inv(fit.root[fit.kept])[:, int(fit.terms.intercept and fit.rank > 1) :]
        return self.rows @ columns

    def by_newey_west(self, kernel: _Kernel) -> float:
        series, count = self.of_slopes().sum(axis=1), self.fit.observations
        most = (3 if len(series) < count else 4) * (count / 100) ** kernel.rate
        lags = np.arange(1, int(most) + 1)
        products = np.array([series[k:] @ series[:-k] for k in lags])
        slope = 2 * (lags**kernel.order @ products) / (series @ series + 2 * products.sum() or 1)
        return kernel.constant * (slope**2 * count) ** (1 / (2 * kernel.order + 1))

    def by_andrews(self, kernel: _Kernel) -> float:
        """As if each column were a first-order autoregression."""
        columns = self.of_slopes()
        earlier, later = (x - x.mean(axis=0) for x in (columns[:-1], columns[1:]))
        rho = (earlier * later).sum(axis=0) / np.square(earlier).sum(axis=0)
        shares = np.square(later - rho * earlier).sum(axis=0) ** 2 / (1 - rho) ** 4
        slopes = 2 * rho / (1 - rho) / (1 + rho if kernel.order == 1 else 1 - rho)
        alpha = np.average(slopes**2, weights=shares)
        return kernel.constant * (alpha * len(columns)) ** (1 / (2 * kernel.order + 1))

    def covariance(self, kernel: _Kernel, width: float, adjust: bool, name: str) -> pd.DataFrame:
        from statsmodels.stats.sandwich_covariance import S_hac_simple

        fit, weights = self.fit, kernel.weights(np.arange(len(self.rows)) / width)
        meat = S_hac_simple(self.rows, np.flatnonzero(abs(weights) > 1e-7)[-1], lambda _: weights)
        meat *= fit.observations / fit.df_residual if adjust else 1.0
        return as_matrix(
            fit, fit.uncertainty_from_meat(self.colouring.T @ meat @ self.colouring, name)
        )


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
    scores, kernel = _Scores(x, order_by, prewhite, data, env), _KERNELS["Bartlett"]
    lag = int(scores.by_newey_west(kernel)) if lag is None else count(lag, "lag")
    return scores.covariance(kernel, lag + 1, adjust, f"Newey-West (lag {lag})")


@r_function("bwAndrews", package="sandwich")
def bwAndrews(
    x: FitWithScores, *, kernel: KernelName = "Quadratic Spectral", prewhite: float = True
) -> float:
    """Andrews's bandwidth for `kernHAC`."""
    return _Scores(x, None, prewhite, None).by_andrews(_KERNELS[kernel])


@r_function("bwNeweyWest", package="sandwich")
def bwNeweyWest(
    x: FitWithScores, *, kernel: KernelName = "Bartlett", prewhite: float = True
) -> float:
    """Newey and West's bandwidth for `kernHAC`."""
    return _Scores(x, None, prewhite, None).by_newey_west(_KERNELS[kernel])


@r_function("kernHAC", package="sandwich")
def kernHAC(
    x: FitWithScores,
    order_by: ByRow = None,
    prewhite: float = True,
    bw: Any = bwAndrews,
    kernel: KernelName = "Quadratic Spectral",
    *,
    adjust: bool = True,
    data: Data = None,
) -> pd.DataFrame:
    """As `NeweyWest`, with another kernel. `bw` is a number, `bwAndrews` or `bwNeweyWest`."""
    scores, own = _Scores(x, order_by, prewhite, data), _KERNELS[kernel]
    rule = scores.by_andrews if bw is bwAndrews else bw is bwNeweyWest and scores.by_newey_west
    if not (width := rule(own) if rule else number(bw, "bw")) > 0:
        raise PolyformulaError("The bandwidth must be above 0.")
    return scores.covariance(own, width, adjust, f"HAC ({kernel})")


@r_function("vcovHAC", package="sandwich")
def vcovHAC(x: FitWithScores, *, prewhite: float = False, **options: Any) -> pd.DataFrame:
    """`kernHAC`, by default without prewhitening."""
    return kernHAC(x, prewhite=prewhite, **options)
