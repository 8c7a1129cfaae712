"""`linearHypothesis`: Wald tests of linear equations in the coefficients."""

import math
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.inference.coefficients.coeftest import (
    Covariance,
    coefficient_labels,
    covariance_among,
)
from polyformula.inference.coefficients.equations import read_equations, written_equation
from polyformula.inference.coefficients.sandwiches import white_meat
from polyformula.models.arguments import FlagOrText, Values, number_array, places_among
from polyformula.models.protocols.factorised import Factorised, FactorisedFit
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.values.kinds import Floats

_MOST_INFLATION = 1e10  # beyond it, a covariance matrix holds under 6 digits of a joint test


@r_function("linearHypothesis", pairs=False, package="car")
def linearHypothesis(
    model: FactorisedFit,
    hypothesis_matrix: str | Values,
    rhs: Values | None = None,
    test: Literal["F", "Chisq"] | None = None,
    vcov_: Covariance = None,
    *,
    white_adjust: FlagOrText = False,
    singular_ok: bool = False,
) -> AnovaTable:
    """Test equations in the coefficients together, as car does.

    Parameters
    ----------
    hypothesis_matrix, rhs
        Strings such as "wt + 2 * qsec = -3", with the names that `coef` shows; a name alone means
        "= 0". Or a matrix with a row an equation, whose columns go by name if they have names.
    test
        By default "F" for `lm`, and "Chisq" for `glm`.
    vcov_, white_adjust
        As in `coeftest`; or True for "hc3", or "hc0" to "hc4".
    singular_ok
        Allows aliased coefficients, which then have no column in the matrix.
    """
    fit, test = model, test or ("Chisq" if model.is_generalized else "F")
    check_testable(fit, singular_ok, needs_df=test == "F")
    names = [fit.names[k] for k in fit.kept]
    matrix, sides = _equations(hypothesis_matrix, rhs, names)
    supplied = supplied_root(fit, vcov_, white_adjust)
    root = own_root(fit) if supplied is None else supplied
    statistic = wald(matrix @ root, matrix @ fit.estimates[fit.kept] - sides)

    count, df = len(matrix), fit.df_residual
    columns: dict[str, Any] = {"Res.Df": [df + count, df], "Df": [np.nan, count]}
    if not fit.is_generalized and supplied is None:
        extra, df_column = statistic * fit.dispersion, columns.pop("Df")
        columns["RSS"] = [fit.deviance + extra, fit.deviance]
        columns |= {"Df": df_column, "Sum of Sq": [np.nan, extra]}
    columns |= wald_columns(test, np.array([np.nan, statistic]), count, df)
    heading = (
        "\nLinear hypothesis test:\n"
        + "".join(written_equation(row, side, names) + "\n" for row, side in zip(matrix, sides))
        + f"\nModel 1: restricted model\nModel 2: {wrapped(fit.terms.formula)}\n\n"
        + "Note: Coefficient covariance matrix supplied.\n\n" * (supplied is not None)
    )
    return AnovaTable(heading, ["1", "2"], columns)


def check_testable(fit: Factorised, singular_ok: bool, needs_df: bool) -> None:
    if not singular_ok and fit.is_aliased.any():
        raise PolyformulaError(
            f"The model has aliased coefficients, such as {fit.names[fit.is_aliased.argmax()]}. "
            "Remove their terms, or pass singular_ok=True."
        )
    if not fit.df_tests or needs_df and not fit.df_residual:
        raise PolyformulaError(
            "The model has no residual degrees of freedom, so nothing to test by."
        )
    if not fit.dispersion:
        raise PolyformulaError("The model fits perfectly, so has no error variance to test by.")


def wald(root: Floats, departures: Floats) -> float:
    """Chi-squared for departures whose covariance is root @ root.T, which is never formed."""
    if not len(departures):
        return 0.0
    triangle: Any = np.linalg.qr(root.T, mode="r")
    if len(triangle) < len(departures) or not triangle.diagonal().all():
        raise PolyformulaError("The covariance matrix is singular for this hypothesis.")
    standardised = np.linalg.solve(triangle.T, departures)
    return float(standardised @ standardised)


def wald_columns(test: str, statistics: Floats, df: Any, df_residual: Any) -> dict[str, Floats]:
    """Chi-squared statistics as "Chisq" or as "F", with their p-values; blank where NaN."""
    statistics = statistics / df if test == "F" else statistics
    p = f_p(statistics, df, df_residual) if test == "F" else chisq_p(statistics, df)
    return {test: statistics, f"Pr(>{test})": p}


