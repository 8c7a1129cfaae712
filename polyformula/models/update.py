"""`update`: fit again with a changed formula or changed arguments."""

from collections.abc import Sized
from typing import Any, TypeVar

from polyformula.calls.caller import Caller
from polyformula.design.terms.rewrite import update_formula
from polyformula.errors import PolyformulaError, suggestion
from polyformula.models.model import Model, required_model
from polyformula.models.specification import Source, parse_formula
from polyformula.syntax.tree import Node, variable_names

__all__ = ["update"]

Updated = TypeVar("Updated", bound=Model | str)


def update(
    object: Updated, formula: str | None = None, *, env: Any = None, **changes: Any
) -> Updated:
    """Refit with changes. A dot in `formula` is the old side; an argument set to None is removed.

    The data and variables are those that the fit was made with, unless `data` or `env` gives
    others. A setting that the update names, such as a degree or weights, has its present value.
    Given a formula in place of a fit, it returns the changed formula.

    >>> fit = lm("mpg ~ wt + hp", data=dataset("mtcars"))
    >>> formula(update(fit, ". ~ . - hp + I(wt^2)"))
    mpg ~ wt + I(wt^2)
    """
    if isinstance(object, str) and not changes:
        return Source.of(update_formula(parse_formula(object), parse_formula(formula)))  # type: ignore[return-value]
    fit = required_model(object, "update")
    for name in changes.keys() - set(fit.ARGUMENTS):
        raise PolyformulaError(
            f"{fit.specification.function}() has no argument `{name}`."
            + suggestion(name, fit.ARGUMENTS)
        )
    change = None if formula is None else parse_formula(formula)
    changed = None if change is None else fit.updated_formula(change)
    arguments = {name: (value, None) for name, value in changes.items()}
    specification = fit.specification.amended(Caller(), changed, arguments, env)
    scope = specification.scope
    for node in (change, *map(specification.settings.get, changes)):
        for name in variable_names(node) if isinstance(node, Node) else ():
            if name in scope.captured and not _holds_rows(fit, name):
                scope.renew(name)
            scope.warn_if_stale(name)
    return fit.fit(specification)  # type: ignore[return-value]


def _holds_rows(fit: Model, name: str) -> bool:
    """Whether a variable is part of the fit's data, whose old and new rows must never be paired."""
    kept = fit.specification.scope.captured[name]
    is_setting = isinstance(kept, Sized) and len(kept) != fit.frame.source_count
    return not is_setting and name in variable_names(fit.specification.formula)
