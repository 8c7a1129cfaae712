"""Plots of data: a scatter, or boxes for a factor."""

from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.caller import Caller
from polyformula.design.frame import used_variables
from polyformula.errors import PolyformulaError
from polyformula.functions.statistics.coordinates import one_column
from polyformula.models.specification import Specification
from polyformula.plots.canvas import SHOWN, add_legend, drawn, finish, name_ticks, panels
from polyformula.plots.marks import draw_points, draw_series, series_key
from polyformula.plots.style import INK, Style, colour, factor_levels, nth, positions
from polyformula.syntax.deparse import deparse
from polyformula.syntax.tree import Name
from polyformula.values.kinds import Factor, Floats, Value

_MOST_PANELS = 16
_MOST_BOXES = 500
_BOX_COLOUR = "#BBDDF2"


def formula_columns(specification: Specification) -> tuple[list[tuple[str, Value]], int, Any]:
    """The response and the predictors by name; the count of the data's rows, and those kept."""
    frame = specification.frame()
    labels = [
        node.name if isinstance(node, Name) else label
        for node, label in zip(frame.terms.variables, frame.terms.variable_labels)
    ]
    variables = sorted(used_variables(frame.terms) - {0})
    if frame.terms.response is None or not 0 < len(variables) <= _MOST_PANELS:
        raise PolyformulaError(
            f"{specification.function}() needs a response and 1 to {_MOST_PANELS} predictors, "
            'as in "y ~ x".'
        )
    rows = slice(None) if frame.positions is None else frame.positions
    columns = [(labels[k], one_column(frame.values[k], labels[k])) for k in (0, *variables)]
    return columns, frame.source_count, rows


def plot_formula(specification: Specification, style: Style, ax: Any) -> Any:
    """A panel for each variable on the right of the formula."""
    ((ylab, y), *predictors), count, rows = formula_columns(specification)
    with panels(len(predictors), ax, style) as axes:
        for each, (xlab, x) in zip(axes, predictors):
            draw_data(each, x, y, style.defaults(xlab=xlab, ylab=ylab), count, rows)
    return drawn(axes)


def draw_data(ax: Any, x: Value, y: Value, style: Style, count: int, rows: Any) -> None:
    """`x` and `y` are those `rows` of `count`, to which a colour or symbol a point refers."""
    if isinstance(y, Factor):
        raise PolyformulaError(
            f"{style.ylab} is not numeric, so it cannot go on the y axis. Put it on the x axis."
        )
    heights = positions(y, ax.yaxis)
    if isinstance(x, Factor):
        _draw_boxes(ax, x, heights, style)
    else:
        by_point = style.on_rows(count, rows).defaults(type="p")
        draw_series(ax, positions(x, ax.xaxis), heights, by_point)
        SHOWN[ax] = [(positions(x), heights, (str(style.xlab), str(style.ylab)))]
        _explain_colours(ax, style)
    finish(ax, style)


def argument_name(caller: Caller, value: Any, position: int, keyword: str) -> str:
    """What to call a vector on an axis: how it was written, but a column by its own name."""
    node = caller.spell(value, position, keyword, keyword)
    return node.arguments[1].name if getattr(node, "function", "") == "$" else deparse(node)  # type: ignore[union-attr]


def _explain_colours(ax: Any, style: Style) -> None:
    levels = factor_levels(style.col)
    if 0 < len(levels) <= 8:
        shares_levels, numbers = factor_levels(style.pch) == levels, range(1, len(levels) + 1)
        keys = [series_key(Style(col=k, pch=k if shares_levels else 16)) for k in numbers]
        add_legend(ax, list(zip(keys, levels)), str(getattr(style.col, "name", None) or ""))


def _draw_boxes(ax: Any, groups: Factor, y: Floats, style: Style) -> None:
    if len(groups.levels) > _MOST_BOXES:
        raise PolyformulaError(
            f"{style.xlab} has {len(groups.levels):,} levels, and the limit is {_MOST_BOXES} boxes."
        )
    rows = np.isfinite(y) & (groups.codes >= 0)
    samples = pd.Series(y[rows]).groupby(groups.codes[rows].astype(int) + 1)
    boxes = {place: _box(sample.to_numpy()) for place, sample in samples}
    if not boxes:
        raise PolyformulaError("There is nothing to plot: each row has a missing value.")
    outline = Style(lty=style.lty, lwd=style.lwd).defaults(lwd=0.7).line()
    parts = ax.bxp(
        list(boxes.values()),
        list(boxes),
        widths=0.6,
        patch_artist=True,
        showfliers=False,
        manage_ticks=False,
        boxprops={"edgecolor": INK, "linewidth": outline["linewidth"]},
        whiskerprops=outline,
        medianprops={"color": INK, "linewidth": 2.5, "solid_capstyle": "butt"},
    )
    for place, box in zip(boxes, parts["boxes"]):
        box.set_facecolor(colour(nth(style.col, place - 1, _BOX_COLOUR)))
    outliers = [box["fliers"] for box in boxes.values()]
    places = np.repeat(np.array(list(boxes), float), list(map(len, outliers)))
    look = Style(pch=nth(style.pch, 0, None), cex=style.cex, ylim=style.ylim)
    draw_points(ax, places, np.concatenate(outliers), look)
    name_ticks(ax, groups.levels)


def _box(values: Floats) -> dict[str, Any]:
    """Tukey's hinges, which are the medians of the two halves, and whiskers 1.5 boxes long."""
    values = np.sort(values)
    half = (len(values) + 1) // 2
    low, high = np.median(values[:half]), np.median(values[-half:])
    is_near = (values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))
    shortest, longest = values[is_near][[0, -1]]
    box = {"whislo": shortest, "q1": low, "med": np.median(values), "q3": high, "whishi": longest}
    return box | {"fliers": values[~is_near]}
