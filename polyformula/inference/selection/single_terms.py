"""`drop1` and `add1`: what each term, taken alone, does to a model."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.calls.matching import unknown_argument
from polyformula.design.terms.rewrite import with_terms
from polyformula.design.terms.terms import TermKey, Terms, expand
from polyformula.errors import PolyformulaError, departs_from_r, quietly, suggestion, warn
from polyformula.inference.coefficients.hypotheses import for_tests, wald_columns
from polyformula.inference.selection.submodels import Submodels, innermost, outermost, same_rows
from polyformula.inference.variance.partial_anova import term_hypotheses
from polyformula.models.arguments import ByName, Data, FromZero
from polyformula.models.families.distributions import NORMAL
from polyformula.models.linear.fit import least_squares_misfit
from polyformula.models.protocols.factorised import Factorised, FactorisedFit, LeastSquares, Misfit
from polyformula.models.protocols.fitted import Likelihood
from polyformula.models.protocols.linear_predictor import FitWithDesign, LinearPredictor
from polyformula.models.protocols.model import Model
from polyformula.models.specification import parse_formula
from polyformula.models.tails import chisq_p
from polyformula.models.update import on_present_data, refit
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Call, Node
from polyformula.text.numbers import format_number
from polyformula.text.undefined import undefined_as_nan
from polyformula.values.kinds import Floats

TermScope: TypeAlias = str | Model | Iterable[str]
TermTest: TypeAlias = Literal["none", "Chisq", "LRT", "Rao", "F"]
MassTest: TypeAlias = Literal["none", "Chisq", "F"]


@r_function("drop1", package="stats")
def drop1(
    object: FitWithDesign,
    scope: TermScope | None = None,
    scale: FromZero = 0,
    *,
    test: TermTest = "none",
    k: FromZero = 2,
    **options: Any,
) -> AnovaTable:
    """The model without each term in turn, on the same rows.

    A model with no likelihood gets Wald tests.

    Parameters
    ----------
    scope
        A formula or a list of terms; by default, the terms that are part of no interaction.
    scale
        A known error variance, which gives Mallows' Cp in place of AIC.
    k
        The penalty a parameter.
    """
    return _dropped(object, scope, Comparison(scale, k, test), options)


def _dropped(fit: Any, scope: Any, rule: "Comparison", options: dict[str, Any]) -> AnovaTable:
    own = terms_by_key(fit.terms)
    wanted = outermost(list(own)) if scope is None else scope_terms(fit, scope)
    for key in wanted:
        if key not in own:
            label = ":".join(sorted(key))
            hint = suggestion(label, fit.terms.labels)
            raise PolyformulaError(f"{label} is no term of the model, so cannot be dropped.{hint}")
    labels = [own[key].label for key in wanted]
    if method := getattr(type(fit), "drop1_method", None):
        if rule.scale:
            raise PolyformulaError("`scale` is for a model from lm() or glm().")
        return method(fit, labels, rule.test, rule.k, **options)
    for name in options:
        raise unknown_argument("drop1", name, ["scope", "scale", "test", "k"])
    if isinstance(fit, Factorised):
        return _table("deletions", fit, labels, rule.deletions(fit, list(wanted)), rule)
    return _table("deletions", fit, labels, _deletions(fit, labels, rule), rule)


def _deletions(fit: LinearPredictor, labels: list[str], rule: "Comparison") -> dict[str, Floats]:
    """Without a factorisation: by fitting again, or else by Wald's tests."""
    if rule.scale or rule.test == "Rao":
        raise PolyformulaError('`scale` and test="Rao" are for a model from lm() or glm().')
    if rule.test == "F" or not isinstance(fit, Likelihood):
        test = "F" if rule.test == "F" else "Chisq"
        fit = for_tests(fit, test, None)
        hypotheses = [term_hypotheses(fit, "III")[label] for label in labels]
        return wald_columns(test, [None, *(fit.wald(x) if len(x) else None for x in hypotheses)])
    terms = list(enumerate(fit.terms.labels))
    others = [fit.with_only([k for k, x in terms if x != label]) for label in labels]
    return rule.refitted([fit, *others], -1)


