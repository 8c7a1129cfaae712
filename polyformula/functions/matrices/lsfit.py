"""`lsfit`: the oldest spelling of least squares, which lives on in `abline(lsfit(x, y))`."""

from typing import Any

import numpy as np

from polyformula.calls.arguments import ArrayLike, Numbers
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.matrices.algebra import as_numbers
from polyformula.functions.matrices.least_squares import lm_wfit
from polyformula.values.kinds import matrix_of


@r_function("lsfit", package="stats")
def lsfit(x: ArrayLike, y: Numbers, wt: Numbers = None, intercept: bool = True) -> dict[str, Any]:
    """As `lm_fit`, with an intercept and without the rows that have a missing value."""
    values, (_, names) = as_numbers(x)
    count, weights = values.shape[1], np.ones(len(y)) if wt is None else wt
    if not len(values) == len(y) == len(weights):
        raise PolyformulaError("`x`, `y` and `wt` must have as many rows as each other.")
    usual = [f"X{k + 1}" for k in range(count)] if count > 1 else ["X"]
    labels = ["Intercept"] * intercept + list(usual if names is None else names)
    is_whole, residuals = ~np.isnan(values.sum(axis=1) + y + weights), np.full(len(y), np.nan)
    design = np.column_stack([np.ones((len(y), int(intercept))), values])[is_whole]
    fit = lm_wfit(matrix_of(design, labels), y[is_whole], weights[is_whole])
    residuals[is_whole] = fit["residuals"]
    found = {"coefficients": fit["coefficients"].fillna(0), "residuals": residuals}
    return found | ({} if wt is None else {"wt": wt}) | {"intercept": intercept, "qr": fit["qr"]}
