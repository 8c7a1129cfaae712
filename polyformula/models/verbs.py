"""The generic functions: R calls `summary(fit)` where Python would call `fit.summary()`."""

import math
from functools import partial
from typing import Annotated, Any, Literal, Protocol, TypeAlias, TypeVar, overload

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import Reach, RFunction, r_function
from polyformula.calls.matching import unknown_argument
from polyformula.errors import PolyformulaError
from polyformula.functions.bases.replaying import replay_basis
from polyformula.functions.statistics.describe import describe
from polyformula.models.arguments import USUAL_LEVEL, Data, Level, Picked, Values, places_among
from polyformula.models.comparison import written_names
from polyformula.models.families.family import Family
from polyformula.models.multivariate.fit import (
    FitsWithCoefficients,
    FitsWithValues,
    SeveralResponses,
    by_response,
    with_responses,
)
from polyformula.models.protocols.digest import Digest
from polyformula.models.protocols.factorised import LeastSquares
from polyformula.models.protocols.fitted import Fitted, with_values
from polyformula.models.protocols.model import AnyFit, Model, OtherFit, generic, needs
from polyformula.models.protocols.parametric import (
    FitWithCoefficients,
    Parametric,
    with_coefficients,
)
from polyformula.models.protocols.prediction import Prediction
from polyformula.models.protocols.scored import Scored
from polyformula.models.protocols.summary import ModelSummary
from polyformula.models.specification import parse_formula
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report, name_list
from polyformula.reports.source import Source

Summary = TypeVar("Summary", covariant=True)
_Counted: TypeAlias = Annotated[Fitted, needs((Fitted, SeveralResponses, Digest), "a fitted model")]
_describe = RFunction("summary", describe).call_from_python


class Summarised(Protocol[Summary]):
    def summary(self) -> Summary: ...


@overload
def summary(object: Summarised[Summary], *arguments: Any, **options: Any) -> Summary: ...
@overload
def summary(object: Data | Values, *arguments: Any, **options: Any) -> Report: ...
@r_function("summary", pairs=False, ignores=("data", "na.rm"))  # type: ignore[misc]
def summary(object: Any, *arguments: Any, **options: Any) -> Report:
    """R's summary of a model, a data frame or a vector.

    That of data takes `digits`, that of a model `correlation`, and that of a `glm` `dispersion`.

    Parameters
    ----------
    vcov
        Other standard errors: a name such as "HC3", a formula of clusters such as "~ firm + year",
        a function such as `NeweyWest`, or a matrix. The F test of an `lm` is then Wald's.

    Examples
    --------
    >>> round(summary(lm("dist ~ speed", data=dataset("cars"))).r_squared, 4)
    0.6511
    """
    if isinstance(object, Report) and hasattr(object, "summary"):
        return object.summary(*arguments, **options)
    return _describe(object, *arguments, **options)


@r_function("anova", package="stats", ignores=("data",))
def anova(object: AnyFit, *others: OtherFit, **options: Any) -> AnovaTable:
    """Sequential tests of one model's terms, or tests between nested models.

    Parameters
    ----------
    **options
        `test` is "F", "Chisq" or "LRT" and, for a `glm`, "Rao", "Cp" or False. A known variance is
        `scale` for `lm`, and `dispersion` for `glm`.

    Examples
    --------
    >>> cars = dataset("cars")
    >>> table = anova(lm("dist ~ speed", data=cars), lm("dist ~ poly(speed, 2)", data=cars))
    >>> table["Pr(>F)"].round(4).tolist()
    [nan, 0.1364]
    """
    for fit in (object, *others) if others else ():
        if hasattr(type(fit), "compare"):  # it compares with models of other kinds too
            fits = (object, *others)
            return fit.compare(fits, written_names(fits, Caller()), **options)  # type: ignore[attr-defined]
    return object.anova(*others, **options)


@overload
def predict(
    object: Fitted, newdata: Data = ..., *, se_fit: Literal[True], **options: Any
) -> Prediction: ...
@overload
def predict(
    object: Fitted, newdata: Data = ..., *, interval: str, **options: Any
) -> pd.DataFrame: ...
@overload
def predict(object: Fitted, newdata: Data = ..., *arguments: Any, **options: Any) -> pd.Series: ...
@overload
def predict(object: pd.DataFrame, newdata: Data | Values = ..., *more: Values) -> pd.DataFrame: ...
@r_function(
    "predict",
    ignores=name_list("data new.data new_data newData conf.level alpha"),
    pairs=False,
    reach=Reach.SUMMARY,
    package="stats",
)
def predict(
    object: Fitted | pd.DataFrame, newdata: Data | Values = None, *arguments: Any, **options: Any
) -> pd.Series | pd.DataFrame | Prediction:
    """Predictions for `newdata` or the fitted rows; or a basis, such as `poly`'s, at new values.

    Parameters
    ----------
    se_fit
        If true, the result has `.fit` and `.se_fit`.
    interval, level
        "confidence" or "prediction". A `glm` has neither.
    type, terms
        "terms" splits the prediction by term. For a `glm`, "link" (the default) or "response".
    weights, pred_var
        On a weighted fit, the precision or the variance of new responses.
    rankdeficient
        What a fit with aliased columns cannot estimate is NaN, with a warning unless this is "NA".
        "warnif" gives R's numbers, which depend on the order of the terms and levels.
    vcov
        Robust errors, as in `summary`.

    Examples
    --------
    >>> fit = lm("dist ~ poly(speed, 2)", data=dataset("cars"))
    >>> rprint(predict(fit, data_frame(speed=21), interval="confidence"))
           fit     lwr      upr
    1 65.73123 59.3346 72.12786
    """
    if not isinstance(object, pd.DataFrame):
        leading = () if newdata is None and not arguments else (newdata, *arguments)
        # What is no model, such as a prcomp, may have a method too.
        own = None if isinstance(object, Model) else getattr(type(object), "predict_method", None)
        method = partial(own, object) if own else with_responses(object, "object").predict
        return method(*leading, **options)
    for name in options:
        raise unknown_argument("predict", name, ["newdata"])
    return replay_basis(object, newdata, *arguments)


