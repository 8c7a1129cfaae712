"""Whether two spellings gave the same value: its type, labels and all."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Labelled, as_object
from polyformula.reports.report import Report
from polyformula.values.coercion import as_vector
from polyformula.values.from_python import frame_as_matrix
from polyformula.values.integers import Integer
from polyformula.values.kinds import VALUE_TYPES, without_names
from polyformula.values.labels import has_automatic_rows, is_marked_matrix, labels_of
from polyformula.values.storage import column_array
from polyformula.values.to_python import to_python

_ROUNDING = 1e-14  # of the largest element
_TRUTHS = (bool, np.bool_)
PLAIN = frozenset([int, Integer, float, str, np.float64, np.int64, type(None)])


def same(a: Any, b: Any, rounds: bool = False) -> bool:
    """Whether no later line could tell them apart."""
    if a is b:
        return True
    if type(a) is not type(b):
        return isinstance(a, _TRUTHS) and isinstance(b, _TRUTHS) and bool(a == b)
    if type(a) in PLAIN and a == b:
        return True
    if isinstance(a, np.ndarray | np.generic | float):
        return _same_cells(np.asarray(a), np.asarray(b), rounds) and same(_extras(a), _extras(b))
    if isinstance(a, pd.Series | pd.DataFrame):
        return _same_labelled(a, b, rounds)
    if isinstance(a, pd.api.extensions.ExtensionArray):
        return _same_coded(a, b)
    if isinstance(a, dict):
        return list(a) == list(b) and all(same(x, b[key]) for key, x in a.items())
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(same, a, b)) and same(_extras(a), _extras(b))
    if isinstance(a, pd.Index):
        return a.names == b.names and labels_of(a) == labels_of(b)
    if isinstance(a, Report):  # a fit holds more than it shows, so no two are taken for the same
        parts = ([x.render(), *map(x.component, x.components())] for x in (a, b))
        return not hasattr(a, "specification") and same(next(parts), next(parts))
    if dataclasses.is_dataclass(a):
        return all(same(getattr(a, x.name), getattr(b, x.name)) for x in dataclasses.fields(a))
    return isinstance(a, str) and a == b


def _same_coded(a: Any, b: Any) -> bool:
    """pandas takes two orders of the same levels for one type."""
    marks = (
        [
            list(getattr(x, "categories", ())),
            getattr(x.dtype, "contrasts", None),
            _extras(x).get("element_names"),
        ]
        for x in (a, b)
    )
    return a.dtype == b.dtype and a.equals(b) and same(next(marks), next(marks))


def _extras(x: Any) -> Any:
    return getattr(x, "__dict__", {})


def _same_cells(a: Any, b: Any, rounds: bool) -> bool:
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        return False
    if a.dtype == object:
        return all(map(same, a.flat, b.flat))
    if a.tobytes() == b.tobytes():  # which tells R's NaN from its NA
        return True
    return bool(rounds and a.dtype == float and abs(a - b).max() <= _ROUNDING * abs(b).max())


def _same_labelled(a: Any, b: Any, rounds: bool) -> bool:
    if is_marked_matrix(b) if isinstance(a, pd.DataFrame) else a.attrs:
        a, b = as_in_r(a), as_in_r(b)  # pandas passes on marks that no longer mean anything
        if not isinstance(a, pd.Series | pd.DataFrame) or type(a) is not type(b):
            return same(a, b, rounds)
    if a.shape != b.shape or not same(a.attrs, b.attrs):
        return False
    if not all(x.names == y.names and (x.equals(y) or same(x, y)) for x, y in zip(a.axes, b.axes)):
        return False
    if isinstance(a, pd.Series):
        return same(a.values, b.values, rounds) and a.dtype == b.dtype
    pairs = ((column_array(a, k), column_array(b, k)) for k in range(a.shape[1]))
    return has_automatic_rows(a) == has_automatic_rows(b) and all(same(*x, rounds) for x in pairs)


def as_in_r(x: Any) -> Any:
    """The one form that Python has for this value of R's. A report is more than its numbers."""
    return x if isinstance(x, Report) else to_python(as_object(x, "x"))


def same_in_r(a: Any, b: Any, rounds: bool = False) -> bool:
    """Whether R could not tell them apart, as with 2 and 2.0. Python's operators might."""
    if isinstance(b, list) and type(a) is list:
        return len(a) == len(b) and all(map(same_in_r, a, b))
    return same(a, b, rounds) or not isinstance(a, list) and same(as_in_r(a), as_in_r(b), rounds)


def elements(x: Any, keeps_shape: bool = False) -> Any:
    """A value without its names, and with any integers as floats."""
    value = as_object(x.value if isinstance(x, Labelled) else x, "x")
    if isinstance(value, pd.DataFrame) and keeps_shape:
        return value.reset_index(drop=True)
    value = frame_as_matrix(value) if isinstance(value, pd.DataFrame) else value
    if isinstance(value, VALUE_TYPES):
        value = without_names(value) if keeps_shape else as_vector(value)
    is_whole = isinstance(value, np.ndarray) and value.dtype.kind == "i"
    return to_python(value.astype(float) if is_whole else value)


def akin(a: Any, b: Any, rounds: bool = False) -> bool:
    """Whether they have the same elements, so that what uses them may give the same value."""
    if type(a) in PLAIN and type(b) in PLAIN:
        return bool(a == b)
    is_frame = isinstance(b, pd.DataFrame) and not is_marked_matrix(b)
    return same(elements(a, is_frame), elements(b, is_frame), rounds)
