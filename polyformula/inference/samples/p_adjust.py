"""P-values adjusted for the number of tests."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.samples.reading import sample_values
from polyformula.values.coercion import as_vector
from polyformula.values.kinds import Floats, names_of, with_names
from polyformula.values.to_python import to_python

AdjustMethod: TypeAlias = Literal[
    "holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"
]
_IN_STATSMODELS = {"hochberg": "simes-hochberg", "BH": "fdr_bh", "fdr": "fdr_bh", "BY": "fdr_by"}


@r_function("p.adjust", package="stats")
def p_adjust(
    p: ArrayLike, method: AdjustMethod = "holm", n: int | None = None
) -> pd.Series | Floats:
    """Adjust p-values for the number of tests, `n`: by default, of those that are not missing."""
    values = sample_values(as_vector(p), "p").copy()
    known = ~np.isnan(values)
    untold = 0 if n is None else n - int(known.sum())
    if not 0 <= untold <= 10**7 or ((values < 0) | (values > 1)).any():
        raise PolyformulaError("`p` must be from 0 to 1, and `n` at least the number of them.")
    every = np.append(values[known], np.ones(untold))
    if method == "holm":  # statsmodels' collects garbage, which takes a tenth of a second
        order = every.argsort()
        every[order] = np.maximum.accumulate(every[order] * np.arange(len(every), 0, -1)).clip(0, 1)
    elif method != "none" and len(every):
        from statsmodels.stats.multitest import multipletests

        every = multipletests(every, method=_IN_STATSMODELS.get(method, method))[1]
    values[known] = every[: known.sum()]
    return to_python(with_names(values, names_of(p)))
