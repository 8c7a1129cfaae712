"""`Anova`: type II and III tests, which unlike `anova` do not depend on the order of the terms."""

from typing import Annotated, Any, NamedTuple, get_args

import numpy as np

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.inference.coefficients.coeftest import Covariance
from polyformula.inference.coefficients.hypotheses import (
    check_testable,
    own_root,
    supplied_root,
    wald,
    wald_columns,
)
from polyformula.models.arguments import FlagOrText
from polyformula.models.multivariate.fit import SeveralResponses
from polyformula.models.multivariate.joint_tests import Statistic, eigenvalues, statistic_columns
from polyformula.models.protocols.factorised import Factorised
from polyformula.models.protocols.linear_predictor import FROM_DESIGN
from polyformula.models.protocols.model import needs
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.solver.rows import weighted_squares
from polyformula.values.kinds import Floats

_TYPES = {"2": "II", "II": "II", "3": "III", "III": "III"}


@r_function("Anova", pairs=False, package="car")
def Anova(
    mod: Annotated[Factorised, needs((Factorised, SeveralResponses), FROM_DESIGN)],
    *,
    type: int | str = "II",
    test_statistic: str | None = None,
    white_adjust: FlagOrText = False,
    vcov_: Covariance = None,
    singular_ok: bool | None = None,
) -> AnovaTable:
    """car's tests of each term: after all that do not contain it (type 2), or after all (type 3).

    Parameters
    ----------
    type
        With interactions, type 3 tests depend on the contrasts, and most people mean "contr.sum".
    test_statistic
        For a `glm`, "LR", "Wald" or "F". For several responses, those of `manova`.
    white_adjust, vcov_
        As in `linearHypothesis`. They give Wald tests.
    singular_ok
        With aliased coefficients, type 2 compares models, and type 3 does so if this is true.
    """
    fit, kind = mod, _TYPES.get(str(type).removesuffix(".0"))
    if kind is None:
        raise PolyformulaError(f'`type` must be 2, 3, "II" or "III", not {type!r}.')
    if isinstance(fit, SeveralResponses):
        if white_adjust or vcov_ is not None:
            raise PolyformulaError(f"Another covariance needs a fit of one response.{fit.INSTEAD}")
        check_testable(fit.fits[0], kind == "II" if singular_ok is None else singular_ok, True)
        return _joint_tests(fit, kind, test_statistic or "Pillai")
    is_linear = not fit.is_generalized
    choices = ("F",) if is_linear else ("LR", "Wald", "F")
    test = match_choice(test_statistic or choices[0], choices, "test_statistic")
    check_testable(fit, kind == "II" if singular_ok is None else singular_ok, test == "F")
    if not fit.terms.labels:
        if not (fit.terms.intercept and (is_linear or test == "Wald")):
            raise PolyformulaError("The model has no terms to test.")
        if kind == "II":
            warn("The model has only an intercept, so it gets a type III test.")
        kind = "III"
    root = supplied_root(fit, vcov_, white_adjust)
    if root is not None and not is_linear and test != "Wald":
        raise PolyformulaError('For a glm, `vcov_` needs test_statistic="Wald".')

    is_wald = root is not None or test == "Wald"
    if is_wald and kind == "III" and fit.is_aliased.any():
        raise PolyformulaError(
            "With aliased coefficients, type 3 Wald tests depend on which columns were dropped. "
            "Remove the aliased terms, or use type=2."
        )
    is_plain = is_linear and not is_wald
    is_full_rank = fit.rank == len(fit.names)
    tests = _tests(fit, kind, with_intercept=is_wald or is_linear and is_full_rank)
    note = ""
    if is_wald:
        columns = _wald_columns(fit, tests, own_root(fit) if root is None else root, test)
    elif test == "LR":
        df, falls = _falls(fit, tests, kind)
        ratios = np.where(df > 0, falls / fit.dispersion, np.nan)
        columns = {"LR Chisq": ratios, "Df": df, "Pr(>Chisq)": chisq_p(ratios, df)}
    else:
        name = "F values" if kind == "III" and not (is_linear and is_full_rank) else "F value"
        columns = _f_columns(fit, *_falls(fit, tests, kind), name)
        note = "" if is_linear else "Error estimate based on Pearson residuals \n\n"
    title = "Anova Table" if is_plain else "Analysis of Deviance Table"
    heading = f"{title} (Type {kind} tests)\n\nResponse: {fit.terms.column_names[0]}\n{note}"
    labels = [each.label for each in tests] + ["Residuals"] * (test == "F")
    blanked: Any = {name: np.where(np.isnan(x), np.nan, x) for name, x in columns.items()}
    return AnovaTable(heading, labels, blanked)


