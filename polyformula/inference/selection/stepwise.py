"""`step`: add or drop one term at a time, while that lowers AIC.

Each model on the path is fitted once. Its own factorisation scores all deletions, and one wider fit
scores all additions for as long as it holds the terms on offer.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError, match_choice, quietly
from polyformula.inference.selection.single_terms import (
    Rule,
    Term,
    additions,
    deletions,
    formula_with,
    joinable,
    scope_terms,
    terms_by_key,
)
from polyformula.inference.selection.submodels import (
    Fit,
    Submodels,
    TermKey,
    outermost,
    refit,
    same_rows,
    term_keys,
)
from polyformula.models.model import DesignModel, Model, required_design
from polyformula.models.specification import parse_formula
from polyformula.models.update import on_present_data
from polyformula.reports.anova_table import AnovaTable
from polyformula.reports.report import Report
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Call
from polyformula.text.numbers import format_number, round_decimals
from polyformula.text.progress import progress
from polyformula.values.labels import rows_from_one
from polyformula.values.printing import printed

_LEAST_GAIN = 1e-7


@r_function("step")
def step(
    object: Fit,
    scope: Any = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
    test: str = "none",
    data: Any = None,
    env: Mapping[str, Any] | None = None,
) -> Fit:
    """Choose terms by AIC, or by BIC with `k=log(n)`, and return the last fit.

    `scope` is the largest model, as a formula or a fit, or a dict of "lower" and "upper" models.
    `direction` is "both", "backward" or "forward": by default "backward" without a scope, and
    "both" with one. `trace=0` prints nothing; `scale` and `test` are those of `drop1`. The result's
    `.anova` is the table of the path, and `.anova()` still works as on any fit.

    It is an error if missing values would give the models different rows. The p-values of the
    final model take no account of the search, and so are too small.

    >>> best = step(lm("mpg ~ wt + drat + disp + qsec", data=dataset("mtcars")), trace=0)
    >>> formula(best)
    mpg ~ wt + drat + qsec
    >>> best.anova["Step"].tolist()
    ['', '- disp']
    """
    fit: Any = on_present_data(required_design(object, "step"), Caller(), scope, data, env)
    start = fit
    if not (isinstance(steps, Real) and float(steps) >= 0):
        raise PolyformulaError(f"`steps` must be a number from 0 up, not {steps!r}.")
    if direction is None:
        direction = "backward" if scope is None else "both"
    search = _Search(
        *_bounds(fit, scope),
        match_choice(direction, ("both", "backward", "forward"), "direction"),
        Rule.checked(scale, k, test),
        bool(trace),
        Caller(),
        env,
    )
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
    if fit is start:
        fit.specification = fit.specification.amended(None, fit.terms.formula)
    fit.anova = StepPath(fit, path, search.rule.criterion_name(fit))
    return fit


class _Stage(NamedTuple):
    change: str
    df_residual: int
    deviance: float
    criterion: float


@dataclass(frozen=True, repr=False, eq=False)
class StepPath(Report):
    """The models that `step` passed through. Called, it is the fit's own `anova` method."""

    fit: Model
    stages: list[_Stage]
    criterion_name: str

    def __call__(self, *others: Model, **options: Any) -> AnovaTable:
        return self.__wrapped__(*others, **options)

    @property
    def __wrapped__(self) -> Any:
        """The method that this hides, under the name by which `inspect` finds its arguments."""
        return type(self.fit).anova.__get__(self.fit)

    def __getitem__(self, name: str) -> pd.Series:
        return self.to_frame()[name]

    def to_frame(self) -> pd.DataFrame:
        changes, df, deviance, criterion = zip(*self.stages)
        df_changes = np.diff(df, prepend=np.nan)
        columns = {
            "Step": changes,
            "Df": df_changes,
            "Deviance": np.abs(np.diff(deviance, prepend=np.nan)) * (df_changes != 0),
            "Resid. Df": df,
            "Resid. Dev": deviance,
            self.criterion_name: criterion,
        }
        return pd.DataFrame(columns, rows_from_one(len(changes)))

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed(self.to_frame(), digits)


@dataclass(eq=False)
class _Search:
    lower: Mapping[TermKey, Term]
    upper: Mapping[TermKey, Term]
    direction: str
    rule: Rule
    trace: bool
    caller: Caller
    env: Any
    _wider: Submodels | None = field(default=None, init=False)

    def visit(self, fit: DesignModel, change: str) -> _Stage:
        criterion = fit.step_criterion(self.rule.scale, self.rule.k)
        if self.trace and (change or math.isfinite(criterion)):
            shown = format_number(round_decimals([criterion], 2)[0])
            opening = "\nStep" if change else "Start"
            print(f"{opening}:  AIC={shown}\n{wrapped(fit.terms.formula)}\n")
        return _Stage(change, fit.df_residual, fit.deviance, criterion)

    def moves(self, fit: DesignModel) -> Iterator[tuple[DesignModel, str]]:
        while change := self._best_change(fit):
            fit = self._refit(fit, fit.updated_formula(parse_formula(f"~ . {change}")))
            yield fit, change

    def _best_change(self, fit: DesignModel) -> str | None:
        changes, tables = ["<none>"], []
        own = terms_by_key(fit.terms)
        if self.direction != "forward" and (
            leaving := outermost([key for key in own if key not in self.lower])
        ):
            changes += [f"- {own[key].label}" for key in leaving]
            tables.append(self.rule.columns(fit, deletions(fit, leaving), dropping=True))
            # A wholly aliased term goes first, with no table.
            if len(aliased := np.flatnonzero(tables[0]["Df"] == 0)):
                return changes[aliased[-1]]
        if self.direction != "backward" and (joining := joinable(fit, self.upper)):
            changes += [f"+ {term.label}" for term in joining.values()]
            scores = additions(fit, self._holding(fit, joining), list(joining))
            tables.append(self.rule.columns(fit, scores, dropping=False))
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

    def _holding(self, fit: DesignModel, joining: Mapping[TermKey, Term]) -> Submodels:
        needed = {*term_keys(fit.terms), *joining}
        if self._wider is None or not self._wider.positions.keys() >= needed:
            with quietly():
                self._wider = Submodels(self._refit(fit, formula_with(fit.terms, joining)))
        return self._wider

    def _refit(self, fit: DesignModel, formula: Call) -> DesignModel:
        changed = refit(fit, formula, self.caller, self.env)
        if not same_rows(changed, fit):
            raise PolyformulaError(
                f"Missing values give the models different rows ({fit.frame.count} and "
                f"{changed.frame.count}), so their AICs do not compare. Drop the incomplete rows "
                "from the data first, with na_omit()."
            )
        return changed


def _bounds(fit: DesignModel, scope: Any) -> tuple[dict[TermKey, Term], dict[TermKey, Term]]:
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
