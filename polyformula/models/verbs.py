"""The generic functions: R calls `summary(fit)` where Python would call `fit.summary()`."""

import math
from collections.abc import Callable
from inspect import signature
from typing import Any

import pandas as pd

from polyformula.calls.function import Reach, r_function
from polyformula.errors import refuse_unknown
from polyformula.functions.bases.replaying import replay_basis
from polyformula.functions.statistics.describe import describe
from polyformula.models.model import Model, required_model
from polyformula.models.specification import parse_formula
from polyformula.models.summary_table import ModelSummary
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report
from polyformula.reports.source import Source


@r_function("summary")
def summary(object: Any, **options: Any) -> Any:
    """R's summary of a model, a data frame or a vector.

    >>> s = summary(lm("dist ~ speed", data=dataset("cars")))
    >>> round(s.r_squared, 4), round(s.sigma, 2)
    (0.6511, 15.38)
    """
    if isinstance(object, Report) and hasattr(object, "summary"):
        return _checked(object.summary, options)(**options)
    refuse_unknown(options, describe, "summary")
    return describe(object)


@r_function("anova")
def anova(object: Model, *others: Model, **options: Any) -> AnovaTable:
    """Sequential tests of one model's terms, or tests between nested models.

    `test` is "F" or "Chisq" where several models or a `glm` leave a choice.

    >>> cars = dataset("cars")
    >>> table = anova(lm("dist ~ speed", data=cars), lm("dist ~ poly(speed, 2)", data=cars))
    >>> table["Pr(>F)"].round(4).tolist()
    [nan, 0.1364]
    """
    return _checked(required_model(object, "anova").anova, options)(*others, **options)


@r_function("predict", reach=Reach.SUMMARY, package="stats")
def predict(object: Any, newdata: Any = None, *arguments: Any, **options: Any) -> Any:
    """Predictions for `newdata` or the fitted rows; or a basis, such as `poly`'s, at new values.

    `interval` is "confidence" or "prediction", at `level`. With `se_fit=True` the result has `.fit`
    and `.se_fit`. `type="terms"` splits the prediction by term. On a weighted fit, `weights` or
    `pred_var` gives the variance of new responses. `rankdeficient="NA"` blanks the rows that a fit
    with aliased columns cannot estimate. As in R, a name may be shortened: `se=True`.

    >>> fit = lm("dist ~ poly(speed, 2)", data=dataset("cars"))
    >>> rprint(predict(fit, data_frame(speed=21), interval="confidence"))
           fit     lwr      upr
    1 65.73123 59.3346 72.12786
    """
    if isinstance(object, pd.DataFrame):
        refuse_unknown(options, replay_basis, "predict")
        return replay_basis(object, newdata, *arguments)
    method = required_model(object, "predict").predict
    if options:
        options = _unabbreviated(options, method)
        if newdata is None:
            newdata = options.pop("newdata", None)
    return method(newdata, *arguments, **options)


def _unabbreviated(options: dict[str, Any], method: Any) -> dict[str, Any]:
    """Tutorials write `se=` and `int=`, since R completes the start of an argument's name."""
    code = method.__code__
    known = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    completed = {}
    for name, value in options.items():
        matches = [each for each in known if each.startswith(name) and each not in options]
        completed[matches[0] if len(matches) == 1 and name not in known else name] = value
    return completed


@r_function("coef", "coefficients", reach=Reach.SUMMARY, package="stats")
def coef(object: Model | ModelSummary) -> Any:
    """A model's coefficients, with NaN where aliased, or a summary's table of them.

    >>> rprint(coef(lm("dist ~ speed", data=dataset("cars"))))
    (Intercept)       speed
     -17.579095    3.932409
    """
    if isinstance(object, ModelSummary):
        return object.coefficients
    return required_model(object, "coef").coefficients


@r_function("confint")
def confint(object: Model, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """Confidence intervals for all coefficients, or for those in `parm`, by name or from 1.

    >>> rprint(confint(lm("dist ~ speed", data=dataset("cars")), "speed"))
             2.5 %   97.5 %
    speed 3.096964 4.767853
    """
    if isinstance(object, Report) and hasattr(object, "confint"):
        return object.confint(parm, level)
    return required_model(object, "confint").confint(parm, level)


@r_function("vcov")
def vcov(object: Model, complete: bool = True) -> pd.DataFrame:
    """The covariance matrix of the coefficients; without the aliased ones unless `complete`.

    >>> vcov(lm("dist ~ speed", data=dataset("cars"))).round(3).to_numpy().tolist()
    [[45.677, -2.659], [-2.659, 0.173]]
    """
    fit = required_model(object, "vcov")
    matrix = pd.DataFrame(fit.covariance(), fit.name_index(), fit.name_index(), copy=False)
    return matrix if complete else matrix.loc[~fit.is_aliased, ~fit.is_aliased]


@r_function("fitted", "fitted.values", reach=Reach.SUMMARY, package="stats")
def fitted(object: Model) -> pd.Series:
    """The fitted values, labelled as the data's rows.

    >>> fitted(lm("dist ~ speed", data=dataset("cars"))).head(2).round(2).tolist()
    [-1.85, -1.85]
    """
    return required_model(object, "fitted").frame.by_row(object.fitted_array)


@r_function("residuals", "resid", reach=Reach.SUMMARY, package="stats")
def residuals(object: Model, type: str | None = None) -> pd.Series:
    """The residuals. `type` is "working", "response", "deviance" or "pearson".

    >>> residuals(lm("dist ~ speed", data=dataset("cars"))).head(2).round(2).tolist()
    [3.85, 11.85]
    """
    return required_model(object, "residuals").frame.by_row(object.residual_array(type))


@r_function("deviance", reach=Reach.SUMMARY, package="stats")
def deviance(object: Model) -> float:
    """The weighted residual sum of squares, or a `glm`'s deviance.

    >>> round(deviance(lm("dist ~ speed", data=dataset("cars"))), 2)
    11353.52
    """
    return required_model(object, "deviance").deviance


@r_function("df.residual", reach=Reach.SUMMARY, package="stats")
def df_residual(object: Model) -> int:
    """The residual degrees of freedom.

    >>> df_residual(lm("dist ~ speed", data=dataset("cars")))
    48
    """
    return required_model(object, "df_residual").df_residual


@r_function("nobs", reach=Reach.SUMMARY, package="stats")
def nobs(object: Model) -> int:
    """The number of rows fitted, not counting those of zero weight.

    >>> nobs(lm("Ozone ~ Wind", data=dataset("airquality")))
    116
    """
    return required_model(object, "nobs").observations


@r_function("sigma", reach=Reach.SUMMARY, package="stats")
def sigma(object: Model) -> float:
    """The residual standard error.

    >>> round(sigma(lm("dist ~ speed", data=dataset("cars"))), 2)
    15.38
    """
    fit = required_model(object, "sigma")
    return math.sqrt(fit.deviance / fit.df_residual) if fit.df_residual else math.nan


@r_function("formula")
def formula(x: Model | str) -> Source:
    """A model's formula, with any dot written out: a string that prints as R prints it.

    >>> formula(lm("Volume ~ .", data=dataset("trees")))
    Volume ~ Girth + Height
    """
    return x.formula if isinstance(x, Model) else Source.of(parse_formula(x))


coefficients, fitted_values, resid = coef, fitted, residuals


def _checked(method: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    if options:
        refuse_unknown(options.keys() - signature(method).parameters.keys(), method)
    return method