@r_function("add1", package="stats")
def add1(
    object: FactorisedFit,
    scope: TermScope,
    scale: FromZero = 0,
    test: TermTest = "none",
    *,
    k: FromZero = 2,
    data: Data = None,
    env: ByName = None,
) -> AnovaTable:
    """The model with each term of `scope` in turn. The other arguments are those of `drop1`.

    Each line is the model that `update` would fit. If new terms have missing values, every line
    uses the rows that are complete for all, with a warning.

    Parameters
    ----------
    scope
        A list of terms; or a formula or fit, whose interactions need their margins in the model.
    data, env
        As in `update`.
    """
    return _added(object, scope, Comparison(scale, k, test), data, env)


def _added(
    fit: Any, scope: Any, rule: "Comparison", data: Data = None, env: ByName = None
) -> AnovaTable:
    fit = on_present_data(fit, Caller(), scope, data, env)
    offered = scope_terms(fit, scope)
    terms = joinable(fit, offered) if _is_formula(scope) else offered
    if not terms:
        raise PolyformulaError("`scope` has no term to add: the model has them all.")
    with quietly():
        combined = refit(fit, formula_with(fit.terms, terms), Caller(), env)
    base, parts = fit, Submodels(combined)
    if not same_rows(combined, fit):
        warn(
            f"Because of missing values, all lines use the {combined.frame.count} rows that are "
            f"complete for all the terms, and not the fit's {fit.frame.count}."
        )
        departs_from_r("With missing values, every line uses the complete rows; R mixes them.")
        base = combined.with_only([parts.positions[key] for key in fit.terms.term_keys])
    columns = rule.additions(base, parts, list(terms))
    return _table("additions", fit, [term.label for term in terms.values()], columns, rule)


@r_function("dropterm", package="MASS")
def dropterm(
    object: FactorisedFit,
    scope: TermScope | None = None,
    scale: FromZero = 0,
    test: MassTest = "none",
    k: FromZero = 2,
    sorted: bool = False,
) -> AnovaTable:
    """As `drop1`, under MASS's headings. With `sorted`, the lowest AIC comes first."""
    return _by_aic(_dropped(object, scope, MassComparison(scale, k, test), {}), sorted)


@r_function("addterm", package="MASS")
def addterm(
    object: FactorisedFit,
    scope: TermScope,
    scale: FromZero = 0,
    test: MassTest = "none",
    k: FromZero = 2,
    sorted: bool = False,
) -> AnovaTable:
    """As `add1`, under MASS's headings. With `sorted`, the lowest AIC comes first."""
    return _by_aic(_added(object, scope, MassComparison(scale, k, test)), sorted)


def _by_aic(table: AnovaTable, sorts: bool) -> AnovaTable:
    if (criterion := table.columns.get("AIC", table.columns.get("Cp"))) is None:
        raise PolyformulaError("A quasi fit has no AIC. Use drop1() or add1().")
    order = np.argsort(criterion * sorts, kind="stable")
    columns = {name: values[order] for name, values in table.columns.items()}
    return AnovaTable(table.heading, [table.row_names[k] for k in order], columns)


class ScopeTerm(NamedTuple):
    label: str
    variables: tuple[Node, ...]


