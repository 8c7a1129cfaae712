"""`fit.qr` and `fit.effects`: Householder reflections of R's own columns, stored as R stores them.

The solver keeps neither, since each has a value for every row.
"""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.functions.matrices.qr import qr, qr_qty
from polyformula.solver.rows import Floats
from polyformula.values.kinds import object_index
from polyformula.values.to_python import matrix_frame


def householder(fit: Any, target: Floats) -> tuple[dict[str, Any], pd.Series]:
    pivot, rows = np.argsort(fit.is_aliased, kind="stable"), fit.counted
    work = np.vstack([fit.written_design().matrix().T[pivot], target])[:, rows]
    if fit.solving_weights is not None:
        work *= np.sqrt(fit.solving_weights[rows])
    names, blanks = fit.name_index().take(pivot), [""] * (work.shape[1] - fit.rank)
    # The solver has settled which columns are aliased, so none may be moved again.
    found = dict(qr(matrix_frame(work[:-1], fit.frame.labels[rows], names), tol=0))
    parts = {"qr": found["qr"], "qraux": found["qraux"], "pivot": pivot + 1}
    parts |= {"tol": fit.factorisation.tolerance, "rank": fit.rank}
    return parts, pd.Series(qr_qty(parts, work[-1]), object_index([*names[: fit.rank], *blanks]))
