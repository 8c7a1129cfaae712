"""`linearHypothesis`: Wald tests of linear equations in the coefficients."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.calls.registry import required_function
from polyformula.errors import PolyformulaError, RError, departs_from_r, match_choice
from polyformula.inference.coefficients.equations import read_equations, written_equation
from polyformula.models.arguments import Covariance, FlagOrText, Values, number_array, places_among
from polyformula.models.covariances import coefficient_labels
from polyformula.models.multivariate.fit import FitsWithCoefficients, SeveralResponses
from polyformula.models.multivariate.joint_tests import STATISTICS, Statistic, statistics_table
from polyformula.models.protocols.factorised import LeastSquares
from polyformula.models.protocols.parametric import FitWithCoefficients, Parametric
from polyformula.models.protocols.scores import WithScores
from polyformula.models.protocols.uncertainty import WaldTest
from polyformula.models.tails import chisq_p
from polyformula.models.verbs import vcov
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.text.console import write
from polyformula.values.from_python import from_python
from polyformula.values.kinds import Array, Floats, matrix_of, numbers, with_names
from polyformula.values.printing import printed

Fit = TypeVar("Fit", bound=Parametric)


@dataclass(frozen=True, repr=False, eq=False)
class HypothesisTable(AnovaTable):
    """`attrs` has the "value" of each left side less its right, and their "vcov"."""

    attrs: dict[str, Array]


@r_function(
    "linearHypothesis",
    "lht",
    pairs=False,
    package="car",
    ignores=("type",),
    effects_with={("verbose", True): Effect.PRINTS},
)
def linearHypothesis(
    model: FitsWithCoefficients,
    hypothesis_matrix: str | Values,
    rhs: Values | None = None,
    test: Literal["F", "Chisq", Statistic] | None = None,
    vcov_: Covariance = None,
    *,
    white_adjust: FlagOrText = False,
    singular_ok: bool = False,
    verbose: bool = False,
) -> AnovaTable:
    """Test equations in the coefficients together, as car does.

    Parameters
    ----------
    hypothesis_matrix, rhs
        Strings such as "wt + 2 * qsec = -3", with the names that `coef` shows; a name alone means
        "= 0". Or a matrix with a row an equation, whose columns go by name if they have names.
    test
        By default "F" for `lm`, and "Chisq" for `glm` and mixed models. Several responses get
        all the statistics of `manova`, or the one named.
    vcov_, white_adjust
        As in `coeftest`; or True for "hc3", or "hc0" to "hc4".
    singular_ok
        Allows aliased coefficients, which then have no column in the matrix.
    verbose
        Also prints the matrix, and the estimates of the equations with their covariance.
    """
    if isinstance(model, SeveralResponses):
        if vcov_ is not None or white_adjust or verbose or rhs is not None:
            raise PolyformulaError(f"These options need a fit of one response.{model.INSTEAD}")
        return _jointly(model, hypothesis_matrix, test, singular_ok)
    fit = for_tests(model, test and match_choice(test, ("F", "Chisq"), "test"), vcov_, white_adjust)
    kind = test or ("Chisq" if fit.uncertainty.df == math.inf else fit.USUAL_TEST)
    check_testable(fit, singular_ok, needs_df=kind == "F")
    names = [fit.names[k] for k in fit.kept]
    shown, sides = _equations(hypothesis_matrix, rhs, names)
    matrix = numbers(shown)
    found, is_supplied = fit.wald(matrix, sides), vcov_ is not None or bool(white_adjust)

    columns: dict[str, Any] = {}
    if kind == "F" or isinstance(fit, WithScores):
        df = found.df if kind == "F" else fit.df_residual
        columns["Res.Df"] = [df + found.count, df]
    if isinstance(fit, LeastSquares) and not is_supplied:
        extra = found.chisq * fit.dispersion
        columns["RSS"] = [fit.deviance + extra, fit.deviance]
        columns |= {"Df": [np.nan, found.count], "Sum of Sq": [np.nan, extra]}
    columns |= wald_columns(kind, [None, found])
    heading = (
        "\nLinear hypothesis test:\n"
        + "".join(written_equation(row, side, names) + "\n" for row, side in zip(matrix, sides))
        + f"\nModel 1: restricted model\nModel 2: {wrapped(fit.terms.formula)}\n\n"
        + "Note: Coefficient covariance matrix supplied.\n\n" * is_supplied
    )
    rows, values = shown.labels[0], matrix @ fit.estimates[fit.kept] - sides
    covariance = matrix_of(matrix @ vcov(fit, complete=False).to_numpy() @ matrix.T, rows, rows)
    if verbose:
        is_one = len(sides) == 1
        right = with_names(sides, ["*rhs*"] if is_one and rows is not None else None)
        write(
            f"\nHypothesis matrix:\n{printed(shown)}\nRight-hand-side vector:\n{printed(right)}"
            "\nEstimated linear function (hypothesis.matrix %*% coef - rhs)\n"
            f"{printed(with_names(values, rows))}\n\nEstimated variance"
            f"{' of' if is_one else '/covariance matrix for'} linear function\n"
            f"{printed(covariance.data if is_one else covariance)}\n"
        )
    attrs = {"value": matrix_of(values[:, None], None, rows), "vcov": covariance}
    return HypothesisTable(heading, ["1", "2"], columns, attrs)


def _jointly(model: SeveralResponses, given: Any, test: Any, singular_ok: bool) -> AnovaTable:
    first, error = model.fits[0], model.decomposition.unexplained
    check_testable(first, singular_ok, needs_df=True)
    shown, sides = _equations(given, None, [first.names[k] for k in first.kept])
    if sides.any():
        departs_from_r("The right sides count for each response, where car ignores them.")
    estimates = np.column_stack([fit.estimates[first.kept] for fit in model.fits])
    triangle: Any = np.linalg.qr((numbers(shown) @ first.root[first.kept]).T, mode="r")
    root = np.linalg.solve(triangle.T, numbers(shown) @ estimates - sides[:, None])
    tests = [match_choice(test, STATISTICS, "test")] if test else STATISTICS
    table = statistics_table(root.T @ root, error, len(root), first.df_residual, tests)
    names = model.names if any(model.names) else None
    sums = (printed(matrix_of(x, names, names)) for x in (root.T @ root, error))
    parts = map(
        "\nSum of squares and products for {}:\n{}".format, ("the hypothesis", "error"), sums
    )
    return replace(table, heading=f"{''.join(parts)}\nMultivariate Test{'s' * (not test)}: \n")


@r_function("matchCoefs", package="car")
def matchCoefs(model: FitWithCoefficients, pattern: str) -> list[str]:
    """The names of the coefficients that match a regular expression, for `linearHypothesis`."""
    return list(required_function("grep").call_from_python(pattern, model.names, value=True))


def for_tests(
    model: Fit, test: str | None, vcov: Covariance, white_adjust: bool | str = False
) -> Fit:
    """The fit under the errors that the user chose, or else those that suit it for this test."""
    if white_adjust:
        if vcov is not None or not isinstance(model, LeastSquares):
            raise PolyformulaError("`white_adjust` is for an lm fit, and in place of `vcov_`.")
        kinds = ("hc0", "hc1", "hc2", "hc3", "hc4")
        vcov = "hc3" if white_adjust is True else match_choice(white_adjust, kinds, "white_adjust")
    fit = model.with_errors(vcov)
    return fit.under(fit.uncertainty_for_tests(test))


def check_testable(fit: Parametric, singular_ok: bool, needs_df: bool) -> None:
    if not singular_ok and fit.is_aliased.any():
        raise RError(
            f"The model has aliased coefficients, such as {fit.names[fit.is_aliased.argmax()]}. "
            "Remove their terms, or pass singular_ok=True.",
            in_r="there are aliased coefficients in the model",
        )
    if not fit.df_tests or needs_df and not fit.df_residual:
        raise PolyformulaError(
            "The model has no residual degrees of freedom, so nothing to test by."
        )
    if not fit.uncertainty.scale:
        raise PolyformulaError("The model fits perfectly, so has no error variance to test by.")


def wald_columns(test: str, lines: Sequence[WaldTest | None]) -> dict[str, Floats]:
    """The degrees of freedom, "F" or "Chisq", and its p-value. None leaves a line blank."""
    chisq, f, count, _, p = np.array([line or [np.nan] * 5 for line in lines], float).T
    if test == "F":
        return {"Df": count, "F": f, "Pr(>F)": p}
    return {"Df": count, "Chisq": chisq, "Pr(>Chisq)": chisq_p(chisq, count)}


def _equations(hypothesis: Any, rhs: Any, names: list[str]) -> tuple[Array, Floats]:
    texts = list(hypothesis) if pd.api.types.is_list_like(hypothesis) else [hypothesis]
    if (
        texts
        and all(isinstance(x, str) for x in texts)
        and not isinstance(hypothesis, pd.DataFrame | Mapping)
    ):
        matrix, sides = read_equations(texts, names)
        rows: Any = texts
        labels: list[str] | None = names
        if rhs is not None and any(sides):
            raise PolyformulaError(
                "Give the right-hand sides in the equations or in `rhs`, not both."
            )
    else:
        matrix = np.atleast_2d(number_array(hypothesis, "hypothesis_matrix"))
        rows = (
            getattr(from_python(hypothesis), "labels", [None])[0]
            if np.ndim(hypothesis) > 1
            else None
        )
        sides, labels = np.zeros(len(matrix)), coefficient_labels(hypothesis)
        if labels and labels != names and not set(labels).isdisjoint(names):
            departs_from_r("The columns of the hypothesis go by name, where car takes their order.")
            matrix = matrix @ np.eye(len(names))[places_among(names, labels, "coefficient")]
            labels = names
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
    return matrix_of(matrix, labels or None, rows), sides
