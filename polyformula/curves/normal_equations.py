"""`normal_equations`: least squares as a textbook sets it out."""

from dataclasses import dataclass

import pandas as pd

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.models.protocols.factorised import LinearFit
from polyformula.reports.report import Report
from polyformula.solver.rows import cross_products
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
