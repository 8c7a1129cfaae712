"""Plots that compare the means of groups: `interaction_plot` and Tukey's intervals."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.effects import CHART
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.groups.splitting import group_rows
from polyformula.functions.statistics.coordinates import one_column
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.plots.canvas import (
    GivenAxes,
    add_legend,
    drawn,
    finish,
    make_room_for_legend,
    name_ticks,
    panels,
)
from polyformula.plots.marks import draw_segments, draw_series, series_key
from polyformula.plots.results import invisible
from polyformula.plots.style import GREY, Label, Style, places, read_style
from polyformula.plots.variables import argument_name
from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Factor, numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_TRACES = 50


@r_function("interaction.plot", package="stats", effects=CHART)
def interaction_plot(
    x_factor: Any,
    trace_factor: Any,
    response: Any,
    fun: Callable[..., Any] = np.mean,
    type: Literal["l", "p", "b", "o", "c"] = "l",
    legend: bool = True,
    trace_label: Label | None = None,
    *,
    ax: "Axes | None" = None,
    **graphical: Any,
) -> "Axes":
    """Plot the mean response in each cell, a line for each level of `trace_factor`.

    `fun` takes the place of the mean. An empty cell, or a missing response, leaves a gap. The lines
    (up to 50) take the values of `col`, `lty`, `lwd` and `pch` in turn, and `type="b"` marks the
    points. The levels of `x_factor` are always evenly spaced. Returns the Axes.

    >>> teeth = dataset("ToothGrowth")
    >>> ax = interaction_plot(teeth["dose"], teeth["supp"], teeth["len"])
    >>> ax.lines[0].get_ydata().round(2).tolist()
    [13.23, 22.7, 26.06]
    """
    look = read_style(graphical, "interaction.plot")
    caller = Caller()
    given = {"x_factor": x_factor, "trace_factor": trace_factor, "response": response}
    xlab, title, ylab = (argument_name(caller, v, k, n) for k, (n, v) in enumerate(given.items()))
    first, second, y = (one_column(value, name) for name, value in given.items())
    if isinstance(y, Factor) or not len(first) == len(second) == len(y) > 0 or not callable(fun):
        raise PolyformulaError(
            "interaction_plot() needs two factors and a numeric response, as vectors of one "
            "length, and a function as `fun`."
        )
    across, traces = as_factor(first), as_factor(second)
    width, count = len(across.levels), len(traces.levels)
    if count > _MOST_TRACES:
        raise PolyformulaError(f"{title} has {count:,} levels, and the limit is {_MOST_TRACES}.")
    cells, x = group_rows([across, traces], len(y)), np.arange(1.0, width + 1)
    means = [_summary(fun(numbers(y)[rows])) if len(rows) else np.nan for rows in cells]
    heights = np.reshape(means, (count, width))
    measure = getattr(fun, "__name__", "").strip("<>").replace("lambda", "") or "summary"
    look = look.defaults(type=type, lty=range(count, 0, -1), pch=list("1234567890"))
    with panels(1, ax, look) as (ax,):
        entries = []
        for k, level in enumerate(traces.levels):
            own = look.series(k)
            draw_series(ax, x, heights[k], own)
            lty, pch = None if own.type == "p" else own.lty, own.pch if own.type in "pbo" else None
            entries.append((series_key(replace(own, lty=lty, pch=pch)), level))
        name_ticks(ax, across.levels)
        finish(ax, look.defaults(xlab=xlab, ylab=f"{measure} of {ylab}"))
        if legend:
            add_legend(ax, entries, title if trace_label is None else trace_label)
            if look.ylim is None:
                make_room_for_legend(ax, np.tile(x, count), heights.ravel())
    return invisible(ax)


def _summary(result: object) -> float:
    if len(values := places(result, "fun")) != 1:
        raise PolyformulaError("`fun` must give one number for each cell.")
    return values[0]


def plot_differences(
    comparisons: TukeyComparisons, *, ax: GivenAxes = None, **graphical: Any
) -> "Axes | Figure":
    """A panel for each term, with its first difference at the top."""
    style = read_style(graphical, "plot")
    main = f"{100 * comparisons.conf_level:g}% family-wise confidence level"
    with panels(len(comparisons), ax, style) as axes:
        for each, (term, table) in zip(axes, comparisons.items()):
            y = np.arange(len(table), 0, -1)
            low, middle, high = table[["lwr", "diff", "upr"]].to_numpy().T
            draw_segments(each, (low, y, high, y), style)
            for x in low, middle, high:
                draw_segments(each, (x, y - 0.1, x, y + 0.1), style)
            each.axvline(0, zorder=0, **Style(col=GREY, lty=2).line())
            name_ticks(each, list(table.index), y, "y")
            each.set_ylim(0.5, len(table) + 0.5)
            finish(each, style.defaults(main=main, xlab=f"Differences in mean levels of {term}"))
    return drawn(axes)
