"""`linest`: a spreadsheet's LINEST."""

from typing import Any

import numpy as np

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.linear.fit import lm
from polyformula.values.kinds import Floats


@r_function("linest")
def linest(y: Any, x: Any = None, const: bool = True, stats: bool = False) -> Floats:
    """Least squares as Excel's LINEST gives it: the last column's slope first, the intercept last.

    `x` is a vector, or has a column a predictor (or a row, if only that fits `y`). By default it
    is 1, 2, 3 and so on. With `const=False` the intercept is 0, and sums of squares are about zero.
    With `stats=True` the result is Excel's block of five rows, with NaN for #N/A:

        coefficients
        their standard errors
        R-squared, and the residual standard error
        F, and the residual degrees of freedom
        the regression and the residual sums of squares

    As in Excel, a collinear column gets 0 for its coefficient and its standard error, and gives
    back a degree of freedom. It is always the later column here, where Excel may pick either. A
    missing value is an error.

    >>> cars = dataset("cars")
    >>> linest(cars["dist"], [cars["speed"], cars["speed"] ** 2]).round(4).tolist()
    [0.1, 0.9133, 2.4701]
    """
    response = np.atleast_1d(_numbers(y, "y").squeeze())
    count = len(response)
    columns = np.arange(1.0, count + 1) if x is None else _numbers(x, "x")
    shape, columns = columns.shape, np.atleast_2d(columns)
    columns = columns if len(columns) == count else columns.T
    if response.ndim != 1 or columns.ndim != 2 or len(columns) != count:
        raise PolyformulaError(
            f"`y` must be one column, and `x` must have a row for each of its values. Their shapes "
            f"are {response.shape} and {shape}."
        )
    fit = lm("y ~ x" if const else "y ~ x - 1", env={"y": response, "x": columns})
    ending = [] if const else [0.0]
    coefficients = np.append(fit.solution.coefficients[::-1], ending)
    if not stats:
        return coefficients
    effects = fit.solution.factors.effects[bool(const) :]
    explained, sigma = effects @ effects, np.sqrt(fit.dispersion)
    block = np.full((5, len(coefficients)), np.nan)
    block[0] = coefficients
    block[1, : len(fit.names)] = fit.solution.spreads[::-1] * sigma
    with np.errstate(divide="ignore", invalid="ignore"):
        block[2:, :2] = [
            [explained / (explained + fit.deviance), sigma],
            [explained / len(effects) / fit.dispersion, fit.df_residual],
            [explained, fit.deviance],
        ]
    return block


def _numbers(given: Any, name: str) -> Floats:
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        raise PolyformulaError(f"`{name}` must be numbers, in columns of one length.") from None
    if not (values.size and np.isfinite(values).all()):
        raise PolyformulaError(
            f"`{name}` is empty, or has missing or infinite values. Drop those rows, or use lm()."
        )
    return values
