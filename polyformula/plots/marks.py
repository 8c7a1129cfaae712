"""Points, lines, shapes and the labels of rows. As in R, each is drawn over those before it."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from polyformula.errors import warn
from polyformula.functions.statistics.smoothing import lowess
from polyformula.plots import mpl
from polyformula.plots.canvas import PLAIN, SHOWN, text_scale, widened
from polyformula.plots.colours import colour
from polyformula.plots.plotmath import Look
from polyformula.plots.style import LINE_WIDTH, Style, coded, each_of, nth
from polyformula.plots.symbols import line_type, symbol
from polyformula.values.kinds import Floats, Integers

CROWD = 10_000  # points; more than this are thinned
_CELLS = 250  # along each axis: a cell is smaller than a point is drawn
_LAYER = 2  # that of matplotlib's lines
_STEPS = {"s": "steps-post", "S": "steps-pre"}


def draw_points(ax: "mpl.Axes", x: Floats, y: Floats, style: Style, **options: Any) -> Any:
    """A collection for each symbol; the last is returned."""
    is_crowd = len(x) > CROWD
    rows, crowding = visible_rows(ax, x, y, style)
    style = style.defaults(col=style.ink, bg=0, pch=16 if is_crowd else 1, cex=1, lwd=1)

    def by_row(name: str, convert: Any) -> Any:
        codes, values = coded(getattr(style, name), len(x))
        return convert(values)[codes[rows]]

    paints = {k: by_row(k, lambda v: mpl.to_rgba_array([*map(colour, v)])) for k in ("col", "bg")}
    sizes, widths = (by_row(k, lambda v: np.array(v, float)) for k in ("cex", "lwd"))
    if is_crowd:
        # Tints show density, where overlapping points would all look alike.
        strength = 0.45 + 0.55 * np.sqrt((crowding - 1) / crowding.max(initial=1))
        paints["col"][:, :3] = 1 - strength[:, None] * (1 - paints["col"][:, :3])
    scale, points = text_scale(ax) * (0.6 if is_crowd else 1), None
    options = {"zorder": _LAYER, "clip_on": not style.xpd, "rasterized": is_crowd, **options}
    codes, symbols = coded(style.pch, len(x))
    for code, (marker, width, inside, has_outline) in enumerate(map(symbol, symbols)):
        own = codes[rows] == code
        look: Look = {
            "s": _shared((width * scale * sizes[own]) ** 2),
            "marker": marker,
            "snap": has_outline and None,  # snapped to pixels, a letter would look bold
            "facecolors": _shared(paints[inside][own]) if inside else "none",
            "edgecolors": _shared(paints["col"][own]),
            "linewidths": _shared(LINE_WIDTH * widths[own] * has_outline) if own.any() else 0,
        }
        points = ax.scatter(x[rows[own]], y[rows[own]], **look, **options)
    return points


def _shared(values: Floats) -> Floats:
    """One value if all are equal, since matplotlib then stamps the points instead of drawing."""
    return values[:1] if (values == values[:1]).all() else values


def visible_rows(ax: "mpl.Axes", x: Floats, y: Floats, style: Style) -> tuple[Integers, Integers]:
    """The rows to draw, and how many each stands for, the most crowded last.

    Of a crowd, one row is kept in each cell of a fine grid, so a point by itself is always drawn.
    """
    across, up = (axis.get_transform().transform(v) for axis, v in ((ax.xaxis, x), (ax.yaxis, y)))
    rows = np.flatnonzero(np.isfinite(across) & np.isfinite(up))
    if len(x) <= CROWD or not len(rows):
        return rows, np.ones(len(rows), np.intp)
    cells = _cells(across[rows], ax.xaxis, style.xlim) * (_CELLS + 3)
    cells += _cells(up[rows], ax.yaxis, style.ylim)
    counts = np.bincount(cells)
    last = np.empty(len(counts), np.intp)
    last[cells] = rows
    filled = np.flatnonzero(counts)
    filled = filled[counts[filled].argsort()]
    return last[filled], counts[filled]


def _cells(values: Floats, axis: "mpl.Axis", limits: Sequence[float] | None) -> Integers:
    """From 1 within the limits; the first and last cells hold all that is out of sight."""
    low, high = values.min(), values.max()
    if limits is not None:
        low, high = axis.get_transform().transform(widened(axis, limits))
    return np.clip((values - low) * (_CELLS / (high - low or 1)) + 1, 0, _CELLS + 2).astype(np.intp)


def draw_series(
    ax: "mpl.Axes", x: Floats, y: Floats, style: Style, names: tuple[str, str] = ("", "")
) -> Any:
    """Points, a line or both, by R's `type`. `names` are those of the variables."""
    x, y = _on_scale(x, ax.xaxis), _on_scale(y, ax.yaxis)
    kind = nth(style.type, 0, "p")
    if ax in SHOWN and kind != "n":
        SHOWN[ax].append((x, y, names))
    if kind == "n":
        return ax.plot(x, y, linestyle="None")[0]
    if kind == "h":
        rows = visible_rows(ax, x, y, style)[0]
        ax.update_datalim(np.column_stack([x, y])[rows])
        floor = np.nanmin(y) / 10 if ax.get_yscale() == "log" else 0
        spikes = x[rows], floor, x[rows], y[rows]
        return draw_segments(ax, spikes, style.on_rows(len(x), rows), False)
    line = None if kind == "p" else ax.plot(x, y, drawstyle=_STEPS.get(kind), **style.line())[0]
    points = draw_points(ax, x, y, style) if kind in "pbo" else None
    return line or points


