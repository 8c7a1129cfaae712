"""Plots of marginal means and their contrasts: intervals, and `emmip`'s profiles."""

from typing import TYPE_CHECKING, Any

import numpy as np

from polyformula.calls.effects import Effect
from polyformula.calls.function import r_function
from polyformula.errors import PolyformulaError
from polyformula.inference.means.estimates import MarginalMeans
from polyformula.inference.means.table import MeansTable
from polyformula.inference.means.verbs import emmeans, first_grid
from polyformula.models.protocols.model import Model
from polyformula.models.specification import parse_formula
from polyformula.plots.canvas import (
    GivenAxes,
    add_legend,
    drawn,
    finish,
    name_ticks,
    panels,
)
from polyformula.plots.marks import draw_segments, draw_series, series_key
from polyformula.plots.results import invisible
from polyformula.plots.style import GREY, SERIES, Label, Style, read_style
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import variable_names
from polyformula.values.cells import cells_of
from polyformula.values.kinds import Floats, Integers, numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS = 24
_SETTINGS = ("level", "adjust", "by")


def plot_means(
    means: Any,
    *,
    horizontal: bool = True,
    type: str | None = None,
    ax: GivenAxes = None,
    **graphical: Any,
) -> "Axes | Figure":
    """Each estimate with its interval, in a panel for each `by` group."""
    options = {x: graphical.pop(x) for x in _SETTINGS if x in graphical}
    grid = first_grid(means)
    table = grid.summary(infer=(True, False), type=type or grid.settings.type, **options)
    own, style = [x for x in table.labels if x not in table.by], read_style(graphical, "plot")
    (name, middle), *_, (_, low), (_, high) = table.columns.items()
    order = slice(None, None, -1 if horizontal else 1)
    with panels(len(groups := _panels(table)), ax, style) as axes:
        for each, (title, rows) in zip(axes, groups.items()):
            at = np.arange(1.0, len(rows) + 1)[order]
            ends = (*(at, low[rows])[order], *(at, high[rows])[order])
            draw_segments(each, ends, style.defaults(lwd=2, col=SERIES[0]))
            x, y = (middle[rows], at) if horizontal else (at, middle[rows])
            draw_series(each, x, y, style.defaults(pch=16))
            if table.contrasted:
                line = each.axvline if horizontal else each.axhline
                line(int(name.endswith("ratio")), zorder=0, **Style(col=GREY, lty=2).line())
            name_ticks(each, _names(table, own, rows), at, "y" if horizontal else "x")
            (each.set_ylim if horizontal else each.set_xlim)(0.5, len(rows) + 0.5)
            _include(each, "x" if horizontal else "y", low, high)
            xlab, ylab = [":".join(own), name][order]
            finish(each, style.defaults(main=title, xlab=xlab, ylab=ylab))
    return drawn(axes)


@r_function("emmip", pairs=False, package="emmeans", effects=Effect.STARTS_PLOT)
def emmip(
    object: Model | MarginalMeans,
    formula: str,
    *,
    CIs: bool = False,
    xlab: Label | None = None,
    ylab: Label | None = None,
    ax: "Axes | None" = None,
    **options: Any,
) -> "Axes | Figure":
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
    with panels(len(groups := _panels(table)), ax, Style()) as axes:
        for each, (title, rows) in zip(axes, groups.items()):
            entries = []
            for line in np.unique(lines[rows]):
                own = rows[lines[rows] == line]
                style = Style(type="o", lty=1, pch=16, col=SERIES[line])
                draw_series(each, x[own], middle[own], style)
                if CIs:
                    draw_segments(each, (x[own], low[own], x[own], high[own]), style)
                entries.append((series_key(style), _names(table, traces, own)[0]))
            if not is_numeric:
                name_ticks(each, _names(table, across, np.unique(steps, return_index=True)[1]))
            _include(each, "y", *((low, high) if CIs else (middle,)))
            finish(each, Style(main=title, xlab=xlab or ":".join(across), ylab=ylab or name))
        if traces:
            add_legend(each, entries, ":".join(traces))
    return invisible(drawn(axes))


def _names(table: MeansTable, variables: list[str], rows: Any) -> list[str]:
    columns = [cells_of(table.labels[name], 3) for name in variables]
    return [" ".join(str(column[k]).strip() for column in columns) for k in rows]


def _panels(table: MeansTable) -> dict[str, Integers]:
    groups = table.grid.groups(table.by)
    if groups.max() >= _MOST_PANELS:
        raise PolyformulaError(f"A plot has up to {_MOST_PANELS} panels. Choose groups with `at`.")
    members = [np.flatnonzero(groups == k) for k in range(groups.max() + 1)]
    return {
        ", ".join(f"{x} = {_names(table, [x], rows)[0]}" for x in table.by): rows
        for rows in members
    }


def _include(ax: "Axes", axis: str, *columns: Floats) -> None:
    """Give every panel the same scale."""
    values = np.concatenate(columns)
    values = values[np.isfinite(values)]
    ax.update_datalim(np.column_stack([values, values]), updatex=axis == "x", updatey=axis == "y")
    ax.autoscale_view()
