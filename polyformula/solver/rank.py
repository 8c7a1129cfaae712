"""R's rank rule: left to right, a column is aliased when too little of it is new.

Pivoted QR would order the columns by norm, and so blame other columns than R does.
"""

from operator import gt
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from polyformula.solver.rows import Floats, Integers

_PANEL = 64


class Selection(NamedTuple):
    kept: Integers
    columns: Floats  # all columns, in the orthonormal basis of the kept ones
    effects: Floats  # the response in that basis
    inverse: Floats  # of the triangle columns[:, kept]
    unexplained: float  # the sum of squares of what the kept columns leave of the response


def select_columns(
    columns: Floats, response: Floats, floors: Floats, noise: Floats | None, is_triangular: bool
) -> Selection:
    """Keep each column whose part outside the kept ones before it is longer than its floor.

    That part must also exceed the rounding `noise` of the columns that it was computed from.
    """
    width = len(floors)
    while True:
        if (
            is_triangular
            and sum(map(gt, map(abs, columns.diagonal().tolist()), floors.tolist())) == width
        ):
            found = Selection(np.arange(width), columns, response, _inverse(columns), 0.0)
        else:
            found = _sweep(columns, response, floors)
        if noise is None or not len(found.kept):
            return found
        noise_share = noise[found.kept].dot(np.abs(found.inverse))
        if noise_share[noise_share.argmax()] <= 1:
            return found
        floors = np.maximum(floors, noise)
        floors[found.kept[(noise_share > 1).argmax()]] = np.inf


def _sweep(columns: Floats, response: Floats, floors: Floats) -> Selection:
    """Reflect a panel of columns at a time, as far as the first aliased one."""
    work = np.asfortranarray(np.column_stack([columns, response]))
    pending = np.arange(columns.shape[1])
    kept: list[int] = []
    while len(kept) < len(work):
        rest = work[len(kept) :]
        pending = pending[np.hypot.reduce(rest[:, pending]) > floors[pending]]
        if not len(pending):
            break
        panel = pending[: min(_PANEL, len(rest))]
        packed, scales, _, _ = lapack.dgeqrf(rest[:, panel])
        aliased = np.abs(packed.diagonal()[1:]) <= floors[panel[1:]]
        count = 1 + int(aliased.argmax()) if aliased.any() else len(panel)
        rest[:] = lapack.dormqr(
            "L", "T", packed[:, :count], scales[:count], rest, _PANEL * work.shape[1]
        )[0]
        rest[:, panel[:count]] = np.triu(packed[:, :count])
        kept.extend(panel[:count])
        pending = pending[count:]
    rank, left_over = len(kept), work[len(kept) :, -1]
    return Selection(
        np.array(kept, dtype=np.intp),
        work[:rank, :-1],
        work[:rank, -1],
        _inverse(work[:rank, kept]),
        float(left_over @ left_over),
    )


def _inverse(triangle: Floats) -> Floats:
    return lapack.dtrtri(triangle)[0] if triangle.size else triangle