def _on_scale(values: Floats, axis: "mpl.XAxis | mpl.YAxis") -> Floats:
    if axis.get_scale() == "log" and (lost := np.count_nonzero(values <= 0)):
        warn(f"The log axis leaves out {lost} {axis.axis_name} value(s) that are not above 0.")
        return np.where(values > 0, values, np.nan)
    return values.copy()  # the user's own may change before the figure is drawn


def together(*vectors: Any) -> list[Floats]:
    """The vectors recycled to the longest's length, or empty if any is."""
    sizes = [np.size(each) for each in vectors]
    return [np.resize(each, max(sizes) if min(sizes) else 0) for each in vectors]


def _strokes(style: Style, col: object, count: int) -> Look:
    """The properties of a collection's lines."""
    kinds = each_of(style.defaults(lty=1).lty, count or 1, line_type)
    colours = each_of(style.ink if col is None else col, count or 1, colour)
    return {
        "edgecolors": ["none" if kind == "None" else x for kind, x in zip(kinds, colours)],
        "linestyles": ["-" if kind == "None" else kind for kind in kinds],
        "linewidths": LINE_WIDTH * np.resize(style.defaults(lwd=1).lwd, count or 1),
        "zorder": _LAYER,
        "clip_on": not style.xpd,
    }


def draw_segments(
    ax: "mpl.Axes", places: Sequence[Any], style: Style, rescales: bool = True
) -> "mpl.LineCollection":
    """`places` are x0, y0, x1 and y1, which are recycled."""
    ends = np.column_stack(together(*places)).reshape(-1, 2, 2)
    lines = mpl.LineCollection(list(ends), **_strokes(style, style.pen, len(ends)))
    ax.add_collection(lines, autolim=rescales)
    ax.autoscale_view()
    return lines


def draw_shapes(ax: "mpl.Axes", outlines: Any, style: Style) -> list[Any]:
    """Polygons, each as rows of x and y, that `col` fills or shades and `border` surrounds."""
    count, drawn = len(outlines), []
    border = None if style.border is True else style.border
    strokes, fills = _strokes(style, border, count), each_of(style.col, count, colour)
    codes, kinds = pd.factorize(np.array(hatches(style, count)))
    for code, hatch in enumerate(kinds):
        own = np.flatnonzero(codes == code)
        look: Look = {k: [v[j] for j in own] if k.endswith("s") else v for k, v in strokes.items()}
        look["facecolors"] = [fills[k] for k in own]
        if hatch:  # lines in the place of the fill
            inks = [style.ink if x == "none" else x for x in look["facecolors"]]
            look |= {"facecolors": "none", "edgecolors": inks, "hatch": hatch.strip()}
        drawn.append(ax.add_collection(mpl.PolyCollection([outlines[k] for k in own], **look)))
    ax.autoscale_view()
    return drawn


