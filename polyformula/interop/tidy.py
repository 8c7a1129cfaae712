"""broom's `tidy` and `glance`: results as plain frames, under broom's column names."""

import math
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.coefficients.coeftest import CoefficientTests
from polyformula.inference.variance.aov import VarianceModel
from polyformula.interop.tidy_tests import glance_test, tidy_test
from polyformula.models.distributions import f_p
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.likelihood import AIC, BIC
from polyformula.models.linear.fit import LinearModel
from polyformula.models.linear.summary import LinearSummary
from polyformula.models.model import Model
from polyformula.models.summary_table import ModelSummary
from polyformula.values.labels import rows_from_one

_COEFFICIENT_COLUMNS = ("estimate", "std.error", "statistic", "p.value")
_AOV_STATISTICS = ("logLik", "AIC", "BIC", "deviance", "nobs", "r.squared")


@r_function("tidy")
def tidy(
    x: Any,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
) -> pd.DataFrame:
    """A model's coefficients, or a table or a test, as a frame with broom's columns.

    It takes fits from `lm`, `glm`, `nls` and `aov`, their summaries, anova tables, `TukeyHSD`,
    `coeftest` and tests such as `t_test`. For coefficients, `conf_int` adds `confint`'s interval,
    and `exponentiate` applies to the estimate and the interval, not to the standard error.

    >>> rprint(tidy(lm("dist ~ speed", data=dataset("cars"))), digits=3)
             term estimate std.error statistic  p.value
    1 (Intercept)   -17.58     6.758     -2.60 1.23e-02
    2       speed     3.93     0.416      9.46 1.49e-12
    """
    columns = tidy_test(x)
    if columns is not None:
        if conf_int or exponentiate or conf_level != 0.95:
            raise PolyformulaError(
                "`conf_int`, `conf_level` and `exponentiate` are for coefficients. A test takes "
                "its level when it is made."
            )
        return _frame(columns)
    if not isinstance(x, Model | ModelSummary | CoefficientTests):
        raise PolyformulaError(f"tidy() needs a fit, a table or a test, not {type(x).__name__}.")
    fit = x.fit if isinstance(x, ModelSummary) else x
    columns = coefficient_columns(x)
    if conf_int:
        bounds = np.asarray(fit.confint(None, conf_level)).reshape(-1, 2)
        columns |= {"conf.low": bounds[:, 0], "conf.high": bounds[:, 1]}
    if exponentiate:
        with np.errstate(over="ignore"):
            for name in columns.keys() & {"estimate", "conf.low", "conf.high"}:
                columns[name] = np.exp(columns[name])
    return _frame(columns)


@r_function("glance")
def glance(x: Any) -> pd.DataFrame:
    """One row of statistics about a fit, a comparison of fits or a test, with broom's columns.

    >>> rprint(glance(lm("dist ~ speed", data=dataset("cars")))[["r.squared", "AIC", "nobs"]])
      r.squared      AIC nobs
    1 0.6510794 419.1569   50
    """
    if isinstance(x, LinearSummary):
        row = _least_squares(x) | {"df.residual": x.fit.df_residual, "nobs": x.fit.observations}
    elif isinstance(x, Model):
        row = fit_statistics(x)
        if isinstance(x, VarianceModel):
            row = {key: row[key] for key in _AOV_STATISTICS}
    else:
        row = glance_test(x)
    return _frame({name: [value] for name, value in row.items()})


def coefficient_columns(x: Model | ModelSummary | CoefficientTests) -> dict[str, Any]:
    # The summary of an aov is its anova table.
    summary: Any = LinearSummary(x) if isinstance(x, LinearModel) else x
    table = (summary.summary() if isinstance(summary, Model) else summary).to_frame()
    return {"term": table.index.tolist(), **dict(zip(_COEFFICIENT_COLUMNS, table.to_numpy().T))}


def fit_statistics(fit: Model) -> dict[str, Any]:
    if isinstance(fit, LinearModel):
        own = _least_squares(LinearSummary(fit))
    elif isinstance(fit, GeneralizedModel):
        own = {"null.deviance": fit.null_deviance, "df.null": fit.df_null}
    else:
        own = {"sigma": math.sqrt(fit.dispersion)}
    return own | {
        "logLik": fit.log_likelihood()[0],
        "AIC": AIC(fit),
        "BIC": BIC(fit),
        "deviance": fit.deviance,
        "df.residual": fit.df_residual,
        "nobs": fit.observations,
    }


def _least_squares(summary: LinearSummary) -> dict[str, Any]:
    test = summary.fstatistic
    statistic, df, df_residual = [math.nan] * 3 if test is None else test.tolist()
    return {
        "r.squared": summary.r_squared,
        "adj.r.squared": summary.adj_r_squared,
        "sigma": summary.sigma,
        "statistic": statistic,
        "p.value": float(f_p(statistic, df, df_residual)),
        "df": df,
    }


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    frame = pd.DataFrame(columns)
    frame.index = rows_from_one(len(frame))
    return frame
