"""`fit.qr` and `fit.effects`: Householder reflections of R's own columns, stored as R stores them.

The solver keeps neither, since each has a value for every row.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from polyformula.solver.rows import Floats
from polyformula.values.kinds import object_index
from polyformula.values.to_python import matrix_frame


def householder(fit: Any, target: Floats) -> tuple[dict[str, Any], pd.Series]:
    pivot, rows = np.argsort(fit.is_aliased, kind="stable"), fit.counted
    work = np.vstack([fit.written_design().matrix().T[pivot], target])[:, rows]
    if fit.solving_weights is not None:
        work *= np.sqrt(fit.solving_weights[rows])
    firsts = np.zeros(len(pivot))  # of each mirror's normal, whose place the triangle takes
    for k in range(min(fit.rank, work.shape[1] - 1)):
        normal, rest = work[k, k:], work[k + 1 :, k:]
        length = math.copysign(np.linalg.norm(normal), normal[0])
        normal /= length
        normal[0] += 1
        rest -= np.outer(rest @ normal / normal[0], normal)
        firsts[k], normal[0] = normal[0], -length
    names = fit.name_index().take(pivot)
    packed = matrix_frame(work[:-1], fit.frame.labels[rows], names)
    tolerance, blanks = fit.factorisation.tolerance, [""] * (work.shape[1] - fit.rank)
    qr = {"qr": packed, "qraux": firsts, "pivot": pivot + 1, "tol": tolerance, "rank": fit.rank}
    return qr, pd.Series(work[-1], object_index([*names[: fit.rank], *blanks]))
