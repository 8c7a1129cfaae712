"""Curves through points: straight lines, steps and cubic splines."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, as_value, count
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates, paired
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats, numbers
from polyformula.values.to_python import as_scalar


def cubic_spline(x: Floats, y: Floats) -> Callable[[Floats], Floats]:
    """R's spline(), after Forsythe, Malcolm and Moler (1977).

    At each end, the third derivative is that of the cubic through the last four points. SciPy
    lacks that condition, but the spline is linear in the two second derivatives at its ends.
    """
    from scipy.interpolate import CubicSpline

    if len(x) < 5:
        return CubicSpline(x, y)
    ends = [0, 1, 0], [0, 0, 1]
    parts = CubicSpline(x, np.outer(y, [1, 0, 0]), bc_type=[(2, np.array(k)) for k in ends])
    wanted = [CubicSpline(x[k], y[k]).c[0, 0] for k in (slice(4), slice(-4, None))]
    thirds = parts.c[0, [0, -1]]
    bends = np.linalg.solve(thirds[:, 1:], wanted - thirds[:, 0])
    return CubicSpline(x, y, bc_type=[(2, bend) for bend in bends])


def _points(x: object, y: object, ties: Any) -> tuple[Floats, Floats]:
    """Complete and in order, with one value at each place."""
    table = pd.DataFrame(dict(zip("xy", map(numbers, paired(x, y))))).dropna()
    if not (ties is None or callable(ties)) or table["x"].nunique() < 2:
        raise PolyformulaError("Interpolating needs two distinct points, and a function as `ties`.")
    found = table.groupby("x")["y"].agg((lambda tied: ties(tied.to_numpy())) if ties else "mean")
    return found.index.to_numpy(), found.to_numpy(float)


def _function(curve: Callable[[Floats], Floats]) -> Callable[[Any], Any]:
    return lambda x: as_scalar(curve(as_floats(as_value(x, "x"))))


@r_function("approxfun", package="stats")
def approxfun(
    x: Any,
    y: Any = None,
    method: Literal["linear", "constant"] = "linear",
    *,
    rule: Numbers = (1,),
    f: float = 0,
    ties: Any = None,
) -> Callable[[Any], Any]:
    """A function that joins the points by lines or, with "constant", by steps.

    Beyond them it is NA or, with `rule=2`, the nearest value. A step has the share `f` of the
    value to its right. `ties` is a function of the values at one place, by default their mean.
    """
    x, y = _points(x, y, ties)
    ends = np.where(np.resize(rule, 2) == 2, y[[0, -1]], np.nan)

    def curve(at: Floats) -> Floats:
        line, before = np.interp(at, x, y, *ends), x.searchsorted(at).clip(1, len(x) - 1) - 1
        is_step = (method == "constant") & (x[before] < at) & (at < x[before + 1])
        return np.where(is_step, (1 - f) * y[before] + f * y[before + 1], line)

    return _function(curve)


@r_function("splinefun", package="stats")
def splinefun(
    x: Any, y: Any = None, method: Literal["fmm", "natural"] = "fmm", ties: Any = None
) -> Callable[[Any], Any]:
    """The cubic spline through the points, as a function. A natural one goes on straight."""
    from scipy.interpolate import CubicSpline

    x, y = _points(x, y, ties)
    if method == "fmm":
        return _function(cubic_spline(x, y))
    curve = CubicSpline(x, y, bc_type="natural")
    return _function(lambda at: curve(near := at.clip(x[0], x[-1])) + curve(near, 1) * (at - near))


def _sampled(curve: Any, x: object, y: object, xout: Floats | None, n: int) -> Coordinates:
    places = _points(x, y, None)[0]
    xout = np.linspace(places[0], places[-1], count(n, "n", 1)) if xout is None else xout.copy()
    return Coordinates(xout, np.atleast_1d(curve(xout)))


@r_function("approx", package="stats", pairs=False)
def approx(
    x: Any, y: Any = None, xout: Numbers = None, method: str = "linear", n: int = 50, **options: Any
) -> Coordinates:
    """The values of `approxfun` at `xout`, or at `n` evenly spaced places."""
    return _sampled(approxfun(x, y, method, **options), x, y, xout, n)  # type: ignore[arg-type]


@r_function("spline", package="stats", pairs=False)
def spline(
    x: Any, y: Any = None, n: int | None = None, *, xout: Numbers = None, **options: Any
) -> Coordinates:
    """The values of `splinefun` at `xout`, or at `n` places: by default three for each point."""
    return _sampled(splinefun(x, y, **options), x, y, xout, n or 3 * len(paired(x, y)[0]))
