"""The graph of a function, or of a density estimate."""

from typing import Any

import numpy as np

from polyformula.calls.arguments import as_value, count
from polyformula.calls.caller import Caller
from polyformula.design.evaluation.evaluate import Evaluator
from polyformula.design.evaluation.scope import Scope
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.density import Density
from polyformula.functions.statistics.steps import StepFunction
from polyformula.plots import mpl
from polyformula.plots.canvas import current_axes, panel
from polyformula.plots.devices import current_device
from polyformula.plots.marks import draw_segments, draw_series
from polyformula.plots.results import PlottedPoints, chart
from polyformula.plots.style import read_style
from polyformula.plots.variables import argument_name
from polyformula.syntax.deparse import deparse
from polyformula.syntax.parser import parse
from polyformula.values.coercion import as_floats
from polyformula.values.columns import required_columns
from polyformula.values.limits import check_size


@chart("curve")
def curve(
    expr: object,
    from_: float | None = None,
    to: float | None = None,
    n: int = 101,
    add: bool = False,
    type: object = "l",
    xname: str = "x",
    **graphical: object,
) -> PlottedPoints:
    """Draw a function of an array, or R source in `x`, and return the points as `.x` and `.y`.

    It runs between `from_` and `to`: by default 0 and 1, or with `add` across the current plot.

    >>> r.curve(lambda x: x**2, 0, 2, n=3).y.tolist()
    [0.0, 1.0, 4.0]
    """
    caller = Caller()
    name = expr if isinstance(expr, str) else function_name(caller, expr, "expr")
    name += f"({xname})" * (callable(expr) and getattr(expr, "__name__", "") != "<lambda>")

    def evaluated(x: object) -> Any:
        scope = Scope(required_columns({xname: x}, xname), caller)
        return Evaluator(scope).vector(parse(expr)).value

    function = evaluated if isinstance(expr, str) else expr
    arguments = {"xlab": xname, "ylab": name, "type": type} | graphical
    return plot_function(function, from_, to, n=n, add=add, **arguments)


def function_name(caller: Caller, function: object, keyword: str) -> str:
    """Its name, or a lambda's body."""
    written = argument_name(caller, function, 0, keyword)
    return written.partition(":")[2].strip() if written.startswith("lambda ") else written


def plot_function(
    x: object,
    from_: float | None = None,
    to: float | None = None,
    *,
    n: int = 101,
    add: bool = False,
    **graphical: object,
) -> PlottedPoints:
    if not callable(x):
        raise PolyformulaError("curve() needs a function, such as lambda x: x**2.")
    check_size(count(n, "n", 1), "curve()", 10**7, "points")
    style = read_style(graphical, "curve").defaults(type="l", xlab="x")
    ends, is_log = style.xlim or (0, 1), "x" in (style.log or "")
    if add := add and (style.ax or current_device().current_axes()) is not None:
        axis = current_axes(style).xaxis
        scale, is_log = axis.get_transform(), axis.get_scale() == "log"
        low, high = scale.transform(axis.get_view_interval())
        unpadded = [low, high] + np.array([1, -1]) * (high - low) / 27
        ends = style.xlim or scale.inverted().transform(unpadded)
    ends = ends[0] if from_ is None else from_, ends[1] if to is None else to
    if not np.isfinite(ends).all() or (is_log and min(ends) <= 0):
        raise PolyformulaError("`from` and `to` must be finite, and above 0 on a log axis.")
    across = np.geomspace(*ends, n) if is_log else np.linspace(*ends, n)
    up = as_floats(as_value(x(across.copy()), "The function's result")).copy()
    if len(up) != n:
        raise PolyformulaError(f"The function gave {len(up)} value(s) for {n} values of x.")
    with panel(style, add) as ax:
        draw_series(ax, across, up, style)
    return PlottedPoints(across, up, _ax=ax)


def plot_steps(
    x: StepFunction,
    *,
    verticals: bool = False,
    do_points: bool | None = None,
    add: bool = False,
    **graphical: object,
) -> "mpl.Axes":
    style = read_style(graphical)
    style = style.defaults(main=deparse(x.call), xlab="x", ylab="Fn(x)", pch=19, ylim=(0, 1))
    margin = 0.08 * np.ptp(x.x) or 1
    edges, heights = np.r_[x.x[0] - margin, x.x, x.x[-1] + margin], np.append(x.yleft, x.y)
    with panel(style, add) as ax:
        draw_segments(ax, (edges[:-1], heights, edges[1:], heights), style)
        if verticals:
            draw_segments(ax, (x.x, heights[:-1], x.x, x.y), style)
        if len(x.x) < 1000 if do_points is None else do_points:
            draw_series(ax, x.x, x.y, style)
    return ax


def plot_density(x: Density, **graphical: object) -> "mpl.Axes":
    below = f"N = {x.n}   Bandwidth = {x.bw:.4g}"
    main = x.call.replace("density.default", "density", 1)
    style = read_style(graphical).defaults(type="l", main=main, xlab=below, ylab="Density")
    with panel(style) as ax:
        draw_series(ax, x.x, x.y, style)
        ax.axhline(0, color="0.75", linewidth=0.5, zorder=1)
    return ax
