"""Log-likelihoods and information criteria."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeAlias, overload

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.calls.returning import r_function_returning
from polyformula.errors import warn
from polyformula.models.arguments import FromZero
from polyformula.models.comparison import same_numbers, written_names
from polyformula.models.protocols.digest import Digest
from polyformula.models.protocols.factorised import factorised, least_squares
from polyformula.models.protocols.fitted import FitWithLikelihood, Likelihood
from polyformula.models.protocols.model import generic, needs
from polyformula.reports.report import Report
from polyformula.solver.rows import Floats
from polyformula.text.numbers import format_number


class LogLikelihood(Report, float):
    """A number that knows its degrees of freedom, `df`."""

    R_CLASS = ("logLik",)
    _EXTRAS = ("df",)

    df: int
    bic_count: int

    def log_likelihood(self) -> tuple[float, int]:
        return float(self), self.df

    @property
    def attrs(self) -> dict[str, int]:
        return {"df": self.df}

    def as_value(self) -> float:
        return float(self)

    def with_values(self, values: Floats) -> "LogLikelihood | Floats":
        if np.size(values) != 1:
            return values
        vars(changed := LogLikelihood(np.asarray(values).item())).update(vars(self))
        return changed

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return f"'log Lik.' {format_number(float(self), digits)} (df={format_number(self.df)})\n"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"logLik": [float(self)], "df": [self.df]})


_Likely: TypeAlias = Annotated[Likelihood, needs((Likelihood, Digest), "a model with a likelihood")]


@r_function("logLik", package="stats")
@generic
def logLik(object: _Likely, REML: bool | None = None, **options: Any) -> LogLikelihood:
    """The log-likelihood at its maximum: a number, with its degrees of freedom in `.df`.

    `REML` asks for the restricted one.
    """
    value, df = object.log_likelihood()
    count = object.bic_count
    if REML:
        fit, count = least_squares(object, "object"), object.df_residual
        log_volume = np.linalg.slogdet(fit.root[fit.kept])[1]
        # The constant of the weights stays; the rest counts the residual degrees of freedom.
        n, spread = fit.observations, math.log(2 * math.pi * fit.deviance) + 1
        value += (n * (spread - math.log(n)) - count * (spread - math.log(count))) / 2 + log_volume
    result = LogLikelihood(value)
    result.df, result.bic_count = df, count
    return result


_Judged: TypeAlias = Annotated[
    Likelihood | LogLikelihood,
    needs((Likelihood, LogLikelihood, Digest), "a model with a likelihood"),
]


@overload
def AIC(object: Likelihood | LogLikelihood, *, k: float = 2) -> float: ...
@overload
def AIC(
    object: Likelihood, other: Likelihood, /, *more: Likelihood, k: float = 2
) -> pd.DataFrame: ...
@r_function("AIC", package="stats")
def AIC(object: _Judged, *others: _Judged, k: float = 2) -> float | pd.DataFrame:
    """Akaike's information criterion, with penalty `k` a parameter; a table for several models."""
    return _criterion("AIC", (object, *others), lambda fit: k, Caller())


@overload
def BIC(object: Likelihood | LogLikelihood) -> float: ...
@overload
def BIC(object: Likelihood, other: Likelihood, /, *more: Likelihood) -> pd.DataFrame: ...
@r_function("BIC", package="stats")
def BIC(object: _Judged, *others: _Judged) -> float | pd.DataFrame:
    """The Bayesian information criterion; a table for several models."""
    return _criterion("BIC", (object, *others), lambda fit: math.log(fit.bic_count), Caller())


@r_function_returning[np.ndarray]("extractAIC", package="stats")
@generic
def extractAIC(fit: FitWithLikelihood, scale: FromZero = 0, k: float = 2) -> Floats:
    """The number of coefficients, and the AIC that `step` uses, which omits a constant for `lm`."""
    own = factorised(fit, "fit")
    return np.array([own.frame.count - own.df_residual, own.step_criterion(scale, k)])


def _criterion(
    name: str, fits: Sequence[_Judged], penalty: Callable[[_Judged], float], caller: Caller
) -> float | pd.DataFrame:
    likelihoods = [fit.log_likelihood() for fit in fits]
    values = [penalty(fit) * df - 2 * value for fit, (value, df) in zip(fits, likelihoods)]
    if len(fits) == 1:
        return values[0]
    models: list[Any] = [fit for fit in fits if isinstance(fit, Likelihood)]
    first, *others = [np.sort(fit.response[fit.counted]) for fit in models] or [np.empty(0)]
    if any(len(other) != len(first) for other in others):
        warn(
            f"The models were fitted to different numbers of rows, so their {name}s do not compare."
        )
    elif not all(same_numbers(other, first) for other in others):
        warn(f"The models have different responses or rows, so their {name}s do not compare.")
    elif len({tuple(x.names) if getattr(x, "is_restricted", 0) else 0 for x in models}) > 1:
        warn(f"Under REML, {name}s compare only between fits with the same fixed terms. Use ML.")
    columns = {"df": [df for _, df in likelihoods], name: values}
    return pd.DataFrame(columns, written_names(fits, caller))