@dataclass(frozen=True)
class Comparison:
    """How models are compared."""

    scale: float
    k: float
    test: str

    def criterion_name(self, fit: Factorised) -> str:
        return "Cp" if self.scale and isinstance(fit, LeastSquares) else "AIC"

    def deletions(self, fit: Any, keys: Sequence[TermKey]) -> dict[str, Floats]:
        own, assign = fit.terms.term_keys, fit.assign
        parts = [np.flatnonzero(assign != own.index(key) + 1) for key in keys]
        scores = (fit.score(columns, np.arange(len(assign))) for columns in parts)
        return self.columns(fit, list(map(fit.misfit_of, parts)), scores, dropping=True)

    def additions(
        self, fit: Any, combined: Submodels, keys: Sequence[TermKey]
    ) -> dict[str, Floats]:
        """`combined` holds the fit's terms and the new ones."""
        combined = combined.in_family(fit.family)
        models = combined.beside(fit, keys)
        located: Any = map(combined.located, models)
        scores = (x.score_at(fit.working_residuals, fit.solving_weights, at) for x, at in located)
        return self.columns(fit, list(map(combined.misfit, models)), scores, dropping=False)

    def columns(
        self, fit: Factorised, misfits: Sequence[Misfit], scores: Iterable[float], dropping: bool
    ) -> dict[str, Floats]:
        """The table that sets the fit, in its first line, beside its neighbours."""
        deviance, rank = np.array([(fit.deviance, fit.rank), *misfits], float).T
        if dropping:
            deviance[rank == rank[0]] = deviance[0]
        sign = np.array([np.nan, *[1 if dropping else -1] * len(misfits)])
        df, change = sign * (rank[0] - rank) + 0.0, sign * (deviance - deviance[0])
        is_linear = isinstance(fit, LeastSquares)
        misfit = self._misfit(fit, deviance)
        criterion = misfit + self.k * rank
        if is_linear:
            columns = {"Df": df, "Sum of Sq": change, "RSS": deviance}
        else:
            columns = {"Df": df, "Deviance": deviance}
            own = fit.step_criterion(0, self.k)
            criterion += own - criterion[0]
        if is_linear or not math.isnan(own):
            columns[self.criterion_name(fit)] = criterion
        if self.test == "F":
            if not is_linear and fit.df_tests == math.inf:
                warn('An F test assumes a quasi family. Use test="LRT".')
            df_larger = fit.df_residual - (0 if dropping else df)
            variance = (deviance[0] if dropping else deviance) / df_larger
            statistic = np.maximum(change, 0) / df / variance
            p = special.fdtrc(df, df_larger, statistic)
            columns |= {"F value": _where_tested(statistic, df), "Pr(>F)": _where_tested(p, df)}
        elif self.test == "Rao":
            if is_linear:
                raise PolyformulaError('test="Rao" is for a model from glm(). Use test="F".')
            scale = self.scale or fit.dispersion
            scaled = np.array([np.nan, *scores]) / scale
            columns["Rao score" if scale == 1 else "scaled Rao sc."] = scaled
            columns["Pr(>Chi)"] = _where_tested(chisq_p(scaled, df), df)
        elif self.test != "none":
            ratio = np.maximum(sign * (misfit - misfit[0]), 0)
            if not is_linear:
                columns["LRT" if (self.scale or fit.dispersion) == 1 else "scaled dev."] = ratio
            columns["Pr(>Chi)"] = _where_tested(chisq_p(ratio, df), df)
        return columns

    def refitted(self, fits: Sequence[Any], sign: int) -> dict[str, Floats]:
        """The same by likelihoods, for a fit and its neighbours with a term more (1) or less."""
        values, counts = np.array([each.log_likelihood() for each in fits]).T
        df, ratio = (np.append(np.nan, sign * (x[1:] - x[0])) for x in (counts, 2 * values))
        tests = {"LRT": ratio, "Pr(>Chi)": _where_tested(chisq_p(ratio, df), df)}
        return {"Df": df, "AIC": self.k * counts - 2 * values} | (
            {} if self.test == "none" else tests
        )

    def _misfit(self, fit: Factorised, deviance: Floats) -> Floats:
        """Twice the negative log-likelihood, up to a constant."""
        if fit.family.distribution is NORMAL:
            return least_squares_misfit(deviance, fit.frame.count, self.scale)
        return deviance / (self.scale or fit.dispersion)


