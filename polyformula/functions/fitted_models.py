"""Results of an earlier fit inside a formula, as in `weights = 1/fitted(first)^2`."""

from typing import Any

from polyformula.errors import PolyformulaError
from polyformula.values.convert import value_of
from polyformula.values.kinds import Value


def by_row(what: str, object: Any) -> Value:
    if not hasattr(object, "fitted_array"):
        raise PolyformulaError(f"{what}() needs a fitted model.")
    values = object.fitted_array if what == "fitted" else object.residual_array()
    return value_of(object.frame.by_row(values), what)