def own_root(fit: Factorised) -> Floats:
    """A square root of the covariance of the coefficients that are not aliased."""
    return fit.root[fit.kept] * math.sqrt(fit.dispersion)


def supplied_root(fit: Factorised, vcov: Any, white_adjust: bool | str) -> Floats | None:
    """The same, of the covariance that the user chose; None if they chose none."""
    kept = fit.kept
    if white_adjust:
        if vcov is not None or fit.is_generalized:
            raise PolyformulaError("`white_adjust` is for an lm fit, and in place of `vcov_`.")
        kinds = ("hc0", "hc1", "hc2", "hc3", "hc4")
        kind = "hc3" if white_adjust is True else match_choice(white_adjust, kinds, "white_adjust")
        meat = white_meat(fit, kind.upper())
        if not np.isfinite(meat).all():
            raise PolyformulaError(f'"{kind}" is undefined for this fit. Use white_adjust="hc1".')
        return fit.root[kept] @ _square_root(meat)
    if vcov is None:
        return None
    places, matrix = covariance_among(fit, vcov(fit) if callable(vcov) else vcov)
    used = np.isin(places, kept)
    matrix = matrix[np.ix_(used, used)]
    if len(matrix) != fit.rank or not np.isfinite(matrix).all():
        raise PolyformulaError(f"`vcov` must be a {fit.rank} by {fit.rank} matrix of numbers.")
    lengths = np.linalg.norm(fit.factorisation.written[:, kept], axis=0)
    if (lengths * np.linalg.norm(fit.root[kept], axis=1) > _MOST_INFLATION**0.5).any():
        warn(
            "The columns are so collinear that rounding in the covariance matrix can spoil a test "
            "of several coefficients. Centre the predictors, use poly(), or use `white_adjust`."
        )
    return _square_root(matrix)


def _square_root(matrix: Floats) -> Floats:
    """Clustered covariances are often singular, which rules out a Cholesky factor."""
    scales = np.sqrt(np.abs(matrix.diagonal()))
    scales[scales == 0] = 1.0
    scaled = matrix / scales / scales[:, None]
    values, vectors = np.linalg.eigh(scaled)
    if values[0] < -1e-8 or np.abs(scaled - scaled.T).max() > 1e-6:
        raise PolyformulaError("`vcov_` must be symmetric and positive semi-definite.")
    real = values > len(values) * np.finfo(float).eps * values[-1]
    return scales[:, None] * vectors[:, real] * np.sqrt(values[real])


def _equations(hypothesis: Any, rhs: Any, names: list[str]) -> tuple[Floats, Floats]:
    texts = list(hypothesis) if pd.api.types.is_list_like(hypothesis) else [hypothesis]
    if (
        texts
        and all(isinstance(x, str) for x in texts)
        and not isinstance(hypothesis, pd.DataFrame | Mapping)
    ):
        matrix, sides = read_equations(texts, names)
        if rhs is not None and any(sides):
            raise PolyformulaError(
                "Give the right-hand sides in the equations or in `rhs`, not both."
            )
    else:
        matrix = np.atleast_2d(number_array(hypothesis, "hypothesis_matrix"))
        sides, labels = np.zeros(len(matrix)), coefficient_labels(hypothesis)
        if labels and labels != names and not set(labels).isdisjoint(names):
            matrix = matrix @ np.eye(len(names))[places_among(names, labels, "coefficient")]
    if matrix.shape[1:] != (len(names),) or not matrix.size:
        raise PolyformulaError(
            f"The hypothesis needs equations, or a matrix with {len(names)} columns: one for each "
            "coefficient that is not aliased."
        )
    if rhs is not None:
        sides = number_array(rhs, "rhs").ravel()
        if len(sides) not in (1, len(matrix)):
            raise PolyformulaError(f"`rhs` has {len(sides)} values for {len(matrix)} equation(s).")
        sides = np.broadcast_to(sides, len(matrix))
    if not np.isfinite(matrix.sum() + sides.sum()):
        raise PolyformulaError("The hypothesis has a missing or infinite number.")
    sizes = np.abs(matrix).max(axis=1, keepdims=True)
    if not sizes.all() or np.linalg.matrix_rank(matrix / sizes) < len(matrix):
        raise PolyformulaError(
            "An equation is empty, or repeats or contradicts the others. Remove it."
        )
    return matrix, sides