@r_function("coef", "coefficients", reach=Reach.SUMMARY, package="stats")
@generic
def coef(
    object: Parametric | ModelSummary, *arguments: Any, complete: bool | None = None, **options: Any
) -> pd.Series | pd.DataFrame:
    """A model's coefficients, or a summary's table of them.

    Aliased ones are NaN if `complete`, which is the default except for `aov`.
    """
    if arguments:
        raise PolyformulaError("coef() of this model takes no other argument.")
    if isinstance(object, dict) and "coefficients" in object:  # as from lm_fit()
        return object["coefficients"]
    if not (isinstance(object, Report) and hasattr(type(object), "coefficients")):
        with_coefficients(object, "object")
    return object.coefficients if _is_complete(object, complete) else object.coefficients.dropna()


def _is_complete(fit: Parametric | ModelSummary, complete: bool | None) -> bool:
    return getattr(type(fit), "SHOWS_ALIASED", True) if complete is None else complete


@r_function(
    "confint",
    effects_with={("method", "boot"): Effect.DRAWS},
    package="stats",
    ignores=("conf.level", "alpha"),
)
def confint(
    object: Report, parm: Picked = None, level: Level = USUAL_LEVEL, **options: Any
) -> pd.DataFrame:
    """Intervals of a fit, a `coeftest` or `emmeans`. Those of `glm` and `nls` are by profiling.

    `parm` picks coefficients, by name or by number from 1. Marginal means take `summary`'s options.
    With `vcov`, as in `summary`, the intervals are Wald's.
    """
    method = getattr(object, "confint", None) or with_coefficients(object, "object").confint
    return method(parm, level, **options)


@r_function("confint.default", package="stats")
def confint_default(
    object: FitWithCoefficients, parm: Picked = None, level: Level = 0.95
) -> pd.DataFrame:
    """Wald intervals: each estimate, plus and minus a normal quantile times its standard error."""
    return object.wald_intervals(places_among(object.names, parm, "coefficient"), level, math.inf)


@r_function("vcov", package="stats")
@generic
def vcov(
    object: FitsWithCoefficients, complete: bool | None = None, **options: Any
) -> pd.DataFrame:
    """The covariance matrix of the coefficients; `complete` is as in `coef`."""
    matrix = object.covariance()
    return matrix if _is_complete(object, complete) else matrix.iloc[object.kept, object.kept]


@r_function("fitted", "fitted.values", reach=Reach.SUMMARY, package="stats")
@generic
@by_response
def fitted(object: FitsWithValues, **options: Any) -> pd.Series:
    """The fitted values, labelled as the data's rows."""
    return object.as_named_in_r(object.frame.by_row(object.fitted_array), True)


@r_function("residuals", "resid", reach=Reach.SUMMARY, package="stats")
@generic
@by_response
def residuals(
    object: FitsWithValues, type: str | None = None, **options: Any
) -> pd.Series | pd.DataFrame:
    """The residuals. `type` is "working", "response", "deviance", "pearson" or "partial"."""
    if (
        type
        and len(type) > 1
        and "partial".startswith(type)
        and hasattr(object, "partial_residuals")
    ):
        return object.partial_residuals()
    return object.frame.by_row(object.residual_array(type))


@r_function("family", package="stats")
def family(object: FitsWithValues) -> Family:
    """The family and the link of a fit, as in `family(fit).linkinv(eta)`."""
    return object.family


@r_function("weights", reach=Reach.SUMMARY, package="stats")
def weights(object: Fitted, type: Literal["prior", "working"] = "prior") -> Values | None:
    """The weights that the fit was given, if any. A `glm` also has its last "working" ones."""
    fit = with_values(object, "object")
    if isinstance(fit, Scored):
        own = fit.case_weights if type == "prior" else fit.solving_weights
        return fit.frame.by_row(np.ones(fit.frame.count) if own is None else own)
    if type == "working" or (fit.case_weights is None and not isinstance(fit, LeastSquares)):
        raise PolyformulaError(f"This fit from {fit.specification.function}() has no such weights.")
    return None if fit.case_weights is None else np.array(fit.frame.by_row(fit.case_weights))


@r_function("deviance", reach=Reach.SUMMARY, package="stats")
@generic
@by_response
def deviance(object: FitsWithValues, **options: Any) -> float:
    """The weighted residual sum of squares, or a `glm`'s deviance."""
    return object.deviance


@r_function("df.residual", reach=Reach.SUMMARY, package="stats")
def df_residual(object: _Counted) -> int:
    """The residual degrees of freedom."""
    return object.df_residual


@r_function("nobs", reach=Reach.SUMMARY, package="stats")
def nobs(object: _Counted) -> int:
    """The number of rows fitted, not counting those of zero weight."""
    return object.observations


@r_function("sigma", reach=Reach.SUMMARY, package="stats")
@by_response
@generic
def sigma(object: FitsWithValues) -> float:
    """The residual standard error; of a `glm`, the root of its dispersion."""
    return math.sqrt(object.dispersion)


@r_function("formula", package="stats")
def formula(x: Model | str) -> Source:
    """A model's formula, with any dot written out: a string that prints as R prints it."""
    return x.formula if isinstance(x, Model) else Source.of(parse_formula(x))


coefficients, fitted_values, resid = coef, fitted, residuals