class MassComparison(Comparison):
    """MASS has other headings, and gives each negative binomial model its own theta."""

    def deletions(self, fit: Any, keys: Sequence[TermKey]) -> dict[str, Floats]:
        if not hasattr(fit, "SE_theta"):
            return self._headed(fit, super().deletions(fit, keys))
        models = [[k for k, x in enumerate(fit.terms.term_keys) if x != key] for key in keys]
        return self._headed(fit, self.refitted([fit, *map(fit.with_only, models)], -1))

    def additions(
        self, fit: Any, combined: Submodels, keys: Sequence[TermKey]
    ) -> dict[str, Floats]:
        if not hasattr(fit, "SE_theta"):
            return self._headed(fit, super().additions(fit, combined, keys))
        others = map(combined.fit.with_only, combined.beside(fit, keys))
        return self._headed(fit, self.refitted([fit, *others], 1))

    def _headed(self, fit: Factorised, columns: dict[str, Floats]) -> dict[str, Floats]:
        names = {"Pr(>F)": "Pr(F)", "Pr(>Chi)": "Pr(Chi)"}
        names |= {"F value": "F Value"} if isinstance(fit, LeastSquares) else {}
        if isinstance(fit, LeastSquares) and self.test == "Chisq":
            departs_from_r("These are the p-values of drop1() and add1(). MASS's may be wrong.")
        if hasattr(fit, "SE_theta"):
            columns["AIC"] -= self.k  # theta does not count
        return {names.get(name, name): values for name, values in columns.items()}


def terms_by_key(terms: Terms) -> dict[TermKey, ScopeTerm]:
    return {
        key: ScopeTerm(label, tuple(terms.variables[k] for k in term))
        for key, label, term in zip(terms.term_keys, terms.labels, terms.terms)
    }


def scope_terms(fit: Model, scope: Any) -> dict[TermKey, ScopeTerm]:
    """The terms of a formula, in which a dot is the fit's own terms, of a fit, or of a list."""
    if _is_formula(scope):
        formula = scope.terms.formula if isinstance(scope, Model) else parse_formula(scope)
        return terms_by_key(expand(fit.updated_formula(formula), None, fit.ACCEPTS))
    labels = list(scope) if pd.api.types.is_list_like(scope) else [scope]
    if not all(isinstance(label, str) for label in labels):
        raise PolyformulaError(
            '`scope` must be a formula such as "~ . + x", a fit, or a list of terms, not '
            f"{type(scope).__name__}."
        )
    found: dict[TermKey, ScopeTerm] = {}
    for label in labels:
        found |= terms_by_key(expand(parse_formula(f"~{label}"), None))
    found.pop(frozenset(fit.terms.variable_labels[:1]), None)  # R drops the response too
    return found


def joinable(fit: Factorised, offered: Mapping[TermKey, ScopeTerm]) -> dict[TermKey, ScopeTerm]:
    own = set(fit.terms.term_keys)
    return {key: offered[key] for key in innermost([key for key in offered if key not in own])}


def formula_with(terms: Terms, added: Mapping[TermKey, ScopeTerm]) -> Call:
    together = {**added, **terms_by_key(terms)}
    order = dict.fromkeys([*terms.term_keys, *added])
    return with_terms(terms, [together[key].variables for key in order])


def _is_formula(scope: object) -> bool:
    return isinstance(scope, Model) or isinstance(scope, str) and "~" in scope


def _where_tested(values: Floats, df: Floats) -> Floats:
    return np.where(df > 0, undefined_as_nan(values), np.nan)


def _table(
    kind: str, fit: Model, labels: list[str], columns: dict[str, Any], rule: Comparison
) -> AnovaTable:
    if isinstance(fit, LeastSquares) and fit.deviance < 1e-10 * fit.explained:
        warn("The fit is essentially perfect, so comparing its terms is unreliable.")
    heading = f"Single term {kind}\n\nModel:\n{wrapped(fit.terms.formula)}\n"
    if rule.scale:
        heading += f"\nscale:  {format_number(rule.scale)} \n\n"
    return AnovaTable(heading, ["<none>", *labels], columns)
