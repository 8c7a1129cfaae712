"""R's link functions: statsmodels' own, kept off the ends of their ranges as R keeps them."""

import math
import sys
from collections.abc import Callable
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from polyformula.errors import PolyformulaError
from polyformula.values.kinds import Floats

_EPSILON = sys.float_info.epsilon
# statsmodels' probit goes through scipy.stats, which takes twice as long on many rows.
_NORMAL = SimpleNamespace(
    cdf=special.ndtr, ppf=special.ndtri, pdf=lambda z: np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
)
_STATSMODELS_NAMES = {
    "cloglog": "CLogLog",
    "cauchit": "Cauchy",
    "inverse": "InversePower",
    "1/mu^2": "InverseSquared",
}


class Link(NamedTuple):
    function: Callable[[Any], Floats]
    inverse: Callable[[Any], Floats]
    slope: Callable[[Any], Floats]  # of the inverse
    limits: tuple[float, float] = (-math.inf, math.inf)  # which the mean nears as eta runs away
    at_zero: float | None = None  # the mean at an eta of zero, if it turns back or jumps there


IDENTITY = Link(lambda mu: mu, lambda eta: eta, np.ones_like)  # so that lm needs no statsmodels


def statsmodels_link(name: str) -> Any:
    from statsmodels.genmod.families import links

    if isinstance(name, OwnLink):
        raise PolyformulaError(f"statsmodels has no link {name}.")
    return getattr(links, _STATSMODELS_NAMES.get(name, name.capitalize()))()


class OwnLink(str):
    """The name of a link that the user made, which carries its functions."""

    functions: Link


def link_named(name: str) -> Link:
    return name.functions if isinstance(name, OwnLink) else _known_link(name)


@cache
def _known_link(name: str) -> Link:
    if name == "identity":
        return IDENTITY
    from statsmodels.genmod.families import links

    link = links.CDFLink(_NORMAL) if name == "probit" else statsmodels_link(name)
    match name:
        case "sqrt" | "inverse" | "1/mu^2":
            return Link(
                link, link.inverse, link.inverse_deriv, at_zero=0 if link.power > 0 else np.inf
            )
        case "log":
            # statsmodels' log and R's inverse stop at 2e-16, which a small response may be below.
            def mean(eta: Floats) -> Floats:
                return link.inverse(np.maximum(eta, -300.0))

            return Link(np.log, mean, mean, (0, math.inf))
        case "logit":
            return Link(link, _saturating(link.inverse), _saturating(link.inverse_deriv), (0, 1))
    # statsmodels' inverse cloglog subtracts from 1, which loses the digits of rare events.
    inverse = (lambda eta: -np.expm1(-np.exp(eta))) if name == "cloglog" else link.inverse
    return Link(
        link,
        lambda eta: np.clip(inverse(eta), _EPSILON, 1 - _EPSILON),
        lambda eta: np.maximum(link.inverse_deriv(eta), _EPSILON),
        (0, 1),
    )


def _saturating(function: Callable[[Any], Floats]) -> Callable[[Any], Floats]:
    """Beyond log odds of 30, R takes the probability to be one rounding away from 0 or 1."""

    def saturated(eta: Floats) -> Floats:
        if np.count_nonzero(far := np.abs(eta) > 30):
            eta = np.where(far, np.copysign(math.log(_EPSILON), eta), eta)
        return function(eta)

    return saturated
