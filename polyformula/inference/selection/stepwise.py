"""`step`: add or drop one term at a time, while that lowers AIC.

Each model on the path is fitted once. Its own factorisation gives all deletions, and one wider fit
gives all additions for as long as it holds the terms on offer.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.design.terms.terms import TermKey
from polyformula.errors import PolyformulaError, quietly
from polyformula.inference.selection.single_terms import (
    Comparison,
    MassComparison,
    MassTest,
    ScopeTerm,
    TermScope,
    TermTest,
    formula_with,
    joinable,
    scope_terms,
    terms_by_key,
)
from polyformula.inference.selection.submodels import Selected, Submodels, outermost, same_rows
from polyformula.models.arguments import ByName, Data, FromZero
from polyformula.models.protocols.factorised import Factorised, factorised
from polyformula.models.protocols.model import Model
from polyformula.models.specification import parse_formula
from polyformula.models.update import on_present_data, refit
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import TableReport, blanked
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Call
from polyformula.text.console import write
from polyformula.text.numbers import format_rounded
from polyformula.text.progress import progress
from polyformula.values.labels import rows_from_one

_LEAST_GAIN = 1e-7


@r_function(
    "step", package="stats", effects=Effect.PRINTS, effects_with={("trace", 0): Effect.NONE}
)
def step(
    object: Selected,
    scope: TermScope | Mapping[str, TermScope] | None = None,
    scale: FromZero = 0,
    direction: Literal["both", "backward", "forward"] | None = None,
    trace: int = 1,
    *,
    steps: float = 1000,
    k: FromZero = 2,
    test: TermTest = "none",
    data: Data = None,
    env: ByName = None,
) -> Selected:
    """Choose terms by AIC, or by BIC with `k=log(n)`. The last fit has its path in `.anova`.

    It is an error if missing values would give the models different rows. The p-values of the
    final model take no account of the search, and so are too small.

    Parameters
    ----------
    scope
        The largest model, as a formula or a fit, or a dict of "lower" and "upper" models.
    direction
        By default "backward" without a scope, and "both" with one.
    trace
        0 prints nothing.

    Examples
    --------
    >>> best = step(lm("mpg ~ wt + drat + disp + qsec", data=dataset("mtcars")), trace=0)
    >>> best.anova["Step"].tolist()
    ['', '- disp']
    """
    caller, rule = Caller(), Comparison(scale, k, test)
    return _stepwise(object, scope, direction, trace, steps, rule, caller, data, env)


@r_function(
    "stepAIC", package="MASS", effects=Effect.PRINTS, effects_with={("trace", 0): Effect.NONE}
)
def stepAIC(
    object: Selected,
    scope: TermScope | Mapping[str, TermScope] | None = None,
    scale: FromZero = 0,
    direction: Literal["both", "backward", "forward"] | None = None,
    trace: int = 1,
    *,
    steps: float = 1000,
    k: FromZero = 2,
    test: MassTest = "none",
    data: Data = None,
    env: ByName = None,
) -> Selected:
    """As `step`, in MASS's layout. For a fit from `glm_nb`, each candidate has its own theta."""
    caller, rule = Caller(), MassComparison(scale, k, test)
    fit = _stepwise(object, scope, direction, trace, steps, rule, caller, data, env)
    first, last = (wrapped(each.terms.formula) for each in (object, fit))
    heading = (
        "Stepwise Model Path \nAnalysis of Deviance Table\n\n"
        f"Initial Model:\n{first}\n\nFinal Model:\n{last}\n\n\n"
    )
    fit.anova = replace(fit.anova, criterion_name="AIC", heading=heading)
    return fit


def _stepwise(
    model: Any,
    scope: Any,
    direction: str | None,
    trace: int,
    steps: float,
    rule: Comparison,
    caller: Caller,
    data: Data,
    env: ByName,
) -> Any:
    fit = start = on_present_data(factorised(model, "object"), caller, scope, data, env)
    if steps < 0:
        raise PolyformulaError(f"`steps` must be a number from 0 up, not {steps:g}.")
    way = direction or ("backward" if scope is None else "both")
    search = _Search(*_bounds(fit, scope), way, rule, bool(trace), caller, env)
    path = [search.visit(fit, "")]
    if not math.isfinite(path[0].criterion):
        raise PolyformulaError(
            "step() needs an AIC, and this model has none: "
            + ("it fits perfectly." if path[0].criterion < 0 else "its family has no likelihood.")
        )
    moves = islice(search.moves(fit), int(min(steps, 2**31)))
    # A bar would break into the lines of the trace.
    for fit, change in moves if trace else progress(moves, "step"):
        stage = search.visit(fit, change)
        if not stage.criterion < path[-1].criterion + _LEAST_GAIN:
            break
        path.append(stage)
    if fit is start and not fit.always_has("formula"):  # R adds one, and a refit loses it
        fit._COMPONENTS = (*fit._COMPONENTS, "formula")
    fit.anova = StepPath(fit, path, rule.criterion_name(fit))
    return fit


