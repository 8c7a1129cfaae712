"""The minimum and the root of a function of one number."""

import math
import sys
from collections.abc import Callable

import numpy as np

from polyformula.calls.arguments import Numbers
from polyformula.calls.function import r_function
from polyformula.calls.registry import FunctionLike
from polyformula.errors import PolyformulaError, RError, warn
from polyformula.functions.numerics.callbacks import one_number, with_arguments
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
    extendInt: str = "no",
    **named: object,
) -> dict[str, float]:
    """Where `f` is 0, to within `tol`, in an interval at whose ends it has opposite signs."""
    function, ends = with_arguments(f, more, named), _ends(interval, lower, upper)
    if extendInt != "no":
        raise PolyformulaError("`extendInt` is not supported. Give an interval around the root.")
    root, steps, precision = zero_of(function, *ends, tol, maxiter)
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
