"""`anova` of several models: each against the one before, where one lies within the other."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError, RError, departs_from_r, warn
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.fitted import Fitted
from polyformula.models.protocols.model import Model
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.solver.rows import inner, multiply, residuals_and_gradient, weighted_squares
from polyformula.syntax.deparse import deparse
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats

_HEADINGS = ("Resid. Df", "Resid. Dev", "Df", "Deviance")
_QUICK_PROOF_FROM_ROWS = 5000


def compare_least_squares(fits: Sequence[Any], scale: float, test: str | None) -> AnovaTable:
    columns = deviance_columns(fits, ("Res.Df", "RSS", "Df", "Sum of Sq"))
    if test is not None:
        df, sums = columns["Df"], columns["Sum of Sq"]
        variances, df_variances = dispersions(models_for_variance(fits))
        columns |= test_columns(test, df, sums, scale or variances, df_variances)
    return comparison_table("Analysis of Variance Table", fits, columns)


def comparison_table(
    title: str, fits: Sequence[Model], columns: dict[str, Any], spell: Any = wrapped
) -> AnovaTable:
    numbers = [str(k + 1) for k in range(len(fits))]
    lines = [
        f"Model {k:>{len(numbers[-1])}}: {spell(fit.formula.node)}\n"
        for k, fit in zip(numbers, fits)
    ]
    return AnovaTable(f"{title}\n\n{''.join(lines)}", numbers, columns)


def written_names(fits: Sequence[object], caller: Caller) -> list[str]:
    """How the user wrote each of the first arguments."""
    return [deparse(caller.spell(fit, k, None, f"model{k + 1}")) for k, fit in enumerate(fits)]


def deviance_columns(fits: Sequence[Fitted], names: Sequence[str] = _HEADINGS) -> dict[str, Any]:
    """Each model's degrees of freedom and deviance, then their falls, with NaN for the first."""
    check_comparable(fits)
    left = [fit.df_residual for fit in fits], [fit.deviance for fit in fits]
    values = np.array([(np.nan, np.nan), *zip(*left)])
    falls = (values[:-1] - values[1:]).T
    return dict(zip(names, (*left, *falls)))


def dispersions(fits: Sequence[Fitted | None]) -> Floats:
    """Those of the fits, and their degrees of freedom; NaN for None."""
    return np.array([(fit.dispersion, fit.df_tests) if fit else (np.nan,) * 2 for fit in fits]).T


def test_columns(test: str, df: Floats, falls: Floats, scale: Any, df_scale: Any) -> dict[str, Any]:
    """F or chi-squared tests of falls in deviance, blank where `df_scale` is NaN."""
    statistics = falls / df / scale
    blank = np.isnan(df_scale) | ~(np.abs(df) > 0) | (statistics < 0)
    if test == "F":
        columns = {"F": statistics, "Pr(>F)": f_p(statistics, np.abs(df), df_scale)}
    else:
        columns = {"Pr(>Chi)": chisq_p(statistics * np.abs(df), np.abs(df))}
    return {name: np.where(blank, np.nan, undefined_as_nan(x)) for name, x in columns.items()}


def check_comparable(fits: Sequence[Any], by_deviance: bool = True) -> None:
    first = fits[0]
    for number, fit in enumerate(fits[1:], 2):
        if not (isinstance(fit, type(first)) or isinstance(first, type(fit))):
            raise PolyformulaError(
                f"Only models of one kind compare, and model {number} is not from "
                f"{first.specification.function}()."
            )
        if by_deviance and len({x.family.distribution.statsmodels_name for x in (fit, first)}) > 1:
            raise PolyformulaError(
                f"Models 1 and {number} have different families, so their deviances do not compare."
            )
        if fit.frame.count != first.frame.count:
            raise RError(
                f"The models were fitted to different rows: model 1 has {first.frame.count} "
                f"observations and model {number} has {fit.frame.count}. If missing values are the "
                "cause, drop those rows from the data first.",
                in_r="models were not all fitted to the same size of dataset",
            )
        if not same_numbers(fit.response, first.response):
            raise PolyformulaError(
                f"Models 1 and {number} have different responses, or were fitted to different rows."
            )
        weights = [np.ones(1) if f.case_weights is None else f.case_weights for f in (fit, first)]
        if not same_numbers(*weights):
            raise PolyformulaError(f"Models 1 and {number} have different weights.")


def nested_pairs(fits: Sequence[Factorised]) -> list[Factorised | None]:
    """For each line of the table, the larger of its two models; None if neither holds the other."""
    found: list[Factorised | None] = [None]
    for number, pair in enumerate(pairwise(fits), 2):
        small, large = sorted(pair, key=lambda fit: fit.rank)
        found.append(large if _is_nested(small, large) else None)
        if not found[-1]:
            cause = "have different links and " * (small.family.functions != large.family.functions)
            warn(
                f"Models {number - 1} and {number} {cause}are not nested, so they get no test. "
                "Compare them with AIC()."
            )
            departs_from_r("Models that are not nested get no test, where R prints one.")
    return found


def models_for_variance(fits: Sequence[Factorised]) -> list[Factorised | None]:
    """For each line, the largest model that holds both of its own: its variance judges them."""
    by_size = sorted(fits, key=lambda fit: fit.df_residual)
    found = [
        large and next(fit for fit in by_size if fit is large or _is_nested(large, fit))
        for large in nested_pairs(fits)
    ]
    if any(fit and fit is not by_size[0] for fit in found):
        departs_from_r(
            "A pair is tested by the largest model that holds it, not R's largest of all."
        )
    return found


def same_numbers(first: Floats, second: Floats) -> bool:
    return bool((first == second).all()) or np.allclose(first, second, rtol=1e-13, atol=0)


def _is_nested(small: Factorised, large: Factorised) -> bool:
    """Whether the large model's columns span an irregular mix of the small one's."""
    if small.family.functions != large.family.functions:
        return False
    weights = large.solving_weights
    if large.frame.count >= _QUICK_PROOF_FROM_ROWS and _residuals_show_nesting(small, large):
        return True
    probes = [multiply(small.design, small.stable_root @ (1.5 + np.cos(np.arange(small.rank))))]
    if small.frame.offset is not None or large.frame.offset is not None:
        small_offset, large_offset = (0.0 if f.offset is None else f.offset for f in (small, large))
        probes.append(small_offset - large_offset)  # type: ignore[arg-type]
    nothing = np.zeros(large.design.width)
    for probe in probes:
        gradient = residuals_and_gradient(large.design, nothing, probe, weights)[1]
        inside = gradient @ large.stable_root
        if inside @ inside < (1 - 1e-8) * weighted_squares(probe, weights):
            return False
    return True


def _residuals_show_nesting(small: Factorised, large: Factorised) -> bool:
    """A nested fit is at right angles to the larger model's residuals; on many rows no other is."""
    if large.solving_weights is not large.frame.weights or not small.deviance > large.deviance > 0:
        return False
    residuals, weights = large.working_residuals, large.frame.weights
    shared = inner(small.working_residuals, residuals if weights is None else residuals * weights)
    size = math.sqrt(large.deviance * (small.deviance - large.deviance))
    return bool(abs(shared - large.deviance) < 1e-9 * size)
