"""Predictions of a generalized linear model, on the scale of the link or of the response."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from polyformula.errors import PolyformulaError, match_choice, refuse_unknown
from polyformula.models.prediction import LinearTarget, Prediction

if TYPE_CHECKING:
    from polyformula.models.generalized.fit import GeneralizedModel


def predict_generalized(
    fit: "GeneralizedModel",
    newdata: Any = None,
    type: str = "link",
    se_fit: bool = False,
    dispersion: float | None = None,
    terms: Any = None,
    *,
    rankdeficient: str = "warnif",
    **unknown: Any,
) -> Any:
    """Predict from a `glm`. `type` is "link", "response" or "terms"; see `predict`."""
    if "interval" in unknown:
        raise PolyformulaError(
            "predict() has no intervals for a glm. Ask for se_fit=True, and pass fit - 1.96 * "
            "se_fit and fit + 1.96 * se_fit through the model's family.linkinv()."
        )
    refuse_unknown(unknown, predict_generalized, "predict")
    type = match_choice(type, ("link", "response", "terms"), "type")
    target = LinearTarget(fit, newdata, rankdeficient)
    scale = math.sqrt(fit.scale(dispersion)[0])
    if type == "terms":
        shares, errors = target.by_term(terms, scale if se_fit else None)
        return Prediction(shares, errors, None, scale) if se_fit else shares
    if terms is not None:
        raise PolyformulaError('`terms` needs type="terms".')
    eta = fit.eta if newdata is None else target.values()
    with np.errstate(all="ignore"):
        values = target.labelled(eta if type == "link" else fit.family.linkinv(eta))
        if not se_fit:
            return values
        slopes = 1.0 if type == "link" else np.abs(fit.family.mu_eta(eta))
    errors = target.labelled(np.sqrt(target.variances()) * (scale * slopes))
    return Prediction(values, errors, None, scale)
