"""What the models inside a linear one are judged by."""

import math

import numpy as np

from polyformula.errors import PolyformulaError
from polyformula.models.model import DesignModel
from polyformula.values.kinds import Floats, Integers


def scores(fit: DesignModel, rss: Floats, ranks: Integers) -> dict[str, Floats]:
    """What `summary`, `AIC` and `BIC` give for models on the fit's rows and with its intercept."""
    count, intercept, weights = fit.observations, int(fit.terms.intercept), fit.frame.weights
    effects = fit.solution.factors.effects[intercept:]
    unexplained = rss / (effects @ effects + fit.deviance or math.nan)
    from_weights = 0.0 if weights is None else np.log(weights[weights > 0]).sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        adjusted = 1 - unexplained * (count - intercept) / (count - ranks)
        misfit = count * (np.log(2 * math.pi * rss / count) + 1) - from_weights
    return {
        "r_squared": 1 - unexplained,
        "adj_r_squared": adjusted,
        "aic": misfit + 2 * (ranks + 1),
        "bic": misfit + math.log(count) * (ranks + 1),
    }


def required_alpha(alpha: object) -> float:
    if not (isinstance(alpha, float) and 0 < alpha < 1):
        raise PolyformulaError(f"`alpha` must be between 0 and 1, such as 0.05, not {alpha!r}.")
    return alpha
