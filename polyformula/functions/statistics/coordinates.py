"""Points in the plane, from any of the ways in which R's functions take them."""

from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import as_object, as_value
from polyformula.errors import PolyformulaError
from polyformula.functions.frames.making import matrix_columns
from polyformula.reports.report import ListReport, Report, name_list
from polyformula.values.coercion import as_vector
from polyformula.values.from_python import column_of
from polyformula.values.kinds import Floats, List, Vector, computed, is_matrix
from polyformula.values.labels import checked_labels


@dataclass(repr=False, eq=False)
class Coordinates(ListReport):
    """R's `list(x, y)`."""

    _COMPONENTS = name_list("x y")

    x: Floats
    y: Floats

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "y": self.y})


def paired(x: object, y: object = None) -> tuple[Vector, Vector]:
    """Two vectors; or those that `x` holds; or 1, 2, ... and the vector `x`."""
    if y is None:
        x, y = held_pair(x) or (None, x)
    checked_labels(y, "y", checked_labels(x, "x", None))
    up = as_vector(as_value(y, "y"))
    across = np.arange(1.0, len(up) + 1) if x is None else as_vector(as_value(x, "x"))
    if len(across) != len(up):
        raise PolyformulaError(f"`x` has {len(across)} values, but `y` has {len(up)}.")
    return across, up


def held_pair(given: object) -> tuple[Any, Any] | None:
    """The `x` and `y` of a list or a result, or the first two columns of a frame or a matrix."""
    if isinstance(given, Report) and {"x", "y"} <= set(given.components()):
        return given.component("x"), given.component("y")
    value = computed(as_object(given, "x"))
    if isinstance(value, List) and value.names and {"x", "y"} <= set(value.names):
        return value[value.names.index("x")], value[value.names.index("y")]
    if isinstance(value, pd.DataFrame) and value.shape[1] > 1:
        return column_of(value, 0), column_of(value, 1)
    if is_matrix(value) and value.shape[1] > 1:
        return itemgetter(0, 1)(matrix_columns(value))
    return None


def one_column(given: object, name: str) -> Vector:
    value = computed(as_value(given, name))
    if is_matrix(value) and value.shape[1] > 1:
        raise PolyformulaError(f"`{name}` has {value.shape[1]} columns. Pick one of them.")
    return as_vector(value)
