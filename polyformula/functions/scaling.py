"""R's scale(): columns centred and divided by what the data of the fit gave."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from polyformula.calls.arguments import flag
from polyformula.calls.function import Learned
from polyformula.errors import PolyformulaError
from polyformula.functions.summaries import average
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats, Logical, Matrix, Value, numbers


@dataclass(frozen=True, eq=False)
class Scaling:
    center: Floats
    scale: Floats

    def __call__(self, x: Value) -> Matrix:
        columns = _columns(x)
        if len(columns) != len(self.center):
            raise PolyformulaError(
                f"scale() learned {len(self.center)} columns, but was given {len(columns)}."
            )
        scaled = columns - self.center[:, None]
        scaled /= self.scale[:, None]
        return Matrix(scaled.T, x.names if isinstance(x, Matrix) else None)


def scale(x: Value, center: Any = True, scale: Any = True) -> Learned:
    present = [column[~np.isnan(column)] for column in _columns(x)]
    if isinstance(center, bool | Logical):
        wanted = flag(center, "center")
        center = np.array([average(column) if wanted else 0.0 for column in present])
    centres = _one_a_column(center, "center", len(present))
    if isinstance(scale, bool | Logical):
        wanted = flag(scale, "scale")
        scale = np.array([_spread(x - c) if wanted else 1.0 for x, c in zip(present, centres)])
    scaling = Scaling(centres, _one_a_column(scale, "scale", len(present)))
    return Learned(scaling(x), (x,), scaling)


def _columns(x: Value) -> Floats:
    return np.atleast_2d(numbers(x).T)


def _spread(centred: Floats) -> float:
    """The root mean square, which is the standard deviation if the centre is the mean."""
    return np.sqrt(np.square(centred).sum() / max(1, len(centred) - 1))


def _one_a_column(given: Value, name: str, columns: int) -> Floats:
    values = as_floats(given)
    if len(values) != columns:
        raise PolyformulaError(
            f"'{name}' must be TRUE, FALSE or a number for each column, of which there are "
            f"{columns}; it has {len(values)} values."
        )
    return values
