"""What a model does about rows with missing values."""

from typing import Any, TypeVar, overload

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ObjectLike, as_value
from polyformula.calls.function import Reach, r_function
from polyformula.calls.returning import PandasObject, PlainValues
from polyformula.errors import PolyformulaError
from polyformula.values.coercion import missing
from polyformula.values.from_python import columns_of
from polyformula.values.indexing import frame_rows, picked, picked_labels
from polyformula.values.kinds import (
    Array,
    Logical,
    Value,
    is_matrix,
    kind_of,
    take,
    with_attribute,
    with_names,
)
from polyformula.values.labels import FURTHER, like
from polyformula.values.to_python import to_python

_Plain = TypeVar("_Plain", bound=PlainValues)


@r_function("complete.cases", reach=Reach.ROW, package="stats", gives_index=True)
def complete_cases(*values: ObjectLike) -> Value:
    """Whether each row of some vectors, matrices or frames is free of missing values."""
    parts = (columns_of(x) if isinstance(x, pd.DataFrame) else [as_value(x, "x")] for x in values)
    columns = [column for part in parts for column in part]
    if len({len(column) for column in columns if column is not None}) != 1:
        raise PolyformulaError("complete.cases() needs vectors or frames with the same rows.")
    gaps = [
        missing(x).reshape(x.shape, order="F").any(1) if is_matrix(x) else missing(x)
        for x in columns
    ]
    return Logical(~np.logical_or.reduce(gaps))


@overload
def na_omit(data: PandasObject) -> PandasObject: ...
@overload
def na_omit(data: PlainValues) -> np.ndarray: ...
@r_function("na.omit", reach=Reach.POSITION, package="stats")
def na_omit(data: ObjectLike) -> Any:
    """The rows without missing values. As `na_action=`, the default: drop the others.

    >>> len(na_omit(dataset("airquality")))
    111
    """
    kept, omitted = np.flatnonzero(complete := complete_cases(data)), np.flatnonzero(~complete)
    value = data if isinstance(data, pd.DataFrame) else as_value(data, "data")
    if is_matrix(value):  # R finds them column by column
        omitted = pd.unique(np.flatnonzero(missing(value)) % max(len(value), 1))
    rows = value.index if isinstance(value, pd.DataFrame) else getattr(value, "labels", [None])[0]
    note = with_attribute(with_names(omitted + 1, picked_labels(rows, omitted)), "class", "omit")
    if isinstance(value, pd.DataFrame):
        frame = like(frame_rows(value, kept), value)
        vars(frame).update({FURTHER: {"na.action": note}} if len(omitted) else {})
        return frame
    part = take(value, kept) if isinstance(value, Array) else picked(value, kept)
    is_noted = len(omitted) and kind_of(value) not in ("a factor", "a date")
    return with_attribute(part, "na.action", to_python(note)) if is_noted else part


@overload
def na_exclude(data: PandasObject) -> PandasObject: ...
@overload
def na_exclude(data: PlainValues) -> np.ndarray: ...
@r_function("na.exclude", package="stats")
def na_exclude(data: Any) -> Any:
    """As `na_omit`; as `na_action=`, residuals and fitted values also get NaN for dropped rows.

    >>> fit = lm("Ozone ~ Wind", data=dataset("airquality"), na_action=na_exclude)
    >>> len(residuals(fit)), nobs(fit)
    (153, 116)
    """
    return na_omit(data)


@overload
def na_fail(data: PandasObject) -> PandasObject: ...
@overload
def na_fail(data: _Plain) -> _Plain: ...
@r_function("na.fail", package="stats")
def na_fail(data: Any) -> Any:
    """The data, if nothing is missing. As `na_action=`, a missing value is an error.

    >>> nobs(lm("dist ~ speed", data=dataset("cars"), na_action=na_fail))
    50
    """
    if len(na_omit(data)) < len(data):
        raise PolyformulaError("The data has missing values.")
    return data


@r_function("na.pass", package="stats")
def na_pass(object: Any) -> Any:
    """The data as it is. As `aggregate`'s `na_action=`, it keeps the rows with missing values."""
    return object


def action_name(action: object) -> str:
    """R's name for an `na_action=`, which may be the function or its name."""
    for name, function in ("na.omit", na_omit), ("na.exclude", na_exclude), ("na.fail", na_fail):
        if action is function or (isinstance(action, str) and action.replace("_", ".") == name):
            return name
    raise PolyformulaError(f"`na_action` must be na_omit, na_exclude or na_fail, not {action!r}.")
