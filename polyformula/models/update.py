"""`update`: fit again with a changed formula or changed arguments."""

import copy
from collections.abc import Mapping
from inspect import Parameter
from typing import Any, TypeVar

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.calls.matching import match_arguments
from polyformula.design.terms.rewrite import update_formula
from polyformula.errors import quietly
from polyformula.models.model import Model, required_model
from polyformula.models.specification import parse_formula
from polyformula.reports.source import Source
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, variable_names

Updated = TypeVar("Updated", bound=Model | str)


@r_function("update")
def update(
    object: Updated, formula: str | None = None, *, env: Any = None, **changes: Any
) -> Updated:
    """Refit with changes. A dot in `formula` is the old side; an argument set to None is removed.

    What the call names is read as it is now. If the rows, or another column that the fit used, have
    changed since, it is an error: give `data=d` for the data of today, or `data=fit.data`.
    Given a formula in place of a fit, it returns the changed formula.

    >>> fit = lm("mpg ~ wt + hp", data=dataset("mtcars"))
    >>> formula(update(fit, ". ~ . - hp + I(wt^2)"))
    mpg ~ wt + I(wt^2)
    """
    if isinstance(object, str) and not changes:
        return Source.of(update_formula(parse_formula(object), parse_formula(formula)))  # type: ignore[return-value]
    fit = required_model(object, "update")
    known = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in fit.ARGUMENTS]
    matched = match_arguments(known, fit.specification.function, list(changes))
    change = None if formula is None else parse_formula(formula)
    changed = None if change is None else fit.updated_formula(change)
    arguments = {p.name: (value, None) for p, value in zip(matched, changes.values())}
    return fit.fit(fit.specification.amended(Caller(), changed, arguments, env, change))  # type: ignore[return-value]


def on_present_data(fit: Updated, caller: Caller, scope: Any, data: Any, env: Any) -> Updated:
    """The fit from which `add1` or `step` starts: made again if what `scope` names has changed."""
    model = required_model(fit, "update")
    parts = (
        scope.values()
        if isinstance(scope, Mapping)
        else scope
        if isinstance(scope, list | tuple)
        else [scope]
    )
    written = Call("c", tuple(parse(part) for part in parts if isinstance(part, str)))
    given = {} if data is None else {"data": (data, None)}
    specification = model.specification.amended(caller, None, given, env, written)
    used = set(variable_names(model.formula.node))
    if given or used.intersection(variable_names(written)) - {"."}:
        with quietly():
            return model.fit(specification)  # type: ignore[return-value]
    specification.scope.close()
    result = copy.copy(model)
    result.specification = specification
    return result  # type: ignore[return-value]
