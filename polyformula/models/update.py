"""`update`: fit again with a changed formula or changed arguments."""

import copy
from collections.abc import Mapping
from itertools import starmap
from typing import Any, TypeVar

import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.design.terms.rewrite import update_formula
from polyformula.errors import DEPARTURES, departs_from_r, quietly
from polyformula.models.arguments import ByName, Data
from polyformula.models.protocols.model import Model, any_fit
from polyformula.models.specification import arguments_of, parse_formula
from polyformula.reports.report import Report
from polyformula.reports.source import Source
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, variable_names
from polyformula.values.coercion import same_values
from polyformula.values.kinds import computed

Updated = TypeVar("Updated", bound=Model | str)
Fit = TypeVar("Fit", bound=Model)


@r_function("update", pairs=False, package="stats")
def update(
    object: Updated, formula: str | None = None, *, env: ByName = None, **changes: Any
) -> Updated:
    """Fit again with changes, or change a formula.

    What the call names is read as it is now. If the rows, or another column that the fit used, have
    changed since, it is an error: give `data=d` for the data of today, or `data=fit.data`.

    Parameters
    ----------
    formula
        A dot stands for the old side.
    **changes
        Arguments of the fitting function. None removes one.

    Examples
    --------
    >>> formula(update(lm("mpg ~ wt + hp", data=dataset("mtcars")), ". ~ . - hp + I(wt^2)"))
    mpg ~ wt + I(wt^2)
    """
    if isinstance(object, str) and not changes:
        return Source.of(update_formula(parse_formula(object), parse_formula(formula)))  # type: ignore[return-value]
    if formula is None and isinstance(object, Report) and hasattr(type(object), "update"):
        return object.update(**changes)  # type: ignore[attr-defined]
    fit = any_fit(object, "object")
    arguments = arguments_of(fit.FITTER or fit.specification.function, changes)
    change = None if formula is None else parse_formula(formula)
    changed = None if change is None else fit.updated_formula(change)
    return fit.fit(fit.specification.amended(Caller(), changed, arguments, env, change))


def refit(fit: Fit, formula: Call, caller: Caller | None = None, env: ByName = None) -> Fit:
    """The fit with another formula, on the rows that are complete for that formula."""
    specification = fit.specification.amended(caller, formula, None, env)
    return fit.fit(specification.suiting(specification.terms(fit.ACCEPTS)))


def on_present_data(model: Fit, caller: Caller, scope: Any, data: Data, env: ByName) -> Fit:
    """The fit from which `add1` or `step` starts: made again if what `scope` names has changed."""
    parts = scope.values() if isinstance(scope, Mapping) else scope
    parts = parts if pd.api.types.is_list_like(parts) else [parts]
    written = Call("c", tuple(parse(part) for part in parts if isinstance(part, str)))
    given = {} if data is None else {"data": (data, None)}
    specification = model.specification.amended(caller, model.terms.formula, given, env, written)
    used = set(variable_names(model.formula.node))
    if given or used.intersection(variable_names(written)) - {"."}:
        with quietly():
            again = model.fit(specification)
        pairs = zip(*(map(computed, x.frame.values) for x in (model, again)))
        if DEPARTURES.get() is not None and not all(starmap(same_values, pairs)):
            departs_from_r("The data has changed since the fit. This refits it first; R does not.")
        return again
    specification.scope.close()
    result = copy.copy(model)
    result.specification = specification
    return result