def hatches(style: Style, count: int) -> list[str]:
    """From R's `density` of lines to the inch, and their `angle`."""
    if style.density is None:
        return [""] * count
    densities = each_of(style.density, count)
    angles = each_of(style.defaults(angle=45).angle, count)
    return [
        "-/|\\"[round(angle / 45) % 4] * min(round(density / 12 + 0.51), 8) + " " * (density >= 0)
        for density, angle in zip(densities, angles)
    ]


def rectangles(left: object, bottom: object, right: object, top: object) -> Floats:
    """Their outlines, for `draw_shapes`."""
    corners = together(left, bottom, right, bottom, right, top, left, top)
    return np.column_stack(corners).reshape(-1, 4, 2)


def series_key(style: Style) -> "mpl.Line2D":
    """What a legend shows for one series: its line if it has `lty`, its symbol if it has `pch`."""
    key = mpl.Line2D([], [], **style.defaults(lty=0).line())
    if not pd.isna(style.pch):
        marker, width, inside, has_outline = symbol(style.pch)
        fill = {"col": key.get_color(), "bg": colour(style.bg), None: "none"}[inside]
        size = width * nth(style.cex, 0, 1)
        key.set(marker=marker, ms=size, mfc=fill, mew=LINE_WIDTH * has_outline)
    return key


def draw_straight(ax: "mpl.Axes", intercept: float, slope: float, **look: Any) -> "mpl.Line2D":
    """A line across the axes, which leaves their limits as they are."""
    limits, middle = ax.dataLim.frozen(), sum(ax.get_xlim()) / 2
    line = ax.axline((middle, intercept + slope * middle), slope=slope, **look)
    ax.dataLim.set(limits)
    return line


def draw_guides(
    ax: "mpl.Axes", h: Iterable[float] = (), v: Iterable[float] = (), lty: int = 3
) -> None:
    """Grey lines across the plot, behind the data."""
    for draw, places in (ax.axhline, h), (ax.axvline, v):
        for place in places:
            draw(place, zorder=0.5, **Style(col="gray40", lty=lty, lwd=1.2).line())


def label_points(ax: "mpl.Axes", x: Floats, y: Floats, labels: Sequence[str]) -> None:
    """Write each label on the inner side of its point, and move it down if it would overlap."""
    ax.autoscale_view()
    size = np.array(ax.bbox.size) * 72 / ax.figure.dpi
    places = ax.transLimits.transform(np.column_stack([x, y])) * size  # in points
    taken: list[tuple[float, float, float]] = [(a - 3, a + 3, b) for a, b in places]
    for k in np.argsort(-places[:, 1], kind="stable"):
        (across, up), width = places[k], 5.2 * len(labels[k])
        side = 1 if across < size[0] / 2 else -1
        left, right = sorted((across + 5 * side, across + (5 + width) * side))
        drop = 0
        while any(a < right and left < b and abs(up - drop - c) < 9 for a, b, c in taken):
            drop += 3
        taken.append((left, right, up - drop))
        leader = {"arrowstyle": "-", "color": "0.6", "lw": 0.6, "relpos": (side < 0, 0.5)}
        look: Look = PLAIN | {
            "ha": "left" if side > 0 else "right",
            "va": "center",
            "size": "small",
        }
        look |= {"arrowprops": leader | {"shrinkA": 0} if drop > 5 else None, "in_layout": False}
        shift = (9 if drop > 5 else 5) * side, -drop
        ax.annotate(labels[k], (x[k], y[k]), shift, textcoords="offset points", **look)


def draw_smooth(ax: "mpl.Axes", x: Floats, y: Floats, look: Look, **settings: Any) -> None:
    """The `lowess` curve of the points that can be drawn."""
    if (rows := np.isfinite(x + y)).any():
        smooth = lowess(x[rows], y[rows], **settings)
        ax.plot(smooth.x, smooth.y, gid="smooth", **look)
