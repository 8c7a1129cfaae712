"""Plots that compare groups: `boxplot`, `interaction_plot` and Tukey's intervals."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import crossed
from polyformula.functions.statistics.coordinates import one_column
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.models.specification import specify
from polyformula.plots.canvas import (
    MOST_TICKS,
    PLAIN,
    add_legend,
    drawn,
    finish,
    make_room_for_legend,
    name_ticks,
    panels,
)
from polyformula.plots.marks import draw_series, series_key
from polyformula.plots.scatter import argument_name, draw_data, formula_columns
from polyformula.plots.style import FRAME, GREY, LINE, POINT, Style, read_style
from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Factor, numbers

_MOST_TRACES = 50


@r_function("boxplot")
def boxplot(
    formula: str,
    data: Any = None,
    *,
    subset: Any = None,
    env: Any = None,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Draw a box for each cell of the variables on the right of a formula, and return the Axes.

    Numbers on the right count as factors. `col` fills the boxes in turn; the other graphical
    arguments are as in `plot`. The limit is 500 boxes.

    >>> ax = boxplot("len ~ supp * dose", data=dataset("ToothGrowth"), col=["gold", "white"])
    >>> [label.get_text() for label in ax.get_xticklabels()]
    ['OJ.0.5', 'VC.0.5', 'OJ.1', 'VC.1', 'OJ.2', 'VC.2']
    """
    look = read_style(style, "boxplot", FRAME, POINT, LINE, ("log",))
    given = {"data": (data, 1), "subset": (subset, None)}
    specification = specify("boxplot", Caller(), formula, given, env)
    ((ylab, y), *predictors), count, rows = formula_columns(specification)
    cells = crossed([as_factor(value) for _, value in predictors])
    look = look.defaults(xlab=" : ".join(name for name, _ in predictors), ylab=ylab)
    with panels(1, ax, look) as (ax,):
        draw_data(ax, cells, y, look, count, rows)
    return ax


@r_function("interaction.plot")
def interaction_plot(
    x_factor: Any,
    trace_factor: Any,
    response: Any,
    fun: Callable[..., Any] = np.mean,
    *,
    legend: bool = True,
    trace_label: Any = None,
    ax: Any = None,
    **style: Any,
) -> Any:
    """Plot the mean response in each cell, a line for each level of `trace_factor`.

    `fun` takes the place of the mean. An empty cell, or a missing response, leaves a gap. The lines
    (up to 50) take the values of `col`, `lty`, `lwd` and `pch` in turn, and `type="b"` marks the
    points. The levels of `x_factor` are always evenly spaced. Returns the Axes.

    >>> teeth = dataset("ToothGrowth")
    >>> ax = interaction_plot(teeth["dose"], teeth["supp"], teeth["len"])
    >>> ax.lines[0].get_ydata().round(2).tolist()
    [13.23, 22.7, 26.06]
    """
    look = read_style(style, "interaction_plot", FRAME, POINT, LINE, ("type",))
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
    heights, x = np.full((count, width), np.nan), np.arange(1.0, width + 1)
    for cell, values in pd.Series(numbers(y)).groupby([traces.codes, across.codes]):
        if min(cell) >= 0:
            heights[cell] = fun(values.to_numpy())
    measure = getattr(fun, "__name__", "").strip("<>").replace("lambda", "") or "summary"
    look = look.defaults(type="l", lty=range(count, 0, -1), pch=list("1234567890"))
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
            add_legend(ax, entries, str(title if trace_label is None else trace_label))
            if look.ylim is None:
                make_room_for_legend(ax, np.tile(x, count), heights.ravel())
    return ax


def plot_differences(comparisons: TukeyComparisons, style: Style, ax: Any) -> Any:
    """A panel for each term, with its first difference at the top."""
    main = f"{100 * comparisons.conf_level:g}% family-wise confidence level"
    with panels(len(comparisons), ax, style) as axes:
        for each, (term, table) in zip(axes, comparisons.items()):
            y = np.arange(len(table), 0, -1)
            # One broken line holds all the intervals.
            x = table[["lwr", "diff", "upr"]].assign(gap=np.nan).to_numpy()
            each.plot(x.ravel(), y.repeat(4), marker="|", **style.line())
            each.axvline(0, color=GREY, linestyle="--", linewidth=1, zorder=0)
            step = math.ceil(len(table) / MOST_TICKS)
            each.set_yticks(y[::step], table.index[::step], **PLAIN)
            each.set_ylim(0.5, len(table) + 0.5)
            finish(each, style.defaults(main=main, xlab=f"Differences in mean levels of {term}"))
    return drawn(axes)
