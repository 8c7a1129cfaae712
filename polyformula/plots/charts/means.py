"""Plots of estimates by group: each with its interval, or joined by lines to show interaction."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.calls.effects import Effect
from polyformula.errors import PolyformulaError
from polyformula.functions.groups.splitting import group_rows
from polyformula.functions.statistics.coordinates import one_column
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.table import MeansTable
from polyformula.inference.means.verbs import emmeans, first_grid
from polyformula.inference.variance.tukey import TukeyComparisons
from polyformula.models.mixed.effects import RandomEffects
from polyformula.models.protocols.model import Model, needs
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
from polyformula.plots.marks import draw_guides, draw_points, draw_segments, draw_series, series_key
from polyformula.plots.results import PICTURE, chart, invisible
from polyformula.plots.style import BLUE, SERIES, Label, Style, places, read_style
from polyformula.plots.variables import argument_name
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import variable_names
from polyformula.values.cells import cells_of
from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Factor, Floats, Integers, numbers

Effects: TypeAlias = Annotated[RandomEffects, needs(RandomEffects, "the ranef() of lmer or glmer")]

_MOST_PANELS, _MOST_TRACES = 24, 50


def _draw_intervals(
    ax: "mpl.Axes", names: Sequence[str], rows: Floats, style: Style, horizontal: bool = True
) -> None:
    """Each row is an estimate and its two bounds. The first is at the top, or on the left."""
    order = slice(None, None, -1 if horizontal else 1)
    at, (middle, low, high) = np.arange(1.0, len(rows) + 1)[order], rows.T
    draw_segments(ax, (*(at, low)[order], *(at, high)[order]), style.defaults(lwd=2, col=BLUE))
    x, y = (at, middle)[order]
    draw_points(ax, x, y, style.defaults(pch=16))
    name_ticks(ax, names, at, "xy"[horizontal])
    (ax.set_ylim if horizontal else ax.set_xlim)(0.5, len(rows) + 0.5)


def plot_differences(comparisons: TukeyComparisons, **graphical: object) -> Drawn:
    """A panel for each term."""
    style, level = read_style(graphical), f"{100 * comparisons.conf_level:g}%"
    style = style.defaults(main=f"{level} family-wise confidence level")
    with panels(len(comparisons), style) as axes:
        for ax, (term, table) in zip(axes, comparisons.items()):
            _draw_intervals(ax, list(table.index), table[["diff", "lwr", "upr"]].to_numpy(), style)
            draw_guides(ax, v=[0], lty=2)
            finish(ax, style, xlab=f"Differences in mean levels of {term}")
    return drawn(axes)


def plot_means(
    means: MarginalMeans, *, horizontal: bool = True, type: str | None = None, **graphical: object
) -> Drawn:
    """A panel for each `by` group."""
    options = {x: graphical.pop(x) for x in ("level", "adjust", "by") if x in graphical}
    grid = first_grid(means)
    table = grid.summary(infer=(True, False), type=type or grid.settings.type, **options)
    own, style = [x for x in table.labels if x not in table.by], read_style(graphical)
    (name, middle), *_, (_, low), (_, high) = table.columns.items()
    values, null = np.column_stack([middle, low, high]), [int(name.endswith("ratio"))]
    xlab, ylab = (name, ":".join(own)) if horizontal else (":".join(own), name)
    with panels(len(groups := _rows_by_panel(table)), style) as axes:
        for ax, (title, rows) in zip(axes, groups.items()):
            _draw_intervals(ax, _row_names(table, own, rows), values[rows], style, horizontal)
            if table.contrasted:
                draw_guides(ax, h=null * (not horizontal), v=null * horizontal, lty=2)
            finish(ax, style, main=title, xlab=xlab, ylab=ylab)
        share_scales(axes, "yx"[horizontal])
    return drawn(axes, PICTURE)


def _row_names(table: MeansTable, variables: list[str], rows: Any) -> list[str]:
    columns = [cells_of(table.labels[name], 3) for name in variables]
    return [" ".join(str(column[k]).strip() for column in columns) for k in rows]


def _rows_by_panel(table: MeansTable) -> dict[str, Integers]:
    groups = table.grid.groups(table.by)
    if groups.max() >= _MOST_PANELS:
        raise PolyformulaError(f"A plot has up to {_MOST_PANELS} panels. Choose groups with `at`.")
    members = [np.flatnonzero(groups == k) for k in range(groups.max() + 1)]
    return {
        ", ".join(f"{x} = {_row_names(table, [x], rows)[0]}" for x in table.by): rows
        for rows in members
    }


@chart("dotplot", package="lattice")
def dotplot(x: Effects, **graphical: object) -> Drawn:
    """The caterpillar plot of `ranef(fit)`: each group's effects, with 95% prediction intervals.

    There is a panel for each effect, with the levels in the order of the group's first.

    >>> fit = lmer("Reaction ~ Days + (Days | Subject)", data=dataset("sleepstudy"))
    >>> [ax.get_xlabel() for ax in dotplot(ranef(fit)).axes]
    ['(Intercept)', 'Days']
    """
    style, table = read_style(graphical, "dotplot"), RandomEffects(x.fit).to_frame()
    parts = list(table.groupby(["grpvar", "term"], sort=False, observed=True))
    with panels(len(parts), style) as axes:
        for ax, ((group, term), rows) in zip(axes, parts):
            rows = rows.iloc[np.argsort(x[str(group)].iloc[:, 0].to_numpy(), kind="stable")[::-1]]
            values = rows[["condval", "condsd"]].to_numpy() @ [[1, 1, 1], [0, -1.96, 1.96]]
            _draw_intervals(ax, rows["grp"].tolist(), values, style)
            draw_guides(ax, v=[0])
            finish(ax, style, xlab=term, ylab=group)
    return drawn(axes, PICTURE)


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
    with panels(len(groups := _rows_by_panel(table)), Style(ax=ax)) as axes:
        for each, (title, rows) in zip(axes, groups.items()):
            entries = []
            for line in np.unique(lines[rows]):
                own = rows[lines[rows] == line]
                style = Style(type="o", lty=1, pch=16, col=SERIES[line])
                key = _draw_trace(each, x[own], middle[own], style)
                entries.append((key, _row_names(table, traces, own)[0]))
                if CIs:
                    draw_segments(each, (x[own], low[own], x[own], high[own]), style)
            if not is_numeric:
                name_ticks(each, _row_names(table, across, np.unique(steps, return_index=True)[1]))
            finish(each, Style(main=title, xlab=xlab or ":".join(across), ylab=ylab or name))
        share_scales(axes, "y")
        if traces:
            add_legend(each, entries, ":".join(traces))
    return drawn(axes, PICTURE)
