"""`all_subsets` and `eliminate`: the smaller models inside a linear one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.curves.expansion import Monomial, PlainPowers
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.frame import missing_rows
from polyformula.design.terms.rewrite import with_terms
from polyformula.errors import PolyformulaError, quietly
from polyformula.inference.selection.submodels import Submodels
from polyformula.models.arguments import Level
from polyformula.models.families.distributions import normal_log_likelihood
from polyformula.models.protocols.factorised import Factorised, LinearFit, Misfit
from polyformula.models.tails import f_p
from polyformula.models.update import refit
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report
from polyformula.reports.source import wrapped
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call
from polyformula.syntax.tree import chain as joined
from polyformula.text.numbers import format_number
from polyformula.text.progress import progress
from polyformula.values.kinds import Floats, Integers
from polyformula.values.labels import rows_from_one

MAX_TERMS = 16
_TRACE = ("Df", "Sum of Sq", "Res.Df", "RSS", "F value", "Pr(>F)")


@dataclass(frozen=True, repr=False, eq=False)
class Elimination(Report):
    """What `eliminate` returns: the final `fit`, and a `trace` with a row for each term dropped."""

    _COMPONENTS = ("fit", "trace")

    fit: Factorised
    steps: AnovaTable

    @property
    def trace(self) -> pd.DataFrame:
        return self.steps.to_frame()

    def to_frame(self) -> pd.DataFrame:
        return self.trace

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.steps.render(digits, False) + self.fit.render(digits)


def criteria(fit: Factorised, rss: Floats, ranks: Integers) -> dict[str, Floats]:
    """What `summary`, `AIC` and `BIC` give for models on the fit's rows and with its intercept."""
    count, unexplained = fit.observations, rss / (fit.explained + fit.deviance or math.nan)
    adjusted = 1 - unexplained * (count - fit.terms.intercept) / (count - ranks)
    misfit = -2 * normal_log_likelihood(rss, count, fit.frame.weights)
    return {
        "r_squared": 1 - unexplained,
        "adj_r_squared": adjusted,
        "aic": misfit + 2 * (ranks + 1),
        "bic": misfit + math.log(count) * (ranks + 1),
    }


@r_function("all_subsets", package="polyformula")
def all_subsets(fit: LinearFit, hierarchical: bool = False) -> pd.DataFrame:
    """Every model made of one or more of a fit's terms, by number of terms and then by `rss`.

    All the models use the fit's rows, and keep its intercept and offsets. A factor or a `poly()` is
    one term, and a fit may have up to 16.

    Parameters
    ----------
    hierarchical
        A term comes only with those below it: `x:z` with `x` and `z`, and `I(x^2)` with `x`.

    Examples
    --------
    >>> fit = lm("Volume ~ Girth * Height + I(Girth^2) + I(Height^2)", data=dataset("trees"))
    >>> table = all_subsets(fit, hierarchical=True)
    >>> table["formula"][table["bic"].idxmin()]
    'Volume ~ Girth + Height + I(Girth^2)'
    """
    labels, count = fit.terms.labels, len(fit.terms.labels)
    if not 1 <= count <= MAX_TERMS:
        raise PolyformulaError(
            f"all_subsets() takes a model of 1 to {MAX_TERMS} terms, and this has {count}. For "
            "more, use step() or eliminate()."
        )
    sets = list(chain.from_iterable(combinations(range(count), k + 1) for k in range(count)))
    if hierarchical:
        below = _terms_below(fit)
        sets = [terms for terms in sets if all(below[k].issubset(terms) for k in terms)]
    submodels = Submodels(fit)
    rss, ranks = map(np.array, zip(*map(submodels.misfit, progress(sets, "Subsets"))))
    # Deparsing each formula would take longer than measuring it.
    ending = "".join(f" + {fit.terms.variable_labels[k]}" for k in fit.terms.offsets)
    ending += " - 1" * (not fit.terms.intercept)
    response = deparse(fit.terms.formula.arguments[0])
    measures = criteria(fit, rss, ranks)
    columns = {
        "formula": [f"{response} ~ {' + '.join(labels[k] for k in x)}{ending}" for x in sets],
        "terms": list(map(len, sets)),
        "rank": ranks,
        "rss": rss,
        **{name: measures.pop(name) for name in ("r_squared", "adj_r_squared")},
        "cp": rss / (fit.dispersion or np.nan) - fit.observations + 2 * ranks,
        **measures,
    }
    table = pd.DataFrame(columns).sort_values(["terms", "rss"])
    return table.set_axis(rows_from_one(len(sets)))


