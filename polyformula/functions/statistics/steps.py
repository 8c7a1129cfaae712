"""`ecdf`: a sample's distribution function."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from polyformula.calls.arguments import ArrayLike, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.reports.report import Report
from polyformula.reports.source import wrapped
from polyformula.syntax.tree import Call
from polyformula.text.numbers import format_c, model_digits
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats
from polyformula.values.to_python import as_scalar


@dataclass(frozen=True, repr=False, eq=False)
class StepFunction(Report):
    """Call it with some numbers. It is `yleft` at first, and steps to `y` at each `x`."""

    R_CLASS = ("ecdf", "stepfun", "function")

    x: Floats
    y: Floats
    call: Call
    yleft: float = 0.0

    def __call__(self, v: ArrayLike) -> Floats | float:
        at = as_floats(as_value(v, "v"))
        heights = np.append(self.yleft, self.y)[self.x.searchsorted(at, "right")]
        return as_scalar(np.where(np.isnan(at), at, heights))

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"x": self.x, "y": self.y})

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        shown, ends = model_digits(digits, 2), [*self.x[:3], *self.x[3:][-2:]]
        cells = [format_c(x, shown).rjust(shown + 1) for x in ends]
        listed = ", ".join([*cells[:3], *[" ..."] * (len(self.x) > 5), *cells[3:]])
        return f"Empirical CDF \nCall: {wrapped(self.call)}\n x[1:{len(self.x)}] = {listed}\n"


@r_function("ecdf", package="stats")
def ecdf(x: object) -> StepFunction:
    """A function that gives the share of these values at or below a number. NA is left out."""
    values = as_floats(as_value(x, "x"))
    knots, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not len(knots):
        raise PolyformulaError("ecdf() needs a value that is not missing.")
    call = Call("ecdf", (Caller().spell(x, 0, "x", "x"),))
    return StepFunction(knots, counts.cumsum() / counts.sum(), call)
