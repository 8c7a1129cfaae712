"""The minimum, the root and the integral of a function of one number."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers
from polyformula.calls.function import r_function
from polyformula.calls.registry import FunctionLike
from polyformula.errors import PolyformulaError, RError, warn
from polyformula.functions.numerics.callbacks import one_number, with_arguments
from polyformula.reports.report import ListReport, name_list
from polyformula.text.numbers import format_number
from polyformula.text.undefined import INTEGER_NA
from polyformula.values.kinds import Floats

EPSILON = sys.float_info.epsilon
TOLERANCE = EPSILON**0.25


def _ends(interval: Floats | None, lower: float | None, upper: float | None) -> tuple[float, float]:
    low, high = (math.nan,) * 2 if interval is None else (interval.min(), interval.max())
    low, high = float(low if lower is None else lower), float(high if upper is None else upper)
    if not -math.inf < low < high < math.inf:
        raise PolyformulaError("Give a finite `interval`, or `lower` and a greater `upper`.")
    return low, high


def _finite(function: Callable[[float], object]) -> Callable[[float], float]:
    def value(x: float) -> float:
        if math.isfinite(found := one_number(function(np.float64(x)), "f")):
            return found
        warn("The function is missing or infinite at some points, which count as very large.")
        return -sys.float_info.max if found < 0 else sys.float_info.max

    return value


@r_function("optimize", "optimise", package="stats", pairs=False)
def optimize(
    f: FunctionLike,
    interval: Numbers | None = None,
    *more: object,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tol: float = TOLERANCE,
    **named: object,
) -> dict[str, float]:
    """Where in an interval `f` is least, to within `tol`, by Brent's search. It may be local."""
    from scipy.optimize import fminbound

    function = with_arguments(f, more, named)
    value = _finite(lambda x: (-1 if maximum else 1) * one_number(function(x), "f"))
    best = np.float64(fminbound(value, *_ends(interval, lower, upper), xtol=tol, maxfun=10**4))
    return {"maximum" if maximum else "minimum": best, "objective": function(best)}


@r_function("uniroot", package="stats", pairs=False)
def uniroot(
    f: FunctionLike,
    interval: Numbers | None = None,
    *more: object,
    lower: float | None = None,
    upper: float | None = None,
    tol: float = TOLERANCE,
    maxiter: int = 1000,
    **named: object,
) -> dict[str, Any]:
    """Where `f` is 0, to within `tol`, in an interval at whose ends it has opposite signs."""
    for name in named.keys() & {"extendInt", "trace", "check_conv"}:
        raise PolyformulaError(f"uniroot() has no `{name}`.")
    function = with_arguments(f, more, named)
    root, steps, precision = zero_of(function, *_ends(interval, lower, upper), tol, maxiter)
    found = {"root": root, "f.root": function(root), "iter": np.int64(steps)}
    return found | {"init.it": INTEGER_NA, "estim.prec": precision}


def zero_of(
    function: Callable[[float], object],
    a: float,
    b: float,
    tol: float = TOLERANCE,
    most: int = 1000,
) -> tuple[float, int, float]:
    """A root, the steps taken and the width of the last bracket, by Brent's zeroin (1973).

    The search stops early, so only the same steps give R's digits. SciPy's brentq takes others.
    """
    fa, fb = (one_number(function(np.float64(x)), "f") for x in (a, b))
    if not fa * fb <= 0 and 0 not in (fa, fb):
        raise RError(
            f"The function is {fa:g} and {fb:g} at the ends. They must have opposite signs.",
            in_r="f() values at end points not of opposite sign" if fa * fb > 0 else None,
        )
    fa, fb = np.clip([fa, fb], -sys.float_info.max, sys.float_info.max)
    if not (fa and fb):
        return b if fa else a, 0, 0.0
    c, fc, value = a, fa, _finite(function)  # b is the best so far, and c lies beyond the root
    for steps in range(most + 1):
        last = b - a
        if abs(fc) < abs(fb):
            (a, fa), (b, fb), (c, fc) = (b, fb), (c, fc), (b, fb)
        least, step = 2 * EPSILON * abs(b) + tol / 2, (c - b) / 2
        if abs(step) <= least or not fb:
            return np.float64(b), steps, abs(c - b)
        if abs(last) >= least and abs(fa) > abs(fb):
            s, q, r = fb / fa, fa / fc, fb / fc
            if a == c:
                leap = (c - b) * s / (s - 1)
            else:  # by the inverse parabola
                leap = s * ((b - a) * (r - 1) - (c - b) * q * (q - r)) / (q - 1) / (r - 1) / (s - 1)
            if 0 <= leap * np.sign(step) < min(1.5 * abs(step) - least / 2, abs(last) / 2):
                step = leap
        a, fa = b, fb
        b += step if abs(step) >= least else math.copysign(least, c - b)
        if np.sign(fb := np.float64(value(b))) == np.sign(fc):
            c, fc = a, fa
    raise PolyformulaError(f"No root was found in {most} steps. Raise `maxiter`.")


@r_function("integrate", package="stats", pairs=False)
def integrate(
    f: FunctionLike,
    lower: float,
    upper: float,
    *more: object,
    subdivisions: int = 100,
    rel_tol: float = TOLERANCE,
    abs_tol: float | None = None,
    **named: object,
) -> "Integral":
    """The integral of `f`, which takes a vector, by QUADPACK. The limits may be infinite."""
    from scipy.integrate import quad

    function = with_arguments(f, more, named)

    def height(x: float) -> float:
        if math.isfinite(found := one_number(function(np.array([x])), "f")):
            return found
        raise RError(f"The function is not finite at {x:g}.", in_r="non-finite function value")

    limits = {"epsabs": rel_tol if abs_tol is None else abs_tol, "epsrel": rel_tol}
    value, error, work, *trouble = quad(height, lower, upper, (), 1, limit=subdivisions, **limits)
    if trouble:
        raise RError(f"integrate() failed. {' '.join(trouble[0].split('.')[0].split())}.")
    return Integral(value, error, work["last"])


@dataclass(frozen=True, repr=False, eq=False)
class Integral(ListReport):
    R_CLASS = ("integrate",)
    _COMPONENTS = name_list("value abs_error subdivisions message")

    value: float
    abs_error: float
    subdivisions: int
    message: str = "OK"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([self.as_value()])

    def render(self, digits: int | None = None, signif_stars: bool | None = None) -> str:
        error = format_number(self.abs_error, 2)
        return f"{format_number(self.value, digits)} with absolute error < {error}\n"
