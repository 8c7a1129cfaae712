"""Analysis of deviance: one model's terms in sequence, or several models."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.models.comparison import (
    check_comparable,
    differences,
    model_lines,
    test_columns,
    testable,
)
from polyformula.reports.anova_table import AnovaTable
from polyformula.syntax.deparse import deparse
from polyformula.text.progress import progress

if TYPE_CHECKING:
    from polyformula.models.generalized.fit import GeneralizedModel

_TITLE = "Analysis of Deviance Table\n\n"


def sequential_deviance(fit: "GeneralizedModel", dispersion: float | None, test: Any) -> AnovaTable:
    labels, assign = fit.terms.labels, fit.assign
    fits = [(fit.null_deviance, int(fit.terms.intercept))]
    for term in progress(range(1, len(labels) + 1), "anova"):
        fits.append(fit.deviance_of(np.flatnonzero(assign <= term)))
    deviances, ranks = np.array(fits).T
    columns: dict[str, Any] = {
        "Df": np.diff(ranks, prepend=np.nan),
        "Deviance": np.append(np.nan, np.maximum(0, -np.diff(deviances))),
        "Resid. Df": fit.observations - ranks,
        "Resid. Dev": deviances,
    }
    heading = (
        f"{_TITLE}Model: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {deparse(fit.terms.variables[0])}\n\n"
        "Terms added sequentially (first to last)\n\n\n"
    )
    return AnovaTable(heading, ["NULL", *labels], columns | _tests(columns, fit, dispersion, test))


def compare_deviances(fits: Sequence[Any], dispersion: float | None, test: Any) -> AnovaTable:
    check_comparable(fits)
    for number, fit in enumerate(fits[1:], 2):
        if fit.family.distribution != fits[0].family.distribution:
            raise PolyformulaError(
                f"Models 1 and {number} have different families, so their deviances do not compare."
            )
    df, falls = differences(fits)
    columns: dict[str, Any] = {
        "Resid. Df": [fit.df_residual for fit in fits],
        "Resid. Dev": [fit.deviance for fit in fits],
        "Df": df,
        "Deviance": falls,
    }
    largest = min(fits, key=lambda fit: fit.df_residual)
    columns |= _tests(columns, largest, dispersion, test, fits)
    return AnovaTable(_TITLE + model_lines(fits), [str(k + 1) for k in range(len(fits))], columns)


def _tests(
    columns: dict[str, Any],
    largest: "GeneralizedModel",
    dispersion: float | None,
    test: Any,
    fits: Sequence["GeneralizedModel"] = (),
) -> dict[str, Any]:
    if test is False:
        return {}
    scale, df_scale = largest.scale(dispersion)
    if test is None:
        test = "Chisq" if df_scale == math.inf else "F"
    test = match_choice(test, ("Chisq", "LRT", "F", "Cp"), "test")
    if test == "Cp":
        parameters = largest.frame.count - np.array(columns["Resid. Df"])
        return {"Cp": columns["Resid. Dev"] + 2 * scale * parameters}
    if test == "F" and df_scale == math.inf:
        warn('An F test is for an estimated dispersion, and this one is fixed. Use test="Chisq".')
    valid = testable(fits) & _share_links(fits) if fits else True
    return test_columns(test, columns["Df"], columns["Deviance"], scale, df_scale, valid)


def _share_links(fits: Sequence["GeneralizedModel"]) -> Any:
    shared = [first.family.link == second.family.link for first, second in zip(fits, fits[1:])]
    if not all(shared):
        warn("Models with different links are not nested, so get no test. Compare them with AIC().")
    return np.array([False, *shared])
