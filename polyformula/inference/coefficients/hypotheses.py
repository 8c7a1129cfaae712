"""`linearHypothesis`: Wald tests of linear equations in the coefficients."""

import math
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.inference.coefficients.coeftest import one_covariance
from polyformula.inference.coefficients.equations import read_equations, written_equation
from polyformula.inference.coefficients.sandwiches import white_meat
from polyformula.models.distributions import chisq_p, f_p
from polyformula.models.linear.fit import LinearModel
from polyformula.models.model import DesignModel, required_design
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.values.kinds import Floats

_MOST_INFLATION = 1e10  # beyond it, a covariance matrix holds under 6 digits of a joint test


@r_function("linearHypothesis", pairs=False)
def linearHypothesis(
    model: DesignModel,
    hypothesis_matrix: Any,
    rhs: Any = None,
    test: str | None = None,
    vcov_: Any = None,
    *,
    white_adjust: bool | str = False,
    singular_ok: bool = False,
    vcov: Any = None,
) -> AnovaTable:
    """Test equations in the coefficients together, as car does.

    Give strings such as "wt + 2 * qsec = -3", with the names that `coef` shows (a name alone means
    "= 0"), or a matrix with a row an equation and its `rhs`. `test` is "F", the default for `lm`,
    or "Chisq", the default for `glm`. `vcov_` (or `vcov`) is a covariance matrix, or a function
    such as `vcovHC` that makes one; `white_adjust` is True for "hc3", or "hc0" to "hc4". A fit with
    aliased coefficients needs `singular_ok=True`, and they then have no column in the matrix.

    >>> fit = lm("dist ~ speed + I(speed^2)", data=dataset("cars"))
    >>> linearHypothesis(fit, ["(Intercept) = 0", "I(speed^2) = 0.1"])["F"].round(3).tolist()
    [nan, 0.069]
    """
    fit = required_design(model, "linearHypothesis")
    is_linear = isinstance(fit, LinearModel)
    test = match_choice(test or ("F" if is_linear else "Chisq"), ("F", "Chisq"), "test")
    check_testable(fit, singular_ok, needs_df=test == "F")
    names = [fit.names[k] for k in fit.solution.factors.kept]
    matrix, sides = _equations(hypothesis_matrix, rhs, names)
    supplied = supplied_root(fit, one_covariance(vcov_, vcov), white_adjust)
    root = own_root(fit) if supplied is None else supplied
    statistic = wald(matrix @ root, matrix @ fit.estimates[~fit.is_aliased] - sides)

    count, df = len(matrix), fit.df_residual
    columns: dict[str, Any] = {"Res.Df": [df + count, df], "Df": [np.nan, count]}
    if is_linear and supplied is None:
        extra = statistic * fit.dispersion
        columns = {
            "Res.Df": columns["Res.Df"],
            "RSS": [fit.deviance + extra, fit.deviance],
            "Df": columns["Df"],
            "Sum of Sq": [np.nan, extra],
        }
    if test == "F":
        columns["F"] = [np.nan, statistic / count]
        columns["Pr(>F)"] = [np.nan, f_p(statistic / count, count, df)]
    else:
        columns["Chisq"] = [np.nan, statistic]
        columns["Pr(>Chisq)"] = [np.nan, chisq_p(statistic, count)]
    heading = (
        "\nLinear hypothesis test:\n"
        + "".join(written_equation(row, side, names) + "\n" for row, side in zip(matrix, sides))
        + f"\nModel 1: restricted model\nModel 2: {wrapped(fit.terms.formula)}\n\n"
        + "Note: Coefficient covariance matrix supplied.\n\n" * (supplied is not None)
    )
    return AnovaTable(heading, ["1", "2"], columns)


def check_testable(fit: DesignModel, singular_ok: bool, needs_df: bool) -> None:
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


def wald(spread: Floats, departures: Floats) -> float:
    """Chi-squared for departures whose covariance is spread @ spread.T, which is never formed."""
    if not len(departures):
        return 0.0
    triangle: Any = np.linalg.qr(spread.T, mode="r")
    if len(triangle) < len(departures) or not triangle.diagonal().all():
        raise PolyformulaError("The covariance matrix is singular for this hypothesis.")
    standardised = np.linalg.solve(triangle.T, departures)
    return float(standardised @ standardised)


def own_root(fit: DesignModel) -> Floats:
    """A square root of the covariance of the coefficients that are not aliased."""
    factors = fit.solution.factors
    return factors.root[factors.kept] * math.sqrt(fit.dispersion)


def supplied_root(fit: DesignModel, vcov: Any, white_adjust: bool | str) -> Floats | None:
    """The same, of the covariance that the user chose; None if they chose none."""
    factors, kept = fit.solution.factors, fit.solution.factors.kept
    if white_adjust:
        if vcov is not None or not isinstance(fit, LinearModel):
            raise PolyformulaError("`white_adjust` is for an lm fit, and in place of `vcov_`.")
        kinds = ("hc0", "hc1", "hc2", "hc3", "hc4")
        kind = "hc3" if white_adjust is True else match_choice(white_adjust, kinds, "white_adjust")
        meat = white_meat(fit, kind.upper())
        if not np.isfinite(meat).all():
            raise PolyformulaError(f'"{kind}" is undefined for this fit. Use white_adjust="hc1".')
        return factors.root[kept] @ _square_root(meat)
    if vcov is None:
        return None
    given = vcov(fit) if callable(vcov) else vcov
    labels = list(given.columns) if isinstance(given, pd.DataFrame) else []
    if set(labels) & set(fit.names) and labels not in (fit.names, [fit.names[k] for k in kept]):
        raise PolyformulaError("`vcov_` must name the model's coefficients, in their order.")
    matrix = _numbers(given, "vcov_")
    if matrix.shape == (len(fit.names),) * 2:
        matrix = matrix[np.ix_(kept, kept)]
    if matrix.shape != (fit.rank,) * 2 or not np.isfinite(matrix).all():
        raise PolyformulaError(f"`vcov_` must be a {fit.rank} by {fit.rank} matrix of numbers.")
    lengths = np.linalg.norm(factors.columns @ factors.inverse_change[:, kept], axis=0)
    if (lengths * np.linalg.norm(factors.root[kept], axis=1) > _MOST_INFLATION**0.5).any():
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
    texts = np.ravel(np.asarray(hypothesis, dtype=object)).tolist()
    if texts and all(isinstance(text, str) for text in texts):
        matrix, sides = read_equations(texts, names)
        if rhs is not None and any(sides):
            raise PolyformulaError(
                "Give the right-hand sides in the equations or in `rhs`, not both."
            )
    else:
        matrix = np.atleast_2d(_numbers(hypothesis, "hypothesis_matrix"))
        sides = np.zeros(len(matrix))
    if matrix.shape[1:] != (len(names),) or not matrix.size:
        raise PolyformulaError(
            f"The hypothesis needs equations, or a matrix with {len(names)} columns: one for each "
            "coefficient that is not aliased."
        )
    if rhs is not None:
        sides = _numbers(rhs, "rhs").ravel()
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


def _numbers(given: Any, argument: str) -> Floats:
    try:
        return np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise PolyformulaError(f"`{argument}` must be a vector or matrix of numbers.") from None
