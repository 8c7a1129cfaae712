"""Points, lines and the labels of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from polyformula.calls.arguments import number
from polyformula.plots.canvas import PLAIN, padded
from polyformula.plots.style import INK, STROKES, Style, colour, recycled, symbol
from polyformula.values.kinds import Floats, Integers

CROWD = 10_000  # points; more than this are thinned
_CELLS = 250  # along each axis: a cell is smaller than a point is drawn


def draw_points(ax: Any, x: Floats, y: Floats, style: Style, **options: Any) -> Any:
    """A collection for each symbol; the last is returned."""
    from matplotlib.colors import to_rgba_array

    is_crowd = len(x) > CROWD
    rows, crowding = visible_rows(ax, x, y, style)
    style = style.defaults(col=INK, pch=16, cex=1)
    colour_codes, colours = recycled(style.col, len(x))
    paints = to_rgba_array([*map(colour, colours), "none"])[colour_codes[rows]]
    if is_crowd:
        # Tints show density, where overlapping transparent points would all look alike.
        strength = 0.45 + 0.55 * np.sqrt((crowding - 1) / crowding.max(initial=1))
        paints[:, :3] = 1 - strength[:, None] * (1 - paints[:, :3])
    else:
        paints[:, 3] *= np.interp(len(x), (100, 3000), (0.75, 0.35))
    area = np.interp(len(x), (100, 3000), (28, 9)) * number(style.cex, "cex") ** 2
    symbol_codes, symbols = recycled(style.pch, len(x))
    for code, (marker, is_filled) in enumerate(map(symbol, symbols)):
        own = symbol_codes[rows] == code
        paint = paints[own] if is_crowd or len(colours) > 1 else paints[:1]
        is_letter = not isinstance(marker, str)  # thin, so drawn larger and with an outline
        size = area * (2 if is_letter else 1)
        look = {"c": paint, "linewidths": 0.4 if is_letter else 1.2 * (marker in STROKES)}
        if not is_filled and marker not in STROKES:
            look = {"facecolors": "none", "edgecolors": paint}
        points = ax.scatter(x[rows[own]], y[rows[own]], size, marker=marker, **look, **options)
        points.set_rasterized(is_crowd)
    return points


def visible_rows(ax: Any, x: Floats, y: Floats, style: Style) -> tuple[Integers, Integers]:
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


def _cells(values: Floats, axis: Any, limits: Any) -> Integers:
    """From 1 within the limits; the first and last cells hold all that is out of sight."""
    low, high = values.min(), values.max()
    if limits is not None:
        low, high = axis.get_transform().transform(padded(axis, limits))
    return np.clip((values - low) * (_CELLS / (high - low or 1)) + 1, 0, _CELLS + 2).astype(np.intp)


def draw_series(ax: Any, x: Floats, y: Floats, style: Style) -> Any:
    """Points, a line or both, by R's `type`."""
    if style.type == "n":
        return ax.plot(x, y, linestyle="None")[0]
    if style.type == "h":
        rows = visible_rows(ax, x, y, style)[0]
        return ax.vlines(x[rows], 0, y[rows], **style.line())
    points = draw_points(ax, x, y, style) if style.type in "pbo" else None
    if style.type == "p":
        return points
    steps = "steps-post" if style.type == "s" else "default"
    return ax.plot(x, y, drawstyle=steps, **style.line())[0]


def series_key(style: Style) -> Any:
    """What a legend shows for one series: its line if it has `lty`, its symbol if it has `pch`."""
    from matplotlib.lines import Line2D

    key = Line2D([], [], **style.defaults(lty=0).line())
    if style.pch is not None:
        marker, is_filled = symbol(style.pch)
        key.set(marker=marker, markerfacecolor=key.get_color() if is_filled else "none")
    return key


def draw_straight(ax: Any, intercept: float, slope: float, **look: Any) -> Any:
    """A line across the axes, which leaves their limits as they are."""
    limits, middle = ax.dataLim.frozen(), np.mean(ax.get_xlim())
    line = ax.axline((middle, intercept + slope * middle), slope=slope, **look)
    ax.dataLim.set(limits)
    return line


def label_points(ax: Any, x: Floats, y: Floats, labels: Sequence[str]) -> None:
    """Write each label on the inner side of its point, and move it down if it would overlap."""
    ax.autoscale_view()
    size = ax.bbox.size * 72 / ax.figure.dpi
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
        ax.annotate(
            labels[k],
            (x[k], y[k]),
            ((9 if drop > 5 else 5) * side, -drop),
            textcoords="offset points",
            ha="left" if side > 0 else "right",
            va="center",
            fontsize="small",
            arrowprops=leader | {"shrinkA": 0} if drop > 5 else None,
            in_layout=False,
            **PLAIN,
        )
