"""Plots in which area shows a share of the whole: pies, mosaics and spine plots."""

import numpy as np

from polyformula.calls.arguments import ArrayLike, as_value
from polyformula.calls.caller import Caller
from polyformula.errors import PolyformulaError
from polyformula.functions.groups.tables import tabled
from polyformula.plots import mpl
from polyformula.plots.canvas import lettering, name_ticks, panel
from polyformula.plots.charts.histogram import histogram_of
from polyformula.plots.colours import gray_colors
from polyformula.plots.marks import draw_shapes, rectangles
from polyformula.plots.plotmath import texts_of
from polyformula.plots.results import chart
from polyformula.plots.style import Style, on_axis, read_style
from polyformula.plots.variables import NamedColumn, argument_name, formula_variables
from polyformula.text.numbers import number_text
from polyformula.values.coercion import as_factor, as_floats
from polyformula.values.kinds import Array, Factor, Floats, Vector, names_of, numbers
from polyformula.values.labels import labels_of, rows_from_one
from polyformula.values.limits import check_size

_SLICES = ("white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk")


@chart("pie", shows_names=True, pairs=False)
def pie(
    x: ArrayLike,
    labels: object = None,
    *,
    radius: float = 0.8,
    clockwise: bool = False,
    init_angle: float | None = None,
    **graphical: object,
) -> "mpl.Axes":
    """Draw a pie chart, with each slice under its name."""
    amounts, style = _checked(as_floats(x)), read_style(graphical, "pie")
    labels = names_of(x) if labels is None else labels
    texts = texts_of(np.arange(len(amounts)) + 1 if labels is None else labels, "labels")
    start = np.radians(90 * clockwise if init_angle is None else init_angle)
    turns = np.append(0, amounts.cumsum() / amounts.sum())
    angles = start + 2 * np.pi * turns * (-1 if clockwise else 1)
    arcs = radius * np.exp(1j * np.linspace(angles[:-1], angles[1:], 101, axis=1))
    style = style.defaults(col=_SLICES, axes=False, asp=1, xlim=(-1, 1), ylim=(-1, 1))
    with panel(style) as ax:
        slices = np.column_stack([arcs, np.zeros(len(arcs))])
        draw_shapes(ax, np.dstack([slices.real, slices.imag]), style)
        for place, text in zip(1.1 * arcs[:, 50], texts):
            look = lettering(ax, text, style.cex, None, style.font)
            side = "right" if place.real < 0 else "left"
            ax.text(place.real, place.imag, text, ha=side, va="center", **look)
    return ax


@chart("mosaicplot")
def mosaicplot(
    x: object, *, color: object = None, shade: bool = False, **graphical: object
) -> "mpl.Axes":
    """Draw a table, or "~ a + b": a column for each `a`, divided among the `b`, and so on.

    It takes up to four factors.
    """
    if shade:
        raise PolyformulaError("mosaicplot() cannot `shade` by residuals.")
    if isinstance(x, str):
        response, others = formula_variables("mosaicplot", Caller(), x, graphical, by_row=False)
        table = counts_of([response, *others] if response else others)
    else:
        table, name = as_value(x, "x"), argument_name(Caller(), x, 0, "x")
        graphical.setdefault("main", name)
    style = read_style(graphical, "mosaicplot")
    if isinstance(table, Array) and isinstance(color, bool):
        color = gray_colors(table.shape[-1]) if color else None
    return draw_mosaic(table, style.defaults(col=color))


def counts_of(variables: list[NamedColumn]) -> Array:
    """Their table."""
    return tabled([as_factor(x.value) for x in variables], [x.name for x in variables])


