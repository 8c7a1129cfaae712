"""One variable against another: a scatter, or boxes or spines if either is a factor."""

from dataclasses import replace

import numpy as np

from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.plots import mpl
from polyformula.plots.additions.series import draw_columns
from polyformula.plots.canvas import Drawn, add_legend, drawn, finish, panel, panels
from polyformula.plots.charts.boxes import BoxParts, draw_boxes, samples_by
from polyformula.plots.charts.shares import draw_spines
from polyformula.plots.devices import current_device
from polyformula.plots.marks import draw_series, series_key
from polyformula.plots.results import LACKING, chart
from polyformula.plots.style import Style, factor_levels, nth, on_axis, read_style
from polyformula.plots.variables import NamedColumn, argument_name
from polyformula.values.kinds import Factor
from polyformula.values.limits import check_size


def plot_variables(
    predictors: list[NamedColumn],
    response: NamedColumn,
    type: object = None,
    xlim: object = None,
    ylim: object = None,
    *,
    panel_first: object = None,
    panel_last: object = None,
    **graphical: object,
) -> Drawn:
    """A panel for each predictor. `panel_first` and `panel_last` are functions that add to it."""
    check_size(len(predictors), "This formula", 100, "panels")
    parts = BoxParts.taken_from(graphical)
    style = read_style(graphical, type=type, xlim=xlim, ylim=ylim)
    (ylab, y), is_text = response, isinstance(response.value, Factor)
    in_r: object = LACKING if is_text else None
    with panels(len(predictors), style) as axes:
        for each, (xlab, x) in zip(axes, predictors):
            look = style.defaults(xlab=xlab, ylab=ylab)
            if is_text:
                draw_spines(each, x, y, look)
            elif isinstance(x, Factor):
                if parts.horizontal:
                    look = style.defaults(xlab=ylab, ylab=xlab)
                in_r = draw_boxes(each, samples_by(y, x), look, parts)
            else:
                across, up = on_axis(x, each.xaxis), on_axis(y, each.yaxis)
                if style.ylim is None and not np.isfinite(across + up).any():
                    raise PolyformulaError("There is nothing to plot: no point has an x and a y.")
                if callable(panel_first):
                    draw_series(each, across, up, replace(style, type="n"))
                    _add(each, look, panel_first)
                draw_series(each, across, up, style, (xlab, ylab))
                _explain_colours(each, style)
            _add(each, look, panel_last)
    return drawn(axes, in_r)


def _add(ax: "mpl.Axes", style: Style, addition: object) -> None:
    finish(ax, style)
    if callable(addition):
        current_device().select(ax)
        addition()


def _explain_colours(ax: "mpl.Axes", style: Style) -> None:
    levels = factor_levels(style.col)
    if 0 < len(levels) <= 8 and style.type != "n":
        shares_levels, pch = factor_levels(style.pch) == levels, nth(style.pch, 0, 1)
        keys = [
            series_key(Style(col=k + 1, pch=k + 1 if shares_levels else pch))
            for k in range(len(levels))
        ]
        title = str(getattr(style.col, "name", None) or "").strip()
        add_legend(ax, list(zip(keys, levels)), title, edgecolor="0.6")


@chart("matplot")
def matplot(
    x: object, y: object = None, type: object = "p", *, add: bool = False, **graphical: object
) -> "mpl.Axes":
    """Plot each column of `y` against `x`, or against its column of `x`. See `matlines`."""
    caller, style = Caller(), read_style(graphical, "matplot", type=type)
    names = argument_name(caller, x, 0, "x"), argument_name(caller, y, 1, "y")
    xlab, ylab = ("", names[0]) if y is None else names
    with panel(style, add, xlab=xlab, ylab=ylab) as ax:
        draw_columns(ax, x, y, style)
    return ax
