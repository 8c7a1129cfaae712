"""Least squares as it is first met: a textbook's normal equations, and a spreadsheet's LINEST."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.arguments import Values, number_array
from polyformula.models.linear.fit import lm
from polyformula.models.protocols.factorised import LinearFit
from polyformula.reports.report import Report
from polyformula.solver.rows import cross_products
from polyformula.values.kinds import Floats
from polyformula.values.labels import checked_labels
from polyformula.values.printing import printed
from polyformula.values.to_python import matrix_frame


@dataclass(frozen=True, repr=False, eq=False)
class NormalEquations(Report):
    """What `normal_equations` returns."""

    _COMPONENTS = ("xtx", "xty")

    xtx: pd.DataFrame
    xty: pd.Series
    is_weighted: bool

    def to_frame(self) -> pd.DataFrame:
        return pd.concat([self.xtx, self.xty], axis=1)

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        left, right = "X'" + "W" * self.is_weighted + "X", self.xty.name
        return (
            f"\nNormal equations: {left} b = {right}\n\n{left}:\n{printed(self.xtx, digits)}\n"
            f"{right}:\n{printed(self.xty, digits)}\n"
        )


@r_function("normal_equations", package="polyformula")
def normal_equations(fit: LinearFit) -> NormalEquations:
    """The equations X'X b = X'y that the coefficients solve, as `.xtx` and `.xty`.

    With weights they are X'WX and X'Wy, and y is less any offset. They are for teaching: solving
    them loses twice the digits that `lm` does.

    Examples
    --------
    >>> found = normal_equations(lm("dist ~ speed", data=dataset("cars")))
    >>> rprint(found.to_frame())
                (Intercept) speed   X'y
    (Intercept)          50   770  2149
    speed               770 13228 38482
    """
    if not fit.names:
        raise PolyformulaError("The model has no coefficients, so it has no normal equations.")
    weights = fit.frame.weights
    gram, moments = cross_products(fit.written_design(), fit.target, weights)
    return NormalEquations(
        matrix_frame(gram, fit.name_index(), fit.name_index()),
        pd.Series(moments, fit.name_index(), name="X'y" if weights is None else "X'Wy"),
        weights is not None,
    )


@r_function("linest", package="polyformula")
def linest(y: Values, x: Values | None = None, const: bool = True, stats: bool = False) -> Floats:
    """Least squares as Excel's LINEST gives it: the last column's slope first, the intercept last.

    Of collinear columns, the later gets 0 for its coefficient and its standard error.

    Parameters
    ----------
    y, x
        `x` has a column a predictor, or a row if only that fits `y`. By default it is 1, 2, 3...
    const
        If false, the intercept is 0, and sums of squares are about zero.
    stats
        Gives Excel's five rows, with NaN for #N/A: coefficients; their standard errors; R-squared
        and sigma; F and the residual degrees of freedom; the two sums of squares.

    Examples
    --------
    >>> cars = dataset("cars")
    >>> linest(cars["dist"], [cars["speed"], cars["speed"] ** 2]).round(4).tolist()
    [0.1, 0.9133, 2.4701]
    """
    labels = checked_labels(y, "y", None)
    for column in x if isinstance(x, list | tuple) else ():
        labels = checked_labels(column, "x", labels)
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
    coefficients = np.append(fit.estimates[::-1], ending)
    if not stats:
        return coefficients
    explained, sigma = np.float64(fit.explained), np.sqrt(fit.dispersion)
    block = np.full((5, len(coefficients)), np.nan)
    block[0] = coefficients
    block[1, : len(fit.names)] = fit.unscaled_errors[::-1] * sigma
    block[2, :2] = explained / (explained + fit.deviance), sigma
    block[3, :2] = explained / (fit.rank - const) / fit.dispersion, fit.df_residual
    block[4, :2] = explained, fit.deviance
    return block


def _numbers(given: object, name: str) -> Floats:
    values = number_array(given, name)
    if not (values.size and np.isfinite(values).all()):
        raise PolyformulaError(
            f"`{name}` is empty, or has missing or infinite values. Drop those rows, or use lm()."
        )
    return values
