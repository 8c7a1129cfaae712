"""Normal quantile plots."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import Coordinates, one_column
from polyformula.functions.statistics.quantiles import quantiles
from polyformula.plots.canvas import current_axes, finish, panels
from polyformula.plots.marks import draw_points, draw_straight
from polyformula.plots.style import FRAME, LINE, POINT, RED, read_style
from polyformula.values.kinds import Floats, numbers

Quantile = Callable[[Floats], Floats]


@r_function("qqnorm")
def qqnorm(
    y: Any, *, plot_it: bool = True, datax: bool = False, ax: Any = None, **style: Any
) -> Any:
    """Plot a sample against the quantiles of the normal distribution, and return the Axes.

    `datax=True` puts the sample on the x axis. `plot_it=False` returns the points instead, as `.x`
    and `.y`. Titles, limits, `col`, `pch` and `cex` are as in `plot`.

    >>> qqnorm([3, 1, 2], plot_it=False).x.round(3).tolist()
    [0.869, -0.869, 0.0]
    """
    look, sample = read_style(style, "qqnorm", FRAME, POINT), _sample(y)
    order = slice(None, None, -1 if datax else 1)
    across, up = (scores(sample), sample)[order]
    if not plot_it:
        return Coordinates(across, up)
    xlab, ylab = ["Theoretical Quantiles", "Sample Quantiles"][order]
    with panels(1, ax, look) as (ax,):
        draw_points(ax, across, up, look)
        finish(ax, look.defaults(main="Normal Q-Q Plot", xlab=xlab, ylab=ylab))
    return ax


@r_function("qqline")
def qqline(
    y: Any, datax: bool = False, *, probs: Any = (0.25, 0.75), ax: Any = None, **style: Any
) -> Any:
    """Add to a `qqnorm` plot the line through the quartiles, or through `probs`, and return it.

    >>> errors = residuals(lm("dist ~ speed", data=dataset("cars")))
    >>> ax = qqnorm(errors)
    >>> round(float(qqline(errors, lty=2).get_slope()), 2)
    13.89
    """
    look = read_style(style, "qqline", LINE).defaults(col=RED)
    shares = numbers(one_column(probs, "probs"))
    if len(shares) != 2 or not 0 < shares.min() < shares.max() < 1:
        raise PolyformulaError("`probs` must be two different numbers between 0 and 1.")
    intercept, slope = quantile_line(_sample(y), special.ndtri, shares)
    ax = current_axes(ax, "qqline")
    if not datax:
        return draw_straight(ax, intercept, slope, **look.line())
    if not slope:
        return ax.axvline(intercept, **look.line())
    return draw_straight(ax, -intercept / slope, 1 / slope, **look.line())


def scores(sample: Floats, quantile: Quantile = special.ndtri) -> Floats:
    """The quantile that goes with each value's rank, at R's `ppoints`; NaN for a missing one."""
    count = np.count_nonzero(~np.isnan(sample))
    shift = 3 / 8 if count <= 10 else 1 / 2
    order = sample.argsort(kind="stable")
    result = np.full(len(sample), np.nan)
    result[order[:count]] = quantile((np.arange(1, count + 1) - shift) / (count + 1 - 2 * shift))
    return result


def quantile_line(sample: Floats, quantile: Quantile, shares: Floats) -> tuple[float, float]:
    """The intercept and the slope."""
    x, y = quantile(shares), quantiles(sample[~np.isnan(sample)], shares)
    slope = (y[1] - y[0]) / (x[1] - x[0])
    return y[0] - slope * x[0], slope


def _sample(y: Any) -> Floats:
    sample = numbers(one_column(y, "y"))
    if np.isnan(sample).all():
        raise PolyformulaError("`y` is empty, or all its values are missing.")
    return sample
