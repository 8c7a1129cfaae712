"""The distributions of a response, each a record of its functions. statsmodels supplies most."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import special

from polyformula.design.frame import ModelFrame
from polyformula.models.families.outcomes import (
    Outcomes,
    are_whole,
    read_amounts,
    read_counts,
    read_measurements,
    read_proportions,
    read_spread_counts,
)
from polyformula.values.kinds import Floats


@dataclass(frozen=True, eq=False)
class Distribution:
    statsmodels_name: str
    read: Callable[[ModelFrame, bool], Outcomes]
    log_likelihood: Callable[[Outcomes, Floats, float], float]  # given the means and the deviance
    limits: tuple[float, float] = (0, math.inf)  # of the mean
    is_discrete: bool = False  # and so has a known dispersion
    options: tuple[tuple[str, float], ...] = ()  # for statsmodels

    @cached_property
    def statsmodels(self) -> Any:
        from statsmodels.genmod import families

        maker = getattr(families, self.statsmodels_name)
        return maker(families.links.Log(), check_link=False, **dict(self.options))

    def variance(self, means: Floats) -> Floats:
        return self.statsmodels.variance(means)

    def deviance(self, outcomes: Outcomes, means: float | Floats) -> float:
        return float(self.statsmodels.deviance(outcomes.values, means, outcomes.all_weights))

    def deviance_residuals(self, outcomes: Outcomes, means: Floats) -> Floats:
        return self.statsmodels.resid_dev(outcomes.values, means, outcomes.all_weights)


class _OwnDeviance(Distribution):
    """One whose `divergences`, each half of a row's deviance, are not those of statsmodels."""

    def divergences(self, outcomes: Outcomes, means: float | Floats) -> Floats:
        """Gamma's, where a response may be 0. R then leaves out its logarithm."""
        y = outcomes.values
        return outcomes.weighted(np.maximum(y / means - 1 - np.log((y + (y == 0)) / means), 0))

    def deviance(self, outcomes: Outcomes, means: float | Floats) -> float:
        return 2 * float(self.divergences(outcomes, means).sum())

    def deviance_residuals(self, outcomes: Outcomes, means: Floats) -> Floats:
        squares = 2 * np.maximum(self.divergences(outcomes, means), 0)
        return np.copysign(np.sqrt(squares), outcomes.values - means)


class _Binomial(_OwnDeviance):
    """statsmodels clips these where R does not, and takes two logarithms a row for 0/1 data."""

    def variance(self, means: Floats) -> Floats:
        return means * (1 - means)

    def divergences(self, outcomes: Outcomes, means: float | Floats) -> Floats:
        y = outcomes.values
        if outcomes.failures is not None:
            return outcomes.weighted(-np.log(np.abs(outcomes.failures - means)))
        return outcomes.weighted(special.rel_entr(y, means) + special.rel_entr(1 - y, 1 - means))


def normal_log_likelihood(rss: float | Floats, count: int, weights: Floats | None) -> Any:
    """At its maximum, given one residual sum of squares or an array of them."""
    from_weights = 0.0
    if weights is not None:
        count, from_weights = int(np.count_nonzero(weights)), np.log(weights[weights > 0]).sum()
    with np.errstate(divide="ignore"):
        return (from_weights - count * (np.log(2 * math.pi * rss / count) + 1)) / 2


def _normal(outcomes: Outcomes, means: Floats, deviance: float) -> float:
    return float(normal_log_likelihood(deviance, len(means), outcomes.weights))


def _binomial(outcomes: Outcomes, means: Floats, deviance: float) -> float:
    """statsmodels keeps the trials in the family, and does not round counts as R does."""
    if outcomes.weights is None and outcomes.failures is not None:
        return -deviance / 2
    weights, trials = outcomes.all_weights, outcomes.trials
    trials = trials if trials is not None and trials.max() > 1 else weights
    counts, successes = np.rint(trials), np.rint(trials * outcomes.values)
    failures = counts - successes
    logs = successes * np.log(means) + failures * np.log1p(-means)
    if counts.max() > 1:
        logs -= np.log1p(counts) + special.betaln(successes + 1, failures + 1)
    return float(logs @ (weights / np.where(trials > 0, trials, 1)))


def _poisson(outcomes: Outcomes, means: Floats, deviance: float) -> float:
    y, weights = outcomes.values, outcomes.all_weights
    if not are_whole(y[weights > 0]):
        return -math.inf
    return float(POISSON.statsmodels.loglike_obs(y, means) @ weights)


def _gamma(outcomes: Outcomes, means: Floats, deviance: float) -> float:
    y, weights = outcomes.values, outcomes.all_weights
    return float(GAMMA.statsmodels.loglike_obs(y, means, scale=deviance / weights.sum()) @ weights)


def _inverse_gaussian(outcomes: Outcomes, means: Floats, deviance: float) -> float:
    y, weights = outcomes.values, outcomes.all_weights
    scale = deviance / weights.sum()
    return float(INVERSE_GAUSSIAN.statsmodels.loglike_obs(y, means, scale=scale) @ weights)


def _negative_binomial(theta: float, outcomes: Outcomes, means: Floats, deviance: float) -> float:
    """statsmodels takes three log-gammas a row, and loses digits as theta grows."""
    y, (counts, shares) = outcomes.values, outcomes.tally
    ways = -np.log(counts + theta) - special.betaln(theta, counts + 1)
    logs = y * np.log(means / theta) - (theta + y) * np.log1p(means / theta)
    return float(shares @ ways + outcomes.all_weights @ logs)


def negative_binomial(theta: float) -> Distribution:
    likelihood, options = partial(_negative_binomial, theta), (("alpha", 1 / theta),)
    return Distribution(
        "NegativeBinomial", read_spread_counts, likelihood, is_discrete=True, options=options
    )


NORMAL = Distribution("Gaussian", read_measurements, _normal, (-math.inf, math.inf))
BINOMIAL = _Binomial("Binomial", read_proportions, _binomial, (0, 1), is_discrete=True)
POISSON = Distribution("Poisson", read_counts, _poisson, is_discrete=True)
GAMMA = Distribution("Gamma", read_amounts, _gamma)
INVERSE_GAUSSIAN = Distribution("InverseGaussian", read_amounts, _inverse_gaussian)


def _quasi(like: Distribution, start: Callable[[Floats], Floats] = np.asarray) -> Distribution:
    """Its variance and deviance, with other first means."""

    def read(frame: ModelFrame, is_quasi: bool) -> Outcomes:
        found = like.read(frame, is_quasi)
        return replace(found, start=start(found.values))

    return replace(like, read=read)


QUASI = {
    "constant": _quasi(NORMAL),
    "mu(1-mu)": _quasi(BINOMIAL, lambda y: y.clip(0.001, 0.999)),
    "mu": _quasi(POISSON, lambda y: np.where(y == 0, 0.1, y)),
    "mu^2": _quasi(_OwnDeviance("Gamma", read_counts, _gamma), lambda y: np.where(y == 0, 0.1, y)),
    "mu^3": _quasi(INVERSE_GAUSSIAN),
}
