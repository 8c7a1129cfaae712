"""Points in the plane, from any of the ways in which R's functions take them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import PolyformulaError
from polyformula.reports.report import Report
from polyformula.values.coercion import as_vector
from polyformula.values.from_python import value_of
from polyformula.values.kinds import Array, Floats, Value, computed, numbers
from polyformula.values.labels import checked_labels
from polyformula.values.printing import printed


@dataclass(repr=False, eq=False)
class Coordinates(Report):
    """R's `list(x, y)`."""

    _COMPONENTS = ("x", "y")

    x: Floats
    y: Floats

    def __getitem__(self, name: str) -> Floats:
        return {"x": self.x, "y": self.y}[name]

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        return printed({"x": self.x, "y": self.y}, digits)

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "y": self.y})


def paired(x: Any, y: Any = None) -> tuple[Value, Value]:
    """Two vectors; or the two columns of `x`; or 1, 2, ... and the vector `x`."""
    if y is None:
        if isinstance(x, Coordinates) or (isinstance(x, Mapping) and {"x", "y"} <= x.keys()):
            x, y = x["x"], x["y"]
        elif isinstance(x, pd.DataFrame) and x.shape[1] == 2:
            x, y = x.iloc[:, 0], x.iloc[:, 1]
        elif isinstance(x, np.ndarray) and x.shape[1:] == (2,):
            x, y = x.T
        else:
            values = one_column(x, "x")
            return np.arange(1.0, len(values) + 1), values
    checked_labels(y, "y", checked_labels(x, "x", None))
    across, up = one_column(x, "x"), one_column(y, "y")
    if len(across) != len(up):
        raise PolyformulaError(f"`x` has {len(across)} values, but `y` has {len(up)}.")
    return across, up


def one_column(given: Any, name: str) -> Value:
    if np.ndim(given) == 2 and np.shape(given)[1] > 1:
        raise PolyformulaError(f"`{name}` has {np.shape(given)[1]} columns. Pick one of them.")
    value = computed(value_of(given, name))
    if isinstance(value, Array) and value.shape[1] > 1:
        return one_column(numbers(value), name)
    return as_vector(value)
