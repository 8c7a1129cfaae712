"""The functions that only models with effects for groups have."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, count
from polyformula.calls.function import r_function
from polyformula.design.terms.rewrite import formula_from
from polyformula.errors import PolyformulaError, match_choice, quietly
from polyformula.models.arguments import ByName, Positive
from polyformula.models.mixed.bars import Bar, bars_in, sum_of, term_nodes
from polyformula.models.mixed.fit import SINGULAR_BELOW
from polyformula.models.mixed.linear import LinearMixedModel
from polyformula.models.mixed.model import MixedModel
from polyformula.models.mixed.normal import first_guess
from polyformula.models.mixed.random_design import RandomDesign
from polyformula.models.mixed.search import MAX_EVALUATIONS
from polyformula.models.mixed.tables import check_same_rows, fixed_within, ratio_p
from polyformula.models.protocols.model import AnyFit, Model, needs
from polyformula.models.specification import control_of, parse_formula
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import ListReport, Report
from polyformula.reports.source import wrapped
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Call
from polyformula.text.coefficients import coefficient_table
from polyformula.text.numbers import model_digits

MixedFit: TypeAlias = Annotated[MixedModel, needs(MixedModel, "a fit from lmer() or glmer()")]
LmerFit: TypeAlias = Annotated[LinearMixedModel, needs(LinearMixedModel, "a fit from lmer()")]
_OPTIMIZERS = ("nloptwrap", "bobyqa", "Nelder_Mead", "nlminbwrap")


def _method(fit: Model, name: str, verb: str = "") -> Any:
    if not hasattr(type(fit), name):
        raise PolyformulaError(
            f"{verb or name}() needs a model with effects for groups, such as one from lmer(), but "
            f"this one is from {fit.specification.function}()."
        )
    return getattr(fit, name)


@r_function("fixef", "fixed.effects", package="lme4")
def fixef(object: AnyFit, **options: Any) -> pd.Series:
    """The coefficients that all groups of a mixed model share, or the effects a fit absorbed."""
    return _method(object, "fixef")(**options)


@r_function("ranef", "random.effects", package="lme4")
def ranef(object: AnyFit, **options: Any) -> ListReport | pd.DataFrame:
    """Each group's predicted departure from the fixed effects: `ranef(fit)["g"]` is a frame."""
    return _method(object, "ranef")(**options)


@r_function("VarCorr", package="lme4")
def VarCorr(x: AnyFit) -> Report:
    """The variances and correlations of the random effects. `to_frame()` lists them."""
    return _method(x, "variances", "VarCorr")()


@r_function("isSingular", package="lme4")
def isSingular(x: MixedFit, tol: Positive = SINGULAR_BELOW) -> bool:
    """Whether a random effect has no variance of its own, as at a correlation of 1."""
    return any(x.is_singular(term, tol) for term in x.random.terms)


@r_function("ngrps", package="lme4")
def ngrps(object: MixedFit) -> pd.Series:
    """The number of levels of each grouping factor."""
    return pd.Series(object.group_counts)


@r_function("refit", package="lme4")
def refit(object: LmerFit, newresp: Numbers) -> LinearMixedModel:
    """The same model for another response, such as one from `simulate`."""
    if len(newresp) != object.frame.count or not np.isfinite(newresp).all():
        raise PolyformulaError(f"`newresp` must be {object.frame.count} finite numbers.")
    return object.refitted(newresp)


@r_function("lmerControl", "glmerControl", package="lme4", ignores=("calc.derivs",))
def lmerControl(optimizer: str | None = None, optCtrl: ByName = None) -> Mapping[str, Any]:
    """Settings for the search of `lmer` or `glmer`.

    Every fit is checked, and searched again if it is no optimum, so none of R's names for an
    `optimizer` changes the method. `optCtrl` takes `maxfun` or `maxeval`: the most evaluations.
    """
    limits = [MAX_EVALUATIONS]
    for name, value in control_of({"control": {} if optCtrl is None else optCtrl}).items():
        limits.append(count(value, match_choice(name, ("maxfun", "maxeval"), "optCtrl"), 1))
    named = {"optimizer": match_choice(optimizer, _OPTIMIZERS, "optimizer")} if optimizer else {}
    return named | {"limit": limits[-1]}


