"""What the models inside a linear one are judged by."""

import math

from polyformula.models.families.distributions import normal_log_likelihood
from polyformula.models.protocols.factorised import Factorised
from polyformula.values.kinds import Floats, Integers


def criteria(fit: Factorised, rss: Floats, ranks: Integers) -> dict[str, Floats]:
    """What `summary`, `AIC` and `BIC` give for models on the fit's rows and with its intercept."""
    count, unexplained = fit.observations, rss / (fit.explained + fit.deviance or math.nan)
    adjusted = 1 - unexplained * (count - fit.terms.intercept) / (count - ranks)
    misfit = -2 * normal_log_likelihood(rss, count, fit.frame.weights)
    return {
        "r_squared": 1 - unexplained,
        "adj_r_squared": adjusted,
        "aic": misfit + 2 * (ranks + 1),
        "bic": misfit + math.log(count) * (ranks + 1),
    }
