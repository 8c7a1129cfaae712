"""A matrix as one column of a data frame, as `aggregate` makes for several statistics.

For Python the frame is flat: `y.mean` and `y.sd`, with a `Spread` under "y" in `attrs["matrices"]`.
For R's functions it is folded: `y` is one column, whose cells are the rows of the matrix. They stay
with the frame's rows through whatever pandas does, so `ncol`, `names` and `[` need know nothing.

A matrix of one column, as `scale` gives, is never folded. Taken out, it is a matrix again.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyformula.errors import PolyformulaError
from polyformula.values.kinds import Array, Vector, take
from polyformula.values.labels import unique_names

SPREADS, FOLDED = "matrices", "folded"  # keys of a frame's `attrs`


@dataclass(frozen=True, eq=False)
class Spread:
    """What the flat columns do not say of their matrix."""

    parts: tuple[str, ...]
    names: pd.Index | None
    row_names: pd.Index | None
    attributes: Mapping[str, Any] | None
    rows: pd.Index  # the frame's, when it was given the matrix

    @classmethod
    def of(cls, name: str, matrix: Array, rows: pd.Index, unique: Any = unique_names) -> "Spread":
        own = [end or f"V{k}" for k, end in enumerate(matrix.names or (), 1)]
        ends = unique(own) or range(1, matrix.shape[1] + 1)
        parts = tuple(f"{name}.{end}" for end in ends) if len(ends) > 1 else (name,)
        return cls(parts, matrix.labels[1], matrix.labels[0], matrix.attributes, rows)

    def matrix(self, data: Vector, rows: pd.Index) -> Array:
        """Once pandas has picked rows, the attributes are gone, and the frame's labels stand in."""
        shape = (len(rows), len(self.parts))
        if rows.equals(self.rows):
            return Array(data, shape, (self.row_names, self.names), attributes=self.attributes)
        return Array(data, shape, (None if self.row_names is None else rows, self.names))

    def __deepcopy__(self, memo: object) -> "Spread":
        return self  # pandas copies `attrs` at every step


def spreads_of(frame: pd.DataFrame) -> dict[str, Spread]:
    """The matrices whose columns are all still there."""
    if not (spreads := frame.attrs.get(SPREADS)):
        return {}
    uses = Counter(frame.columns)
    return {name: x for name, x in spreads.items() if all(uses[part] == 1 for part in x.parts)}


@dataclass(frozen=True, slots=True, eq=False)
class MatrixRow:
    matrix: Array
    row: int


def as_rows(matrix: Array) -> NDArray[Any]:
    return np.fromiter((MatrixRow(matrix, k) for k in range(len(matrix))), object, len(matrix))


def from_rows(rows: NDArray[Any], name: str) -> Array:
    matrix = rows[0].matrix
    if any(getattr(each, "matrix", None) is not matrix for each in rows):
        raise PolyformulaError(f"'{name}' mixes the rows of a matrix with other values.")
    places = [each.row for each in rows]
    return matrix if places == list(range(len(matrix))) else take(matrix, places)