@r_function("ranova", "rand", package="lmerTest")
def ranova(model: LmerFit, reduce_terms: bool = True) -> AnovaTable:
    """Likelihood-ratio tests of the random terms; with `reduce_terms`, of each slope in a term."""
    bars, rows = bars_in(model.terms), {"<none>": model.log_likelihood()}
    for place, bar in enumerate(bars):
        for label, smaller in _reductions(bar, reduce_terms).items():
            others = {x.node: x for x in (*bars[:place], *smaller, *bars[place + 1 :])}
            with quietly():
                random = RandomDesign(model.frame, list(others.values()))
            start = first_guess(random, model.response)
            found = replace(model.criterion, random=random).search_as_lme4(start, model.limit)
            rows[label] = -found.value / 2, model.rank + len(start) + 1
    values, counts = np.array(list(rows.values())).T
    df, ratios = (np.append(np.nan, x[0] - x[1:]) for x in (counts, 2 * values))
    terms = [[node] for node in (*term_nodes(model.terms), *(bar.node for bar in bars))]
    formula = wrapped(formula_from(model.terms.response, terms, model.terms.intercept, []))
    heading = f"ANOVA-like table for random-effects: Single term deletions\n\nModel:\n{formula}\n"
    columns = {"npar": counts, "logLik": values, "AIC": 2 * counts - 2 * values, "LRT": ratios}
    return AnovaTable(heading, list(rows), columns | {"Df": df, "Pr(>Chisq)": ratio_p(ratios, df)})


def _reductions(bar: Bar, is_by_slope: bool) -> dict[str, list[Bar]]:
    effects, found = bar.effects, {}
    places = range(len(effects.terms) * is_by_slope)
    for place in (k for k in places if not any(effects.contains(other, k) for other in places)):
        rest = effects.restricted([k for k in places if k != place])
        intercept = rest.intercept or not rest.terms
        formula = Call("~", (sum_of(intercept, term_nodes(rest)),))
        smaller = bar._replace(effects=replace(rest, intercept=intercept, formula=formula))
        found[f"{effects.labels[place]} in {deparse(bar.node)}"] = [smaller]
    return found or {deparse(bar.node): []}


class ModelComparison(AnovaTable):
    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        table, digits = self.to_frame(), model_digits(digits, 2)
        rows = coefficient_table(table.index, table, table, digits, signif_stars, (), (0, 1, 2))
        return self.heading + rows


@r_function("KRmodcomp", package="pbkrtest")
def KRmodcomp(largeModel: LmerFit, smallModel: LmerFit) -> AnovaTable:
    """Kenward and Roger's F test of the fixed effects that the smaller of two models lacks."""
    small, large = sorted([smallModel, largeModel], key=lambda fit: fit.rank)
    check_same_rows([large, small])
    if {x.node for x in bars_in(large.terms)} != {x.node for x in bars_in(small.terms)}:
        raise PolyformulaError("The models must have the same random effects.")
    fit = large.by_reml
    if small.rank == large.rank or (within := fixed_within(small, fit)) is None:
        raise PolyformulaError("The fixed effects of one model must lie within the other's.")
    others = np.linalg.qr(within, mode="complete")[0][:, small.rank :]
    functions = np.linalg.solve(fit.root[fit.kept].T, others).T
    test = fit.by_method("Kenward-Roger").wald(functions)
    columns = {"stat": [test.f], "ndf": [test.count], "ddf": [test.df]}
    columns |= {"F.scaling": [test.f * test.count / test.chisq], "p.value": [test.p]}
    shown = large.terms.formula  # R multiplies it out when it fits again by REML
    shown = shown if large.is_restricted else large.updated_formula(parse_formula(". ~ ."))
    heading = f"large : {wrapped(shown)}\nsmall : {wrapped(small.terms.formula)}\n"
    return ModelComparison(heading, ["Ftest"], columns)
