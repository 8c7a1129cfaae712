"""Interaction plots: a line for each level of a factor, through its means or its marginal means."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError
from polyformula.functions.groups.splitting import group_rows
from polyformula.functions.statistics.coordinates import one_column
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.verbs import emmeans
from polyformula.models.protocols.model import Model
from polyformula.models.specification import parse_formula
from polyformula.plots import mpl
from polyformula.plots.canvas import (
    Drawn,
    add_legend,
    drawn,
    finish,
    make_room_for_legend,
    name_ticks,
    panels,
    share_scales,
)
from polyformula.plots.charts.intervals import row_names, rows_by_panel
from polyformula.plots.marks import draw_segments, draw_series, series_key
from polyformula.plots.results import PICTURE, chart, invisible
from polyformula.plots.style import SERIES, Label, Style, places, read_style
from polyformula.plots.variables import argument_name
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import variable_names
from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Factor, Floats, numbers

_MOST_TRACES = 50


@chart("interaction.plot", package="stats")
def interaction_plot(
    x_factor: object,
    trace_factor: object,
    response: object,
    fun: Callable[..., Any] = np.mean,
    type: Literal["l", "p", "b", "o", "c"] = "l",
    legend: bool = True,
    trace_label: Label | None = None,
    **graphical: object,
) -> "mpl.Axes":
    """Plot the mean response in each cell, a line for each level of `trace_factor`.

    `fun` takes the place of the mean. An empty cell, or a missing response, leaves a gap. The lines
    (up to 50) take the values of `col`, `lty`, `lwd` and `pch` in turn, and `type="b"` marks the
    points. The levels of `x_factor` are always evenly spaced. Returns the Axes.

    >>> teeth = dataset("ToothGrowth")
    >>> ax = interaction_plot(teeth["dose"], teeth["supp"], teeth["len"])
    >>> ax.lines[0].get_ydata().round(2).tolist()
    [13.23, 22.7, 26.06]
    """
    style = read_style(graphical, "interaction.plot")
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
    style = style.defaults(type=type, lty=range(count, 0, -1), pch=list("1234567890"))
    with panels(1, style) as (ax,):
        entries = [
            (_draw_trace(ax, x, heights[k], style.series(k)), level)
            for k, level in enumerate(traces.levels)
        ]
        name_ticks(ax, across.levels)
        finish(ax, style, xlab=xlab, ylab=f"{measure} of {ylab}")
        if legend:
            add_legend(ax, entries, title if trace_label is None else trace_label)
            if style.ylim is None:
                make_room_for_legend(ax, np.tile(x, count), heights.ravel())
    return invisible(ax)


def _draw_trace(ax: "mpl.Axes", x: Floats, y: Floats, style: Style) -> "mpl.Line2D":
    """Returns its key."""
    draw_series(ax, x, y, style)
    lty, pch = None if style.type == "p" else style.lty, style.pch if style.type in "pbo" else None
    return series_key(replace(style, lty=lty, pch=pch))


def _summary(result: object) -> float:
    if len(values := places(result, "fun")) != 1:
        raise PolyformulaError("`fun` must give one number for each cell.")
    return values[0]


@chart("emmip", pairs=False, package="emmeans", effects=Effect.STARTS_PLOT)
def emmip(
    object: Model | MarginalMeans,
    formula: str,
    *,
    CIs: bool = False,
    xlab: Label | None = None,
    ylab: Label | None = None,
    ax: "mpl.Axes | None" = None,
    **options: Any,
) -> Drawn:
    """An interaction plot of marginal means, by a formula: "lines ~ across | panels".

    `CIs` adds intervals, and the `options` are those of `emmeans`.

    >>> fit = lm("breaks ~ wool * tension", data=dataset("warpbreaks"))
    >>> emmip(fit, "wool ~ tension").lines[0].get_ydata().round(1).tolist()
    [44.6, 24.0, 24.6]
    """
    *left, right = parse_formula(formula).arguments
    traces = [name for side in left for name in variable_names(side)]
    specs = f"~ {' + '.join(map(deparse, [*left, right]))}"
    table = emmeans(object, specs, **options).summary(infer=(True, False))
    across = [x for x in table.labels if x not in table.by and x not in traces] or traces
    (name, middle), *_, (_, low), (_, high) = table.columns.items()
    lines, steps = table.grid.groups(traces), table.grid.groups(across)
    if lines.max() >= len(SERIES):
        raise PolyformulaError(f"emmip() draws up to {len(SERIES)} lines. Put a factor after '|'.")
    is_numeric = len(across) == 1 and isinstance(table.labels[across[0]], np.ndarray)
    x = numbers(table.labels[across[0]]) if is_numeric else steps + 1.0
    x = x + CIs * (lines - lines.max() / 2) * np.ptp(x) / 50  # so that intervals do not overlap
    with panels(len(groups := rows_by_panel(table)), Style(ax=ax)) as axes:
        for each, (title, rows) in zip(axes, groups.items()):
            entries = []
            for line in np.unique(lines[rows]):
                own, style = (
                    rows[lines[rows] == line],
                    Style(type="o", lty=1, pch=16, col=SERIES[line]),
                )
                entries.append(
                    (
                        _draw_trace(each, x[own], middle[own], style),
                        row_names(table, traces, own)[0],
                    )
                )
                if CIs:
                    draw_segments(each, (x[own], low[own], x[own], high[own]), style)
            if not is_numeric:
                name_ticks(each, row_names(table, across, np.unique(steps, return_index=True)[1]))
            finish(each, Style(main=title, xlab=xlab or ":".join(across), ylab=ylab or name))
        share_scales(axes, "y")
        if traces:
            add_legend(each, entries, ":".join(traces))
    return drawn(axes, PICTURE)
