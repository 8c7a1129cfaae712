"""`anova` of several models: each against the one before, where one lies within the other."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from polyformula.calls import arguments
from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.models.distributions import chisq_p, f_p
from polyformula.models.model import DesignModel, Model
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.solver.rows import inner, multiply, residuals_and_gradient, weighted_squares
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats

_QUICK_PROOF_FROM_ROWS = 5000


def compare_least_squares(fits: Sequence[Model], scale: float, test: str | None) -> AnovaTable:
    check_comparable(fits)
    df, sums = differences(fits)
    columns: dict[str, Any] = {
        "Res.Df": [fit.df_residual for fit in fits],
        "RSS": [fit.deviance for fit in fits],
        "Df": df,
        "Sum of Sq": sums,
    }
    largest = min(fits, key=lambda fit: fit.df_residual)
    if test is not None:
        test = match_choice(test, ("F", "Chisq", "LRT"), "test")
        variance = arguments.number(scale, "scale") or largest.dispersion
        columns |= test_columns(test, df, sums, variance, largest.df_residual, testable(fits))
    heading = "Analysis of Variance Table\n\n" + model_lines(fits)
    return AnovaTable(heading, [str(k + 1) for k in range(len(fits))], columns)


def model_lines(fits: Sequence[Model]) -> str:
    width = len(str(len(fits)))
    return "".join(
        f"Model {k:>{width}}: {wrapped(fit.formula.node)}\n" for k, fit in enumerate(fits, 1)
    )


def differences(fits: Sequence[Model]) -> tuple[Floats, Floats]:
    """How far the degrees of freedom and the deviance fall at each model; NaN for the first."""
    values = np.array([(np.nan, np.nan), *[(fit.df_residual, fit.deviance) for fit in fits]])
    df, deviance = (values[:-1] - values[1:]).T
    return df, deviance


def test_columns(
    test: str, df: Floats, falls: Floats, scale: float, df_scale: float, valid: Any = True
) -> dict[str, Floats]:
    """F or chi-squared tests of falls in deviance, blank where they are not `valid`."""
    with np.errstate(all="ignore"):
        statistics = falls / df / scale
        blank = ~(valid & (np.abs(df) > 0)) | (statistics < 0)
        if test == "F":
            columns = {"F": statistics, "Pr(>F)": f_p(statistics, np.abs(df), df_scale)}
        else:
            columns = {"Pr(>Chi)": chisq_p(statistics * np.abs(df), np.abs(df))}
    return {name: np.where(blank, np.nan, undefined_as_nan(x)) for name, x in columns.items()}


def check_comparable(fits: Sequence[Any]) -> None:
    first = fits[0]
    for number, fit in enumerate(fits[1:], 2):
        if not (
            isinstance(fit, Model)
            and (isinstance(fit, type(first)) or isinstance(first, type(fit)))
        ):
            raise PolyformulaError(
                f"anova() compares models of one kind, but argument {number} is not from "
                f'{first.specification.function}(). Give options by name, as in test="F".'
            )
        if fit.frame.count != first.frame.count:
            raise PolyformulaError(
                f"The models were fitted to different rows: model 1 has {first.frame.count} "
                f"observations and model {number} has {fit.frame.count}. If missing values are the "
                "cause, drop those rows from the data first."
            )
        if not _same_numbers(fit.response, first.response):
            raise PolyformulaError(
                f"Models 1 and {number} have different responses, or were fitted to different rows."
            )
        if not _same_numbers(
            *[np.ones(1) if f.frame.weights is None else f.frame.weights for f in (fit, first)]
        ):
            raise PolyformulaError(f"Models 1 and {number} have different weights.")


def testable(fits: Sequence[Any]) -> Any:
    """Which rows compare nested models, within the largest, whose variance every test uses."""
    largest = min(fits, key=lambda fit: fit.df_residual)
    valid = [False]
    for number, pair in enumerate(zip(fits, fits[1:]), 2):
        small, large = sorted(pair, key=lambda fit: fit.rank)
        if not _is_nested(small, large):
            valid.append(False)
            warn(
                f"Models {number - 1} and {number} are not nested, so they get no test. Compare "
                "them with AIC()."
            )
        elif large is not largest and not _is_nested(large, largest):
            valid.append(False)
            warn(f"Models {number - 1} and {number} are not nested in the largest, so get no test.")
        else:
            valid.append(True)
    return np.array(valid)


def _same_numbers(first: Floats, second: Floats) -> bool:
    return bool((first == second).all()) or np.allclose(first, second, rtol=1e-13, atol=0)


def _is_nested(small: DesignModel, large: DesignModel) -> bool:
    """Whether the large model's columns span an irregular mix of the small one's."""
    weights = large.solving_weights
    if large.frame.count >= _QUICK_PROOF_FROM_ROWS and _residuals_show_nesting(small, large):
        return True
    factors = small.solution.factors
    probes = [multiply(small.design, factors.whitener @ (1.5 + np.cos(np.arange(small.rank))))]
    if small.frame.offset is not None or large.frame.offset is not None:
        small_offset, large_offset = (0.0 if f.offset is None else f.offset for f in (small, large))
        probes.append(small_offset - large_offset)  # type: ignore[arg-type]
    nothing = np.zeros(large.design.width)
    for probe in probes:
        gradient = residuals_and_gradient(large.design, nothing, probe, weights)[1]
        inside = gradient @ large.solution.factors.whitener
        if inside @ inside < (1 - 1e-8) * weighted_squares(probe, weights):
            return False
    return True


def _residuals_show_nesting(small: DesignModel, large: DesignModel) -> bool:
    """A nested fit is at right angles to the larger model's residuals; on many rows no other is."""
    if large.solving_weights is not large.frame.weights or not small.deviance > large.deviance > 0:
        return False
    residuals, weights = large.solution.residuals, large.frame.weights
    shared = inner(small.solution.residuals, residuals if weights is None else residuals * weights)
    size = math.sqrt(large.deviance * (small.deviance - large.deviance))
    return bool(abs(shared - large.deviance) < 1e-9 * size)
