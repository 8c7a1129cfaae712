"""Bar charts, and the counts of a factor or a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from polyformula.calls.arguments import Numbers, as_value
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.functions.factors.crossing import cell_codes
from polyformula.plots import mpl
from polyformula.plots.additions.legend import legend
from polyformula.plots.canvas import name_ticks, panel
from polyformula.plots.charts.shares import counts_of, draw_mosaic
from polyformula.plots.colours import gray_colors
from polyformula.plots.marks import draw_series, draw_shapes, rectangles
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import chart, invisible
from polyformula.plots.style import Sizes, each_of, nth, read_style
from polyformula.plots.variables import formula_variables
from polyformula.values.coercion import as_factor
from polyformula.values.kinds import Array, Floats, numbers
from polyformula.values.labels import labels_of, rows_from_one
from polyformula.values.limits import check_size


@chart("barplot", shows_names=True, pairs=False)
def barplot(
    height: object,
    width: object = 1,
    space: Numbers | None = None,
    names_arg: object = None,
    legend_text: object = None,
    beside: bool = False,
    horiz: bool = False,
    *,
    axisnames: bool = True,
    cex_names: Sizes = None,
    plot: bool = True,
    offset: float = 0,
    add: bool = False,
    args_legend: Mapping[str, Any] | None = None,
    ax: "mpl.Axes | None" = None,
    **graphical: object,
) -> Floats:
    """Draw bars, and return where their middles stand.

    `height` is a vector, a formula with `data`, or a matrix, whose columns are stacks of bars or,
    if `beside`, groups. `legend_text=True` names its rows.

    >>> r.barplot([3, 1, 2]).round(1).tolist()
    [0.7, 1.9, 3.1]
    """
    if isinstance(height, str):
        if not isinstance(width, int):  # the second argument is the data
            graphical["data"], width = width, 1
        height, titles = _tabulated(Caller(), height, graphical)
        graphical = dict(zip(("xlab", "ylab"), titles[::-1] if horiz else titles)) | graphical
    value = as_value(height, "height")
    if value is None or not 0 < (heights := numbers(value)).ndim <= 2 or not heights.size:
        raise PolyformulaError("`height` must be a vector or a matrix of numbers.")
    check_size(heights.size, "This", 100_000, "bars")
    labels, is_matrix = getattr(value, "labels", (None,)), heights.ndim == 2
    rows, columns = (heights := np.atleast_2d(heights)).shape
    is_grouped = beside and is_matrix
    widths = np.resize(numbers(as_value(width, "width")), heights.size if is_grouped else columns)
    gaps = np.array([0, 1] if is_grouped else [0.2]) if space is None else space
    if is_grouped and len(gaps) == 2:
        gaps = gaps[[1] + [0] * (rows - 1)]
    middles = np.cumsum(np.resize(gaps, len(widths)) * widths.mean() + widths) - widths / 2
    result = middles.reshape(columns, rows).T if is_grouped else middles
    if not plot:
        return result

    order, style = slice(None, None, -1 if horiz else 1), read_style(graphical, "barplot", ax=ax)
    if style.density is None:
        style = style.defaults(col=gray_colors(rows) if is_matrix else "grey")
    style = style.defaults(**{"xy"[order][1] + "axs": "i"})
    with panel(style, add) as ax:
        of_names, of_heights = (ax.yaxis, ax.xaxis) if horiz else (ax.xaxis, ax.yaxis)
        is_log = of_heights.get_scale() == "log"
        tops = offset + (heights.T.reshape(1, -1) if is_grouped else heights).cumsum(axis=0)
        floor = np.full(len(middles), 0.9 * np.nanmin(tops) if is_log else offset)
        bottoms = np.vstack([floor, tops[:-1]])
        outlines = [
            rectangles(middles - widths / 2, bottom, middles + widths / 2, top)[..., order]
            for bottom, top in zip(bottoms, tops)
        ]
        for k, layer in enumerate(outlines):
            draw_shapes(ax, layer, style.series(k) if is_matrix and not beside else style)
        if not add:
            _name_bars(ax, labels[-1] if names_arg is None else names_arg, result, horiz, axisnames)
            ax.spines["left" if horiz else "bottom"].set_visible(False)
    for label in of_names.get_ticklabels() if cex_names is not None else ():
        label.set_fontsize(label.get_fontsize() * nth(cex_names, 0, 1))
    keys = labels[0] if legend_text is True else legend_text
    if keys is not None and keys is not False:
        texts = texts_of(keys, "legend_text")
        look = {k: getattr(style.defaults(col="black"), k) for k in ("col", "density", "angle")}
        step = 1 if beside or horiz or not is_matrix else -1  # a stack reads from the top
        look = {k: each_of(v, len(texts))[::step] for k, v in look.items() if v is not None}
        look |= {"x": "topright", "legend": texts[::step], "fill": look.pop("col")}
        legend(ax=ax, **look | dict(args_legend or {}))
    return result


def _name_bars(ax: "mpl.Axes", names: object, middles: Floats, horiz: bool, is_named: bool) -> None:
    texts = texts_of(names, "names_arg") if is_named else []
    at = middles.T.ravel() if len(texts) == middles.size else np.atleast_2d(middles).mean(axis=0)
    if len(texts) not in (0, len(at)):
        raise PolyformulaError(f"`names_arg` needs a name for each of the {len(at)} bars.")
    name_ticks(ax, texts, at[: len(texts)], "xy"[horiz])
    ax.tick_params("y" if horiz else "x", length=0)


def _tabulated(caller: Caller, formula: str, arguments: dict[str, Any]) -> tuple[Array, list[str]]:
    response, groups = formula_variables("barplot", caller, formula, arguments, by_row=False)
    if response is None or not 1 <= len(groups) <= 2:
        raise PolyformulaError('barplot() needs a formula such as "y ~ a" or "y ~ a + b".')
    counts = counts_of(groups)
    if numbers(counts).max(initial=0) > 1:
        raise PolyformulaError("barplot() needs one row for each bar. Summarise the data first.")
    heights = np.full(len(counts.data) + 1, np.nan)
    heights[cell_codes([as_factor(each.value) for each in groups])] = numbers(response.value)
    return replace(counts, data=heights[:-1]), [groups[-1].name, response.name]


def plot_table(x: Array, name: str, type: object = "h", **graphical: object) -> "mpl.Axes":
    """A spike for each count, at its value if the names are numbers; or a mosaic."""
    style = read_style(graphical, "plot", type=type)
    if len(x.shape) > 1:
        return draw_mosaic(x, style.defaults(main=name))
    counts = numbers(x)
    index = rows_from_one(len(counts)) if x.labels[0] is None else x.labels[0]
    at = pd.to_numeric(labels_of(index), errors="coerce").astype(float)
    at = np.arange(1.0, len(counts) + 1) if np.isnan(at).any() else at
    ylim = 0, np.nanmax(counts, initial=0)
    style = style.defaults(lwd=2, xlab=str(index.name or ""), ylab=name, ylim=ylim)
    with panel(style) as ax:
        draw_series(ax, at, counts, style)
        name_ticks(ax, labels_of(index), at)
    return invisible(ax, at)