class _Stage(NamedTuple):
    change: str
    df_residual: int
    deviance: float
    criterion: float


@dataclass(frozen=True, repr=False, eq=False)
class StepPath(TableReport):
    """The models that `step` passed through. Called, it is the fit's own `anova` method."""

    fit: Model
    stages: list[_Stage]
    criterion_name: str
    heading: str = ""

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return self.heading + (
            blanked(self.to_frame(), digits) if self.heading else super().render(digits)
        )

    def __call__(self, *others: Model, **options: Any) -> AnovaTable:
        return type(self.fit).anova(self.fit, *others, **options)

    def to_frame(self) -> pd.DataFrame:
        changes, df, deviance, criterion = zip(*self.stages)
        df_changes = np.diff(df, prepend=np.nan)
        columns = {
            "Step": changes,
            "Df": np.abs(df_changes) if self.heading else df_changes,
            "Deviance": np.abs(np.diff(deviance, prepend=np.nan)) * (df_changes != 0),
            "Resid. Df": df,
            "Resid. Dev": deviance,
            self.criterion_name: criterion,
        }
        return pd.DataFrame(columns, rows_from_one(len(changes)))


@dataclass(eq=False)
class _Search:
    lower: Mapping[TermKey, ScopeTerm]
    upper: Mapping[TermKey, ScopeTerm]
    direction: str
    rule: Comparison
    trace: bool
    caller: Caller
    env: ByName
    _wider: Submodels | None = field(default=None, init=False)

    def visit(self, fit: Factorised, change: str) -> _Stage:
        criterion = fit.step_criterion(self.rule.scale, self.rule.k)
        if self.trace and (change or math.isfinite(criterion)):
            shown = format_rounded(criterion, 2)
            opening = "\nStep" if change else "Start"
            write(f"{opening}:  AIC={shown}\n{wrapped(fit.terms.formula)}\n\n")
        return _Stage(change, fit.df_residual, fit.deviance, criterion)

    def moves(self, fit: Factorised) -> Iterator[tuple[Factorised, str]]:
        while change := self._best_change(fit):
            fit = self._refit(fit, fit.updated_formula(parse_formula(f"~ . {change}")))
            yield fit, change

    def _best_change(self, fit: Factorised) -> str | None:
        changes, tables = ["<none>"], []
        own = terms_by_key(fit.terms)
        if self.direction != "forward" and (
            leaving := outermost([key for key in own if key not in self.lower])
        ):
            changes += [f"- {own[key].label}" for key in leaving]
            tables.append(self.rule.deletions(fit, leaving))
            # A wholly aliased term goes first, with no table.
            if len(aliased := np.flatnonzero(tables[0]["Df"] == 0)):
                return changes[aliased[-1]]
        if self.direction != "backward" and (joining := joinable(fit, self.upper)):
            changes += [f"+ {term.label}" for term in joining.values()]
            tables.append(self.rule.additions(fit, self._holding(fit, joining), list(joining)))
        if not tables:
            return None
        columns = {
            name: np.concatenate([first, *(table[name][1:] for table in tables[1:])])
            for name, first in tables[0].items()
        }
        order = np.argsort(columns[self.rule.criterion_name(fit)], kind="stable")
        order = order[columns["Df"][order] != 0]
        if self.trace:
            ordered: Any = {name: values[order] for name, values in columns.items()}
            print(AnovaTable("", [changes[row] for row in order], ordered))
        return changes[order[0]] if order[0] else None

    def _holding(self, fit: Factorised, joining: Mapping[TermKey, ScopeTerm]) -> Submodels:
        needed = {*fit.terms.term_keys, *joining}
        if self._wider is None or not self._wider.positions.keys() >= needed:
            with quietly():
                self._wider = Submodels(self._refit(fit, formula_with(fit.terms, joining)))
        return self._wider

    def _refit(self, fit: Factorised, formula: Call) -> Factorised:
        changed = refit(fit, formula, self.caller, self.env)
        if not same_rows(changed, fit):
            raise PolyformulaError(
                f"Missing values give the models different rows ({fit.frame.count} and "
                f"{changed.frame.count}), so their AICs do not compare. Drop the incomplete rows "
                "from the data first, with na_omit()."
            )
        return changed


def _bounds(
    fit: Factorised, scope: object
) -> tuple[dict[TermKey, ScopeTerm], dict[TermKey, ScopeTerm]]:
    """The terms that must stay, and those that may join."""
    own = terms_by_key(fit.terms)
    if not isinstance(scope, Mapping):
        return {}, own if scope is None else scope_terms(fit, scope)
    for name in scope.keys() - {"lower", "upper"}:
        raise PolyformulaError(f'`scope` takes "lower" and "upper", not {name!r}.')
    lower, upper = (
        {} if scope.get(name) is None else scope_terms(fit, scope[name])
        for name in ("lower", "upper")
    )
    for key, term in lower.items():
        if key not in own:
            raise PolyformulaError(f"The lower scope has {term.label}, which the model lacks.")
    return lower, upper
