"""`Anova`: type II and III tests, which unlike `anova` do not depend on the order of the terms."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from polyformula.calls.arguments import Strings
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, warn
from polyformula.inference.coefficients.hypotheses import check_testable, for_tests, wald_columns
from polyformula.inference.variance.repeated import multivariate_anova, within_terms
from polyformula.models.arguments import ByName, Covariance, Data, FlagOrText
from polyformula.models.multivariate.fit import SeveralResponses
from polyformula.models.protocols.factorised import Factorised, LeastSquares
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.protocols.model import Model, needs
from polyformula.models.tails import chisq_p, f_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.solver.rows import weighted_squares
from polyformula.values.kinds import Floats

_TYPES = {"2": "II", "II": "II", "3": "III", "III": "III"}


@r_function("Anova", "Manova", pairs=False, package="car")
def Anova(
    mod: Annotated[Model, needs((LinearPredictor, SeveralResponses), "a linear model")],
    *,
    type: int | str = "II",
    test_statistic: str | None = None,
    white_adjust: FlagOrText = False,
    vcov_: Covariance = None,
    singular_ok: bool | None = None,
    idata: Data = None,
    idesign: str | None = None,
    icontrasts: Strings = ("contr.sum", "contr.poly"),
    imatrix: ByName = None,
) -> AnovaTable:
    """car's tests of each term: after all that do not contain it (type 2), or after all (type 3).

    Parameters
    ----------
    type
        With interactions, type 3 tests depend on the contrasts, and most people mean "contr.sum".
    test_statistic
        For a `glm`, "LR", "Wald" or "F". For a mixed model, "Chisq" or "F". For several
        responses, those of `manova`.
    white_adjust, vcov_
        As in `linearHypothesis`. They give Wald tests.
    singular_ok
        With aliased coefficients, type 2 compares models, and type 3 does so if this is true.
    idata, idesign, icontrasts, imatrix
        For repeated measures as several responses: a frame with a row for each response, and a
        formula such as "~ time" in its factors; or else a dict of contrast matrices. The result's
        `summary` adds the univariate tests, Mauchly's, and the corrections for sphericity.
    """
    fit, kind = mod, _TYPES.get(str(type).removesuffix(".0"))
    if kind is None:
        raise PolyformulaError(f'`type` must be 2, 3, "II" or "III", not {type!r}.')
    if isinstance(fit, SeveralResponses):
        if white_adjust or vcov_ is not None:
            raise PolyformulaError(f"Another covariance needs a fit of one response.{fit.INSTEAD}")
        check_testable(fit.fits[0], kind == "II" if singular_ok is None else singular_ok, True)
        within = within_terms(fit, idata, idesign, icontrasts, imatrix)
        kind = kind if fit.terms.labels else "III"
        between = _joint_effects(fit, kind, with_intercept=within is not None)
        return multivariate_anova(fit, kind, test_statistic or "Pillai", between, within)
    if idata is not None or idesign or imatrix is not None:
        raise PolyformulaError("`idata` is for several responses, as in cbind(t1, t2, t3) ~ group.")
    assert isinstance(fit, LinearPredictor)
    is_linear = isinstance(fit, LeastSquares)
    choices: tuple[str, ...] = ("F",) if is_linear else ("LR", "Wald", "F")
    choices = choices if isinstance(fit, Factorised) else ("Chisq", "F")
    test = match_choice(test_statistic or choices[0], choices, "test_statistic")
    is_wald = vcov_ is not None or white_adjust or test == "Wald" or "Chisq" in choices
    allows_aliased = kind == "II" or not isinstance(fit, Factorised)
    check_testable(fit, allows_aliased if singular_ok is None else singular_ok, test == "F")
    if not fit.terms.labels:
        if not (fit.terms.intercept and (is_linear or is_wald)):
            raise PolyformulaError("The model has no terms to test.")
        if kind == "II":
            warn("The model has only an intercept, so it gets a type III test.")
        kind = "III"
    if is_wald:
        if "LR" in choices and test != "Wald":
            raise PolyformulaError('For a glm, `vcov_` needs test_statistic="Wald".')
        test = "F" if test == "F" else "Chisq"
        return _wald_table(for_tests(fit, test, vcov_, white_adjust), kind, test)
    assert isinstance(fit, Factorised)
    is_full_rank = fit.rank == len(fit.names)
    tests, note = _tests(fit, kind, with_intercept=is_linear and is_full_rank), ""
    if test == "LR":
        df, falls = _falls(fit, tests, kind)
        ratios = np.where(df > 0, falls / fit.dispersion, np.nan)
        columns = {"LR Chisq": ratios, "Df": df, "Pr(>Chisq)": chisq_p(ratios, df)}
    else:
        name = "F values" if kind == "III" and not (is_linear and is_full_rank) else "F value"
        columns = _f_columns(fit, *_falls(fit, tests, kind), name)
        note = "" if is_linear else "Error estimate based on Pearson residuals \n\n"
    title = "Anova Table" if is_linear else "Analysis of Deviance Table"
    heading = f"{title} (Type {kind} tests)\n\nResponse: {fit.terms.column_names[0]}\n{note}"
    labels = [each.label for each in tests] + ["Residuals"] * (test == "F")
    blanked: Any = {name: np.where(np.isnan(x), np.nan, x) for name, x in columns.items()}
    return AnovaTable(heading, labels, blanked)


class _Test(NamedTuple):
    """Masks over the columns."""

    label: str
    own: Any
    ignored: Any  # of the terms that are left out on both sides of the comparison


def _tests(fit: LinearPredictor, kind: str, with_intercept: bool) -> list[_Test]:
    assign, keys = fit.blueprint.layout.assign, fit.terms.term_keys
    tests = []
    if kind == "III" and with_intercept and fit.terms.intercept:
        tests.append(_Test("(Intercept)", assign == 0, assign < 0))
    for number, (label, key) in enumerate(zip(fit.terms.labels, keys), 1):
        containing = np.array([False, *(kind == "II" and key < other for other in keys)])
        tests.append(_Test(label, assign == number, containing[assign]))
    return tests


def _joint_effects(model: SeveralResponses, kind: str, with_intercept: bool) -> dict[str, Floats]:
    """By term, a root of its sums of squares and products."""
    first, effects = model.fits[0], {}
    tests, assign = _tests(first, kind, with_intercept=True), first.assign
    if with_intercept and kind == "II" and first.terms.intercept:
        tests.insert(0, _Test("(Intercept)", assign == 0, assign > 0))
    for test in tests:
        before = np.flatnonzero(~(test.own | test.ignored))
        found = [x.factorisation.submodel([*before, *np.flatnonzero(test.own)]) for x in model.fits]
        effects[test.label] = np.column_stack([x.effects[x.kept >= len(before)] for x in found])
    return effects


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


def term_hypotheses(fit: LinearPredictor, kind: str) -> dict[str, Floats]:
    """By term, the functions of the coefficients that a Wald test of type "II" or "III" tests."""
    uncertainty, unit, found = fit.uncertainty, np.eye(len(fit.names)), {}
    for label, own, ignored in _tests(fit, kind, with_intercept=True):
        own, ignored = own & ~fit.is_aliased, ignored & ~fit.is_aliased
        # What is left of the term's coefficients, given those of the terms that contain it.
        root = uncertainty.root
        sizes = np.hypot.reduce(root[ignored], 1)[:, None]
        shares = np.linalg.lstsq((root[ignored] / sizes).T, root[own].T, rcond=None)[0] / sizes
        found[label] = unit[own] - shares.T @ unit[ignored]
    return found


def _wald_table(fit: LinearPredictor, kind: str, test: str) -> AnovaTable:
    if kind == "III" and fit.is_aliased.any() and isinstance(fit, Factorised):
        raise PolyformulaError(
            "With aliased coefficients, type 3 Wald tests depend on which columns were dropped. "
            "Remove the aliased terms, or use type=2."
        )
    hypotheses, (words, shown) = term_hypotheses(fit, kind), fit.wald_layout(test)
    lines = [fit.wald(x) if len(x) else None for x in hypotheses.values()]
    labels, df = list(hypotheses), list(map(len, hypotheses.values()))
    if test == "F" and "Df.res" not in shown:
        labels, df, lines = [*labels, "Residuals"], [*df, fit.df_residual], [*lines, None]
    columns = wald_columns(test, lines) | {"Df": df}
    columns["Df.res"] = np.array([line.df if line else np.nan for line in lines])
    heading = (
        f"Analysis of Deviance Table (Type {kind} {words})\n\n"
        f"Response: {fit.terms.column_names[0]}\n"
    )
    return AnovaTable(heading, labels, {x: columns[x] for x in (*shown, f"Pr(>{test})")})


Manova = Anova
