"""Normal quantile plots."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import special

from polyformula.calls.arguments import Numbers, Strings, as_value
from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.calls.registry import FunctionLike
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.quantiles import quantile
from polyformula.plots import mpl
from polyformula.plots.canvas import current_axes, panel
from polyformula.plots.marks import draw_points, draw_series, draw_straight, label_points
from polyformula.plots.results import PlottedPoints, addition, chart, invisible
from polyformula.plots.style import read_style
from polyformula.plots.variables import argument_name
from polyformula.values.coercion import as_floats
from polyformula.values.kinds import Floats

Quantile = Callable[[Floats], Floats]
_QUARTILES = np.array([0.25, 0.75])


@chart("qqnorm", package="stats", effects_with={("plot_it", False): Effect.INVISIBLE})
def qqnorm(
    y: object, *, plot_it: bool = True, datax: bool = False, **graphical: object
) -> PlottedPoints:
    """Plot a sample against the quantiles of the normal distribution, and return `.x` and `.y`.

    `datax=True` puts the sample on the x axis. The result has the attributes of the Axes too.

    >>> qqnorm([3, 1, 2], plot_it=False).x.round(3).tolist()
    [0.869, -0.869, 0.0]
    """
    style, sample = read_style(graphical, "qqnorm"), _sample(y)
    order = slice(None, None, -1 if datax else 1)
    across, up = (scores(sample), sample)[order]
    if not plot_it:
        return PlottedPoints(across, up)
    style = style.defaults(
        main="Normal Q-Q Plot", xlab="Theoretical Quantiles", ylab="Sample Quantiles"
    )
    if datax:  # as in R, the labels and limits follow the sample
        style = replace(style, xlab=style.ylab, ylab=style.xlab, xlim=style.ylim, ylim=style.xlim)
    with panel(style) as ax:
        draw_series(ax, across, up, style)
    return PlottedPoints(across, up, _ax=ax)


@addition("qqline", package="stats")
def qqline(
    y: object,
    datax: bool = False,
    distribution: FunctionLike = special.ndtri,
    probs: Numbers = _QUARTILES,
    qtype: int = 7,
    **graphical: object,
) -> "mpl.Line2D":
    """Add to a `qqnorm` plot the line through the quartiles, or through `probs`, and return it.

    >>> errors = residuals(lm("dist ~ speed", data=dataset("cars")))
    >>> ax = qqnorm(errors)
    >>> round(float(qqline(errors, lty=2).get_slope()), 2)
    13.89
    """
    ax, look = current_axes(style := read_style(graphical, "qqline")), style.line()
    if len(probs) != 2 or not 0 < probs.min() < probs.max() < 1:
        raise PolyformulaError("`probs` must be two different numbers between 0 and 1.")
    intercept, slope = quantile_line(_sample(y), distribution, probs, qtype)
    if datax and not slope:
        return invisible(ax.axvline(intercept, **look))
    intercept, slope = (-intercept / slope, 1 / slope) if datax else (intercept, slope)
    return invisible(draw_straight(ax, intercept, slope, **look))


@chart("qqplot", package="stats", pairs=False, effects_with={("plot_it", False): Effect.INVISIBLE})
def qqplot(x: object, y: object, plot_it: bool = True, **graphical: object) -> PlottedPoints:
    """Plot the quantiles of two samples against each other, and return them as `.x` and `.y`."""
    caller, samples = Caller(), [values[~np.isnan(values)] for values in map(_sample, (x, y))]
    count = min(map(len, samples))
    if not count:
        raise PolyformulaError("qqplot() needs a value in each sample that is not missing.")
    across, up = (
        np.interp(np.linspace(0, len(values) - 1, count), range(len(values)), np.sort(values))
        for values in samples
    )
    if not plot_it:
        return PlottedPoints(across, up)
    xlab, ylab = argument_name(caller, x, 0, "x"), argument_name(caller, y, 1, "y")
    with panel(style := read_style(graphical, "qqplot"), xlab=xlab, ylab=ylab) as ax:
        draw_series(ax, across, up, style)
    return PlottedPoints(across, up, _ax=ax)


@chart("halfnorm", package="faraway", pairs=False)
def halfnorm(
    x: object, nlab: int = 2, labs: Strings | None = None, **graphical: object
) -> "mpl.Axes":
    """Plot the sizes of `x` against half-normal quantiles, and label the `nlab` largest."""
    style, sizes = read_style(graphical, "halfnorm"), np.abs(_sample(x))
    rows = sizes.argsort(kind="stable")[: np.count_nonzero(~np.isnan(sizes))]
    across = special.ndtri((len(rows) + np.arange(1, len(rows) + 1)) / (2 * len(rows) + 1))
    far = np.arange(len(rows))[::-1][:nlab]
    names = np.resize(labs or np.arange(1, len(sizes) + 1), len(sizes))[rows[far]]
    with panel(style, xlab="Half-normal quantiles", ylab="Sorted Data") as ax:
        draw_points(ax, across, sizes[rows], style)
        label_points(ax, across[far], sizes[rows[far]], list(map(str, names)))
    return ax


def scores(sample: Floats, theory: Quantile = special.ndtri) -> Floats:
    """The quantile that goes with each value's rank, at R's `ppoints`; NaN for a missing one."""
    count = np.count_nonzero(~np.isnan(sample))
    shift = 3 / 8 if count <= 10 else 1 / 2
    order = sample.argsort(kind="stable")
    result = np.full(len(sample), np.nan)
    result[order[:count]] = theory((np.arange(1, count + 1) - shift) / (count + 1 - 2 * shift))
    return result


def quantile_line(
    sample: Floats, theory: Quantile, shares: Floats = _QUARTILES, kind: int = 7
) -> tuple[float, float]:
    """The intercept and the slope."""
    x, y = np.asarray(theory(shares)), quantile(sample, shares, True, False, kind)
    slope = (y[1] - y[0]) / (x[1] - x[0])
    return y[0] - slope * x[0], slope


def _sample(y: object) -> Floats:
    sample = as_floats(as_value(y, "y")).copy()
    if np.isnan(sample).all():
        raise PolyformulaError("`y` is empty, or all its values are missing.")
    return sample
