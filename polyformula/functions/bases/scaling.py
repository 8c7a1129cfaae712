"""R's scale(): columns centred and divided by what the data of the fit gave."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, VectorLike, flag
from polyformula.calls.function import Learned, Reach
from polyformula.calls.returning import r_function_returning
from polyformula.errors import PolyformulaError
from polyformula.functions.bases.replaying import basis_frame
from polyformula.functions.statistics.summaries import average
from polyformula.text.undefined import NOT_A_NUMBER
from polyformula.values.coercion import as_floats, has_missing, present
from polyformula.values.kinds import (
    Array,
    Floats,
    Logical,
    Value,
    is_matrix,
    matrix_of,
    names_of,
    numbers,
)


@dataclass(frozen=True, eq=False)
class Scaling:
    center: Floats
    scale: Floats
    steps: tuple[str, ...] = ("center", "scale")  # those that were asked for

    @property
    def attributes(self) -> dict[str, Any]:
        return {f"scaled:{step}": getattr(self, step).tolist() for step in self.steps}

    def __call__(self, x: Value) -> Array:
        columns = _columns(x)
        if len(columns) != len(self.center):
            raise PolyformulaError(
                f"scale() learned {len(self.center)} columns, but was given {len(columns)}."
            )
        scaled = columns - self.center[:, None]
        scaled /= self.scale[:, None]
        scaled[np.isnan(scaled) & ~np.isnan(columns)] = NOT_A_NUMBER
        return matrix_of(scaled.T, *(x.labels[::-1] if is_matrix(x) else (None, names_of(x))))


@r_function_returning[pd.DataFrame](
    "scale", reach=Reach.ROW, spreads_frames=True, pairs=False, present=basis_frame
)
def scale(x: ArrayLike, center: VectorLike = True, scale: VectorLike = True) -> Learned:
    """Each column less its mean, over its standard deviation; or by the numbers given.

    `attrs["scaled:center"]` and `attrs["scaled:scale"]` hold the numbers used.

    >>> scale(data_frame(x=[1, 2, 3]))
         x
    1 -1.0
    2  0.0
    3  1.0
    """
    known = [present(column, has_missing(column)) for column in _columns(x)]
    wanted = {
        step: not isinstance(given, bool | Logical) or flag(given, step)
        for step, given in (("center", center), ("scale", scale))
    }
    if isinstance(center, bool | Logical):
        center = np.array([average(column) if wanted["center"] else 0.0 for column in known])
    centres = _one_a_column(center, "center", len(known))
    if isinstance(scale, bool | Logical):
        scale = np.array(
            [_spread(x - c) if wanted["scale"] else 1.0 for x, c in zip(known, centres)]
        )
    scaling = Scaling(
        centres, _one_a_column(scale, "scale", len(known)), tuple(filter(wanted.get, wanted))
    )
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
