"""R's link functions: statsmodels' own, kept off the ends of their ranges as R keeps them."""

import math
import sys
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from polyformula.values.kinds import Floats

EPSILON = sys.float_info.epsilon
PROBABILITY_LINKS = ("logit", "probit", "cloglog", "cauchit")  # their means lie between 0 and 1
LINKS = (*PROBABILITY_LINKS, "identity", "log", "sqrt", "inverse")

# statsmodels' defaults go through scipy.stats, where one call takes as long as a small fit.
_NORMAL = SimpleNamespace(
    cdf=special.ndtr, ppf=special.ndtri, pdf=lambda z: np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
)
_CAUCHY = SimpleNamespace(
    cdf=lambda z: np.arctan2(1, -z) / math.pi,
    ppf=lambda p: np.tan(math.pi * (p - 0.5)),
    pdf=lambda z: 1 / (math.pi * (1 + z * z)),
)


class Link(NamedTuple):
    function: Callable[[Any], Floats]
    inverse: Callable[[Any], Floats]
    slope: Callable[[Any], Floats]  # of the inverse


@cache
def link_named(name: str) -> Link:
    from statsmodels.genmod.families import links

    match name:
        case "logit":
            logit = links.Logit()
            return Link(
                logit,
                lambda eta: logit.inverse(_saturated(eta)),
                lambda eta: logit.inverse_deriv(_saturated(eta)),
            )
        case "probit" | "cauchit":
            return _for_probabilities(links.CDFLink(_NORMAL if name == "probit" else _CAUCHY))
        case "cloglog":
            # statsmodels' inverse subtracts from 1, which loses the digits of rare events.
            link = _for_probabilities(links.CLogLog())
            return link._replace(inverse=lambda eta: _inside(-np.expm1(-np.exp(eta))))
        case "log":
            # statsmodels' log and R's inverse stop at 2e-16, which a small response may be below.
            log = links.Log()
            return Link(np.log, *[lambda eta: log.inverse(np.maximum(eta, -300.0))] * 2)
    power = links.Power({"identity": 1, "sqrt": 0.5, "inverse": -1}[name])
    return Link(power, power.inverse, power.inverse_deriv)


def _for_probabilities(link: Any) -> Link:
    return Link(
        link,
        lambda eta: _inside(link.inverse(eta)),
        lambda eta: np.maximum(link.inverse_deriv(eta), EPSILON),
    )


def _inside(probabilities: Floats) -> Floats:
    return np.minimum(np.maximum(probabilities, EPSILON), 1 - EPSILON)


def _saturated(eta: Floats) -> Floats:
    """Beyond log odds of 30, R takes the probability to be one rounding away from 0 or 1."""
    far = np.abs(eta) > 30
    if not np.count_nonzero(far):
        return eta
    return np.where(far, np.copysign(math.log(EPSILON), eta), eta)
