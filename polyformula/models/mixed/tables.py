"""The tables of tests for a fit from `lmer` or `glmer`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from polyformula.calls.arguments import Strings
from polyformula.calls.function import r_method
from polyformula.design.matrix.blueprint import learn
from polyformula.errors import PolyformulaError, departs_from_r, match_choice, quietly, warn
from polyformula.models.comparison import same_numbers
from polyformula.models.linear.fit import LinearModel
from polyformula.models.mixed.fit import GroupedModel
from polyformula.models.mixed.summary import CRITERIA, criteria_of
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.linear_predictor import LinearPredictor
from polyformula.models.tails import chisq_p
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.solver.rows import Floats
from polyformula.syntax.deparse import deparse


def check_same_rows(fits: Sequence[Any]) -> None:
    first = fits[0]
    for number, fit in enumerate(fits, 1):
        if not (isinstance(fit, Likelihood) and isinstance(fit, LinearPredictor)):
            raise PolyformulaError(f"Model {number} is of a kind that does not compare with these.")
        if fit.frame.count != first.frame.count or not same_numbers(fit.response, first.response):
            raise PolyformulaError(
                f"Models 1 and {number} have different responses, or were fitted to other rows. If "
                "missing values are the cause, drop those rows from the data first."
            )
        if fit.family.has_known_dispersion != first.family.has_known_dispersion:
            raise PolyformulaError(f"Models 1 and {number} have different families.")
    if len({getattr(fit, "points", 1) > 1 for fit in fits}) > 1:
        raise PolyformulaError("A likelihood with nAGQ above 1 compares only with others like it.")


def warn_if_restricted(fits: Sequence[Any]) -> None:
    restricted = [getattr(fit, "is_restricted", False) for fit in fits]
    if any(restricted) and not all(restricted):
        raise PolyformulaError("A fit by REML does not compare with one by maximum likelihood.")
    if any(restricted) and len({frozenset(fit.terms.term_keys) for fit in fits}) > 1:
        warn("REML does not compare different fixed effects. Fit by maximum likelihood for that.")


def fixed_within(small: LinearPredictor, large: LinearPredictor) -> Floats | None:
    """The small model's columns, in the large one's orthonormal basis; None if they leave it."""
    inner, outer = (fit.design.matrix() @ fit.stable_root for fit in (small, large))
    within = np.linalg.lstsq(outer, inner)[0]
    is_nested = np.linalg.norm(outer @ within - inner) <= 1e-7 * np.linalg.norm(inner)
    return within if is_nested else None


@r_method
def likelihood_ratios(
    fits: Sequence[Any],
    labels: Sequence[str],
    refit: bool = True,
    test: str = "Chisq",
    model_names: Strings = (),
) -> AnovaTable:
    """`anova` of several fits, in order of size."""
    match_choice(test, ("Chisq", "LRT"), "test")
    if model_names and len(model_names) != len(fits):
        raise PolyformulaError(f"`model_names` must have a name for each of the {len(fits)} fits.")
    check_same_rows(fits)
    fits = [getattr(fit, "by_likelihood", fit) if refit else fit for fit in fits]
    warn_if_restricted(fits)
    pairs = sorted(zip(model_names or labels, fits), key=lambda pair: pair[1].log_likelihood()[1])
    for (inner, small), (outer, large) in pairwise(pairs):
        if fixed_within(small, large) is None and small.rank != large.rank:
            warn(f"The fixed effects of {inner} are not within those of {outer}. Compare by AIC.")
    counts = np.array([fit.log_likelihood()[1] for _, fit in pairs], float)
    criteria = np.array([criteria_of(fit) for _, fit in pairs]).T
    ratios = np.maximum(-np.diff(criteria[-1], prepend=np.nan), 0)
    df, spelling = np.diff(counts, prepend=np.nan), fits[0].specification.spelling
    given = [x for x in ("data", "subset") if x in spelling]
    heading = "".join(f"{x.title()}: {deparse(spelling[x])}\n" for x in given)
    heading += "Models:\n" + "".join(f"{x}: {deparse(fit.terms.formula)}\n" for x, fit in pairs)
    tests = {"Chisq": ratios, "Df": df, "Pr(>Chisq)": ratio_p(ratios, df)}
    columns = {"npar": counts, **dict(zip(CRITERIA, criteria)), **tests}
    return AnovaTable(heading, [label for label, _ in pairs], columns)


def ratio_p(ratios: Floats, df: Floats) -> Floats:
    return np.where(df > 0, chisq_p(np.maximum(ratios, 0), df), np.nan)


def deletions(fit: GroupedModel, labels: Sequence[str], test: str, k: float) -> AnovaTable:
    """`drop1` by likelihood."""
    is_tested = match_choice(test, ("none", "Chisq", "LRT"), "test") != "none"
    terms = list(enumerate(fit.terms.labels))
    others = [fit.with_only([place for place, x in terms if x != label]) for label in labels]
    values, counts = np.array([each.log_likelihood() for each in (fit, *others)]).T
    df, ratios = (np.append(np.nan, x[0] - x[1:]) for x in (counts, 2 * values))
    tests = {"LRT": ratios, "Pr(Chi)": ratio_p(ratios, df)} if is_tested else {}
    heading = f"Single term deletions\n\nModel:\n{wrapped(fit.terms.formula)}\n"
    columns = {"npar": df, "AIC": k * counts - 2 * values, **tests}
    return AnovaTable(heading, ["<none>", *labels], columns)


def _triangle(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def sequential_effects(fit: GroupedModel) -> Floats:
    """What each column that was kept adds to those before it; their squares are sums of squares."""
    triangle = _triangle(np.linalg.inv(fit.root[fit.kept]))
    return triangle @ fit.estimates[fit.kept]


def sequential_table(fit: GroupedModel) -> AnovaTable:
    assign, effects = fit.assign[fit.kept], sequential_effects(fit)
    terms = np.unique(assign[assign > 0])
    counts, sums = np.bincount(assign)[terms], np.bincount(assign, effects**2)[terms]
    columns = {"npar": counts, "Sum Sq": sums, "Mean Sq": sums / counts}
    labels = [fit.terms.labels[term - 1] for term in terms]
    columns["F value"] = sums / counts / fit.dispersion
    return AnovaTable("Analysis of Variance Table\n", labels, columns)


def f_table(fit: GroupedModel, kind: int | str) -> AnovaTable:
    name = {"1": "I", "2": "II", "3": "III"}.get(str(kind).removesuffix(".0"), str(kind))
    name = match_choice(name, ("I", "II", "III"), "type")
    heading = f"Type {name} Analysis of Variance Table with {fit.ddf}'s method\n"
    return _f_tests(fit, heading, hypotheses(fit, name))


def f_deletions(fit: GroupedModel, labels: Sequence[str]) -> AnovaTable:
    heading = f"Single term deletions using {fit.ddf}'s method:\n\nModel:\n"
    rows, assign = np.eye(fit.rank), fit.assign[fit.kept]
    functions = {label: rows[assign == fit.terms.labels.index(label) + 1] for label in labels}
    return _f_tests(fit, f"{heading}{wrapped(fit.terms.formula)}\n", functions)


def _f_tests(fit: GroupedModel, heading: str, functions: dict[str, Floats]) -> AnovaTable:
    tests = [fit.wald(rows)[1:] if len(rows) else [math.nan] * 4 for rows in functions.values()]
    f, counts, df, p = np.reshape(tests, (-1, 4)).T
    columns = {"Sum Sq": f * counts * fit.dispersion, "Mean Sq": f * fit.dispersion}
    columns |= {"NumDF": counts, "DenDF": df, "F value": f, "Pr(>F)": p}
    return AnovaTable(heading, list(functions), columns)


def hypotheses(fit: GroupedModel, kind: str) -> dict[str, Floats]:
    """SAS's estimable functions for each term, as rows for the coefficients that were kept.

    Satterthwaite's degrees of freedom depend on the rows themselves, and not only on their span.
    """
    terms, matrix = fit.terms, fit.written_design().matrix()[:, fit.kept]
    factors = {k for k, coding in fit.blueprint.codings.items() if coding.shape.levels}
    assign, change = fit.assign[fit.kept], np.eye(fit.rank)
    if kind == "III":
        treatment = {terms.variable_labels[k]: "contr.treatment" for k in factors}
        full = tuple((True,) * len(term) for term in terms.terms)
        with quietly():
            specification = replace(fit.specification, settings={"contrasts": treatment})
            usual = LinearModel(specification, replace(fit.plain.frame, weights=None))
            blueprint, design = learn(replace(fit.frame, terms=replace(terms, uncovered=full)))
        solver = usual.root[usual.kept] @ (usual.design.matrix() @ usual.stable_root).T
        assign, change = usual.assign[usual.kept], solver @ matrix
        dummies = solver @ blueprint.as_written().design(design.inputs).matrix()
    else:
        matrix = _triangle(matrix)
    found = {}
    for place, (label, term) in enumerate(zip(terms.labels, terms.terms)):
        others = (k for k, other in enumerate(terms.terms) if set(other) - set(term) <= factors)
        holders = [k + 1 for k in others if terms.contains(k, place)]
        own, above = assign == place + 1, np.isin(assign, holders)
        rows = np.eye(len(assign))[own]
        if kind == "III":
            if any(any(terms.uncovered[k - 1]) for k in holders):
                departs_from_r(
                    f"{label} is averaged over what is nested in it, unlike in lmerTest."
                )
            rows[:, above] = -np.linalg.lstsq(dummies[above].T, dummies[own].T)[0].T
        elif kind == "I" or holders:
            order = np.argsort(own + 2 * above if kind == "II" else assign, kind="stable")
            triangle = _triangle(matrix[:, order])
            rows[:, order] = (triangle / triangle.diagonal()[:, None])[own[order]]
        found[label] = rows @ change
    return found
