"""Analysis of deviance: one model's terms in sequence, or several models."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from polyformula.errors import match_choice, warn
from polyformula.models.comparison import (
    comparison_table,
    deviance_columns,
    dispersions,
    models_for_variance,
    test_columns,
)
from polyformula.models.protocols.scored import Scored
from polyformula.reports.anova_table import AnovaTable
from polyformula.text.progress import progress
from polyformula.values.kinds import Floats

_TITLE = "Analysis of Deviance Table"


def sequential_deviance(
    fit: Scored, dispersion: float | None, test: bool | str | None
) -> AnovaTable:
    labels, assign = fit.terms.labels, fit.assign
    fits = [(fit.null_deviance, int(fit.terms.intercept))]
    for term in progress(range(1, len(labels) + 1), "anova"):
        fits.append(fit.misfit_of(np.flatnonzero(assign <= term)))
    deviances, ranks = np.array(fits).T
    columns: dict[str, Any] = {
        "Df": np.diff(ranks, prepend=np.nan),
        "Deviance": np.append(np.nan, np.maximum(0, -np.diff(deviances))),
        "Resid. Df": fit.observations - ranks,
        "Resid. Dev": deviances,
    }
    heading = (
        f"{_TITLE}\n\nModel: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {fit.terms.column_names[0]}\n\n"
        "Terms added sequentially (first to last)\n\n\n"
    )
    return AnovaTable(
        heading, ["NULL", *labels], columns | _tests(columns, [fit], dispersion, test)
    )


def compare_deviances(
    fits: Sequence[Any], dispersion: float | None, test: bool | str | None
) -> AnovaTable:
    columns = deviance_columns(fits)
    return comparison_table(_TITLE, fits, columns | _tests(columns, fits, dispersion, test))


def _tests(
    columns: dict[str, Any], fits: Sequence[Scored], dispersion: float | None, test: Any
) -> dict[str, Any]:
    if test is False or (test is None and fits[0].family.fits_dispersion):
        return {}
    largest = min(fits, key=lambda fit: fit.df_residual)
    scale, df_scale = largest.scale(dispersion)
    default = "Chisq" if df_scale == math.inf else "F"
    test = match_choice(
        default if test is None else test, ("Chisq", "LRT", "Rao", "F", "Cp"), "test"
    )
    if test == "Cp":
        parameters = largest.frame.count - np.array(columns["Resid. Df"])
        return {"Cp": columns["Resid. Dev"] + 2 * scale * parameters}
    if test == "F" and df_scale == math.inf:
        warn('An F test is for an estimated dispersion, and this one is fixed. Use test="Chisq".')
    scales, df_scales = dispersions(models_for_variance(fits) if fits[1:] else fits)
    if dispersion:
        scales, df_scales = dispersion, df_scales + math.inf
    scores = {"Rao": _scores(fits)} if test == "Rao" else {}
    falls = scores.get("Rao", columns["Deviance"])
    return scores | test_columns(test, columns["Df"], falls, scales, df_scales)


def _scores(fits: Sequence[Scored]) -> Floats:
    """Rao's statistic for each term or later fit, with the sign of its fall in deviance."""
    first, scores = fits[0], [np.nan]
    for term in range(len(first.terms.labels) * (len(fits) == 1)):
        scores.append(first.score(*(np.flatnonzero(first.assign <= term + k) for k in (0, 1))))
    for pair in pairwise(fits):
        small, large = sorted(pair, key=lambda fit: fit.rank)
        score = large.score_at(small.working_residuals, small.solving_weights)
        scores.append(score if large is pair[1] else -score)
    return np.array(scores)
