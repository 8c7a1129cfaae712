"""What is to be plotted, from a formula or from the columns of something, and what to call it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_object, as_value
from polyformula.calls.caller import Caller
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.frame import row_labels, subset_rows
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import matrix_columns
from polyformula.functions.statistics.coordinates import one_column
from polyformula.models.specification import specify
from polyformula.plots.style import BY_ROW
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.syntax.tree import Call, Name, Node
from polyformula.values.coercion import as_vector
from polyformula.values.from_python import columns_of
from polyformula.values.kinds import (
    List,
    Vector,
    computed,
    is_matrix,
    names_of,
    take,
    without_names,
)
from polyformula.values.labels import labels_of
from polyformula.values.to_python import to_python


class NamedColumn(NamedTuple):
    name: str
    value: Vector


def formula_variables(
    function: str, caller: Caller, formula: str, arguments: dict[str, Any], by_row: bool = True
) -> tuple[NamedColumn | None, list[NamedColumn]]:
    """The response and the others. Unlike a fit, a plot keeps missing and infinite values.

    This takes `data`, `subset` and `env` out of the `arguments`. Of the others, a formula such as
    `col="~ g"` gives way to its value, and `subset` picks from those with a value for each row.
    """
    given = {
        "data": (arguments.pop("data", None), 1),
        "subset": (arguments.pop("subset", None), None),
    }
    specification = specify(function, caller, formula, given, arguments.pop("env", None))
    arguments.pop("na_action", None)
    terms, scope = specification.terms(), specification.scope
    evaluator, has_response = Evaluator(scope), terms.response is not None
    used = sorted({*[0][:has_response], *(k for term in terms.terms for k in term)})
    names = [getattr(terms.variables[k], "name", terms.variable_labels[k]) for k in used]
    values = [
        one_column(evaluator.vector(terms.variables[k]).value, x) for k, x in zip(used, names)
    ]
    if len(counts := set(map(len, values))) != 1:
        raise PolyformulaError(f"{function}() needs variables of one length in {formula[:]}.")
    count = counts.pop()
    rows = np.arange(count)
    if (subset := specification.settings.get("subset")) is not None:
        scope.check_labels(names_of(subset), "subset")
        picker = evaluator.vector(subset).value if isinstance(subset, Node) else subset
        rows = subset_rows(without_names(picker), row_labels(scope.labels, count))
        if getattr(picker, "values", np.empty(0)).shape == (count,):
            rows = rows[picker.values[rows] == 1]  # NA picks no row
    for key in arguments.keys() & {*BY_ROW, "labels"}:
        if isinstance(value := arguments[key], str) and value.startswith("~") and value[1:]:
            value = pd.Series(to_python(evaluator.vector(parse(value[1:])).value), name=value[1:])
        if by_row and len(np.shape(value)) == 1 and len(value) == count:
            value = pd.Series(value).iloc[rows]
        arguments[key] = value
    variables = [NamedColumn(name, take(value, rows)) for name, value in zip(names, values)]
    return variables.pop(0) if has_response else None, variables


def variables_of(given: object, name: str = "x") -> list[NamedColumn]:
    """The columns of a frame or a matrix, the entries of a list, or one vector with no name."""
    value = computed(as_object(given, name))
    if isinstance(value, pd.DataFrame):
        return list(map(NamedColumn, labels_of(value.columns), columns_of(value)))
    if isinstance(value, List):
        vectors = [as_vector(as_value(each, name)) for each in value]
        return list(map(NamedColumn, value.names or [""] * len(value), vectors))
    if is_matrix(value):
        return list(map(NamedColumn, value.names or [""] * value.shape[1], matrix_columns(value)))
    return [NamedColumn("", as_vector(as_value(value, name)))]


def argument_name(caller: Caller, value: object, position: int, keyword: str) -> str:
    """What to call a vector on an axis: how it was written, but a column by its own name."""
    match caller.spell(value, position, keyword, ""):
        case Call("$", (_, Name(column))):
            return column
        case Name(""):
            return _column_name(value, caller.variables)
        case node:
            return deparse(node)


def _column_name(value: Any, variables: Mapping[str, Any]) -> str:
    """Where the source is unknown. A Series keeps its name through `np.log`, so that is checked."""
    frames = (each for each in variables.values() if isinstance(each, pd.DataFrame))
    is_column = isinstance(value, pd.Series) and any(
        value.name in x and value.equals(x[value.name]) for x in frames
    )
    return str(value.name) if is_column else ""
