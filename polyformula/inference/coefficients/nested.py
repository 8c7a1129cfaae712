"""lmtest's comparisons of nested models: `lrtest`, `waldtest` and `encomptest`."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal, TypeAlias

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.coefficients.hypotheses import check_testable, for_tests, wald_columns
from polyformula.inference.fit_arguments import FitOrFormula, fit_and_name
from polyformula.models.arguments import Covariance, Data, Picked, places_among
from polyformula.models.comparison import check_comparable, comparison_table, nested_pairs
from polyformula.models.families.family import Family, poisson
from polyformula.models.protocols.factorised import Factorised, LeastSquares
from polyformula.models.protocols.fitted import with_likelihood
from polyformula.models.protocols.model import Model
from polyformula.models.protocols.parametric import Parametric, with_coefficients
from polyformula.models.protocols.uncertainty import WaldTest
from polyformula.models.specification import parse_formula
from polyformula.models.tails import chisq_p
from polyformula.models.update import refit
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped

_Compared: TypeAlias = Parametric | Picked


@r_function("lrtest", package="lmtest")
def lrtest(*models: _Compared) -> AnovaTable:
    """Likelihood ratio tests of fits, each against the one before.

    In place of a later fit may stand a formula that updates the one before, or terms to drop from
    it. A lone fit is tested against its intercept.

    As in `anova`, the fits must share their rows, response and weights, and a pair that is not
    nested gets a warning and no test, where lmtest gives one.
    """
    fits = [with_likelihood(fit, "...") for fit in _fits(models, "lrtest")]
    if len({tuple(x.names) if getattr(x, "is_restricted", 0) else 0 for x in fits}) > 1:
        raise PolyformulaError(
            "Under REML, only fits with the same fixed terms compare. Use anova()."
        )
    likelihoods, parameters = np.array([fit.log_likelihood() for fit in fits]).T
    if not np.isfinite(likelihoods).all():
        raise PolyformulaError(
            "lrtest() needs finite likelihoods, which quasi families and perfect fits lack. For a "
            'quasi family, use anova() with test="F".'
        )
    df = np.diff(parameters, prepend=np.nan)
    statistics = np.where(_are_nested(fits), 2 * abs(np.diff(likelihoods, prepend=np.nan)), np.nan)
    statistics[(df == 0) & (statistics > 0)] = 0.0  # one model twice, but for rounding
    p = np.where(statistics == 0, 1.0, chisq_p(statistics, abs(df)))
    p[np.isnan(statistics)] = np.nan
    columns = {"#Df": parameters, "LogLik": likelihoods, "Df": df, "Chisq": statistics}
    return comparison_table("Likelihood ratio test", fits, columns | {"Pr(>Chisq)": p})


@r_function("waldtest", package="lmtest")
def waldtest(
    *models: _Compared, vcov: Covariance = None, test: Literal["F", "Chisq"] | None = None
) -> AnovaTable:
    """Wald tests that the coefficients which only the larger of each two fits has are zero.

    The models are as in `lrtest`.

    Parameters
    ----------
    vcov
        As in `summary`. A matrix is the larger one's, of two fits.
    """
    fits = _fits(models, "waldtest")
    kind = test or fits[0].USUAL_TEST
    if len(fits) > 2 and not (isinstance(vcov, str | None) or callable(vcov)):
        raise PolyformulaError(
            "For more than two models, `vcov` must be a name or a function, as vcovHC is."
        )
    lines: list[WaldTest | None] = [None]
    for number, (pair, is_nested) in enumerate(zip(pairwise(fits), _are_nested(fits)[1:]), 1):
        small, large = sorted(pair, key=lambda fit: fit.rank)
        extra = _extra_coefficients(small, large, number)
        check_testable(large, singular_ok=True, needs_df=kind == "F")
        found = for_tests(large, kind, vcov).wald(np.eye(large.rank)[extra])
        lines.append(found if is_nested else None)
    residual = np.array([fit.df_residual for fit in fits])
    df = -np.diff(residual, prepend=np.nan)
    columns = {"Res.Df": residual} | wald_columns(kind, lines) | {"Df": df}
    return comparison_table("Wald test", fits, columns)


@r_function("encomptest", package="lmtest")
def encomptest(
    formula1: FitOrFormula, formula2: FitOrFormula, data: Data = None, vcov_: Covariance = None
) -> AnovaTable:
    """Test each of two linear models against the one that has the terms of both."""
    fits = [fit_and_name("encomptest", Caller(), x, data, None)[0] for x in (formula1, formula2)]
    change = parse_formula(" + ".join(["~ .", *fits[1].terms.labels]))
    whole = refit(fits[0], fits[0].updated_formula(change), Caller())
    tests = [waldtest(whole, fit, vcov=vcov_).columns for fit in fits]
    columns = {name: [test[name][int(name != "Res.Df")] for test in tests] for name in tests[0]}
    lines = (f"Model {k}: {wrapped(x.terms.formula)}\n" for k, x in zip("12E", (*fits, whole)))
    return AnovaTable(f"Encompassing test\n\n{''.join(lines)}", ["M1 vs. ME", "M2 vs. ME"], columns)


def _are_nested(fits: Sequence[Any]) -> list[bool]:
    if not isinstance(fits[0], Factorised):
        return [True] * len(fits)
    thetas, ranks = np.diff([(hasattr(x, "theta"), x.rank) for x in (fits[0], *fits)], axis=0).T
    return [x is not None and agree >= 0 for x, agree in zip(nested_pairs(fits), thetas * ranks)]


def _fits(models: Sequence[Any], function: str) -> list[Parametric]:
    fits = [with_coefficients(next(iter(models), None), "object")]
    for given in models[1:] or [". ~ 1"]:
        last, labels = fits[-1], fits[-1].terms.labels
        if isinstance(given, Model):
            fits.append(with_coefficients(given, "..."))
            continue
        if not (isinstance(given, str) and "~" in given):
            given = " - ".join(["~ .", *(labels[k] for k in places_among(labels, given, "term"))])
        fits.append(refit(last, last.updated_formula(parse_formula(given)), Caller()))
    if len({(isinstance(fit, LeastSquares), _within(fit)) for fit in fits}) > 1:
        raise PolyformulaError(
            f"{function}() compares fits from lm(), or fits from glm() of one family and link."
        )
    check_comparable(fits, by_deviance=False)
    return fits


def _within(fit: Any) -> Family:
    """The family that a fit's own holds: Poisson's is the negative binomial's as theta grows."""
    return poisson(fit.family.link) if hasattr(fit, "theta") else fit.family


def _extra_coefficients(small: Parametric, large: Parametric, number: int) -> Any:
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