class _Test(NamedTuple):
    """Masks over the columns."""

    label: str
    own: Any
    ignored: Any  # of the terms that are left out on both sides of the comparison


def _tests(fit: Factorised, kind: str, with_intercept: bool) -> list[_Test]:
    assign, keys = fit.blueprint.layout.assign, fit.terms.term_keys
    tests = []
    if kind == "III" and with_intercept and fit.terms.intercept:
        tests.append(_Test("(Intercept)", assign == 0, assign < 0))
    for number, (label, key) in enumerate(zip(fit.terms.labels, keys), 1):
        containing = np.array([False, *(kind == "II" and key < other for other in keys)])
        tests.append(_Test(label, assign == number, containing[assign]))
    return tests


def _joint_tests(model: SeveralResponses, kind: str, statistic: str) -> AnovaTable:
    statistic = match_choice(statistic, get_args(Statistic), "test_statistic")
    first, lines = model.fits[0], []
    kind = kind if first.terms.labels else "III"
    tests = _tests(first, kind, with_intercept=True)
    for test in tests:
        before = np.flatnonzero(~(test.own | test.ignored))
        found = [x.factorisation.submodel([*before, *np.flatnonzero(test.own)]) for x in model.fits]
        effects = np.column_stack([x.effects[x.kept >= len(before)] for x in found])
        roots = eigenvalues(effects.T @ effects, model.decomposition.unexplained)
        lines.append((roots, len(effects), first.df_residual) if len(effects) else None)
    columns = {"Df": [line[1] if line else 0 for line in lines]}
    columns |= statistic_columns(statistic, lines, "test stat")
    heading = f"\nType {kind} MANOVA Tests: {statistic} test statistic\n"
    return AnovaTable(heading, [test.label for test in tests], columns)


def _falls(fit: Factorised, tests: list[_Test], kind: str) -> tuple[Floats, Floats]:
    """The degrees of freedom of each term, and the deviance that it explains."""
    smaller = np.array(
        [fit.misfit_of(np.flatnonzero(~(test.own | test.ignored))) for test in tests]
    )
    larger = np.array([fit.misfit_of(np.flatnonzero(~test.ignored)) for test in tests])
    falls, df = (smaller - larger).T * [[1], [-1]] + 0.0
    return df, np.where(df > 0, np.maximum(falls, 0), np.nan if kind == "II" else 0.0)


def _f_columns(fit: Factorised, df: Floats, sums: Floats, name: str) -> dict[str, Floats]:
    residual = weighted_squares(fit.residual_array("pearson"), None)
    statistics = np.where(df > 0, sums, np.nan) / df / (residual / fit.df_residual)
    return {
        "Sum Sq": np.append(sums, residual),
        "Df": np.append(df, fit.df_residual),
        name: np.append(statistics, np.nan),
        "Pr(>F)": np.append(f_p(statistics, df, fit.df_residual), np.nan),
    }


def _wald_columns(fit: Factorised, tests: list[_Test], root: Floats, test: str) -> dict[str, Any]:
    kept = fit.kept
    estimates = fit.estimates[kept]

    def joint(columns: Any) -> float:
        return wald(root[columns[kept]], estimates[columns[kept]])

    df = np.array([each.own[kept].sum() for each in tests])
    statistics = np.array([joint(each.own | each.ignored) - joint(each.ignored) for each in tests])
    statistics = np.where(df > 0, np.maximum(statistics, 0), np.nan)
    if test == "F":
        df, statistics = np.append(df, fit.df_residual), np.append(statistics, np.nan)
    return {"Df": df} | wald_columns(
        "F" if test == "F" else "Chisq", statistics, df, fit.df_residual
    )