def draw_mosaic(table: object, style: Style) -> "mpl.Axes":
    """Each factor divides the tiles so far: across, then down, and so on in turn."""
    if not isinstance(table, Array) or len(table.shape) > 4:
        raise PolyformulaError("A mosaic needs a table of up to four factors.")
    counts = _checked(numbers(table))
    check_size(counts.size, "This", 100_000, "tiles")
    labels = [rows_from_one(n) if x is None else x for x, n in zip(table.labels, table.shape)]
    xlab, ylab = (" and ".join(str(x.name) for x in labels[k::2] if x.name) for k in (0, 1))
    style = style.defaults(col="grey", xlab=xlab, ylab=ylab)
    starts, sizes = np.zeros(2), np.ones(2)
    with panel(style) as ax:
        for k, levels in enumerate(labels):
            margin = counts.sum(axis=tuple(range(k + 1, counts.ndim)))
            shares = np.nan_to_num(margin / margin.sum(axis=-1, keepdims=True))
            starts, sizes = (np.repeat(x[..., None], len(levels), -1) for x in (starts, sizes))
            side, gaps = k % 2, max(len(levels) - 1, 1)
            gap = np.minimum(0.02 / (1 + k // 2), 0.2 * sizes[side] / gaps)
            sizes[side] = (sizes[side] - gaps * gap) * shares
            starts[side] += np.cumsum(sizes[side] + gap, axis=-1) - sizes[side] - gap
            # The names stand along the edge of the page: top, left, bottom and right.
            edge = tuple(-(k // 2) if (k - j) % 2 else slice(None) for j in range(k + 1))
            middles, is_shown = (starts + sizes / 2)[side][edge], margin[edge] > 0
            names = np.broadcast_to(labels_of(levels), middles.shape)[is_shown].tolist()
            far = getattr(ax, f"secondary_{'xy'[side]}axis")
            owner = far(("bottom", "right")[side]) if k > 1 else ax
            name_ticks(owner, names, middles[is_shown], "xy"[side])
            owner.tick_params(length=0)
            owner.spines[:].set_visible(False)
        for level in range(counts.shape[-1]):
            corners = np.reshape([starts[..., level], (starts + sizes)[..., level]], (4, -1))
            draw_shapes(ax, rectangles(*corners), style.series(level))
        ax.set(xlim=(-0.005, 1.005), ylim=(1.005, -0.005))
        ax.xaxis.tick_top()
        ax.xaxis.set_label_position("top" if counts.ndim > 2 else "bottom")
    return ax


def draw_spines(ax: "mpl.Axes", x: Vector, y: Vector, style: Style) -> None:
    """The shares of the levels of `y`, in each level of `x` or each cell of its histogram."""
    y, gap = as_factor(y), 0.02 * isinstance(x, Factor)
    if isinstance(x, Factor):
        names = as_factor(x).levels
    else:
        values = np.where(y.codes < 0, np.nan, on_axis(x))
        edges = histogram_of(values, name=style.xlab).breaks
        names = tuple(map(number_text, edges.astype(float)))
        x = Factor(np.where(np.isfinite(values), edges[1:-1].searchsorted(values), -1), names[1:])
    counts = numbers(counts_of([NamedColumn("", x), NamedColumn("", y)]))
    check_size(counts.size, "This", 100_000, "tiles")
    totals = _checked(counts).sum(axis=1)
    widths, heights = totals / totals.sum(), np.nan_to_num(counts / totals[:, None])
    right, bottoms = np.cumsum(widths + gap) - gap, 1 - np.cumsum(heights, axis=1)
    left, style = right - widths, style.defaults(col=gray_colors(len(y.levels)))
    # R gives the first colour to the last level, at the bottom.
    for k, bottom, height in zip(reversed(range(len(y.levels))), bottoms.T, heights.T):
        draw_shapes(ax, rectangles(left, bottom, right, bottom + height), style.series(k))
    fullest = np.argmax((counts > 0).sum(axis=1))  # the column that has the most levels
    name_ticks(ax, y.levels, bottoms[fullest] + heights[fullest] / 2, "y")
    ax.spines[:].set_visible(False)
    ax.margins(0.005)
    at = (left + right) / 2 if gap else np.append(left, right[-1])
    shown = [0]
    for k in range(1, len(at)):
        if gap or at[k] - at[shown[-1]] > 0.08:  # the others would overlap
            shown.append(k)
    name_ticks(ax, [names[k] for k in shown], at[shown])
    ax.tick_params("y", length=0)
    ax.secondary_yaxis("right")


def _checked(amounts: Floats) -> Floats:
    if not (((amounts >= 0) & (amounts < np.inf)).all() and amounts.any()):
        raise PolyformulaError("Shares need finite amounts of at least 0, and some above 0.")
    return amounts