@r_function("eliminate", package="polyformula")
def eliminate(fit: LinearFit, alpha: Level = 0.05) -> Elimination:
    """Drop terms one at a time, the least significant first, until the rest are significant.

    Each test is the partial F test that `drop1` makes. A term stays while one above it does: `x`
    stays with `x:z`, and also with `I(x^2)`. A factor or a `poly()` is one term; for the degree of
    a `poly()`, use `select_degree`. The p-values of the final fit do not allow for the search.

    The result has the final `.fit` and a `.trace`. The fit keeps the original rows: if a dropped
    variable z had missing values, its formula ends in `- z`, which leaves those rows out.

    Examples
    --------
    >>> fit = lm("Volume ~ Girth * Height + I(Girth^2) + I(Height^2)", data=dataset("trees"))
    >>> eliminate(fit).fit.formula
    Volume ~ Girth + Height + I(Girth^2)
    """
    if not fit.df_residual:
        raise PolyformulaError("The model has no residual degrees of freedom, so no F tests.")
    submodels, below, labels = Submodels(fit), _terms_below(fit), fit.terms.labels
    kept, current = list(range(len(labels))), Misfit(fit.deviance, fit.rank)
    start: tuple[float, ...] = (np.nan, np.nan, fit.df_residual, fit.deviance, np.nan, np.nan)
    steps = {"<start>": start}
    for _ in progress(labels, "Steps"):
        needed = set().union(*(below[k] for k in kept))
        # From the last, which is the one to go among terms that are aliased with each other.
        free = [k for k in reversed(kept) if k not in needed]
        smaller = {k: submodels.misfit([x for x in kept if x != k]) for k in free}
        tests = {k: _partial_test(fit, current, misfit) for k, misfit in smaller.items()}
        weakest = max(free, key=lambda k: tests[k][-1] if tests[k][0] else 2.0)
        if tests[weakest][-1] <= alpha:
            break
        kept.remove(weakest)
        current, steps[f"- {labels[weakest]}"] = smaller[weakest], tests[weakest]
    heading = (
        f"Backward elimination by F tests at level {format_number(alpha)}\n\n"
        f"Model:\n{wrapped(fit.terms.formula)}\n"
    )
    table = AnovaTable(heading, list(steps), dict(zip(_TRACE, zip(*steps.values()))))
    with quietly():
        final = refit(fit, _on_same_rows(fit, kept)) if len(steps) > 1 else fit
    return Elimination(final, table)


def _partial_test(fit: Factorised, larger: Misfit, smaller: Misfit) -> tuple[float, ...]:
    """A row of the trace."""
    df, df_residual = larger.rank - smaller.rank, fit.observations - larger.rank
    gain = np.float64(max(smaller.deviance - larger.deviance, 0.0) if df else 0.0)
    f = gain / df / (larger.deviance / df_residual)
    return df, gain, df_residual + df, smaller.deviance, f, f_p(f, df, df_residual)


def _on_same_rows(fit: Factorised, kept: Sequence[int]) -> Call:
    terms = fit.terms
    formula = with_terms(terms, [[terms.variables[k] for k in terms.terms[x]] for x in kept])
    if not fit.frame.omitted:
        return formula
    evaluator = Evaluator(fit.specification.amended().scope)
    used = {0, *terms.offsets, *(variable for k in kept for variable in terms.terms[k])}
    gone = [node for place, node in enumerate(terms.variables) if place not in used]
    incomplete = [node for node in gone if missing_rows(evaluator.vector(node).value).any()]
    return Call("~", (formula.arguments[0], joined("-", [formula.arguments[1], *incomplete])))


def _terms_below(fit: Factorised) -> list[set[int]]:
    """For each term, those that must be in a model with it."""
    expansion, places = PlainPowers(fit), range(len(fit.terms.terms))
    monomials = [expansion.term(term) for term in fit.terms.terms]
    divides = [
        {k for k in places if any(_divides(a, b) for a in monomials[k] for b in upper)}
        for upper in monomials
    ]
    lower = [{k for k in divides[upper] if upper not in divides[k]} for upper in places]
    return [lower[upper] | {k for k in places if fit.terms.contains(upper, k)} for upper in places]


def _divides(lower: Monomial, upper: Monomial) -> bool:
    powers = dict(upper)
    return lower != upper and all(powers.get(symbol, 0) >= power for symbol, power in lower)
