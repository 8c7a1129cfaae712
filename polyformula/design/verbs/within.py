"""subset, transform, with, within and attach."""

import copy
import inspect
from collections.abc import Sequence
from typing import Any

import pandas as pd

from polyformula.calls.arguments import FrameLike, as_object, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.function import body_of, r_function
from polyformula.calls.registry import FunctionLike, variable_spellings
from polyformula.data.datasets.catalog import dataset, dataset_names
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import ATTACHED, Scope, attached_column
from polyformula.errors import PolyformulaError, suggestion
from polyformula.functions.frames.reshaping import as_data_frame
from polyformula.functions.tidyverse.groups import Groups, result_of
from polyformula.functions.vectors.attributes import colnames, names
from polyformula.syntax.parser import parse
from polyformula.values.arrays import shape_of
from polyformula.values.coercion import as_vector, strings_of, text_of
from polyformula.values.columns import as_columns, required_columns
from polyformula.values.indexing import member, subscript
from polyformula.values.kinds import Logical
from polyformula.values.labels import like
from polyformula.values.replacement import element_replaced
from polyformula.values.to_python import to_python


def _evaluated(source: str, data: Any, caller: Caller) -> Any:
    return Evaluator(Scope(as_columns(data), caller)).vector(parse(source)).value


def _computed(column: Any, frame: pd.DataFrame) -> Any:
    return result_of(column, *Groups(frame, []))


@r_function("subset")
def subset(
    x: object, subset: object = ..., select: object = ..., drop: bool = False
) -> pd.DataFrame:
    """The rows where `subset` is true, leaving out those where it is missing.

    `subset` is a mask, a function of the frame, or R source such as `"x > 2"`. `select` has names,
    or is R source such as `"-c(a, b)"`.
    """
    value = as_object(x, "x")
    frame = value if isinstance(value, pd.DataFrame) else None
    if callable(subset):
        subset = _computed(subset, pd.DataFrame() if frame is None else frame)
    elif isinstance(subset, str):
        subset = _evaluated(subset, frame, Caller())
    rows = as_object(subset, "subset")
    if rows is not ...:
        if not isinstance(mask := as_vector(as_value(rows, "subset")), Logical):
            raise PolyformulaError("`subset` must be TRUE and FALSE, as a comparison gives.")
        rows = Logical(mask.values == 1)
    if not shape_of(value):
        return subscript(value, rows)
    names = strings_of(body_of(colnames)(value))
    if isinstance(select, str) and select not in names:
        select = _evaluated(
            select, {name: [place] for place, name in enumerate(names, 1)}, Caller()
        )
    return subscript(value, rows, as_object(select, "select"), drop=drop)


@r_function("transform")
def transform(_data: Any, /, **columns: Any) -> pd.DataFrame:
    """A copy of the frame with these columns, or functions of it, set. None removes one."""
    frame = given = as_data_frame(_data)
    for name, value in columns.items():
        frame = element_replaced(frame, [text_of([name])], _computed(value, given))
    return frame


@r_function("with")
def with_(data: object, expr: FunctionLike) -> Any:
    """Call a function with the columns, items or components that its parameters name.

    >>> from polyformula import r
    >>> r.with_(dataset("cars"), lambda speed, dist: r.nrow(r.cbind(dist, speed)))
    50
    """
    source = data if hasattr(data, "components") else as_object(data, "data")
    known = _by_spelling(strings_of(body_of(names)(source)))
    given = {}
    for name, parameter in inspect.signature(expr).parameters.items():
        if name in known:
            given[name] = to_python(member(source, known[name]))
        elif parameter.default is parameter.empty:
            raise PolyformulaError(f"The data has no '{name}'.{suggestion(name, known)}")
    return expr(**given)


@r_function("within")
def within(data: FrameLike, expr: FunctionLike) -> pd.DataFrame:
    """As `with_`, for a function that returns a dict of columns. New ones come in reverse."""
    columns = with_(data, expr)
    changed = transform(data, **{name: columns[name] for name in reversed(columns)})
    return like(changed.copy(deep=False), data)


def _by_spelling(names: Sequence[str]) -> dict[str, str]:
    return {spelling: name for name in names for spelling in variable_spellings(name)} | {
        x: x for x in names
    }


@r_function("attach", effects=Effect.SETS | Effect.INVISIBLE)
def attach(what: FrameLike) -> None:
    """Let formulas and `attached` find the columns of a copy of the frame."""
    ATTACHED.insert(0, required_columns(what.copy(), "what"))


@r_function("detach", effects=Effect.SETS | Effect.INVISIBLE)
def detach(*, pos: int = 2) -> None:
    """Undo an `attach`: the latest, or an earlier one if `pos` is 3 or more."""
    del ATTACHED[pos - 2 : pos - 1]


@r_function("attached", package="polyformula")
def attached(name: str, otherwise: Any = ...) -> Any:
    """A column of the latest attached frame that has it, else `otherwise` or a data set."""
    column = attached_column(name)
    if column is None and otherwise is not ...:
        return otherwise
    if column is None and name not in dataset_names():
        known = [each for columns in ATTACHED for each in columns.names]
        raise PolyformulaError(f"No attached frame has a column '{name}'.{suggestion(name, known)}")
    return dataset(name) if column is None else copy.deepcopy(column)
