"""lmtest's comparisons of nested models: `lrtest` and `waldtest`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice
from polyformula.inference.coefficients.hypotheses import (
    check_testable,
    own_root,
    supplied_root,
    wald,
)
from polyformula.models.comparison import check_comparable, model_lines, testable
from polyformula.models.distributions import chisq_p, f_p
from polyformula.models.generalized.fit import GeneralizedModel
from polyformula.models.model import DesignModel, required_design
from polyformula.reports.anova_table import AnovaTable


@r_function("lrtest")
def lrtest(*fits: DesignModel) -> AnovaTable:
    """Likelihood ratio tests of two or more `lm` or `glm` fits, each against the one before.

    As in `anova`, the fits must share their rows, response and weights, and a pair that is not
    nested gets a warning and no test, where lmtest gives one.

    >>> cars = dataset("cars")
    >>> line, curve = lm("dist ~ speed", data=cars), lm("dist ~ poly(speed, 2)", data=cars)
    >>> lrtest(line, curve)["Chisq"].round(3).tolist()
    [nan, 2.385]
    """
    _check_fits(fits, "lrtest")
    likelihoods, parameters = np.array([fit.log_likelihood() for fit in fits]).T
    if not np.isfinite(likelihoods).all():
        raise PolyformulaError(
            "lrtest() needs finite likelihoods, which quasi families and perfect fits lack. For a "
            'quasi family, use anova() with test="F".'
        )
    df = np.diff(parameters, prepend=np.nan)
    statistics = np.where(testable(fits), 2 * abs(np.diff(likelihoods, prepend=np.nan)), np.nan)
    statistics[(df == 0) & (statistics > 0)] = 0.0  # one model twice, but for rounding
    p = np.where(statistics == 0, 1.0, chisq_p(statistics, abs(df)))
    p[np.isnan(statistics)] = np.nan
    columns = {"#Df": parameters, "LogLik": likelihoods, "Df": df, "Chisq": statistics}
    return _table("Likelihood ratio test", fits, columns | {"Pr(>Chisq)": p})


@r_function("waldtest")
def waldtest(*fits: DesignModel, vcov: Any = None, test: str = "F") -> AnovaTable:
    """Wald tests of two or more nested `lm` or `glm` fits, each against the one before.

    Each tests that the coefficients which only the larger fit has are zero, so the smaller's
    names must be among the larger's. `vcov` is a function such as `vcovHC`, or for two fits the
    larger one's matrix. `test` is "F" or "Chisq". As in `anova`, the fits must share their rows,
    response and weights.

    >>> cars = dataset("cars")
    >>> line, curve = lm("dist ~ speed", data=cars), lm("dist ~ speed + I(speed^2)", data=cars)
    >>> waldtest(line, curve)["F"].round(3).tolist()
    [nan, 2.296]
    """
    _check_fits(fits, "waldtest")
    test = match_choice(test, ("F", "Chisq"), "test")
    if len(fits) > 2 and vcov is not None and not callable(vcov):
        raise PolyformulaError("For more than two models, `vcov` must be a function, as vcovHC is.")
    rows = [(np.nan, np.nan)]
    for number, pair in enumerate(pairwise(fits), 1):
        small, large = sorted(pair, key=lambda fit: fit.rank)
        extra = _extra_coefficients(small, large, number)
        check_testable(large, singular_ok=True, needs_df=test == "F")
        supplied = supplied_root(large, vcov, white_adjust=False)
        root = own_root(large) if supplied is None else supplied
        statistic, df = wald(root[extra], large.estimates[~large.is_aliased][extra]), extra.sum()
        if test == "F":
            rows.append((statistic / df, float(f_p(statistic / df, df, large.df_residual))))
        else:
            rows.append((statistic, float(chisq_p(statistic, df))))
    statistics, p = np.where(testable(fits), np.transpose(rows), np.nan)
    residual = np.array([fit.df_residual for fit in fits])
    columns = {"Res.Df": residual, "Df": -np.diff(residual, prepend=np.nan)}
    return _table("Wald test", fits, columns | {test: statistics, f"Pr(>{test})": p})


def _check_fits(fits: Sequence[Any], function: str) -> None:
    if len(fits) < 2 or any(isinstance(fit, str) for fit in fits):
        raise PolyformulaError(
            f'{function}() needs two or more fits. Make a smaller one, as in update(fit, ". ~ 1").'
        )
    kinds = {
        (fit.family.family, fit.family.link) if isinstance(fit, GeneralizedModel) else None
        for fit in (required_design(each, function) for each in fits)
    }
    if len(kinds) > 1:
        raise PolyformulaError(
            f"{function}() compares fits from lm(), or fits from glm() of one family and link."
        )
    check_comparable(fits)


def _extra_coefficients(small: DesignModel, large: DesignModel, number: int) -> Any:
    """Which of the larger fit's estimated coefficients the smaller lacks."""
    few, many = (np.array(fit.names, str)[~fit.is_aliased] for fit in (small, large))
    extra = ~np.isin(many, few)
    offsets = [0.0 if fit.offset is None else fit.offset for fit in (small, large)]
    if not 0 < extra.sum() == len(many) - len(few) or np.any(offsets[0] != offsets[1]):
        raise PolyformulaError(
            f"Models {number} and {number + 1} must differ only in coefficients that one of them "
            "leaves out. For other nested models, use anova(), lrtest() or linearHypothesis()."
        )
    return extra


def _table(title: str, fits: Sequence[DesignModel], columns: dict[str, Any]) -> AnovaTable:
    rows = [str(k + 1) for k in range(len(fits))]
    return AnovaTable(f"{title}\n\n{model_lines(fits)}", rows, columns)
