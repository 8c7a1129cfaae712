"""Log-likelihoods and information criteria."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, warn
from polyformula.models.model import DesignModel, Model, required_model
from polyformula.reports.report import Report
from polyformula.syntax.deparse import deparse
from polyformula.text.numbers import format_number
from polyformula.values.kinds import Floats


class LogLikelihood(Report, float):
    """A number that knows its degrees of freedom, `df`."""

    df: int

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"'log Lik.' {format_number(float(self), digits)} (df={self.df})\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"logLik": [float(self)], "df": [self.df]})


@r_function("logLik")
def logLik(object: Model) -> LogLikelihood:
    """The log-likelihood at its maximum: a number, with its degrees of freedom in `.df`.

    >>> logLik(lm("dist ~ speed", data=dataset("cars")))
    'log Lik.' -206.5784 (df=3)
    """
    value, df = required_model(object, "logLik").log_likelihood()
    result = LogLikelihood(value)
    result.df = df
    return result


@r_function("AIC")
def AIC(object: Model, *others: Model, k: float = 2) -> Any:
    """Akaike's information criterion, with penalty `k` a parameter; a table for several models.

    >>> round(AIC(lm("dist ~ speed", data=dataset("cars"))), 2)
    419.16
    """
    return _criterion("AIC", (object, *others), lambda fit: k, Caller())


@r_function("BIC")
def BIC(object: Model, *others: Model) -> Any:
    """The Bayesian information criterion; a table for several models.

    >>> round(BIC(lm("dist ~ speed", data=dataset("cars"))), 2)
    424.89
    """
    return _criterion("BIC", (object, *others), lambda fit: math.log(fit.observations), Caller())


@r_function("extractAIC")
def extractAIC(fit: Model, scale: float = 0, k: float = 2) -> Floats:
    """The number of coefficients, and the AIC that `step` uses, which omits a constant for `lm`.

    >>> extractAIC(lm("dist ~ speed", data=dataset("cars"))).round(2).tolist()
    [2.0, 275.26]
    """
    if not isinstance(fit, DesignModel):
        raise PolyformulaError("extractAIC() needs a model from lm(), aov() or glm(). Use AIC().")
    return np.array([fit.frame.count - fit.df_residual, fit.step_criterion(scale, k)])


def _criterion(
    name: str, fits: tuple[Model, ...], penalty: Callable[[Model], float], caller: Caller
) -> Any:
    likelihoods = [required_model(fit, name).log_likelihood() for fit in fits]
    values = [penalty(fit) * df - 2 * value for fit, (value, df) in zip(fits, likelihoods)]
    if len(fits) == 1:
        return values[0]
    if len({fit.observations for fit in fits}) > 1:
        warn(
            f"The models were fitted to different numbers of rows, so their {name}s do not compare."
        )
    labels = [deparse(caller.spell(fit, k, None, f"model{k + 1}")) for k, fit in enumerate(fits)]
    return pd.DataFrame({"df": [df for _, df in likelihoods], name: values}, labels)
